//! Telling whether a shard is still what its run wrote, however it has been laid out since.

use serde::Serialize;
use serde_json::Value;

/// JSON in one form, whatever its spacing, its order of keys and its spelling of numbers were.
pub(crate) fn canonical(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let field = |(key, field)| format!("{key}: {}", canonical(field));
            let mut fields: Vec<_> = fields.iter().map(field).collect();
            fields.sort();
            format!("{{{}}}", fields.join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(", "))
        }
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or(0.0).to_string(),
        other => other.to_string(),
    }
}

/// The 64-bit FNV-1a hash of the canonical form. It shows accidents, not forgery.
pub(crate) fn checksum(results: &impl Serialize) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let text = serde_json::to_string(results).expect("it has text keys");
    let value = serde_json::from_str(&text).expect("it was written as JSON");
    format!("{:016x}", canonical(&value).bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
