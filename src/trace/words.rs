//! A run in the algorithm's words.

use super::{Change, Effects, Step};
use crate::network::Unit;
use crate::protocol::{Role, Side};
use crate::system::{Action, Origin, Sent};
use std::collections::BTreeSet;

/// "a", "a and b", or "a, b and c".
pub(crate) fn joined(items: impl IntoIterator<Item: ToString>) -> String {
    match &Vec::from_iter(items.into_iter().map(|item| item.to_string()))[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        alone => alone.concat(),
    }
}

/// "node 2 beeps", or "nodes 0 to 3 and 5 beep".
fn nodes(seats: &[u32], one: &str, many: &str) -> String {
    let stretch = |seats: &[u32]| match seats {
        [first, _, _, .., last] => vec![format!("{first} to {last}")],
        _ => seats.iter().map(u32::to_string).collect(),
    };
    let stretches: Vec<_> =
        seats.chunk_by(|a, b| a.checked_add(1) == Some(*b)).flat_map(stretch).collect();
    match seats {
        [] => String::new(),
        [only] => format!("node {only} {one}"),
        _ => format!("nodes {} {many}", joined(&stretches)),
    }
}

/// "sends <3> to the left and the right, then <!> to the right", if anything is sent.
fn sends(sent: &[Sent]) -> Option<String> {
    let target = |sent: &Sent| match sent.from {
        Origin::Side(side) => Origin::Side(Side::opposite(side)).to_string(),
        Origin::Node(_) => Origin::Node(sent.node).to_string(),
    };
    let alike =
        |sent: &[Sent]| format!("{} to {}", sent[0].message, joined(sent.iter().map(target)));
    let parts: Vec<_> = sent.chunk_by(|a, b| a.message == b.message).map(alike).collect();
    (!parts.is_empty()).then(|| format!("sends {}", parts.join(", then ")))
}

impl Role {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Undecided => "undecided",
            Self::Leader => "leader",
            Self::Subordinate => "subordinate",
        }
    }
}

/// Who takes each role, when several nodes may.
fn decisions(roles: &[Change]) -> impl Iterator<Item = String> {
    let takers = |role: Role| {
        let seats: Vec<_> =
            roles.iter().filter(|change| change.role == role).map(|change| change.node).collect();
        let plural = if role == Role::Undecided { "" } else { "s" };
        nodes(
            &seats,
            &format!("becomes {}", role.word()),
            &format!("become {}{plural}", role.word()),
        )
    };
    [Role::Leader, Role::Subordinate, Role::Undecided].into_iter().map(takers)
}

fn clauses(parts: impl Iterator<Item = String>) -> String {
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

impl Effects {
    /// What the nodes do as they start, which may be nothing. The `dead` ones do nothing.
    pub fn opening(&self, dead: &BTreeSet<u32>) -> String {
        let roles = Vec::from_iter(
            self.roles.iter().copied().filter(|change| !dead.contains(&change.node)),
        );
        let by_sender = self.sends.chunk_by(|a, b| a.sender == b.sender);
        let senders =
            by_sender.filter_map(|sent| Some(format!("node {} {}", sent[0].sender, sends(sent)?)));
        clauses(senders.chain(decisions(&roles)).chain(self.panic_words()))
    }

    fn panic_words(&self) -> Option<String> {
        self.panic.as_ref().map(|panic| format!("node {} panics: {}", panic.node, panic.message))
    }
}

impl Step {
    /// Its line in a list of steps, with its time in a column of this `width`.
    pub fn line(&self, number: usize, unit: Unit, width: usize) -> String {
        let time = self.at.map(|at| format!("{}, ", unit.at(at, width)));
        format!("  {number:>5}  {}{}", time.unwrap_or_default(), self.words())
    }

    /// As in "node 2 receives <3> from the left and becomes leader".
    pub fn words(&self) -> String {
        let Effects { sends: sent, roles, saves, panic } = &self.effects;
        let handles = |node: &u32, input: String| {
            if let Some(panic) = panic {
                return format!("node {node} {input} and panics: {}", panic.message);
            }
            let decides = roles.iter().map(|change| format!("becomes {}", change.role.word()));
            let deeds: Vec<_> = [input]
                .into_iter()
                .chain(decides)
                .chain(saves.iter().map(|storage| format!("saves {storage}")))
                .chain(sends(sent))
                .collect();
            format!("node {node} {}", joined(&deeds))
        };
        let on_way =
            |node, from, message| format!("{message}, on its way to node {node} from {from},");
        let link = |from, to, &one_way: &bool| match one_way {
            true => format!("the link from node {from} to node {to}"),
            false => format!("the link between nodes {from} and {to}"),
        };
        match &self.action {
            Action::Receive { node, from, message } => {
                handles(node, format!("receives {message} from {from}"))
            }
            Action::Input { node, message } => {
                handles(node, format!("is given the input {message}"))
            }
            Action::Toss { node, option } => handles(node, format!("draws {option}")),
            Action::Timeout { node, timer } if timer == "()" => {
                handles(node, "times out".to_owned())
            }
            Action::Timeout { node, timer } => handles(node, format!("times out on {timer}")),
            Action::Lose { node, from, message } => {
                format!("{} is lost", on_way(node, from, message))
            }
            Action::Duplicate { node, from, message } => {
                format!("{} is duplicated", on_way(node, from, message))
            }
            Action::Reorder { node, from, message, position, to } => {
                let (verb, others) = if to < position {
                    ("overtakes", position - to)
                } else {
                    ("falls behind", to - position)
                };
                format!(
                    "{} {verb} {others} other{}",
                    on_way(node, from, message),
                    if others == 1 { "" } else { "s" }
                )
            }
            Action::Delay { node, from, message } => {
                format!("{} is held back", on_way(node, from, message))
            }
            Action::Crash { node } => format!("node {node} crashes"),
            Action::Miss { node, from, message, parted } => {
                let why = if *parted { "as that link is down" } else { "as that node is down" };
                format!("{} is lost {why}", on_way(node, from, message))
            }
            Action::Down { node } => format!("node {node} goes down"),
            Action::Wipe { node } => format!("node {node} goes down and loses its storage"),
            Action::Abort { during, unsaved, unsent, crashes, wipes, .. } => {
                let begun = Self { action: (**during).clone(), ..self.clone() }.words();
                let saves = unsaved.as_ref().map(|value| format!("saves {value}"));
                let undone = saves.or_else(|| sends(unsent.as_slice())).unwrap_or_default();
                let stops = if *crashes { "crashes" } else { "goes down" };
                let loss = if *wipes { ", and loses its storage" } else { "" };
                format!("{begun}, but {stops} before it {undone}{loss}")
            }
            Action::Start { node } => handles(node, "starts".to_owned()),
            Action::Back { node, storage } => handles(
                node,
                format!("comes back with {} saved", storage.as_deref().unwrap_or("nothing")),
            ),
            Action::Pause { node } => format!("node {node} pauses"),
            Action::Resume { node } => format!("node {node} resumes"),
            Action::Partition { group } => {
                nodes(group, "is cut off from the rest", "are cut off from the rest")
            }
            Action::Heal => "the partition heals".to_owned(),
            Action::Cut { from, to, one_way } => format!("{} fails", link(from, to, one_way)),
            Action::Repair { from, to, one_way } => {
                format!("{} works again", link(from, to, one_way))
            }
            Action::Isolate { node } => format!("all links of node {node} fail"),
            Action::Reconnect { node } => format!("the links of node {node} work again"),
            Action::Wait => "the deadline has passed".to_owned(),
            Action::Step { beep, missed, phantom } => {
                let heard = [
                    if beep.is_empty() {
                        "nobody beeps".to_owned()
                    } else {
                        nodes(beep, "beeps", "beep")
                    },
                    nodes(missed, "misses the beep", "miss the beep"),
                    nodes(phantom, "hears a phantom beep", "hear a phantom beep"),
                ];
                clauses(heard.into_iter().chain(decisions(roles)).chain(self.effects.panic_words()))
            }
        }
    }
}
