//! The tables of `exact`.

use crate::exact::{
    Answer, Costs, ExactCost, ExactMass, ExactRange, ExactStart, NEGLIGIBLE, is_lower_bound,
};
use crate::report::text::{count, figure, tinted};
use crate::report::trace::cost_label;
use crate::report::{Outcome, Table};
use crate::words::list;

/// A longer fraction is left to the JSON.
const WIDEST_FRACTION: usize = 28;
const DIGITS: i32 = 10;
/// Of a longer distribution a selection is shown.
pub(super) const MAX_ROWS: usize = 24;

/// A figure, without the zeros that end it where it `is_exact`.
fn trimmed(number: f64, is_exact: bool) -> String {
    let figure = figure(number, DIGITS);
    let (digits, exponent) = figure.split_at(figure.find('e').unwrap_or(figure.len()));
    let digits = if digits.contains('.') {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        digits
    };
    let short = format!("{digits}{exponent}");
    if is_exact && short.replace(',', "").parse() == Ok(number) { short } else { figure }
}

fn brief(fraction: &Option<String>) -> String {
    match fraction {
        Some(fraction) if fraction.len() > WIDEST_FRACTION => "in the JSON".to_owned(),
        fraction => fraction.clone().unwrap_or_default(),
    }
}

/// A mean or a probability, which is a lower bound if much was cut off. One that has underflowed
/// is the least positive number.
pub(super) fn bounded(number: f64, cut_off: f64) -> String {
    match (number == f64::MIN_POSITIVE, is_lower_bound(number, cut_off)) {
        (true, true) => "above 0".to_owned(),
        (true, false) => "under 2.3e-308".to_owned(),
        (false, true) => format!("≥ {}", trimmed(number, false)),
        (false, false) => trimmed(number, cut_off == 0.0),
    }
}

fn extremes(min: Option<u64>, max: Option<u64>, cut_off: f64) -> [String; 3] {
    let absent = |word| if cut_off > 0.0 { "unknown" } else { word };
    let cell = |cost: Option<u64>, word| cost.map_or(absent(word).to_owned(), count);
    [
        cell(min, "infinite"),
        cell(max, "unbounded"),
        if cut_off > 0.0 { figure(cut_off, 2) } else { String::new() },
    ]
}

/// The rows of each answer, with its size in front of the first.
fn by_size(
    answers: &[Answer],
    rows: impl Fn(&Answer) -> Vec<Vec<String>>,
) -> impl Iterator<Item = Vec<String>> {
    answers.iter().flat_map(move |answer| {
        let sizes =
            [count(answer.job.scenario.n)].into_iter().chain(std::iter::repeat(String::new()));
        sizes.zip(rows(answer)).map(|(n, row)| [vec![n], row].concat())
    })
}

fn cost_row(name: &str, cost: &ExactCost, n: u64) -> Vec<String> {
    let per_node = (name == "messages").then(|| bounded(cost.mean / n as f64, cost.cut_off));
    let sd = cost
        .sd
        .filter(|_| cost.cut_off <= NEGLIGIBLE)
        .map(|sd| trimmed(sd, cost.fraction.is_some()));
    let quantiles = [0.5, 0.9, 0.99].map(|level| cost.quantile(level).map(count));
    let [min, max, cut_off] = extremes(cost.min, cost.max, cost.cut_off);
    let figures =
        [per_node, sd, Some(min)].into_iter().chain(quantiles).map(Option::unwrap_or_default);
    let mean = [name.to_owned(), bounded(cost.mean, cost.cut_off), brief(&cost.fraction)];
    mean.into_iter().chain(figures).chain([max, cut_off]).collect()
}

fn range_rows(name: &str, range: &ExactRange, n: u64) -> [Vec<String>; 2] {
    let [min, max, cut_off] = extremes(range.min, range.max, range.cut_off);
    let row = |label: &str, scheduler: &str, mean: f64, fraction, run| {
        let per_node = if name == "messages" {
            bounded(mean / n as f64, range.cut_off)
        } else {
            String::new()
        };
        vec![
            label.into(),
            scheduler.into(),
            bounded(mean, range.cut_off),
            brief(fraction),
            per_node,
            run,
            cut_off.clone(),
        ]
    };
    [
        row(name, "best", range.best_mean, &range.best_fraction, min),
        row("", "worst", range.worst_mean, &range.worst_fraction, max),
    ]
}

pub(super) fn costs(answers: &[Answer]) -> Table {
    let rows = by_size(answers, |answer| {
        let n = answer.job.scenario.n;
        let unit = answer.unit_costs().into_iter().map(|(name, cost)| cost_row(name, cost, n));
        unit.chain(answer.ranges().into_iter().flat_map(|(name, range)| range_rows(name, range, n)))
            .collect()
    });
    let headings: &[_] = match answers[0].solved.costs {
        Costs::Unit(_) => &[
            ">n",
            "cost",
            ">mean",
            ">fraction",
            ">per node",
            ">sd",
            ">least",
            ">median",
            ">90%",
            ">99%",
            ">most",
            ">cut off",
        ],
        Costs::Any(_) => &[
            ">n",
            "cost",
            "scheduler",
            ">mean",
            ">fraction",
            ">per node",
            ">least, most",
            ">cut off",
        ],
    };
    Table::new(headings, rows)
}

/// What can go wrong, and how likely it is.
pub(super) fn failures(answers: &[Answer]) -> Table {
    let rows = by_size(answers, |answer| {
        let costs = &answer.solved.costs;
        let row = |what: String, probability, fraction| {
            vec![what, bounded(probability, costs.cut_off()), brief(fraction)]
        };
        let violated = costs.violated().iter();
        let violated = violated.map(|violation| {
            row(
                tinted(Outcome::Failed, &format!("violates {}", violation.property)),
                violation.probability,
                &violation.fraction,
            )
        });
        let stalled =
            costs.unit().map(|costs| &costs.stalled).filter(|stall| stall.probability > 0.0);
        violated
            .chain(
                stalled.map(|stall| row("stalls".to_owned(), stall.probability, &stall.fraction)),
            )
            .collect()
    });
    let heading = if answers[0].solved.costs.unit().is_some() {
        ">probability"
    } else {
        ">greatest probability"
    };
    Table::new([">n", "a run", heading, ">fraction"], rows)
}

pub(super) fn worst_starts(answers: &[Answer]) -> Table {
    let rows = by_size(answers, |answer| {
        let worst = answer.solved.costs.unit().and_then(|costs| costs.worst_start.as_ref());
        let row = |worst: &ExactStart| {
            let time = match worst.time {
                f64::INFINITY => "infinite".to_owned(),
                time if is_lower_bound(time, answer.cut_off()) => {
                    format!("≥ {}", figure(time, DIGITS))
                }
                time => trimmed(time, worst.fraction.is_some()),
            };
            let ids = worst.ids.as_deref().map(list).unwrap_or_default();
            vec![time, brief(&worst.fraction), list(&worst.numbers), worst.states.join(" "), ids]
        };
        Vec::from_iter(worst.map(row))
    });
    Table::new(
        [">n", ">worst mean time", ">fraction", "--start-states", "states", "identities"],
        rows,
    )
}

pub(super) fn witnesses(answers: &[Answer]) -> Table {
    let rows = by_size(answers, |answer| {
        let seats = |seats: &Option<Vec<u32>>| seats.as_deref().map(list).unwrap_or_default();
        let witnesses = answer.solved.costs.witnesses().iter();
        let rows = witnesses.map(|witness| {
            vec![
                cost_label(witness.extreme).to_owned(),
                count(witness.messages),
                seats(&witness.ids),
                seats(&witness.initiators),
                witness.trace.display().to_string(),
            ]
        });
        rows.collect()
    });
    Table::new([">n", "run", ">messages", "identities", "initiators at", "trace"], rows)
}

/// A distribution, or of a long one the values at which it passes each tenth, and its tail each
/// power of ten.
pub(super) fn distribution(masses: &[ExactMass]) -> Table {
    let stage = |mass: &ExactMass| ((mass.at_most * 10.0) as u8, -libm::log10(mass.tail) as u8);
    let is_shown = |&at: &usize| {
        masses.len() <= MAX_ROWS || at == 0 || stage(&masses[at]) != stage(&masses[at - 1])
    };
    let rows = (0..masses.len()).filter(is_shown).map(|at| {
        let (mass, is_exact) = (&masses[at], masses[at].fraction.is_some());
        let [equal, at_most, tail] = [mass.probability, mass.at_most, mass.tail]
            .map(|probability| trimmed(probability, is_exact));
        vec![
            count(mass.value),
            equal,
            brief(&mass.fraction),
            at_most,
            brief(&mass.at_most_fraction),
            tail,
        ]
    });
    Table::new([">value", ">probability", ">fraction", ">at most", ">fraction", ">more"], rows)
}
