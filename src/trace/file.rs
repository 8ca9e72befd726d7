//! Traces on disk.

use super::Trace;
use crate::error::Error;
use crate::files;
use crate::protocol::Fault;
use crate::stored::{self, Content};
use crate::system::{Action, MAX_TRACED_NODES};
use std::path::Path;

impl Trace {
    pub fn load(path: &Path) -> Result<Self, Error> {
        Ok(stored::read::<Self>(path, Content::Trace)?.migrated())
    }

    /// Before format 3, only a restart struck inside the first `on_start`, and only before a save.
    /// Every other node had started before the first step.
    fn migrated(mut self) -> Self {
        let left = |fault| self.network.budget().left(fault) > 0;
        if self.format < 3 && (left(Fault::Crash) || left(Fault::Restart)) {
            let has_started = |&node: &u32| {
                let mut actions = self.run.steps.iter().map(|step| step.action.begun());
                match actions.find(|action| action.actor() == Some(node)) {
                    Some(first) => *first != Action::Start { node },
                    None => {
                        !left(Fault::Restart)
                            || self.run.start.sends.iter().any(|sent| sent.sender == node)
                    }
                }
            };
            let seats = 0..self.network.n.min(MAX_TRACED_NODES) as u32;
            self.network.started = seats.filter(has_started).collect();
        }
        self
    }

    /// Makes `folder` if need be, and refuses one that cannot be written.
    pub fn prepare(folder: &Path) -> Result<(), Error> {
        Ok(files::prepare(folder)?)
    }

    /// Saves the trace in a prepared `folder`, and returns its path.
    pub fn save(&self, folder: &Path) -> Result<String, Error> {
        let path = folder.join(self.file_name());
        stored::write(&path, self)?;
        Ok(path.to_string_lossy().into_owned())
    }

    /// A file name that differs between traces of different networks or parameters.
    pub fn file_name(&self) -> String {
        let network = stored::search::Arrangement::from(&self.network);
        let job = serde_json::to_vec(&(&self.params, network)).expect("it has text keys");
        let digest = job
            .iter()
            .fold(0x811c_9dc5u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        let name =
            format!("{}-n{}-{}-{:06x}", self.algorithm, self.network.n, self.property, digest >> 8);
        name.replace(|c: char| !c.is_alphanumeric(), "-").trim_start_matches('-').to_owned()
            + ".json"
    }
}
