//! Labelled examples that have been read.

use std::path::PathBuf;
use std::sync::Arc;

use nerode::sequences::examples;
use nerode_io::examples::{add_as_accepted, from_json_lines, read, read_or_assume_accepted};
use pyo3::prelude::*;

use crate::data::Data;
use crate::errors::Result;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::work::Job;

#[pyclass(frozen, from_py_object, module = "nerode._native")]
#[derive(Clone)]
pub struct Examples(pub Arc<examples::Examples>);

#[pymethods]
impl Examples {
    /// For a `model` to be evaluated, sequences without labels count as accepted.
    #[staticmethod]
    fn from_paths(
        paths: Vec<PathBuf>,
        options: Keywords<'_>,
        model: Option<Model>,
        job: Job<'_>,
    ) -> Result<Self> {
        let options = options.finish()?;
        let loaded = job.run(move |progress| {
            Ok(match model {
                Some(model) => {
                    read_or_assume_accepted(&paths, &options, Some(&model.0.reading), progress)?
                }
                None => read(&paths, &options, progress)?,
            })
        })?;
        loaded.notes.iter().try_for_each(|note| job.note(note))?;
        Ok(Self(Arc::new(loaded.examples)))
    }

    #[staticmethod]
    fn from_json_lines(text: String, job: Job<'_>) -> Result<Self> {
        job.run(move |progress| {
            Ok(Self(Arc::new(from_json_lines("the examples", text, progress)?)))
        })
    }

    #[staticmethod]
    fn all_accepted(data: Data, job: Job<'_>) -> Result<Self> {
        job.run(move |_| {
            let mut examples = examples::Examples::default();
            add_as_accepted(&data.loaded.corpus, &mut examples);
            Ok(Self(Arc::new(examples)))
        })
    }
}
