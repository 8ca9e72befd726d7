//! The arrows of a diagram.

use super::canvas::{Canvas, Layer};
use super::mark::{Ink, Mark, Point, arrowhead};
use crate::protocol::Side;
use crate::report::text::counted;
use crate::system::{Origin, Sent};
use indexmap::IndexMap;

/// A message on its way.
#[derive(Clone)]
struct Flight<'a> {
    sent: &'a Sent,
    /// As far as it has been drawn.
    from: Point,
    is_rightward: bool,
    /// Whether it has yet to leave by one edge of the diagram and come in by the other.
    crosses_seam: bool,
    has_arrived: bool,
}

impl Flight<'_> {
    /// Where something that happens to it short of its receiver is drawn.
    fn short_of_receiver(&self, canvas: &Canvas) -> Point {
        let ([x, y], distance) = (canvas.at(self.sent.node), 0.3 * canvas.lane.min(110.0));
        [if self.is_rightward { x - distance } else { x + distance }, y]
    }

    /// Draws it on as far as `to`. Returns the point from which it comes there.
    fn advance(&mut self, canvas: &mut Canvas, mark: Mark, to: Point) -> Point {
        let step = |verb: &str, [x, y]: Point| format!("{verb}{x:.1} {y:.1}");
        let [x, y] = std::mem::replace(&mut self.from, to);
        let (last, rest) = if std::mem::take(&mut self.crosses_seam) {
            let [exit, entry] = match self.is_rightward {
                true => [canvas.right, canvas.left],
                false => [canvas.left, canvas.right],
            };
            let (before, after) = ((exit - x).abs(), (to[0] - entry).abs());
            let height = y + (to[1] - y) * before / (before + after);
            [exit, entry].into_iter().for_each(|edge| canvas.mark(Mark::Seam, [edge, height]));
            ([entry, height], step("L", [exit, height]) + &step("M", [entry, height]) + "L")
        } else if x == to[0] {
            let bow = [x - 50.0, y.midpoint(to[1])];
            (bow, step("Q", bow) + " ")
        } else {
            ([x, y], "L".to_owned())
        };
        canvas.add(Layer::Arrows, mark, mark.along(&(step("M", [x, y]) + &step(&rest, to))));
        last
    }

    /// Marks the point that it has come to, with `words`.
    fn label(&self, canvas: &mut Canvas, mark: Mark, words: &str) {
        canvas.mark(mark, self.from);
        canvas.label(self.from[0], self.is_rightward == (mark == Mark::Message), mark.ink(), words);
    }
}

/// The messages on their way, in the order of their channels.
#[derive(Default)]
pub(super) struct Messages<'a> {
    flights: Vec<Flight<'a>>,
    /// Whether a message stays in the network when it arrives, and so may arrive again.
    are_kept: bool,
}

/// A channel: its receiver, and where it comes from.
pub(super) type Channel = (u32, Origin);

impl<'a> Messages<'a> {
    pub fn new(are_kept: bool) -> Self {
        Self { flights: Vec::new(), are_kept }
    }

    pub fn send(&mut self, canvas: &Canvas, sent: &'a Sent, n: u32) {
        if self.are_kept && self.flights.iter().any(|flight| flight.sent == sent) {
            return;
        }
        let Sent { sender, node, .. } = *sent;
        let (is_rightward, crosses_seam) = match sent.from {
            Origin::Node(_) => (sender <= node, false),
            // Only in a ring of one or two do the seats leave the way open.
            Origin::Side(side) if n <= 2 => {
                (side == Side::Left, sender == node || (side == Side::Left) == (sender > node))
            }
            Origin::Side(_) => ((sender + 1) % n == node, sender.abs_diff(node) > 1),
        };
        self.flights.push(Flight {
            sent,
            from: canvas.at(sender),
            is_rightward,
            crosses_seam,
            has_arrived: false,
        });
    }

    /// Where the messages of one channel are, from its head.
    fn places(&self, channel: Channel) -> Vec<usize> {
        (0..self.flights.len())
            .filter(|&at| (self.flights[at].sent.node, self.flights[at].sent.from) == channel)
            .collect()
    }

    /// A message that prints in another order each time, as a set may, is taken to be the first.
    fn find(&self, channel: Channel, message: &str) -> Option<usize> {
        let places = self.places(channel);
        places
            .iter()
            .find(|&&at| self.flights[at].sent.message == message)
            .or(places.first())
            .copied()
    }

    /// Takes out a message whose way ends now.
    fn take(&mut self, channel: Channel, message: &str) -> Option<Flight<'a>> {
        let at = self.find(channel, message)?;
        self.flights[at].has_arrived = true;
        Some(if self.are_kept { self.flights[at].clone() } else { self.flights.remove(at) })
    }

    pub fn receive(&mut self, canvas: &mut Canvas, channel: Channel, message: &str) {
        let Some(mut flight) = self.take(channel, message) else { return };
        let last = flight.advance(canvas, Mark::Message, canvas.at(channel.0));
        canvas.add(Layer::Marks, Mark::Message, arrowhead(last, flight.from));
        flight.label(canvas, Mark::Message, message);
    }

    pub fn lose(&mut self, canvas: &mut Canvas, channel: Channel, message: &str) {
        let Some(mut flight) = self.take(channel, message) else { return };
        flight.advance(canvas, Mark::Lost, flight.short_of_receiver(canvas));
        flight.label(canvas, Mark::Lost, &format!("lost: {message}"));
    }

    fn tamper(&mut self, canvas: &mut Canvas, at: usize, how: &str) {
        let flight = &mut self.flights[at];
        flight.advance(canvas, Mark::Message, flight.short_of_receiver(canvas));
        flight.label(canvas, Mark::Tampered, &format!("{how}: {}", flight.sent.message));
    }

    pub fn duplicate(&mut self, canvas: &mut Canvas, channel: Channel, message: &str) {
        let Some(at) = self.find(channel, message) else { return };
        self.tamper(canvas, at, "copied");
        self.flights.insert(at, self.flights[at].clone());
    }

    pub fn delay(&mut self, canvas: &mut Canvas, channel: Channel, message: &str) {
        self.find(channel, message).into_iter().for_each(|at| self.tamper(canvas, at, "held back"));
    }

    pub fn reorder(&mut self, canvas: &mut Canvas, channel: Channel, positions: [u32; 2]) {
        let places = self.places(channel);
        let [Some(&from), Some(&to)] = positions.map(|at| places.get(at as usize)) else { return };
        self.tamper(canvas, from, "moved");
        let flight = self.flights.remove(from);
        self.flights.insert(to, flight);
    }

    /// Draws the latest of those that were never received, a row for each that a node sent.
    pub fn finish(self, canvas: &mut Canvas, row: f64) {
        const MAX_ROWS: usize = 8;
        let mut rows = IndexMap::<_, Vec<_>>::new();
        for flight in self.flights.into_iter().filter(|flight| !flight.has_arrived) {
            rows.entry((flight.sent.sender, &flight.sent.message)).or_default().push(flight);
        }
        let older: usize =
            rows.drain(..rows.len().saturating_sub(MAX_ROWS)).map(|row| row.1.len()).sum();
        for ((_, message), mut flights) in rows {
            canvas.y += row;
            for flight in &mut flights {
                flight.advance(canvas, Mark::Unreceived, flight.short_of_receiver(canvas));
                canvas.mark(Mark::Unreceived, flight.from);
            }
            canvas.label(flights[0].from[0], !flights[0].is_rightward, Ink::Quiet, message);
        }
        if older > 0 {
            canvas.y += row;
            let words = format!("and {}", counted(older as u64, "older message"));
            canvas.label(canvas.left, true, Ink::Quiet, &words);
        }
    }
}
