//! `extract` and `audit`, and the teachers that are written in Python.

mod function;
mod network;

use std::path::PathBuf;
use std::sync::Arc;

use nerode::extract::{
    self, AuditOptions, ExtractOptions, QueryOptions, Spec, Teacher, Truncation,
};
use nerode_cli::{Host, ModelOptions};
use nerode_io::teachers::{self, Source, TeacherOptions};
use nerode_io::{examples, output};
use pyo3::prelude::*;

use crate::data::Data;
use crate::errors::{Result, reword};
use crate::json::Json;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::work::{Caller, Job};
use network::Interpreter;

/// What Python adds to the command line.
pub fn host() -> Host {
    Host { load_model: Some(load_model) }
}

fn load_model(name: &str, options: &ModelOptions) -> nerode::Result<(Source, Vec<String>)> {
    let (name, options) = (name.to_owned(), Json::of(options));
    let (model, notes) = Interpreter::Here.call(move |py| {
        let class = py.import("nerode.huggingface")?.getattr("HuggingFaceTeacher")?;
        let model = class.call((name,), Some(options.into_pyobject(py)?.cast()?))?;
        let notes = model.call_method0("notes")?.extract()?;
        Ok((model.unbind(), notes))
    })?;
    Ok((network::source(model, Interpreter::Here)?, notes))
}

/// Adds this file's functions to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(module, check_truncation, extract_dfa, audit)
}

/// A teacher as `nerode.extraction` hands it over: under one key, which gives its kind.
#[derive(FromPyObject)]
enum Given {
    Command {
        #[pyo3(item)]
        command: String,
    },
    Pdfa {
        #[pyo3(item)]
        pdfa: Model,
    },
    Network {
        #[pyo3(item)]
        network: Py<PyAny>,
    },
    Function {
        #[pyo3(item)]
        function: Py<PyAny>,
        #[pyo3(item)]
        name: String,
    },
}

impl Given {
    fn prepare(
        self,
        options: &TeacherOptions,
        truncation: &Truncation,
        caller: &Caller,
    ) -> Result<Box<dyn Teacher>> {
        let source = match self {
            Self::Command { command } => Source::open(&command, options)?,
            Self::Pdfa { pdfa } => Source::pdfa("a saved model", &pdfa.0)?,
            Self::Network { network } => {
                network::source(network, Interpreter::Calling(caller.clone()))?
            }
            Self::Function { function, name } => {
                function::source(name, Arc::new(function), caller.clone())
            }
        };
        Ok(source.prepare(options, truncation)?)
    }
}

#[derive(FromPyObject)]
enum GivenSpec {
    Text(String),
    Model(Model),
}

/// The options that `extract` and `audit` share.
fn shared(keywords: &mut Keywords<'_>) -> PyResult<(TeacherOptions, QueryOptions)> {
    Ok((keywords.take()?, QueryOptions { truncation: keywords.take()?, ..keywords.take()? }))
}

/// Refuses options under which a neural model can generate anything, before it is loaded.
#[pyfunction]
fn check_truncation(mut options: Keywords<'_>) -> Result<()> {
    let truncation: Truncation = options.take()?;
    Ok(truncation.validate().and(truncation.require_a_cut())?)
}

#[pyfunction]
fn extract_dfa(
    teacher: Given,
    strings: Option<Data>,
    save_examples: Option<PathBuf>,
    mut options: Keywords<'_>,
    job: Job<'_>,
) -> Result<Model> {
    let (teacher_options, queries) = shared(&mut options)?;
    let options = ExtractOptions { queries, ..options.finish()? };
    options.validate()?;
    let scripts: Vec<PathBuf> = match &teacher {
        Given::Command { command } => nerode_io::teachers::named_files(command).collect(),
        _ => Vec::new(),
    };
    job.run_with_caller(move |progress, caller| {
        let mut teacher = teacher.prepare(&teacher_options, &options.queries.truncation, caller)?;
        if let Some(path) = &save_examples {
            let inputs = strings.iter().flat_map(|strings| &strings.paths);
            output::check(path, inputs.chain(&teacher_options.cache).chain(&scripts))?;
        }
        let corpus = strings.as_ref().map(|strings| &strings.loaded.corpus);
        let found = extract::extract(&mut *teacher, corpus, &options, progress)?;
        // After Ctrl-C the call has returned, and must leave no file behind.
        progress.report("saving", 0, None)?;
        if let Some(path) = &save_examples {
            output::write(path, |out| examples::write(&found.examples, out))?;
        }
        Ok(nerode_io::Model::new(found.dfa).into())
    })
}

/// The findings, and the report for people.
#[pyfunction]
fn audit(
    teacher: Given,
    spec: GivenSpec,
    mut options: Keywords<'_>,
    job: Job<'_>,
) -> Result<(Json, String)> {
    let (teacher_options, queries) = shared(&mut options)?;
    let options = AuditOptions { queries, ..options.finish()? };
    options.validate()?;
    job.run_with_caller(move |progress, caller| {
        let spec: Spec = match spec {
            GivenSpec::Text(text) => teachers::spec(&text)?,
            GivenSpec::Model(model) => teachers::spec_of("spec", &model.0)?,
        };
        let mut teacher = teacher.prepare(&teacher_options, &options.queries.truncation, caller)?;
        let found = extract::audit(&mut *teacher, &spec, &options, progress)?;
        // Only the headline names options; the rest is the teacher's own text.
        let headline = found.headline();
        Ok((Json::of(&found), found.to_string().replacen(&headline, &reword(&headline), 1)))
    })
}
