//! A [`Machine`] as an [`Election`].

use super::history::History;
use super::keys::KeyTable;
use super::live::Live;
use super::object::{Effect, Event, Factory, Look, Object, Order, Outcome, Purpose, factory};
use super::{Machine, Opaque};
use crate::protocol::conduct::{Misconduct, guard, timer_pips};
use crate::protocol::{
    About, Channels, Draw, Election, Foreign, Given, Parameter, Params, Property, Role, Seat,
    Synchrony, Token, Topology, Value, Weight,
};
use stateright::actor::{Actor, Id, Out};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, RangeInclusive};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How many of the last objects are kept, so that following one run does not replay it at each step.
const RECENT_OBJECTS: usize = 32;

/// The state of a [`Machine`]'s node, as a property sees it. It dereferences to the node's facts.
pub struct Observed<F> {
    look: Arc<Look>,
    /// One that leads here. A simulation keeps none.
    history: History,
    facts: PhantomData<fn() -> F>,
}

impl<F> Observed<F> {
    /// What the node is now.
    pub fn role(&self) -> Role {
        self.look.role
    }

    /// What tells this state from others. Without a key, that includes its history.
    fn identity(&self) -> (&Look, Option<&History>) {
        (&self.look, self.look.key.is_none().then_some(&self.history))
    }
}

impl<F: 'static> Deref for Observed<F> {
    type Target = F;

    fn deref(&self) -> &F {
        self.look.facts.get()
    }
}

impl<F> Clone for Observed<F> {
    fn clone(&self) -> Self {
        Self { look: self.look.clone(), history: self.history.clone(), facts: PhantomData }
    }
}

impl<F> Debug for Observed<F> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.look.fmt(f)
    }
}

impl<F> PartialEq for Observed<F> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<F> Eq for Observed<F> {}

impl<F> Hash for Observed<F> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

/// A machine's one timer.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Tick;

/// An object, after its seat and its history.
type Recent = (Seat, History, Box<dyn Object>);

/// What all the nodes of a machine share, once its parameters are set.
struct Shared {
    factory: Box<Factory>,
    keys: Mutex<KeyTable>,
    recent: Mutex<VecDeque<Recent>>,
    /// The last call that led to a key. A search repeats each call at once to test its purity, which
    /// the test of the key does anyway.
    last: Mutex<Option<(Seat, History, Outcome)>>,
    twinned: AtomicU64,
}

/// A machine that panics while one of these is held leaves nothing half done in it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    /// Gives an input to the machine that has a `history`, and looks as it did `before`.
    fn replay(
        &self,
        seat: Seat,
        (before, history): (Option<&Arc<Look>>, &History),
        event: Event,
    ) -> (Outcome, History) {
        let longer = history.then(event.clone());
        if let Some((_, _, outcome)) =
            lock(&self.last).as_ref().filter(|last| last.0 == seat && last.1 == longer)
        {
            return (outcome.clone(), longer);
        }
        let kept = {
            let mut recent = lock(&self.recent);
            let index = recent.iter().position(|kept| kept.0 == seat && kept.1 == *history);
            index.and_then(|index| recent.remove(index))
        };
        let mut object = kept.map_or_else(|| history.replay((self.factory)(seat)), |kept| kept.2);
        let outcome = object.take(&event, Purpose::Search);
        if outcome.look.key.is_some() {
            let call = (before.filter(|look| look.key.is_some()), history, &event);
            lock(&self.keys).record((&*self.factory, seat), call, (&outcome, &longer));
            *lock(&self.last) = Some((seat, longer.clone(), outcome.clone()));
        }
        let mut recent = lock(&self.recent);
        recent.truncate(RECENT_OBJECTS);
        recent.push_front((seat, longer.clone(), object));
        (outcome, longer)
    }
}

/// The parameters of an [`Adapter`].
pub(crate) struct Setup<M: Machine> {
    params: Arc<M::Params>,
    shared: Arc<Shared>,
    /// Whether each node keeps its object, which suits one run and no search.
    is_live: bool,
}

impl<M: Machine> Setup<M> {
    /// The same for a simulation.
    pub fn live(&self) -> Self {
        Self { params: self.params.clone(), shared: self.shared.clone(), is_live: true }
    }
}

impl<M: Machine> Params for Setup<M> {
    const DECLARED: &'static [Parameter] = M::Params::DECLARED;

    fn read(given: &Given) -> Result<Self, String> {
        let params = Arc::new(M::Params::read(given)?);
        let (keys, recent, last, twinned) = Default::default();
        let shared = Shared { factory: factory::<M>(params.clone()), keys, recent, last, twinned };
        Ok(Self { params, shared: shared.into(), is_live: false })
    }
}

impl<M: Machine> Foreign for Setup<M> {
    fn lacks_key(&self, seat: Seat) -> bool {
        let booted = guard(|| {
            let storage = M::first_storage(&self.params, seat).map(Opaque::new);
            Ok((self.shared.factory)(seat).take(&Event::Boot(storage), Purpose::Search))
        });
        booted.is_ok_and(|outcome| outcome.look.key.is_none())
    }

    fn test_key(&self, n: u64, goes_on: &mut dyn FnMut() -> bool) -> Result<u64, Misconduct> {
        *lock(&self.shared.last) = None;
        let table = lock(&self.shared.keys).take(n);
        table.test(&*self.shared.factory, goes_on)
    }

    fn tick(&self) -> Option<(Token, RangeInclusive<u64>)> {
        let period = M::tick_period(&self.params);
        Some((Token::new(Tick), timer_pips::<Adapter<M>>(&(period..period)).ok()?))
    }

    fn look(&self, state: &Value) -> (Role, Value) {
        let look = &state.get::<Observed<M::Facts>>().look;
        (look.role, look.facts.clone())
    }
}

/// The node in one seat.
pub(crate) struct Adapter<M: Machine> {
    params: Arc<M::Params>,
    shared: Arc<Shared>,
    seat: Seat,
    live: Option<Mutex<Live>>,
}

impl<M: Machine> Adapter<M> {
    /// Gives the machine an input in a `state`, which it lacks as it boots.
    fn take(
        &self,
        state: Option<&Observed<M::Facts>>,
        event: Event,
        o: &mut Out<Self>,
    ) -> Observed<M::Facts> {
        let (shared, none) = (&self.shared, History::default());
        let (Outcome { effects, look }, history) = match &self.live {
            Some(live) => {
                (lock(live).take((&*shared.factory, self.seat), &event, &shared.twinned), none)
            }
            None => {
                let before =
                    state.map_or((None, &none), |state| (Some(&state.look), &state.history));
                shared.replay(self.seat, before, event)
            }
        };
        for effect in effects {
            match effect {
                Effect::Send(to, message) => o.send(Id::from(to), message),
                Effect::Save(storage) => o.save(storage),
            }
        }
        if let Some(range) = look.draw.clone() {
            Draw::of(range).toss(o);
        }
        Observed { look, history, facts: PhantomData }
    }

    fn handle(&self, state: &mut Cow<Observed<M::Facts>>, event: Event, o: &mut Out<Self>) {
        *state = Cow::Owned(self.take(Some(state), event, o));
    }
}

impl<M: Machine> Actor for Adapter<M> {
    type Msg = Opaque;
    type State = Observed<M::Facts>;
    type Timer = Tick;
    type Random = Draw;
    type Storage = Opaque;

    fn on_start(&self, _: Id, storage: &Option<Opaque>, o: &mut Out<Self>) -> Self::State {
        let pip = Duration::from_millis(1);
        o.set_timer(Tick, pip..M::tick_period(&self.params) + pip);
        self.take(None, Event::Boot(storage.clone()), o)
    }

    fn on_msg(
        &self,
        _: Id,
        state: &mut Cow<Self::State>,
        from: Id,
        message: Opaque,
        o: &mut Out<Self>,
    ) {
        let order = message.get().copied().map(Event::Order);
        self.handle(state, order.unwrap_or(Event::Message(from.into(), message)), o);
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<Self::State>, _: &Tick, o: &mut Out<Self>) {
        let period = M::tick_period(&self.params);
        o.set_timer(Tick, period..period);
        self.handle(state, Event::Tick, o);
    }

    fn on_random(&self, _: Id, state: &mut Cow<Self::State>, part: &Draw, o: &mut Out<Self>) {
        if let Some(number) = part.settle(o) {
            self.handle(state, Event::Drawn(number), o);
        }
    }
}

impl<M: Machine> Election for Adapter<M> {
    type Params = Setup<M>;
    const ABOUT: About = M::ABOUT;
    const TOPOLOGY: Topology = Topology::Complete;
    /// A machine is known by its seat, so there is one arrangement.
    const ANONYMOUS: bool = true;
    const TAKES_INPUTS: bool = !M::INPUTS.is_empty();

    fn new(Setup { params, shared, is_live }: &Setup<M>, seat: Seat) -> Self {
        Self {
            params: params.clone(),
            shared: shared.clone(),
            seat,
            live: is_live.then(Mutex::default),
        }
    }

    fn role(state: &Self::State) -> Role {
        state.role()
    }

    fn properties_for(setup: &Setup<M>) -> Vec<Property<Self::State>> {
        let own = M::properties(&setup.params).into_iter();
        own.map(|property| property.given(setup.params.clone())).collect()
    }

    fn inputs(&self, _: &Self::State) -> Vec<Opaque> {
        M::INPUTS.iter().map(|name| Opaque::new(Order(name))).collect()
    }

    fn first_storage(&self) -> Option<Opaque> {
        M::first_storage(&self.params, self.seat).map(Opaque::new)
    }

    fn quorum(setup: &Setup<M>, n: usize) -> Option<usize> {
        M::quorum(&setup.params, n)
    }

    fn synchrony(setup: &Setup<M>) -> Synchrony {
        M::synchrony(&setup.params)
    }

    fn weight(&self, _: &Self::State, part: &Draw) -> Weight {
        part.weight()
    }

    fn channels(setup: &Setup<M>) -> Channels {
        M::channels(&setup.params)
    }

    fn beyond(&self, state: &Self::State) -> Option<String> {
        M::beyond(&self.params, state)
    }
}
