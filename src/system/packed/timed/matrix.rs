//! Sets of clock readings, kept as difference-bound matrices (Dill, 1989).
//!
//! The variables are times. The first few are "now": one for all nodes, or one for each. Each of the
//! others is the time at which a clock started. Every bound is a whole number and is attained, so
//! the whole readings of a zone are just those that integer clocks reach, and the number of zones
//! does not depend on the unit of time.

use super::timeline::Window;
use crate::network::timing::FOR_EVER;

/// No bound. Twice this does not overflow.
pub(super) const NONE: i64 = i64::MAX / 4;

#[inline]
fn sum(a: i64, b: i64) -> i64 {
    if a == NONE || b == NONE { NONE } else { a + b }
}

impl Window {
    /// Its last pip as a bound.
    #[inline]
    pub(super) fn bound(self) -> i64 {
        if self.last == FOR_EVER { NONE } else { self.last as i64 }
    }
}

/// Row i and column j bound variable i minus variable j from above, as tightly as can be.
#[derive(Clone, Default)]
pub(super) struct Matrix {
    size: usize,
    bounds: Vec<i64>,
}

impl Matrix {
    /// That in which all of `size` variables are equal.
    pub fn zero(size: usize) -> Self {
        Self { size, bounds: vec![0; size * size] }
    }

    #[inline]
    pub fn get(&self, i: usize, j: usize) -> i64 {
        self.bounds[i * self.size + j]
    }

    #[inline]
    fn row(&self, i: usize) -> &[i64] {
        &self.bounds[i * self.size..][..self.size]
    }

    /// Whether variable `a` minus variable `b` can be at most `bound`.
    #[inline]
    pub fn allows(&self, a: usize, b: usize, bound: i64) -> bool {
        sum(self.get(b, a), bound) >= 0
    }

    /// Keeps the part in which it is, and tells whether there is one.
    pub fn constrain(&mut self, a: usize, b: usize, bound: i64) -> bool {
        if !self.allows(a, b, bound) {
            return false;
        }
        for i in (0..self.size).filter(|_| bound < NONE) {
            let there = sum(self.get(i, a), bound);
            if there < self.get(i, b) {
                self.relax(i, b, there);
            }
        }
        true
    }

    /// Tightens row `i` by the way that reaches `over` at a `cost`.
    #[inline]
    fn relax(&mut self, i: usize, over: usize, cost: i64) {
        let rows = [i, over].map(|row| row * self.size..(row + 1) * self.size);
        // No cycle is negative, so a row has nothing to gain from itself.
        if let Ok([own, onward]) = self.bounds.get_disjoint_mut(rows) {
            for (bound, &rest) in own.iter_mut().zip(&*onward) {
                *bound = if rest == NONE { *bound } else { (cost + rest).min(*bound) };
            }
        }
    }

    /// Lets the variable `now` grow, for as long as it stays within each of the `limits`: a clock's
    /// variable, and the most by which it may pass that. It must be within them already.
    pub fn elapse(&mut self, now: usize, limits: impl Iterator<Item = (usize, i64)>) {
        self.bounds[now * self.size..][..self.size].fill(NONE);
        self.bounds[now * self.size + now] = 0;
        limits
            .filter(|&(_, limit)| limit < NONE)
            .for_each(|(clock, limit)| self.relax(now, clock, limit));
    }

    /// Becomes the least matrix that has every reading of this one and of the `other`.
    pub fn widen(&mut self, other: &Self) {
        self.bounds.iter_mut().zip(&other.bounds).for_each(|(own, &bound)| *own = bound.max(*own));
    }

    /// The matrix whose i-th variable equals the variable `sources[i]` of this one.
    pub fn select(&self, sources: &[usize]) -> Self {
        let mut bounds = Vec::with_capacity(sources.len() * sources.len());
        for row in sources.iter().map(|&i| self.row(i)) {
            bounds.extend(sources.iter().map(|&j| row[j]));
        }
        Self { size: sources.len(), bounds }
    }

    /// The part in which the first `nows` variables are equal, with one variable for them all.
    pub fn synchronised(&self, nows: usize) -> Option<Self> {
        let from_now = |j| (0..nows).map(|now| self.get(now, j)).min().unwrap_or(NONE);
        let to_now = |i: usize| self.row(i)[..nows].iter().copied().min().unwrap_or(NONE);
        if (0..nows).any(|now| to_now(now) < 0) {
            return None;
        }
        let size = self.size - nows + 1;
        let mut bounds = Vec::with_capacity(size * size);
        bounds.push(0);
        bounds.extend((nows..self.size).map(from_now));
        for i in nows..self.size {
            bounds.push(to_now(i));
            bounds.extend_from_slice(&self.row(i)[nows..]);
        }
        let mut global = Self { size, bounds };
        for i in (1..size).filter(|_| nows > 1) {
            if global.get(i, 0) < NONE {
                global.relax(i, 0, global.get(i, 0));
            }
        }
        Some(global)
    }

    /// About how many whole readings a synchronised matrix has, and no fewer.
    pub fn readings(&self, windows: &[Window]) -> f64 {
        let choices = |(i, window): (usize, &Window)| {
            let spread = (0..i).map(|j| sum(self.get(i, j), self.get(j, i))).min().unwrap_or(NONE);
            spread.min(window.extent() as i64) as f64 + 1.0
        };
        (1..).zip(windows).map(choices).product()
    }

    /// The same matrix in less memory.
    pub fn pack(&self) -> Packed {
        let largest =
            self.bounds.iter().filter(|&&bound| bound != NONE).map(|bound| bound.abs()).max();
        Packed::of(&self.bounds, largest.unwrap_or(0))
    }

    /// All of a synchronised matrix that [`Packed::covers`] reads. It has the same width for the
    /// same `windows`.
    pub fn pack_for_covering(&self, windows: &[Window]) -> Packed {
        let mut bounds = self.bounds.clone();
        for (i, row) in bounds.chunks_mut(self.size).enumerate() {
            let least = -upper(windows, i) - 1;
            for (j, bound) in row.iter_mut().enumerate() {
                *bound = (*bound).min(lower(windows, j)).max(least);
            }
        }
        Packed::of(
            &bounds,
            windows.iter().map(|window| window.extent() as i64 + 1).max().unwrap_or(1),
        )
    }
}

/// The reading from which a variable's clock may fall due, and the last at which it still must.
#[inline]
fn lower(windows: &[Window], variable: usize) -> i64 {
    variable.checked_sub(1).map_or(0, |clock| windows[clock].first as i64)
}

#[inline]
fn upper(windows: &[Window], variable: usize) -> i64 {
    let last = variable.checked_sub(1).map_or(0, |clock| windows[clock].last);
    if last == FOR_EVER { -1 } else { last as i64 }
}

/// A matrix in the narrowest integers that hold it. The largest of them stands for no bound.
pub(super) enum Packed {
    I8(Box<[i8]>),
    I16(Box<[i16]>),
    I32(Box<[i32]>),
    I64(Box<[i64]>),
}

impl Packed {
    fn of(bounds: &[i64], largest: i64) -> Self {
        let within = |max: i64| bounds.iter().map(move |&bound| bound.min(max));
        match largest {
            ..0x7f => Self::I8(within(i8::MAX.into()).map(|bound| bound as i8).collect()),
            0x7f..0x7fff => Self::I16(within(i16::MAX.into()).map(|bound| bound as i16).collect()),
            0x7fff..0x7fff_ffff => {
                Self::I32(within(i32::MAX.into()).map(|bound| bound as i32).collect())
            }
            _ => Self::I64(bounds.into()),
        }
    }

    pub fn unpack(&self) -> Matrix {
        fn widen<T: Copy + Into<i64> + PartialEq>(bounds: &[T], none: T) -> Vec<i64> {
            bounds.iter().map(|&bound| if bound == none { NONE } else { bound.into() }).collect()
        }
        let bounds = match self {
            Self::I8(bounds) => widen(bounds, i8::MAX),
            Self::I16(bounds) => widen(bounds, i16::MAX),
            Self::I32(bounds) => widen(bounds, i32::MAX),
            Self::I64(bounds) => bounds.to_vec(),
        };
        Matrix { size: bounds.len().isqrt(), bounds }
    }

    /// Whether each reading of `other` can do no more than some reading of this zone.
    ///
    /// A clock may be larger here once it is past its last pip there, and smaller as long as it has
    /// reached its first. This is the test for lower and upper bounds of Herbreteau, Srivathsan and
    /// Walukiewicz (2012), for whole numbers. It leaves finitely many zones without widening any.
    pub fn covers(&self, other: &Self, windows: &[Window]) -> bool {
        fn covers<T: Copy + Into<i64> + Ord>(large: &[T], small: &[T], windows: &[Window]) -> bool {
            let size = windows.len() + 1;
            large.chunks_exact(size).zip(small.chunks_exact(size)).enumerate().all(
                |(i, (large, small))| {
                    let least = -small[0].into();
                    let suffices = |(j, (&large, &small)): (usize, (&T, &T))| {
                        small <= large || least + large.into() >= lower(windows, j)
                    };
                    least > upper(windows, i) || large.iter().zip(small).enumerate().all(suffices)
                },
            )
        }
        match (self, other) {
            (Self::I8(large), Self::I8(small)) => covers(large, small, windows),
            (Self::I16(large), Self::I16(small)) => covers(large, small, windows),
            (Self::I32(large), Self::I32(small)) => covers(large, small, windows),
            (Self::I64(large), Self::I64(small)) => covers(large, small, windows),
            _ => false,
        }
    }
}
