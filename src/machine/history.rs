//! The inputs that a machine has had since it booted, from which it can be built again.

use super::object::{Event, Object, Purpose};
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// A list that shares its earlier inputs with the histories that it grew from.
#[derive(Clone, Default)]
pub(super) struct History(Option<Arc<Link>>);

struct Link {
    before: History,
    event: Event,
    /// That of all the inputs so far.
    hash: u64,
}

impl Drop for Link {
    /// A long history would overflow the stack if each link dropped the next.
    fn drop(&mut self) {
        let mut next = self.before.0.take();
        while let Some(mut link) = next.and_then(Arc::into_inner) {
            next = link.before.0.take();
        }
    }
}

impl History {
    /// The same with one more input.
    pub fn then(&self, event: Event) -> Self {
        let hash = FxBuildHasher.hash_one((self, &event));
        Self(Some(Arc::new(Link { before: self.clone(), event, hash })))
    }

    /// From the last to the first.
    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.0.as_deref(), |link| link.before.0.as_deref())
    }

    /// From the boot on.
    pub fn events(&self) -> Vec<&Event> {
        let mut events = Vec::from_iter(self.links().map(|link| &link.event));
        events.reverse();
        events
    }

    /// Gives every input to an `object` that has had none.
    pub fn replay(&self, mut object: Box<dyn Object>) -> Box<dyn Object> {
        self.events().into_iter().for_each(|event| drop(object.feed(event, Purpose::Replay)));
        object
    }

    fn digest(&self) -> u64 {
        self.0.as_ref().map_or(0, |link| link.hash)
    }
}

impl PartialEq for History {
    fn eq(&self, other: &Self) -> bool {
        let (mut own, mut others) = (self.links(), other.links());
        loop {
            match (own.next(), others.next()) {
                (None, None) => return true,
                (Some(a), Some(b)) if std::ptr::eq(a, b) => return true,
                (Some(a), Some(b)) if a.hash == b.hash && a.event == b.event => {}
                _ => return false,
            }
        }
    }
}

impl Eq for History {}

impl Hash for History {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest().hash(hasher);
    }
}
