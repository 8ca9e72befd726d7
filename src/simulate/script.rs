//! Events that happen in a long run at given times.

use crate::network::Life;
use std::fmt;

/// The nodes that a scripted event is about, which are picked when it happens.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Target {
    Seat(u32),
    /// The serving leader that was elected last.
    Leader,
    /// One of the nodes to which the event can happen, of those that neither lead nor are services.
    Follower,
    /// One of the nodes to which the event can happen.
    Random,
    /// All of those.
    All,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Incident {
    /// A node is put in this state. One that is wiped restarts at once, unless it is down.
    Fail(Life, Target),
    /// A node that is in this state takes steps again.
    Recover(Life, Target),
    /// All of a node's links are cut.
    Isolate(Target),
    /// The link from one node to another is cut, and unless `is_one_way` the link back too.
    Cut { from: Target, to: Target, is_one_way: bool },
    /// A node is given the input of this name.
    Input(String, Target),
    /// Every partition, isolation and cut ends, except the cuts that last for the whole run.
    Heal,
}

/// An incident, and the pip at whose start it happens.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Scripted(pub u64, pub Incident);

impl Target {
    pub const NAMED: [(&str, Self); 4] = [
        ("leader", Self::Leader),
        ("follower", Self::Follower),
        ("random", Self::Random),
        ("all", Self::All),
    ];
}

impl Incident {
    /// Those that happen to one node, by name.
    pub fn on_node(target: Target) -> [(&'static str, Self); 7] {
        [
            ("crash", Self::Fail(Life::Crashed, target)),
            ("down", Self::Fail(Life::Down, target)),
            ("up", Self::Recover(Life::Down, target)),
            ("wipe", Self::Fail(Life::Wiped, target)),
            ("pause", Self::Fail(Life::Paused, target)),
            ("resume", Self::Recover(Life::Paused, target)),
            ("isolate", Self::Isolate(target)),
        ]
    }

    /// The seats that it names.
    pub fn seats(&self) -> impl Iterator<Item = u32> {
        let targets = match *self {
            Self::Fail(_, who)
            | Self::Recover(_, who)
            | Self::Isolate(who)
            | Self::Input(_, who) => vec![who],
            Self::Cut { from, to, .. } => vec![from, to],
            Self::Heal => Vec::new(),
        };
        targets
            .into_iter()
            .filter_map(|who| if let Target::Seat(seat) = who { Some(seat) } else { None })
    }

    /// The name of the input that it gives, if it gives one.
    pub fn input(&self) -> Option<&String> {
        if let Self::Input(name, _) = self { Some(name) } else { None }
    }
}

/// The name of a message's variant, from the message as `Debug` prints it: `Transfer` for `Transfer(2)`.
pub(super) fn variant(printed: &str) -> &str {
    printed.split(['(', '{']).next().filter(|name| !name.is_empty()).unwrap_or(printed).trim()
}

/// Whether a script's `name` stands for an input, which is `printed` by `Debug`. It may give the
/// variant or the whole value, and only letters and digits count: `disk-hangs` names `DiskHangs(3)`.
pub(super) fn names_input(name: &str, printed: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    [variant(printed), printed].map(letters).contains(&letters(name))
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Seat(seat) => seat.fmt(f),
            _ => Self::NAMED
                .iter()
                .filter(|(_, target)| target == self)
                .try_for_each(|(name, _)| name.fmt(f)),
        }
    }
}

/// As files hold it: `2000:crash=leader`.
impl fmt::Display for Scripted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(pip, incident) = self;
        match incident {
            Incident::Heal => write!(f, "{pip}:heal"),
            Incident::Cut { from, to, is_one_way: true } => write!(f, "{pip}:cut={from}-to-{to}"),
            Incident::Cut { from, to, .. } => write!(f, "{pip}:cut={from}-{to}"),
            Incident::Input(name, who) => write!(f, "{pip}:input={name}@{who}"),
            Incident::Fail(_, who) | Incident::Recover(_, who) | Incident::Isolate(who) => {
                let mut names =
                    Incident::on_node(*who).into_iter().filter(|(_, own)| own == incident);
                names.try_for_each(|(name, _)| write!(f, "{pip}:{name}={who}"))
            }
        }
    }
}
