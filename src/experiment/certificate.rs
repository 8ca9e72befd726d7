//! Saves the certificates of a check, and confirms saved ones.

use super::{Results, Tasks};
use crate::catalog::Catalog;
use crate::certificate::{self, Certificate, Checker, Subject, Verification, file};
use crate::check::{Job, Part};
use crate::error::{Error, refuse};
use crate::files::Draft;
use crate::meter::Limits;
use crate::protocol::Verdict;
use std::path::Path;
use std::time::Instant;

/// Where the certificates of a check will go, and the limits that they share with it.
pub(crate) struct Certifier<'a> {
    file: &'a Path,
    limits: Limits,
}

impl Tasks<'_, Job> {
    /// Refuses, before any work, a check that can have no certificate.
    pub fn certifier<'a>(&self, file: &'a Path) -> Result<Certifier<'a>, Error> {
        if self.experiment.shard.is_some() {
            refuse!(
                "a certificate needs the whole search, not one shard; leave out --shard or --certificate"
            );
        }
        for (algorithm, job) in self.points.iter().flat_map(|(_, tasks)| tasks) {
            Subject::new(&algorithm.rules, job)?;
        }
        Draft::new(file)?;
        let deadline = self.experiment.timeout.and_then(|time| Instant::now().checked_add(time));
        Ok(Certifier { file, limits: Limits { deadline, ..self.experiment.limits } })
    }
}

impl Certifier<'_> {
    /// Saves a certificate for each task if every property holds within its bounds, and says
    /// whether they all do.
    pub fn save(&self, results: &Results<Part>) -> Result<bool, Error> {
        if !results.is_whole() || !results.answers().all(Part::holds_within_bounds) {
            return Ok(false);
        }
        let certificates = results.entries().zip(results.answers()).map(|(entry, part)| {
            let subject = Subject::new(&entry.rules, &part.job)?;
            certificate::find(&subject, part.verdict != Verdict::Holds, part.states, self.limits)
        });
        file::save(self.file, certificates.collect::<Result<_, _>>()?).map(|()| true)
    }
}

/// Confirms the certificates in a file against the algorithms of a catalog.
pub(crate) fn verify(catalog: &Catalog, path: &Path) -> Result<Vec<Verification>, Error> {
    let with_rules = |saved: Certificate| {
        Ok::<_, Error>((catalog.restore(&saved.algorithm, &saved.params)?.rules, saved))
    };
    let in_file = |error| match error {
        Error::Input(why) => Error::Input(format!("cannot verify {}: {why}", path.display())),
        other => other,
    };
    let certificates = Result::from_iter(file::load(path)?.into_iter().map(with_rules));
    let verified = certificates.and_then(|all| certificate::verify(all, &Checker::find()?));
    verified.map_err(in_file)
}
