//! A queue of events by time, whose cost for an event does not depend on how many there are.

const DIGIT: u32 = 6;
const SLOTS: usize = 1 << DIGIT;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT) as usize;

/// A hierarchical timing wheel. An item lies at the level of the highest base-64 digit in which its
/// time differs from `now`, so items of one time always share a slot, and keep their order.
pub(super) struct Wheel<T> {
    now: u64,
    slots: Vec<Vec<(u64, T)>>,
    /// For each level, a bit for each slot that is not empty.
    filled: [u64; LEVELS],
    len: usize,
}

impl<T> Wheel<T> {
    pub fn new() -> Self {
        Self { now: 0, slots: Vec::new(), filled: [0; LEVELS], len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The items, in the order in which they will be taken.
    pub fn sorted(&self) -> impl Iterator<Item = &T> {
        let mut items: Vec<_> = self.slots.iter().flatten().collect();
        items.sort_by_cached_key(|item| item.0);
        items.into_iter().map(|item| &item.1)
    }

    pub fn last_time(&self) -> Option<u64> {
        self.slots.iter().flatten().map(|item| item.0).max()
    }

    /// Empties the wheel and turns it back to time 0.
    pub fn reset(&mut self) {
        if self.len > 0 {
            *self = Self::new();
        }
        self.now = 0;
    }

    /// Adds an item, no earlier than the last time that was taken.
    pub fn push(&mut self, time: u64, item: T) {
        if self.slots.is_empty() {
            self.slots.resize_with(LEVELS * SLOTS, Vec::new);
        }
        self.place(time, item);
        self.len += 1;
    }

    #[inline]
    fn place(&mut self, time: u64, item: T) {
        let level = ((time ^ self.now) | 1).ilog2() / DIGIT;
        let slot = (time >> (level * DIGIT)) as usize % SLOTS;
        self.filled[level as usize] |= 1 << slot;
        self.slots[level as usize * SLOTS + slot].push((time, item));
    }

    /// Moves the earliest items to `due` and returns their time, unless that is after `limit`.
    pub fn take(&mut self, limit: u64, due: &mut Vec<T>) -> Option<u64> {
        let level = self.filled.iter().position(|&slots| slots != 0)?;
        let slot = self.filled[level].trailing_zeros();
        let (at, shift) = (level * SLOTS + slot as usize, level as u32 * DIGIT);
        let opens = (self.now >> shift & !(SLOTS as u64 - 1) | u64::from(slot)) << shift;
        if opens > limit {
            return None;
        }
        let mut items = std::mem::take(&mut self.slots[at]);
        let earliest = items.iter().map(|item| item.0).min()?;
        self.filled[level] &= !(1 << slot);
        self.now = earliest.min(limit);
        for (time, item) in items.drain(..) {
            if time == self.now {
                due.push(item);
                self.len -= 1;
            } else {
                self.place(time, item);
            }
        }
        // Every slot would otherwise keep the room that the busiest moment needed.
        if items.capacity() <= 1024 {
            self.slots[at] = items;
        }
        (earliest <= limit).then_some(earliest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::rng::Rng;
    use std::collections::BTreeMap;

    #[test]
    fn the_wheel_agrees_with_a_sorted_map() {
        let (mut rng, mut wheel) = (Rng::new(1, "wheel", 0, 0), Wheel::new());
        for bits in [1, 6, 7, 13, 30, 48] {
            let (mut map, mut now) = (BTreeMap::<u64, Vec<u32>>::new(), 0);
            let soon = |rng: &mut Rng| {
                let bits = rng.between(0, bits);
                rng.between(1, 1 << bits)
            };
            wheel.reset();
            for item in 0..5000 {
                if rng.chance(0.6) {
                    let time = now + soon(&mut rng);
                    wheel.push(time, item);
                    map.entry(time).or_default().push(item);
                    continue;
                }
                let (limit, mut due) = (now + soon(&mut rng), Vec::new());
                let expected = map.first_entry().filter(|entry| *entry.key() <= limit);
                let taken = wheel.take(limit, &mut due).map(|time| (time, due));
                assert_eq!(taken, expected.map(|entry| entry.remove_entry()));
                now = taken.map_or(limit, |taken| taken.0);
            }
            assert_eq!(wheel.len(), map.values().map(Vec::len).sum::<usize>());
        }
    }
}
