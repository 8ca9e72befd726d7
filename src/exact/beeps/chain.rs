//! The chain of a beeping algorithm. Only states in which chance has a say are stored. They are
//! expanded likeliest first, so that a chain without end can be cut off.

use super::network::{Arrival, Group, Network};
use crate::exact::frontier::Frontier;
use crate::exact::process::{
    Branch, FixedRewards, Mark, Measure, Probability, Process, Reward, Transition,
};
use crate::exact::{Halt, Number};
use crate::meter::Meter;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// A state's branches so far, by target and rewards. A branch for many beepers stays apart.
type Branches<N> = IndexMap<(u32, FixedRewards, Option<usize>), (N, Vec<Reward<N>>), FxBuildHasher>;

/// Each state's groups, with its number and the steps of some run to it.
type Stored = IndexMap<Vec<Group>, (u32, u64), FxBuildHasher>;

pub(super) struct Chain<'a, N> {
    pub network: Network<'a, N>,
    meter: &'a Meter,
    pub process: Process<N>,
    stored: Stored,
    frontier: Frontier,
}

/// The state of these groups, and its place in `stored` unless it is an end.
fn store<N: Number>(
    (process, stored): (&mut Process<N>, &mut Stored),
    network: &Network<N>,
    mut groups: Vec<Group>,
    steps: u64,
) -> (u32, Option<usize>) {
    if let Some(mark) = network.ending(&groups) {
        return (process.end(mark), None);
    }
    network.normalise(&mut groups);
    let entry = stored.entry(groups);
    let place = entry.index();
    (entry.or_insert_with(|| (process.add(Mark::Cut), steps)).0, Some(place))
}

impl<'a, N: Number> Chain<'a, N> {
    pub fn new(mut network: Network<'a, N>, n: u64, meter: &'a Meter) -> Result<Self, Halt> {
        let Arrival { groups, rewards, .. } = network.start(n)?;
        let (mut process, mut stored, mut frontier) =
            (Process::new(Vec::new()), Stored::default(), Frontier::default());
        // A violation in the start state needs a branch on which to be recorded.
        let before = (!rewards.is_clear()).then(|| process.add(Mark::Running));
        let (start, place) = store((&mut process, &mut stored), &network, groups, 0);
        before.inspect(|&before| {
            process.link((before, start), false, Probability::CERTAIN, &rewards)
        });
        place.inspect(|&place| frontier.push(place, 1.0));
        Ok(Self { network, meter, process, stored, frontier })
    }

    pub fn states(&self) -> u64 {
        self.network.outcomes.max(self.process.size()) as u64
    }

    /// Expands every state to which some path has a probability of `threshold` or more.
    pub fn grow(&mut self, threshold: f64) -> Result<(), Halt> {
        while let Some((place, reach)) = self.frontier.pop(threshold) {
            if self.process.mark(self.stored[place].0) == Mark::Cut {
                self.expand(place, reach)?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, place: usize, reach: f64) -> Result<(), Halt> {
        let Self { network, meter, process, stored, frontier } = self;
        let (groups, &(state, steps)) = stored.get_index(place).expect("it has been stored");
        let (groups, mut branches) = (groups.clone(), Branches::default());
        let mut onward = IndexMap::<usize, f64, FxBuildHasher>::default();
        let outcomes = network.outcomes;
        (network.steps, network.roundings) = (steps, 0.0);
        network.each_step(
            &groups,
            &mut |network, chance, Arrival { groups, rewards, lumped }| {
                let (to, place) = store(
                    (process, stored),
                    network,
                    groups,
                    steps + rewards.amounts[Measure::TIME.0],
                );
                place.inspect(|&place| *onward.entry(place).or_default() += chance.float());
                let key = (to, rewards, (!lumped.is_empty()).then_some(branches.len()));
                let branch = branches.entry(key).or_insert((N::ZERO, lumped));
                branch.0 = chance + &branch.0;
                Ok(meter.allows(process.size())?)
            },
        )?;
        process.roundings =
            process.roundings.max(network.roundings + (network.outcomes - outcomes) as f64);
        process.set_mark(state, Mark::Running);
        // A path may wait in a state for as long as it likes, however rarely that is left.
        let leaving =
            branches.iter().filter(|branch| branch.0.0 != state).map(|branch| branch.1.0.float());
        let leaving = leaving.sum::<f64>().max(f64::MIN_POSITIVE);
        onward.swap_remove(&place);
        onward
            .into_iter()
            .for_each(|(place, chance)| frontier.push(place, reach * (chance / leaving)));
        for ((to, FixedRewards { amounts, loads, events }, _), (chance, lumped)) in branches {
            let reward =
                |(at, amount)| lumped.get(at).into_iter().fold(Reward::fixed(amount), Reward::and);
            let rewards = amounts.into_iter().enumerate().map(reward).collect();
            let weight = process.add_step(Transition {
                chance,
                rewards,
                loads: loads.unwrap_or_default(),
                events,
            });
            process.push(state, Branch { to, opens: false, weight });
        }
        Ok(())
    }
}
