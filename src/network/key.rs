//! The test of a machine's key, which follows every search whose result rests on that key.

use super::Cause;
use crate::meter::{Limit, Limits, Meter};
use crate::protocol::{Actors, Family, Rules};

impl Rules {
    /// Tests the key on the calls that have been made with `n` nodes, if the algorithm is a machine.
    /// Tells how many outcomes were compared, or the limit that stopped the test. Without `limits`
    /// it compares no more, and only reports what those calls have shown.
    pub fn test_key(&self, n: u64, limits: Option<Limits>) -> Result<Result<u64, Limit>, Cause> {
        let Family::Actors(Actors { foreign: Some(machine), .. }) = &self.family else {
            return Ok(Ok(0));
        };
        let (meter, mut limit) = (limits.map(Meter::start), None);
        let compared = machine.test_key(n, &mut || {
            limit = meter.as_ref().and_then(|meter| meter.allows(0).err());
            meter.is_some() && limit.is_none()
        });
        let compared = compared.map_err(|what| Cause::Conflates(self.name, what))?;
        Ok(limit.map_or(Ok(compared), Err))
    }
}
