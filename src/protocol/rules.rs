//! An algorithm with its parameters set.

use super::conduct::guard;
use super::cost::{Heading, misnamed};
use super::{Actors, Beepers, Claim, Kind, MAX_PROPERTIES, Medium, Spread, mask_of};
use crate::error::spelling;
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};

/// The most nodes where they are counted.
pub(crate) const MAX_COUNTED_NODES: u64 = 1_000_000_000_000;
/// The most nodes for which a run is spelled out.
pub(crate) const MAX_TRACED_NODES: u64 = 1000;
/// The most nodes where each is kept.
pub(crate) const MAX_NODES: u64 = 10_000_000;
/// The most sizes of network in one request.
pub(crate) const MAX_SIZES: usize = 10_000;

/// An algorithm with its parameters set.
#[derive(Clone)]
pub(crate) struct Rules {
    pub name: &'static str,
    /// The value of every parameter.
    pub params: BTreeMap<String, String>,
    pub claims: Vec<Claim>,
    /// The names of those that it keeps only with high probability.
    pub may_fail: &'static [&'static str],
    /// The model's own.
    pub costs: Vec<Heading>,
    pub family: Family,
    /// What is proved at these parameters.
    pub proofs: Vec<Proof>,
}

/// A kind of claim that Lean proves for every n.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Proof {
    /// At any parameters, where the other two are for the defaults alone.
    Safety,
    Termination,
    Cost,
}

#[derive(Clone)]
pub(crate) enum Family {
    Actors(Actors),
    Beepers(Beepers),
}

/// What is wrong with an algorithm's list of properties.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Flaw {
    Count(usize),
    Repeated(&'static str),
    /// It claims that the largest identity wins, and has none.
    Anonymous,
    /// It has more than one goal.
    Goals,
    /// A cost has a name that is taken, or that no file could hold.
    CostName(&'static str),
}

impl Rules {
    /// What keeps a verdict from being given on the properties, if anything does.
    pub fn flaw(&self) -> Option<Flaw> {
        let mut names = HashSet::new();
        if !(1..=MAX_PROPERTIES).contains(&self.claims.len()) {
            Some(Flaw::Count(self.claims.len()))
        } else if let Some(twice) = self.claims.iter().find(|c| !names.insert(spelling(c.name))) {
            Some(Flaw::Repeated(twice.name))
        } else if mask_of(&self.claims, Kind::Goal).count_ones() > 1 {
            Some(Flaw::Goals)
        } else if let Some(name) = misnamed(&self.costs) {
            Some(Flaw::CostName(name))
        } else {
            let ranks = mask_of(&self.claims, Kind::LargestWins) != 0;
            (ranks && !self.is_named()).then_some(Flaw::Anonymous)
        }
    }

    /// The built-in properties that apply to the algorithm, and that it does not list.
    pub fn unlisted(&self) -> impl Iterator<Item = Claim> {
        let is_new = |new: &Claim| self.claims.iter().all(|own| spelling(own.name) != new.name);
        let applies = |new: &Claim| new.kind != Kind::LargestWins || self.is_named();
        Claim::built_in().into_iter().filter(is_new).filter(applies)
    }

    /// The same rules, with those built-in properties that `names` asks for beyond its own.
    pub fn including(&self, names: &[String]) -> Self {
        let is_named = |new: &Claim| names.iter().any(|name| spelling(name) == new.name);
        let claims = self.claims.iter().copied().chain(self.unlisted().filter(is_named)).collect();
        let rules = Self { claims, ..self.clone() };
        let halts = mask_of(&rules.claims, Kind::NoPanic) != 0;
        rules.halting_at_panics(halts)
    }

    /// The same rules, where a node that panics either halts, which `no-panic` can then see, or
    /// ends the job with an error.
    pub fn halting_at_panics(mut self, halts: bool) -> Self {
        match &mut self.family {
            Family::Actors(actors) => actors.halts_at_panic = halts,
            Family::Beepers(beepers) => beepers.halts_at_panic = halts,
        }
        self
    }

    /// The same rules, with `leader-in-time` if there is a `deadline`.
    pub fn with_deadline(mut self, deadline: Option<u64>) -> Self {
        self.claims.retain(|claim| claim.kind != Kind::LeaderInTime);
        self.claims.extend(deadline.map(Claim::leader_in_time));
        self
    }

    /// The number of the property that is its goal, if it has one.
    pub fn goal(&self) -> Option<usize> {
        self.claims.iter().position(|claim| claim.kind == Kind::Goal)
    }

    /// In how many states each of `n` nodes can start. A beeping algorithm that panics here is
    /// blamed when it starts.
    pub fn start_states(&self, n: u64) -> u32 {
        match &self.family {
            Family::Actors(actors) => {
                guard(|| Ok(actors.handlers.start_states(n as usize))).unwrap_or(0)
            }
            Family::Beepers(beepers) => {
                beepers.sized(n).and_then(|beeper| beeper.start_states()).unwrap_or(1)
            }
        }
    }

    /// Whether nodes have identities.
    pub fn is_named(&self) -> bool {
        matches!(&self.family, Family::Actors(actors) if !actors.anonymous)
    }

    /// The largest network that may be asked for.
    pub fn max_nodes(&self) -> u64 {
        let Family::Beepers(beepers) = &self.family else { return MAX_NODES };
        let spread = beepers.sized(MAX_NODES).and_then(|beeper| beeper.spread());
        let counted =
            beepers.medium == Medium::Complete && !matches!(spread, Ok(Spread::DrawnByEach));
        if counted { MAX_COUNTED_NODES } else { MAX_NODES }
    }
}
