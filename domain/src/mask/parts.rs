//! Tells a masked field, whose name says what it holds, from a masked part of a text or a list.
//!
//! A part is masked for its shape or its position. The model chooses both, so it could be a command.

use serde_json::Value;

use super::{FlagKind, Masker, Paths, credentials, keys};
use crate::json::Object;

pub(super) fn any_hidden(masker: &Masker, object: &Object, paths: &Paths) -> bool {
    object.iter().any(|(key, value)| {
        let paths = &paths.under_key(key);
        let is_hidden_whole = masker.hides(Some(keys::of_member(object, key)), value, paths);
        has_credential(key) || (is_hidden_whole.is_none() && within(masker, value, paths))
    })
}

fn within(masker: &Masker, value: &Value, paths: &Paths) -> bool {
    match value {
        Value::String(text) => has_credential(text),
        Value::Object(object) => any_hidden(masker, object, paths),
        Value::Array(items) => items.iter().enumerate().any(|(index, item)| {
            let paths = &paths.under_index(index);
            match masker.hides(keys::of_item(items, index), item, paths) {
                // What the policy names, or a person has answered, is not the model's choice.
                Some(kind) => kind == FlagKind::Credential,
                None => within(masker, item, paths),
            }
        }),
        _ => false,
    }
}

fn has_credential(text: &str) -> bool {
    !credentials::find(text).is_empty()
}
