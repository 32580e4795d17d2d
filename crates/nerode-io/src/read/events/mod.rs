//! The formats that have one event a row, and the one path from their rows to sequences.
//!
//! A format finds each row's id, event and time and pushes them into a [`Piece`]. The [`Table`]
//! takes the pieces of all files in order, settles what the times mean, and groups the rows.

pub(super) mod arrow;
pub(super) mod columns;
pub(super) mod csv;
mod finish;
pub(super) mod log;
pub(super) mod objects;
pub(super) mod parquet;
pub(super) mod partitioned;
mod piece;
mod time;
pub(super) mod xes;

use nerode::sequences::grouping::Rows;
use nerode::{Alphabet, Symbol};

use super::options::{Job, NONE};
use super::source::{Block, Source};
use super::wording::count;
use super::{Format, Reading, limits, pipeline};
use crate::{Error, Result};
pub use columns::Columns;
use columns::{Choice, Column};
use piece::{LeftOut, Piece, Plan};
use time::{Evidence, Gap, Stamp, TimeFormat};

/// The rows of all files so far.
pub(super) struct Table<'a> {
    job: Job<'a>,
    /// The settings in force, and the first file's columns.
    reading: Reading,
    time_format: Option<TimeFormat>,
    rows: Rows<Stamp>,
    alphabet: Alphabet,
    symbols: Vec<Symbol>,
    evidence: Evidence,
    incomplete: LeftOut,
    /// Each file that chose other columns than those before it.
    choices: Vec<(String, Choice)>,
    pub(super) notes: Vec<String>,
}

/// A thread that turns blocks of text into rows, with whatever `Extra` its format needs.
#[derive(Default)]
struct Worker<Extra> {
    block: Block,
    piece: Piece,
    extra: Extra,
}

impl<'a> Table<'a> {
    /// A table whose first file has `format`; data frames have none.
    pub(super) fn new(job: Job<'a>, format: Option<Format>) -> Result<Self> {
        let reading = job.settings(format);
        let remembered = job.options.time_format.is_none();
        let time_format =
            reading.time_format.as_ref().map(|text| TimeFormat::new(text, remembered));
        reading.gap.as_deref().map(Gap::new).transpose()?;
        Ok(Self {
            job,
            reading,
            time_format: time_format.transpose()?,
            rows: Rows::default(),
            alphabet: Alphabet::default(),
            symbols: Vec::new(),
            evidence: Evidence::default(),
            incomplete: LeftOut::default(),
            choices: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// The reading whose columns a file should use if it has them: the first file's or the model's.
    fn earlier(&self) -> &Reading {
        match self.job.remembered {
            Some(remembered) if self.choices.is_empty() => remembered,
            _ => &self.reading,
        }
    }

    /// The places of the time's columns, if `columns` leave no doubt about them.
    fn time_among(&self, columns: &[Column]) -> Option<Vec<usize>> {
        let choice = columns::choose(columns, self.job.options, self.earlier()).ok()?;
        let [_, _, time] = choice.places;
        (!choice.doubtful_time).then_some(time)
    }

    fn choose(&mut self, file: &str, columns: &[Column]) -> Result<Plan> {
        let choice = columns::choose(columns, self.job.options, self.earlier());
        self.plan(file, choice.map_err(|problem| Error::in_file(file, problem))?, None)
    }

    /// Records the `choice` for `file` and, if it is a new one, prints it or its `description`.
    fn plan(&mut self, file: &str, choice: Choice, description: Option<String>) -> Result<Plan> {
        let timed = !choice.names.time.is_empty();
        if !timed && self.gap()?.is_some() {
            let problem = "splitting into visits needs times; name their column with --time, or pass --gap none";
            return Err(Error::in_file(file, problem));
        }
        let clashes = |(_, earlier): &&(String, Choice)| {
            earlier.names.time.is_empty() == timed && !earlier.whole_traces && !choice.whole_traces
        };
        if let Some((other, _)) = self.choices.iter().find(clashes) {
            let problem = format!(
                "only one of this file and {other} is ordered by a time; name it with --time, or pass --time none to keep the order of the rows"
            );
            return Err(Error::in_file(file, problem));
        }
        if self.choices.is_empty() {
            let Columns { id, event, mut time } = choice.names.clone();
            if choice.doubtful_time || !timed {
                let unordered = self.job.options.time == [NONE] || self.earlier().time == [NONE];
                time = if unordered { vec![NONE.to_owned()] } else { Vec::new() };
            }
            (self.reading.id, self.reading.event, self.reading.time) = (id, event, time);
        }
        if self.choices.iter().all(|(_, earlier)| earlier.names != choice.names) {
            self.notes.push(format!(
                "{file}: {}",
                description.unwrap_or_else(|| choice.names.describe())
            ));
            self.choices.push((file.to_owned(), choice.clone()));
        }
        let (time_format, skip_incomplete) =
            (self.time_format.clone(), self.reading.skip_incomplete);
        Ok(Plan { file: file.to_owned(), choice, time_format, skip_incomplete })
    }

    fn gap(&self) -> Result<Option<Gap>> {
        self.reading.gap.as_deref().map_or(Ok(None), Gap::new)
    }

    /// Reads the rest of `source`: `take` cuts a block off it, `parse` finds the block's rows, and
    /// `tally` sees each worker's extra in the order of the blocks.
    fn read_blocks<Extra: Default>(
        &mut self,
        source: &mut Source,
        take: impl Fn(&mut Source, &mut Block) -> Result<bool> + Send,
        parse: impl Fn(&mut Worker<Extra>) -> Result<()> + Sync,
        mut tally: impl FnMut(&mut Self, &mut Worker<Extra>) -> Result<()> + Send,
    ) -> Result<()> {
        let (file, progress) = (source.name().to_owned(), self.job.progress);
        pipeline::run(
            move |worker: &mut Worker<Extra>| {
                source.report(progress)?;
                take(source, &mut worker.block)
            },
            parse,
            |worker| {
                tally(self, worker)?;
                self.add(&file, &mut worker.piece)
            },
        )
    }

    fn check_room(&self, file: &str, rows: u64) -> Result<()> {
        if rows > limits::ROWS.saturating_sub(self.rows.len().max(self.rows.cases())) as u64 {
            let limit = count(limits::ROWS, "row");
            let problem =
                format!("more than the limit of {limit}; nerode.dask reads a table in parts");
            return Err(Error::in_file(file, problem));
        }
        Ok(())
    }

    /// Moves the rows of `piece` into the table.
    fn add(&mut self, file: &str, piece: &mut Piece) -> Result<()> {
        self.check_room(file, piece.events.len() as u64)?;
        self.symbols.clear();
        let translated =
            piece.names.translate(&piece.events, &mut self.alphabet, &mut self.symbols);
        translated.map_err(|problem| Error::in_file(file, problem))?;
        self.rows.extend(&piece.ids, &piece.id_ends, &self.symbols, &piece.stamps);
        self.evidence.merge(&piece.evidence);
        self.incomplete.merge(&mut piece.incomplete);
        piece.clear();
        Ok(())
    }
}
