//! JSON Lines with an example a line.

use std::collections::BTreeMap;

use nerode::sequences::examples::{Examples, Label};
use nerode::{Progress, Symbol};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::json::{self, LabelCache};
use super::{not_a_verdict, verdict};
use crate::read::source::Source;
use crate::read::wording::quoted;
use crate::{Error, Result};

const SHAPE: &str = r#"one object a line, such as {"symbols": ["a"], "next": [["a"], []], "accept": [false, true]} or {"symbols": ["a"], "accept": true}"#;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    symbols: Vec<&'a RawValue>,
    #[serde(borrow)]
    next: Option<Vec<&'a RawValue>>,
    #[serde(borrow, alias = "accepted", alias = "label")]
    accept: &'a RawValue,
}

/// The keys of the first line of `head`.
fn first_keys(head: &str) -> Vec<String> {
    let first = head.trim_start().lines().next().unwrap_or_default();
    let object = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(first);
    object.unwrap_or_default().into_keys().collect()
}

/// Whether text that starts with `head` is meant to hold labels, be they well formed or not.
pub(super) fn has_labels(head: &str) -> bool {
    let keys = first_keys(head);
    let has = |wanted| keys.iter().any(|key| key.eq_ignore_ascii_case(wanted));
    has("next")
        || has("accept")
        || has("symbols") && (has("accepted") || has("label"))
        || head.contains(r#""accept":"#) && head.contains(r#""symbols":"#)
}

pub(super) fn read(
    mut source: Source,
    examples: &mut Examples,
    progress: Progress<'_>,
) -> Result<()> {
    let file = source.name().to_owned();
    // Other keys are passed over, and a misspelt "next" would be too.
    let keys = first_keys(source.head()?);
    if let Some(key) = keys.iter().find(|key| key.to_lowercase().starts_with("next"))
        && !keys.iter().any(|key| key == "next")
    {
        let problem =
            format!("the key {} is not read; call it \"next\", or remove it", quoted(key));
        return Err(Error::in_file(file, problem));
    }
    let mut reader = Reader { examples, cache: LabelCache::default() };
    source.for_each_line(progress, |number, line| {
        if !line.trim().is_empty() {
            reader.add(line).map_err(|problem| Error::at_line(&file, number, problem))?;
            reader.examples.locate_last(&file, number);
        }
        Ok(())
    })
}

struct Reader<'a> {
    examples: &'a mut Examples,
    cache: LabelCache,
}

impl Reader<'_> {
    fn add(&mut self, line: &str) -> std::result::Result<(), String> {
        let Line { symbols, next, accept } = json::parse(line, SHAPE)?;
        let symbols = intern(self.examples, &symbols)?;
        let one_each = |key: &str, found: usize| {
            if found == symbols.len() + 1 {
                return Ok(());
            }
            Err(format!(
                "{key:?} has the wrong length, {found}: it needs one entry for each prefix with the empty one first, which makes {}",
                symbols.len() + 1
            ))
        };
        let mut labels = if accept.get().starts_with('[') {
            let verdicts: Vec<&RawValue> = json::parse(accept.get(), SHAPE)?;
            one_each("accept", verdicts.len())?;
            verdicts.into_iter().map(verdict_label).collect::<std::result::Result<_, _>>()?
        } else {
            let mut labels = vec![Label::UNKNOWN; symbols.len()];
            labels.push(verdict_label(accept)?);
            labels
        };
        if let Some(next) = next {
            one_each("next", next.len())?;
            for (label, set) in labels.iter_mut().zip(next) {
                let accepted = label.accepted().ok_or(
                    r#"with "next", "accept" must be a list with true or false for every prefix"#,
                )?;
                *label = self.cache.get_or_parse(set.get(), accepted, || {
                    let shape = r#"a list of symbols for each prefix under "next""#;
                    let set = intern(self.examples, &json::parse::<Vec<_>>(set.get(), shape)?)?;
                    Ok(self.examples.label(set, accepted))
                })?;
            }
        }
        self.examples.push(&symbols, &labels).map_err(|problem| problem.to_string())
    }
}

fn intern(
    examples: &mut Examples,
    names: &[&RawValue],
) -> std::result::Result<Vec<Symbol>, String> {
    names.iter().map(|name| Ok(examples.intern(&json::name(name)?))).collect()
}

#[inline]
fn verdict_label(value: &RawValue) -> std::result::Result<Label, String> {
    match value.get() {
        "true" => Ok(Label::ACCEPTED),
        "false" => Ok(Label::REJECTED),
        "null" => Ok(Label::UNKNOWN),
        other => {
            let word = other.trim_matches('"');
            verdict(word).map(Label::verdict).ok_or_else(|| not_a_verdict(word))
        }
    }
}
