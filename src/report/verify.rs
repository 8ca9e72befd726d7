//! What `verify` has confirmed, and what it still assumes.

use super::check::network_coverage;
use super::text::{count, counted, tinted};
use super::{Case, Document, Finding, Outcome, Report, title};
use crate::certificate::Verification;
use crate::certificate::file::{Certificate, Cover};
use crate::network::Symmetry;
use crate::stored::json::{Value, json};
use serde::Serialize;

const ASSUMED: &str = "\
Still assumed:
- Handlers and conditions are pure, and equal values behave alike. For a Machine, so do equal keys.
- The Rust part of verify is correct. It lists the arrangements, calls the model, stops and restarts nodes, and
  evaluates the properties.
- The checker was built from proofs/ by a correct Lean compiler, and reads its input correctly.";

pub(crate) struct Verifications(pub Vec<Verification>);

/// The rows of a certificate's tables, its single states, and its boxes.
fn sizes(certificate: &Certificate) -> [u64; 3] {
    let mut sizes = [0; 3];
    for evidence in &certificate.arrangements {
        sizes[0] += evidence.rows.len() as u64;
        match &evidence.cover {
            Cover::States(states) => sizes[1] += states.len() as u64,
            Cover::Boxes { boxes, .. } => sizes[2] += boxes.len() as u64,
        }
    }
    sizes
}

impl Verification {
    fn record(&self) -> Value {
        let (certificate, [rows, states, boxes]) = (&self.certificate, sizes(&self.certificate));
        json!({
            "algorithm": certificate.algorithm,
            "params": certificate.params,
            "n": self.scenario.n,
            "accepted": self.rejection.is_none(),
            "rejection": self.rejection,
            "properties": self.properties,
            "scope": self.scope(),
            "boundary": certificate.boundary,
            "max_depth": certificate.max_depth,
            "max_in_flight": certificate.max_in_flight,
            "arrangements": certificate.arrangements.len(),
            "rows": rows,
            "states": states,
            "boxes": boxes,
        })
    }

    fn scope(&self) -> String {
        let order = self.is_named.then_some(Symmetry::None);
        network_coverage(&self.scenario, order, self.any_start).join("; ")
    }

    /// What holds, without the size.
    fn claim(&self) -> String {
        let Certificate { boundary, max_depth, max_in_flight, .. } = &self.certificate;
        let own = boundary.iter().map(|name| format!(" up to {name}"));
        let depth = max_depth.map(|most| format!(" within --max-depth {most}"));
        let in_flight = max_in_flight.map(|most| format!(" within --max-in-flight {most}"));
        let bounds = Vec::from_iter(own.chain(depth).chain(in_flight)).join(" and");
        format!("no run{bounds} violates {}", self.properties.join(" or "))
    }

    fn steps(&self) -> String {
        let [rows, states, boxes] = sizes(&self.certificate);
        let cover = match boxes {
            0 => counted(states, "state"),
            1 => "1 box of states".to_owned(),
            _ => format!("{} boxes of states", count(boxes)),
        };
        format!(
            "The model behaves as the certificate's table says: {}, for {}.\n\
             Every reachable state lies within {cover}, by the Lean theorem certificate_is_sound.\n\
             The properties hold in all of those.",
            counted(rows, "row"),
            counted(self.certificate.arrangements.len() as u64, "arrangement"),
        )
    }
}

impl Report for Verifications {
    const COMMAND: &'static str = "verify";

    fn results(&self) -> impl Serialize {
        Vec::from_iter(self.0.iter().map(Verification::record))
    }

    fn document(&self) -> Document {
        let mut document = Document::new("Certificates");
        for verification in &self.0 {
            let (certificate, n) = (&verification.certificate, verification.scenario.n);
            let name = title(&certificate.algorithm, &certificate.params);
            let (outcome, word, why) = match &verification.rejection {
                None => (Outcome::Held, "confirmed", verification.claim()),
                Some(why) => (Outcome::Failed, "rejected", why.clone()),
            };
            document.body.heading(&name, &verification.scope());
            document.body.paragraph(&format!("n = {n}, {}: {why}.", tinted(outcome, word)));
            if outcome == Outcome::Held {
                document.body.notes(&verification.steps());
            }
            let finding = Finding::new(&name, outcome, &format!("the certificate is {word}"));
            document.findings.push(Finding { qualifier: format!(" ({why})"), ..finding.at(n) });
            document.cases.push(Case::new(&name, &format!("n={n} certificate"), outcome, &why));
            document.records.push(verification.record());
        }
        if document.cases.iter().any(|case| case.outcome == Outcome::Held) {
            document.body.gap().verbatim(ASSUMED);
        }
        document
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::Scenario;
    use crate::report::render::markdown;

    #[test]
    fn each_step_has_one_bullet_in_markdown() {
        let file = include_str!("../../tests/samples/certificate-boxes.json");
        let mut file: serde_json::Value = serde_json::from_str(file).unwrap();
        let verification = Verification {
            certificate: serde_json::from_value(file["certificates"][0].take()).unwrap(),
            scenario: Scenario { n: 2, ..Scenario::default() },
            properties: vec!["one-leader-a-term"],
            is_named: false,
            any_start: false,
            rejection: None,
        };
        let text = markdown::render(&Verifications(vec![verification]).document());
        assert!(
            text.contains("\n- The model behaves") && text.contains("\n- Every reach"),
            "{text}"
        );
    }
}
