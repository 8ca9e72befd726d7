//! A chain or decision process in DRN, the explicit format of the Storm model checker.
//!
//! Storm's rewards belong to actions and its labels to states. So where the branches of a choice
//! differ in their rewards, or one breaks a property, each leads through a state of its own.

use crate::exact::{Answer, Costs, Kept, Mark, Measure, Number, Process, Transition};
use crate::protocol::{Claim, Kind, members};
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::io::{Result, Write};

/// The label of the states in which a property has just broken.
fn label(claim: &Claim) -> String {
    format!("violates_{}", claim.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

fn spell<N: Number>(number: &N) -> String {
    match number.clone().fraction().filter(|_| N::EXACT) {
        Some(fraction) => fraction.to_string(),
        None => format!("{:?}", number.float()),
    }
}

/// The states so far, as text.
struct Model<'a> {
    claims: &'a [Claim],
    measures: Vec<Measure>,
    zeros: String,
    /// Whether the file mixes fractions with floating point, so that the fractions must be rounded
    /// too.
    is_rounded: bool,
    text: Vec<u8>,
    states: usize,
    choices: usize,
}

impl Model<'_> {
    fn spell<N: Number>(&self, number: &N) -> String {
        if self.is_rounded { spell(&number.float()) } else { spell(number) }
    }

    fn state(&mut self, labels: &str) -> Result<()> {
        self.states += 1;
        writeln!(self.text, "state {} [{}]{labels}", self.states - 1, self.zeros)
    }

    fn action<N: Number>(
        &mut self,
        number: usize,
        rewards: &str,
        targets: BTreeMap<usize, N>,
    ) -> Result<()> {
        self.choices += 1;
        writeln!(self.text, "\taction {number} [{rewards}]")?;
        targets.iter().try_for_each(|(to, chance)| {
            // A branch whose probability underflows is still a branch, and Storm rejects a number
            // that is not normal.
            let is_tiny = self.is_rounded && chance.float() < 1e-300;
            let chance = if is_tiny { "1e-300".into() } else { self.spell(chance) };
            writeln!(self.text, "\t\t{to} : {chance}")
        })
    }

    fn only_action(&mut self, rewards: &str, to: usize) -> Result<()> {
        self.choices += 1;
        writeln!(self.text, "\taction 0 [{rewards}]\n\t\t{to} : 1")
    }

    fn rewards<N: Number>(&self, step: &Transition<N>) -> String {
        Vec::from_iter(self.measures.iter().map(|&measure| self.spell(&step.reward(measure).mean)))
            .join(", ")
    }

    fn add<N: Number>(&mut self, process: &Process<N>) -> Result<()> {
        let (first, zeros) = (self.states, self.zeros.clone());
        let rewards = Vec::from_iter(process.steps().iter().map(|step| self.rewards(step)));
        let mut detours = IndexMap::new();
        for state in 0..process.size() as u32 {
            self.state(match process.mark(state) {
                Mark::Running => "",
                Mark::Finished => " finished",
                Mark::Done => " done finished",
                Mark::Stalled => " stalled",
                Mark::Cut => " done finished cut_off",
            })?;
            if process.branches(state).is_empty() {
                self.only_action(&zeros, first + state as usize)?;
            }
            for (action, choice) in process.choices(state).enumerate() {
                let shared = &rewards[choice[0].weight as usize];
                let is_direct = choice.iter().all(|branch| {
                    rewards[branch.weight as usize] == *shared
                        && process.step(branch).events.broken == 0
                });
                let mut targets = BTreeMap::new();
                for branch in choice {
                    let (step, mut to) = (process.step(branch), first + branch.to as usize);
                    if !is_direct {
                        let detour = (to, &rewards[branch.weight as usize], step.events.broken);
                        to = first + process.size() + detours.insert_full(detour, ()).0;
                    }
                    targets.entry(to).or_insert(N::ZERO).add_product(N::ONE, &step.chance);
                }
                self.action(action, if is_direct { shared } else { &zeros }, targets)?;
            }
        }
        detours.into_keys().try_for_each(|(to, rewards, broken)| {
            self.state(&String::from_iter(
                members(broken).map(|property| format!(" {}", label(&self.claims[property]))),
            ))?;
            self.only_action(rewards, to)
        })
    }
}

/// Writes one model, whose first state picks one of the processes at random.
pub(crate) fn write_drn(Answer { job, solved }: &Answer, out: &mut dyn Write) -> Result<()> {
    let (export, claims) = (&solved.export, &job.rules.claims);
    let names =
        ["time", "messages"].into_iter().chain(job.rules.costs.iter().map(|cost| cost.name));
    let (measures, names): (Vec<_>, Vec<_>) =
        (0..).map(Measure).zip(names).filter(|named| !export.left_out.contains(&named.0)).unzip();
    let (zeros, is_rounded) = (
        vec!["0"; names.len()].join(", "),
        export.processes.iter().any(|process| matches!(process, Kept::Rounded(_))),
    );
    let mut model = Model {
        claims,
        measures,
        zeros: zeros.clone(),
        is_rounded,
        text: Vec::new(),
        states: 1,
        choices: 1,
    };
    let share =
        model.spell(&dashu_ratio::RBig::from_parts(1.into(), export.processes.len().into()));
    let mut start = format!("state 0 [{zeros}] init\n\taction 0 [{zeros}]\n");
    for kept in &export.processes {
        start += &format!("\t\t{} : {share}\n", model.states);
        match kept {
            Kept::Exact(process) => model.add(process)?,
            Kept::Rounded(process) => model.add(process)?,
        }
    }
    // Storm knows a label only from a state that has it, so one that no run reaches has them all.
    let labelled = claims.iter().filter(|claim| {
        claim.kind.is_judged_by_exact() && !matches!(claim.kind, Kind::Terminates | Kind::Goal)
    });
    model.state(&labelled.fold(" done finished stalled cut_off".to_owned(), |all, claim| {
        all + " " + &label(claim)
    }))?;
    model.only_action(&zeros, model.states - 1)?;

    let kind = if matches!(solved.costs, Costs::Any(_)) { "MDP" } else { "DTMC" };
    writeln!(out, "@type: {kind}\n@parameters\n\n@reward_models\n{}", names.join(" "))?;
    write!(out, "@nr_states\n{}\n@nr_choices\n{}\n@model\n{start}", model.states, model.choices)?;
    out.write_all(&model.text)
}
