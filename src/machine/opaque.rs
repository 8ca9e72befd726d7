//! A foreign message or stored value, compared by how it prints.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

trait Printable: Any + Debug + Send + Sync {}

impl<T: Any + Debug + Send + Sync> Printable for T {}

struct Printed<T: ?Sized> {
    /// A simulation seldom needs it.
    text: OnceLock<Box<str>>,
    value: T,
}

/// A [`Machine`](crate::Machine)'s message, as [`View::in_flight`](crate::View::in_flight) gives it.
#[derive(Clone)]
pub struct Opaque(Arc<Printed<dyn Printable>>);

impl Opaque {
    pub(super) fn new(value: impl Any + Debug + Send + Sync) -> Self {
        Self(Arc::new(Printed { text: OnceLock::new(), value }))
    }

    /// The message itself, if `T` is the machine's `Msg`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        (&self.0.value as &dyn Any).downcast_ref()
    }

    fn text(&self) -> &str {
        self.0.text.get_or_init(|| format!("{:?}", &self.0.value).into())
    }
}

impl Debug for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.text() == other.text()
    }
}

impl Eq for Opaque {}

impl Hash for Opaque {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text().hash(hasher);
    }
}

impl Ord for Opaque {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text().cmp(other.text())
    }
}

impl PartialOrd for Opaque {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
