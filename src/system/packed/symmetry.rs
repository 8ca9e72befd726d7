//! Checks that a search covers the images of its arrangement, so that no verdict rests on a false claim.
//!
//! Each rotation, reflection or automorphism is put to the test of [`Permutation`], with the same
//! messages and timers on both sides. A reduced search is enough for that, as it makes every handler
//! call that the full one makes.

use super::permutation::{Correspondence, Permutation};
use super::tables::{Call, Tables};
use crate::meter::Meter;
use crate::network::{Cause, Input, Link, Symmetry, Wiring};
use crate::protocol::Seat;
use rustc_hash::{FxHashMap, FxHashSet};

/// The seats that a search has started, and its calls in each local state but for the coins.
struct Made {
    seats: Vec<Seat>,
    calls: FxHashMap<u32, Vec<Call>>,
}

/// How to pair options of a coin that differ only in what the node does later, as when it draws a
/// side and keeps it. Any pairing that works to the end is a proof.
#[derive(Clone, Copy, PartialEq)]
enum Pairing {
    InOrder,
    Reversed,
}

impl Tables {
    /// Tells how the model breaks `symmetry`, or tells equal values apart, if it does in any call
    /// made so far.
    pub fn verify(&mut self, algorithm: &'static str, symmetry: Symmetry) -> Result<(), Cause> {
        self.test_aliases().map_err(|what| Cause::Conflates(algorithm, what))?;
        let Some(made) = (symmetry != Symmetry::None).then(|| self.made()) else { return Ok(()) };
        let Some(wiring @ Wiring { n, .. }) = made.seats.first().copied().map(Wiring::of) else {
            return Ok(());
        };
        for number in 1..if symmetry == Symmetry::Rotation { n } else { 2 * n } {
            let flipped = number >= n;
            let moved = |node| (if flipped { n - node } else { node } + number) % n;
            let image =
                &Permutation { wiring, seats: (0..n).map(moved).collect(), reflects: flipped };
            self.covers(image, &made).map_err(|local| {
                let (state, seat) =
                    (format!("{:?}", self.local(local).status.state), self.local(local).seat.index);
                let image = image.node(seat);
                Cause::Asymmetric { algorithm, n, state, seat, image, mirrored: flipped }
            })?;
        }
        Ok(())
    }

    /// The `automorphisms` whose images the calls so far do not cover, each with a seat in which a
    /// node behaves otherwise than in its image. None is covered once the meter has stopped.
    pub fn conflicts<'a>(
        &mut self,
        automorphisms: &'a [Vec<u32>],
        meter: &Meter,
    ) -> Vec<(&'a [u32], (u32, u32))> {
        let made = self.made();
        let conflict = |seats: &'a Vec<u32>| {
            let image = &Permutation {
                wiring: Wiring::of(made.seats[0]),
                seats: seats.clone(),
                reflects: false,
            };
            let local = meter.allows(0).map_or(Err(0), |()| self.covers(image, &made)).err()?;
            let seat = self.local(local).seat.index;
            Some((&seats[..], (seat, image.node(seat))))
        };
        automorphisms.iter().filter_map(conflict).collect()
    }

    fn made(&self) -> Made {
        let mut made = Made { seats: self.seats().collect(), calls: FxHashMap::default() };
        made.seats.sort_by_key(|seat| (seat.index, seat.identity, seat.initiator, seat.swapped));
        for &(local, call) in
            self.calls().iter().filter(|(_, call)| !matches!(call, Call::Handle(Input::Coin(_))))
        {
            made.calls.entry(local).or_default().push(call);
        }
        made
    }

    /// Fails with a local state that behaves otherwise than its image.
    fn covers(&mut self, image: &Permutation, made: &Made) -> Result<(), u32> {
        let mut follow = |pairing| self.follow(image, pairing, made);
        follow(Pairing::InOrder).or_else(|_| follow(Pairing::Reversed))
    }

    /// Walks pairs of a local state and its image.
    fn follow(&mut self, image: &Permutation, pairing: Pairing, made: &Made) -> Result<(), u32> {
        let is_literal = |found: &Correspondence| {
            found.has_same_timers && found.messages.iter().all(|(own, other)| own == other)
        };
        let (mut seen, mut pairs) = (FxHashSet::default(), Vec::new());
        for &seat in &made.seats {
            let own = self.start(seat).expect("the seat has been started before");
            let other = self.start(Seat { index: image.node(seat.index), ..seat }).ok();
            let found = other.and_then(|other| image.correspondence(self, own, other));
            pairs.extend(found.filter(is_literal).ok_or(own.local)?.locals);
        }
        while let Some((local, twin)) = pairs.pop() {
            if !seen.insert((local, twin)) {
                continue;
            }
            let node = self.local(local).seat.index;
            // A reflection may rename a coin's options, so they are matched by what they do.
            let mut unmatched = Vec::from_iter(0..self.brief(twin).options);
            if pairing == Pairing::Reversed {
                unmatched.reverse();
            }
            let draw = |option| Call::Handle(Input::Coin(option));
            let coins = (0..self.brief(local).options).map(draw);
            for call in made.calls.get(&local).into_iter().flatten().copied().chain(coins) {
                let weight = |local, option: u32| self.local(local).coin[option as usize].1;
                let candidates = match call {
                    Call::Handle(Input::Message { port, message }) => {
                        let port = image.link(Link { node, port }).port;
                        vec![Call::Handle(Input::Message { port, message })]
                    }
                    Call::Handle(Input::Coin(own)) => {
                        let is_as_likely = |&other: &u32| weight(twin, other) == weight(local, own);
                        unmatched.iter().copied().filter(is_as_likely).map(draw).collect()
                    }
                    other => vec![other],
                };
                let own = self.call(local, call).map_err(|_| local)?;
                let (matched, found) =
                    image.find_image(self, own, (twin, candidates), is_literal).ok_or(local)?;
                unmatched.retain(|&option| draw(option) != matched);
                pairs.extend(found.locals);
            }
        }
        Ok(())
    }
}
