//! Input in helpings of bounded size.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use nerode::Corpus;

use super::detect::Input;
use super::events::{self, Table};
use super::options::Job;
use super::sequences::{BATCH_BYTES, Collected, Reader};
use super::source::Source;
use super::wording::count;
use super::{Format, Loaded, Reading, rare};
use crate::{Error, Result, output};

/// Some of the input's sequences.
#[derive(Debug)]
pub struct Batch {
    /// The sequences, with an alphabet of their own.
    pub corpus: Corpus,
    /// How many sequences came before these.
    pub first: u64,
    /// The choices made and anything left out since the last batch, for the user to see.
    pub notes: Vec<String>,
}

impl Batch {
    /// The 1-based place in the whole input of the sequence at `index`.
    pub fn ordinal(&self, index: usize) -> u64 {
        self.first + index as u64 + 1
    }

    /// The user's id for the sequence at `index`, or else its [ordinal](Batch::ordinal).
    pub fn id(&self, index: usize) -> std::borrow::Cow<'_, str> {
        match self.corpus.ids() {
            Some(ids) => ids.get(index).into(),
            None => self.ordinal(index).to_string().into(),
        }
    }
}

/// The iterator that [`batches`](super::batches) returns. It ends after an error.
pub struct Batches<'a> {
    inputs: std::vec::IntoIter<(PathBuf, Option<Source>)>,
    job: Job<'a>,
    budget: Option<usize>,
    reader: Option<Reader>,
    /// The first file that is not empty, and whether it has rows.
    first: Option<(String, bool)>,
    empty: Vec<String>,
    reading: Reading,
    notes: Vec<String>,
    sequences: u64,
    failed: bool,
}

impl<'a> Batches<'a> {
    /// An input comes with its source if that is open already.
    pub(super) fn new(inputs: Vec<(PathBuf, Option<Source>)>, job: Job<'a>, bounded: bool) -> Self {
        Self {
            inputs: inputs.into_iter(),
            job,
            // What is rare shows only in the whole.
            budget: (bounded && job.options.fold_rare.is_none()).then_some(BATCH_BYTES),
            reader: None,
            first: None,
            empty: Vec::new(),
            reading: Reading::default(),
            notes: Vec::new(),
            sequences: 0,
            failed: false,
        }
    }

    /// The next helping, which is never empty. The first is an error if there is none.
    pub(super) fn load(&mut self) -> Result<Option<Loaded>> {
        let mut collected = Collected::default();
        while collected.len() == 0 || self.budget.is_none() {
            if let Some(reader) = &mut self.reader {
                if reader.read(&mut collected, self.budget, self.job.progress)? {
                    self.reader = None;
                }
            } else {
                match self.open_next()? {
                    Some(input) if input.has_rows => return self.load_rows(input).map(Some),
                    Some(input) => {
                        self.reader =
                            Some(Reader::new(input.source, input.format, input.separator)?)
                    }
                    None => break,
                }
            }
        }
        if collected.len() == 0 && self.sequences == 0 {
            let file = self.first.as_ref().map(|(file, _)| file).or(self.empty.first());
            let file = file.map_or("input", |file| file);
            return Err(Error::in_file(file, "there are no sequences: the input is empty"));
        } else if collected.len() == 0 {
            return Ok(None);
        }
        let is_labelled =
            collected.labels.names.len() > 1 || self.reading.format == Some(Format::Flare);
        if is_labelled && self.sequences == 0 {
            self.notes.push("the labels are not used: every string counts as a sequence (learn-dfa learns from labels, and eval compares a DFA with them)".to_owned());
        }
        let reading = self.reading.clone();
        Ok(Some(self.finish(Loaded {
            corpus: collected.into_corpus(),
            reading,
            notes: Vec::new(),
        })))
    }

    /// Reads `first` and all later files as one table.
    fn load_rows(&mut self, first: Input) -> Result<Loaded> {
        let name = first.source.name().to_owned();
        let mut table = Table::new(self.job, Some(first.format))?;
        let (mut next, mut seen) = (Some(first), HashSet::new());
        while let Some(Input { path, source, format, .. }) = next {
            if source.is_file() && !seen.insert(path.clone()) {
                let problem = "this is named twice, which would double each event of its cases";
                return Err(Error::in_file(source.name(), problem));
            }
            match format {
                Format::Parquet => events::parquet::read(&mut table, &path, source),
                Format::Xes => events::xes::read(&mut table, source),
                Format::Log => events::log::read(&mut table, source),
                Format::Jsonl => events::objects::read(&mut table, source),
                _ => events::csv::read(&mut table, source),
            }?;
            next = self.open_next()?;
        }
        Ok(self.finish(table.finish(&name)?))
    }

    fn finish(&mut self, mut loaded: Loaded) -> Loaded {
        if let Some(first) = self.empty.first() {
            self.notes
                .push(format!("skipped {}, from {first}", count(self.empty.len(), "empty file")));
            self.empty.clear();
        }
        loaded.notes.splice(..0, self.notes.drain(..));
        self.sequences += loaded.corpus.len() as u64;
        rare::fold(loaded, self.job)
    }

    /// The next file that is not empty.
    fn open_next(&mut self) -> Result<Option<Input>> {
        for (path, opened) in self.inputs.by_ref() {
            let input = Input::open(path, opened, self.job, self.budget.is_some())?;
            let name = input.source.name().to_owned();
            let is_output = || output::is_same_file(&input.path, Path::new("/dev/stdout"));
            if self.budget.is_some() && input.source.is_file() && is_output() {
                let problem = "this is also standard output, so reading it might never end; send the output elsewhere";
                return Err(Error::in_file(name, problem));
            } else if input.source.stream.is_empty {
                self.empty.push(name);
                continue;
            }
            let is_first = self.first.is_none();
            let (first, has_rows) =
                self.first.get_or_insert_with(|| (name.clone(), input.has_rows));
            if *has_rows != input.has_rows {
                let problem = format!(
                    "this is read as {}, and only one of it and {first} has an event a row; read tables and plain sequences apart",
                    input.format
                );
                return Err(Error::in_file(name, problem));
            }
            let evident =
                input.format == Format::Lines && input.mistaken_for.is_none() || input.has_rows;
            if self.job.options.format.is_none()
                && !evident
                && self.reading.format != Some(input.format)
            {
                self.notes.push(format!("{name}: read as {}", input.format));
            }
            if is_first {
                self.reading = Reading {
                    format: Some(input.format),
                    mistaken_for: input.mistaken_for,
                    separator: input.separator.clone(),
                    ..Reading::default()
                };
            }
            return Ok(Some(input));
        }
        Ok(None)
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        let first = self.sequences;
        let loaded = if self.failed { None } else { self.load().transpose() }?;
        self.failed = loaded.is_err();
        Some(loaded.map(|Loaded { corpus, notes, .. }| Batch { corpus, first, notes }))
    }
}
