//! Labelled examples in files: next-symbol JSON Lines, FLaRe folders and Abbadingo files.
//! `docs/dfa.md` describes them.

mod abbadingo;
mod flare;
mod json;
mod jsonl;
mod write;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use nerode::sequences::examples::Examples;
use nerode::{Corpus, Progress};

use crate::read::source::Source;
use crate::read::wording::quoted;
use crate::read::{Format, ReadOptions, Reading, format_of, read_opened};
use crate::{Error, Result};
pub use write::write;

/// Examples that have been read.
#[derive(Debug, Default)]
pub struct LoadedExamples {
    /// The examples, in the input's order.
    pub examples: Examples,
    /// The choices made, for the user to see.
    pub notes: Vec<String>,
}

/// Reads labelled examples; `-` is standard input. Input without labels is refused.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("strings.jsonl");
/// std::fs::write(&path, r#"{"symbols": ["a", "b"], "accept": true}"#)?;
/// let loaded = nerode_io::examples::read(&[path], &Default::default(), Default::default())?;
/// assert_eq!(loaded.examples.events(), 2);
/// # Ok(()) }
/// ```
pub fn read(
    paths: &[PathBuf],
    options: &ReadOptions,
    progress: Progress<'_>,
) -> Result<LoadedExamples> {
    let loaded = read_labelled(paths, options, progress, |_, source| {
        Err(Error::in_file(
            source.name(),
            "these sequences have no labels; a DFA is learned from next-symbol JSON Lines, \
             from lines such as {\"symbols\": [\"a\"], \"accept\": true}, from an Abbadingo file or \
             from a FLaRe folder. For plain sequences use `nerode learn`",
        ))
    })?;
    loaded.unless_empty(paths)
}

/// Like [`read`], but input without labels counts as sequences that should be accepted.
/// `remembered` comes from the model in use.
pub fn read_or_assume_accepted(
    paths: &[PathBuf],
    options: &ReadOptions,
    remembered: Option<&Reading>,
    progress: Progress<'_>,
) -> Result<LoadedExamples> {
    // They are read together, since a case's rows may lie in several tables.
    let mut unlabelled = Vec::new();
    let mut loaded = read_labelled(paths, options, progress, |path, source| {
        // Only a pipe is kept open: there may be more files than a process can hold.
        unlabelled.push((path.to_owned(), (!source.is_file()).then_some(source)));
        Ok(())
    })?;
    if let Some((first, _)) = unlabelled.first() {
        let note = format!("{}: no labels, so each sequence should be accepted", first.display());
        let plain = read_opened(unlabelled, options, remembered, progress)?;
        add_as_accepted(&plain.corpus, &mut loaded.examples);
        loaded.notes.extend(plain.notes.into_iter().chain([note]));
    }
    loaded.unless_empty(paths)
}

/// Adds each sequence of `corpus` as an example that is accepted.
pub fn add_as_accepted(corpus: &Corpus, examples: &mut Examples) {
    for sequence in corpus.sequences() {
        examples.push_verdict(sequence.iter().map(|&symbol| corpus.alphabet().name(symbol)), true);
    }
}

/// Parses JSON Lines of labelled examples, which errors call `name`.
///
/// ```
/// let text = r#"{"symbols": ["a", "b"], "accept": true}"#.to_owned();
/// let examples = nerode_io::examples::from_json_lines("examples", text, Default::default())?;
/// assert_eq!(examples.events(), 2);
/// # Ok::<(), nerode_io::Error>(())
/// ```
pub fn from_json_lines(name: &str, text: String, progress: Progress<'_>) -> Result<Examples> {
    let mut examples = Examples::default();
    jsonl::read(Source::from_reader(name, Cursor::new(text), None)?, &mut examples, progress)?;
    Ok(examples)
}

/// The files that reading `path` opens: itself, or those of its FLaRe folder.
pub(crate) fn files(path: &Path) -> Vec<PathBuf> {
    match flare::folder(path, None) {
        Some(folder) => flare::FILES.map(|name| folder.join(name)).into(),
        None => vec![path.to_owned()],
    }
}

/// Reads the inputs that have labels, and hands the others to `unlabelled`.
fn read_labelled(
    paths: &[PathBuf],
    options: &ReadOptions,
    progress: Progress<'_>,
    mut unlabelled: impl FnMut(&Path, Source) -> Result<()>,
) -> Result<LoadedExamples> {
    let mut loaded = LoadedExamples::default();
    let encoding = options.encoding.as_deref();
    for path in paths {
        if let Some(folder) = flare::folder(path, options.format) {
            flare::read(folder, encoding, &mut loaded.examples, progress)?;
            continue;
        }
        let mut source = Source::open(path, encoding)?;
        if !source.has_lines() {
            unlabelled(path, source)?;
            continue;
        } else if source.is_all(char::is_whitespace)? {
            continue;
        }
        let head = source.head()?;
        // A stray first line hides the format, and must not turn examples into plain text.
        if matches!(options.format, None | Some(Format::Jsonl)) && jsonl::has_labels(head) {
            jsonl::read(source, &mut loaded.examples, progress)?;
        } else if options.format.unwrap_or_else(|| format_of(head)) == Format::Abbadingo {
            if options.format.is_none() {
                loaded.notes.push(format!("{}: read as abbadingo", source.name()));
            }
            abbadingo::read(source, &mut loaded.examples, progress)?;
        } else {
            unlabelled(path, source)?;
        }
    }
    Ok(loaded)
}

impl LoadedExamples {
    fn unless_empty(self, paths: &[PathBuf]) -> Result<Self> {
        if self.examples.is_empty() {
            let file = paths.first().map_or("input".into(), |path| path.to_string_lossy());
            return Err(Error::in_file(file, "there are no examples: the input is empty"));
        }
        Ok(self)
    }
}

/// A label as people spell it.
fn verdict(word: &str) -> Option<bool> {
    match &*word.to_ascii_lowercase() {
        "1" | "+1" | "1.0" | "+" | "true" | "yes" | "accept" | "accepted" => Some(true),
        "0" | "0.0" | "-" | "false" | "no" | "reject" | "rejected" => Some(false),
        _ => None,
    }
}

fn not_a_verdict(word: &str) -> String {
    format!(
        "the label {} is neither accepted nor rejected; write 1 or 0, or true or false",
        quoted(word)
    )
}
