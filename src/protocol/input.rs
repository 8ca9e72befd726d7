//! What makes a node call one of its handlers.

/// One input to a node. Each layer fills in the payloads in its own way: a search uses numbers, a
/// handler is given values, and an error message has them as text.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Input<M = u32, T = M, C = M> {
    /// A message arrives on one of the node's ports, which number the channels that lead to it.
    Message { port: u32, message: M },
    /// A message comes from outside the network, such as an operator's order.
    Outside(M),
    /// One option of its pending coin is drawn.
    Coin(C),
    /// One of its timers fires.
    Timer(T),
    /// It starts, comes back after a restart, or resumes after a pause.
    Start,
}

impl<V> Input<V> {
    /// The same kind of input with another payload.
    pub fn map<W>(&self, change: impl FnOnce(&V) -> W) -> Input<W> {
        match self {
            Self::Message { port, message } => {
                Input::Message { port: *port, message: change(message) }
            }
            Self::Outside(message) => Input::Outside(change(message)),
            Self::Coin(option) => Input::Coin(change(option)),
            Self::Timer(timer) => Input::Timer(change(timer)),
            Self::Start => Input::Start,
        }
    }
}

impl<M, T, C> Input<M, T, C> {
    /// The same kind of input with another payload, where each kind has a type of its own.
    pub fn map_each<W>(
        &self,
        message: impl FnOnce(&M) -> W,
        timer: impl FnOnce(&T) -> W,
        option: impl FnOnce(&C) -> W,
    ) -> Input<W> {
        match self {
            Self::Message { port, message: own } => {
                Input::Message { port: *port, message: message(own) }
            }
            Self::Outside(own) => Input::Outside(message(own)),
            Self::Coin(own) => Input::Coin(option(own)),
            Self::Timer(own) => Input::Timer(timer(own)),
            Self::Start => Input::Start,
        }
    }
}
