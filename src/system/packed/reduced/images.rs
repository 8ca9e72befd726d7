//! The images of a tuple of local states under the permutations of interchangeable seats.
//!
//! Neighbours whose swap changes nothing are twins, and share a label. The images are then the
//! arrangements of the labels, which are walked by reverse search (Avis and Fukuda): the parent of
//! an arrangement is that with its first descent undone.

use super::super::step::Layout;
use super::super::tables::Tables;
use super::symmetry::{Colouring, Symmetry};
use super::transposition::Transposition;

pub(super) struct Images<'a> {
    swaps: &'a [Transposition],
    /// For each swap, where its first seat stands in `labels`.
    places: Vec<usize>,
    /// Class by class, and rising at first.
    labels: Vec<usize>,
    /// At first the sorted one, which most tuples of an orbit share.
    pub image: Vec<u32>,
    /// The swaps that lead to it from the tuple.
    pub path: Vec<usize>,
}

impl<'a> Images<'a> {
    pub fn of(symmetry: &'a Symmetry, tables: &Tables, layout: &Layout, locals: &[u32]) -> Self {
        let (mut image, mut colouring) = (locals.to_vec(), Colouring::default());
        image.resize(layout.width(), 0);
        symmetry.sort(tables, &image, &mut colouring);
        image.truncate(layout.n);
        let (swaps, path) = (&symmetry.swaps[..], colouring.swaps);
        path.iter().for_each(|&swap| swaps[swap].permute_locals(&mut image));
        let (mut places, mut labels) = (Vec::new(), Vec::new());
        for class in &symmetry.classes {
            labels.push(labels.len());
            for swap in &swaps[places.len()..][..class.len() - 1] {
                let last = labels.len() - 1;
                labels.push(if swap.fixes(&image) { labels[last] } else { last + 1 });
                places.push(last);
            }
        }
        Self { swaps, places, labels, image, path }
    }

    /// Shows `is_it` each image until it accepts one, which then stays.
    pub fn find(&mut self, is_it: &mut dyn FnMut(&[u32]) -> bool) -> bool {
        if is_it(&self.image) {
            return true;
        }
        for swap in 0..self.swaps.len() {
            let (at, labels) = (self.places[swap], &self.labels);
            if labels[at] >= labels[at + 1] || at > 0 && labels[at - 1] > labels[at + 1] {
                continue;
            } else if !labels[..at].is_sorted() {
                break;
            }
            self.swap(swap);
            self.path.push(swap);
            if self.find(is_it) {
                return true;
            }
            self.path.pop();
            self.swap(swap);
        }
        false
    }

    #[inline]
    fn swap(&mut self, swap: usize) {
        self.labels.swap(self.places[swap], self.places[swap] + 1);
        self.swaps[swap].permute_locals(&mut self.image);
    }

    /// Every search that a test makes holds the walk to the closure under the swaps.
    #[cfg(test)]
    pub fn assert_whole(&mut self) {
        let (mut walked, mut unseen) = (std::collections::HashSet::new(), vec![self.image.clone()]);
        self.find(&mut |image| {
            walked.insert(image.to_vec());
            false
        });
        let mut closure = std::collections::HashSet::new();
        while let Some(image) = unseen.pop() {
            for swap in self.swaps.iter().filter(|_| !closure.contains(&image)) {
                unseen.push(image.clone());
                unseen.last_mut().into_iter().for_each(|locals| swap.permute_locals(locals));
            }
            closure.insert(image);
        }
        assert_eq!(walked, closure);
    }
}
