//! Measurements from the JSON that `simulate`, `merge`, `estimate` or `survey` printed.

use crate::compact::sort_by_key;
use crate::error::{Error, refuse, spelling, suggest};
use crate::estimate::{Class, Estimate, MIN_SIZES};
use crate::simulate::{Measurement, Summary};
use crate::stored::{self, Content};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const WHAT: &str = "a result of simulate";
const ADVICE: &str = "make one with `simulate ALGORITHM -n SIZES --format json`";

#[derive(Deserialize)]
struct Saved {
    results: Vec<Value>,
}

/// A result with its other fields filled in, so that another program need write only the documented
/// ones.
fn completed(result: &Value) -> Value {
    let never = json!({ "count": 0, "rate": 0, "ci95": [0, 1] });
    let mut whole = json!({
        "stalled": 0, "two_leaders": never, "no_leader": never, "any_violation": never,
        "violated": [], "params": {}, "beeping": false, "delay": "unit", "faults": {},
        "max_steps": 0, "work": 0,
    });
    for (key, value) in result.as_object().into_iter().flatten() {
        whole[key] = value.clone();
    }
    whole
}

fn read(path: &Path) -> Result<Vec<Measurement>, Error> {
    let (name, Saved { results }) = (path.display(), stored::read(path, Content::Measurements)?);
    let measurement = |(at, result): (usize, &Value)| {
        if result["shard"]["of"].as_u64().is_some_and(|shards| shards > 1) {
            refuse!("{name} is one shard of a job; join all of them with `merge` first");
        }
        let wrong = |why| format!("{name} is not {WHAT}: in result {}, {why}; {ADVICE}", at + 1);
        let measured: Measurement =
            stored::read_value(&completed(result)).map_err(|why| Error::Input(wrong(why)))?;
        let is_amount = |number: f64| number == 0.0 || (1e-30..1e60).contains(&number);
        let is_sound =
            |summary: &Summary| is_amount(summary.mean) && summary.sd.is_none_or(is_amount);
        let is_sound = measured
            .time
            .iter()
            .chain([&measured.messages])
            .chain(measured.costs.values())
            .all(is_sound);
        if measured.n == 0 || measured.trials == 0 || !is_sound {
            refuse!("{}", wrong("n, the trials or a cost is out of range".to_owned()));
        }
        Ok(measured)
    };
    let costs = results.iter().flat_map(|result| match result["costs"].as_array() {
        Some(costs) => costs.as_slice(),
        None => std::slice::from_ref(result),
    });
    let measurements = costs.enumerate().map(measurement).collect::<Result<Vec<_>, _>>()?;
    if measurements.is_empty() {
        refuse!("{name} has no results; {ADVICE}");
    }
    Ok(measurements)
}

/// Whether two measurements are of one algorithm under the same conditions.
fn are_alike(a: &Measurement, b: &Measurement) -> bool {
    (&a.algorithm, &a.params, a.delay, a.initiators, &a.faults, a.ids.is_some())
        == (&b.algorithm, &b.params, b.delay, b.initiators, &b.faults, b.ids.is_some())
        && a.options == b.options
}

/// An estimate for each `wanted` algorithm in the files, and for each of the conditions that it ran
/// under. Of two results for one size, which may share their runs, that with more trials is taken.
pub(super) fn load(
    paths: &[PathBuf],
    wanted: &[String],
    classes: &[Class],
) -> Result<Vec<Estimate>, Error> {
    let mut groups = Vec::<Vec<Measurement>>::new();
    for path in paths {
        for measured in read(path)? {
            match groups.iter_mut().find(|group| are_alike(&group[0], &measured)) {
                Some(group) => group.push(measured),
                None => groups.push(vec![measured]),
            }
        }
    }
    let names =
        |name: &String, group: &[Measurement]| spelling(name) == spelling(&group[0].algorithm);
    if let Some(name) = wanted.iter().find(|name| !groups.iter().any(|group| names(name, group))) {
        let known = groups.iter().map(|group| group[0].algorithm.as_str());
        refuse!("the saved files have no result for {name:?}; {}", suggest(&spelling(name), known));
    }
    groups.retain(|group| wanted.is_empty() || wanted.iter().any(|name| names(name, group)));
    let estimate = |mut group: Vec<Measurement>| {
        sort_by_key(&mut group, |row| (row.n, std::cmp::Reverse(row.trials)));
        group.dedup_by_key(|row| row.n);
        if group.len() < MIN_SIZES {
            refuse!(
                "too few sizes to fit: {} has {} under the same settings, but a fit needs at \
                 least {MIN_SIZES}; simulate more, such as -n 10,30,100,300,1000,3000",
                group[0].algorithm,
                group.len()
            );
        }
        Ok(Estimate::of(group, classes))
    };
    groups.into_iter().map(estimate).collect()
}
