//! A small Raft without logs, written as a library would write it, with mistakes to order.

use crate::{About, Algorithm, Error, Fault, Io, Key, Machine, Observed, Property, Role};
use crate::{Seat, Synchrony, Verdict, View};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

crate::params! {
    #[derive(Clone)]
    struct Settings {
        timeout: Range<u64> = "2..4", "the ticks until a follower becomes a candidate";
        lease: u64 = "0", "the ticks after a heartbeat for which a follower ignores candidates";
        terms: u8 = "1", "the last term that a search follows";
        flaw: String = "none", "a mistake";
    }
}

/// It has no `Eq`, `Ord` or `Hash`.
#[derive(Clone, Debug)]
enum Msg {
    Ask(u8),
    Vote(u8),
    Beat(u8),
}

struct Voter {
    settings: Settings,
    seat: Seat,
    role: Role,
    term: u8,
    has_voted: bool,
    votes: BTreeSet<usize>,
    elapsed: u64,
    timeout: u64,
}

static COUNTED_BOOTS: AtomicU64 = AtomicU64::new(0);

impl Voter {
    fn has(&self, flaw: &str) -> bool {
        self.settings.flaw == flaw
    }

    fn vote(&mut self, sends: Vec<(usize, Msg)>, io: &mut Io<Self>) {
        (self.has_voted, self.elapsed) = (true, 0);
        if !self.has("send-first") {
            io.save(self.term);
        }
        sends.into_iter().for_each(|(to, message)| io.send(to, message));
        if self.has("send-first") {
            io.save(self.term);
        }
    }

    fn to_all(&self, message: &Msg) -> Vec<(usize, Msg)> {
        self.seat.peers().map(|peer| (peer.into(), message.clone())).collect()
    }

    fn stand(&mut self, io: &mut Io<Self>) {
        (self.term, self.role) = (self.term.saturating_add(1), Role::Undecided);
        self.votes = [self.seat.id().into()].into();
        self.vote(self.to_all(&Msg::Ask(self.term)), io);
        io.draw(self.settings.timeout.clone());
    }
}

impl Machine for Voter {
    type Params = Settings;
    type Msg = Msg;
    /// The last term in which it voted.
    type Storage = u8;
    type Facts = u8;
    const ABOUT: About = About::new("voter", "");
    const INPUTS: &'static [&'static str] = &["campaign"];

    fn boot(settings: &Settings, seat: Seat, saved: Option<&u8>, io: &mut Io<Self>) -> Self {
        COUNTED_BOOTS.fetch_add((settings.flaw == "counted").into(), Relaxed);
        io.draw(settings.timeout.clone());
        Self {
            settings: settings.clone(),
            seat,
            role: Role::Undecided,
            term: saved.copied().unwrap_or(0),
            has_voted: true,
            votes: BTreeSet::new(),
            elapsed: 0,
            timeout: 0,
        }
    }

    fn receive(&mut self, from: usize, message: Msg, io: &mut Io<Self>) {
        let (Msg::Ask(term) | Msg::Vote(term) | Msg::Beat(term)) = message;
        let has_lease = self.role == Role::Subordinate && self.elapsed < self.settings.lease;
        if term < self.term || has_lease && matches!(message, Msg::Ask(_)) {
            return;
        } else if term > self.term {
            (self.term, self.has_voted, self.role) = (term, false, Role::Undecided);
            self.votes.clear();
        }
        match message {
            Msg::Ask(_) if !self.has_voted => self.vote(vec![(from, Msg::Vote(term))], io),
            Msg::Ask(_) => assert!(!self.has("fragile") || self.votes.is_empty(), "a rival"),
            Msg::Vote(_) if !self.votes.is_empty() => {
                self.votes.insert(from);
                if 2 * self.votes.len() > self.seat.n() {
                    (self.role, self.elapsed) = (Role::Leader, 0);
                    self.votes.clear();
                }
            }
            Msg::Vote(_) => {}
            Msg::Beat(_) => {
                (self.role, self.elapsed) = (Role::Subordinate, 0);
                self.votes.clear();
            }
        }
    }

    fn tick(&mut self, io: &mut Io<Self>) {
        if self.role == Role::Leader {
            self.to_all(&Msg::Beat(self.term)).into_iter().for_each(|(to, beat)| io.send(to, beat));
            return;
        }
        self.elapsed += 1;
        if self.elapsed >= self.timeout {
            self.stand(io);
        }
    }

    fn drawn(&mut self, timeout: u64, _: &mut Io<Self>) {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        self.timeout =
            timeout + if self.has("impure") { CALLS.fetch_add(1, Relaxed) % 7 } else { 0 };
    }

    fn input(&mut self, _: &str, io: &mut Io<Self>) {
        assert!(!self.has("disobedient"), "no orders");
        self.stand(io);
    }

    fn tick_period(_: &Settings) -> Duration {
        Duration::from_millis(4)
    }

    fn role(&self) -> Role {
        self.role
    }

    fn facts(&self) -> u8 {
        self.term
    }

    fn key(&self) -> Option<impl Key> {
        let votes = (!self.has("no-votes")).then(|| self.votes.clone());
        let elapsed = (!self.has("no-elapsed")).then_some(self.elapsed);
        (!self.has("no-key")).then_some((self.has_voted, votes, elapsed, self.timeout))
    }

    fn properties(_: &Settings) -> Vec<Property<Observed<u8>>> {
        vec![Property::invariant("one-leader-a-term", |view: &View<Observed<u8>>| {
            let (mut terms, last) = (HashSet::new(), view.params::<Settings>().terms);
            view.leaders().all(|leader| **leader.state > last || terms.insert(**leader.state))
        })]
    }

    fn beyond(settings: &Settings, &term: &u8) -> Option<String> {
        (term > settings.terms).then(|| format!("term {}", settings.terms))
    }

    fn synchrony(_: &Settings) -> Synchrony {
        Synchrony::Unreliable
    }
}

fn voter(flaw: &str) -> Algorithm {
    Algorithm::machine::<Voter>().param("flaw", flaw)
}

#[track_caller]
fn misbehaviour<T>(result: Result<T, Error>) -> String {
    let Err(Error::Misbehaviour(words)) = result else { panic!("the machine is not refused") };
    words
}

#[test]
fn a_verdict_names_the_key_that_it_rests_on() {
    let verdicts = voter("none").check([3]).fault(Fault::Restart, 1).run().unwrap();
    assert!(verdicts.is_bounded(), "{verdicts}");
    assert!(
        verdicts.to_string().contains("given that equal keys behave alike (tested"),
        "{verdicts}"
    );
}

#[test]
fn a_vote_that_is_sent_before_it_is_saved_elects_two_leaders() {
    let verdicts = voter("send-first").check([3]).fault(Fault::Restart, 1).run().unwrap();
    assert_eq!(verdicts.overall(), Verdict::Violated);
    assert!(verdicts.to_string().contains("goes down before it saves 1"), "{verdicts}");
}

#[test]
fn a_key_without_the_counter_is_caught_however_long_the_timeout() {
    let words = misbehaviour(voter("no-elapsed").param("timeout", "300..301").check([3]).run());
    for part in
        ["Machine::key", "timing out on Tick, 299 times", "the second sends Ask(1) to node 1"]
    {
        assert!(words.contains(part), "{words}");
    }
}

#[test]
fn a_loop_and_an_exact_cost_rest_on_the_key_too() {
    let blind = voter("no-elapsed").param("timeout", "9..10");
    let stuck = blind.check([2]).asynchronous().property("stable-leader").run();
    for words in [misbehaviour(stuck), misbehaviour(blind.exact(2).run())] {
        assert!(words.contains("Machine::key"), "{words}");
    }
}

#[test]
fn a_key_without_the_votes_is_caught_with_the_input_that_parts_two_histories() {
    let words = misbehaviour(voter("no-votes").param("timeout", "1..2").check([4]).run());
    assert!(words.contains("they differ on receiving Vote(1) from node"), "{words}");
    assert!(words.contains("is then in the state Leader"), "{words}");
}

#[test]
fn a_machine_that_is_not_deterministic_is_refused() {
    let impure = voter("impure");
    assert!(misbehaviour(impure.check([2]).run()).contains("is not deterministic"));
    assert!(misbehaviour(impure.simulate(3).trials(20).run()).contains("is not deterministic"));
}

#[test]
fn without_a_key_a_search_needs_a_bound_on_depth_and_finds_the_same_panic() {
    let Err(Error::Input(words)) = voter("no-key").check([2]).run() else {
        panic!("it is searched")
    };
    assert!(words.contains("--max-depth"), "{words}");
    let within = |depth| voter("no-key").param("timeout", "1..2").check([2]).max_depth(depth).run();
    assert!(!within(4).unwrap().is_bounded(), "no node leads yet");
    assert!(within(7).unwrap().is_bounded());
}

#[test]
fn a_panic_and_an_order_from_outside_show_in_a_trace() {
    let verdicts = voter("fragile").check([2]).run().unwrap();
    assert!(verdicts.to_string().contains("and panics: a rival"), "{verdicts}");
    assert!(voter("disobedient").check([2]).run().unwrap().is_bounded());
    let ordered = voter("disobedient").check([2]).fault(Fault::Input, 1).run().unwrap();
    assert!(ordered.to_string().contains("is given the input campaign and panics"), "{ordered}");
}

#[test]
fn a_simulation_keeps_its_objects_and_ticks_them_out_of_phase() {
    // With one timeout, nodes in phase would split the vote for ever.
    let counted = voter("counted").param("timeout", "3..4");
    let measured = counted.simulate(3).trials(40).max_steps(300).run().unwrap();
    assert!(measured.time.as_ref().is_some_and(|time| time.min < 16.0), "{:?}", measured.time);
    // Each node of each trial boots once, and may have a twin.
    assert!(COUNTED_BOOTS.load(Relaxed) <= 2 * 3 * 40, "{COUNTED_BOOTS:?}");
}

#[test]
fn collapsed_ticks_make_a_long_timeout_cost_what_a_short_one_does() {
    let states = |timeout: &str| {
        let timed = voter("none").param("timeout", timeout).check([2]).delay(1, 1);
        let text = timed.max_states(3_000).run().unwrap().to_string();
        assert!(text.contains("collapsed ticks") && text.contains("no violation"), "{text}");
    };
    states("4..6");
    states("100..102");
}

#[test]
fn a_deadline_has_the_same_verdict_with_and_without_collapsed_ticks() {
    // Two nodes with a lease, of which one leads within five ticks and a round trip, unless both stand.
    let leased = voter("none").param("timeout", "4..6").param("lease", 2);
    let verdicts = Vec::from_iter([15, 21, 22, 1000].map(|deadline| {
        let check = || leased.check([2]).delay(1, 1).deadline(deadline);
        let [fast, plain] = [check(), check().no_reduce()].map(|check| check.run().unwrap());
        assert_eq!(fast.of("leader-in-time"), plain.of("leader-in-time"), "{fast}\n{plain}");
        fast.of("leader-in-time")
    }));
    assert!(verdicts[0] == Verdict::Violated && verdicts[3] != Verdict::Violated, "{verdicts:?}");
}

crate::params! {
    struct Seed {
        seed: u64 = "0", "picks the machine";
    }
}

/// A random machine with three modes and a counter, which a message may reset, keep or read.
struct Wild {
    seed: u64,
    seat: usize,
    mode: u64,
    elapsed: u64,
    timeout: u64,
}

/// The mode of each node, and whether it is up.
type Shown = [(u64, bool); 2];

/// By seed, what the condition `records` has been shown.
static SHOWN: Mutex<BTreeMap<u64, BTreeSet<Shown>>> = Mutex::new(BTreeMap::new());

impl Wild {
    /// A number below `bound` that the seed, seat, mode and `salt` decide.
    fn rule(&self, salt: u64, bound: u64) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        hasher.hash_one((self.seed, self.seat, self.mode, salt)) % bound
    }

    fn wait(&mut self, io: &mut Io<Self>) {
        let least = 1 + self.rule(0, 4);
        self.elapsed = 0;
        io.draw(least..least + 1 + self.rule(1, 2));
    }
}

impl Machine for Wild {
    type Params = Seed;
    type Msg = u64;
    /// The mode.
    type Storage = u64;
    type Facts = u64;
    const ABOUT: About = About::new("wild", "");

    fn boot(&Seed { seed }: &Seed, seat: Seat, saved: Option<&u64>, io: &mut Io<Self>) -> Self {
        let mode = saved.copied().unwrap_or(0);
        let mut wild = Self { seed, seat: seat.id().into(), mode, elapsed: 0, timeout: 0 };
        wild.wait(io);
        wild
    }

    fn receive(&mut self, _: usize, message: u64, io: &mut Io<Self>) {
        match self.rule(10 + message, 5) {
            0 => self.elapsed = 0,
            1 => self.mode = self.rule(20, 3),
            2 if self.elapsed > self.rule(21, 3) => self.mode = self.rule(22, 3),
            3 => self.wait(io),
            _ => {}
        }
    }

    fn tick(&mut self, io: &mut Io<Self>) {
        self.elapsed += 1;
        if self.elapsed >= self.timeout {
            io.send(1 - self.seat, self.mode % 2);
            self.mode = self.rule(30, 3);
            if self.rule(31, 3) == 0 {
                io.save(self.mode);
            }
            self.wait(io);
        }
    }

    fn drawn(&mut self, timeout: u64, _: &mut Io<Self>) {
        self.timeout = timeout;
    }

    fn tick_period(_: &Seed) -> Duration {
        Duration::from_millis(3)
    }

    fn role(&self) -> Role {
        Role::Undecided
    }

    fn facts(&self) -> u64 {
        self.mode
    }

    fn key(&self) -> Option<impl Key> {
        Some((self.elapsed, self.timeout))
    }

    fn properties(&Seed { seed }: &Seed) -> Vec<Property<Observed<u64>>> {
        let modes = |view: &View<Observed<u64>>| 3 * **view.node(0).state + **view.node(1).state;
        let limit = Duration::from_millis(4 + seed % 13);
        vec![
            Property::invariant("avoids", move |view| modes(view) != 1 + seed % 8),
            Property::within("leaves", limit, move |view| modes(view) != seed % 3),
            Property::invariant("records", move |view: &View<Observed<u64>>| {
                let nodes = [0, 1].map(|seat| (**view.node(seat).state, view.node(seat).up));
                SHOWN.lock().unwrap().entry(seed).or_default().insert(nodes);
                true
            }),
        ]
    }
}

#[test]
fn collapsed_ticks_keep_every_run_of_a_random_machine() {
    let (mut collapsed, mut violated) = (0, 0);
    for (seed, property) in (0..24).flat_map(|seed| [(seed, "avoids"), (seed, "leaves")]) {
        let wild = Algorithm::machine::<Wild>().param("seed", seed);
        let check = || wild.check([2]).delay(1, 2).property(property).threads(1);
        let [fast, plain] = [check(), check().no_reduce()].map(|check| check.run().unwrap());
        assert_eq!(fast.overall(), plain.overall(), "{fast}\n{plain}");
        collapsed += u32::from(fast.to_string().contains("collapsed ticks"));
        violated += u32::from(plain.overall() == Verdict::Violated);
    }
    assert!(collapsed >= 8 && violated >= 8, "{collapsed} collapsed, {violated} violated");
}

#[test]
fn without_clocks_collapsed_ticks_show_conditions_exactly_the_reachable_states() {
    let mut sizes = Vec::new();
    // No other test has these seeds, and so none records under them.
    for seed in 100..190 {
        let wild = Algorithm::machine::<Wild>().param("seed", seed);
        let check = || {
            let check = wild.check([2]).unreliable().property("records").max_states(8_000);
            match seed % 3 {
                0 => check.threads(1),
                1 => check.threads(1).unlimited(Fault::Restart),
                _ => check.threads(1).unlimited(Fault::Crash),
            }
        };
        let [(fast, shown), (plain, all)] = [check(), check().no_reduce()]
            .map(|check| (check.run().unwrap(), SHOWN.lock().unwrap().remove(&seed).unwrap()));
        if plain.overall() != Verdict::Inconclusive {
            assert!(fast.to_string().contains("collapsed ticks"), "{fast}");
            assert_eq!(shown, all, "seed {seed}");
            sizes.push(all.len());
        }
    }
    assert!(sizes.iter().filter(|&&size| size > 4).count() >= 20, "{sizes:?}");
}
