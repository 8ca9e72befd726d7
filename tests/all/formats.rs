//! `--format markdown` and `latex`, `--plots`, and what all formats share. `.ci/latex` compiles the LaTeX.

use crate::command::{hustings, hustings_in};
use std::fs;

#[test]
fn every_format_states_the_same_verdict_and_scope() {
    let folder = tempfile::tempdir().unwrap();
    for (job, code, verdict, scope) in [
        (
            "check algorithm-p -n 2 --fault loss",
            1,
            "algorithm-p: one-leader-at-end is violated at n = 2.",
            "up to 1 loss",
        ),
        (
            "check itai-rodeh -n 2 --property terminates",
            3,
            "itai-rodeh: terminates is bounded",
            "no identities to permute",
        ),
        (
            "simulate le-lann -n 3 --trials 4 --seed 5",
            0,
            "le-lann: no run violated a property at n = 3.",
            "Seed 5",
        ),
        (
            "exact le-lann -n 2",
            0,
            "le-lann: the costs were computed at n = 2",
            "every message takes one pip",
        ),
        (
            "exact beep-fixed -n 2 --sweep fault.missed-beep=0,1/2",
            0,
            "at 1 of 2 points",
            "in lock step",
        ),
        (
            "estimate le-lann -n 2,4,8,16,32,64 --trials 1 --expect time=1",
            1,
            "le-lann: the expectation time=1 is not met",
            "time in pips",
        ),
    ] {
        for format in ["text", "junit", "markdown", "latex"] {
            let run =
                hustings_in(folder.path(), &format!("{job} --format {format} --html page.html"));
            assert!(run.code == code && run.out.contains(scope), "{job}: {}{}", run.out, run.err);
            // A terminal has the verdict in its tables, and JUnit in its cases.
            assert!(matches!(format, "text" | "junit") || run.out.contains(verdict), "{}", run.out);
        }
        let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
        let (opening, rest) = page.split_once("</header>").unwrap();
        assert!(opening.contains(verdict) && rest.contains(scope), "{page}");
    }
}

#[test]
fn results_that_were_cut_short_say_so_first() {
    let markdown = hustings("exact le-lann -n 2,7 --max-states 200 --format markdown").out;
    assert!(markdown.starts_with("**These results are incomplete: "), "{markdown}");
}

#[test]
fn a_table_keeps_its_cells_and_their_alignment() {
    let job = "exact algorithm-p -n 3 --format";
    let markdown = hustings(&format!("{job} markdown")).out;
    assert!(
        markdown.contains("| n | cost | mean | fraction |")
            && markdown.contains("\n| --: | --- | --: |")
    );
    assert!(markdown.contains("|  | messages | 8.25 | 33/4 | 2.75 |"), "{markdown}");
    let latex = hustings(&format!("{job} latex")).out;
    assert!(
        latex.contains(r"\begin{tabular}{rlrrrrrr}")
            && latex.contains("& messages & 8.25 & 33/4 &")
    );
}

#[test]
fn a_name_from_a_file_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let saved = hustings("simulate le-lann -n 1,2,8,16,32 --trials 1 --format json").out;
    fs::write(folder.path().join("runs.json"), saved.replace("le-lann", r"a|<b>*[c]\\d{%&\n#中"))
        .unwrap();
    let print = |format| {
        hustings_in(folder.path(), &format!("estimate --from runs.json --format {format}")).out
    };
    let markdown = print("markdown");
    assert!(markdown.contains(r"| a\|\<b\>\*\[c\]\\d{%\& \#中 |"), "{markdown}");
    let latex = print("latex");
    let escaped =
        r"a\texttt{\char124}$<$b$>${*}{[}c]\texttt{\char92}d\texttt{\char123}\%\& \#{[}U+4E2D] &";
    assert!(latex.contains(escaped), "{latex}");
    roxmltree::Document::parse(&print("junit")).unwrap();
}

#[test]
fn plots_and_diagrams_are_saved_as_svg_files() {
    for (job, names) in [
        ("exact le-lann franklin -n 2,3", &["bits-by-n", "messages-by-n", "time-by-n"][..]),
        ("check algorithm-p -n 2 --fault loss", &["algorithm-p-n2-one-leader-at-end"]),
        ("exact le-lann -n 2", &[]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let run = hustings_in(folder.path(), &format!("{job} --plots new/plots"));
        let plots = folder.path().join("new/plots");
        assert_eq!(plots.read_dir().unwrap().count(), names.len());
        assert_eq!(run.err.contains("--plots saved nothing"), names.is_empty());
        for name in names {
            let svg = fs::read_to_string(plots.join(format!("{name}.svg"))).unwrap();
            assert!(roxmltree::Document::parse(&svg).unwrap().root_element().has_tag_name("svg"));
        }
    }
}

#[test]
fn estimate_gives_its_points_and_its_coefficients_for_lg() {
    let folder = tempfile::tempdir().unwrap();
    let job = "estimate chang-roberts -n 8,16,32,64,128,256 --trials 300 --points points.csv --format csv";
    let run = hustings_in(folder.path(), job);
    let rows = |text: &str| -> Vec<std::collections::HashMap<String, String>> {
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    };
    let fit = &rows(&run.out)[0];
    let [ln, lg] = ["messages_coefficient", "lg_messages_coefficient"]
        .map(|column| fit[column].parse::<f64>().unwrap());
    assert!((ln * 256f64.ln() - lg * 8.0).abs() < 1e-9, "{ln} {lg}");
    assert!(fit["lg_messages_formula"].contains("n lg n"), "{fit:?}");
    let points = rows(&fs::read_to_string(folder.path().join("points.csv")).unwrap());
    assert_eq!(
        Vec::from_iter(points.iter().map(|point| &point["n"])),
        ["8", "16", "32", "64", "128", "256"]
    );
    // The mean is n times the n-th harmonic number, and n more to announce the leader.
    let mean: f64 = points[0]["messages_mean"].parse().unwrap();
    assert!((mean - 29.74).abs() < 0.6, "{mean}");
    hustings_in(folder.path(), "estimate --from points.csv --points ./points.csv")
        .is_refused_with("would overwrite");
}

#[test]
fn exact_takes_several_algorithms_and_a_limit_on_one_spares_the_others() {
    let alone = |name: &str| hustings(&format!("exact {name} -n 2,3")).out;
    assert_eq!(
        hustings("exact le-lann franklin -n 2,3").out,
        alone("le-lann") + "\n" + &alone("franklin")
    );
    let results =
        crate::command::results("exact algorithm-p beep-fixed -n 7,8 --max-states 2000", 3);
    assert_eq!(
        Vec::from_iter(results.iter().map(|result| &result["algorithm"])),
        ["beep-fixed"; 2]
    );
    hustings("exact le-lann franklin -n 2 --export a.drn").is_refused_with("one algorithm");
}

#[test]
fn a_margin_is_told_in_the_order_of_its_values() {
    let out = hustings(
        "check algorithm-p -n 2 --property at-most-one-leader --sweep fault.duplicate=2,0,1",
    )
    .out;
    assert!(
        out.contains("holds for fault.duplicate = 0; violated for fault.duplicate = 1 to 2."),
        "{out}"
    );
}
