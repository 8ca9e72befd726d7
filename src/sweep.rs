//! The points of a sweep: the same job again, for each value of some parameters or faults.

use crate::compact::map_of;
use crate::error::{Error, refuse};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// The most points of one sweep.
pub(crate) const MAX_POINTS: usize = 10_000;

/// What the key of a fault starts with. Any other key is a parameter.
pub(crate) const FAULT: &str = "fault.";

/// A key and its values, which are text for the model or the command to read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axis {
    pub key: String,
    pub values: Vec<String>,
}

/// A value for each key. A job that is not swept has one point, without keys.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(transparent)]
pub(crate) struct Point(pub BTreeMap<String, String>);

/// Every choice of one value from each axis. The last axis changes fastest.
pub(crate) fn grid(axes: &[Axis]) -> Result<Vec<Point>, Error> {
    axes.iter().try_fold(vec![Point::default()], |points, Axis { key, values }| {
        if points[0].0.contains_key(key) {
            refuse!("--sweep {key} is given twice; list all its values in one --sweep");
        } else if values.is_empty() {
            refuse!("--sweep {key} has no values; give at least one");
        } else if points.len() * values.len() > MAX_POINTS {
            refuse!("the sweep is over the limit of {MAX_POINTS} points; give fewer values");
        }
        let with = |point: &Point, value: &String| {
            Point(map_of(point.0.clone().into_iter().chain([(key.clone(), value.clone())])))
        };
        Ok(points
            .iter()
            .flat_map(|point| values.iter().map(move |value| with(point, value)))
            .collect())
    })
}

impl Point {
    pub fn is_swept(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn params(&self) -> impl Iterator<Item = (String, String)> {
        self.0.clone().into_iter().filter(|(key, _)| !key.starts_with(FAULT))
    }

    /// Its own folder among `all`. What some system forbids in a name is written as in a URL.
    pub fn folder_in(&self, all: &Path) -> PathBuf {
        let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b"=.-_".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let name = |(key, value)| format!("{key}={value}").bytes().map(escaped).collect::<String>();
        self.0.iter().map(name).fold(all.to_owned(), |folder, name| folder.join(name))
    }

    /// Each fault's name and amount.
    pub fn faults(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(key, value)| Some((key.strip_prefix(FAULT)?, value.as_str())))
    }
}

/// As in "f=2, fault.loss=0.1".
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let settings: Vec<_> = self.0.iter().map(|(key, value)| format!("{key}={value}")).collect();
        f.write_str(&settings.join(", "))
    }
}
