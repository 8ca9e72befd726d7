//! Why an engine gave no result, in the terms that all engines share.

use super::{DelayFlaw, Misfit, Scenario};
use crate::protocol::conduct::{Breach, Misconduct};
use crate::protocol::{Beeper, Beepers, Fault, Flaw, Identity, Rules};
use std::sync::Arc;

/// Each variant starts with the algorithm's name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cause {
    Refused(&'static str, Refusal),
    Flawed(&'static str, Flaw),
    /// The model broke a rule at this step of a run; step 0 is the start.
    Misbehaves(&'static str, u64, Whereabouts, Misconduct),
    /// A node in `state` behaves otherwise in `seat` than in its `image`, against what is declared.
    Asymmetric {
        algorithm: &'static str,
        n: u32,
        state: String,
        seat: u32,
        image: u32,
        mirrored: bool,
    },
    /// Two values that `Eq` calls equal behave differently.
    Conflates(&'static str, Misconduct),
    /// The reference system cannot make a violation again.
    Unconfirmed(&'static str, Option<Misconduct>),
}

/// The run in which a model misbehaved.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Whereabouts {
    /// Any with this many nodes.
    Size(u64),
    Arrangement(Box<Scenario>),
    Trace,
}

/// What is wrong with a request.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Refusal {
    NoNodes,
    TooManyNodes {
        n: u64,
        max: u64,
    },
    Anonymous {
        ids: usize,
    },
    IdentityCount {
        ids: usize,
        n: u64,
    },
    RepeatedIdentity(Identity),
    AllInitiate,
    NoStartState,
    /// Start states are given, and there is no choice.
    OneStartState,
    StartStateCount {
        given: usize,
        n: u64,
    },
    NoSuchStartState {
        number: u32,
        count: u32,
    },
    Shape(Misfit),
    InitiatorCount {
        count: u64,
        n: u64,
    },
    Fault {
        fault: Fault,
        known: Vec<Fault>,
    },
    Delay(DelayFlaw),
    Property {
        name: String,
        known: Vec<&'static str>,
    },
    /// Beeping nodes have no links or clocks to choose.
    LockStep,
    NoLink {
        a: u32,
        b: u32,
        n: u64,
    },
    NoSeat {
        flag: &'static str,
        seat: u32,
        n: u64,
    },
    Delays {
        least: u64,
        most: u64,
    },
    Drift,
    /// This flag is about times, and the network has no clocks.
    NeedsClocks(&'static str),
    /// A machine has no key, and the search no bound on depth.
    NoKey,
    CannotAim(Fault),
    /// A fault on nodes is aimed at a service that the model calls reliable.
    CannotFail(super::Aimed),
    /// A delay is given between two groups of seats that no link joins.
    DelayWithoutLink,
    TooManyAims,
    /// `--lasting` is given, and no fault on links.
    NothingLasts,
    StartRange,
    /// The model has a property of the name that `--deadline` adds.
    OwnDeadline,
    /// A time has a unit, and the model's pip is no millisecond.
    NoUnit,
    /// The unit schedule is asked for with late starts or delays by link.
    UnevenUnitSchedule,
    UnreliableWithClocks,
    /// An unreliable network cannot decide these properties, and no other is wanted.
    Undecidable {
        names: Vec<&'static str>,
        is_declared: bool,
    },
    /// A fault can strike in too many ways, with more than `max` nodes.
    TooManyWays {
        fault: Fault,
        max: u64,
    },
    /// stateright's checker would list too many moves of this many beeping nodes.
    TooManyMoves(u64),
    /// Or of this many nodes of any kind.
    TooLargeForStateright(u64),
    Damaged(Damage),
}

/// What is wrong with a trace.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Damage {
    Size(u64),
    /// It does not count its steps, although all traces of its kind do.
    NoLength,
    Identities {
        ids: usize,
        n: u64,
    },
    Initiators,
    Step {
        number: usize,
        n: u64,
    },
    EmptyLoop,
    /// It leaves its start states open.
    StartStates,
    /// It leaves its graph or its sides open.
    Shape,
    /// The steps that it records do not break its property.
    NoViolation,
    /// It has more or fewer steps than it says.
    Length {
        stated: usize,
        found: usize,
    },
    /// Its steps have no times, or its times run backward.
    Times,
}

impl Rules {
    /// The cause for a `breach` before the first step, with `n` nodes.
    pub fn fails_to_start(&self, n: u64, breach: Breach) -> Cause {
        Cause::Misbehaves(self.name, 0, Whereabouts::Size(n), Misconduct::new(None, None, breach))
    }

    /// This algorithm's `beepers`, for `n` nodes.
    pub fn sized(&self, beepers: &Beepers, n: u64) -> Result<Arc<dyn Beeper>, Cause> {
        beepers.sized(n).map_err(|breach| self.fails_to_start(n, breach))
    }

    /// The number of the property that a user names.
    pub fn property(&self, name: &str) -> Result<usize, Cause> {
        let is_it = |own: &str| crate::error::spelling(own) == crate::error::spelling(name);
        let found = self.claims.iter().position(|own| is_it(own.name));
        let known =
            self.claims.iter().copied().chain(self.unlisted()).map(|claim| claim.name).collect();
        found.ok_or(Cause::Refused(self.name, Refusal::Property { name: name.to_owned(), known }))
    }
}
