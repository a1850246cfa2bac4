//! Lenient reading of frames: a field of the wrong shape counts as absent.

use serde_json::Value;

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

/// No list is read past its limit.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().take(super::limits::LIST_ITEMS)
}

pub fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn integer<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    value.as_i64()?.try_into().ok()
}
