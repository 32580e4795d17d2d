//! Sequences drawn from a model.

use std::ops::Range;

use nerode::{Automaton, Pdfa, Progress, dfa, pdfa};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use rayon::prelude::*;

use crate::errors::Result;
use crate::model::Model;
use crate::work::Job;

/// Sequences of a DFA that are drawn between two reports of progress.
const BATCH: usize = 1024;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(module, sample, sample_examples)
}

/// Sequences in a row: their events' places in the alphabet, and their lengths.
#[derive(Default)]
struct Batch {
    events: Vec<u32>,
    lengths: Vec<usize>,
}

/// Lists of events. `observed` is for a probabilistic model, and `max_length` for a DFA.
#[pyfunction]
fn sample<'py>(
    py: Python<'py>,
    model: Model,
    count: u64,
    seed: u64,
    observed: bool,
    max_length: Option<usize>,
    job: Job<'_>,
) -> Result<Bound<'py, PyList>> {
    let unknown = model.pdfa().ok().map(Pdfa::unknown_name);
    let names = model.0.automaton.alphabet().names().chain(unknown.as_deref());
    let names: Vec<_> = names.map(|name| PyString::new(py, name)).collect();
    let batches = job.run(move |progress| match &model.0.automaton {
        Automaton::Pdfa(pdfa) if observed => {
            from_pdfa(&pdfa::Sampler::observed(pdfa, seed)?, count, progress)
        }
        Automaton::Pdfa(pdfa) => from_pdfa(&pdfa::Sampler::new(pdfa, seed), count, progress),
        Automaton::Dfa(dfa) => from_dfa(dfa::Sampler::new(dfa, max_length, seed)?, count, progress),
    })?;
    let sequences = PyList::empty(py);
    for Batch { events, lengths } in batches {
        py.check_signals()?;
        let mut events = events.iter().map(|&event| &names[event as usize]);
        for length in lengths {
            sequences.append(PyList::new(py, events.by_ref().take(length))?)?;
        }
    }
    Ok(sequences)
}

fn from_pdfa(
    sampler: &pdfa::Sampler<'_>,
    count: u64,
    progress: Progress<'_>,
) -> Result<Vec<Batch>> {
    let draw = |numbers: Range<u64>| {
        let mut batch = Batch::default();
        for number in numbers {
            let before = batch.events.len();
            sampler.draw(number, |event| batch.events.push(event as u32))?;
            batch.lengths.push(batch.events.len() - before);
        }
        nerode::Result::Ok(batch)
    };
    let (mut waiting, mut batches) = (sampler.batches(count).peekable(), Vec::new());
    while let Some(next) = waiting.peek() {
        progress.report("sampling", next.start, Some(count))?;
        let round: Vec<_> = waiting.by_ref().take(8 * rayon::current_num_threads()).collect();
        batches.extend(round.into_par_iter().map(draw).collect::<nerode::Result<Vec<_>>>()?);
    }
    Ok(batches)
}

fn from_dfa(
    mut sampler: dfa::Sampler<'_>,
    count: u64,
    progress: Progress<'_>,
) -> Result<Vec<Batch>> {
    let draw = |done: u64| {
        progress.report("sampling", done, Some(count))?;
        let mut batch = Batch::default();
        for symbols in sampler.by_ref().take((count - done).min(BATCH as u64) as usize) {
            batch.events.extend(symbols.iter().map(|symbol| symbol.0));
            batch.lengths.push(symbols.len());
        }
        Ok(batch)
    };
    (0..count).step_by(BATCH).map(draw).collect()
}

/// JSON Lines of next-symbol examples.
#[pyfunction]
fn sample_examples(
    model: Model,
    count: usize,
    seed: u64,
    max_length: Option<usize>,
    job: Job<'_>,
) -> Result<Vec<u8>> {
    job.run(move |progress| {
        let (mut sampler, mut lines) =
            (dfa::Sampler::new(model.dfa()?, max_length, seed)?, Vec::new());
        for done in (0..count).step_by(BATCH) {
            progress.report("sampling", done as u64, Some(count as u64))?;
            let examples = sampler.examples(BATCH.min(count - done));
            nerode_io::examples::write(&examples, &mut lines).map_err(PyErr::from)?;
        }
        Ok(lines)
    })
}
