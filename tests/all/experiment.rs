//! What every engine shares: the network that is taken by default, and the options of the runner.

use crate::command::{hustings, results};
use hustings::models::{AlgorithmP, ChangRoberts};
use hustings::stateright::actor::{Actor, Id, Out};
use hustings::*;
use std::borrow::Cow;
use std::time::Duration;

/// Seat 0 leads and says so. Seat 1 leads too if it has heard nothing by pip 3, and a message takes
/// from 5 to 10 pips. So only on a network that is faster than declared does one node lead.
struct Impatient;

impl Actor for Impatient {
    type Msg = ();
    type State = Role;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, o: &mut Out<Self>) -> Role {
        if id == Id::from(0) {
            o.send(Id::from(1), ());
            return Role::Leader;
        }
        o.set_timer((), Duration::from_millis(3)..Duration::from_millis(3));
        Role::Undecided
    }

    fn on_msg(&self, _: Id, role: &mut Cow<Role>, _: Id, (): (), o: &mut Out<Self>) {
        o.cancel_timer(());
        *role.to_mut() = Role::Subordinate;
    }

    fn on_timeout(&self, _: Id, role: &mut Cow<Role>, (): &(), _: &mut Out<Self>) {
        *role.to_mut() = Role::Leader;
    }
}

impl Election for Impatient {
    type Params = ();
    const ABOUT: About = About::new("impatient", "waits less long than a message takes");
    const TOPOLOGY: Topology = Topology::Complete;
    const ANONYMOUS: bool = true;

    fn new(_: &(), _: Seat) -> Self {
        Self
    }

    fn role(role: &Role) -> Role {
        *role
    }

    fn synchrony(_: &()) -> Synchrony {
        Synchrony::BoundedDelay(5, 10)
    }
}

#[test]
fn no_engine_leaves_the_declared_network_unless_another_is_named() {
    let model = Algorithm::of::<Impatient>();
    assert_eq!(model.check([2]).run().unwrap().of("at-most-one-leader"), Verdict::Violated);

    let simulation = model.simulate(2).trials(20);
    assert_eq!(simulation.run().unwrap().violations, 20);
    assert_eq!(simulation.delay(Delay::Unit).run().unwrap().violations, 0);

    let refusal = model.exact(2).run().unwrap_err().to_string();
    assert!(
        refusal.contains("at least 5 units of time") && refusal.contains("--schedule unit"),
        "{refusal}"
    );
    assert!(model.exact(2).synchronous().run().unwrap().violated.is_empty());
}

#[test]
fn a_result_names_its_delay_where_the_model_declares_one() {
    let job = "simulate bully -n 3 --trials 2";
    assert_eq!(results(job, 0)[0]["delay"], "uniform:1..10");
    assert!(hustings(&format!("{job} --delay unit")).out.contains("delay unit"));
}

#[test]
fn every_builder_takes_threads_and_a_timeout() {
    let (ring, past) = (Algorithm::of::<ChangRoberts>(), Duration::ZERO);
    let verdicts = |threads| ring.check([4]).threads(threads).run().unwrap().to_string();
    assert_eq!(verdicts(1), verdicts(3));
    assert_eq!(ring.exact(3).threads(1).run().unwrap().messages.mean, 8.5);

    assert_eq!(ring.check([6]).timeout(past).run().unwrap().overall(), Verdict::Inconclusive);
    assert!(matches!(ring.exact(6).timeout(past).run(), Err(Error::OutOfReach(_))));
    assert!(matches!(ring.simulate(1000).timeout(past).run(), Err(Error::OutOfReach(_))));
    assert!(matches!(ring.estimate().timeout(past).run(), Err(Error::OutOfReach(_))));
}

#[test]
fn a_check_in_the_library_can_do_without_reductions() {
    let check = Algorithm::of::<AlgorithmP>().check([3]);
    let [reduced, plain, theirs] = [check.clone(), check.clone().no_reduce(), check.stateright()]
        .map(|check| check.run().unwrap());
    assert_eq!([&reduced, &plain, &theirs].map(Verdicts::overall), [Verdict::Holds; 3]);
    assert_ne!(reduced.to_string(), plain.to_string());
    assert_ne!(reduced.to_string(), theirs.to_string());
}

#[test]
fn a_fit_of_saved_results_takes_no_flag_about_runs() {
    for flag in ["--start 0..5", "--drift 1%", "--dead 0", "--effort 2"] {
        hustings(&format!("estimate --from r.json {flag}")).is_refused_with("--from runs nothing");
    }
}

#[test]
fn a_sweep_does_not_override_a_flag_unseen() {
    for command in [
        "check beep-feedback --param f=2 --sweep f=3,4",
        "check algorithm-p --fault loss --sweep fault.loss=1,2",
        "simulate algorithm-p --fault loss=0.1 --sweep fault.loss=0.2,0.3",
        "exact algorithm-p --fault loss=0.1 --sweep fault.loss=0.2,0.3",
    ] {
        hustings(command).is_refused_with("is given twice");
    }
}
