//! What a model looks like: facts, tables, differences, exports and the report.

use std::path::PathBuf;

use nerode::explain::flow::{Flow, Step};
use nerode::explain::names::state_names;
use nerode::pdfa::Next;
use nerode::{Automaton, StateId};
use nerode_io::export::ExportFormat;
use nerode_io::output;
use nerode_io::page::{self, PageOptions};
use pyo3::prelude::*;

use crate::data::Data;
use crate::errors::Result;
use crate::json::Json;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::table::{Table, booleans, floats, integers, texts};
use crate::work::Job;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(module, info, state_table, transition_table, diff, export, report)
}

#[pyfunction]
fn info(model: Model, job: Job<'_>) -> Result<Json> {
    job.run(move |_| {
        Ok(match &model.0.automaton {
            Automaton::Pdfa(pdfa) => Json::of(&pdfa.summary()),
            Automaton::Dfa(dfa) => Json::of(&dfa.summary()),
        })
    })
}

#[pyfunction]
fn state_table(model: Model, job: Job<'_>) -> Result<Table> {
    job.run(move |_| {
        let names = state_names(&model.0.automaton);
        let mut columns = vec![("state", integers(0..names.len())), ("name", texts(names.iter()))];
        match &model.0.automaton {
            Automaton::Pdfa(pdfa) => {
                let end = |state| pdfa.probability(StateId::new(state), Next::End);
                columns.extend([
                    ("visits", integers(pdfa.states().iter().map(|state| state.visits()))),
                    ("ends", integers(pdfa.states().iter().map(|state| state.ends))),
                    ("end_probability", floats((0..names.len()).map(end))),
                ]);
            }
            Automaton::Dfa(dfa) => {
                columns.push((
                    "accepting",
                    booleans(dfa.states().iter().map(|state| state.accepting)),
                ));
            }
        }
        Ok(Table::new(columns))
    })
}

#[pyfunction]
fn transition_table(model: Model, job: Job<'_>) -> Result<Table> {
    job.run(move |_| {
        let flow = Flow::new(&model.0.automaton);
        let steps = || flow.all_steps().iter();
        let mut columns = vec![
            ("source", integers(steps().map(|step| step.source.index()))),
            ("event", texts(steps().map(|step| flow.alphabet().name(step.symbol)))),
            ("target", integers(steps().map(|step| step.target.index()))),
        ];
        match &model.0.automaton {
            Automaton::Pdfa(pdfa) => {
                let probability =
                    |step: &Step| pdfa.probability(step.source, Next::Event(step.symbol));
                columns.push(("count", integers(steps().map(|step| step.count))));
                columns.push(("probability", floats(steps().map(probability))));
            }
            Automaton::Dfa(_) => {
                columns.push(("guessed", booleans(steps().map(|step| step.guessed))))
            }
        }
        Ok(Table::new(columns))
    })
}

/// Whether the models differ, how, and the same in words.
#[pyfunction]
fn diff(first: Model, second: Model, job: Job<'_>) -> Result<(bool, Json, String)> {
    job.run(move |progress| {
        let comparison = first.0.automaton.compare(&second.0.automaton, progress)?;
        Ok((
            comparison.differs(),
            Json::of(&comparison),
            comparison.text("the first", "the second"),
        ))
    })
}

#[pyfunction]
fn export(
    model: Model,
    path: Option<PathBuf>,
    mut options: Keywords<'_>,
    job: Job<'_>,
) -> Result<String> {
    #[derive(serde::Deserialize)]
    struct Format {
        to: Option<ExportFormat>,
    }
    let (Format { to }, options) = (options.take()?, options.finish()?);
    let to = ExportFormat::choose(to, path.as_deref())?;
    let exported = job.run(move |_| Ok(nerode_io::export::export(&model.0, to, &options)?))?;
    path.map(|path| exported.save(&path)).transpose()?;
    exported.notes.iter().try_for_each(|note| job.note(note))?;
    Ok(exported.text)
}

#[pyfunction]
fn report(
    model: Model,
    data: Option<Data>,
    path: PathBuf,
    mut options: Keywords<'_>,
    job: Job<'_>,
) -> Result<()> {
    let options = PageOptions { check: options.take()?, ..options.finish()? };
    output::check(&path, data.iter().flat_map(|data| &data.paths))?;
    let html = job.run(move |progress| {
        let data = data.as_ref().map(|data| page::Data::new(&data.loaded.corpus, &data.paths));
        Ok(page::html(&model.0.automaton, data.as_ref(), &options, progress)?)
    })?;
    Ok(output::write(&path, |out| out.write_all(html.as_bytes()))?)
}
