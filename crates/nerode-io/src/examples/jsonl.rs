//! JSON Lines with an example a line.

use std::collections::BTreeMap;

use nerode::sequences::examples::{Examples, Label};
use nerode::sequences::grouping::Interner;
use nerode::{Progress, Symbol};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::json::{self, CACHE_BYTES};
use super::{not_a_verdict, verdict};
use crate::read::pipeline;
use crate::read::source::{Block, Source};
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
    pipeline::run(
        |worker: &mut Worker| {
            source.report(progress)?;
            source.next_block(&mut worker.block)
        },
        |Worker { block, parsed }| {
            parsed.clear();
            block.lines().filter(|(_, line)| !line.trim().is_empty()).try_for_each(
                |(number, line)| {
                    parsed
                        .add(number, line)
                        .map_err(|problem| Error::at_line(&file, number, problem))
                },
            )
        },
        |worker| worker.parsed.move_to(examples, &file),
    )
}

#[derive(Default)]
struct Worker {
    block: Block,
    parsed: Parsed,
}

/// A block's examples. A file spells the same few symbols and sets over and over, so a thread
/// numbers their text, and looks into each only once.
#[derive(Default)]
struct Parsed {
    names: Interner,
    /// By name.
    known_symbols: Vec<Option<Symbol>>,
    sets: Interner,
    /// By set, and then by verdict.
    known_labels: Vec<[Option<Label>; 2]>,
    /// The length of the `sets`.
    set_bytes: usize,
    symbols: Vec<u32>,
    /// Each prefix's verdict, and its set if that is given.
    prefixes: Vec<(Label, Option<u32>)>,
    /// Each example's line and length.
    examples: Vec<(u64, usize)>,
}

impl Parsed {
    fn clear(&mut self) {
        if self.set_bytes > CACHE_BYTES {
            *self = Self::default();
        }
        self.symbols.clear();
        self.prefixes.clear();
        self.examples.clear();
    }

    fn add(&mut self, number: u64, line: &str) -> std::result::Result<(), String> {
        let Line { symbols, next, accept } = json::parse(line, SHAPE)?;
        for symbol in &symbols {
            self.symbols.push(self.names.intern(&json::name(symbol)?));
        }
        let one_each = |key: &str, found: usize| {
            if found == symbols.len() + 1 {
                return Ok(());
            }
            Err(format!(
                "{key:?} has the wrong length, {found}: it needs one entry for each prefix with the empty one first, which makes {}",
                symbols.len() + 1
            ))
        };
        let first = self.prefixes.len();
        if accept.get().starts_with('[') {
            let verdicts: Vec<&RawValue> = json::parse(accept.get(), SHAPE)?;
            one_each("accept", verdicts.len())?;
            for verdict in verdicts {
                self.prefixes.push((verdict_label(verdict)?, None));
            }
        } else {
            self.prefixes.resize(first + symbols.len(), (Label::UNKNOWN, None));
            self.prefixes.push((verdict_label(accept)?, None));
        }
        if let Some(next) = next {
            one_each("next", next.len())?;
            for ((_, set), text) in self.prefixes[first..].iter_mut().zip(next) {
                let known = self.sets.len();
                *set = Some(self.sets.intern(text.get()));
                self.set_bytes += (self.sets.len() - known) * text.get().len();
            }
        }
        self.examples.push((number, symbols.len()));
        Ok(())
    }

    fn move_to(&mut self, examples: &mut Examples, file: &str) -> Result<()> {
        self.known_symbols.resize(self.names.len(), None);
        self.known_labels.resize(self.sets.len(), [None; 2]);
        let (mut symbols, mut labels, mut start) = (Vec::new(), Vec::new(), 0);
        for index in 0..self.examples.len() {
            let (line, length) = self.examples[index];
            let refuse = |problem: String| Error::at_line(file, line, problem);
            symbols.clear();
            symbols.extend(self.symbols[start..][..length].iter().map(|&name| {
                let intern = || examples.intern(self.names.name(name));
                *self.known_symbols[name as usize].get_or_insert_with(intern)
            }));
            labels.clear();
            for prefix in start + index..=start + index + length {
                labels.push(self.label(prefix, examples).map_err(refuse)?);
            }
            examples.push(&symbols, &labels).map_err(|problem| refuse(problem.to_string()))?;
            examples.locate_last(file, line);
            start += length;
        }
        Ok(())
    }

    #[inline]
    fn label(
        &mut self,
        prefix: usize,
        examples: &mut Examples,
    ) -> std::result::Result<Label, String> {
        let (verdict, Some(set)) = self.prefixes[prefix] else {
            return Ok(self.prefixes[prefix].0);
        };
        let accepted = verdict
            .accepted()
            .ok_or(r#"with "next", "accept" must be a list with true or false for every prefix"#)?;
        let known = &mut self.known_labels[set as usize][usize::from(accepted)];
        if let Some(label) = *known {
            return Ok(label);
        }
        let shape = r#"a list of symbols for each prefix under "next""#;
        let next = intern(examples, &json::parse::<Vec<_>>(self.sets.name(set), shape)?)?;
        Ok(*known.insert(examples.label(next, accepted)))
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
