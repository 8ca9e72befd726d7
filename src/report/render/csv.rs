//! CSV: a row for each of a document's records.

use crate::report::Document;
use crate::stored::json::Value;
use indexmap::{IndexMap, IndexSet};

fn flatten(column: String, value: &Value, row: &mut IndexMap<String, String>) {
    let below =
        |key: &str| if column.is_empty() { key.to_owned() } else { format!("{column}_{key}") };
    let plain = |value: &Value| match value {
        Value::String(text) => text.clone(),
        other => serde_json::to_string(other).expect("it has text keys"),
    };
    let cell = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, field)| flatten(below(key), field, row));
        }
        Value::Array(ends) if column.ends_with("ci95") => {
            return ["low", "high"]
                .iter()
                .zip(ends)
                .for_each(|(key, end)| flatten(below(key), end, row));
        }
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        Value::Null => String::new(),
        other => plain(other),
    };
    row.insert(column, if matches!(value, Value::Number(_)) { cell } else { defused(cell) });
}

/// Text as a cell that no spreadsheet runs as a formula.
pub(in crate::report) fn defused(text: String) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text }
}

pub(in crate::report) fn render(Document { records, usual_columns, .. }: &Document) -> String {
    if records.is_empty() { format!("{usual_columns}\n") } else { of_records(records) }
}

pub(crate) fn of_records(records: &[Value]) -> String {
    let flat = |value| {
        let mut row = IndexMap::new();
        flatten(String::new(), value, &mut row);
        row
    };
    let rows: Vec<_> = records.iter().map(flat).collect();
    let columns: IndexSet<_> = rows.iter().flat_map(IndexMap::keys).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&columns).expect("memory can be written");
    for row in &rows {
        let cells = columns.iter().map(|&column| row.get(column).map_or("", String::as_str));
        writer.write_record(cells).expect("memory can be written");
    }
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("cells are text")
}
