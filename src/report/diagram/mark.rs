//! Each mark of a diagram: how it looks, and what the key says of it.

use crate::protocol::Role;
use crate::report::markup::px;
use maud::{Markup, html};

pub(super) type Point = [f64; 2];

/// A colour. Its class lets a dark page choose another.
#[derive(Clone, Copy)]
pub(super) enum Ink {
    Plain,
    Quiet,
    Message,
    Fault,
    Gold,
    Violet,
}

impl Ink {
    /// Gives this colour to all in `shapes` that asks for the current one.
    pub fn paint(self, shapes: Markup) -> Markup {
        let (class, colour) = match self {
            Self::Plain => ("ink", "#1f2933"),
            Self::Quiet => ("quiet", "#5c6875"),
            Self::Message => ("message", "#1565c0"),
            Self::Fault => ("fault", "#c62828"),
            Self::Violet => ("violet", "#7b3fb5"),
            Self::Gold => ("gold", "#8f5f00"),
        };
        html! { g class=(class) color=(colour) { (shapes) } }
    }
}

/// In the order of the key.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Mark {
    Edge,
    Undecided,
    Subordinate,
    Leader,
    Down,
    Paused,
    Partition,
    Message,
    Unreceived,
    Seam,
    Toss,
    Timer,
    Input,
    LinkFails,
    LinkWorks,
    Beep,
    Missed,
    Phantom,
    Lost,
    Tampered,
    Crash,
    Start,
    Loop,
}

impl From<Role> for Mark {
    fn from(role: Role) -> Self {
        match role {
            Role::Undecided => Self::Undecided,
            Role::Subordinate => Self::Subordinate,
            Role::Leader => Self::Leader,
        }
    }
}

impl Mark {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Edge => "edge of the graph",
            Self::Undecided => "undecided",
            Self::Subordinate => "subordinate",
            Self::Leader => "leader",
            Self::Down => "down",
            Self::Paused => "paused",
            Self::Partition => "cut off",
            Self::Start => "starts or resumes",
            Self::Message => "message",
            Self::Unreceived => "not received",
            Self::Seam => "round the ring",
            Self::Toss => "coin",
            Self::Timer => "timer fires",
            Self::Input => "input from outside",
            Self::LinkFails => "link fails",
            Self::LinkWorks => "link works again",
            Self::Beep => "beep",
            Self::Missed => "misses a beep",
            Self::Phantom => "phantom beep",
            Self::Lost => "message lost",
            Self::Tampered => "copied or reordered",
            Self::Crash => "node fails",
            Self::Loop => "repeats for ever",
        }
    }

    pub fn ink(self) -> Ink {
        match self {
            Self::Undecided | Self::Subordinate | Self::Unreceived => Ink::Quiet,
            Self::Leader => Ink::Gold,
            Self::Message | Self::Seam | Self::Beep => Ink::Message,
            Self::Edge | Self::Toss | Self::Timer | Self::Start => Ink::Plain,
            Self::Paused | Self::Partition | Self::LinkFails | Self::LinkWorks | Self::Input => {
                Ink::Violet
            }
            _ => Ink::Fault,
        }
    }

    /// The mark as a line along `path`.
    pub fn along(self, path: &str) -> Markup {
        let (width, dashes, opacity) = match self {
            Self::Leader => (8.0, None, 1.0),
            Self::Subordinate => (2.0, Some("2 4"), 0.8),
            Self::Undecided => (1.5, None, 0.6),
            Self::Down => (16.0, Some("3 3"), 0.4),
            Self::Paused => (20.0, None, 0.35),
            Self::Partition => (2.5, Some("8 4"), 1.0),
            Self::Unreceived => (1.0, Some("2 3"), 0.8),
            Self::Lost => (1.4, Some("5 3"), 1.0),
            _ => (1.4, None, 1.0),
        };
        let stroke = if self == Self::Leader { "#e69f00" } else { "currentColor" };
        self.ink().paint(html! {
            path d=(path) fill="none" stroke=(stroke) stroke-width=(width) stroke-dasharray=[dashes]
                opacity=(opacity) {}
        })
    }

    /// The mark as a tint behind a rectangle.
    pub fn behind(self, [left, top]: Point, [right, bottom]: Point) -> Markup {
        self.ink().paint(html! {
            rect x=(px(left)) y=(px(top)) width=(px(right - left)) height=(px(bottom - top))
                fill="currentColor" opacity="0.13" {}
        })
    }

    /// The mark at one point.
    pub fn at(self, [x, y]: Point) -> Markup {
        let hollow = |radius: f64| html! { circle.paper r=(radius) fill="#fff" {} };
        let shape = html! {
            @match self {
                Self::Toss => path.paper d="M0-6.5l6.5 6.5l-6.5 6.5l-6.5-6.5z" fill="#fff" {},
                Self::Timer => { (hollow(7.5)) path d="M0-4.5V0H4" {} },
                Self::Input => path d="M-16 0H-2M-7-5l5 5l-5 5" stroke-width="2.5" {},
                Self::LinkFails => { (hollow(8.0)) path d="M-8 0h4M8 0h-4M-2 5l4-10" {} },
                Self::LinkWorks => { (hollow(8.0)) path d="M-8 0h16" {} },
                Self::Beep => { circle r="3.5" fill="currentColor" {} circle r="7.5" {} },
                Self::Missed => { circle r="11" {} path d="M-8 8L8-8" {} },
                Self::Phantom => circle r="11" stroke-dasharray="3 3" {},
                Self::Lost => path d="M-5-5L5 5M5-5L-5 5" stroke-width="2.5" {},
                Self::Crash => { (hollow(9.0)) path d="M-5-5L5 5M5-5L-5 5" stroke-width="2.5" {} },
                Self::Start => path.paper d="M-7-5h14l-7 12z" fill="#fff" {},
                Self::Paused => path d="M-3-6v12M3-6v12" stroke-width="3" {},
                Self::Tampered => path d="M-4-4h8v8h-8z" fill="currentColor" {},
                Self::Seam => path d="M-1.5-6v12M1.5-6v12" {},
                Self::Unreceived => (hollow(3.0)),
                _ => circle r="2.5" fill="currentColor" {},
            }
        };
        self.ink().paint(html! {
            g transform=(format!("translate({x:.1} {y:.1})")) fill="none" stroke="currentColor" stroke-width="1.6" { (shape) }
        })
    }

    /// The mark as the key shows it.
    pub fn sample(self, [x, y]: Point) -> Markup {
        match self {
            Self::Undecided | Self::Subordinate | Self::Leader | Self::Down | Self::Paused => {
                self.along(&format!("M{x:.1} {:.1}v20", y - 10.0))
            }
            Self::Message => html! {
                (self.along(&format!("M{:.1} {y:.1}h22", x - 12.0))) (arrowhead([x, y], [x + 15.0, y]))
            },
            Self::Unreceived => html! {
                (self.along(&format!("M{:.1} {y:.1}h20", x - 12.0))) (self.at([x + 8.0, y]))
            },
            Self::Edge => self.along(&format!("M{:.1} {:.1}a11 10 0 0 1 22 0", x - 11.0, y + 5.0)),
            Self::Loop | Self::Partition => self.behind([x - 11.0, y - 9.0], [x + 11.0, y + 9.0]),
            _ => self.at([x, y]),
        }
    }
}

/// The head of an arrow that comes from one point, just short of another.
pub(super) fn arrowhead(from: Point, [x, y]: Point) -> Markup {
    let degrees = libm::atan2(y - from[1], x - from[0]).to_degrees();
    Ink::Message.paint(html! {
        path.head d="M-2 0l-9-4v8z" transform=(format!("translate({x:.1} {y:.1}) rotate({degrees:.0})")) {}
    })
}
