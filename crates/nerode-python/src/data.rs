//! Input that has been read, from files, a frame or Python's own sequences.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatchReader};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::DataType;
use nerode::sequences::Ids;
use nerode::{Corpus, Symbol};
use nerode_io::read::{self, Format, Loaded, ReadOptions, Reading};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::errors::{Result, reword};
use crate::frames::{self, Frame};
use crate::keywords::Keywords;
use crate::model::Model;
use crate::sequences::{Gathered, Split};
use crate::table;
use crate::work::Job;

/// Names that are looked at to tell a table's columns from ids or events.
const MOST_COLUMNS: usize = 100;

#[pyclass(frozen, from_py_object, module = "nerode._native")]
#[derive(Clone)]
pub struct Data {
    pub loaded: Arc<Loaded>,
    /// The files that were read, if any.
    pub paths: Vec<PathBuf>,
    id_type: DataType,
}

impl Data {
    pub fn new(loaded: Loaded, id_type: DataType) -> Self {
        Self { loaded: Arc::new(loaded), paths: Vec::new(), id_type }
    }

    /// The ids of some sequences, in the type that the user gave them.
    pub fn ids(&self, indexes: impl Iterator<Item = usize>) -> ArrayRef {
        let texts = table::texts(indexes.map(|index| self.loaded.corpus.id(index)));
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        cast_with_options(&texts, &self.id_type, &strict).unwrap_or(texts)
    }
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn from_paths(
        paths: Vec<PathBuf>,
        options: Keywords<'_>,
        model: Option<Model>,
        job: Job<'_>,
    ) -> Result<Self> {
        let options = options.finish()?;
        job.run(move |progress| {
            let loaded = read::read(&paths, &options, remembered(model.as_ref()), progress)?;
            Ok(Self { paths, ..Self::new(loaded, DataType::LargeUtf8) })
        })
    }

    #[staticmethod]
    fn from_frame(
        frame: Frame,
        options: Keywords<'_>,
        model: Option<Model>,
        job: Job<'_>,
    ) -> Result<Self> {
        let (options, schema) = (options.finish()?, frame.0.schema());
        job.run(move |progress| {
            let remembered = remembered(model.as_ref());
            let loaded = read::read_arrow("the frame", frame.0, &options, remembered, progress)?;
            let id_type = frames::id_type(&schema, &loaded.reading);
            Ok(Self::new(loaded, id_type))
        })
    }

    #[staticmethod]
    fn from_sequences(
        sequences: &Bound<'_, PyAny>,
        keys: Option<Vec<Bound<'_, PyAny>>>,
        options: Keywords<'_>,
        model: Option<Model>,
        job: Job<'_>,
    ) -> Result<Self> {
        let options: ReadOptions = options.finish()?;
        check_applies_to_sequences(&options)?;
        keys.as_deref().map_or(Ok(()), check_are_not_columns)?;
        let gathered = Gathered::from_iterable(sequences)?;
        let keys = keys.filter(|keys| keys.len() == gathered.len());
        let are_integers =
            |keys: &Vec<Bound<'_, PyAny>>| keys.iter().all(|key| key.extract::<i64>().is_ok());
        let id_type = if keys.as_ref().is_some_and(are_integers) {
            DataType::Int64
        } else {
            DataType::LargeUtf8
        };
        let ids = keys.as_deref().map(ids_of).transpose()?;
        job.run(move |_| {
            let known = Split::known(&options, model.as_ref().map(|model| &*model.0));
            let is_guess = known.is_none();
            let split = gathered.has_strings().then(|| known.map_or_else(|| gathered.guess(), Ok));
            let split = split.transpose()?;
            let corpus = gathered.into_corpus(split.as_ref(), ids);
            check_has_no_header(&corpus)?;
            let mut loaded = read::read_corpus(corpus, &options, remembered(model.as_ref()));
            loaded.reading.separator = options.separator;
            loaded.reading.format = split.as_ref().map(|split| match split {
                Split::Characters => Format::Chars,
                _ => Format::Lines,
            });
            loaded.notes.extend(split.filter(|_| is_guess).map(|guess| {
                String::from(match guess {
                    Split::Words => {
                        "each word of a string is an event; for characters, pass --format chars"
                    }
                    _ => "each character of a string is an event; for words, pass --format lines",
                })
            }));
            Ok(Self::new(loaded, id_type))
        })
    }

    /// The names of each sequence's events.
    fn sequences(&self) -> Vec<Vec<&str>> {
        let corpus = &self.loaded.corpus;
        let names = |sequence: &[Symbol]| {
            sequence.iter().map(|&symbol| corpus.alphabet().name(symbol)).collect()
        };
        corpus.sequences().map(names).collect()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        self.loaded.notes.iter().map(|note| reword(note)).collect()
    }
}

pub fn remembered(model: Option<&Model>) -> Option<&Reading> {
    model.map(|model| &model.0.reading)
}

fn ids_of(keys: &[Bound<'_, PyAny>]) -> PyResult<Ids> {
    let mut ids = Ids::default();
    for key in keys {
        ids.push(key.str()?.to_str()?);
    }
    Ok(ids)
}

/// Refuses a dictionary of columns, which would otherwise be learned as a few long sequences.
fn check_are_not_columns(keys: &[Bound<'_, PyAny>]) -> PyResult<()> {
    let names: Vec<String> =
        keys.iter().take(MOST_COLUMNS).filter_map(|key| key.extract().ok()).collect();
    if read::is_header(&names) {
        let problem = "these keys are the columns of a table; make a data frame of it first";
        return Err(PyTypeError::new_err(problem));
    }
    Ok(())
}

/// Refuses the rows of a table, as `csv.reader` gives them: a header's names never come again.
fn check_has_no_header(corpus: &Corpus) -> nerode::Result<()> {
    let mut sequences = corpus.sequences();
    let first = sequences.next().filter(|first| first.len() <= MOST_COLUMNS).unwrap_or_default();
    let names: Vec<String> =
        first.iter().map(|&name| corpus.alphabet().name(name).into()).collect();
    let is_row =
        |row: &[Symbol]| row.len() == first.len() && !row.iter().any(|cell| first.contains(cell));
    if corpus.len() > 2 && read::is_header(&names) && sequences.all(is_row) {
        let problem =
            "these are the rows of a table under its header; pass its path or a data frame";
        return Err(nerode::Error::InvalidData(problem.to_owned()));
    }
    Ok(())
}

/// Refuses an option that would have no effect, and so would mislead.
fn check_applies_to_sequences(options: &ReadOptions) -> PyResult<()> {
    let applicable = ReadOptions {
        format: options.format.filter(|format| matches!(format, Format::Lines | Format::Chars)),
        separator: options.separator.clone(),
        fold_rare: options.fold_rare,
        ..ReadOptions::default()
    };
    if *options == applicable {
        return Ok(());
    }
    Err(PyValueError::new_err(
        "sequences take no input option but fold_rare, separator and format=\"lines\" or \"chars\"; the others are for files and data frames",
    ))
}
