//! The formats that have one sequence a line.

pub(super) mod arrays;
pub(super) mod counted;
pub(super) mod spmf;
mod words;

use nerode::{Alphabet, Corpus, Progress, Symbol};

use super::names::Names;
use super::source::{Block, Source};
use super::wording::count;
use super::{Format, Separator, limits, pipeline};
use crate::{Error, Result};

/// Text in one batch: enough to share among threads, and a few megabytes as a corpus.
pub(super) const BATCH_BYTES: usize = 4 << 20;

enum Syntax {
    Words { keep_blank: bool },
    Separated(Separator),
    Characters,
    Counted { header: counted::Header, labelled: bool },
    Spmf(spmf::Items),
    Arrays,
}

/// A block's sequences, in one thread's numbering.
#[derive(Default)]
struct Parsed {
    events: Vec<u32>,
    ends: Vec<usize>,
    /// Each label with its line.
    labels: Vec<(u32, u64)>,
}

#[derive(Default)]
struct Worker {
    block: Block,
    names: Names,
    parsed: Parsed,
}

/// The labels of sequences, as they are written.
#[derive(Default)]
pub(crate) struct Labels {
    /// The distinct labels, usually `1` for accepted and `0` for rejected.
    pub(crate) names: Alphabet,
    /// The label of each sequence, and its line.
    pub(crate) of_sequence: Vec<(Symbol, u64)>,
}

/// Sequences on their way to a corpus.
#[derive(Default)]
pub(super) struct Collected {
    alphabet: Alphabet,
    symbols: Vec<Symbol>,
    ends: Vec<usize>,
    pub(super) labels: Labels,
}

impl Collected {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn into_corpus(self) -> Corpus {
        Corpus::from_parts(self.alphabet, self.symbols, self.ends, None)
    }

    fn add(
        &mut self,
        Worker { names, parsed, .. }: &mut Worker,
    ) -> std::result::Result<(), String> {
        let before = self.symbols.len();
        names.translate(&parsed.events, &mut self.alphabet, &mut self.symbols)?;
        self.ends.extend(parsed.ends.iter().map(|end| before + end));
        let Labels { names: labels, of_sequence } = &mut self.labels;
        let label = |&(label, line)| (labels.intern(names.interner.name(label)), line);
        of_sequence.extend(parsed.labels.iter().map(label));
        if self.len() > limits::ROWS {
            return Err(format!("more than the limit of {}", count(limits::ROWS, "sequence")));
        }
        Ok(())
    }
}

/// One file of sequences, read in as many helpings as the caller likes.
pub(super) struct Reader {
    source: Source,
    syntax: Syntax,
    sequences: u64,
    /// The most distinct events that one helping has shown this file to have.
    symbols: usize,
}

impl Reader {
    pub(super) fn new(
        mut source: Source,
        format: Format,
        separator: Option<Separator>,
    ) -> Result<Self> {
        let syntax = match format {
            Format::Pautomac | Format::Abbadingo => Syntax::Counted {
                header: counted::Header::read(&mut source)?,
                labelled: format == Format::Abbadingo,
            },
            Format::Spmf => Syntax::Spmf(spmf::Items::read(&mut source)?),
            Format::Chars => Syntax::Characters,
            Format::Jsonl => Syntax::Arrays,
            _ => separator
                .map_or(Syntax::Words { keep_blank: format == Format::Flare }, Syntax::Separated),
        };
        Ok(Self { source, syntax, sequences: 0, symbols: 0 })
    }

    /// Adds sequences to `collected`, and returns whether the file has ended. With a `budget`, it
    /// stops after that many bytes, or where it would have to wait for a pipe.
    pub(super) fn read(
        &mut self,
        collected: &mut Collected,
        budget: Option<usize>,
        progress: Progress<'_>,
    ) -> Result<bool> {
        let file = self.source.name().to_owned();
        let (sequences, symbols) = (collected.len(), collected.alphabet.len());
        let (mut taken, mut ended) = (0, false);
        pipeline::run(
            |worker: &mut Worker| {
                if budget.is_some_and(|most| taken >= most || taken > 0 && self.source.may_stall())
                {
                    return Ok(false);
                }
                self.source.report(progress)?;
                ended = !self.source.next_block(&mut worker.block)?;
                taken += worker.block.text.len();
                Ok(!ended)
            },
            |worker| self.syntax.parse(&file, worker),
            |worker| collected.add(worker).map_err(|problem| Error::in_file(&file, problem)),
        )?;
        self.sequences += (collected.len() - sequences) as u64;
        self.symbols = self.symbols.max(collected.alphabet.len() - symbols);
        if ended && let Syntax::Counted { header, .. } = self.syntax {
            let last = self.source.next_line() - 1;
            let checked = header.check(self.sequences, self.symbols);
            checked.map_err(|problem| Error::at_line(&file, last, problem))?;
        }
        Ok(ended)
    }
}

impl Syntax {
    fn parse(&self, file: &str, Worker { block, names, parsed }: &mut Worker) -> Result<()> {
        parsed.events.clear();
        parsed.ends.clear();
        parsed.labels.clear();
        let interner = &mut names.interner;
        match self {
            Self::Words { keep_blank } => {
                words::split(&block.text, interner, parsed);
                if !keep_blank {
                    parsed.drop_empty();
                }
                Ok(())
            }
            Self::Separated(separator) => {
                words::split_at(separator, &block.text, interner, parsed);
                parsed.drop_empty();
                Ok(())
            }
            Self::Characters => {
                words::split_characters(&block.text, interner, parsed);
                Ok(())
            }
            Self::Counted { labelled, .. } => {
                words::split(&block.text, interner, parsed);
                counted::strip(file, block, *labelled, interner, parsed)
            }
            Self::Spmf(items) => {
                by_line(file, block, |_, line| items.parse(line, interner, parsed))
            }
            Self::Arrays => {
                by_line(file, block, |number, line| arrays::parse(number, line, interner, parsed))
            }
        }
    }
}

impl Parsed {
    fn drop_empty(&mut self) {
        let mut previous = 0;
        self.ends.retain(|&end| end != std::mem::replace(&mut previous, end));
    }
}

fn by_line(
    file: &str,
    block: &Block,
    mut parse: impl FnMut(u64, &str) -> std::result::Result<(), String>,
) -> Result<()> {
    block.lines().try_for_each(|(number, line)| {
        parse(number, line).map_err(|problem| Error::at_line(file, number, problem))
    })
}

/// Calls `each` with the strings of an Abbadingo file and their labels, a batch at a time.
pub(crate) fn abbadingo(
    source: Source,
    progress: Progress<'_>,
    mut each: impl FnMut(Corpus, Labels) -> Result<()>,
) -> Result<()> {
    let (mut reader, mut ended) = (Reader::new(source, Format::Abbadingo, None)?, false);
    while !ended {
        let mut collected = Collected::default();
        ended = reader.read(&mut collected, Some(BATCH_BYTES), progress)?;
        let labels = std::mem::take(&mut collected.labels);
        each(collected.into_corpus(), labels)?;
    }
    Ok(())
}
