//! Tests that one call can stand for a whole cohort: that calls are pure, and that the nodes which
//! `Eq` joins behave alike.

use super::Cohorts;
use super::cohorts::Member;
use crate::protocol::conduct::Breach;
use crate::protocol::{Act, Beeping, Control, Luck};

/// How many trials of a job are audited, how many of their steps, and how many joins in each step.
pub(super) const TRIALS: u64 = 8;
pub(super) const STEPS: u64 = 32;
pub(super) const JOINS: usize = 8;

/// All that a node shows of itself in the next step.
fn outward<B: Beeping>(algorithm: &B, node: &Member<B>) -> impl PartialEq + use<B> {
    let step = node.odds.as_ref().map(|odds| {
        let act = node.state.act();
        (act, (act == Act::Toss).then(|| algorithm.chance(&node.state, odds).value.to_bits()))
    });
    (node.state.role(), node.state.finished(), step)
}

/// What a node may become in the next step.
fn successors<B: Beeping>(algorithm: &B, node: &Member<B>) -> Vec<Member<B>> {
    let Some(odds) = &node.odds else { return Vec::new() };
    let act = node.state.act();
    let p = match act {
        Act::Toss => algorithm.chance(&node.state, odds).value,
        _ => f64::from(act == Act::Beep),
    };
    let after = |(beeped, heard)| {
        let state = node.state.next(beeped, heard);
        let adapt = |luck: &mut Luck| algorithm.adapt(odds, beeped, heard, luck);
        let adapted = || if act == Act::Toss { Luck::lend(|| 0.5, adapt).0 } else { odds.clone() };
        Member::<B> { odds: (!state.finished()).then(adapted), state, ..node.clone() }
    };
    let beeps = [(false, p < 1.0), (true, p > 0.0)].into_iter().filter(|option| option.1);
    beeps.flat_map(|(beeped, _)| [(beeped, false), (beeped, true)]).map(after).collect()
}

/// Whether two nodes show the same for so many `steps`, whatever they hear.
fn are_alike<B: Beeping>(algorithm: &B, a: &Member<B>, b: &Member<B>, steps: u8) -> bool {
    let pairs = || successors(algorithm, a).into_iter().zip(successors(algorithm, b));
    outward(algorithm, a) == outward(algorithm, b)
        && (steps == 0 || pairs().all(|(a, b)| a == b && are_alike(algorithm, &a, &b, steps - 1)))
}

impl<B: Beeping> Cohorts<'_, B> {
    /// The audit tries steps that this run may never take. A panic in one is left for a run to meet.
    pub(super) fn audit(&mut self, algorithm: &B) -> Result<(), Breach> {
        let passes = |test: &dyn Fn() -> bool| super::guard(|| Ok(test())).unwrap_or(true);
        let fresh = || B::new(&self.params, self.job.scenario.n);
        for (at, (node, _)) in self.cohorts.iter().enumerate().take(JOINS) {
            self.current = at;
            let conduct = |beeper: &B| (outward(beeper, node), successors(beeper, node));
            if !passes(&|| (0..3).all(|_| conduct(algorithm) == conduct(&fresh()))) {
                return Err(Breach::Impure);
            }
        }
        let print = |node: &Member<B>| format!("{:?} with the odds {:?}", node.state, node.odds);
        for [a, b] in self.next.audit.1.drain(..) {
            let steps = if print(&a) == print(&b) { 1 } else { 4 };
            if !passes(&|| are_alike(algorithm, &a, &b, steps)) {
                self.current = self.cohorts.iter().position(|cohort| cohort.0 == a).unwrap_or(0);
                return Err(Breach::Conflated(print(&a), print(&b), None));
            }
        }
        Ok(())
    }
}
