//! A running [`Machine`] with its types erased.

use super::{Io, Machine, Opaque};
use crate::protocol::conduct::Deed;
use crate::protocol::{Input, Role, Seat, Value};
use std::fmt::{self, Debug};
use std::ops::Range;
use std::sync::Arc;

/// One input to a machine.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(super) enum Event {
    /// It starts, with this in its storage.
    Boot(Option<Opaque>),
    Tick,
    /// A message, after the seat of its sender.
    Message(usize, Opaque),
    Drawn(u64),
    Order(Order),
}

/// One of a machine's `INPUTS`. It prints as its name, by which `--at` knows it.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Order(pub &'static str);

impl Debug for Order {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl Event {
    /// As an error names it.
    pub fn printed(&self) -> Input<String> {
        match self {
            Self::Boot(_) => Input::Start,
            Self::Tick => Input::Timer("Tick".to_owned()),
            Self::Message(from, message) => {
                Input::Message { port: 0, message: format!("{message:?} from node {from}") }
            }
            Self::Drawn(number) => Input::Coin(number.to_string()),
            Self::Order(order) => Input::Outside(order.0.to_owned()),
        }
    }
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(super) enum Effect {
    Send(usize, Opaque),
    Save(Opaque),
}

/// What a machine does about one input.
#[derive(Clone, Debug, Default, Eq, Hash, PartialEq)]
pub(super) struct Effects {
    pub list: Vec<Effect>,
    /// The range from which it wants a number next.
    pub draw: Option<Range<u64>>,
}

/// All that can be seen of a machine between two inputs.
#[derive(Eq, Hash, PartialEq)]
pub(super) struct Look {
    pub role: Role,
    pub facts: Value,
    /// A simulation does not ask for it.
    pub key: Option<Value>,
    /// The range from which it waits for a number.
    pub draw: Option<Range<u64>>,
}

impl Debug for Look {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} {:?}", self.role, self.facts)?;
        self.key.iter().try_for_each(|key| write!(f, " with the key {key:?}"))
    }
}

/// What a machine did about one input, and how it then looks.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(super) struct Outcome {
    pub effects: Vec<Effect>,
    pub look: Arc<Look>,
}

impl Outcome {
    /// The same, without the order of sends to different nodes, which a hash table may decide.
    pub fn sorted(mut self) -> Self {
        for sends in self.effects.split_mut(|effect| matches!(effect, Effect::Save(_))) {
            sends.sort_by_key(|send| if let Effect::Send(to, _) = send { *to } else { 0 });
        }
        self
    }

    /// As an error tells it.
    pub fn deeds(&self) -> Vec<Deed> {
        let effects = self.effects.iter().map(|effect| match effect {
            Effect::Send(to, message) => Deed::Sends(*to as u32, format!("{message:?}")),
            Effect::Save(storage) => Deed::Saves(format!("{storage:?}")),
        });
        let draw = self.look.draw.iter().map(|range| Deed::Draws(format!("{range:?}")));
        effects.chain(draw).chain([Deed::Becomes(format!("{:?}", self.look))]).collect()
    }
}

/// What is done with an input's effects.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Purpose {
    /// They are known already.
    Replay,
    Search,
    Simulation,
}

/// A seat, whose machine has booted or is about to.
pub(super) trait Object: Send {
    /// Gives the machine an input. The first must be [`Event::Boot`].
    fn feed(&mut self, event: &Event, purpose: Purpose) -> Effects;

    fn look(&self, draw: Option<Range<u64>>, purpose: Purpose) -> Look;

    /// The same two together.
    fn take(&mut self, event: &Event, purpose: Purpose) -> Outcome {
        let Effects { list, draw } = self.feed(event, purpose);
        Outcome { effects: list, look: self.look(draw, purpose).into() }
    }
}

/// Makes the [`Object`] of a seat.
pub(super) type Factory = dyn Fn(Seat) -> Box<dyn Object> + Send + Sync;

pub(super) fn factory<M: Machine>(params: Arc<M::Params>) -> Box<Factory> {
    Box::new(move |seat| Box::new(Typed::<M> { params: params.clone(), seat, machine: None }))
}

struct Typed<M: Machine> {
    params: Arc<M::Params>,
    seat: Seat,
    machine: Option<M>,
}

const OWN_TYPE: &str = "a value goes back to the machine that made it";
const BOOTED: &str = "a machine boots first";

impl<M: Machine> Object for Typed<M> {
    fn feed(&mut self, event: &Event, purpose: Purpose) -> Effects {
        let mut io = Io::new(purpose == Purpose::Replay);
        if let Event::Boot(storage) = event {
            let storage = storage.as_ref().map(|storage| storage.get().expect(OWN_TYPE));
            self.machine = Some(M::boot(&self.params, self.seat, storage, &mut io));
        }
        let machine = self.machine.as_mut().expect(BOOTED);
        match event {
            Event::Boot(_) => {}
            Event::Tick => machine.tick(&mut io),
            Event::Message(from, message) => {
                machine.receive(*from, M::Msg::clone(message.get().expect(OWN_TYPE)), &mut io)
            }
            Event::Drawn(number) => machine.drawn(*number, &mut io),
            Event::Order(order) => machine.input(order.0, &mut io),
        }
        io.effects
    }

    fn look(&self, draw: Option<Range<u64>>, purpose: Purpose) -> Look {
        let machine = self.machine.as_ref().expect(BOOTED);
        let key = (purpose == Purpose::Search).then(|| machine.key()).flatten().map(Value::new);
        Look { role: machine.role(), facts: Value::new(machine.facts()), key, draw }
    }
}
