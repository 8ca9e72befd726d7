//! Why `exact` gave no figures, in words.

use super::{ExactJob, Failure, Halt, Number, Unfit};
use crate::error::Error;
use crate::meter::Limit;
use crate::network::Cause;
use crate::network::words::condition_flags;
use crate::words::{command_line, list};
use dashu_ratio::RBig;

/// The rate of a fault, in the shorter of its spellings.
pub(crate) fn rate(rate: &RBig) -> String {
    let (fraction, decimal) = (rate.to_string(), format!("{:?}", rate.float()));
    let is_same = super::decimal(&decimal).as_ref() == Some(rate);
    if is_same && decimal.len() < fraction.len() { decimal } else { fraction }
}

/// The command that estimates what a job would compute.
fn simulation(ExactJob { rules, scenario, rates, .. }: &ExactJob) -> String {
    let mut flags = vec![match &scenario.ids {
        Some(ids) if ids.len() <= 32 => ("--ids", list(ids)),
        _ => ("-n", scenario.n.to_string()),
    }];
    flags.extend(scenario.initiators.count().map(|count| ("--initiators", count.to_string())));
    flags.extend(
        rates.iter().map(|(fault, rate)| ("--fault", format!("{fault}={}", self::rate(rate)))),
    );
    flags.extend(rules.params.iter().map(|(key, value)| ("--param", format!("{key}={value}"))));
    let flags = flags.into_iter().flat_map(|(flag, value)| [flag.to_owned(), value]);
    let words = ["simulate", rules.name].map(str::to_owned).into_iter();
    command_line(words.chain(flags).chain(condition_flags(scenario)))
}

fn unfit(name: &str, unfit: Unfit, simulation: &str) -> String {
    match unfit {
        Unfit::LockStep => format!(
            "{name} runs in lock step, so there is only one schedule; leave out --schedule any"
        ),
        Unfit::RandomOdds => format!(
            "{name} draws its probabilities at random, so it has no finite Markov chain to \
             solve; give each parameter a fixed value, or use `{simulation}`"
        ),
        Unfit::Lasting(fault) => format!(
            "exact does not support --fault {fault}, which lasts for some time; use `check \
             --fault {fault}`, or `simulate --for TIME --fault {fault}=RATE:TIME`"
        ),
        Unfit::Rate(fault) => {
            format!("the rate of {fault} is not a probability; give one from 0 to 1")
        }
        Unfit::RatesWithoutClock => {
            "fault rates need timed runs, and --schedule any does not track time; leave it out, \
             or use `check --fault KIND`"
                .to_owned()
        }
        Unfit::DistributionWithoutClock => {
            "with --schedule any there is no single distribution, as each schedule has its own; \
             leave out --schedule any or --distribution"
                .to_owned()
        }
        Unfit::WitnessWithRates => "--witness saves only runs without faults; leave out --fault, \
            or save a faulty run with `check --fault KIND --traces DIR`"
            .to_owned(),
        Unfit::WitnessTooLarge(max) => format!(
            "--witness can save runs of {name} with at most {max} nodes; use a smaller n, or leave out --witness"
        ),
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (job, halt) = *failure.0;
        let (name, n, simulation) = (job.rules.name, job.scenario.n, simulation(&job));
        let why = match halt {
            Halt::Shared(cause) => return cause.into(),
            Halt::Conflates(what) => return Cause::Conflates(name, what).into(),
            Halt::Unfit(why) => return Self::Input(unfit(name, why, &simulation)),
            Halt::Unsettled => format!(
                "its mean keeps growing as rarer runs are included, and may be infinite; \
                 `{simulation}` shows its median"
            ),
            Halt::Overflow => "its mean is finite, but over 1e308; use a smaller n".to_owned(),
            Halt::CostOverflow => {
                "one step costs 2^64 or more; count that cost in a larger unit".to_owned()
            }
            Halt::Limit(Limit::States) if job.limits.states.is_none_or(|most| most >> 32 > 0) => {
                format!("it has over four billion states; use a smaller n, or `{simulation}`")
            }
            Halt::Limit(Limit::InFlight) => format!(
                "too many messages wait in one channel (the default limit is 256, or 4n); raise \
                 it with --max-in-flight COUNT, or estimate with `{simulation}`"
            ),
            Halt::Limit(Limit::Interrupt) => {
                format!("Ctrl-C or SIGTERM stopped it; estimate with `{simulation}`")
            }
            Halt::Limit(limit) => {
                format!(
                    "it ran into {}; raise that limit, or estimate with `{simulation}`",
                    limit.flag()
                )
            }
            Halt::SlowFractions(limit) => format!(
                "{} stopped it while it computed with fractions; use --float, or estimate with `{simulation}`",
                limit.flag()
            ),
            Halt::Breach(..) | Halt::Irreducible | Halt::Asymmetric | Halt::Inexact => {
                unreachable!("the engine deals with it")
            }
        };
        Self::OutOfReach(format!("{name} at n = {n} is out of reach: {why}"))
    }
}
