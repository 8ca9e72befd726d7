//! The runs themselves, as CSV.

use crate::report::render::csv::defused;
use crate::simulate::Batch;
use crate::sweep::Point;
use indexmap::IndexSet;
use std::io::{self, Write};
use std::sync::Arc;

const LONG: [&str; 5] = ["failovers", "failover", "censored", "leaderless_share", "leader_changes"];

/// Writes a row for each run that the parts of these points have kept.
pub(crate) fn write_samples(
    points: &[(Point, Vec<Arc<Batch>>)],
    file: &mut dyn Write,
) -> io::Result<()> {
    let parts =
        || points.iter().flat_map(|(point, parts)| parts.iter().map(move |part| (point, part)));
    let firsts = parts().filter_map(|(_, part)| part.runs().next());
    let costs: IndexSet<_> = firsts.flat_map(|run| run.costs.into_keys()).collect();
    let is_long = parts().any(|(_, part)| part.job.options.duration.is_some());
    let long = if is_long { &LONG[..] } else { &[] };
    let usual = [
        "algorithm",
        "n",
        "seed",
        "trial",
        "time",
        "messages",
        "leaders",
        "unfinished",
        "violated",
    ];
    let header = (usual.iter().chain(long).map(|&heading| heading.to_owned()))
        .chain(costs.iter().map(|name| format!("costs_{name}")))
        .chain(
            points
                .iter()
                .take(1)
                .flat_map(|first| first.0.0.keys())
                .map(|key| format!("point_{key}")),
        );
    let mut writer = csv::Writer::from_writer(file);
    writer.write_record(header)?;
    let or_blank = |value: Option<String>| value.unwrap_or_default();
    for (point, part) in parts() {
        for run in part.runs() {
            let usual = [
                defused(part.algorithm.clone()),
                part.job.n.to_string(),
                part.job.seed.to_string(),
                run.trial.to_string(),
                or_blank(run.time.map(|time| time.to_string())),
                run.messages.to_string(),
                run.leaders.to_string(),
                run.unfinished.to_string(),
                defused(run.violated.join(" ")),
            ];
            let row = (usual.into_iter())
                .chain(
                    long.iter().map(|name| or_blank(run.leadership.get(name).map(f64::to_string))),
                )
                .chain(costs.iter().map(|name| or_blank(run.costs.get(name).map(u128::to_string))))
                .chain(point.0.values().cloned().map(defused));
            writer.write_record(row)?;
        }
    }
    writer.flush()
}
