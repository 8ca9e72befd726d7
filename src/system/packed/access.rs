//! Memoised work that several threads read, and that one thread adds to.

use crate::system::Stop;
use std::ops::Deref;

pub(crate) enum Access<'a, T> {
    Shared(&'a T),
    Exclusive(&'a mut T),
}

impl<T> Deref for Access<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match self {
            Self::Shared(whole) => whole,
            Self::Exclusive(whole) => whole,
        }
    }
}

impl<T> Access<'_, T> {
    /// The means to add what is missing, which a thread that shares the work does not have.
    #[inline]
    pub fn exclusive(&mut self) -> Result<&mut T, Stop> {
        match self {
            Self::Shared(_) => Err(Stop::Unknown),
            Self::Exclusive(whole) => Ok(whole),
        }
    }

    /// The same access to a part.
    #[inline(always)]
    pub fn part<U>(&mut self, read: fn(&T) -> &U, write: fn(&mut T) -> &mut U) -> Access<'_, U> {
        match self {
            Self::Shared(whole) => Access::Shared(read(whole)),
            Self::Exclusive(whole) => Access::Exclusive(write(whole)),
        }
    }
}
