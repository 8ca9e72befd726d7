//! What exact figures assume, and what they leave out.

use super::tables::MAX_ROWS;
use crate::exact::{Answer, Caveats, Costs, ExactJob, Measure, NEGLIGIBLE};
use crate::meter::Limit;
use crate::network::Unit;
use crate::protocol::{Family, Synchrony};
use crate::report::Outcome;
use crate::report::text::{figure, tinted};
use crate::trace::joined;
use crate::words::list;

/// What the means are taken over and under which scheduler, as far as some answers share that.
pub(super) fn assumptions(answers: &[&Answer]) -> String {
    let conditions_of = |Answer { job, .. }: &Answer| {
        let rates = job
            .rates
            .iter()
            .map(|(fault, rate)| format!("{fault} at a rate of {}", super::rate(rate)));
        Vec::from_iter(job.scenario.conditions().into_iter().chain(rates))
    };
    let Answer { job: ExactJob { rules, scenario, .. }, solved } = answers[0];
    let mut conditions = conditions_of(answers[0]);
    conditions.retain(|shared| answers.iter().all(|answer| conditions_of(answer).contains(shared)));
    let conditions = if conditions.is_empty() {
        String::new()
    } else {
        format!("\nWith {}.", conditions.join(", "))
    };
    let any_start = scenario.start_states.is_empty() && rules.start_states(scenario.n) > 1;
    let starts =
        any_start.then(|| "\nAll combinations of start states are equally likely.".to_owned());
    let goal = rules.goal().map(|goal| {
        format!("\nCosts are counted until the goal {} first holds.", rules.claims[goal].name)
    });
    let conditions = conditions + &starts.unwrap_or_default() + &goal.unwrap_or_default();
    let Family::Actors(_) = rules.family else {
        return format!(
            "Over all random choices, with the nodes in lock step. Time is in steps; a beep is \
             one message.{conditions}"
        );
    };
    let networks = match &scenario.ids {
        Some(ids) if ids.len() <= 32 => {
            format!("all random choices, for the identities {}", list(ids))
        }
        Some(_) => "all random choices, for the identities given".to_owned(),
        None if rules.is_named() => {
            "all arrangements of identities and all random choices".to_owned()
        }
        None => "all random choices".to_owned(),
    };
    let initiators =
        scenario.initiators.count().map(|count| format!(", with any {count} as initiators"));
    let scheduler = match solved.costs {
        Costs::Unit(_) if scenario.unit == Unit::Ms => {
            "Schedule unit: every message takes 1 ms, and time is in ms."
        }
        Costs::Unit(_) => "Schedule unit: every message takes one pip, which is the unit of time.",
        Costs::Any(_) => {
            "Schedule any: the best scheduler orders deliveries and timeouts to minimise the \
             cost, and the\nworst to maximise it. Both know the identities and every random \
             choice made so far."
        }
    };
    format!("Over {networks}{}.\n{scheduler}{conditions}", initiators.unwrap_or_default())
}

/// Why a distribution is missing.
pub(super) fn no_distribution(answer: &Answer, (measure, limit): (Measure, Limit)) -> String {
    let advice = match limit {
        Limit::States => {
            "is too long to compute; raise --max-states, or use `simulate --distribution`"
                .to_owned()
        }
        limit => {
            format!("was stopped by {}; try --float, or `simulate --distribution`", limit.flag())
        }
    };
    format!(
        "at n = {} the distribution of {} {advice}",
        answer.job.scenario.n,
        answer.name(measure)
    )
}

/// Paragraphs for below the tables.
pub(super) fn notes(answers: &[Answer]) -> Vec<String> {
    let any = |test: &dyn Fn(&Answer) -> bool| answers.iter().any(test);
    let caveat = |test: fn(&Caveats) -> bool| any(&|answer| test(&answer.solved.caveats));
    let (rules, inconclusive) =
        (&answers[0].job.rules, tinted(Outcome::Inconclusive, "inconclusive"));
    let own = Vec::from_iter(
        rules
            .costs
            .iter()
            .map(|cost| format!("{}: {}.", cost.name, cost.help.trim_end_matches('.'))),
    );
    let mut notes = Vec::from_iter((!own.is_empty()).then(|| own.join("\n")));
    let mut note = |applies: bool, words: &str| notes.extend(applies.then(|| words.to_owned()));
    note(
        any(&|answer| {
            answer.unit_costs().iter().any(|cost| cost.1.infinite)
                || answer.ranges().iter().any(|answer| answer.1.worst_infinite)
        }),
        match rules.goal() {
            Some(_) => "A mean is infinite where a run may never reach the goal.",
            None => {
                "A mean is infinite where a run may go on for ever, or stop before every node has finished.\n\
                     If the nodes are never meant to finish, give the model a Property::goal."
            }
        },
    );
    note(
        any(&|answer| answer.ranges().iter().any(|range| range.1.may_stall)),
        "Some runs stop before every node has finished. They count with the messages sent until then.",
    );
    note(
        caveat(|caveats| caveats.late_role),
        "Some roles change after every node has finished, so the time shown ends before the \
         election does.\nMake Election::finished true only once a node has its final role.",
    );
    note(
        caveat(|caveats| caveats.timers_left),
        "Runs end with timers still set, as every node has finished.\nViolations that those \
         timers would cause are not counted; use `check`, or `simulate --for`.",
    );
    let is_timed = matches!(&rules.family, Family::Actors(actors) if matches!(actors.synchrony, Synchrony::Synchronous | Synchrony::BoundedDelay(..)));
    note(
        is_timed && answers[0].solved.costs.unit().is_none(),
        "The algorithm relies on bounded delays, which --schedule any does not guarantee.",
    );
    let unjudged = Vec::from_iter(
        rules
            .claims
            .iter()
            .filter(|claim| !claim.kind.is_judged_by_exact())
            .map(|claim| claim.name),
    );
    note(
        !unjudged.is_empty(),
        &format!(
            "These figures do not cover {}; use `check` or `simulate` for that.",
            joined(&unjudged)
        ),
    );
    note(
        any(&|answer| {
            answer.unit_costs().iter().any(|cost| {
                cost.1.distribution.as_ref().is_some_and(|masses| masses.len() > MAX_ROWS)
            })
        }),
        "Only some values of a long distribution are shown; --format csv has them all.",
    );
    note(
        any(&|answer| answer.job.wanted.witnesses && answer.solved.witnesses.len() < 2),
        "--witness could not save both runs, as the minimum or the maximum cost is not known.",
    );
    let cut_off = answers.iter().map(Answer::cut_off).fold(0.0, f64::max);
    note(
        cut_off > NEGLIGIBLE,
        &format!(
            "{inconclusive}: runs that were cut off count only with what they had cost until then, so\n\
         a figure marked ≥ is a lower bound. Widen the model's boundary, if it has one, raise --max-states,\n\
         or use `simulate`."
        ),
    );
    note(
        cut_off > 0.0 && cut_off <= NEGLIGIBLE,
        "\"cut off\" is the probability of the runs that were not followed to their end. \
         Their\nlater costs and violations are left out, so a figure marked ≥ is a lower bound.",
    );
    match answers.iter().filter_map(|answer| answer.solved.caveats.rounding).reduce(f64::max) {
        Some(f64::INFINITY) => note(
            true,
            "In floating point, with no known bound on the error; leave out --float for fractions.",
        ),
        Some(error) => note(
            true,
            &format!(
                "In floating point: the relative rounding error of each mean and probability is at most {}.",
                figure(error * 1.05, 2)
            ),
        ),
        None => {}
    }
    for answer in answers {
        let Answer { job, solved } = answer;
        for &stop in &solved.caveats.no_distribution {
            note(true, &format!("{inconclusive}: {}.", no_distribution(answer, stop)));
        }
        let is_lumped =
            |&measure: &Measure| solved.export.processes.iter().any(|kept| kept.is_lumped(measure));
        let lumped = Vec::from_iter(
            (0..2 + job.rules.costs.len())
                .map(Measure)
                .filter(is_lumped)
                .map(|measure| answer.name(measure)),
        );
        note(
            !lumped.is_empty(),
            &format!(
                "The export keeps only the mean of {}, as listing each number of beeping nodes \
                 would make it too large.\nRaise --max-states for the distribution.",
                joined(&lumped)
            ),
        );
        for &measure in &solved.export.left_out {
            note(
                true,
                &format!(
                    "The export leaves out {}, which no finite model can express as a reward.",
                    answer.name(measure)
                ),
            );
        }
    }
    notes
}
