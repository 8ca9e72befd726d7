//! Certificates on disk. `proofs/Hustings/Model/Certificate.lean` says what each part means.
//!
//! Local states and messages are numbered in the order in which the start, and then the rows of the
//! table, first give them. So a model's values need not be stored, and the same calls find them again.

use super::checker::Encode;
use crate::error::{Error, refuse};
use crate::files::Draft;
use crate::network::Scenario;
use crate::stored::{self, Content, FORMAT, MAX_BYTES};
use serde::{Deserialize, Serialize, Serializer};
use std::collections::BTreeMap;
use std::path::Path;

/// A struct of which there are many. JSON and the checker get its fields in order, without names.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, Deserialize, Eq, Hash, PartialEq)]
        pub(crate) struct $name { $($(#[$about])* pub $field: $kind,)* }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                ($(&self.$field,)*).serialize(to)
            }
        }

        impl Encode for $name {
            fn encode(&self, bytes: &mut Vec<u8>) {
                $(self.$field.encode(bytes);)*
            }
        }
    };
}

record! {
    /// One thing that a node can do.
    Move {
        target: u32,
        sends: Vec<u32>,
        /// What it takes from the budget.
        faults: Vec<u32>,
    }
}

record! {
    /// All that a node can do in a local state when a message arrives, or without one by itself.
    Row {
        state: u32,
        message: Option<u32>,
        moves: Vec<Move>,
    }
}

record! {
    /// The state of a whole network.
    World {
        nodes: Vec<u32>,
        messages: Vec<u32>,
        budget: Vec<u32>,
    }
}

record! {
    /// A renaming that is its own inverse, as the images of 0, 1, 2 and so on.
    Swap {
        seats: Vec<u32>,
        states: Vec<u32>,
        messages: Vec<u32>,
    }
}

record! {
    /// The box that a state lies in, once these swaps have renamed it.
    Hint {
        number: u32,
        swaps: Vec<u32>,
    }
}

record! {
    /// Every combination of these local states, with any of these messages and at most this budget.
    StateBox {
        nodes: Vec<Vec<u32>>,
        messages: Vec<u32>,
        budget: Vec<u32>,
        /// By seat, where the moves lead that leave the box.
        exits: Vec<Vec<Hint>>,
    }
}

/// A set of states that holds all the reachable ones.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cover {
    /// Each has its distance from the start if the depth is bounded, and otherwise 0.
    States(Vec<(World, u32)>),
    /// These boxes, and all that the swaps make of them.
    Boxes { boxes: Vec<StateBox>, swaps: Vec<Swap>, start: Hint },
}

/// The evidence for one arrangement.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Evidence {
    pub rows: Vec<Row>,
    pub cover: Cover,
}

/// The evidence that some properties of an algorithm hold at one size.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Certificate {
    pub algorithm: String,
    pub params: BTreeMap<String, String>,
    #[serde(with = "stored::search")]
    pub network: Scenario,
    /// How many nodes start by themselves, in any seats.
    pub any_initiators: Option<u64>,
    pub properties: Vec<String>,
    pub max_depth: Option<u64>,
    pub max_in_flight: Option<u64>,
    /// The model's own bound, if some covered state lies beyond it.
    pub boundary: Option<String>,
    pub arrangements: Vec<Evidence>,
}

#[derive(Deserialize, Serialize)]
struct File {
    format: u64,
    /// The release that wrote it.
    version: String,
    certificates: Vec<Certificate>,
}

pub(crate) fn load(path: &Path) -> Result<Vec<Certificate>, Error> {
    let File { certificates, .. } = stored::read(path, Content::Certificate)?;
    if certificates.is_empty() {
        refuse!("{} holds no certificate; save one with check --certificate FILE", path.display());
    }
    Ok(certificates)
}

pub(crate) fn save(path: &Path, certificates: Vec<Certificate>) -> Result<(), Error> {
    let file = File { format: FORMAT, version: env!("CARGO_PKG_VERSION").to_owned(), certificates };
    let text = serde_json::to_string(&file).expect("it has text keys") + "\n";
    if text.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(Draft::new(path)?.finish(&text)?)
}

pub(super) fn too_large() -> Error {
    Error::OutOfReach(
        "the certificate would be over the limit of 256 MB, so it is not saved; use a smaller n \
         or fixed --ids, or check invariants with --unreliable, which gives smaller certificates"
            .to_owned(),
    )
}
