//! Certificates: evidence for a `holds` that can be confirmed without trusting any search.
//!
//! A certificate has a table of handler calls, and a set of states that covers all the reachable
//! ones. See `docs/certificates.md`.
//!
//! | file | its part | trusted |
//! | --- | --- | --- |
//! | `file.rs` | What is stored. | |
//! | `find/` | Searches for a certificate. | no |
//! | `table.rs` | What one node can do, by calling the model. | yes |
//! | `pass.rs`, `conditions.rs` | Makes the table again, and judges the covered states. | yes |
//! | `checker.rs` | Has the checker in `proofs/` confirm that no step leaves those. | yes |

mod checker;
mod conditions;
pub(crate) mod file;
mod find;
mod pass;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use checker::Checker;
pub(crate) use file::Certificate;
pub(crate) use find::find;
pub(crate) use pass::{Verification, verify};

use crate::check::{Admitted, Job};
use crate::error::{Error, refuse};
use crate::graph::Bounds;
use crate::network::{Arrangements, Scenario, Symmetry};
use crate::protocol::{Actors, Claim, Family, Fault, MAX_TRACED_NODES, Rules, members};

/// A question that a certificate can answer: whether some properties hold at one size.
#[derive(Clone)]
pub(crate) struct Subject {
    rules: Rules,
    actors: Actors,
    /// Each with its number among the model's.
    claims: Vec<(usize, Claim)>,
    scenario: Scenario,
    bounds: Bounds,
}

impl Subject {
    /// Refuses a question that no certificate covers.
    pub fn new(rules: &Rules, job: &Job) -> Result<Self, Error> {
        let Admitted { job, rules, wanted, undecidable } = job.admit(rules, job.scenario.n)?;
        let (name, scenario) = (rules.name, &job.scenario);
        let Family::Actors(actors) = rules.family.clone() else {
            refuse!(
                "{name} is a beeping algorithm, and certificates are only for message passing; \
                 leave out --certificate"
            );
        };
        let claims = Vec::from_iter(members(wanted | undecidable).map(|at| (at, rules.claims[at])));
        let is_covered = |&(number, claim): &&(usize, Claim)| {
            claim.kind.is_safety() && undecidable >> number & 1 == 0
        };
        let is_known =
            |kind| matches!(kind, Fault::Crash | Fault::Restart | Fault::Wipe | Fault::Input);
        if scenario.has_clocks() {
            refuse!(
                "this check of {name} uses clocks, which certificates do not support; use \
                 --schedule any or --unreliable, or leave out --certificate"
            );
        } else if let Some((_, claim)) = claims.iter().find(|claim| !is_covered(claim)) {
            let covered = claims.iter().filter(is_covered);
            let advice = match Vec::from_iter(covered.map(|(_, claim)| claim.name)).join(",") {
                names if names.is_empty() => "leave out --certificate".to_owned(),
                names => format!("ask for the others with --property {names}"),
            };
            refuse!(
                "a certificate covers invariants and, on reliable channels, properties of final \
                 states, but not {} of {name}; {advice}",
                claim.name
            );
        } else if let Some((fault, _)) =
            scenario.budget().faults().find(|(fault, _)| !is_known(fault.kind))
        {
            refuse!(
                "a certificate covers crash, restart, wipe and inputs, but not {}; use \
                 --unreliable instead, which includes every run with that fault",
                fault.kind
            );
        } else if scenario.n > MAX_TRACED_NODES {
            refuse!("a certificate is for at most {MAX_TRACED_NODES} nodes; use a smaller n");
        } else if !scenario.started.is_empty() {
            refuse!(
                "`started` belongs in a trace, and not in a certificate; save it again with \
                check --certificate FILE"
            );
        }
        Ok(Self { actors, claims, scenario: job.scenario, bounds: job.bounds, rules })
    }

    /// Every one has evidence of its own, so that no declared symmetry is trusted.
    fn arrangements(&self) -> Arrangements {
        Arrangements::of(&self.rules, self.scenario.clone(), Symmetry::None)
    }
}
