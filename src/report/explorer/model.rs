//! A reference system as the model of stateright's own routes, with states and moves in words.

use super::scene::{Scene, told};
use crate::protocol::Mask;
use crate::system::{Judged, System};
use crate::trace::{Run, Step};
use stateright::{Model, Path, Property};
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most states that stateright's own search keeps.
const MAX_STATES: u64 = 1_000_000;

/// stateright gives this type's name as the model's.
pub(super) struct Election<S> {
    pub scene: Arc<Scene<S>>,
    pub visited: AtomicU64,
}

/// A state, which prints as words.
#[derive(Clone)]
pub(super) struct Shown<S: System>(Arc<Scene<S>>, Arc<S::State>);

impl<S: System> Debug for Shown<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.describe(&self.1))
    }
}

impl<S: System> PartialEq for Shown<S> {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
}

impl<S: System> Hash for Shown<S> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.1.hash(hasher);
    }
}

/// A move from a state, which prints as words.
#[derive(Clone)]
pub(super) struct Move<S: System>(Shown<S>, S::Action);

impl<S: System> Debug for Move<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(Shown(scene, state), step) = self;
        f.write_str(&told(&Step::show(&scene.system, state, step).0, scene.scenario.unit))
    }
}

impl<S: System> PartialEq for Move<S> {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
}

impl<S: System> Election<S> {
    /// Shown every state by stateright's search, whose status says that it is done once it has
    /// stopped, even at a limit. So where the search would be incomplete it waits for good.
    fn behaves(&self, Shown(scene, state): &Shown<S>) -> bool {
        while self.visited.fetch_add(1, Relaxed) > MAX_STATES
            || scene.system.boundary(state).is_some()
        {
            std::thread::park();
        }
        scene.system.breach(state).is_none()
    }
}

impl<S: System> Judged for Election<S> {
    fn broken(&self, state: &Shown<S>) -> Mask {
        self.scene.system.broken(&state.1)
    }
}

impl<S: System> Model for Election<S> {
    type State = Shown<S>;
    type Action = Move<S>;

    fn init_states(&self) -> Vec<Shown<S>> {
        vec![Shown(self.scene.clone(), self.scene.system.start().into())]
    }

    fn actions(&self, state: &Shown<S>, moves: &mut Vec<Move<S>>) {
        let all = self.scene.system.moves(&state.1);
        moves.extend(all.into_iter().map(|step| Move(state.clone(), step)));
    }

    fn next_state(&self, Shown(scene, state): &Shown<S>, step: Move<S>) -> Option<Shown<S>> {
        Some(Shown(scene.clone(), scene.system.next_state(state, step.1)?.into()))
    }

    fn format_step(&self, state: &Shown<S>, step: Move<S>) -> Option<String> {
        self.next_state(state, step).map(|next| format!("{next:?}"))
    }

    fn as_svg(&self, path: Path<Shown<S>, Move<S>>) -> Option<String> {
        let moves = Vec::from_iter(path.into_actions().into_iter().map(|step| step.1));
        let (run, last) = Run::record(&self.scene.system, &moves, |_| false);
        Some(self.scene.draw(&run, &self.scene.verdict(&last), None))
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let safety =
            self.scene.claims.iter().enumerate().filter(|(_, claim)| claim.kind.is_safety());
        let claims = safety.map(|(property, claim)| Self::invariant(property, claim.name));
        claims.chain([Property::always("the model keeps the rules", Self::behaves)]).collect()
    }
}
