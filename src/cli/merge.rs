//! `hustings merge`.

use super::html::PagedOutput;
use super::output::spare;
use crate::catalog::Catalog;
use crate::check;
use crate::compact::{sort_by, sort_by_key};
use crate::error::{Error, refuse};
use crate::parse::gate::gate;
use crate::report::text::counted;
use crate::report::{Checks, Expected, Outcome, Program, Report, Simulations, Swept};
use crate::simulate;
use crate::stored::{self, Content, Document, canonical, checksum};
use crate::sweep::Point;
use crate::work::Shard;
use clap::ValueEnum;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const ADVICE: &str = "run that shard again, with --shard I/K --format json";

/// Combine the shards of a check or a simulation into the result of the whole job
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  hustings simulate algorithm-p -n 1000 --shard 1/2 --format json > 1.json
  hustings simulate algorithm-p -n 1000 --shard 2/2 --format json > 2.json
  hustings merge 1.json 2.json")]
pub(super) struct Merge {
    /// The JSON file of every shard, in any order, or a folder of such .json files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The result that counts as success. For a check: holds, violated or bounded [default: holds].
    /// For a simulation: a limit such as 'failover.p99<=500', which may be repeated
    #[arg(long)]
    expect: Vec<String>,
    #[command(flatten)]
    output: PagedOutput,
}

/// One shard's file, with a result for each algorithm and size.
struct Saved {
    name: String,
    document: Document<Vec<Value>>,
    shard: Shard,
}

impl Merge {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let mut files = Vec::new();
        for given in &self.files {
            for path in files_of(given)? {
                spare(Some(&path), "is a shard", &[self.output.page()])?;
                files.push(Saved::read(&path)?);
            }
        }
        files.iter().try_for_each(|file| file.belongs_with(&files[0]))?;
        files.iter().try_for_each(Saved::is_intact)?;
        let (files, program) = (in_order(files)?, Program::new(super::program(), catalog));
        compare_builds(&files)?;
        if files[0].document.command == Checks::COMMAND {
            let expected = match &self.expect[..] {
                [] => Some(Expected::Holds),
                [word] => Expected::from_str(word.trim(), true).ok(),
                _ => None,
            };
            let Some(expected) = expected else {
                refuse!(
                    "these are the shards of a check; give --expect once, as holds, violated or bounded"
                );
            };
            let report = |parts| {
                Ok(Checks { expected, program: Some(program.clone()), ..Checks::plain(parts) })
            };
            self.output.emit(|| by_point(&files, check::join, report))
        } else {
            let read = |text: &String| {
                gate(text).map_err(|why| {
                    Error::Input(format!(
                        "--expect {text} is not a valid limit for the shards of a simulation: {why}"
                    ))
                })
            };
            let gates = self.expect.iter().map(read).collect::<Result<Vec<_>, _>>()?;
            self.output.emit(|| {
                by_point(&files, simulate::join, |batches| {
                    let mut report = Simulations::new(program.clone(), false);
                    for batch in batches {
                        let name = batch.algorithm.clone();
                        report
                            .add(batch.gated(&gates).map_err(|why| why.error(&name))?.into(), None);
                    }
                    Ok(report)
                })
            })
        }
    }
}

fn files_of(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let Ok(entries) = path.read_dir() else { return Ok(vec![path.to_owned()]) };
    let is_json = |file: &PathBuf| {
        file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    };
    // macOS leaves a hidden `._1.json` beside each file that it copies.
    let shown =
        entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = shown.map(|entry| entry.path()).filter(is_json).collect();
    if files.is_empty() {
        refuse!("{} has no .json file; give the folder that holds the shards", path.display());
    }
    sort_by(&mut files, Ord::cmp);
    Ok(files)
}

impl Saved {
    fn read(path: &Path) -> Result<Self, Error> {
        let document: Document<Vec<Value>> = stored::read(path, Content::Shard)?;
        let (name, command) = (path.display().to_string(), document.command.as_str());
        if ![Checks::COMMAND, Simulations::COMMAND].contains(&command) {
            refuse!("{name} is a result of {command}; give the shards of a check or a simulation");
        }
        if let Some(why) = &document.stopped {
            refuse!("{name} is incomplete ({why}); {ADVICE}");
        }
        let Some(shard) = document.results.first().and_then(|result| result.get("shard")) else {
            refuse!("{name} is not a shard; leave it out, or make shards with --shard I/K");
        };
        match Shard::deserialize(shard) {
            Ok(shard) if (1..=shard.of).contains(&shard.index) => {
                Ok(Self { name, document, shard })
            }
            _ => refuse!("{name} is damaged: it does not say which shard it is; {ADVICE}"),
        }
    }

    /// The first setting in which this shard differs from `other`: its name, and the two values.
    fn difference(&self, other: &Self) -> Option<(String, [String; 2])> {
        let (own, usual) = (&self.document, &other.document);
        let of_file = [
            ("command", [own, usual].map(|document| document.command.clone())),
            ("version", [own, usual].map(|document| document.version.clone())),
            ("number of shards", [self, other].map(|file| file.shard.of.to_string())),
            ("number of results", [own, usual].map(|document| document.results.len().to_string())),
        ];
        let of_results = own.results.iter().zip(&usual.results).flat_map(|(a, b)| settings([a, b]));
        let mut all =
            of_file.map(|(name, values)| (name.to_owned(), values)).into_iter().chain(of_results);
        all.find(|(_, [own, usual])| own != usual)
    }

    fn belongs_with(&self, first: &Self) -> Result<(), Error> {
        let Some((term, [own, usual])) = self.difference(first) else { return Ok(()) };
        let kind = if term == "seed" || term == "version" { &term } else { "job" };
        refuse!(
            "{} is from a different {kind} than {}: it has {own} for {term}, not {usual}; run \
             every shard with the same command line and release",
            self.name,
            first.name
        )
    }

    /// Verifies the checksum, so that the engines can trust the tallies. A check with a single
    /// shard has no checksum, as that shard is already the whole result.
    fn is_intact(&self) -> Result<(), Error> {
        let Document { command, results, checksum: stated, .. } = &self.document;
        let is_intact = match stated {
            Some(stated) => *stated == checksum(results),
            None => self.shard == Shard::WHOLE && command == Checks::COMMAND,
        };
        if !is_intact {
            refuse!("{} was edited or damaged: its checksum does not match; {ADVICE}", self.name);
        }
        Ok(())
    }
}

/// Each setting of two `results` by name, with its value in both. A setting that can follow from
/// others comes after them, as the default number of trials follows from the seed and the faults.
fn settings(results: [&Value; 2]) -> Vec<(String, [String; 2])> {
    let jobs = results.map(|result| &result["job"]);
    // A job leaves out some settings while they have their defaults.
    let keys = jobs.iter().filter_map(|job| job.as_object()).flat_map(|job| job.keys());
    let mut keys = Vec::from_iter(BTreeSet::from_iter(keys.map(String::as_str)));
    sort_by_key(&mut keys, |key| ["max_steps", "trials"].iter().position(|field| field == key));
    let causes = ["algorithm", "point", "params", "n", "seed"].map(|key| (key, results));
    let effects = ["claims", "scope"].map(|key| (key, results));
    let all = causes.into_iter().chain(keys.into_iter().map(|key| (key, jobs))).chain(effects);
    let text =
        |value: &Value| if value.is_null() { "the default".to_owned() } else { canonical(value) };
    let name = |key: &str| match key {
        "for" => "duration".to_owned(),
        "at" => "script".to_owned(),
        _ => key.replace('_', "-"),
    };
    all.map(|(key, pair)| (name(key), pair.map(|of| text(&of[key])))).collect()
}

/// Refuses shards of two builds, which may have two models. Shards may well be merged by another
/// program than made them, and format 1 names no build, so those get a warning.
fn compare_builds(files: &[Saved]) -> Result<(), Error> {
    let mut marked = files.iter().filter(|file| file.document.build.is_some());
    let Some(first) = marked.next() else { return Ok(()) };
    if let Some(other) = marked.find(|file| file.document.build != first.document.build) {
        refuse!(
            "{} is from another build of the program than {}, so the model may differ; \
             run every shard with copies of one executable",
            other.name,
            first.name
        );
    }
    if files.iter().any(|file| file.document.build.as_deref() != stored::build()) {
        super::warn("another build made these shards; if the model has changed, run them again");
    }
    Ok(())
}

/// Every shard once, from the first to the last.
fn in_order(mut files: Vec<Saved>) -> Result<Vec<Saved>, Error> {
    sort_by_key(&mut files, |file| file.shard.index);
    let of = files[0].shard.of;
    if let Some([a, b]) = files.windows(2).find(|pair| pair[0].shard == pair[1].shard) {
        let index = a.shard.index;
        refuse!("shard {index}/{of} is repeated, as {} and {}; give it once", a.name, b.name);
    }
    let present = files.iter().map(|file| u64::from(file.shard.index));
    let edges: Vec<_> = [0].into_iter().chain(present).chain([u64::from(of) + 1]).collect();
    // Written as Slurm's --array takes them.
    let gap = |pair: &[u64]| match (pair[0] + 1, pair[1] - 1) {
        (first, last) if first < last => Some(format!("{first}-{last}")),
        (first, last) => (first == last).then(|| first.to_string()),
    };
    let gaps = edges.windows(2).filter_map(gap).collect::<Vec<_>>().join(",");
    match u64::from(of) - files.len() as u64 {
        0 => Ok(files),
        1 => refuse!("shard {gaps}/{of} is missing; run it with --shard {gaps}/{of}"),
        some => refuse!(
            "{} of {of} are missing: {gaps}; run each with --shard I/{of}",
            counted(some, "shard")
        ),
    }
}

/// The whole result for each algorithm and size.
fn join<P: DeserializeOwned>(
    files: &[Saved],
    whole: fn(Vec<P>) -> Option<P>,
) -> Result<Vec<P>, Error> {
    let damaged =
        |name: &str, why: String| Error::Input(format!("{name} is damaged: {why}; {ADVICE}"));
    let result = |at: usize| {
        let part = |file: &Saved| {
            let part = stored::read_value(&file.document.results[at]);
            part.map_err(|why| damaged(&file.name, why))
        };
        let parts = files.iter().map(part).collect::<Result<_, _>>()?;
        whole(parts).ok_or_else(|| damaged("a shard", "the shards' counts are inconsistent".into()))
    };
    (0..files[0].document.results.len()).map(result).collect()
}

/// A `report` of the whole results at each point.
fn by_point<P: DeserializeOwned, R>(
    files: &[Saved],
    whole: fn(Vec<P>) -> Option<P>,
    report: impl Fn(Vec<P>) -> Result<R, Error>,
) -> Result<Swept<R>, Error> {
    let point = |result: &Value| Point::deserialize(&result["point"]).unwrap_or_default();
    let (points, mut parts) = (
        Vec::from_iter(files[0].document.results.iter().map(point)),
        join(files, whole)?.into_iter(),
    );
    let at =
        |same: &[Point]| Ok((same[0].clone(), report(parts.by_ref().take(same.len()).collect())?));
    points.chunk_by(Point::eq).map(at).collect::<Result<_, _>>().map(Swept)
}
