//! What a model says about data.

use std::ffi::CString;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Float64Array, LargeListArray, LargeStringArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use nerode::Automaton;
use nerode::check::Finding;
use nerode_io::Prefix;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::data::Data;
use crate::errors::Result;
use crate::examples::Examples;
use crate::json::Json;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::sequences::events_of;
use crate::table::{Table, booleans, floats, integers, texts};
use crate::work::Job;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(module, log_probs, score, evaluate, evaluate_dfa, check, predict, accepts)
}

/// The bytes of an array of doubles.
#[pyfunction]
fn log_probs<'py>(
    py: Python<'py>,
    model: Model,
    data: Data,
    job: Job<'_>,
) -> Result<Bound<'py, PyByteArray>> {
    let bytes: Vec<[u8; 8]> = job.run(move |_| {
        Ok(model.pdfa()?.log_probs(&data.loaded.corpus).into_iter().map(f64::to_ne_bytes).collect())
    })?;
    Ok(PyByteArray::new(py, bytes.as_flattened()))
}

#[pyfunction]
fn score(model: Model, data: Data, job: Job<'_>) -> Result<Table> {
    job.run(move |_| {
        let corpus = &data.loaded.corpus;
        let (ids, scores) = rayon::join(
            || data.ids(0..corpus.len()),
            || match &model.0.automaton {
                Automaton::Pdfa(pdfa) => ("log_prob", floats(pdfa.log_probs(corpus).into_iter())),
                Automaton::Dfa(dfa) => ("accepted", booleans(dfa.accepts_each(corpus).into_iter())),
            },
        );
        Ok(Table::new(vec![
            ("id", ids),
            ("length", integers(corpus.sequences().map(<[_]>::len))),
            scores,
        ]))
    })
}

#[pyfunction]
fn evaluate(model: Model, data: Data, job: Job<'_>) -> Result<Json> {
    job.run(move |progress| Ok(Json::of(&model.pdfa()?.evaluate(&data.loaded.corpus, progress)?)))
}

#[pyfunction]
fn evaluate_dfa(model: Model, examples: Examples, delta: f64, job: Job<'_>) -> Result<Json> {
    job.run(move |_| Ok(Json::of(&model.dfa()?.evaluate(&examples.0, delta)?)))
}

/// The findings, their summary, and its text.
#[pyfunction]
fn check(
    model: Model,
    data: Data,
    options: Keywords<'_>,
    job: Job<'_>,
) -> Result<(Table, Json, String)> {
    let options = options.finish()?;
    job.run(move |progress| {
        let report =
            nerode::check::check(&model.0.automaton, &data.loaded.corpus, &options, progress)?;
        let each = || report.findings.iter();
        let events: LargeStringArray = each().map(|finding| finding.event.as_deref()).collect();
        let table = Table::new(vec![
            ("id", data.ids(each().map(|finding| finding.index))),
            ("position", integers(each().map(|finding| finding.position))),
            ("event", Arc::new(events)),
            ("reason", texts(each().map(|finding| <&str>::from(finding.reason)))),
            ("cause", texts(each().map(|finding| &finding.cause))),
            ("expected", expectations(&report.findings)),
            ("state", integers(each().map(|finding| finding.state.index()))),
            ("index", integers(each().map(|finding| finding.index))),
        ]);
        Ok((table, Json::of(&report.summary), report.summary.to_string()))
    })
}

fn expectations(findings: &[Finding]) -> ArrayRef {
    let all = || findings.iter().flat_map(|finding| &finding.expected);
    let events: LargeStringArray = all().map(|expected| expected.event.as_deref()).collect();
    let probabilities: Float64Array = all().map(|expected| expected.probability).collect();
    let field = |name: &str, values: ArrayRef| {
        (Arc::new(Field::new(name, values.data_type().clone(), true)), values)
    };
    let items = StructArray::from(vec![
        field("event", Arc::new(events)),
        field("probability", Arc::new(probabilities)),
    ]);
    let offsets = OffsetBuffer::from_lengths(findings.iter().map(|finding| finding.expected.len()));
    let (item, items) = field("item", Arc::new(items));
    Arc::new(LargeListArray::new(item, offsets, items, None))
}

#[pyfunction]
fn predict(model: Model, prefix: &Bound<'_, PyAny>) -> PyResult<Json> {
    // The name of an event may have spaces, and is then not to be split at them.
    let known = prefix
        .extract()
        .ok()
        .filter(|&text: &&str| model.0.automaton.alphabet().get(text).is_some());
    let Prefix { events, notes } = match known {
        Some(event) => model.0.prefix([event]),
        None => model.0.prefix(events_of(prefix, &model.0)?),
    };
    let py = prefix.py();
    for note in notes {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(note)?, 2)?;
    }
    Ok(match &model.0.automaton {
        Automaton::Pdfa(pdfa) => Json::of(&pdfa.predict(&events)),
        Automaton::Dfa(dfa) => Json::of(&dfa.predict(&events)),
    })
}

#[pyfunction]
fn accepts(model: Model, sequence: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(model.dfa()?.accepts(events_of(sequence, &model.0)?))
}
