//! The catalog's models with coins under stateright's own `ActorModel`, which may deliver a message
//! to a node whose coin is pending. `docs/algorithms.md` names those that this breaks.

use crate::models::*;
use crate::network::Wiring;
use crate::{Channels, Election, Given, Params, Role, Seat};
use stateright::Model;
use stateright::actor::{ActorModel, Network};
use std::collections::HashSet;

/// Whether some run of three nodes has two leaders, or ends without one.
fn can_fail<A: Election<State: Eq, Storage: Eq>>() -> bool {
    let defaults = A::Params::DECLARED.iter().map(|param| {
        let value = if param.default == "n" { "2" } else { param.default };
        (param.name.to_owned(), value.to_owned())
    });
    let params = A::Params::read(&Given(defaults.collect())).unwrap();
    let wiring = Wiring { topology: A::TOPOLOGY, n: 3 };
    let actor = |index| A::new(&params, Seat { identity: index + 1, ..wiring.seat(index) });
    let network = match A::channels(&params) {
        Channels::Fifo => Network::new_ordered([]),
        Channels::Unordered => Network::new_unordered_nonduplicating([]),
    };
    let model = ActorModel::<A>::new((), ()).actors((0..3).map(actor)).init_network(network);
    let (mut frontier, mut seen) = (model.init_states(), HashSet::new());
    while let Some(state) = frontier.pop() {
        let nodes = || model.actors.iter().zip(&state.actor_states);
        if nodes().any(|(actor, node)| actor.beyond(node).is_some()) {
            continue;
        }
        let leaders = nodes().filter(|(_, node)| A::role(node) == Role::Leader).count();
        let successors = model.next_states(&state);
        if leaders > 1 || leaders == 0 && successors.is_empty() {
            return true;
        }
        // Stateright's own hash and equality do not tell all pending coins apart.
        let coins = |next: &<ActorModel<A> as Model>::State| format!("{:?}", next.random_choices);
        frontier
            .extend(successors.into_iter().filter(|next| seen.insert((next.clone(), coins(next)))));
    }
    false
}

#[test]
fn the_manual_names_the_models_that_need_a_coin_to_fall_before_any_delivery() {
    assert_eq!(
        [can_fail::<AlgorithmP>(), can_fail::<LeaderSync>(), can_fail::<LeaderAsync>()],
        [true; 3]
    );
    assert_eq!(
        [
            can_fail::<ProbabilisticFranklin>(),
            can_fail::<ItaiRodeh>(),
            can_fail::<FokkinkPang>(),
            can_fail::<BakhshiExpectedDelay>(),
        ],
        [false; 4]
    );
}
