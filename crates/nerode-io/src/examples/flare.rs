//! FLaRe folders (Butoi et al., ICLR 2025).
//!
//! `main.tok` has a string a line, `labels.txt` its label, and `next-symbols.jsonl`, if it is
//! there, a line for each accepted string.

use std::borrow::Cow;
use std::path::Path;

use hashbrown::HashMap;
use nerode::sequences::examples::{Examples, Label};
use nerode::{Progress, Symbol};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, CACHE_BYTES};
use super::{not_a_verdict, verdict};
use crate::read::source::Source;
use crate::read::{FLARE_STRINGS as STRINGS, Format};
use crate::{Error, Result};

const VERDICTS: &str = "labels.txt";
const SETS: &str = "next-symbols.jsonl";
pub(super) const FILES: [&str; 3] = [STRINGS, VERDICTS, SETS];
const SHAPE: &str =
    r#"a list a line, with an object such as {"s": "a b", "e": true} for each prefix"#;

#[derive(Deserialize)]
struct Prefix<'a> {
    #[serde(borrow, rename = "s")]
    next: Cow<'a, str>,
    #[serde(rename = "e")]
    accepted: bool,
}

/// The FLaRe folder that `path` is, or is one of the three files of.
pub(super) fn folder(path: &Path, format: Option<Format>) -> Option<&Path> {
    let is_part = FILES.iter().any(|name| path.ends_with(name));
    let folder = if is_part { path.parent()? } else { path };
    match format {
        Some(Format::Flare) => Some(folder),
        None => folder.join(STRINGS).is_file().then_some(folder),
        Some(_) => None,
    }
}

pub(super) fn read(
    folder: &Path,
    encoding: Option<&str>,
    examples: &mut Examples,
    progress: Progress<'_>,
) -> Result<()> {
    let open = |name| Source::open(&folder.join(name), encoding);
    let mut strings = open(STRINGS)?;
    let mut verdicts = read_verdicts(open(VERDICTS)?, progress)?.into_iter();
    let mut sets = match folder.join(SETS).exists() {
        true => Some(read_sets(open(SETS)?, examples, progress)?.into_iter()),
        false => None,
    };
    let mismatch = |name: &str, more_or_fewer: &str| {
        let each = if name == SETS { "accepted string" } else { "string" };
        let problem =
            format!("too {more_or_fewer} lines; it needs one for each {each} of {STRINGS}");
        Error::in_file(folder.join(name).display(), problem)
    };
    let file = strings.name().to_owned();
    strings.for_each_line(progress, |number, line| {
        let Some(accepted) = verdicts.next() else {
            return if line.trim().is_empty() { Ok(()) } else { Err(mismatch(VERDICTS, "few")) };
        };
        if let Some(sets) = sets.as_mut().filter(|_| accepted) {
            let (sets_line, labels) = sets.next().ok_or_else(|| mismatch(SETS, "few"))?;
            let refused = |problem: String| {
                Error::at_line(&file, number, format!("with line {sets_line} of {SETS}, {problem}"))
            };
            let symbols: Vec<Symbol> =
                line.split_whitespace().map(|name| examples.intern(name)).collect();
            examples.push(&symbols, &labels).map_err(|problem| refused(problem.to_string()))?;
            if labels[symbols.len()].accepted() != Some(true) {
                return Err(refused(format!("the string is rejected, but {VERDICTS} accepts it")));
            }
        } else {
            examples.push_verdict(line.split_whitespace(), accepted);
        }
        examples.locate_last(&file, number);
        Ok(())
    })?;
    match (verdicts.next(), sets.and_then(|mut sets| sets.next())) {
        (Some(_), _) => Err(mismatch(VERDICTS, "many")),
        (_, Some(_)) => Err(mismatch(SETS, "many")),
        _ => Ok(()),
    }
}

fn read_verdicts(source: Source, progress: Progress<'_>) -> Result<Vec<bool>> {
    parse_lines(source, progress, |_, word| verdict(word).ok_or_else(|| not_a_verdict(word)))
}

/// Each line's number and labels.
fn read_sets(
    source: Source,
    examples: &mut Examples,
    progress: Progress<'_>,
) -> Result<Vec<(u64, Vec<Label>)>> {
    // A file spells the same few labels over and over, so each spelling is parsed once.
    let (mut known, mut bytes) = (HashMap::<Box<str>, Label>::new(), 0);
    parse_lines(source, progress, |number, line| {
        if bytes > CACHE_BYTES {
            (known, bytes) = Default::default();
        }
        let label = |prefix: &RawValue| {
            if let Some(&label) = known.get(prefix.get()) {
                return Ok(label);
            }
            let Prefix { next, accepted } = json::parse(prefix.get(), SHAPE)?;
            let next: Vec<Symbol> =
                next.split_whitespace().map(|name| examples.intern(name)).collect();
            let label = examples.label(next, accepted);
            known.insert(prefix.get().into(), label);
            bytes += prefix.get().len();
            Ok::<_, String>(label)
        };
        let prefixes: Vec<&RawValue> = json::parse(line, SHAPE)?;
        Ok((number, prefixes.into_iter().map(label).collect::<std::result::Result<_, _>>()?))
    })
}

/// Parses each line that is not blank.
fn parse_lines<T>(
    mut source: Source,
    progress: Progress<'_>,
    mut parse: impl FnMut(u64, &str) -> std::result::Result<T, String>,
) -> Result<Vec<T>> {
    let (file, mut parsed) = (source.name().to_owned(), Vec::new());
    source.for_each_line(progress, |number, line| {
        if !line.trim().is_empty() {
            let value = parse(number, line.trim());
            parsed.push(value.map_err(|problem| Error::at_line(&file, number, problem))?);
        }
        Ok(())
    })?;
    Ok(parsed)
}
