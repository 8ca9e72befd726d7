//! What the steps of a beeping network cost.

use super::network::{Arrival, Group, Network};
use crate::exact::process::{Measure, Reward};
use crate::exact::{Halt, Number};
use crate::protocol::conduct::{Doing, Misconduct, guard};

impl<N: Number> Network<'_, N> {
    /// What a node is charged for silence and for a beep, by measure.
    fn charges(&mut self, number: u32) -> Result<&[Vec<u64>; 2], Halt> {
        let (at, node) = (number as usize, self.table.get(number));
        self.charges.resize(self.charges.len().max(at + 1), None);
        if self.charges[at].is_none() {
            let of = |beeped: bool| {
                let is_possible =
                    node.is_live() && if beeped { node.may_beep } else { node.may_listen };
                let own =
                    if is_possible { self.table.beeper.charges(node, beeped) } else { Vec::new() };
                [0, beeped.into()].into_iter().chain(own).collect()
            };
            let doing = || Some(Doing::Stepping(format!("{:?}", node.control)));
            let blame =
                |breach| Halt::Breach(self.steps + 1, Misconduct::new(None, doing(), breach));
            self.charges[at] = Some(guard(|| Ok([of(false), of(true)])).map_err(blame)?);
        }
        Ok(self.charges[at].as_ref().expect("it has been asked"))
    }

    /// Charges for a step with so many `beepers` in each group, but for those whose number is `open`.
    pub fn charge(
        &mut self,
        groups: &[Group],
        beepers: &[u64],
        open: &[(usize, &Reward<N>)],
        to: &mut Arrival<N>,
    ) -> Result<(), Halt> {
        to.rewards.add(Measure::TIME, 1);
        for (place, (&(node, count), &beeping)) in groups.iter().zip(beepers).enumerate() {
            let [silent, loud] = self.charges(node)?;
            let Some((_, beeping)) = open.iter().find(|entry| entry.0 == place) else {
                for (charges, count) in [(silent, count - beeping), (loud, beeping)]
                    .into_iter()
                    .filter(|share| share.1 > 0)
                {
                    (0..).zip(charges).for_each(|(at, charge)| {
                        to.rewards.add(Measure(at), charge.saturating_mul(count))
                    });
                }
                continue;
            };
            to.lumped.resize(loud.len(), Reward::fixed(0));
            for (sum, (&silent, &loud)) in to.lumped.iter_mut().zip(silent.iter().zip(loud)) {
                let cost = |beeps: u64| {
                    loud.saturating_mul(beeps).saturating_add(silent.saturating_mul(count - beeps))
                };
                let (few, all) = (cost(beeping.least), cost(beeping.most));
                let quiet = (N::whole(count) - &beeping.mean) * &N::whole(silent);
                let mean = N::whole(loud) * &beeping.mean + &quiet;
                let variance = N::whole(loud.abs_diff(silent)).squared() * &beeping.variance;
                *sum = Reward { mean, variance, least: few.min(all), most: few.max(all) }.and(sum);
            }
        }
        Ok(())
    }
}
