//! What is proved of an algorithm, in words and in a table's cell.

use crate::protocol::Proof;

/// How to read [`initials`].
pub(super) const KEY: &str = "Proved in Lean for every n: S is safety, T termination, and C cost.";

fn name(proof: &Proof) -> &'static str {
    match proof {
        Proof::Safety => "safety",
        Proof::Termination => "termination",
        Proof::Cost => "cost",
    }
}

pub(super) fn initials(proofs: &[Proof]) -> String {
    Vec::from_iter(proofs.iter().map(|proof| name(proof)[..1].to_uppercase())).join(" ")
}

pub(super) fn in_words(proofs: &[Proof], has_parameters: bool) -> String {
    let names = Vec::from_iter(proofs.iter().map(name)).join(", ");
    match proofs {
        [] => "no".to_owned(),
        [_, _, ..] if has_parameters => {
            format!(
                "{names}: in Lean, for every n; only safety is proved for parameters other than the defaults"
            )
        }
        _ => format!("{names}: in Lean, for every n"),
    }
}
