//! Hides secrets in what people and other systems are shown. The tool always gets the original.
//!
//! Everything here scans by hand: a set of regexes would cost each cold start milliseconds.

mod answers;
mod credentials;
mod flags;
mod keys;
mod parts;
mod path;
mod personal;
mod restore;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use crate::json::Object;
use answers::Answers;
pub use flags::{Flag, FlagKind};
use path::Paths;
pub(crate) use path::segments;

/// Stands in for a hidden value, or for the hidden part of a text.
pub const MASKED: &str = "[masked]";

#[derive(Clone, Copy, Default)]
pub struct Mask<'a> {
    /// The policy's `mask` paths.
    pub paths: &'a [String],
    /// Sensitive answers given in the run.
    pub secrets: &'a [String],
}

impl Mask<'_> {
    /// The same members in the same order, with secrets replaced by [`MASKED`].
    pub fn object(&self, object: &Object) -> Object {
        Masker::new(self).object(object, &Paths::start(&path::parse(self.paths)))
    }

    /// For a reviewer who reveals the arguments: all is shown but sensitive answers.
    pub fn only_answers(&self, object: &Object) -> Object {
        Masker { credentials: false, ..Masker::new(self) }.object(object, &Paths::start(&[]))
    }

    pub fn text(&self, text: &str) -> String {
        Masker::new(self).text(text).into_owned()
    }

    /// Where a reviewer should take care: hidden values, and obvious personal data.
    pub fn flags(&self, object: &Object) -> Vec<Flag> {
        flags::find(&Masker::new(self), object, &Paths::start(&path::parse(self.paths)))
    }

    /// Whether a credential is hidden that is less than the whole value of a field.
    pub fn hides_a_part(&self, object: &Object) -> bool {
        parts::any_hidden(&Masker::new(self), object, &Paths::start(&path::parse(self.paths)))
    }

    /// The texts and numbers that are hidden whole.
    pub fn hidden_values(&self, object: &Object) -> Vec<String> {
        let (paths, mut hidden) = (path::parse(self.paths), Vec::new());
        values::collect(&Masker::new(self), object, &Paths::start(&paths), &mut hidden);
        hidden
    }

    /// Puts the originals back wherever an editor left a masked value as it was shown.
    pub fn restore(&self, edited: Object, original: &Object) -> Result<Object, String> {
        restore::object(edited, &self.object(original), original, "")
    }
}

struct Masker {
    answers: Answers,
    /// Whether to hide what looks like a credential.
    credentials: bool,
}

impl Masker {
    fn new(mask: &Mask) -> Self {
        Self { answers: Answers::new(mask.secrets), credentials: true }
    }

    /// Why a value is hidden whole, if it is.
    fn hides(&self, key: Option<&str>, value: &Value, paths: &Paths) -> Option<FlagKind> {
        match value {
            _ if paths.end_here() => Some(FlagKind::Policy),
            Value::Null | Value::Bool(_) => None,
            _ if self.credentials && key.is_some_and(keys::is_secret) => Some(FlagKind::Credential),
            Value::Number(number) if self.answers.include_number(number.as_str()) => {
                Some(FlagKind::SensitiveAnswer)
            }
            _ => None,
        }
    }

    fn object(&self, object: &Object, paths: &Paths) -> Object {
        let mut masked = Object::with_capacity(object.len());
        for (index, (key, value)) in object.iter().enumerate() {
            let mut shown_key = self.text(key).into_owned();
            // Keys that now read the same must stay apart.
            while shown_key != *key
                && (masked.contains_key(&shown_key) || object.contains_key(&shown_key))
            {
                shown_key = format!("{shown_key} {}", index + 1);
            }
            let name = keys::of_member(object, key);
            masked.insert(shown_key, self.value(Some(name), value, &paths.under_key(key)));
        }
        masked
    }

    fn value(&self, key: Option<&str>, value: &Value, paths: &Paths) -> Value {
        match value {
            _ if self.hides(key, value, paths).is_some() => MASKED.into(),
            Value::String(text) => self.text(text).into(),
            Value::Object(object) => self.object(object, paths).into(),
            Value::Array(items) => (items.iter().enumerate())
                .map(|(index, item)| {
                    self.value(keys::of_item(items, index), item, &paths.under_index(index))
                })
                .collect(),
            other => other.clone(),
        }
    }

    fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut spans: Vec<Range<usize>> = self.answers.find(text).collect();
        if self.credentials {
            spans.extend(credentials::find(text));
        }
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        spans.sort_unstable_by_key(|span| span.start);
        let (mut masked, mut done) = (String::new(), 0);
        for span in spans {
            if span.start > done || masked.is_empty() {
                masked.push_str(&text[done..span.start]);
                masked.push_str(MASKED);
            }
            done = done.max(span.end);
        }
        Cow::Owned(masked + &text[done..])
    }
}

/// A JSON pointer, one step further down.
fn pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}
