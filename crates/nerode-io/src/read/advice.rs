//! Telling the user when the events look wrongly formed.
//!
//! Events are numbered in order of first appearance, so a new one has the highest number so far.

use hashbrown::HashMap;
use nerode::{Corpus, Symbol};
use unicode_normalization::UnicodeNormalization;

use super::wording::{count, listed, quoted};
use super::{Format, Loaded, ReadOptions, event_counts};

/// An event seen less often tells too little about what follows it.
const RARE: u64 = 5;
/// About as many distinct events as a model that people read can have.
const MANY: usize = 100;
const TOO_MANY: usize = 5000;
/// Bytes in a name that nobody has typed.
const LONG_NAME: usize = 200;
/// Among fewer sequences, the first may share no event with the others by chance.
const FEW_SEQUENCES: usize = 20;

/// The most pressing doubt about input that a model is to be learned from.
pub(super) fn about(
    Loaded { corpus, reading, .. }: &Loaded,
    options: &ReadOptions,
) -> Option<String> {
    let is_lines = reading.format == Some(Format::Lines);
    (is_lines && options.format.is_none())
        .then(|| single_events(corpus))
        .flatten()
        .or_else(|| is_lines.then(|| leading_ids(corpus))?)
        .or_else(|| many_events(corpus))
        .or_else(|| look_alike(corpus))
        .or_else(|| is_lines.then(|| title(corpus))?)
}

fn leading_ids(corpus: &Corpus) -> Option<String> {
    let mut latest = None;
    let starts_anew = |sequence: &[Symbol]| {
        let is_new = sequence.first().copied() > latest;
        latest = latest.max(sequence.iter().max().copied());
        is_new
    };
    let has_ids = corpus.len() > FEW_SEQUENCES
        && corpus.events() > corpus.len()
        && corpus.sequences().all(starts_anew);
    has_ids.then(|| {
        "every line starts with an event of its own; if that is an id, remove it".to_owned()
    })
}

/// Nothing marks a title or header above plain lines, except that its words never come again.
fn title(corpus: &Corpus) -> Option<String> {
    let first = corpus.sequences().next().filter(|_| corpus.len() > FEW_SEQUENCES)?;
    let last = first.iter().max()?;
    corpus.sequences().skip(1).flatten().all(|symbol| symbol > last).then(|| {
        let names = first.iter().map(|&symbol| corpus.alphabet().name(symbol));
        format!(
            "the events of the first line ({}) occur nowhere else; if it is a title or header, remove it",
            listed(names, ", ")
        )
    })
}

fn single_events(corpus: &Corpus) -> Option<String> {
    let has_words = || corpus.alphabet().names().any(|name| name.chars().nth(1).is_some());
    let longer = corpus.sequences().filter(|sequence| sequence.len() > 1);
    let allowed = corpus.len() / 10;
    (corpus.len() > 1 && longer.take(allowed + 1).count() <= allowed && has_words()).then(|| {
        "nearly every line is a single event; if each character is an event, pass --format chars".to_owned()
    })
}

/// Values are text, so `Pay` is not `pay`; but it is more often a slip than meant.
fn look_alike(corpus: &Corpus) -> Option<String> {
    let mut seen = HashMap::new();
    let mut words = corpus
        .alphabet()
        .names()
        .take(TOO_MANY)
        .filter(|name| name.len() < LONG_NAME && name.trim().chars().count() > 2);
    words.find_map(|name| {
        let letters = name.trim().trim_end_matches('.').nfkc().filter(|c| !c.is_whitespace());
        let earlier = seen.insert(letters.flat_map(char::to_lowercase).collect::<String>(), name)?;
        Some(format!(
            "{} and {} differ only in case, spacing, a full stop or the way Unicode spells a letter, and count as different events",
            quoted(earlier),
            quoted(name)
        ))
    })
}

fn many_events(corpus: &Corpus) -> Option<String> {
    let distinct = corpus.alphabet().len();
    let mut counts = (distinct > MANY).then(|| event_counts(corpus))?;
    let rare = counts.iter().filter(|&&seen| seen < RARE).count();
    if distinct < TOO_MANY && (rare < MANY || rare * 2 < distinct) {
        return None;
    }
    let rarest = (0..distinct).min_by_key(|&symbol| counts[symbol])?;
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let least = counts.get(TOO_MANY / 5).map_or(RARE, |&seen| RARE.max(seen + 1));
    Some(format!(
        "there are {}, many of them rare, such as {}. If ids are part of their names, the model will be large and say little; --fold-rare {least} folds those seen fewer than {least} times into one",
        count(distinct, "distinct event"),
        quoted(corpus.alphabet().name(Symbol::new(rarest)))
    ))
}
