//! Every arrangement of graph, identities, sides, initiators and start states, by number, so that
//! none is ever listed.

use super::{AbortPoints, Initiators, Orientation, Scenario, Shape, Symmetry};
use crate::protocol::{Graph, Identity, Rules};

/// The arrangements of one size. Counts stop at `u64::MAX`, which no search reaches.
pub(crate) struct Arrangements {
    base: Scenario,
    /// Whether the identities 1..=n are permuted, as opposed to fixed or absent.
    permuted: bool,
    /// Empty where there is no graph. Each has a stretch of numbers to itself.
    graphs: Vec<Graph>,
    orders: u64,
    /// The sets of nodes whose sides are swapped. A rotation or a reflection maps each to another.
    swaps: u64,
    subsets: u64,
    /// The start states that each node may have. A symmetry maps each combination to another too.
    start_states: u64,
    pub symmetry: Symmetry,
}

impl Arrangements {
    /// Those of an algorithm in a scenario.
    pub fn of(rules: &Rules, base: Scenario, symmetry: Symmetry) -> Self {
        let open = if base.start_states.is_empty() { rules.start_states(base.n) } else { 1 };
        Self { start_states: open.into(), ..Self::new(base, rules.is_named(), symmetry) }
    }

    /// Those of `base` where nodes have one start state. Its identities are permuted if `named` and
    /// it fixes none.
    pub fn new(base: Scenario, named: bool, symmetry: Symmetry) -> Self {
        let (n, permuted) = (base.n, named && base.ids.is_none());
        let symmetry = if permuted && n >= 3 && base.is_uniform() && base.start_states.is_empty() {
            symmetry
        } else {
            Symmetry::None
        };
        // The unit schedule breaks a tie between equal messages by their sides.
        // And a node that goes down between two sends has sent to one side first.
        let tells_sides = base.has_unit_schedule() || base.abort_points() == AbortPoints::All;
        let most = if tells_sides { Symmetry::Rotation } else { symmetry };
        let symmetry = symmetry.min(most);
        let orders = match symmetry {
            _ if !permuted => 1,
            Symmetry::None => factorial(n),
            Symmetry::Rotation => factorial(n - 1),
            Symmetry::RotationAndReflection => choose(n - 1, 2).saturating_mul(factorial(n - 3)),
        };
        let subsets =
            if let Initiators::Any(count) = base.initiators { choose(n, count) } else { 1 };
        let graphs = base.shape.as_ref().map(|shape| shape.graphs(n)).unwrap_or_default();
        let swappable = if base.orientation == Orientation::Any { n.min(64) as u32 } else { 0 };
        let swaps = 2u64.saturating_pow(swappable);
        Self { base, permuted, graphs, orders, swaps, subsets, start_states: 1, symmetry }
    }

    pub fn count(&self) -> u64 {
        let factors = [self.graphs.len().max(1) as u64, self.orders, self.swaps, self.subsets];
        factors.into_iter().fold(self.starts(), u64::saturating_mul)
    }

    /// The combinations of start states.
    pub fn starts(&self) -> u64 {
        self.start_states.saturating_pow(self.base.n.min(64) as u32)
    }

    pub fn get(&self, number: u64) -> Scenario {
        let mut scenario = self.base.clone();
        let (mut digits, number) = (number % self.starts(), number / self.starts());
        if self.start_states > 1 {
            scenario.start_states = vec![0; self.base.n as usize];
            for start in scenario.start_states.iter_mut().rev() {
                (*start, digits) =
                    ((digits % self.start_states) as u32, digits / self.start_states);
            }
        }
        let (swaps, rest) =
            (number / self.subsets % self.swaps, number / self.subsets / self.swaps);
        if let Some(graph) = self.graphs.get((rest / self.orders) as usize) {
            scenario.shape = Some(Shape::Given(graph.clone()));
        }
        if self.permuted {
            scenario.ids = Some(self.order(rest % self.orders));
        }
        if self.base.orientation == Orientation::Any {
            scenario.orientation =
                Orientation::Swapped((0..64).filter(|seat| swaps >> seat & 1 == 1).collect());
        }
        if let Initiators::Any(count) = self.base.initiators {
            scenario.initiators = Initiators::At(subset(count, number % self.subsets));
        }
        scenario
    }

    /// Under rotation the largest identity sits first; under reflection its right-hand neighbour
    /// is also larger than its left-hand one.
    fn order(&self, mut number: u64) -> Vec<Identity> {
        let n = self.base.n as usize;
        let mut ids: Vec<_> = (1..=n as Identity).rev().collect();
        let free = match self.symmetry {
            Symmetry::None => 0..n,
            Symmetry::Rotation => 1..n,
            Symmetry::RotationAndReflection => {
                let inner = factorial(n as u64 - 3);
                let pair = subset(2, number / inner);
                number %= inner;
                let left = ids.remove(1 + pair[1] as usize);
                ids[1..=1 + pair[0] as usize].rotate_right(1);
                ids.push(left);
                2..n - 1
            }
        };
        // Digits in the factorial base give the orders lexicographically. 21! exceeds any number.
        let (free, mut digits) = (&mut ids[free], [0; 21]);
        for (base, digit) in (1..).zip(&mut digits).take(free.len()) {
            (*digit, number) = ((number % base) as usize, number / base);
        }
        for (at, digit) in (0..free.len()).rev().zip(digits).rev() {
            (at..at + digit).rev().for_each(|seat| free.swap(seat, seat + 1));
        }
        ids
    }
}

fn factorial(n: u64) -> u64 {
    (2..=n.min(21)).fold(1, u64::saturating_mul)
}

fn choose(n: u64, k: u64) -> u64 {
    let Some(rest) = n.checked_sub(k) else { return 0 };
    let grow =
        |ways: u64, i: u64| u64::try_from(u128::from(ways) * u128::from(n - i) / u128::from(i + 1));
    (0..k.min(rest)).try_fold(1, grow).unwrap_or(u64::MAX)
}

/// The set of `size` seats that has this `number` in the combinatorial number system, rising.
fn subset(size: u64, mut number: u64) -> Vec<u32> {
    let mut seats = vec![0; size as usize];
    for k in (1..=size).rev() {
        let mut seat = k - 1;
        while choose(seat + 1, k) <= number {
            seat += 1;
        }
        number -= choose(seat, k);
        seats[k as usize - 1] = seat as u32;
    }
    seats
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn every_arrangement_is_the_image_of_exactly_one_that_is_searched() {
        let symmetries =
            [(Symmetry::None, 1), (Symmetry::Rotation, 5), (Symmetry::RotationAndReflection, 10)];
        for (symmetry, images) in symmetries {
            let all = Arrangements::new(
                Scenario { n: 5, initiators: Initiators::Any(2), ..Scenario::default() },
                true,
                symmetry,
            );
            let mut seen = BTreeSet::new();
            for scenario in (0..all.count()).map(|number| all.get(number)) {
                let seats = scenario.seats(crate::Topology::TwoWayRing);
                let mut ring: Vec<_> = seats.map(|seat| (seat.identity, seat.initiator)).collect();
                for image in 1..=images {
                    assert!(seen.insert(ring.clone()), "{ring:?} is covered twice");
                    ring.rotate_left(1);
                    if image == 5 {
                        ring.reverse();
                    }
                }
            }
            assert_eq!(seen.len(), 120 * 10);
        }
    }

    #[test]
    fn a_huge_ring_has_arrangements_without_a_list() {
        let base = Scenario { n: 1000, initiators: Initiators::Any(500), ..Scenario::default() };
        let all = Arrangements::new(base, true, Symmetry::RotationAndReflection);
        let scenario = all.get(all.count() - 1);
        assert_eq!(scenario.identities().iter().collect::<BTreeSet<_>>().len(), 1000);
        assert_eq!(
            scenario.seats(crate::Topology::TwoWayRing).filter(|seat| seat.initiator).count(),
            500
        );
    }
}
