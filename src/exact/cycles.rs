//! The values of a component with cycles: the graph tells which are infinite, and policy iteration
//! finds the others. A chain has one policy, and so takes one linear solve.

use super::Number;
use super::eliminate::Equations;
use super::process::Branch;
use super::solve::{Objective, Query, Solver, Target, Value};
use crate::meter::Limit;

/// A component's choices. Its states go by their places among its members.
struct Choices<'a> {
    members: &'a [u32],
    /// Each with the place of its state.
    all: Vec<(usize, &'a [Branch])>,
    /// For each place, the choices that may lead to it.
    into: Vec<Vec<usize>>,
}

/// For each place, its choice, or `None` where its value is infinite.
type Policy = Vec<Option<usize>>;

impl Choices<'_> {
    fn place(&self, branch: &Branch) -> Option<usize> {
        self.members.binary_search(&branch.to).ok()
    }

    /// Grows, backwards from the exits, the set of places from which a run may leave: by one of the
    /// `usable` choices, or for `Objective::Max` whichever is taken. Gives each the choice that let it in.
    fn attractor(&self, usable: &[bool], objective: Objective) -> Policy {
        let mut lacking = vec![0; self.members.len()];
        for &(place, _) in &self.all {
            lacking[place] = if objective == Objective::Max { lacking[place] + 1 } else { 1 };
        }
        let leaves = |&choice: &usize| self.all[choice].1.iter().any(|b| self.place(b).is_none());
        let mut worklist: Vec<_> = (0..self.all.len()).filter(leaves).collect();
        let (mut unused, mut policy) = (usable.to_vec(), vec![None; self.members.len()]);
        while let Some(choice) = worklist.pop() {
            let place = self.all[choice].0;
            if std::mem::take(&mut unused[choice]) && policy[place].is_none() {
                lacking[place] -= 1;
                if lacking[place] == 0 {
                    policy[place] = Some(choice);
                    worklist.extend(&self.into[place]);
                }
            }
        }
        policy
    }

    /// A policy that leaves with probability 1, by `finite` exits, from every place whose value is
    /// finite; and the choices that keep to such places and exits.
    fn proper(&self, objective: Objective, finite: impl Fn(u32) -> bool) -> (Policy, Vec<bool>) {
        let mut policy = vec![Some(0); self.members.len()];
        let mut kept = policy.len();
        loop {
            let is_safe = |branch: &Branch| match self.place(branch) {
                Some(place) => policy[place].is_some(),
                None => finite(branch.to),
            };
            let usable: Vec<_> =
                self.all.iter().map(|choice| choice.1.iter().all(is_safe)).collect();
            policy = self.attractor(&usable, objective);
            let left = policy.iter().flatten().count();
            if std::mem::replace(&mut kept, left) == left {
                return (policy, usable);
            } else if objective == Objective::Max {
                // Every member can be steered to the one that is infinite.
                return (vec![None; policy.len()], vec![false; usable.len()]);
            }
        }
    }
}

impl<N: Number> Solver<'_, N> {
    /// Fills in the values of `members`, given those of the states that they lead to.
    ///
    /// A choice is changed only for a strictly better one. So a policy that leaves the component
    /// never turns into one that circles at no cost, and none comes twice: the last is optimal.
    ///
    /// Returns how many roundings bound the error. Floating point may take a slight gain for a tie,
    /// so there is no bound where there is a choice.
    pub fn solve_cycles<R: Fn(u32, &Branch) -> N>(
        &self,
        members: &[u32],
        query: &Query<R>,
        values: &mut [Value<N>],
    ) -> Result<f64, Limit> {
        let choices = self.choices(members);
        let (mut policy, usable) = if matches!(query.target, Target::Total(_)) {
            choices.proper(query.objective, |state| values[state as usize].is_some())
        } else {
            let first = |place| Some(choices.all.partition_point(|choice| choice.0 < place));
            ((0..members.len()).map(first).collect(), vec![true; choices.all.len()])
        };
        loop {
            let (solution, roundings) =
                self.equations(&choices, &policy, query, values).solve(self.meter)?;
            for (place, value) in solution.into_iter().enumerate() {
                values[members[place] as usize] = policy[place].map(|_| value);
            }
            let mut better: Vec<Value<N>> = vec![None; members.len()];
            for (choice, &(place, branches)) in choices.all.iter().enumerate() {
                if usable[choice] && policy[place].is_some_and(|taken| taken != choice) {
                    let (state, found) = (members[place], &mut better[place]);
                    let worth = self.choice_value(state, branches, query, values);
                    let old = if found.is_some() { &*found } else { &values[state as usize] };
                    if query.objective.prefers(&worth, old, N::is_clearly_below) {
                        (policy[place], *found) = (Some(choice), worth);
                    }
                }
            }
            if better.iter().all(Option::is_none) {
                return Ok(if choices.all.len() == members.len() {
                    roundings
                } else {
                    f64::INFINITY
                });
            }
        }
    }

    /// The states from which a scheduler can keep a run within their component for ever. A run that
    /// never ends comes to one of them.
    pub fn traps(&self) -> Vec<bool> {
        let mut is_trap = vec![false; self.process.size()];
        for members in self.components().filter(|members| self.is_cyclic(members)) {
            let choices = self.choices(members);
            let leaving = choices.attractor(&vec![true; choices.all.len()], Objective::Max);
            members
                .iter()
                .zip(leaving)
                .for_each(|(&member, way)| is_trap[member as usize] = way.is_none());
        }
        is_trap
    }

    fn choices<'a>(&'a self, members: &'a [u32]) -> Choices<'a> {
        let mut choices = Choices { members, all: Vec::new(), into: vec![vec![]; members.len()] };
        for (place, &state) in members.iter().enumerate() {
            for choice in self.process.choices(state) {
                for branch in choice {
                    if let Some(target) = choices.place(branch) {
                        choices.into[target].push(choices.all.len());
                    }
                }
                choices.all.push((place, choice));
            }
        }
        choices
    }

    fn equations<R: Fn(u32, &Branch) -> N>(
        &self,
        choices: &Choices,
        policy: &Policy,
        query: &Query<R>,
        values: &[Value<N>],
    ) -> Equations<N> {
        let mut equations = Equations::new(policy.len());
        for &(place, branches) in policy.iter().flatten().map(|&choice| &choices.all[choice]) {
            for branch in branches {
                let chance = &self.process.step(branch).chance;
                let reward = (query.reward)(choices.members[place], branch);
                match choices.place(branch) {
                    _ if query.is_hit_by(branch) => equations.leave(place, chance, N::ONE),
                    Some(target) => equations.stay(place, target, chance, reward),
                    None => {
                        let rest = values[branch.to as usize].as_ref();
                        equations.leave(
                            place,
                            chance,
                            reward + rest.expect("the choice is usable"),
                        );
                    }
                }
            }
        }
        equations
    }
}
