//! What faults with rates may do to a message and to a node.

use crate::exact::process::Probability;
use crate::network::faults::Effect;
use crate::network::timing::HELD_BACK;
use crate::protocol::Fault;
use dashu_ratio::RBig;
use std::collections::BTreeMap;

/// What becomes of a message that is sent.
#[derive(Clone, Copy)]
pub(super) struct Fate {
    pub copies: u8,
    /// How many pips late it arrives.
    pub delay: u64,
}

/// Each list has the outcomes that are possible, and is empty where no fault applies.
#[derive(Default)]
pub(super) struct Hazards {
    /// The process lists these.
    pub probabilities: Vec<RBig>,
    /// Of a message to another node, and of one to the sender itself, which is never lost.
    pub fates: [Vec<(Fate, Probability)>; 2],
    /// Whether a node crashes in place of handling a message or a timer.
    pub crashes: Vec<(bool, Probability)>,
    /// Whether messages can multiply, so that the chain may have no end.
    pub can_multiply: bool,
}

impl Hazards {
    pub fn new(rates: &BTreeMap<Fault, RBig>) -> Self {
        let mut hazards = Self::default();
        hazards.fates = [0, 1].map(|fewest| hazards.fates_of(rates, fewest));
        if let Some(rate) = rates.get(&Fault::Crash) {
            hazards.crashes = hazards.list(vec![(false, RBig::ONE - rate), (true, rate.clone())]);
        }
        hazards.can_multiply = hazards.fates[0].iter().any(|fate| fate.0.copies > 1);
        hazards
    }

    /// Faults are drawn in turn, and the first that strikes is the only one.
    fn fates_of(&mut self, rates: &BTreeMap<Fault, RBig>, fewest: u8) -> Vec<(Fate, Probability)> {
        let (mut spared, mut fates) = (RBig::ONE, Vec::new());
        for (fault, rate) in rates {
            let outcomes: Vec<_> = match fault.effect() {
                Effect::Copies(copies) if copies >= fewest => vec![Fate { copies, delay: 0 }],
                Effect::Reorder => HELD_BACK.map(|delay| Fate { copies: 1, delay }).collect(),
                _ => continue,
            };
            let each = &spared * rate / RBig::from(outcomes.len());
            fates.extend(outcomes.into_iter().map(|fate| (fate, each.clone())));
            spared *= RBig::ONE - rate;
        }
        // A message that no fault can strike must keep its place among those that one can.
        let is_faulty = rates.keys().any(|fault| fault.strikes_messages());
        fates.extend(is_faulty.then_some((Fate { copies: 1, delay: 0 }, spared)));
        self.list(fates)
    }

    fn list<T>(&mut self, outcomes: Vec<(T, RBig)>) -> Vec<(T, Probability)> {
        let listed = |(outcome, probability)| {
            self.probabilities.push(probability);
            (outcome, Probability::Listed(self.probabilities.len() - 1))
        };
        outcomes.into_iter().filter(|outcome| outcome.1 != RBig::ZERO).map(listed).collect()
    }
}
