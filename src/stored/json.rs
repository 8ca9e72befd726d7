//! JSON that keeps the order of its keys. serde_json has a feature for that, but it would change
//! every other use of serde_json in a program that depends on this crate.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(serde_json::Number),
    String(String),
    Array(Vec<Value>),
    Object(IndexMap<String, Value>),
}

/// A [`Value`], from `{ "key": expression, .. }` or from any one expression.
macro_rules! json {
    ({ $($key:literal: $value:expr),* $(,)? }) => {
        $crate::stored::json::Value::Object([$(($key.to_owned(), json!($value))),*].into())
    };
    ($value:expr) => {
        $crate::stored::json::Value::of(&$value)
    };
}
pub(crate) use json;

impl Value {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let text = serde_json::to_string(value).expect("it has text keys");
        serde_json::from_str(&text).expect("it was written as JSON")
    }

    /// Adds the fields of another object to this one.
    pub fn extend(&mut self, other: Self) {
        if let (Self::Object(own), Self::Object(fields)) = (self, other) {
            own.extend(fields);
        }
    }

    pub fn is_null(&self) -> bool {
        *self == Self::Null
    }
}

/// A field that is missing is null.
impl Index<&str> for Value {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        match self {
            Self::Object(fields) => fields.get(key).unwrap_or(&Self::Null),
            _ => &Self::Null,
        }
    }
}

/// A field that is missing is added last, and what is no object becomes one.
impl IndexMut<&str> for Value {
    fn index_mut(&mut self, key: &str) -> &mut Self {
        if let Self::Object(fields) = self {
            return fields.entry(key.to_owned()).or_default();
        }
        *self = Self::Object(IndexMap::new());
        &mut self[key]
    }
}

impl<T: Serialize> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(|item| Self::of(&item)).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn our_keys_keep_their_order_and_those_of_serde_json_do_not() {
        let mut ours = json!({ "z": u64::MAX, "a": json!({ "y": 1.0, "b": [-1e-300] }) });
        ours["m"]["n"] = json!(());
        let text = r#"{"z":18446744073709551615,"a":{"y":1.0,"b":[-1e-300]},"m":{"n":null}}"#;
        assert_eq!(serde_json::to_string(&json!(ours)).unwrap(), text);
        assert_eq!(serde_json::json!({ "z": 1, "a": 2 }).to_string(), r#"{"a":2,"z":1}"#);
    }
}
