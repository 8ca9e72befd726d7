//! Sorting and collecting for code that runs seldom, where a short build matters more than speed.
//!
//! The standard library's stable sort is some 8 kB of code, and is compiled again for each closure.
//! So is the one inside each `collect` into a `BTreeMap`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

/// A stable sort, like `slice::sort_by`, of which only the moving of items is generic.
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (a, b) in sorting_swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

fn sorting_swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // An item from an earlier place has since been swapped away from there.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources.into_iter().enumerate().collect()
}

/// The map of these entries. Of two with one key, the later counts.
pub(crate) fn map_of<K: Ord, V>(entries: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(entries);
    map
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn the_sort_agrees_with_the_standard_one(mut items: Vec<(u8, u8)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0 % 8);
            super::sort_by_key(&mut items, |item| item.0 % 8);
            prop_assert_eq!(items, expected);
        }
    }
}
