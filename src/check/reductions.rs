//! Which reductions a search made, and what kept it from the others.

use super::saved::Reduction;
use crate::protocol::Fault;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Technique {
    PartialOrder,
    DeadMessages,
    /// With the classes of interchangeable seats, where it was used.
    Symmetry(Vec<Vec<u32>>),
    Automorphisms,
    /// With reversible moves, subsumption and lazy conditions.
    SilentMoves,
    /// A question with more runs was searched in place of the real one: on an unreliable `network`
    /// without clocks, and with any number of the `widened` faults.
    Coarser {
        network: bool,
        widened: Vec<Fault>,
    },
    Zones,
    Hulls,
    /// A machine's key, with the number of outcomes on which it was tested.
    Key(u64),
    CollapsedTicks,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Hindrance {
    /// A wanted property can be broken in a state and kept again later, or needs every cycle.
    Property,
    Restarts,
    Bounds,
    Unreliable,
    /// A node changes a role that it had decided, or a run can go on for ever.
    Behaviour,
    /// It leaves too many states of a complete network, or of a graph whose nodes ignore messages.
    Density,
    /// A wanted property is about cycles, which zones do not keep.
    Components,
    ReadsMessages,
    /// A condition could tell the images of a state apart, in a way that is not judged.
    ReadsSeats,
    /// No two seats have the same identity, links and part.
    DistinctSeats,
    /// The nodes in these seats behave differently.
    Conflict(u32, u32),
    /// A run that was found could not be made without it.
    Unrealised,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(from = "Reduction", into = "Reduction")]
pub(crate) enum Applied {
    Used(Technique),
    Unused(Technique, Hindrance),
    /// Whether it was used, and the words that a stored result has.
    Recorded(bool, String),
}

impl Applied {
    pub(super) fn unless(technique: Technique, hindrance: Option<Hindrance>) -> Self {
        match hindrance {
            Some(hindrance) => Self::Unused(technique, hindrance),
            None => Self::Used(technique),
        }
    }

    /// Whether it is about this kind of reduction.
    pub(super) fn is_of(&self, technique: &Technique) -> bool {
        let (Self::Used(own) | Self::Unused(own, _)) = self else { return false };
        std::mem::discriminant(own) == std::mem::discriminant(technique)
    }

    pub fn is_used(&self) -> bool {
        matches!(self, Self::Used(_) | Self::Recorded(true, _))
    }
}
