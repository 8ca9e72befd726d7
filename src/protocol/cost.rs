//! A model's own costs, beside time and messages.

use super::{Beeping, Election};

/// A cost of a message-passing algorithm `A`, which `exact`, `simulate` and `estimate` report in
/// addition to time and messages. Each node is charged for what it does, and a run costs the sum
/// over all nodes.
///
/// List costs in [`Election::COSTS`]. A name has lower-case letters, digits and underscores, and
/// `help` says what is counted. A charge must depend on its arguments alone.
///
/// ```
/// use hustings::{Cost, models::ChangRoberts};
///
/// const COSTS: &[Cost<ChangRoberts>] =
///     &[Cost::<ChangRoberts>::per_receipt("load", "messages that the busiest node handles", |_, _, _| 1).of_busiest_node()];
/// ```
pub struct Cost<A: Election> {
    pub(crate) heading: Heading,
    rule: Rule<A>,
}

enum Rule<A: Election> {
    Send(fn(&A, &A::Msg) -> u64),
    Receive(fn(&A, &A::State, &A::Msg) -> u64),
    Toss(fn(&A, &A::State, &A::Random) -> u64),
    Timeout(fn(&A, &A::State, &A::Timer) -> u64),
    End(fn(&A, &A::State) -> u64),
}

impl<A: Election> Cost<A> {
    /// Charges a node for each message that it sends, lost ones too.
    pub const fn per_message(
        name: &'static str,
        help: &'static str,
        charge: fn(&A, &A::Msg) -> u64,
    ) -> Self {
        Self::new(name, help, Rule::Send(charge))
    }

    /// Charges a node for each message that it handles, given its state before it does.
    pub const fn per_receipt(
        name: &'static str,
        help: &'static str,
        charge: fn(&A, &A::State, &A::Msg) -> u64,
    ) -> Self {
        Self::new(name, help, Rule::Receive(charge))
    }

    /// Charges a node for each random choice, given its state before the choice and the option that
    /// was drawn.
    pub const fn per_toss(
        name: &'static str,
        help: &'static str,
        charge: fn(&A, &A::State, &A::Random) -> u64,
    ) -> Self {
        Self::new(name, help, Rule::Toss(charge))
    }

    /// Charges a node for each timer that fires, given its state before that.
    pub const fn per_timeout(
        name: &'static str,
        help: &'static str,
        charge: fn(&A, &A::State, &A::Timer) -> u64,
    ) -> Self {
        Self::new(name, help, Rule::Timeout(charge))
    }

    /// Charges a node once, for its state at the end of the run. A run that is cut off is not
    /// charged.
    pub const fn at_end(
        name: &'static str,
        help: &'static str,
        charge: fn(&A, &A::State) -> u64,
    ) -> Self {
        Self::new(name, help, Rule::End(charge))
    }

    /// Makes the cost of a run the maximum over the nodes, instead of the sum.
    #[must_use]
    pub const fn of_busiest_node(mut self) -> Self {
        self.heading.total = Total::Max;
        self
    }

    const fn new(name: &'static str, help: &'static str, rule: Rule<A>) -> Self {
        let reads_state = !matches!(rule, Rule::Send(_));
        Self { heading: Heading { name, help, total: Total::Sum, reads_state }, rule }
    }

    /// What `actor` is charged for an event. On an item of the constant `A::COSTS` this is inlined.
    #[inline(always)]
    pub(crate) fn charge(
        &self,
        actor: &A,
        event: Event<A::State, A::Msg, A::Random, A::Timer>,
    ) -> u64 {
        match (&self.rule, event) {
            (Rule::Send(charge), Event::Send(message)) => charge(actor, message),
            (Rule::Receive(charge), Event::Receive(state, message)) => {
                charge(actor, state, message)
            }
            (Rule::Toss(charge), Event::Toss(state, option)) => charge(actor, state, option),
            (Rule::Timeout(charge), Event::Timeout(state, timer)) => charge(actor, state, timer),
            (Rule::End(charge), Event::End(state)) => charge(actor, state),
            _ => 0,
        }
    }
}

/// What a node may be charged for. A state is that from before the handler.
pub(crate) enum Event<'a, S, M, R, T> {
    Send(&'a M),
    Receive(&'a S, &'a M),
    Toss(&'a S, &'a R),
    Timeout(&'a S, &'a T),
    End(&'a S),
}

impl<S, M, R, T> Clone for Event<'_, S, M, R, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, M, R, T> Copy for Event<'_, S, M, R, T> {}

/// A cost of a beeping algorithm `B`, for [`Beeping::COSTS`]. Its name follows the same rules as
/// that of a [`Cost`].
pub struct BeepCost<B: Beeping + ?Sized> {
    pub(crate) heading: Heading,
    pub(crate) charge: fn(&B, &B::State, bool) -> u64,
}

impl<B: Beeping + ?Sized> BeepCost<B> {
    /// Charges a node for each step that it takes, given its state before the step and whether it
    /// beeps. A run costs the sum over all nodes.
    pub const fn per_step(
        name: &'static str,
        help: &'static str,
        charge: fn(&B, &B::State, bool) -> u64,
    ) -> Self {
        Self { heading: Heading { name, help, total: Total::Sum, reads_state: true }, charge }
    }
}

/// A cost without the model's types.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading {
    pub name: &'static str,
    pub help: &'static str,
    pub total: Total,
    /// Whether a charge is shown a node's state.
    pub reads_state: bool,
}

/// How the charges of the nodes make up the cost of a run.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Total {
    Sum,
    Max,
}

/// The first of the `costs` whose name could not be a field of the JSON, a column of the CSV and a
/// reward of the export.
pub(crate) fn misnamed(costs: &[Heading]) -> Option<&'static str> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    let is_bad = |(at, cost): &(usize, &Heading)| {
        !cost.name.starts_with(|c: char| c.is_ascii_lowercase())
            || !cost.name.chars().all(is_plain)
            || ["time", "messages"].contains(&cost.name)
            || costs[..*at].iter().any(|earlier| earlier.name == cost.name)
    };
    costs.iter().enumerate().find(is_bad).map(|(_, cost)| cost.name)
}
