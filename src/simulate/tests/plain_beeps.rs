//! Cohorts of beeping nodes against a loop over single nodes.

use crate::Algorithm;
use crate::models::{BeepFeedback, BeepFixed, BeepRing, BeepSweep};
use crate::protocol::{Act, Beeping, Control, Fault, Given, Luck, Medium, Params, Role};
use crate::simulate::rng::Rng;
use crate::simulate::trial::Ending;
use crate::simulate::{Delay, Runner, Setting, SimulationJob};

const TRIALS: u64 = 2500;

/// Time, beeps, leaders, and whether the run was cut off.
type Figures = [f64; 4];

fn plain<B: Beeping>(algorithm: &B, job: &SimulationJob, rng: &mut Rng) -> Figures {
    let (n, odds) = (
        job.scenario.n as usize,
        Luck::lend(|| rng.uniform(), |luck| algorithm.first_odds(luck)).0,
    );
    let (mut states, mut odds) = (vec![algorithm.start(); n], vec![odds; n]);
    let (mut live, mut time, mut beeps): (Vec<_>, _, _) = ((0..n).collect(), 0, 0);
    while !live.is_empty() && Some(time) != job.max_steps {
        live.retain(|_| !rng.chance(job.rate(Fault::Crash)));
        time += u64::from(!live.is_empty());
        let mut beeping = live.clone();
        beeping.retain(|&node| match states[node].act() {
            Act::Toss => rng.chance(algorithm.chance(&states[node], &odds[node]).value),
            act => act == Act::Beep,
        });
        beeps += beeping.len();
        for &node in &live {
            let audible = match B::MEDIUM {
                Medium::Ring => beeping.contains(&((node + n - 1) % n)),
                Medium::Complete => beeping.iter().any(|&other| other != node),
            };
            let fault = if audible { Fault::MissedBeep } else { Fault::PhantomBeep };
            let (beeped, heard) = (beeping.contains(&node), audible != rng.chance(job.rate(fault)));
            if states[node].act() == Act::Toss {
                let adapt = |luck: &mut Luck| algorithm.adapt(&odds[node], beeped, heard, luck);
                odds[node] = Luck::lend(|| rng.uniform(), adapt).0;
            }
            states[node] = states[node].next(beeped, heard);
        }
        live.retain(|&node| !states[node].finished());
    }
    let leaders = states.iter().filter(|state| state.role() == Role::Leader).count();
    [time as f64, beeps as f64, leaders as f64, f64::from(!live.is_empty())]
}

/// The mean of one figure, and the square of its standard error.
fn mean(runs: &[Figures], figure: usize) -> (f64, f64) {
    let (count, values) = (runs.len() as f64, || runs.iter().map(|run| run[figure]));
    let mean = values().sum::<f64>() / count;
    (mean, values().map(|value| (value - mean).powi(2)).sum::<f64>() / (count * count))
}

fn assert_agree<B: Beeping>(algorithm: Algorithm) {
    let configured = algorithm.configure().unwrap();
    let params = B::Params::read(&Given(configured.rules.params.clone())).unwrap();
    for (n, faults) in [
        (13, vec![]),
        (3, vec![(Fault::MissedBeep, 0.3), (Fault::PhantomBeep, 0.02)]),
        (12, vec![(Fault::MissedBeep, 0.05), (Fault::PhantomBeep, 0.003), (Fault::Crash, 0.004)]),
        (4, vec![(Fault::Crash, 0.25)]),
    ] {
        let job = super::faulty(n, Delay::Unit, &faults, 80);
        let setting = Setting::new(&configured.rules, &job).unwrap();
        let mut runner = Runner::new(&setting, &configured.sampler);
        let grouped = (1..=TRIALS).map(|number| runner.run(number, None).unwrap()).map(|trial| {
            [
                trial.time as f64,
                trial.messages as f64,
                trial.leaders as f64,
                f64::from(trial.ending == Ending::CutOff),
            ]
        });
        let grouped: Vec<_> = grouped.collect();
        let (algorithm, mut rng) = (B::new(&params, n), Rng::new(1, "plain", n, 0));
        let single: Vec<_> = (0..TRIALS).map(|_| plain(&algorithm, &job, &mut rng)).collect();
        for figure in 0..4 {
            let (a, b) = (mean(&grouped, figure), mean(&single, figure));
            assert!(
                (a.0 - b.0).abs() <= 4.0 * (a.1 + b.1).sqrt(),
                "{figure}: {a:?}, {b:?}, {job:?}"
            );
        }
    }
}

#[test]
fn stretches_of_a_ring_behave_as_single_nodes_do() {
    assert_agree::<BeepRing>(Algorithm::beeping::<BeepRing>());
}

#[test]
fn cohorts_of_a_complete_network_behave_as_single_nodes_do() {
    assert_agree::<BeepFixed>(Algorithm::beeping::<BeepFixed>());
    assert_agree::<BeepSweep>(Algorithm::beeping::<BeepSweep>());
    assert_agree::<BeepFeedback>(Algorithm::beeping::<BeepFeedback>());
}

#[test]
fn nodes_that_draw_their_own_odds_behave_as_single_nodes_do() {
    let algorithm = Algorithm::beeping::<BeepFeedback>().param("p0", "random").param("f", "random");
    assert_agree::<BeepFeedback>(algorithm);
}
