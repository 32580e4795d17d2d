//! Reading sequences from files. `docs/input.md` describes the formats.

mod advice;
mod batches;
mod detect;
mod events;
pub(crate) mod json;
pub mod limits;
mod names;
mod options;
pub(crate) mod pipeline;
mod rare;
mod scan;
mod separator;
mod sequences;
pub mod source;
mod stream;
pub(crate) mod wording;

use std::path::PathBuf;

use arrow_array::RecordBatchReader;
use nerode::{Corpus, Progress};

use crate::Result;
pub use batches::{Batch, Batches};
pub use detect::unsplit;
pub(crate) use detect::{FLARE_STRINGS, format_of};
pub use events::Columns;
pub use events::partitioned::{Partitioned, Survey};
use options::Job;
pub use options::{Format, ReadOptions, Reading};
pub use rare::{OTHER_EVENT, event_counts};
pub use separator::Separator;
pub(crate) use sequences::abbadingo;
use source::Source;

/// Input that has been read.
#[derive(Debug)]
pub struct Loaded {
    /// The sequences, in order of first appearance.
    pub corpus: Corpus,
    /// How they were formed.
    pub reading: Reading,
    /// The choices made and anything left out, for the user to see.
    pub notes: Vec<String>,
}

/// Reads `paths` as one corpus; `-` is standard input. `remembered` comes from the model in use.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("visits.txt");
/// std::fs::write(&path, "home cart pay\nhome search\n")?;
/// let loaded = nerode_io::read::read(&[path], &Default::default(), None, Default::default())?;
/// assert_eq!((loaded.corpus.len(), loaded.corpus.events()), (2, 5));
/// # Ok(()) }
/// ```
pub fn read(
    paths: &[PathBuf],
    options: &ReadOptions,
    remembered: Option<&Reading>,
    progress: Progress<'_>,
) -> Result<Loaded> {
    read_opened(unopened(paths), options, remembered, progress)
}

/// Like [`read`], where some of the inputs have been looked into and cannot be opened again.
pub(crate) fn read_opened(
    inputs: Vec<(PathBuf, Option<Source>)>,
    options: &ReadOptions,
    remembered: Option<&Reading>,
    progress: Progress<'_>,
) -> Result<Loaded> {
    let whole = Batches::new(inputs, Job { options, remembered, progress }, false).load()?;
    Ok(whole.expect("empty input is an error"))
}

fn unopened(paths: &[PathBuf]) -> Vec<(PathBuf, Option<Source>)> {
    paths.iter().map(|path| (path.clone(), None)).collect()
}

/// Like [`read`], but in constant memory for the formats that have one sequence a line.
///
/// A batch holds a few megabytes of input, or what a slow pipe has delivered so far. Tables and
/// logs come as one batch, since any row may belong to any sequence. No batch is empty.
pub fn batches<'a>(
    paths: &[PathBuf],
    options: &'a ReadOptions,
    remembered: Option<&'a Reading>,
    progress: Progress<'a>,
) -> Batches<'a> {
    Batches::new(unopened(paths), Job { options, remembered, progress }, true)
}

/// Like [`read`] for a table in memory, such as a data frame, which errors call `name`.
///
/// Ids and events may be strings of any layout, categories, numbers or UUIDs; times may also be
/// timestamps, dates or durations. A null counts as an empty value. No rows at all is an error.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// use std::sync::Arc;
///
/// use arrow_array::{ArrayRef, Int64Array, RecordBatch, RecordBatchIterator, StringArray};
///
/// let batch = RecordBatch::try_from_iter([
///     ("Case ID", Arc::new(Int64Array::from(vec![7, 8, 7])) as ArrayRef),
///     ("Activity", Arc::new(StringArray::from(vec!["home", "home", "pay"]))),
/// ])?;
/// let frame = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
/// let loaded = nerode_io::read::read_arrow("frame", frame, &Default::default(), None, Default::default())?;
/// assert_eq!((&*loaded.corpus.id(0), loaded.corpus.sequence(0).len()), ("7", 2));
/// # Ok(()) }
/// ```
pub fn read_arrow(
    name: &str,
    batches: impl RecordBatchReader + Send,
    options: &ReadOptions,
    remembered: Option<&Reading>,
    progress: Progress<'_>,
) -> Result<Loaded> {
    let job = Job { options, remembered, progress };
    let mut table = events::Table::new(job, None)?;
    events::arrow::read(&mut table, name, &batches.schema(), batches)?;
    Ok(rare::fold(table.finish(name)?, job))
}

/// Whether `names` has usual names for an id and an event, as a table's header does.
pub fn is_header(names: &[String]) -> bool {
    events::columns::is_header(names, &ReadOptions::default(), &Reading::default())
}

/// Like [`read`] for sequences that are in memory already: rare events are folded in the same way.
pub fn read_corpus(corpus: Corpus, options: &ReadOptions, remembered: Option<&Reading>) -> Loaded {
    let loaded = Loaded { corpus, reading: Reading::default(), notes: Vec::new() };
    rare::fold(loaded, Job { options, remembered, progress: Progress::NONE })
}
