//! `hustings estimate`.

use super::html::PagedOutput;
use super::options;
use super::output::spare;
use super::sampling::SamplingFlags;
use crate::catalog::Catalog;
use crate::error::Error;
use crate::estimate::{self, Class, Expectation};
use crate::experiment::Fitting;
use crate::files::Draft;
use crate::report::{Estimates, Outcome, Program, csv};
use std::path::PathBuf;

/// The flags that say what to run. They conflict with `--from`, which reads a saved result.
fn running() -> Vec<clap::Id> {
    let command = <SamplingFlags as clap::Args>::augment_args(clap::Command::new(""));
    let flags = command.get_arguments().map(|flag| flag.get_id().clone());
    let is_harmless = |id: &clap::Id| ["threads", "timeout", "max_memory"].contains(&id.as_str());
    flags.filter(|id| !is_harmless(id)).chain(["effort".into(), "worst".into()]).collect()
}

/// Estimate how time and messages grow with n, such as 0.7 n ln n, by simulating a range of sizes
#[derive(clap::Args)]
#[command(
    mut_arg("ids", |ids| ids.hide(true)),
    mut_arg("start_states", |numbers| numbers.hide(true)),
    mut_arg("trials", |trials| trials.help("The number of runs for each size [default: fewer where runs are slow]")),
    after_help = "\
Examples:
  hustings estimate algorithm-p algorithm-d --html growth.html
  hustings estimate algorithm-p --expect 'messages=n log n' --expect 'time=O(n)'
  hustings estimate beep-feedback --param f=n -n 10,100,1e3,1e4,1e6,1e9 --trials 5000
  hustings estimate algorithm-d franklin --worst
  hustings estimate --from results.json

Without -n the sizes are powers of two, up to where the runs become slow.
The growth classes tried are 1, log n, log^2 n, sqrt n, n, n log n, n log^2 n and n^2; --class adds one."
)]
pub(super) struct Estimate {
    /// The algorithms to measure [default: the same as for `survey`, or all that are in --from]
    algorithms: Vec<String>,
    #[command(flatten)]
    sampling: SamplingFlags,
    /// Multiply the default amount of work by this factor, for more trials and larger sizes
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, allow_negative_numbers = true)]
    effort: f64,
    /// Fit worst cases instead of means: the most expensive runs that `worst` finds
    #[arg(long)]
    worst: bool,
    /// Run nothing, and fit saved results instead: JSON from simulate, merge, estimate or survey
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = running())]
    from: Vec<PathBuf>,
    /// Also try this growth class, such as 'sqrt(n) log(n)^1.5' or 'log log n'
    #[arg(long = "class", value_name = "CLASS")]
    classes: Vec<Class>,
    /// Fail unless the cost is in this growth class, as in 'messages=n log n'. With O(...), a
    /// slower-growing class passes too. sd(COST) is the cost's standard deviation
    #[arg(long, value_name = "COST=CLASS")]
    expect: Vec<Expectation>,
    /// Also write a CSV file with a row for each size: the means, their intervals and the fitted values
    #[arg(long, value_name = "FILE.csv")]
    points: Option<PathBuf>,
    #[command(flatten)]
    output: PagedOutput,
}

impl Estimate {
    pub fn run(self, catalog: &Catalog) -> Result<Outcome, Error> {
        let outputs = [self.output.page(), ("--points", self.points.as_deref())];
        self.sampling.flags.network.spare(&outputs)?;
        spare(self.points.as_deref(), "--points writes", &[self.output.page()])?;
        for path in &self.from {
            spare(Some(path), "--from reads", &outputs)?;
        }
        let draft = self.points.as_deref().map(Draft::new).transpose()?;
        self.output.emit_until(|| {
            let (estimates, stop) = match self.from.is_empty() {
                true => self.measure(catalog)?,
                false => (self.load()?, None),
            };
            let (expectations, program) =
                (self.expect.clone(), Program::new(super::program(), catalog));
            let report = Estimates { estimates, expectations, program };
            let unsaved = draft.and_then(|draft| draft.finish(&csv(&report.points())).err());
            Ok((report, unsaved.map(Error::from).or(stop)))
        })
    }

    fn load(&self) -> Result<Vec<estimate::Estimate>, Error> {
        let estimates = super::estimate_from::load(&self.from, &self.algorithms, &self.classes)?;
        for (estimate, expectation) in
            estimates.iter().flat_map(|estimate| self.expect.iter().map(move |to| (estimate, to)))
        {
            expectation.admit(&self.classes, estimate.costs[0].costs.keys().map(String::as_str))?;
        }
        Ok(estimates.into_iter().map(estimate::Estimate::completed).collect())
    }

    /// The estimates, as far as they were finished, and what stopped the rest.
    fn measure(
        &self,
        catalog: &Catalog,
    ) -> Result<(Vec<estimate::Estimate>, Option<Error>), Error> {
        let mut fitting = Fitting::new(self.sampling.job(None)?);
        (fitting.effort, fitting.worst) = (self.effort, self.worst);
        (fitting.classes, fitting.expectations) = (self.classes.clone(), self.expect.clone());
        let experiment = self.sampling.flags.experiment(catalog, &self.algorithms, fitting)?;
        let results = options::run(experiment.admit()?)?;
        let stop = results.error();
        Ok((results.by_point().flat_map(|(_, estimates)| estimates).collect(), stop))
    }
}
