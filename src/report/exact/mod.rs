//! Exact costs and probabilities, with the scheduler that they assume.

mod drn;
mod notes;
mod sweep;
mod tables;

pub(crate) use drn::write_drn;

use super::axis::Axis;
use super::check::sizes;
use super::page::Page;
use super::plot::{Dot, Plot, Series};
use super::text::{bold, count, figure, table};
use super::{Case, Illustrated, Outcome, Report, title};
use crate::error::Error;
use crate::exact::words::rate;
use crate::exact::{Answer, ExactMass, NEGLIGIBLE, is_lower_bound};
use crate::protocol::{Claim, Rules};
use crate::stored::exact as stored;
use crate::stored::json::{Value, json};
use crate::trace::joined;
use indexmap::IndexMap;
use serde::Serialize;
use tables::Table;

/// The exact costs of one algorithm, for one or more sizes.
pub(crate) struct ExactReport {
    pub rules: Rules,
    pub answers: Vec<Answer>,
    /// The sizes that were out of reach, and why.
    pub stops: Vec<(u64, Error)>,
    /// Whether a property that can break is a failure.
    pub expects_holds: bool,
    /// Each size and property of which a check has shown that it holds in the runs that were cut off.
    pub cleared: Vec<(u64, String)>,
}

impl ExactReport {
    fn title(&self) -> String {
        title(self.rules.name, &self.rules.params)
    }

    fn tables(&self) -> impl Iterator<Item = Table> {
        let all =
            [tables::costs, tables::failures, tables::witnesses].map(|table| table(&self.answers));
        all.into_iter().filter(|table| !table.rows.is_empty())
    }

    /// Each with its size and the name of its cost.
    fn distributions(&self) -> impl Iterator<Item = (u64, &'static str, &[ExactMass])> {
        self.answers.iter().flat_map(|answer| {
            let costs = answer.unit_costs().into_iter();
            costs.filter_map(|(name, cost)| {
                Some((answer.job.scenario.n, name, cost.distribution.as_deref()?))
            })
        })
    }

    /// Whether a property was shown to hold, and if not, why.
    fn verdict(&self, answer: &Answer, claim: &Claim) -> (Outcome, String) {
        let (costs, caveats) = (&answer.solved.costs, &answer.solved.caveats);
        let doubt = if let Some(it) = costs.violated().iter().find(|it| it.property == claim.name) {
            let probability = tables::bounded(it.probability, costs.cut_off());
            return (Outcome::Failed, format!("it breaks with probability {probability}"));
        } else if !claim.kind.is_judged_by_exact() {
            "only check judges it"
        } else if costs.cut_off() > 0.0
            && !self.cleared.contains(&(answer.job.scenario.n, claim.name.to_owned()))
        {
            "runs were cut off, and may break it; use check"
        } else if caveats.timers_left {
            "runs end with timers still set"
        } else if caveats.never_ends && claim.kind.is_at_end() {
            "no run ends, so none puts it to the test"
        } else {
            return (Outcome::Held, String::new());
        };
        (Outcome::Inconclusive, doubt.to_owned())
    }

    /// One for each size and property, if they are expected to hold.
    fn expectations(&self) -> Vec<Case> {
        let all = self
            .answers
            .iter()
            .flat_map(|answer| self.rules.claims.iter().map(move |it| (answer, it)));
        let case = |(answer, claim): (&Answer, &Claim)| {
            let (outcome, detail) = self.verdict(answer, claim);
            Case {
                suite: self.title(),
                name: format!("n={} {}", answer.job.scenario.n, claim.name),
                outcome,
                detail,
            }
        };
        all.filter(|_| self.expects_holds).map(case).collect()
    }

    fn notes(&self) -> Vec<String> {
        let unmet = self.expectations().into_iter().filter(|case| case.outcome != Outcome::Held);
        let unmet = unmet.map(|it| {
            let word = if it.outcome == Outcome::Failed { "violated" } else { "inconclusive" };
            format!("{}: {}: {}", super::text::tinted(it.outcome, word), it.name, it.detail)
        });
        let verdict = match Vec::from_iter(unmet).join("\n") {
            none if none.is_empty() => {
                "As expected, no run of this schedule breaks a property.".to_owned()
            }
            lines => lines,
        };
        notes::notes(&self.answers)
            .into_iter()
            .chain(self.expects_holds.then_some(verdict))
            .collect()
    }

    /// For each cost, its distribution at each size, or else its means against the size.
    fn plots(&self) -> Vec<Plot> {
        let mut plots = indexmap::IndexMap::<_, Plot>::new();
        let mut series = |name: &str, [x, y]: [&str; 2], label: String| {
            let new = || Plot {
                title: name.to_owned(),
                x: Axis::new(x, false),
                y: Axis::new(y, false),
                series: Vec::new(),
            };
            let all = &mut plots.entry((name.to_owned(), x.to_owned())).or_insert_with(new).series;
            let pen = all.iter().position(|it| it.label == label).unwrap_or(all.len());
            all.extend((pen == all.len()).then(|| Series { label, pen, ..Series::default() }));
            (plots.get_index_of(&(name.to_owned(), x.to_owned())).expect("it has been added"), pen)
        };
        let (mut masses, mut dots) = (Vec::new(), Vec::new());
        for (n, name, all) in self.distributions() {
            let place =
                series(name, [name, "probability of at most that"], format!("n = {}", count(n)));
            // A tail that the eye cannot see would take most of the axis.
            let last = all.last().map_or(1.0, |it| it.at_most);
            let seen = all.iter().take_while(|it| it.at_most - it.probability < last * 0.999);
            masses.push((place, seen.map(|it| [it.value as f64, it.probability]).collect()));
        }
        for answer in self.answers.iter().filter(|_| self.answers.len() > 1) {
            let unit = answer.unit_costs().into_iter().map(|(name, it)| (name, "mean", it.mean));
            let any = answer.ranges().into_iter().flat_map(|(name, it)| {
                [(name, "best", it.best_mean), (name, "worst", it.worst_mean)]
            });
            for (name, label, y) in unit.chain(any).filter(|it| it.2.is_finite()) {
                dots.push((
                    series(name, ["n", "mean"], label.to_owned()),
                    Dot { x: answer.job.scenario.n as f64, y, bar: None }
                        .lower_bound_if(is_lower_bound(y, answer.cut_off())),
                ));
            }
        }
        masses.into_iter().for_each(|((plot, pen), all)| plots[plot].series[pen].masses = all);
        let sizes = || self.answers.iter().map(|answer| answer.job.scenario.n);
        let is_wide = sizes().max() >= sizes().min().map(|least| least.saturating_mul(100));
        for ((plot, pen), dot) in dots {
            (plots[plot].x.is_log, plots[plot].series[pen].is_joined) = (is_wide, true);
            plots[plot].series[pen].dots.push(dot);
        }
        plots.into_values().collect()
    }
}

impl Report for ExactReport {
    const COMMAND: &'static str = "exact";

    fn results(&self) -> impl Serialize {
        Vec::from_iter(self.answers.iter().map(stored::Entry::from))
    }

    fn header(&self) -> &'static str {
        "algorithm,n,ids,initiators,schedule,symmetry,states"
    }

    /// A row for each size, or with distributions for each value of each cost.
    fn rows(&self) -> impl Serialize {
        let of_size = |answer: &Answer| {
            let mut row = Value::of(&stored::Entry::from(answer));
            row["violated"] = Value::Object(Default::default());
            for claim in self.rules.claims.iter().filter(|claim| claim.kind.is_judged_by_exact()) {
                let found =
                    answer.solved.costs.violated().iter().find(|it| it.property == claim.name);
                row["violated"][claim.name] = json!(found.map_or(0.0, |it| it.probability));
            }
            row
        };
        let of_values = self.distributions().flat_map(|(n, name, masses)| {
            let (algorithm, params) = (self.rules.name, &self.rules.params);
            masses.iter().map(move |mass| {
                let mut row =
                    json!({ "algorithm": algorithm, "params": params, "n": n, "cost": name });
                let Value::Object(fields) = Value::of(&stored::Mass::from(mass)) else {
                    return row;
                };
                fields.into_iter().for_each(|(key, value)| row[&key[..]] = value);
                row
            })
        });
        let has_values = self.answers.iter().any(|answer| answer.job.wanted.distribution);
        if has_values {
            Vec::from_iter(of_values)
        } else {
            self.answers.iter().map(of_size).collect()
        }
    }

    fn text(&self) -> String {
        let Some(first) = self.answers.first() else { return String::new() };
        let text = |Table { headings, rows }| table(&headings, rows);
        let distributions =
            self.distributions().filter(|it| !it.2.is_empty()).map(|(n, name, masses)| {
                format!(
                    "{}\n{}",
                    bold(&format!("{name} at n = {}", count(n))),
                    text(tables::distribution(masses))
                )
            });
        let head = format!("{}\n{}\n", bold(&self.title()), notes::assumptions(first));
        let parts = [head].into_iter().chain(self.tables().map(text)).chain(distributions);
        Vec::from_iter(parts.chain(self.notes().into_iter().map(|note| note + "\n"))).join("\n")
    }

    fn cases(&self) -> Vec<Case> {
        let case = |n: u64, doubt: Option<String>| Case {
            suite: self.title(),
            name: format!("exact costs at n = {n}"),
            outcome: if doubt.is_some() { Outcome::Inconclusive } else { Outcome::Held },
            detail: doubt.unwrap_or_default(),
        };
        let solved = self.answers.iter().map(|answer| {
            let cut = || format!("a probability of {} was cut off", figure(answer.cut_off(), 2));
            let missing = answer
                .solved
                .caveats
                .no_distribution
                .first()
                .map(|&it| notes::no_distribution(answer, it));
            case(answer.job.scenario.n, (answer.cut_off() > NEGLIGIBLE).then(cut).or(missing))
        });
        let stops = self.stops.iter().map(|(n, why)| case(*n, Some(why.to_string())));
        solved.chain(stops).chain(self.expectations()).collect()
    }

    /// A size that is out of reach is a case already.
    fn cases_until(&self, stop: Option<&Error>) -> Vec<Case> {
        let mut cases = self.cases();
        cases.extend(
            stop.filter(|_| self.stops.is_empty()).map(|why| Case::stopped(Self::COMMAND, why)),
        );
        cases
    }
}

impl Illustrated for ExactReport {
    fn page(&self) -> Page {
        let mut page = Page::new("Exact costs", String::new());
        let mut broken = IndexMap::<_, Vec<_>>::new();
        for answer in &self.answers {
            let names = joined(answer.solved.costs.violated().iter().map(|it| &it.property));
            broken.entry(names).or_default().push(answer.job.scenario.n);
        }
        for (names, at) in broken.iter().filter(|it| !it.0.is_empty()) {
            page.verdict(
                Outcome::Failed,
                &format!("At n = {}, a run can break {names}.", sizes(at)),
            );
        }
        page.heading(&self.title());
        let Some(first) = self.answers.first() else { return page };
        page.paragraph(&notes::assumptions(first));
        self.tables().for_each(|Table { headings, rows }| page.table(&headings, rows));
        self.notes().iter().for_each(|note| page.paragraph(note));
        let plots = self.plots();
        if !plots.is_empty() {
            page.figure(&plots, "Computed from the whole chain, with no sampling.");
        }
        for (n, name, masses) in self.distributions() {
            let Table { headings, rows } = tables::distribution(masses);
            page.fold(&format!("{name} at n = {}", count(n)), |page| page.table(&headings, rows));
        }
        page
    }
}
