//! Traces that were damaged on disk.

use super::*;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

const SAMPLES: [&str; 4] = [
    include_str!("../../../tests/samples/trace-duplicate.json"),
    include_str!("../../../tests/samples/trace-faults.json"),
    include_str!("../../../tests/samples/trace-beeps.json"),
    include_str!("../../../tests/samples/trace-lasso.json"),
];

/// The JSON pointer of everything inside `value`.
fn places(value: &Value, at: &str) -> Vec<String> {
    let inside: Vec<_> = match value {
        Value::Array(items) => (0..items.len()).map(|i| (format!("{at}/{i}"), &items[i])).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(k, field)| (format!("{at}/{k}"), field)).collect()
        }
        _ => Vec::new(),
    };
    inside.into_iter().flat_map(|(at, field)| places(field, &at).into_iter().chain([at])).collect()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_trace_is_refused_or_parts_or_is_a_real_run(sample in 0..4usize, place: Index, value: Index) {
        let mut json: Value = serde_json::from_str(SAMPLES[sample]).unwrap();
        let values = json!([0, 1, 2, 7, 255, u32::MAX, u64::MAX, -1, "", "left", "<1>", [], [0, 0], [9], {}, null]);
        let place = place.get(&places(&json, "")).clone();
        *json.pointer_mut(&place).unwrap() = value.get(values.as_array().unwrap()).clone();
        let Ok(trace) = serde_json::from_value::<Trace>(json) else { return Ok(()) };
        let restored = crate::Catalog::built_in().restore(&trace.algorithm, &trace.params);
        if let Ok(replay) = restored.and_then(|algorithm| Ok(Replay::of(&algorithm.rules, &trace)?)) {
            prop_assert_eq!(replay.parts_at.is_none(), replay.trace.run == trace.run);
            let shown = crate::report::trace::Replayed { saved: trace, replay };
            prop_assert!(crate::report::Report::text(&shown).contains("trace"));
            roxmltree::Document::parse(&shown.diagram()).unwrap();
        }
    }
}
