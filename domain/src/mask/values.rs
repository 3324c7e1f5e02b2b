//! The values that are masked whole, so that free text can be kept from quoting them.
//!
//! Long texts are neither copied nor searched, since most changes to an approval come through here.

use serde_json::Value;

use super::{Masker, Paths, credentials, keys};
use crate::json::Object;

/// Shorter values would blank out ordinary words and numbers.
const SHORTEST: usize = 4;

pub(super) fn collect(masker: &Masker, object: &Object, paths: &Paths, hidden: &mut Vec<String>) {
    for (key, value) in object {
        within(masker, Some(keys::of_member(object, key)), value, &paths.under_key(key), hidden);
    }
}

fn within(
    masker: &Masker,
    key: Option<&str>,
    value: &Value,
    paths: &Paths,
    hidden: &mut Vec<String>,
) {
    match value {
        _ if masker.hides(key, value, paths).is_some() => all_of(value, hidden),
        Value::String(text) if credentials::is_issued_key(text) => all_of(value, hidden),
        Value::Object(object) => collect(masker, object, paths, hidden),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            within(masker, keys::of_item(items, index), item, &paths.under_index(index), hidden);
        }),
        _ => {}
    }
}

fn all_of(value: &Value, hidden: &mut Vec<String>) {
    match value {
        Value::Object(object) => object.values().for_each(|member| all_of(member, hidden)),
        Value::Array(items) => items.iter().for_each(|item| all_of(item, hidden)),
        Value::String(text) if text.len() >= SHORTEST => hidden.push(text.clone()),
        Value::Number(number) if number.as_str().len() >= SHORTEST => {
            hidden.push(number.to_string());
        }
        _ => {}
    }
}
