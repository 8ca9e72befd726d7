//! Calls an [`Election`]'s handlers for the engines that have erased its types.

use super::actor_in;
use super::step::{Effects, carry_out};
use crate::machine::Opaque;
use crate::protocol::conduct::{Breach, Coin, PurityTest, guard, total_weight};
use crate::protocol::cost::Event;
use crate::protocol::{
    Actors, Election, Graph, Handlers, Input, OrderTest, Property, Reaction, Request, Saved, Seat,
    Status, Token, Topology, Value, World,
};
use rustc_hash::FxHashMap;
use stateright::actor::{Command, Id, Out};
use std::any::Any;
use std::any::TypeId;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

/// The most actors that are kept from call to call.
const MAX_KEPT: usize = 4096;

impl Actors {
    pub fn of<A: Election>(params: Arc<A::Params>) -> Self {
        Self {
            topology: A::TOPOLOGY,
            graph: None,
            channels: A::channels(&params),
            anonymous: A::ANONYMOUS,
            rotatable: A::ROTATABLE && A::TOPOLOGY.is_ring(),
            reversible: A::REVERSIBLE && A::TOPOLOGY == Topology::TwoWayRing,
            wakes: A::WAKES,
            takes_inputs: A::TAKES_INPUTS,
            names_timers: TypeId::of::<A::Timer>() != TypeId::of::<()>(),
            counts_milliseconds: A::pips(Duration::from_secs(1)) == 1000,
            ignores_boundary: false,
            halts_at_panic: false,
            foreign: None,
            synchrony: A::synchrony(&params),
            handlers: Typed::<A>::erased(params, None, Arc::default()),
        }
    }

    /// Calls a handler of the node in a seat.
    pub fn react(&self, seat: Seat, request: &Request) -> Result<Reaction, Breach> {
        let mut reaction = match self.handlers.react(seat, request) {
            Err(Breach::Panic(message)) if self.halts_at_panic => {
                return Ok(Reaction::of_panic(request, message));
            }
            reaction => reaction?,
        };
        reaction.status.beyond.take_if(|_| self.ignores_boundary);
        Ok(reaction)
    }

    /// What a node does as it first starts, for a question that no identity bears on.
    pub(super) fn first_start(&self, seat: Seat) -> Option<Reaction> {
        self.react(Seat { identity: 1, ..seat }, &Request::first_start()).ok()
    }

    /// The same algorithm on a `graph`, if there is one.
    pub fn on(&self, graph: Option<&Graph>) -> Self {
        match graph.filter(|_| graph != self.graph.as_ref()) {
            Some(new) => Self {
                graph: graph.cloned(),
                handlers: self.handlers.on_graph(new),
                ..self.clone()
            },
            None => self.clone(),
        }
    }
}

struct Typed<A: Election> {
    params: Arc<A::Params>,
    graph: Option<Graph>,
    properties: Vec<Property<A::State>>,
    purity: Purity,
    order: Arc<OrderTest>,
}

type AnyActor = dyn Any + Send + Sync;

/// Holds each call of a fresh actor to the same call of one that has been used.
#[derive(Default)]
struct Purity {
    test: PurityTest,
    /// The first seat in which a call proved impure, and whether that was `on_start`. It may never
    /// show again, so it is held against every later search, which would otherwise pass.
    impure: OnceLock<(Seat, bool)>,
    /// A real run keeps one actor in each seat. These take every call too, so that whatever an actor
    /// hides in itself comes to differ from a fresh one.
    kept: Mutex<FxHashMap<Seat, Arc<AnyActor>>>,
}

/// Has an actor take a call.
type Make<'a> = dyn Fn(&AnyActor, &Request) -> Result<Reaction, Breach> + 'a;

impl Purity {
    fn react(
        &self,
        seat: Seat,
        call: &Request,
        fresh: &dyn Fn() -> Arc<AnyActor>,
        make: &Make,
    ) -> Result<Reaction, Breach> {
        guard(|| {
            let reaction = make(&*fresh(), call)?;
            let (first, kept) = (reaction.clone().sorted(), self.kept(seat, fresh));
            let place = (seat, call.input == Input::Start);
            let repeated = self.test.repeat(|| {
                Ok(self.impure.get() != Some(&place) && make(&*kept, call)?.sorted() == first)
            });
            if repeated == Err(Breach::Impure) {
                self.impure.get_or_init(|| place);
            }
            repeated.map(|()| reaction)
        })
    }

    fn kept(&self, seat: Seat, fresh: &dyn Fn() -> Arc<AnyActor>) -> Arc<AnyActor> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() > MAX_KEPT {
            kept.clear();
        }
        kept.entry(seat).or_insert_with(fresh).clone()
    }
}

impl Request {
    /// Has an `actor` take this call.
    fn make<A: Election>(&self, actor: &A, id: Id) -> (A::State, Out<A>) {
        let mut out = Out::new();
        let mut state = match &self.state {
            None => Cow::Owned(actor.on_start(id, &actor.first_storage(), &mut out)),
            Some(_) if self.input == Input::Start => {
                Cow::Owned(actor.on_start(id, &self.saved.as_ref().and_then(Saved::get), &mut out))
            }
            Some(state) => Cow::Borrowed(state.get()),
        };
        match &self.input {
            Input::Start => {}
            Input::Message { message, .. } => {
                actor.on_msg(id, &mut state, self.from, A::Msg::clone(message.get()), &mut out)
            }
            Input::Outside(message) => {
                actor.on_msg(id, &mut state, id, A::Msg::clone(message.get()), &mut out)
            }
            Input::Timer(timer) => actor.on_timeout(id, &mut state, timer.get(), &mut out),
            Input::Coin(option) => actor.on_random(id, &mut state, option.get(), &mut out),
        }
        (state.into_owned(), out)
    }
}

/// A reaction as its commands are carried out, and the call that it comes from.
struct Recorder<'a, A: Election> {
    reaction: Reaction,
    typed: &'a Typed<A>,
    seat: Seat,
    call: &'a Request,
}

impl<A: Election> Typed<A> {
    fn erased(
        params: Arc<A::Params>,
        graph: Option<Graph>,
        order: Arc<OrderTest>,
    ) -> Arc<dyn Handlers> {
        let (properties, purity) = (A::properties_for(&params), Purity::default());
        Arc::new(Self { params, graph, properties, purity, order })
    }

    fn actor(&self, seat: Seat) -> A {
        actor_in::<A>(&self.params, seat, self.graph.as_ref())
    }

    fn call(&self, actor: &A, seat: Seat, call: &Request) -> Result<Reaction, Breach> {
        let (params, (state, out)) = (&self.params, call.make(actor, seat.id()));
        let (role, finished, beyond) = (A::role(&state), A::finished(&state), actor.beyond(&state));
        let service = A::service(params, seat);
        let inputs = if A::TAKES_INPUTS { actor.inputs(&state) } else { Vec::new() };
        let inputs = inputs.into_iter().map(Token::new).collect();
        let status = Status {
            state: Value::new(state),
            role,
            finished,
            beyond,
            service,
            inputs,
            panic: None,
        };
        let (sends, saves, timers, coin) = Default::default();
        let reaction = Reaction { status, sends, saves, timers, coin };
        let (mut recorder, mut pending) =
            (Recorder { reaction, typed: self, seat, call }, Coin(None));
        out.into_iter()
            .try_for_each(|command| carry_out::<A, _>(command, &mut pending, &mut recorder))?;
        let mut reaction = recorder.reaction;
        if let Some((_, options)) = pending.0 {
            let weight = |option: &A::Random| actor.weight(reaction.status.state.get(), option);
            total_weight(options.iter().map(weight))?;
            let weighed =
                options.into_iter().map(|option| (weight(&option).unsigned_abs(), option));
            reaction.coin = weighed
                .filter(|option| option.0 > 0)
                .map(|option| (Token::new(option.1), option.0))
                .collect();
        }
        Ok(reaction)
    }
}

impl<A: Election> Handlers for Typed<A> {
    fn react(&self, seat: Seat, call: &Request) -> Result<Reaction, Breach> {
        let reaction =
            self.purity.react(seat, call, &|| Arc::new(self.actor(seat)), &|actor, call| {
                self.call(actor.downcast_ref().expect("it is one of these actors"), seat, call)
            })?;
        guard(|| self.order.admit(&reaction)).map(|()| reaction)
    }

    fn first_storage(&self, seat: Seat) -> Option<Saved> {
        let (params, graph) = (self.params.clone(), self.graph.clone());
        let make = move || {
            guard(|| Ok(actor_in::<A>(&params, seat, graph.as_ref()).first_storage())).ok()?
        };
        Some(Saved::new(&make()?, make))
    }

    fn holds(&self, property: usize, world: &dyn World) -> bool {
        Property::evaluate(&self.properties, property, world, &*self.params)
    }

    fn charges(&self, seat: Seat, event: Event<Value, Token, Token, Token>) -> Vec<u64> {
        let event = match event {
            Event::Send(message) => Event::Send(message.get()),
            Event::Receive(state, message) => Event::Receive(state.get(), message.get()),
            Event::Toss(state, option) => Event::Toss(state.get(), option.get()),
            Event::Timeout(state, timer) => Event::Timeout(state.get(), timer.get()),
            Event::End(state) => Event::End(state.get()),
        };
        let actor = self.actor(seat);
        A::COSTS.iter().map(|cost| cost.charge(&actor, event)).collect()
    }

    fn on_graph(&self, graph: &Graph) -> Arc<dyn Handlers> {
        Self::erased(self.params.clone(), Some(graph.clone()), self.order.clone())
    }

    fn start_states(&self, n: usize) -> u32 {
        A::start_states(&self.params, n)
    }

    fn quorum(&self, n: usize) -> Option<usize> {
        A::quorum(&self.params, n)
    }

    fn arrival_order(&self, a: &Token, b: &Token) -> Ordering {
        A::arrival_order(a.get(), b.get())
    }
}

impl<A: Election> Effects<A> for Recorder<'_, A> {
    type Error = Breach;

    fn send(&mut self, to: Id, message: A::Msg) -> Result<(), Breach> {
        self.reaction.sends.push((to, Token::new(message)));
        Ok(())
    }

    fn set_timer(&mut self, timer: A::Timer, pips: Option<RangeInclusive<u64>>) {
        self.reaction.timers.push((Token::new(timer), pips));
    }

    fn save(&mut self, storage: A::Storage) {
        let (params, graph) = (self.typed.params.clone(), self.typed.graph.clone());
        let (seat, call) = (self.seat, self.call.clone());
        let Reaction { sends, saves, .. } = &mut self.reaction;
        // A machine's storage can be kept as it is, which spares a replay each time it is compared.
        if let Some(kept) = (&storage as &dyn Any).downcast_ref::<Opaque>() {
            let again = kept.clone();
            return saves.push((sends.len(), Saved::new(kept, move || Some(again.clone()))));
        }
        let earlier = saves.len();
        let again = move || {
            let made =
                guard(|| Ok(call.make(&actor_in::<A>(&params, seat, graph.as_ref()), seat.id())));
            let saved =
                |command| if let Command::Save(storage) = command { Some(storage) } else { None };
            made.ok()?.1.into_iter().filter_map(saved).nth(earlier)
        };
        saves.push((sends.len(), Saved::new(&storage, again)));
    }
}

impl Reaction {
    /// The same, without the order between different addressees and timers, which means nothing.
    fn sorted(mut self) -> Self {
        let mut first = 0;
        for end in self.saves.iter().map(|save| save.0).chain([self.sends.len()]) {
            self.sends[std::mem::replace(&mut first, end)..end].sort_by_key(|send| send.0);
        }
        self.timers.sort_by(|a, b| a.0.cmp(&b.0));
        self
    }
}
