//! A model's states, messages, timers and options with their types erased, so that the searches
//! are compiled once and not once for each algorithm.

use rustc_hash::FxBuildHasher;
use std::any::Any;
use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

trait Plain: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
    /// What a model is shown of it.
    fn face(&self) -> &dyn Any;
}

impl<T: Any + Debug + Hash + PartialEq + Send + Sync> Plain for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }

    fn face(&self) -> &dyn Any {
        self
    }
}

/// See [`Value::masked`].
struct Masked {
    face: Value,
    identity: Value,
}

impl Debug for Masked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.face.fmt(f)
    }
}

impl Plain for Masked {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| other.identity == self.identity)
    }

    fn feed(&self, hasher: &mut dyn Hasher) {
        self.identity.0.feed(hasher);
    }

    fn face(&self) -> &dyn Any {
        self.face.any()
    }
}

/// A value that can be compared, hashed and printed.
#[derive(Clone)]
pub(crate) struct Value(Arc<dyn Plain>);

impl Value {
    pub fn new(value: impl Any + Debug + Hash + PartialEq + Send + Sync) -> Self {
        Self(Arc::new(value))
    }

    pub fn get<T: Any>(&self) -> &T {
        self.any().downcast_ref().expect("a value goes back to the model that made it")
    }

    pub fn any(&self) -> &dyn Any {
        (*self.0).face()
    }

    /// A value that is compared by its `identity`, and that a model sees as `face`.
    pub fn masked(face: Self, identity: Self) -> Self {
        Self(Arc::new(Masked { face, identity }))
    }

    /// The identity of a [masked](Self::masked) value.
    pub fn identity<T: Any>(&self) -> &T {
        (&*self.0 as &dyn Any).downcast_ref::<Masked>().expect("it is masked").identity.get()
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0 as &dyn Any)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (*self.0).feed(hasher);
    }
}

/// A model's own order, with its ties broken.
///
/// The engines sort messages and timers to number them, and must all come to the same numbers. A
/// model's `Ord` may look at a priority alone, so values that it cannot tell apart are ordered by
/// their hashes, and failing that by how they print.
#[inline]
pub(crate) fn total_order<T: Debug + Hash + Ord>(a: &T, b: &T) -> Ordering {
    match a.cmp(b) {
        Ordering::Equal if a != b => {
            let by_hash = FxBuildHasher.hash_one(a).cmp(&FxBuildHasher.hash_one(b));
            by_hash.then_with(|| format!("{a:?}").cmp(&format!("{b:?}")))
        }
        order => order,
    }
}

/// A [`Value`] that can be ordered too, by [`total_order`].
#[derive(Clone)]
pub(crate) struct Token {
    value: Value,
    order: fn(&Value, &Value) -> Ordering,
    /// Whether it is a message that a `reorder` has held back. It may then arrive at any time, and
    /// keeps no other message waiting. Handlers cannot tell.
    pub is_late: bool,
}

impl Token {
    pub fn new<T: Any + Debug + Hash + Ord + Send + Sync>(value: T) -> Self {
        Self {
            value: Value::new(value),
            order: |a, b| total_order::<T>(a.get(), b.get()),
            is_late: false,
        }
    }

    /// The same message, held back.
    pub fn late(&self) -> Self {
        Self { is_late: true, ..self.clone() }
    }

    pub fn get<T: Any>(&self) -> &T {
        self.value.get()
    }

    pub fn any(&self) -> &dyn Any {
        self.value.any()
    }
}

impl Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && self.is_late == other.is_late
    }
}

impl Eq for Token {}

impl Hash for Token {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.value.hash(hasher);
    }
}

impl Ord for Token {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.order)(&self.value, &other.value).then(self.is_late.cmp(&other.is_late))
    }
}

impl PartialOrd for Token {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
