//! The costs of beeping algorithms.

use super::assert_near;
use crate::command::{hustings, results};
use hustings::{About, Act, Algorithm, Beeping, Chance, Control, Luck, Medium, Role};
use serde_json::{Value, json};

#[test]
fn each_algorithm_has_its_known_means() {
    let known = [
        ("beep-fixed", 10, 5.1623495834, 0.3581174792),
        ("beep-fixed", 100, 5.4093580723, 0.0370467904),
        ("beep-ring", 10, 51.6234958343, 3.5811747917),
        ("beep-sweep", 10, 21.0188421495, 5.8792764564),
        ("beep-sweep", 100, 62.4781356285, 12.1459459576),
        ("beep-sweep", 1_000_000, 452.7991719183, 38.6783251640),
        ("beep-feedback", 10, 10.9941814577, 2.2063135670),
        ("beep-feedback", 100, 17.6503889057, 2.0232169958),
    ];
    let alone =
        ["beep-fixed", "beep-ring", "beep-sweep", "beep-feedback"].map(|name| (name, 1, 2., 2.));
    for (name, n, time, beeps) in known.into_iter().chain(alone) {
        let found = &results(&format!("exact {name} -n {n}"), 0)[0];
        assert_near(found["time"]["mean"].as_f64().unwrap(), time, 1e-10);
        assert_near(found["messages"]["mean"].as_f64().unwrap() / f64::from(n), beeps, 1e-10);
    }
    for (found, time) in
        results("exact beep-feedback -n 1e6,1e12", 0).iter().zip([44.2270514183, 84.0903077681])
    {
        assert_near(found["time"]["mean"].as_f64().unwrap(), time, 1e-10);
        assert_near(
            found["messages"]["mean"].as_f64().unwrap() / found["n"].as_f64().unwrap(),
            2.0,
            1e-5,
        );
    }
}

#[test]
fn a_fixed_chance_takes_a_geometric_number_of_rounds() {
    for found in results("exact beep-fixed -n 3,200,1e4,1e12", 0) {
        let n = found["n"].as_f64().unwrap();
        let lone = ((n - 1.0) * (-1.0 / n).ln_1p()).exp();
        assert_near(found["time"]["mean"].as_f64().unwrap(), 2.0 / lone, 1e-13);
        assert_near(found["time"]["sd"].as_f64().unwrap(), 2.0 * (1.0 - lone).sqrt() / lone, 1e-13);
        assert_eq!(found["time"]["fraction"].is_string(), n <= 200.0);
        assert_eq!(json!([found["time"]["min"], found["time"]["max"]]), json!([2, null]));
    }
}

#[test]
fn a_ring_costs_n_times_what_a_complete_network_does() {
    let (ring, complete) =
        (results("exact beep-ring -n 12", 0), results("exact beep-fixed -n 12", 0));
    assert_eq!(ring[0]["time"]["fraction"], format!("{}/{}", 2 * 12u64.pow(12), 11u64.pow(11)));
    for (cost, figure) in [("time", "sd"), ("messages", "mean"), ("messages", "sd")] {
        let read = |results: &[Value]| results[0][cost][figure].as_f64().unwrap();
        assert_near(read(&ring), 12.0 * read(&complete), 1e-12);
    }
}

#[test]
fn a_deviation_that_is_a_millionth_of_the_mean_keeps_its_digits() {
    // The rounds at p = 1/2, 1/4, ... have the variances n p (1 - p), which sum to 2n/3.
    let found = &results("exact beep-feedback -n 1e12", 0)[0]["messages"];
    assert_near(found["sd"].as_f64().unwrap(), (2e12f64 / 3.0).sqrt(), 1e-4);
}

#[test]
fn unbounded_odds_tell_what_was_cut_off_and_claim_no_bound() {
    let time = &results("exact beep-sweep -n 1e12", 0)[0]["time"];
    assert!((1e-300..1e-15).contains(&time["cut_off"].as_f64().unwrap()));
    assert!(["fraction", "error", "max"].iter().all(|&field| time[field].is_null()));
    // A lone beeper at p = 1/2 is too unlikely for any f64, and is possible all the same.
    assert_eq!(time["min"], 4);
}

#[test]
fn an_election_that_never_ends_has_an_infinite_mean() {
    let time = &results("exact beep-feedback -n 2 --param f=1", 0)[0]["time"];
    assert_eq!(json!([time["mean"], time["infinite"], time["min"]]), json!([null, true, null]));
    assert!(hustings("exact beep-feedback -n 2 --param f=1").out.contains("infinite"));
}

#[test]
fn a_mean_that_overflows_is_not_called_infinite() {
    for n in [2000, 1_000_000] {
        let run = hustings(&format!("exact beep-feedback -n {n} --param f=1 --param p0=0.5"));
        assert!(run.code == 3 && run.err.contains("finite, but over 1e308"), "{}", run.err);
    }
}

/// A candidate that listens while another beeps drops out. One that beeps alone announces itself.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Player {
    Tossing,
    Watching,
    Announcing,
    Listening { is_in: bool },
    Stopped(Role),
}

impl Control for Player {
    fn act(&self) -> Act {
        match self {
            Self::Tossing => Act::Toss,
            Self::Announcing => Act::Beep,
            _ => Act::Listen,
        }
    }

    fn next(&self, beeped: bool, heard: bool) -> Self {
        match self {
            Self::Tossing if beeped && !heard => Self::Announcing,
            Self::Tossing => Self::Listening { is_in: beeped || !heard },
            Self::Watching => Self::Listening { is_in: false },
            Self::Announcing => Self::Stopped(Role::Leader),
            Self::Listening { .. } if heard => Self::Stopped(Role::Subordinate),
            Self::Listening { is_in: true } => Self::Tossing,
            Self::Listening { is_in: false } => Self::Watching,
            Self::Stopped(_) => *self,
        }
    }

    fn role(&self) -> Role {
        if let Self::Stopped(role) = *self { role } else { Role::Undecided }
    }
}

/// Candidates beep with the chance 1/3, known exactly or not; or with 1/n in a network past 1000.
pub struct Knockout<const EXACT: bool>(u64);

impl<const EXACT: bool> Beeping for Knockout<EXACT> {
    type Params = ();
    type State = Player;
    type Odds = ();
    const ABOUT: About = About::new("knockout", "");
    const MEDIUM: Medium = Medium::Complete;

    fn new(_: &(), n: u64) -> Self {
        Self(if n > 1000 { n } else { 3 })
    }

    fn start(&self) -> Player {
        Player::Tossing
    }

    fn first_odds(&self, _: &mut Luck) {}

    fn chance(&self, _: &Player, _: &()) -> Chance {
        if EXACT { Chance::ratio(1, self.0) } else { Chance::real(1.0 / self.0 as f64) }
    }
}

/// The mean and deviation of the time and of the beeps, from every set of beepers in every step.
fn enumerate(n: usize) -> [(f64, f64); 2] {
    // Each network that is still running, with E[1], E[beeps] and E[beeps²] over the runs in it.
    let mut running =
        std::collections::HashMap::from([(vec![Player::Tossing; n], [1.0, 0.0, 0.0])]);
    let mut moments = [[0.0; 2]; 2];
    for time in (1..300).map(f64::from) {
        for (nodes, [mass, first, second]) in std::mem::take(&mut running) {
            for set in 0..1u32 << n {
                let beeps = |node: usize| set >> node & 1 == 1;
                let chance = |node: usize| {
                    let p = [0.0, 1.0, 1.0 / 3.0][nodes[node].act() as usize];
                    if beeps(node) { p } else { 1.0 - p }
                };
                let (p, k) = ((0..n).map(chance).product::<f64>(), f64::from(set.count_ones()));
                if p == 0.0 {
                    continue;
                }
                let step = |node: usize| nodes[node].next(beeps(node), set & !(1 << node) != 0);
                let next: Vec<_> = (0..n).map(step).collect();
                let sums = [mass, first + k * mass, second + 2.0 * k * first + k * k * mass]
                    .map(|moment| p * moment);
                if next.iter().all(Player::finished) {
                    let [[a, b], [c, d]] = moments;
                    moments = [
                        [a + sums[0] * time, b + sums[0] * time * time],
                        [c + sums[1], d + sums[2]],
                    ];
                } else {
                    let entry = running.entry(next).or_insert([0.0; 3]);
                    *entry = [0, 1, 2].map(|at| entry[at] + sums[at]);
                }
            }
        }
    }
    moments.map(|[mean, square]| (mean, (square - mean * mean).sqrt()))
}

#[test]
fn a_knockout_costs_what_a_plain_enumeration_finds() {
    for n in 1..=5 {
        let exact = Algorithm::beeping::<Knockout<true>>().exact(n).run().unwrap();
        let rounded = Algorithm::beeping::<Knockout<false>>().exact(n).run().unwrap();
        assert!(exact.time.fraction.is_some() && rounded.time.fraction.is_none());
        let wanted = enumerate(n as usize);
        for (cost, (mean, sd)) in [exact.time, exact.messages, rounded.time, rounded.messages]
            .iter()
            .zip(wanted.iter().cycle())
        {
            assert_near(cost.mean, *mean, 1e-11);
            assert_near(cost.sd.unwrap(), *sd, 1e-10);
        }
    }
}

#[test]
fn a_huge_knockout_cuts_off_only_the_counts_that_are_all_but_impossible() {
    // The first round with any beeper leaves a Poisson number k, and k > 1 then take n/k rounds.
    let time = Algorithm::beeping::<Knockout<true>>().exact(1_000_000_000_000).run().unwrap().time;
    let poisson = |k: u32| (-1f64).exp() / (1..=k).map(f64::from).product::<f64>();
    let rounds =
        (2..30).map(|k| poisson(k) * 1e12 / f64::from(k)).sum::<f64>() / (1.0 - poisson(0));
    assert_near(time.mean / 2.0 / rounds, 1.0, 1e-10);
    assert!(time.cut_off > 0.0 && time.cut_off < 1e-30);
}
