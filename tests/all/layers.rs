//! The layers of `docs/architecture.md`, held against the source.

use std::path::Path;

/// The modules of `src/`, from the lowest up. A module may use only those before it.
const LAYERS: &str = "compact error words numbers statistics components files protocol machine meter shard network system \
    graph stored trace work explore check certificate exact simulate worst models proofs catalog estimate survey \
    reproduce sweep parse experiment report library cli";

fn rank(module: &str) -> Option<usize> {
    LAYERS.split_whitespace().position(|layer| layer == module)
}

/// The code of each file at or under `path`, without its tests and comments.
fn sources(path: &Path) -> Vec<(String, String)> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return Vec::new();
    } else if path.is_dir() {
        return path
            .read_dir()
            .unwrap()
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect();
    } else if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code = Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//")));
    vec![(path.display().to_string(), code.join("\n"))]
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// What the `code` of a module takes from above, or gives to what is below. A conversion or a
/// `Display` for another module's types would let that module lean on this one with no import.
fn breaches(module: &str, code: &str, own_types: &[&str]) -> Vec<String> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => Vec::from_iter(words(group.split(';').next().unwrap())),
        None => Vec::from_iter(words(rest).next()),
    });
    let imports = paths.filter(|used| rank(used) > rank(module)).map(|used| format!("uses {used}"));
    let is_foreign_impl = |line: &&str| {
        line.starts_with("impl")
            && words(line).any(|word| ["Display", "From", "TryFrom", "FromStr"].contains(&word))
            && line.contains(" for ")
            && !words(line).any(|word| own_types.contains(&word))
    };
    // The library is the public face of lower types, and only the command line is above it.
    let impls = code.lines().filter(is_foreign_impl).filter(|_| module != "library");
    imports.chain(impls.map(|line| format!("has `{line}`"))).collect()
}

#[test]
fn imports_and_conversions_point_down() {
    let mut found = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        assert!(rank(module).is_some(), "give src/{module} its place in LAYERS");
        let files = sources(&path);
        let pairs = files.iter().flat_map(|(_, code)| words(code).zip(words(code).skip(1)));
        let definitions = pairs.filter(|(keyword, _)| ["struct", "enum"].contains(keyword));
        let own_types = Vec::from_iter(definitions.map(|(_, name)| name));
        for (file, code) in &files {
            let breaches = breaches(module, code, &own_types);
            found.extend(breaches.iter().map(|breach| format!("{file} {breach}")));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn an_upward_import_and_a_conversion_of_lower_types_are_caught() {
    let in_check = |code| breaches("check", code, &["Note"]);
    assert_eq!(in_check("use crate::report::Format;"), ["uses report"]);
    assert_eq!(in_check("use crate::{graph::Goal, cli::parse};"), ["uses cli", "uses parse"]);
    assert_eq!(in_check("impl From<Cause> for Error {").len(), 1);
    assert!(in_check("use crate::graph::Goal;\nimpl fmt::Display for Note {").is_empty());
}

#[test]
fn the_files_of_the_simulator_import_one_another_in_one_direction() {
    const FILES: &str = "rng course script log gate failure job sample leadership trial setting judge \
        timeline actors beeps runner steered tally summary batch saved measurement gating words";
    let files = Vec::from_iter(FILES.split_whitespace());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/simulate");
    for (file, code) in sources(&folder) {
        let path = Path::new(&file).strip_prefix(&folder).unwrap();
        let name = words(path.to_str().unwrap()).next().unwrap();
        let Some(rank) = files.iter().position(|&own| own == name) else {
            assert_eq!(name, "mod", "give src/simulate/{name} its place in FILES");
            continue;
        };
        let is_top = path.components().count() == 1 || path.ends_with("mod.rs");
        let prefix = if is_top { "use super::" } else { "use crate::simulate::" };
        for used in code.split(prefix).skip(1).filter_map(|rest| words(rest).next()) {
            assert!(files[..rank].contains(&used), "{file} uses {used}");
        }
    }
}
