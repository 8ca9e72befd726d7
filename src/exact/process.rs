//! A Markov decision process with costs on its branches. A chain is one with no choice to make.

use super::Number;
use crate::graph::Graph;
use crate::protocol::Mask;
use crate::system::Edge;
use rustc_hash::FxHashMap;

/// How far the election has come in a state.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Mark {
    Running,
    /// Every node has finished, so the clock has stopped, but messages are still on their way.
    Finished,
    /// The run is over.
    Done,
    /// Nothing more can happen, but some node has not finished, or all have crashed.
    Stalled,
    /// What follows was not explored.
    Cut,
}

/// One of the costs: time, messages, and then the model's own.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Measure(pub usize);

impl Measure {
    pub const TIME: Self = Self(0);
    pub const MESSAGES: Self = Self(1);

    /// The model's own cost of this number.
    pub fn own(cost: usize) -> Self {
        Self(2 + cost)
    }

    /// Whether a run that has come to this mark costs no more. One that never does costs infinity.
    pub fn stops_at(self, mark: Mark) -> bool {
        match mark {
            Mark::Running => false,
            Mark::Finished => self == Self::TIME,
            Mark::Stalled => self != Self::TIME,
            Mark::Done | Mark::Cut => true,
        }
    }
}

/// What happens along a branch, apart from its costs.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Events {
    pub broken: Mask,
    /// A node changes its role after the clock has stopped.
    pub late_role: bool,
    /// The run ends with a timer set.
    pub timers_left: bool,
}

impl Events {
    pub fn add(&mut self, other: Self) {
        self.broken |= other.broken;
        self.late_role |= other.late_role;
        self.timers_left |= other.timers_left;
    }
}

/// What taking a branch costs. That is itself random where the branch stands for several outcomes.
#[derive(Clone, PartialEq)]
pub(crate) struct Reward<N> {
    pub mean: N,
    pub variance: N,
    pub least: u64,
    pub most: u64,
}

impl<N: Number> Reward<N> {
    pub fn fixed(cost: u64) -> Self {
        Self { mean: N::whole(cost), variance: N::ZERO, least: cost, most: cost }
    }

    /// The sum of two independent rewards.
    pub fn and(self, other: &Self) -> Self {
        Self {
            mean: self.mean + &other.mean,
            variance: self.variance + &other.variance,
            least: self.least.saturating_add(other.least),
            most: self.most.saturating_add(other.most),
        }
    }
}

/// A branch's probability and rewards. The probability is above zero, even where it underflows.
#[derive(Clone)]
pub(crate) struct Transition<N> {
    pub chance: N,
    /// By measure. A cost of the busiest node is in `loads` instead.
    pub rewards: Vec<Reward<N>>,
    /// For each of the model's own costs in turn, the charge of each node; or empty.
    pub loads: Vec<u64>,
    pub events: Events,
}

impl<N> Transition<N> {
    pub fn reward(&self, measure: Measure) -> &Reward<N> {
        &self.rewards[measure.0]
    }
}

/// A [`Transition`]'s rewards, while they are whole numbers that are being added up.
#[derive(Clone, Default, Eq, Hash, PartialEq)]
pub(super) struct FixedRewards {
    pub amounts: Vec<u64>,
    /// Not an empty vector, whose dangling address makes `memcmp` and `memset` slow.
    pub loads: Option<Vec<u64>>,
    pub events: Events,
}

impl FixedRewards {
    pub fn clear(&mut self) {
        self.amounts.fill(0);
        self.loads.iter_mut().for_each(|loads| loads.fill(0));
        self.events = Events::default();
    }

    pub fn is_clear(&self) -> bool {
        self.events == Events::default()
            && self.amounts.iter().chain(self.loads.iter().flatten()).all(|&amount| amount == 0)
    }

    /// A sum that reaches `u64::MAX` stays there, and is refused when the process is solved.
    pub fn add(&mut self, measure: Measure, amount: u64) {
        self.amounts[measure.0] = self.amounts[measure.0].saturating_add(amount);
    }
}

/// The probability of a branch.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Probability {
    /// A weight, and the sum of the weights among which it is drawn.
    Ratio(u64, u64),
    /// One of those that the process was made with.
    Listed(usize),
}

impl Probability {
    pub const CERTAIN: Self = Self::Ratio(1, 1);
}

/// Its weight is the number of its [`Transition`].
pub(crate) type Branch = Edge<u32>;

/// Numbered states, of which 0 is the start and from which every other can be reached.
pub(crate) struct Process<N> {
    graph: Graph<u32>,
    marks: Vec<Mark>,
    steps: Vec<Transition<N>>,
    listed: Vec<N>,
    /// Branches far outnumber their distinct steps.
    shared: FxHashMap<FixedRewards, Vec<(Probability, u32)>>,
    ends: [Option<u32>; 5],
    /// How many roundings bound the relative error of a step's chance times one of its means.
    pub(super) roundings: f64,
}

impl<N: Number> Process<N> {
    /// A process without states, whose branches may have the `listed` probabilities.
    pub(super) fn new(listed: Vec<N>) -> Self {
        let (graph, marks, steps, shared, ends, roundings) = Default::default();
        Self { graph, marks, steps, listed, shared, ends, roundings }
    }

    /// A new state, so far without branches.
    pub(super) fn add(&mut self, mark: Mark) -> u32 {
        self.marks.push(mark);
        self.graph.resize(self.size());
        self.size() as u32 - 1
    }

    /// The state that is shared by runs that end with this mark.
    pub(super) fn end(&mut self, mark: Mark) -> u32 {
        let state = self.ends[mark as usize].unwrap_or_else(|| self.add(mark));
        *self.ends[mark as usize].insert(state)
    }

    pub(super) fn set_mark(&mut self, state: u32, mark: Mark) {
        self.marks[state as usize] = mark;
    }

    /// Adds a branch, which `opens` a choice or not. Those of one state must be added in a row.
    pub(super) fn link(
        &mut self,
        (from, to): (u32, u32),
        opens: bool,
        probability: Probability,
        rewards: &FixedRewards,
    ) {
        let alike = self.shared.get(rewards).into_iter().flatten();
        let known = alike.copied().find(|step| step.0 == probability);
        let weight = known.map_or_else(|| self.share(probability, rewards), |step| step.1);
        self.graph.push(from, Edge { to, opens, weight });
    }

    fn share(&mut self, probability: Probability, rewards: &FixedRewards) -> u32 {
        let step = self.add_step(Transition {
            chance: match probability {
                Probability::Ratio(weight, total) => N::whole(weight) / &N::whole(total),
                Probability::Listed(at) => self.listed[at].clone(),
            },
            rewards: rewards.amounts.iter().copied().map(Reward::fixed).collect(),
            loads: rewards.loads.clone().unwrap_or_default(),
            events: rewards.events,
        });
        // A timer with a wide range has as many probabilities, and a search through them would be slow.
        let alike = self.shared.entry(rewards.clone()).or_default();
        alike.extend((alike.len() < 64).then_some((probability, step)));
        step
    }

    /// The number by which branches can take a step.
    pub(super) fn add_step(&mut self, step: Transition<N>) -> u32 {
        self.steps.push(step);
        self.steps.len() as u32 - 1
    }

    pub(super) fn push(&mut self, from: u32, branch: Branch) {
        self.graph.push(from, branch);
    }

    /// The same process in floating point.
    pub(super) fn rounded(self) -> Process<f64> {
        let reward = |Reward { mean, variance, least, most }: Reward<N>| Reward {
            mean: mean.float(),
            variance: variance.float(),
            least,
            most,
        };
        let step = |Transition { chance, rewards, loads, events }: Transition<N>| Transition {
            chance: chance.float(),
            rewards: rewards.into_iter().map(reward).collect(),
            loads,
            events,
        };
        let Self { graph, marks, steps, roundings, .. } = self;
        let (steps, roundings) = (steps.into_iter().map(step).collect(), roundings + 2.0);
        Process { graph, marks, steps, roundings, ..Process::new(Vec::new()) }
    }

    pub fn size(&self) -> usize {
        self.marks.len()
    }

    pub fn mark(&self, state: u32) -> Mark {
        self.marks[state as usize]
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    pub fn branches(&self, state: u32) -> &[Branch] {
        self.graph.edges(state)
    }

    /// What the scheduler can choose in a state. The chances of each choice sum to 1.
    pub fn choices(&self, state: u32) -> impl Iterator<Item = &[Branch]> {
        self.graph.choices(state)
    }

    pub fn has_choice(&self) -> bool {
        (0..self.size() as u32).any(|state| self.choices(state).nth(1).is_some())
    }

    pub fn step(&self, branch: &Branch) -> &Transition<N> {
        &self.steps[branch.weight as usize]
    }

    pub fn steps(&self) -> &[Transition<N>] {
        &self.steps
    }

    /// The factor by which a cost exceeds an `other` at every step, as bits of a fixed width do messages.
    pub fn factor(&self, measure: Measure, other: Measure) -> Option<u64> {
        let pairs = || self.steps.iter().map(|step| (step.reward(measure), step.reward(other)));
        if pairs().all(|(own, other)| own == other) {
            return Some(1);
        }
        let factor = pairs().find_map(|(own, other)| own.most.checked_div(other.most))?;
        let is_fixed = !self.is_lumped(measure) && !self.is_lumped(other);
        let scales = pairs().all(|(own, other)| other.most.checked_mul(factor) == Some(own.most));
        (is_fixed && scales && factor > 0).then_some(factor)
    }

    /// Whether some branch stands for outcomes that differ in this cost.
    pub fn is_lumped(&self, measure: Measure) -> bool {
        self.steps.iter().any(|step| step.reward(measure).least != step.reward(measure).most)
    }
}
