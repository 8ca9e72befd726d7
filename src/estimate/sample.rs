//! Means with their standard errors.

/// A mean cost at one size, ready to be fitted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub n: u64,
    pub mean: f64,
    /// The standard error, as a share of the mean.
    pub noise: f64,
    /// Whether any runs showed that, which single ones cannot.
    pub is_noise_known: bool,
}

/// A mean cost at one size, as sampled.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub n: u64,
    pub mean: f64,
    pub sd: Option<f64>,
    pub runs: u64,
}

/// The samples with their standard errors. The deviation of a few runs is itself noisy, and may be
/// 0 by luck, so each is pooled with those of the sizes next to it.
pub(super) fn points(samples: &[Sample]) -> Vec<Point> {
    /// How many runs the neighbours count for.
    const BORROWED: f64 = 30.0;
    let own = |sample: &Sample| match sample.sd {
        Some(sd) if sample.mean > 0.0 => {
            ((sd / sample.mean) * (sd / sample.mean), (sample.runs - 1) as f64)
        }
        _ => (0.0, 0.0),
    };
    let point = |(at, sample): (usize, &Sample)| {
        let others = (at.saturating_sub(2)..samples.len().min(at + 3)).filter(|&other| other != at);
        let borrowed = others.map(|other| own(&samples[other]));
        let (sum, weight) = borrowed
            .map(|(square, runs)| (square, runs.min(BORROWED / 4.0)))
            .chain([own(sample)])
            .fold((0.0, 0.0), |(sum, weight), (square, runs)| (sum + square * runs, weight + runs));
        let noise = (sum / f64::max(weight, 1.0) / sample.runs as f64).sqrt();
        Point { n: sample.n, mean: sample.mean, noise, is_noise_known: weight > 0.0 }
    };
    samples.iter().enumerate().map(point).collect()
}
