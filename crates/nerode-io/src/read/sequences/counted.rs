//! PAutomaC and Abbadingo: a header with two counts, then each sequence after its length.

use nerode::sequences::grouping::Interner;

use super::Parsed;
use crate::read::source::{Block, Source};
use crate::read::wording::{count, quoted};
use crate::{Error, Result};

const OTHERWISE: &str = "if these are plain sequences, pass --format lines";

/// What a file's first line promises.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub sequences: u64,
    symbols: u64,
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split_whitespace().map(str::parse);
        let (sequences, symbols) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        numbers.next().is_none().then_some(Self { sequences, symbols })
    }

    /// Takes the header off `source`.
    pub(super) fn read(source: &mut Source) -> Result<Self> {
        let head = source.early_head()?;
        let blank = head.len() - head.trim_start().len();
        let line = head[blank..].lines().next().unwrap_or_default().to_owned();
        let end = head.len().min(blank + line.len() + 1);
        source.skip(end);
        Self::parse(&line).ok_or_else(|| {
            let problem = format!(
                "expected the numbers of sequences and of symbols, but found {}; {OTHERWISE}",
                quoted(&line)
            );
            Error::at_line(source.name(), source.next_line().max(2) - 1, problem)
        })
    }

    /// Compares the promise with what the whole file held.
    pub(super) fn check(self, sequences: u64, symbols: usize) -> std::result::Result<(), String> {
        if sequences != self.sequences {
            let cause = if sequences < self.sequences { "is cut off or " } else { "" };
            return Err(format!(
                "the header promises {} but the file has {sequences}, so it {cause}needs its header corrected; {OTHERWISE}",
                count(self.sequences, "sequence")
            ));
        }
        if symbols as u64 > self.symbols {
            return Err(format!(
                "the header promises {} but the file has {symbols}; correct the header or, {OTHERWISE}",
                count(self.symbols, "symbol")
            ));
        }
        Ok(())
    }
}

/// Whether `line` gives its own length, after a label if it is `labelled`.
pub fn fits(line: &str, labelled: bool) -> bool {
    let mut words = line.split_whitespace().skip(labelled.into());
    words.next().and_then(|length| length.parse().ok()) == Some(words.count())
}

/// Checks and removes the length, and moves aside the label, of each line that was split.
pub(super) fn strip(
    file: &str,
    block: &Block,
    labelled: bool,
    interner: &Interner,
    parsed: &mut Parsed,
) -> Result<()> {
    let prefix = 1 + usize::from(labelled);
    let (mut start, mut kept, mut sequences) = (0, 0, 0);
    for index in 0..parsed.ends.len() {
        let end = parsed.ends[index];
        if start == end {
            continue;
        }
        let line = block.first_line + index as u64;
        let words = &parsed.events[start..end];
        let stated = words.get(prefix - 1).map(|&length| interner.name(length));
        let found = words.len().saturating_sub(prefix);
        if stated.and_then(|length| length.parse().ok()) != Some(found) {
            let problem = format!(
                "the length is given as {} but the line has {}, so it is cut off or damaged; {OTHERWISE}",
                stated.map_or_else(|| "nothing".to_owned(), quoted),
                count(found, "event")
            );
            return Err(Error::at_line(file, line, problem));
        }
        if labelled {
            parsed.labels.push((words[0], line));
        }
        parsed.events.copy_within(start + prefix..end, kept);
        kept += found;
        parsed.ends[sequences] = kept;
        sequences += 1;
        start = end;
    }
    parsed.events.truncate(kept);
    parsed.ends.truncate(sequences);
    Ok(())
}
