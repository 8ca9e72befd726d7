//! `hustings reproduce`.

use super::html::PagedOutput;
use super::options::{Seed, Threads};
use crate::error::{Error, refuse, spelling, suggest};
use crate::parse;
use crate::report::{Outcome, Reproductions};
use crate::reproduce::{PAPERS, Reproduction};

/// Repeat the experiments of two papers, and compare their figures with ours
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hustings reproduce --html papers.html
  hustings reproduce lavault --trials 70
  hustings reproduce xu-jeavons --format csv

A disagreement whose cause is known is shown, and does not change the exit code.")]
pub(super) struct Reproduce {
    /// The paper: xu-jeavons or lavault [default: both]
    papers: Vec<String>,
    /// The number of runs for each figure [default: 10000 for xu-jeavons, 280 for lavault]
    #[arg(long, value_name = "COUNT", value_parser = parse::within(10, 1_000_000), allow_negative_numbers = true)]
    trials: Option<u64>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: PagedOutput,
}

impl Reproduce {
    pub fn run(self) -> Result<Outcome, Error> {
        let wanted: Vec<_> = self.papers.iter().map(|name| spelling(name)).collect();
        let known = || PAPERS.iter().map(|paper| paper.name.as_str());
        if let Some(name) = wanted.iter().find(|name| known().all(|known| known != *name)) {
            refuse!("there is no paper {name:?}; {}", suggest(name, known()));
        }
        let papers =
            PAPERS.iter().filter(|paper| wanted.is_empty() || wanted.contains(&paper.name));
        self.output.emit(|| {
            let pool = self.threads.pool();
            let papers =
                papers.map(|paper| Reproduction::of(paper, self.trials, self.seed.seed, &pool));
            Ok(Reproductions { papers: papers.collect::<Result<_, _>>()?, seed: self.seed.seed })
        })
    }
}
