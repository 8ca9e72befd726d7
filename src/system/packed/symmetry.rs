//! Checks that a search covers the images of its arrangement, so that no verdict rests on a false claim.
//!
//! For each rotation, reflection or automorphism, every handler call that the search made is made again
//! in the image of its seat, and must do the image of what it did. By induction on its length, every run
//! of an image arrangement is then the image of a run that was searched. A reduced search is enough for
//! that, as it makes every handler call that the full one makes.

use super::tables::{Call, Effect, Tables};
use crate::meter::Meter;
use crate::network::{Cause, Link, Symmetry, Wiring};
use crate::protocol::Seat;
use rustc_hash::{FxHashMap, FxHashSet};
use stateright::actor::Id;

/// A permutation of the seats that keeps the links.
#[derive(Clone, Copy)]
struct Image<'a> {
    wiring: Wiring,
    seats: &'a [u32],
    /// Whether it reflects a ring.
    flipped: bool,
}

impl Image<'_> {
    fn node(self, node: u32) -> u32 {
        self.seats[node as usize]
    }

    fn link(self, link: Link) -> Link {
        let node = self.node(link.node);
        if self.wiring.topology.is_ring() {
            return Link { node, port: link.port ^ u32::from(self.flipped) };
        }
        let sender = self.node(self.wiring.sender(link));
        self.wiring.link(sender, Id::from(node as usize)).expect("it is a seat")
    }
}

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
            let image = Image { wiring, seats: &Vec::from_iter((0..n).map(moved)), flipped };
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
            let image = Image { wiring: Wiring::of(made.seats[0]), seats, flipped: false };
            let local = meter.allows(0).map_or(Err(0), |()| self.covers(image, &made)).err()?;
            let seat = self.local(local).seat.index;
            Some((&seats[..], (seat, image.node(seat))))
        };
        automorphisms.iter().filter_map(conflict).collect()
    }

    fn made(&self) -> Made {
        let mut made = Made { seats: self.seats().collect(), calls: FxHashMap::default() };
        made.seats.sort_by_key(|seat| (seat.index, seat.identity, seat.initiator, seat.swapped));
        for &(local, call) in self.calls().iter().filter(|(_, call)| !matches!(call, Call::Coin(_)))
        {
            made.calls.entry(local).or_default().push(call);
        }
        made
    }

    /// Fails with a local state that behaves otherwise than its image.
    fn covers(&mut self, image: Image, made: &Made) -> Result<(), u32> {
        let mut follow = |pairing| self.follow(image, pairing, made);
        follow(Pairing::InOrder).or_else(|_| follow(Pairing::Reversed))
    }

    /// Walks pairs of a local state and its image.
    fn follow(&mut self, image: Image, pairing: Pairing, made: &Made) -> Result<(), u32> {
        let (mut seen, mut pairs) = (FxHashSet::default(), Vec::new());
        for &seat in &made.seats {
            let own = self.starts_at(seat);
            let other = self.start(Seat { index: image.node(seat.index), ..seat }).ok();
            pairs.extend(self.matched(image, Some(own), other).ok_or(own.local)?);
        }
        while let Some((local, twin)) = pairs.pop() {
            if !seen.insert((local, twin)) {
                continue;
            }
            let node = self.local(local).seat.index;
            for &call in made.calls.get(&local).into_iter().flatten() {
                let mirrored = match call {
                    Call::Message { port, message } => {
                        Call::Message { port: image.link(Link { node, port }).port, message }
                    }
                    other => other,
                };
                let (own, other) = (self.call(local, call).ok(), self.call(twin, mirrored).ok());
                pairs.extend(self.matched(image, own, other).ok_or(local)?);
            }
            // A reflection may rename a coin's options, so they are matched by what they do.
            let mut unmatched: Vec<_> = (0..self.brief(twin).options).collect();
            if pairing == Pairing::Reversed {
                unmatched.reverse();
            }
            for option in 0..self.brief(local).options {
                let own = self.call(local, Call::Coin(option)).ok();
                let found = unmatched.iter().enumerate().find_map(|(at, &candidate)| {
                    let weight = |local, option: u32| self.local(local).coin[option as usize].1;
                    (weight(local, option) == weight(twin, candidate)).then_some(())?;
                    let other = self.call(twin, Call::Coin(candidate)).ok();
                    Some((at, self.matched(image, own, other)?))
                });
                let (at, pair) = found.ok_or(local)?;
                unmatched.remove(at);
                pairs.extend(pair);
            }
        }
        Ok(())
    }

    fn starts_at(&mut self, seat: Seat) -> Effect {
        self.start(seat).expect("the seat has been started before")
    }

    /// The two next local states, and those of going down before each save, if one effect is the image of the other.
    fn matched(
        &self,
        image: Image,
        own: Option<Effect>,
        other: Option<Effect>,
    ) -> Option<Vec<(u32, u32)>> {
        let (own, other) = (own?, other?);
        let outward = |effect: Effect| {
            let local = self.local(effect.local);
            let status = &local.status;
            let counts = (local.coin.len(), effect.aborts);
            (
                status.role,
                status.finished,
                &status.beyond,
                status.service,
                counts,
                self.timers_of(effect),
            )
        };
        let (sent, echoed) = (&self.sends[Self::sends_of(own)], &self.sends[Self::sends_of(other)]);
        let alike_on = |&(link, _): &(Link, u32)| {
            let on = |link| move |send: &(Link, u32)| (send.0 == link).then_some(send.1);
            sent.iter().filter_map(on(link)).eq(echoed.iter().filter_map(on(image.link(link))))
        };
        let alike = outward(own) == outward(other)
            && sent.len() == echoed.len()
            && sent.iter().all(alike_on);
        let mut pairs = alike.then(|| vec![(own.local, other.local)])?;
        for (&own, &other) in self.aborts(own).iter().zip(self.aborts(other)) {
            pairs.extend(self.matched(image, Some(own), Some(other))?);
        }
        Some(pairs)
    }
}
