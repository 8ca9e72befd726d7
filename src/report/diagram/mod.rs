//! A run as a space-time diagram in SVG: a lane for each node, and a row for each step.

mod canvas;
mod graph;
mod mark;
mod messages;

use super::markup::{file_head, file_text};
use crate::network::{Orientation, Scenario};
use crate::protocol::Role;
use crate::system::Action;
use crate::trace::{Effects, Run};
use canvas::{COLUMN, Canvas, GAP, LINE, Layer, MARGIN, width_of};
use mark::{Ink, Mark};
use maud::Markup;
use messages::Messages;

const ROW: f64 = 26.0;
/// Enough for a lane's name, up to "node 99".
const NARROWEST_LANE: f64 = 56.0;
/// The lanes are named again after so many rows, so that their names are always in sight.
const PAGE: usize = 16;

/// What a diagram says beside the run itself.
pub(crate) struct Captions<'a> {
    pub title: &'a str,
    /// Written in red, under the title.
    pub verdict: &'a str,
    /// For a run without end, how many steps come before its loop.
    pub stem: Option<usize>,
    pub layout: Layout,
}

/// Where a diagram is shown.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Layout {
    /// On a page, with lanes that are wide enough for their labels.
    Wide,
    /// On a phone's page, where long labels are shortened so that all lanes are in sight.
    Narrow,
    /// As a file, which stays legible when it is shrunk to a phone or a paper's column. It lists its
    /// steps in words below the lanes.
    File,
}

/// How a node is, and from what height on.
#[derive(Clone, Copy)]
struct Lane {
    role: Role,
    /// That it is down or paused, if it is.
    trouble: Option<Mark>,
    since: f64,
}

struct Diagram<'a> {
    canvas: Canvas,
    lanes: Vec<Lane>,
    messages: Messages<'a>,
    /// The nodes that are cut off from the rest, and from what height on.
    partition: Option<(&'a [u32], f64)>,
}

impl<'a> Diagram<'a> {
    /// Heads the lanes of `network`, and starts them.
    fn new(canvas: Canvas, network: &Scenario, services: &[u32]) -> Self {
        let lane = |node| {
            let trouble = network.dead.contains(&node).then_some(Mark::Down);
            Lane { role: Role::Undecided, trouble, since: 0.0 }
        };
        let (lanes, messages) =
            ((0..network.n as u32).map(lane).collect(), Messages::new(network.unreliable));
        let mut diagram = Self { canvas, lanes, messages, partition: None };
        if let Some(graph) = network.graph() {
            graph::draw(&mut diagram.canvas, graph);
        }
        diagram.name_lanes();
        diagram.canvas.y += if network.identities().is_empty() { 0.0 } else { LINE };
        for (node, identity) in (0..).zip(network.identities()) {
            diagram.canvas.centre(node, Ink::Quiet, &format!("id {identity}"));
        }
        diagram.canvas.y += if services.is_empty() { 0.0 } else { LINE };
        services.iter().for_each(|&node| diagram.canvas.centre(node, Ink::Violet, "service"));
        if let Orientation::Swapped(seats) = &network.orientation {
            diagram.canvas.y += if seats.is_empty() { 0.0 } else { LINE };
            seats.iter().for_each(|&node| diagram.canvas.centre(node, Ink::Violet, "swapped"));
        }
        diagram.canvas.y += 14.0;
        diagram.lanes.iter_mut().for_each(|lane| lane.since = diagram.canvas.y);
        diagram
    }

    fn n(&self) -> u32 {
        self.lanes.len() as u32
    }

    /// Draws a node's lane down to the present row, where it may change.
    fn lane(&mut self, node: u32) -> &mut Lane {
        let (lane, [x, y]) = (&mut self.lanes[node as usize], self.canvas.at(node));
        let role = (lane.trouble != Some(Mark::Down)).then(|| lane.role.into());
        for mark in lane.trouble.into_iter().chain(role).filter(|_| lane.since < y) {
            let path = format!("M{x:.1} {:.1}V{y:.1}", lane.since);
            self.canvas.add(Layer::Lanes, mark, mark.along(&path));
        }
        lane.since = y;
        lane
    }

    fn name_lanes(&mut self) {
        (0..self.n())
            .for_each(|node| self.canvas.centre(node, Ink::Plain, &format!("node {node}")));
    }

    /// Ends the partition, if there is one: one side is tinted, with walls where it meets the other.
    fn heal(&mut self) {
        let (Some((group, top)), n) = (self.partition.take(), self.n()) else { return };
        let (canvas, mark) = (&mut self.canvas, Mark::Partition);
        for neighbours in group.chunk_by(|a, b| a + 1 == *b) {
            let seats = [neighbours[0], neighbours[neighbours.len() - 1] + 1];
            let [left, right] = seats.map(|seat| canvas.at(seat)[0] - canvas.lane / 2.0);
            canvas.add(Layer::Tints, mark, mark.behind([left, top], [right, canvas.y]));
            for (_, x) in
                seats.into_iter().zip([left, right]).filter(|(seat, _)| (1..n).contains(seat))
            {
                canvas.add(
                    Layer::Lanes,
                    mark,
                    mark.along(&format!("M{x:.1} {top:.1}V{:.1}", canvas.y)),
                );
            }
        }
    }

    fn effects(&mut self, effects: &'a Effects) {
        for sent in &effects.sends {
            self.messages.send(&self.canvas, sent, self.n());
        }
        for change in &effects.roles {
            self.lane(change.node).role = change.role;
        }
    }

    fn event(&mut self, node: u32, mark: Mark, label: &str) {
        let point = self.canvas.at(node);
        self.canvas.mark(mark, point);
        if label != "()" {
            self.canvas.label(point[0], true, mark.ink(), label);
        }
    }

    /// An event that leaves a node in some `trouble`, or in none.
    fn change(&mut self, node: u32, mark: Mark, label: &str, trouble: Option<Mark>) {
        self.event(node, mark, label);
        self.lane(node).trouble = trouble;
    }

    fn action(&mut self, action: &'a Action) {
        let (Self { canvas, messages, .. }, down) = (&mut *self, Some(Mark::Down));
        match *action {
            Action::Receive { node, from, ref message } => {
                messages.receive(canvas, (node, from), message)
            }
            Action::Lose { node, from, ref message }
            | Action::Miss { node, from, ref message, .. } => {
                messages.lose(canvas, (node, from), message)
            }
            Action::Duplicate { node, from, ref message } => {
                messages.duplicate(canvas, (node, from), message)
            }
            Action::Reorder { node, from, position, to, .. } => {
                messages.reorder(canvas, (node, from), [position, to])
            }
            Action::Delay { node, from, ref message } => {
                messages.delay(canvas, (node, from), message)
            }
            Action::Toss { node, ref option } => self.event(node, Mark::Toss, option),
            Action::Timeout { node, ref timer } => self.event(node, Mark::Timer, timer),
            Action::Crash { node } => self.change(node, Mark::Crash, "crashes", down),
            Action::Down { node } => self.change(node, Mark::Crash, "goes down", down),
            Action::Wipe { node } => self.change(node, Mark::Crash, "loses its storage", down),
            Action::Input { node, ref message } => self.event(node, Mark::Input, message),
            Action::Cut { from, to, one_way } | Action::Repair { from, to, one_way } => {
                let arrow = if one_way { "→" } else { "↔" };
                let (mark, verb) = match action {
                    Action::Cut { .. } => (Mark::LinkFails, "fails"),
                    _ => (Mark::LinkWorks, "works"),
                };
                canvas.mark(mark, canvas.at(to));
                self.event(from, mark, &format!("link {from} {arrow} {to} {verb}"));
            }
            Action::Isolate { node } => self.event(node, Mark::LinkFails, "isolated"),
            Action::Reconnect { node } => self.event(node, Mark::LinkWorks, "reconnected"),
            Action::Wait => canvas.label(canvas.left, true, Ink::Fault, "the deadline has passed"),
            Action::Abort { node, ref during, ref unsaved, .. } => {
                self.action(during);
                self.canvas.y += LINE;
                let label = if unsaved.is_some() { "before it saves" } else { "before a send" };
                self.change(node, Mark::Crash, label, down);
            }
            Action::Start { node } => self.change(node, Mark::Start, "starts", None),
            Action::Back { node, .. } => self.change(node, Mark::Start, "comes back", None),
            Action::Pause { node } => self.change(node, Mark::Paused, "pauses", Some(Mark::Paused)),
            Action::Resume { node } => self.change(node, Mark::Start, "resumes", None),
            Action::Partition { ref group } => {
                canvas.label(canvas.left, true, Ink::Violet, "a partition begins");
                self.heal();
                self.partition = Some((group, self.canvas.y));
            }
            Action::Heal => {
                canvas.label(canvas.left, true, Ink::Violet, "it heals");
                self.heal();
            }
            Action::Step { ref beep, ref missed, ref phantom } => {
                for (seats, mark) in
                    [(beep, Mark::Beep), (missed, Mark::Missed), (phantom, Mark::Phantom)]
                {
                    seats.iter().for_each(|&node| canvas.mark(mark, canvas.at(node)));
                }
            }
        }
    }

    /// Ends each lane with how its node is, and with its name if the run `is_long`.
    fn finish(mut self, services: &[u32], is_long: bool) -> Canvas {
        std::mem::take(&mut self.messages).finish(&mut self.canvas, ROW);
        self.canvas.y += ROW;
        self.heal();
        let lanes = Vec::from_iter((0..self.n()).map(|node| (node, *self.lane(node))));
        self.canvas.y += 12.0;
        if is_long {
            self.name_lanes();
            self.canvas.y += LINE;
        }
        for &(node, Lane { role, .. }) in &lanes {
            match services.contains(&node) {
                true => self.canvas.centre(node, Ink::Violet, "service"),
                false => self.canvas.centre(node, Mark::from(role).ink(), role.word()),
            }
        }
        let troubles =
            Vec::from_iter(lanes.iter().filter_map(|&(node, lane)| Some((node, lane.trouble?))));
        self.canvas.y += if troubles.is_empty() { 0.0 } else { LINE };
        troubles
            .into_iter()
            .for_each(|(node, trouble)| self.canvas.centre(node, trouble.ink(), trouble.meaning()));
        self.canvas
    }
}

impl Run {
    /// The width of a lane: enough for a label on one side or the other, where that is not absurd.
    fn lane_width(&self, n: u32) -> f64 {
        let sent = self.steps.iter().flat_map(|step| &step.effects.sends).chain(&self.start.sends);
        let widest =
            sent.map(|sent| width_of(&sent.message)).fold(0.0, f64::max).min(40.0 * COLUMN);
        let share = f64::from(n / 2) + 0.5;
        ((widest + GAP) / share).max(300.0 / f64::from(n)).max(84.0).ceil()
    }

    /// The diagram of a run that was recorded on `network`.
    pub fn diagram(&self, network: &Scenario, captions: &Captions) -> String {
        // Where the columns of step numbers and of times end.
        let numbers = MARGIN + width_of(&self.steps.len().to_string());
        let last_pip = self.steps.last().and_then(|step| step.at);
        let times = numbers + last_pip.map_or(0.0, |pip| width_of(&format!("  t={pip}")));
        let (left, n) = (times + 10.0, network.n as u32);
        let room = match captions.layout {
            Layout::Wide => f64::INFINITY,
            Layout::Narrow => 350.0,
            Layout::File => 440.0,
        };
        let fitting = ((room - left - MARGIN) / f64::from(n)).floor().max(NARROWEST_LANE);
        let mut canvas = Canvas::new(left, self.lane_width(n).min(fitting), n);
        let width = canvas.right + MARGIN;
        for (ink, text) in [(Ink::Plain, captions.title), (Ink::Fault, captions.verdict)] {
            canvas.y += if text.is_empty() { 0.0 } else { LINE };
            canvas.paragraph([MARGIN, width - MARGIN], ink, text);
        }
        canvas.y += ROW;
        let mut diagram = Diagram::new(canvas, network, &self.services);
        diagram.effects(&self.start);
        // A dead node never runs, so it does not have the role that it would start with.
        network.dead.iter().for_each(|&node| diagram.lane(node).role = Role::Undecided);

        let (mut loop_top, mut now) = (None, None);
        for (before, step) in self.steps.iter().enumerate() {
            if before > 0 && before % PAGE == 0 {
                diagram.canvas.y += ROW;
                diagram.name_lanes();
            }
            diagram.canvas.y += ROW;
            loop_top = loop_top
                .or((captions.stem == Some(before)).then_some(diagram.canvas.y - ROW / 2.0));
            if let Some(pip) = step.at.filter(|&pip| now.replace(pip) != Some(pip)) {
                diagram.canvas.rule(ROW / 2.0);
                diagram.canvas.flush_right(times, Ink::Quiet, &format!("t={pip}"));
            }
            let ink = if step.action.is_fault() { Ink::Fault } else { Ink::Plain };
            diagram.canvas.flush_right(numbers, ink, &(before + 1).to_string());
            diagram.action(&step.action);
            diagram.effects(&step.effects);
        }
        if let Some(top) = loop_top {
            let tint = Mark::Loop.behind([0.0, top], [width, diagram.canvas.y + ROW / 2.0]);
            diagram.canvas.add(Layer::Tints, Mark::Loop, tint);
        }
        let mut canvas = diagram.finish(&self.services, self.steps.len() > PAGE / 2);
        canvas.key(width);
        if captions.layout != Layout::File {
            return file_text(canvas.finish(captions.title, width, Markup::default()));
        }
        canvas.y += LINE;
        for (number, step) in (1..).zip(&self.steps) {
            let ink = if step.action.is_fault() { Ink::Fault } else { Ink::Plain };
            canvas.y += LINE + 3.0;
            canvas.flush_right(numbers + COLUMN, ink, &format!("{number}."));
            canvas.paragraph([numbers + 2.0 * COLUMN, width - MARGIN], ink, &step.words());
        }
        file_text(canvas.finish(captions.title, width, file_head(width)))
    }
}
