//! What a measurement's numbers do not show: its settings, and what went wrong or untested.

use crate::network::words::end_of_cut;
use crate::network::{Aimed, GroupDelay};
use crate::protocol::{Fault, NO_PANIC};
use crate::report::command::Arguments;
use crate::report::text::{count, counted, tinted};
use crate::report::{Finding, Outcome, Program};
use crate::simulate::{Delay, Measurement};

impl Measurement {
    pub(crate) fn outcome(&self) -> Outcome {
        self.verdict().outcome()
    }

    /// What these runs show where nothing went wrong, as the words after "no run violated".
    pub(in crate::report) fn unbroken(&self) -> String {
        let mut named = self.options.properties.clone();
        if named.is_empty() {
            named.push("a property".to_owned());
        } else if self.options.conditions.deadline.is_some()
            && !named.iter().any(|name| name == "leader-in-time")
        {
            named.push("leader-in-time".to_owned());
        }
        let until = match &self.options.goal {
            Some(goal) => format!(" before the goal {goal} held, which is where runs end"),
            None if self.timers_set > 0 => " before every node had finished".to_owned(),
            None => String::new(),
        };
        let gates = if self.expectations.is_empty() { "" } else { ", and every --expect holds" };
        named.join(" or ") + &until + gates
    }

    pub(in crate::report) fn findings(&self, subject: &str) -> Vec<Finding> {
        let finding = |clause: String| Finding::new(subject, self.outcome(), &clause).at(self.n);
        let missed = self.expectations.iter().filter(|gate| gate.outcome() == Outcome::Failed);
        let violated = self
            .violated
            .iter()
            .map(|broken| &broken.property)
            .chain(missed.map(|gate| &gate.expect));
        let clauses = match self.outcome() {
            Outcome::Held => vec![format!("no run violated {}", self.unbroken())],
            Outcome::Inconclusive => vec!["the runs are inconclusive".to_owned()],
            Outcome::Failed => violated.map(|name| format!("{name} is violated")).collect(),
        };
        clauses.into_iter().map(finding).collect()
    }

    pub(in crate::report) fn heading(&self) -> String {
        format!("{}, n = {}", self.algorithm, count(self.n))
    }

    /// The flags that set these runs apart, each without its hyphens, beyond n and the parameters.
    pub(in crate::report) fn flags(&self) -> Vec<(&'static str, String)> {
        let (options, mut flags) = (&self.options, Vec::new());
        let rate = |fault: Aimed, rate: f64, pips: Option<u64>| match pips {
            Some(pips) => fault.spelled(format!("{rate:?}:{pips}")),
            None => fault.spelled(format!("{rate:?}")),
        };
        let anywhere = self
            .faults
            .iter()
            .map(|(&kind, &chance)| rate(kind.into(), chance, options.outages.get(&kind).copied()));
        let aimed = options
            .aimed
            .iter()
            .map(|own| rate(Aimed { kind: own.fault, aim: own.aim }, own.rate, own.duration));
        let by_count = options
            .counted
            .iter()
            .map(|own| Aimed { kind: own.fault, aim: own.aim }.spelled(own.count));
        let between = |group: &GroupDelay| {
            let ([one, other], delay) = (group.groups(), group.delay);
            ("delay", format!("{one}-{other}={delay}"))
        };
        let cut =
            |(from, to), joint| ("cut", format!("{}{joint}{}", end_of_cut(from), end_of_cut(to)));
        let network = options.conditions.clone().scenario();
        flags.extend(network.layout_flags());
        let names_delay = self.delay != Delay::Unit || options.declared_delay.is_some();
        flags.extend(names_delay.then(|| ("delay", self.delay.to_string())));
        flags.extend(network.links.by_group.iter().map(between));
        flags.extend(network.start.map(|(first, last)| ("start", format!("{first}..{last}"))));
        flags.extend(self.initiators.map(|count| ("initiators", count.to_string())));
        flags.extend(anywhere.chain(aimed).chain(by_count).map(|fault| ("fault", fault)));
        flags.extend(network.links.two_way_cuts().map(|ends| cut(ends, "-")));
        flags.extend(network.links.one_way_cuts().map(|ends| cut(ends, "-to-")));
        flags.extend(network.dead.iter().map(|seat| ("dead", seat.to_string())));
        flags.extend((options.drift > 0.0).then(|| ("drift", options.drift.to_string())));
        flags.extend(options.duration.map(|pips| ("for", pips.to_string())));
        flags.extend(options.script.iter().map(|event| ("at", event.clone())));
        flags.extend(options.conditions.deadline.map(|pips| ("deadline", pips.to_string())));
        // A search picks the properties itself.
        flags.extend(
            options
                .properties
                .iter()
                .filter(|_| !options.worst)
                .map(|name| ("property", name.clone())),
        );
        flags
    }

    /// The command that runs one of these trials again.
    fn rerun(&self, program: &Program, trial: u64) -> String {
        let arguments =
            Arguments::new(&self.algorithm, self.n, self.ids.as_deref().unwrap_or_default());
        let with =
            |arguments: Arguments, (name, value)| arguments.flag(&format!("--{name}"), [value]);
        (self.flags().into_iter().fold(arguments.params(program, &self.params), with))
            .flag("--max-in-flight", self.options.max_in_flight)
            .flag("--max-steps", [self.max_steps])
            .flag("--seed", [self.seed])
            .flag("--trial", (!self.options.worst).then_some(trial))
            .line(program, if self.options.worst { "worst" } else { "simulate" })
    }

    /// A line on how to find the ring of the most expensive trial, if rings were drawn and differed.
    pub(in crate::report) fn most_expensive_trial(&self) -> Option<String> {
        let has_rings = self.ids.is_none() && !self.beeping && self.long_runs.is_none();
        let trial = self
            .most_messages_trial
            .filter(|_| has_rings && self.messages.min < self.messages.max)?;
        Some(format!(
            "Trial {trial} sent the most messages; --trial {trial} shows it and its arrangement.\n"
        ))
    }

    /// The settings of the search that found this run.
    pub(in crate::report) fn search_conditions(&self) -> String {
        self.conditions().join(", ") + "."
    }

    /// The settings that the table does not show.
    pub(in crate::report) fn conditions(&self) -> Vec<String> {
        let mut words = vec![format!("Seed {}", self.seed)];
        words.extend(self.trial.map(|trial| format!("trial {trial}")));
        words.extend(self.ids.as_ref().map(|_| "fixed identities".to_owned()));
        words.extend(self.flags().into_iter().map(|(name, value)| match name {
            "fault" => value,
            "unoriented" => name.to_owned(),
            "initiators" => counted(self.initiators.unwrap_or(0), "initiator"),
            "for" | "deadline" | "start" => format!("{name} {value} {}", self.unit),
            _ => format!("{name} {value}"),
        }));
        words
    }

    fn share(&self, some: u64) -> String {
        format!("{} of {}", count(some), counted(self.trials, "run"))
    }

    /// Each way in which runs were cut off, with advice on how to avoid it.
    fn cuts(&self) -> Vec<String> {
        let ((flooded, most), cut) = (self.flooded, tinted(Outcome::Inconclusive, "cut off"));
        let copies =
            if self.faults.contains_key(&Fault::Duplicate) { ", or lower the rate" } else { "" };
        let line = |some: u64, why: String, flag: &str| {
            (some > 0).then(|| {
                format!(
                    "{} {cut} {why}, so the costs are lower bounds; raise {flag}{copies}.",
                    self.share(some)
                )
            })
        };
        let steps = format!("after {}", counted(self.max_steps, "step"));
        let flood = format!("with over {} in flight", counted(most, "message"));
        let has_no_end = self.options.goal.is_none()
            && self.long_runs.is_none()
            && self.unfinished == self.trials;
        let more_steps = match has_no_end {
            true => {
                "--max-steps, or if the nodes are never meant to finish, give the model a Property::goal"
            }
            false => "--max-steps",
        };
        let panics = self.violated.iter().find(|broken| broken.property == NO_PANIC);
        let panicked = panics.map_or(0, |broken| broken.count);
        let lines = [
            (panicked > 0).then(|| {
                format!("{} {cut} by a panic, so the costs are lower bounds.", self.share(panicked))
            }),
            line(self.unfinished.saturating_sub(flooded + panicked), steps, more_steps),
            line(flooded, flood, "--max-in-flight if the nodes do stop sending"),
        ];
        lines.into_iter().flatten().collect()
    }

    /// What went wrong or untested, with the `program`'s commands that show it; nothing if all went
    /// well.
    pub(crate) fn troubles(&self, program: &Program) -> String {
        let see = |trial| match self.trial {
            Some(_) => String::new(),
            None => format!("\n  see the first: {}", self.rerun(program, trial)),
        };
        let doubtful = |words| tinted(Outcome::Inconclusive, words);
        let mut lines = Vec::new();
        for broken in &self.violated {
            let what = tinted(Outcome::Failed, &format!("{} is violated", broken.property));
            lines.push(format!(
                "{what} in {}.{}",
                self.share(broken.count),
                see(broken.first_trial)
            ));
        }
        lines.extend(self.cuts());
        if let Some((last, first)) = lines.last_mut().zip(self.first_unfinished) {
            *last += &see(first);
        }
        let unelected = self.unelected();
        let fate = match (self.time, self.violations) {
            (None, 0) => format!(
                "no time was measured, and the result is {}.{}",
                doubtful("inconclusive"),
                see(1)
            ),
            _ if unelected > 0 => "the time is a lower bound.".to_owned(),
            _ => "the time excludes those runs.".to_owned(),
        };
        if self.stalled > 0 {
            lines.push(format!(
                "{} stalled before {}; {fate}",
                self.share(self.stalled),
                if self.options.goal.is_some() {
                    "the goal held"
                } else {
                    "every node had finished"
                }
            ));
        } else if unelected > 0 {
            lines.push(format!("in {} no leader ever served; {fate}", self.share(unelected)));
        }
        if self.partial {
            let runs = counted(self.trials, "run");
            lines.push(format!(
                "only the first {runs} had finished when the command was {}.",
                doubtful("stopped")
            ));
        }
        lines.extend(self.gate_lines(false).chain(self.omissions()));
        lines.iter().map(|line| format!("{}: {line}\n", self.heading())).collect()
    }

    /// What the runs did not do, although nothing went wrong.
    fn omissions(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.timers_set > 0 {
            lines.push(format!(
                "{} ended with timers still set, as every node had finished; add --for TIME to test \
                 what they do.",
                self.share(self.timers_set)
            ));
        }
        let inconclusive = match self.violations {
            0 => format!(", so the result is {}", tinted(Outcome::Inconclusive, "inconclusive")),
            _ => String::new(),
        };
        for (names, advice) in self.untested_by_cause() {
            if !names.is_empty() && (self.vacuous || self.unfinished < self.trials) {
                let verdict = if self.vacuous { inconclusive.as_str() } else { "" };
                lines.push(format!("no run tested {}{verdict}; {advice}.", names.join(" or ")));
            }
        }
        let Some(long) = self.long_runs else { return lines };
        if long.disturbed_late > 0 && self.untested_liveness.is_empty() {
            lines.push(format!(
                "{} did not test liveness, as a fault was active in their last quarter.",
                self.share(long.disturbed_late)
            ));
        }
        for name in &self.inputs_never_given {
            let listed = if self.inputs_listed.is_empty() {
                "none".to_owned()
            } else {
                self.inputs_listed.join(", ")
            };
            lines.push(format!(
                "no run could deliver the input {name}{inconclusive}; check its name, its time \
                 and its node. The inputs that the nodes offered at that time: {listed}."
            ));
        }
        for event in &self.events_always_skipped {
            lines.push(format!(
                "{event} was skipped in every run{inconclusive}; check its time and its node."
            ));
        }
        if long.skipped_events > 0 {
            lines.push(format!(
                "{} skipped in all, as no node matched; in --at, `leader` means a leader that is serving.",
                counted(long.skipped_events, "event")
            ));
        }
        lines
    }

    /// The properties that no run tested, in groups, each with what would test it.
    fn untested_by_cause(&self) -> [(Vec<String>, &'static str); 3] {
        let (liveness, deadlines) =
            (self.untested_liveness.clone(), self.untested_deadlines.clone());
        let mut others = self.untested.clone();
        others.retain(|name| !liveness.contains(name) && !deadlines.contains(name));
        let of_liveness = match self.long_runs {
            _ if self.beeping => "that needs a run that ends",
            None => "add --for TIME, which tests liveness in runs that never end",
            Some(_) => {
                "that needs the last quarter of a run to be free of faults. Raise --for, or give \
                 faults by count or with an earlier --at"
            }
        };
        let of_deadlines = match self.beeping {
            true => "beeping nodes have no clocks, so a deadline cannot be measured",
            false => {
                "a deadline's clock is stopped during a temporary fault. Lower the rate, or \
                 script the fault with --at"
            }
        };
        [(liveness, of_liveness), (deadlines, of_deadlines), (others, "use check to decide that")]
    }
}
