//! Holds one run to its properties.

use super::log::{Entry, Event, EventLog};
use super::setting::Setting;
use crate::network::Census;
use crate::protocol::{Claim, Kind, Mask, mask_of, mask_where};

/// What a state is to its run.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Moment {
    /// It is amid the start or a step, so only the census is up to date.
    Midway,
    Running,
    /// The run stops here with no message in flight, although timers are set.
    EarlyEnd,
    /// Nothing but a fault can happen.
    End,
}

#[derive(Clone)]
pub(super) struct Judge<'a> {
    claims: &'a [Claim],
    /// For each moment, the wanted properties on which it bears.
    judged: [Mask; 4],
    sometimes: Mask,
    pub broken: Mask,
    /// Those on which the run has said nothing so far.
    pub untested: Mask,
    /// The step that broke the first of them.
    pub first: Option<u64>,
}

impl<'a> Judge<'a> {
    pub fn new(Setting { job, rules, wanted, .. }: &'a Setting) -> Self {
        let claims = &rules.claims;
        let judged: [fn(Kind) -> bool; 4] = [
            |kind| kind.is_reachability() && !kind.has_condition(),
            Kind::is_reachability,
            |kind| kind.is_reachability() || kind.is_at_end(),
            |_| true,
        ];
        // The timeline has these, as no single state decides them.
        let is_timed =
            |kind: Kind| kind.is_deadline() || kind.is_persistence() && job.duration.is_some();
        let own = wanted & !mask_where(claims, is_timed);
        Self {
            claims,
            judged: judged.map(|kinds| own & mask_where(claims, kinds)),
            sometimes: mask_of(claims, Kind::Sometimes),
            broken: 0,
            untested: *wanted,
            first: None,
        }
    }

    /// The properties on which a state is the first to bear. `holds(i)` evaluates the i-th.
    pub fn news(&self, census: &Census, moment: Moment, holds: impl Fn(usize) -> bool) -> Mask {
        let settled = self.broken | self.sometimes & !self.untested;
        let at_end = matches!(moment, Moment::EarlyEnd | Moment::End);
        census.judge(self.claims, at_end, self.judged[moment as usize] & !settled, holds)
    }

    /// A long run can come to rest and then be stirred by a fault. The rest was then not its end.
    pub fn forget_ends(&mut self) {
        let [_, running, _, all] = self.judged;
        self.untested |= all & !running & !self.broken;
    }

    pub fn reach_goal(&mut self, goal: usize) {
        self.untested &= !(1 << goal);
    }

    pub fn violate(&mut self, properties: Mask, step: u64) {
        self.broken |= properties;
        self.untested &= !properties;
        self.first.get_or_insert(step);
    }

    /// Takes in the [`news`](Self::news) of the state after a step.
    pub fn add(
        &mut self,
        news: Mask,
        moment: Moment,
        (step, time): (u64, f64),
        log: Option<&mut EventLog>,
    ) {
        self.untested &= !(news | self.judged[moment as usize] & !self.sometimes);
        let broken = news & !self.sometimes;
        if broken != 0 {
            self.violate(broken, step);
            if let Some(log) = log {
                log.entries.push(Entry { step, time, event: Event::Breaks(broken) });
            }
        }
    }
}
