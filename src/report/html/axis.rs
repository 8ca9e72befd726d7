//! A plot's axes: their reach, and their ticks.

use crate::report::figure::Axis;
use crate::report::text::{figure, shortened};
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

/// An axis, laid along some pixels.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    /// The values at its ends, or their logarithms to base 10.
    span: [f64; 2],
    pixels: [f64; 2],
    /// Whether its ticks keep to whole numbers.
    pub is_whole: bool,
}

/// The least of 1, 2 and 5 times a power of ten that cuts `length` into fewer than six steps.
fn step(length: f64) -> f64 {
    let unit = libm::exp10(libm::log10(length / 5.5).floor());
    [1.0, 2.0, 5.0]
        .map(|step| step * unit)
        .into_iter()
        .find(|step| 5.5 * step >= length)
        .unwrap_or(10.0 * unit)
}

impl Axis {
    /// Reaches a little past all the `values` that it can show, and to zero if that is near.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Scale<'_> {
        let shown = values.filter(|value| value.is_finite() && (*value > 0.0 || !self.is_log));
        let ends = shown.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [least, most] = ends.unwrap_or([1.0; 2]);
        let span = if !self.names.is_empty() {
            [-0.5, self.names.len() as f64 - 0.5]
        } else if self.is_log {
            let [low, high] = [least, most].map(libm::log10);
            let margin = (0.04 * (high - low)).max((0.7 - (high - low)) / 2.0);
            [low - margin, high + margin]
        } else if (0.0..=most / 3.0).contains(&least) {
            [0.0, if most > 0.0 { 1.05 * most } else { 1.0 }]
        } else {
            let margin = (0.08 * (most - least)).max(0.01 * most.abs());
            [least - margin, most + margin]
        };
        Scale { axis: self, span, pixels, is_whole: false }
    }
}

impl Scale<'_> {
    /// The pixel of a value, unless the axis cannot show it.
    pub fn place(&self, value: f64) -> Option<f64> {
        let ([low, high], [first, last]) = (self.span, self.pixels);
        let value = if self.axis.is_log { libm::log10(value) } else { value };
        let share = (value - low) / (high - low);
        (0.0..=1.0).contains(&share).then_some(first + share * (last - first))
    }

    /// Round values, each with its pixel and its label in SVG.
    pub fn ticks(&self) -> Vec<(f64, Markup)> {
        let ticks = match self.axis {
            Axis { names, .. } if !names.is_empty() => self.named(names),
            Axis { is_log: true, .. } => self.logarithmic(),
            Axis { is_log: false, .. } => self.linear(),
        };
        ticks.into_iter().filter_map(|(value, label)| Some((self.place(value)?, label))).collect()
    }

    /// As many of the names as fit side by side.
    fn named(&self, names: &[String]) -> Vec<(f64, Markup)> {
        let room = (self.pixels[1] - self.pixels[0]).abs() / 7.0;
        let names = Vec::from_iter(names.iter().map(|name| shortened(name, 14)));
        let widest = names.iter().map(|name| name.width() + 1).max().unwrap_or(1);
        let stride = ((widest * names.len()) as f64 / room).ceil() as usize;
        (0..).zip(names).step_by(stride).map(|(at, name)| (at.into(), html! { (name) })).collect()
    }

    fn logarithmic(&self) -> Vec<(f64, Markup)> {
        let [low, high] = self.span;
        let (is_plain, mut ticks) = (low > -3.0 && high < 4.9, Vec::new());
        let factors: &[f64] = if high - low < 2.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = ((high - low) / 6.0).ceil() as i32;
        for power in (low.floor() as i32..=high as i32).filter(|power| power % stride == 0) {
            for factor in factors {
                let value = factor * libm::exp10(power.into());
                ticks.push((value, if is_plain { plain(value) } else { raised(*factor, power) }));
            }
        }
        ticks
    }

    fn linear(&self) -> Vec<(f64, Markup)> {
        let [low, high] = self.span;
        let (step, size) = (step(high - low), high.abs().max(low.abs()));
        let step = if self.is_whole { step.max(1.0) } else { step };
        let power = libm::log10(size).floor() as i32;
        let tick = |times: i32| {
            let value = ((low / step).ceil() + f64::from(times)) * step;
            let is_plain = value == 0.0 || (-3..5).contains(&power);
            let factor = value / libm::exp10(power.into());
            (value, if is_plain { plain(value) } else { raised(factor, power) })
        };
        (0..=5).map(tick).collect()
    }
}

/// A round number, without the zeros after its last digit.
fn plain(value: f64) -> Markup {
    let digits = figure(value, 6).replace('-', "−");
    html! { (if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits }) }
}

fn raised(factor: f64, power: i32) -> Markup {
    html! {
        @if (factor - 1.0).abs() > 1e-9 { (plain(factor)) "×" }
        "10" tspan dy="-5" font-size="10.5" { (plain(power.into())) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_shows_every_value_and_has_a_few_distinct_ticks() {
        let values =
            [-40.0, -0.3, 0.0, 1e-12, 3e-5, 0.02, 0.7, 1.0, 5.4, 200.0, 201.0, 3e4, 5e11, 1e24];
        for (at, least) in values.into_iter().enumerate() {
            for (&most, is_log) in
                values[at..].iter().flat_map(|most| [(most, least > 0.0), (most, false)])
            {
                let axis = Axis::new("", is_log);
                let scale = axis.scale([least, most].into_iter(), [0.0, 1.0]);
                assert!(scale.place(least).is_some() && scale.place(most).is_some());
                let mut ticks = scale.ticks();
                let count = ticks.len();
                ticks.dedup_by(|a, b| a.1.0 == b.1.0);
                assert!(
                    ticks.len() == count && (2..=7).contains(&count),
                    "{least} {most} {ticks:?}"
                );
            }
        }
    }
}
