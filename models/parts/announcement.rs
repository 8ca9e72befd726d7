//! The end that the ring elections share: the winner sends an announcement once round the ring,
//! the way its last message was going. That costs n messages, and each node stops as it passes.

use super::bits::{Encoded, Widths};
use hustings::Role;
use hustings::stateright::actor::{Actor, Id, Out};
use std::fmt::{self, Debug};

/// A node's progress, where `N` is what it keeps while the election lasts.
#[derive(Clone, Eq, Hash, PartialEq)]
pub enum State<N> {
    /// It waits for a message to wake it.
    Asleep,
    Electing(N),
    /// It has won, and its announcement is under way.
    Elected,
    Stopped(Role),
}

/// A token of the election itself, or the announcement, written `<!>`.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Msg<T> {
    Token(T),
    Announce,
}

impl<T: Encoded> Encoded for Msg<T> {
    const KINDS: u32 = T::KINDS + 1;

    #[inline]
    fn fields(&self, widths: Widths) -> u64 {
        if let Self::Token(token) = self { token.fields(widths) } else { 0 }
    }
}

/// Whether a node has won, after it has handled a token.
#[derive(Eq, PartialEq)]
pub enum Outcome {
    Open,
    Won,
}

impl<N> State<N> {
    /// Handles a message that is on its way to `onward`. While the election lasts, tokens go to
    /// `handle`; later ones are dropped.
    #[inline]
    pub fn receive<A: Actor<Msg = Msg<T>>, T>(
        &mut self,
        msg: Msg<T>,
        onward: Id,
        o: &mut Out<A>,
        handle: impl FnOnce(&mut N, T, &mut Out<A>) -> Outcome,
    ) {
        match (&mut *self, msg) {
            (Self::Electing(node), Msg::Token(token)) => match handle(node, token, o) {
                Outcome::Open => {}
                Outcome::Won => {
                    *self = Self::Elected;
                    o.send(onward, Msg::Announce);
                }
            },
            (Self::Electing(_), Msg::Announce) => {
                *self = Self::Stopped(Role::Subordinate);
                o.send(onward, Msg::Announce);
            }
            (Self::Elected, Msg::Announce) => *self = Self::Stopped(Role::Leader),
            _ => {}
        }
    }

    pub fn role(&self) -> Role {
        match *self {
            Self::Asleep | Self::Electing(_) => Role::Undecided,
            Self::Elected => Role::Leader,
            Self::Stopped(role) => role,
        }
    }

    pub fn has_stopped(&self) -> bool {
        matches!(self, Self::Stopped(_))
    }
}

impl<N: Debug> Debug for State<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Asleep => write!(f, "Asleep"),
            Self::Electing(node) => node.fmt(f),
            Self::Elected => write!(f, "Elected"),
            Self::Stopped(role) => write!(f, "Stopped({role:?})"),
        }
    }
}

impl<T: Debug> Debug for Msg<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Token(token) => write!(f, "<{token:?}>"),
            Self::Announce => write!(f, "<!>"),
        }
    }
}
