//! Gives each step of a path through zones a pip at which it can really happen.
//!
//! Every rule of time bounds the difference between the pips of two steps, so this is the solving of
//! difference constraints by Bellman and Ford's method.

use super::matrix::NONE;
use super::timeline::{Source, Window};
use super::transition::Stage;
use rand::Rng;
use rand_pcg::Pcg64Mcg;

/// Which of the possible timings of a path to take.
pub(crate) enum Pace<'a> {
    Earliest,
    Latest,
    Random(&'a mut Pcg64Mcg),
}

/// The constraints on the pips of a path's steps. Step 0 is the start, at pip 0.
pub(super) struct Schedule {
    /// Each (a, b, gap) says that step b comes at least `gap` pips after step a.
    gaps: Vec<(usize, usize, i64)>,
    /// For each "now", the last step that it took part in.
    previous: Vec<usize>,
    /// For each clock, the step that started it.
    clocks: Vec<(usize, Window)>,
    /// What bounds the next step of each "now": see [`Stage`].
    limits: Vec<(usize, usize)>,
    stands: u64,
    steps: usize,
    /// The longest window so far. No step waits longer than twice that, where it could for ever.
    horizon: i64,
}

impl Schedule {
    pub fn new(nows: usize, first: &Stage) -> Self {
        let (gaps, clocks, limits) = Default::default();
        let mut schedule =
            Self { gaps, previous: vec![0; nows], clocks, limits, stands: 0, steps: 0, horizon: 1 };
        schedule.wind(first);
        schedule
    }

    /// Adds a step that one "now" takes, or else all of them together.
    fn advance(&mut self, mover: Option<usize>) {
        self.steps += 1;
        let step = self.steps;
        for now in (0..self.previous.len()).filter(|&now| mover.is_none_or(|mover| mover == now)) {
            let previous = std::mem::replace(&mut self.previous[now], step);
            self.gaps.push((previous, step, 0));
            if self.stands >> now & 1 == 1 {
                self.gaps.push((step, previous, 0));
                continue;
            }
            let limits = self.limits.iter().filter(|&&(own, _)| own == now);
            for (start, window) in limits.map(|&(_, clock)| self.clocks[clock]) {
                self.gaps.extend((window.bound() < NONE).then(|| (step, start, -window.bound())));
            }
        }
    }

    pub fn push(&mut self, stage: &Stage) {
        self.advance(stage.mover);
        let step = self.steps;
        if let Some((start, window)) = stage.guard.ready.map(|clock| self.clocks[clock]) {
            self.gaps.push((start, step, window.first as i64));
        }
        for (start, window) in stage.guard.early.iter().map(|&clock| self.clocks[clock]) {
            self.gaps.extend((window.bound() < NONE).then(|| (step, start, 1 - window.bound())));
        }
        self.gaps
            .extend(stage.receivers.iter().map(|&(now, last)| (self.previous[now], step, -last)));
        self.wind(stage);
    }

    fn wind(&mut self, stage: &Stage) {
        let wound = |source: &Source| match *source {
            Source::Kept(clock) => self.clocks[clock],
            Source::Started(window) => (self.steps, window),
        };
        self.clocks = stage.sources.iter().map(wound).collect();
        let longest = self.clocks.iter().map(|(_, window)| window.extent() as i64).max();
        self.horizon = self.horizon.max(longest.unwrap_or(0));
        (self.limits, self.stands) = (stage.limits.clone(), stage.stands);
    }

    /// Follows the seats as the search renames them.
    pub fn swap(&mut self, (a, b): (u32, u32)) {
        if self.previous.len() > 1 {
            self.previous.swap(a as usize, b as usize);
        }
    }

    /// The pip of each step, and last one at which all nodes have made theirs. With a `stretch`,
    /// the last clock has run for so long by then.
    pub fn solve(mut self, stretch: Option<u64>, mut pace: Pace) -> Option<Vec<u64>> {
        self.advance(None);
        if let Some((stretch, &(start, _))) = stretch.zip(self.clocks.last()) {
            self.gaps.push((start, self.steps, stretch as i64));
        }
        let (mut least, mut most) = (vec![0; self.steps + 1], vec![NONE; self.steps + 1]);
        most[0] = 0;
        self.propagate(&mut least, &mut most)?;
        for step in 1..=self.steps {
            let latest = most[step].min(least[step] + 2 * self.horizon);
            let pip = match &mut pace {
                Pace::Earliest => break,
                Pace::Latest => latest,
                Pace::Random(rng) => rng.random_range(least[step]..=latest),
            };
            (least[step], most[step]) = (pip, pip);
            self.propagate(&mut least, &mut most)?;
        }
        Some(least[1..].iter().map(|&pip| pip as u64).collect())
    }

    /// Narrows each step's range until every constraint is kept at both ends, unless none can be.
    fn propagate(&self, least: &mut [i64], most: &mut [i64]) -> Option<()> {
        for _ in 0..=self.steps + 1 {
            let mut is_settled = true;
            for &(a, b, gap) in &self.gaps {
                let (after, before) =
                    (least[a] + gap, if most[b] == NONE { NONE } else { most[b] - gap });
                is_settled &= least[b] >= after && most[a] <= before;
                (least[b], most[a]) = (least[b].max(after), most[a].min(before));
            }
            if is_settled {
                return least.iter().zip(most).all(|(least, most)| least <= most).then_some(());
            }
        }
        None
    }
}
