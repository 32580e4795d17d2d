//! What the two JSON formats share.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::read::json::{complaint, text};

/// The text of the labels that a reader remembers, before it starts afresh.
pub(super) const CACHE_BYTES: usize = 32 << 20;

/// Parses `text`, or says what is wrong with it and that it should look like `shape`.
pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str, shape: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|cause| format!("{}; expected {shape}", complaint(&cause)))
}

/// A symbol: a string, or a number such as a token's id.
#[inline]
pub(super) fn name(value: &RawValue) -> Result<Cow<'_, str>, String> {
    match value.get() {
        word @ ("null" | "true" | "false") => {
            Err(format!("{word} stands where a symbol belongs; expected a string or a number"))
        }
        _ => text(value),
    }
}
