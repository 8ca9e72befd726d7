//! The deterministic ring algorithms: their verdicts, and their published worst cases.

use hustings::models::{
    DolevKlaweRodeh, Franklin, Gallager, HighamPrzytycka, HirschbergSinclair, KorachRotemSantoro,
    LeLann, Peterson, PetersonImproved,
};
use hustings::{Algorithm, Delay, Identity, Shape};

fn all() -> [Algorithm; 8] {
    [
        Algorithm::of::<LeLann>(),
        Algorithm::of::<Peterson>(),
        Algorithm::of::<PetersonImproved>(),
        Algorithm::of::<DolevKlaweRodeh>(),
        Algorithm::of::<HighamPrzytycka>(),
        Algorithm::of::<Franklin>(),
        Algorithm::of::<HirschbergSinclair>(),
        Algorithm::of::<KorachRotemSantoro>(),
    ]
}

/// A ring in which every `base`-th identity beats those between, and so on among the winners.
fn ruler(base: u32, n: u32) -> Vec<Identity> {
    let height =
        |seat: u32| (1..=n.ilog(base)).filter(|&k| seat.is_multiple_of(base.pow(k))).count() as u32;
    (0..n).map(|seat| height(seat) * n + n - seat).collect()
}

/// The smallest ring on which Peterson's improved algorithm takes so many phases. Each phase is
/// undone in turn, by putting a loser wherever a survivor would not have survived.
fn fibonacci(phases: u32) -> Vec<Identity> {
    let mut losers = (1..Identity::MAX).rev();
    (1..phases).rev().fold(vec![Identity::MAX], |ring, phase| {
        let mut before = Vec::new();
        for (&value, &next) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            before.push(value);
            if if phase % 2 == 1 { next <= value } else { value <= next } {
                before.extend(losers.next());
            }
        }
        before
    })
}

fn messages(algorithm: &Algorithm, ids: &[Identity]) -> f64 {
    algorithm.simulate(ids.len() as u64).ids(ids.to_vec()).trials(1).assert().messages.max
}

/// Holds an algorithm to `bound(n)` messages, its announcement included: on every small ring under
/// every schedule, and on large rings that are random or made to be costly.
#[track_caller]
fn assert_at_most(algorithm: &Algorithm, bound: impl Fn(f64) -> f64) {
    let within = |n: u64, most: f64| {
        assert!(most <= bound(n as f64), "{most} at n = {n} is over {}", bound(n as f64));
    };
    for n in 1..=4 {
        within(n, algorithm.exact(n).run_any_schedule().unwrap().max.unwrap() as f64);
    }
    for (n, trials) in [(7, 500), (18, 200), (200, 10)] {
        let runs = algorithm.simulate(n).delay(Delay::Uniform(1, 100)).trials(trials).assert();
        within(n, runs.messages.max);
    }
    let (rising, falling) = ((1..=513).collect(), (1..=513).rev().collect());
    for ids in [rising, falling, ruler(2, 512), ruler(2, 513), ruler(3, 486), fibonacci(14)] {
        within(ids.len() as u64, messages(algorithm, &ids));
    }
}

#[test]
fn each_elects_one_leader_on_every_small_ring() {
    all().iter().for_each(|algorithm| algorithm.check(1..=5).assert_holds());
}

#[test]
fn each_elects_one_leader_whoever_starts() {
    for algorithm in all() {
        (1..4).for_each(|count| algorithm.check([4]).initiators(count).assert_holds());
    }
}

#[test]
fn le_lann_always_sends_n_squared() {
    let le_lann = Algorithm::of::<LeLann>();
    assert_at_most(&le_lann, |n| n * n);
    assert_eq!(le_lann.exact(4).run_any_schedule().unwrap().min, Some(16));
    assert_eq!(le_lann.simulate(100).trials(10).assert().messages.min, 10_000.0);
}

#[test]
fn peterson_sends_at_most_2n_lg_n_plus_n_and_the_announcement() {
    let peterson = Algorithm::of::<Peterson>();
    assert_at_most(&peterson, |n| 2.0 * n * n.log2().floor() + n + n);
    assert!(messages(&peterson, &ruler(2, 512)) > 2.0 * 512.0 * 9.0);
}

#[test]
fn peterson_improved_sends_at_most_1_44_n_lg_n_plus_2n() {
    let (improved, worst) = (Algorithm::of::<PetersonImproved>(), fibonacci(14));
    assert_at_most(&improved, |n| 1.4405 * n * n.log2() + 2.0 * n);
    assert_eq!((worst.len(), messages(&improved, &worst)), (610, 610.0 * 15.0));
}

#[test]
fn dolev_klawe_rodeh_sends_up_to_2n_lg_n_plus_2n() {
    let (basic, bound) =
        (Algorithm::of::<DolevKlaweRodeh>(), |n: f64| 2.0 * n * n.log2().floor() + 2.0 * n);
    assert_at_most(&basic, bound);
    assert_eq!(messages(&basic, &ruler(2, 512)), bound(512.0));
}

#[test]
fn franklin_sends_up_to_2n_lg_n_plus_3n() {
    let (franklin, bound) =
        (Algorithm::of::<Franklin>(), |n: f64| 2.0 * n * n.log2().floor() + 3.0 * n);
    assert_at_most(&franklin, bound);
    assert_eq!(messages(&franklin, &ruler(2, 512)), bound(512.0));
}

#[test]
fn hirschberg_sinclair_sends_at_most_8n_plus_8n_lg_n() {
    assert_at_most(&Algorithm::of::<HirschbergSinclair>(), |n| {
        8.0 * n + 8.0 * (n * n.log2()).ceil()
    });
}

#[test]
fn korach_rotem_santoro_sends_at_most_1_89_n_lg_n_plus_4_2_n() {
    let (stages, bound) =
        (Algorithm::of::<KorachRotemSantoro>(), |n: f64| 1.893 * n * n.log2() + 4.2 * n);
    assert_at_most(&stages, bound);
    // Five stages with feedback on two links in three, one with it on all, and 3n to finish.
    assert_eq!(messages(&stages, &ruler(3, 486)), f64::from(5 * (2 * 486 + 324) + 6 * 486));
}

#[test]
fn higham_przytycka_sends_at_most_1_271_n_lg_n_plus_3n() {
    assert_at_most(&Algorithm::of::<HighamPrzytycka>(), |n| 1.271 * n * n.log2() + 3.0 * n);
}

#[test]
fn gallager_elects_one_leader_on_every_small_graph_whoever_starts() {
    let gallager = Algorithm::of::<Gallager>();
    gallager.check(1..=3).graph(Shape::All).assert_holds();
    gallager.check([3]).graph(Shape::All).initiators(1).assert_holds();
    gallager.check([4]).assert_holds();
}

#[test]
fn gallager_sends_at_most_5n_lg_n_plus_2m_and_the_additions() {
    let gallager = Algorithm::of::<Gallager>();
    let bound = |n: f64, edges: f64| 5.0 * n * n.log2() + 2.0 * edges + 2.0 * edges + n;
    for ids in [(1..=513).collect(), ruler(2, 512), ruler(3, 486)] {
        let n = ids.len() as f64;
        assert!(messages(&gallager, &ids) <= bound(n, n));
    }
    let random = Shape::Random { degree: 6, seed: 1 };
    for (shape, edges) in
        [(Shape::Ring, 64), (Shape::Torus, 128), (random, 192), (Shape::Complete, 2016)]
    {
        let runs =
            gallager.simulate(64).graph(shape).delay(Delay::Uniform(1, 100)).trials(20).assert();
        assert!(runs.messages.max <= bound(64.0, edges.into()), "{runs:?}");
    }
}
