//! The growth classes, and the terms that each is fitted with.

use super::term::{Term, UNIT};
use crate::compact::sort_by;
use serde::Serialize;
use std::fmt;

/// How a cost grows with the number of nodes, from the slowest to the fastest.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(into = "String")]
#[non_exhaustive]
pub enum Growth {
    /// `1`
    Constant,
    /// `log n`
    Log,
    /// `log^2 n`
    LogSquared,
    /// `sqrt n`
    Sqrt,
    /// `n`
    Linear,
    /// `n log n`
    NLog,
    /// `n log^2 n`
    NLogSquared,
    /// `n^2`
    Quadratic,
    /// A [class that the user added](crate::Estimation::class); [`Fit::class`](crate::Fit::class)
    /// gives its name. It is not ordered by growth relative to the others.
    Own,
}

const PER_N: Term = Term::new(-2, 0);
const LOG_PER_N: Term = Term::new(-2, 1);
const PER_ROOT: Term = Term::new(-1, 0);
const ONE: Term = Term::ONE;
const LOG: Term = Term::new(0, 1);
const LOG2: Term = Term::new(0, 2);
const ROOT: Term = Term::new(1, 0);
const N: Term = Term::new(2, 0);
const N_LOG: Term = Term::new(2, 1);
const N_LOG2: Term = Term::new(2, 2);
const N2: Term = Term::new(4, 0);

/// One of the usual classes or a user's, known by its leading term. The order is that of growth.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(into = "String")]
pub(crate) struct Class(pub Term);

impl Growth {
    pub(crate) const ALL: [Self; 8] = [
        Self::Constant,
        Self::Log,
        Self::LogSquared,
        Self::Sqrt,
        Self::Linear,
        Self::NLog,
        Self::NLogSquared,
        Self::Quadratic,
    ];

    pub(crate) fn leading(self) -> Term {
        self.terms().0[0]
    }

    /// The leading term and those that a cost of this class is likely to have; and further ones
    /// that it may have.
    fn terms(self) -> (&'static [Term], &'static [Term]) {
        match self {
            Self::Constant | Self::Own => (&[ONE, PER_N], &[LOG_PER_N, PER_ROOT]),
            Self::Log => (&[LOG, ONE, PER_N], &[LOG_PER_N, PER_ROOT]),
            Self::LogSquared => (&[LOG2, LOG, ONE], &[PER_N, PER_ROOT]),
            Self::Sqrt => (&[ROOT, ONE], &[LOG, LOG2]),
            Self::Linear => (&[N, ONE], &[LOG, LOG2, ROOT]),
            Self::NLog => (&[N_LOG, N, ONE], &[LOG, ROOT]),
            Self::NLogSquared => (&[N_LOG2, N_LOG, N], &[ONE, ROOT]),
            Self::Quadratic => (&[N2, N], &[ONE, N_LOG, N_LOG2]),
        }
    }
}

impl Class {
    /// The usual classes and the user's `own`, from the slowest to the fastest.
    pub fn all(own: &[Self]) -> Vec<Self> {
        let mut all = [&Growth::ALL.map(Self::from), own].concat();
        sort_by(&mut all, Ord::cmp);
        all.dedup();
        all
    }

    pub fn growth(self) -> Growth {
        Growth::ALL.into_iter().find(|growth| growth.leading() == self.0).unwrap_or(Growth::Own)
    }

    /// The leading term, then those that a cost of this class is likely to have.
    pub(super) fn usual(self) -> Vec<Term> {
        if self.growth() != Growth::Own {
            return self.growth().terms().0.to_vec();
        }
        // What comes of writing cn for n in the innermost logarithm.
        let next = match self.0 {
            Term { loglogs: 0, logs: 0, .. } => ONE,
            Term { loglogs: 0, logs, .. } => Term { logs: logs - UNIT, ..self.0 },
            Term { loglogs, .. } => Term { loglogs: loglogs - UNIT, ..self.0 },
        };
        let mut terms = vec![self.0, next, ONE];
        terms.dedup();
        terms
    }

    /// How many of those no fit can do without: ln 2n is ln n and a constant.
    pub(super) fn needed(self) -> usize {
        match self.growth() {
            Growth::Own => 1 + usize::from((self.0.logs, self.0.loglogs) != (0, 0)),
            _ => 1 + (self.0.logs / UNIT) as usize,
        }
    }

    /// The further terms that it may have. For a user's class they are the next slower powers.
    pub(super) fn possible(self) -> Vec<Term> {
        if self.growth() != Growth::Own {
            return self.growth().terms().1.to_vec();
        }
        let (usual, slower) = (self.usual(), [N2, N_LOG, N, ROOT, LOG, PER_ROOT, PER_N]);
        slower
            .into_iter()
            .filter(|term| term.power < self.0.power && !usual.contains(term))
            .take(2)
            .collect()
    }
}

impl From<Growth> for Class {
    fn from(growth: Growth) -> Self {
        Self(growth.leading())
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0.to_string().replace("ln", "log"))
    }
}

impl From<Class> for String {
    fn from(class: Class) -> Self {
        class.to_string()
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if *self == Self::Own { f.pad("own") } else { Class::from(*self).fmt(f) }
    }
}

impl From<Growth> for String {
    fn from(growth: Growth) -> Self {
        growth.to_string()
    }
}
