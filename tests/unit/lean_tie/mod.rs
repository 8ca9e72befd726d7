//! Tests that the models in `proofs/` are the models in `models/`. See `docs/proofs.md`.
//!
//! Each side lists a graph on its own, and the two lists must be equal. The totals are pinned, so
//! that a comparison cannot pass by shrinking.

mod beeps;
mod laws;
mod listing;
mod odds;
mod raft;
mod rings;
mod unit_schedule;

use crate::mistakes::{DeafWhileBeeping, DropsEarly};
use crate::models::beeping::beep_feedback::BeepFeedback;
use crate::models::beeping::beep_fixed::BeepFixed;
use crate::models::beeping::beep_ring::BeepRing;
use crate::models::beeping::beep_sweep::BeepSweep;
use crate::models::ring::algorithm_d::{self, AlgorithmD};
use crate::models::ring::algorithm_p::AlgorithmP;
use crate::models::ring::chang_roberts::{self, ChangRoberts};
use crate::network::Symmetry;
use crate::protocol::{Actors, Beeping, Election, Given, Params, Token};
use rings::RingModel;
use std::sync::Arc;

/// The defaults, but for those given.
fn params<P: Params>(given: &[(&str, &str)]) -> P {
    let defaults = P::DECLARED.iter().map(|parameter| (parameter.name, parameter.default));
    let all = defaults.chain(given.iter().copied()).map(|(key, value)| (key.into(), value.into()));
    P::read(&Given(all.collect())).expect("the parameters are good")
}

fn like_chang_roberts<A: Election<Params = (), Msg = chang_roberts::Msg>>() -> RingModel {
    use chang_roberts::Msg::{Elect, Inaugurate};
    RingModel {
        actors: Actors::of::<A>(Arc::new(())),
        messages: |largest| (1..=largest).map(Elect).chain([Inaugurate]).map(Token::new).collect(),
        within: |_| true,
    }
}

fn like_algorithm_d<A: Election<Params = (), Msg = algorithm_d::Msg>>() -> RingModel {
    use algorithm_d::Msg::{Elect, Greet, Inaugurate};
    RingModel {
        actors: Actors::of::<A>(Arc::new(())),
        messages: |largest| {
            let carriers = (1..=largest).flat_map(|identity| [Greet(identity), Elect(identity)]);
            carriers.chain([Inaugurate]).map(Token::new).collect()
        },
        within: rings::holds_few,
    }
}

/// The numbers of handler calls and of network steps on which both sides agree.
fn compare_ring(model: &RingModel, lean_name: &str) -> Result<(usize, usize), String> {
    let symmetry = |n| if n <= 3 { Symmetry::None } else { Symmetry::Rotation };
    let calls = (1..=5).map(|n| model.compare_nodes(lean_name, n)).sum::<Result<_, _>>()?;
    let steps = (1..=4).map(|n| model.compare_networks(lean_name, n, symmetry(n)));
    Ok((calls, steps.sum::<Result<_, _>>()?))
}

/// The numbers of control steps and of network steps on which both sides agree.
fn compare_beeping<B: Beeping>(lean_name: &str) -> Result<(usize, usize), String> {
    let params = Arc::new(params::<B::Params>(&[]));
    let calls = (1..=32).map(|n| beeps::compare_nodes::<B>(&params, lean_name, n));
    let steps = (1..=7).map(|n| beeps::compare_networks::<B>(&params, lean_name, n));
    Ok((calls.sum::<Result<_, _>>()?, steps.sum::<Result<_, _>>()?))
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn chang_roberts_is_its_lean_model() {
    assert_eq!(
        compare_ring(&like_chang_roberts::<ChangRoberts>(), "chang-roberts"),
        Ok((1_510, 3_987))
    );
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn algorithm_p_is_its_lean_model() {
    assert_eq!(
        compare_ring(&like_chang_roberts::<AlgorithmP>(), "algorithm-p"),
        Ok((5_064, 99_659))
    );
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn algorithm_d_is_its_lean_model() {
    assert_eq!(
        compare_ring(&like_algorithm_d::<AlgorithmD>(), "algorithm-d"),
        Ok((1_317_764, 69_065))
    );
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn the_beeping_algorithms_are_their_lean_models() {
    assert_eq!(compare_beeping::<BeepRing>("beep-ring"), Ok((8_728, 1_713)));
    let round = Ok((672, 77));
    assert_eq!(compare_beeping::<BeepFixed>("beep-fixed"), round);
    assert_eq!(compare_beeping::<BeepSweep>("beep-sweep"), round);
    assert_eq!(compare_beeping::<BeepFeedback>("beep-feedback"), round);
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_ring_model_that_is_wrong_on_one_side_is_caught() {
    let (right, wrong) = (like_algorithm_d::<AlgorithmD>(), like_algorithm_d::<DropsEarly>());
    let agree = |model: &RingModel, lean_name| {
        let networks = model.compare_networks(lean_name, 2, Symmetry::None);
        [model.compare_nodes(lean_name, 2).is_ok(), networks.is_ok()]
    };
    assert_eq!(agree(&wrong, "algorithm-d"), [false, false]);
    assert_eq!(agree(&right, "drops-early"), [false, false]);
    assert_eq!(agree(&wrong, "drops-early"), [true, true]);
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_beeping_model_that_is_wrong_on_one_side_is_caught() {
    fn agree<B: Beeping<Params = ()>>(lean_name: &str) -> [bool; 2] {
        let networks = beeps::compare_networks::<B>(&Arc::new(()), lean_name, 2);
        [beeps::compare_nodes::<B>(&(), lean_name, 2).is_ok(), networks.is_ok()]
    }
    assert_eq!(agree::<DeafWhileBeeping>("beep-fixed"), [false, false]);
    assert_eq!(agree::<BeepFixed>("deaf-while-beeping"), [false, false]);
    assert_eq!(agree::<DeafWhileBeeping>("deaf-while-beeping"), [true, true]);
}
