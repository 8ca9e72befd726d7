//! The catalog, described.

use super::{Document, Report, Table, proofs};
use crate::catalog::Algorithm;
use crate::error::Error;
use crate::protocol::{Channels, Family, Fault, Medium, Parameter, Proof, Topology};
use crate::stored::json::json;
use serde::Serialize;

/// The most parameters that a row of the table names.
const MAX_NAMED: usize = 4;

#[derive(Serialize)]
struct Entry {
    algorithm: &'static str,
    summary: &'static str,
    network: String,
    assumes: &'static str,
    source: &'static str,
    /// Whether `proofs` has safety.
    proved: bool,
    properties: Vec<&'static str>,
    faults: Vec<Fault>,
    parameters: &'static [Parameter],
    proofs: Vec<Proof>,
    /// The properties that it keeps only with high probability.
    may_fail: &'static [&'static str],
    /// Its own, beside time and messages.
    costs: Vec<&'static str>,
}

/// A table of algorithms, or all that is known of a single one.
pub(crate) struct Listing(Vec<Entry>);

fn network(family: &Family) -> String {
    let actors = match family {
        Family::Actors(actors) => actors,
        Family::Beepers(beepers) if beepers.medium == Medium::Ring => {
            return "one-way ring, beeps".to_owned();
        }
        Family::Beepers(_) => return "complete, beeps".to_owned(),
    };
    let topology = match actors.topology {
        Topology::OneWayRing => "one-way ring",
        Topology::TwoWayRing => "two-way ring",
        Topology::Complete => "complete",
        Topology::Graph => "any graph",
    };
    let order = if actors.channels == Channels::Fifo { "" } else { ", unordered" };
    let names = match (actors.anonymous, actors.topology) {
        (false, _) => ", identities",
        // These nodes can address each other by number, so they need not be anonymous: Bully
        // ranks them by it.
        (true, Topology::Complete) => "",
        (true, _) => ", anonymous",
    };
    format!("{topology}{names}{order}")
}

impl Listing {
    pub fn of(algorithms: &[Algorithm]) -> Result<Self, Error> {
        let entry = |algorithm: &Algorithm| {
            let (about, rules) = (algorithm.about, algorithm.configure()?.rules);
            Ok(Entry {
                algorithm: about.name,
                summary: about.summary,
                network: network(&rules.family),
                assumes: about.assumes,
                source: about.source,
                proved: rules.proofs.contains(&Proof::Safety),
                properties: rules.claims.iter().map(|claim| claim.name).collect(),
                faults: rules.faults(),
                parameters: algorithm.declared,
                may_fail: about.may_fail,
                costs: rules.costs.iter().map(|cost| cost.name).collect(),
                proofs: rules.proofs,
            })
        };
        algorithms.iter().map(entry).collect::<Result<_, _>>().map(Self)
    }
}

impl Entry {
    fn failures(&self) -> String {
        match self.may_fail {
            [] => String::new(),
            names => format!("{}: by design, with a small probability", names.join(", ")),
        }
    }

    fn in_full(&self) -> String {
        let faults: Vec<_> = self.faults.iter().map(|fault| fault.name()).collect();
        let facts = [
            ("network", self.network.clone()),
            ("assumes", self.assumes.to_owned()),
            ("source", self.source.to_owned()),
            ("properties", self.properties.join(", ")),
            ("may fail", self.failures()),
            (
                "costs",
                ["time", "messages"]
                    .iter()
                    .chain(&self.costs)
                    .copied()
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
            ("faults", faults.join(", ")),
            ("proved", proofs::in_words(&self.proofs, !self.parameters.is_empty())),
        ];
        let parameters = self.parameters.iter().map(|parameter| {
            ("--param", format!("{}={}: {}", parameter.name, parameter.default, parameter.help))
        });
        let known = facts.into_iter().chain(parameters).filter(|(_, fact)| !fact.is_empty());
        known.map(|(name, fact)| format!("  {name:<12}{fact}\n")).collect()
    }

    fn row(&self) -> Vec<String> {
        let parameters = Vec::from_iter(self.parameters.iter().map(|parameter| parameter.name));
        let parameters = match parameters.len() {
            ..=MAX_NAMED => parameters.join(", "),
            count => format!("{}, and {} more", parameters[0], count - 1),
        };
        let caveat = if self.may_fail.is_empty() { "" } else { "; may fail by design" };
        let (proved, idea) = (proofs::initials(&self.proofs), format!("{}{caveat}", self.summary));
        vec![self.algorithm.to_owned(), self.network.clone(), proved, parameters, idea]
    }
}

impl Report for Listing {
    const COMMAND: &'static str = "list";

    fn results(&self) -> impl Serialize {
        &self.0
    }

    fn document(&self) -> Document {
        let mut document = Document::new("Algorithms");
        if let [only] = &self.0[..] {
            document.body.heading(only.algorithm, only.summary).verbatim(&only.in_full());
        } else {
            let headings = ["algorithm", "network", "proved", "parameters", "idea"];
            document.body.table("", Table::new(headings, self.0.iter().map(Entry::row))).gap();
            document.body.paragraph(proofs::KEY);
            document.body.paragraph(
                "`list ALGORITHM` shows an algorithm's assumptions, parameters and source.",
            );
        }
        document.records.extend(self.0.iter().map(|entry| {
            let mut record = json!(entry);
            let setting =
                |parameter: &Parameter| format!("{}={}", parameter.name, parameter.default);
            record["parameters"] = entry.parameters.iter().map(setting).collect();
            record
        }));
        document
    }
}
