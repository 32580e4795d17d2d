//! What the page's script needs to know of the model, as JSON. `assets/model.js` has its types.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nerode::explain::figures::examples;
use nerode::explain::flow::Flow;
use nerode::pdfa::Fallbacks;
use nerode::{Automaton, Progress, StateId, Symbol};
use serde::Serialize;

use super::Subject;
use super::traces::{Trace, Traces};
use crate::Result;
use crate::drawing::markup::visible;

/// Past this many steps in all, the states with the most leave out their rarest.
const MOST_STEPS: usize = 300_000;
/// Steps into a state that it lists.
const ENTRIES: usize = 5;
/// Example cases for a state, and how many of the busiest states have some.
const CASES: usize = 3;
const STATES_WITH_CASES: usize = 2_000;

#[derive(Serialize)]
struct Tables<'a> {
    counted: bool,
    /// The model's events, then the unknown events of the traces.
    events: Vec<String>,
    known: usize,
    /// Where a step that was never seen leads. In a DFA, nowhere.
    fallbacks: Option<Fallbacks<'a>>,
    /// By state: its group, if the page has an outline.
    groups: &'a [StateId],
    states: Vec<State>,
    traces: Vec<Trace>,
}

#[derive(Serialize)]
struct State {
    name: String,
    visits: u64,
    ends: u64,
    /// The symbol, target and count of each, the busiest first. A guess has a count of 0.
    steps: Vec<(Symbol, StateId, u64)>,
    omitted: usize,
    /// The source, symbol and count of the busiest steps in.
    entries: Vec<(StateId, Symbol, u64)>,
    /// The source and symbol of the usual step in.
    arrival: Option<(StateId, Symbol)>,
    /// Indexes into the traces.
    cases: Vec<usize>,
}

/// The tables, safe to stand in a `<script>` element.
pub(super) fn json(
    subject: &Subject<'_>,
    groups: &[StateId],
    mut traces: Traces<'_>,
    progress: Progress<'_>,
) -> Result<String> {
    let flow = subject.flow;
    let (kept, entries) = (steps_kept(flow), flow.entries());
    let cases = cases(subject, &mut traces, progress)?;
    let state = |(id, cases): (StateId, Vec<usize>)| {
        let steps = flow.steps(id).iter();
        let mut steps: Vec<_> =
            steps.map(|s| (s.symbol, s.target, if s.guessed { 0 } else { s.count })).collect();
        steps.sort_by_key(|step| Reverse(step.2));
        steps.truncate(kept);
        let entering = entries[id.index()].iter().take(ENTRIES);
        State {
            name: subject.atlas.names[id.index()].to_string(),
            visits: flow.visits(id),
            ends: flow.ends(id),
            omitted: flow.steps(id).len() - steps.len(),
            steps,
            entries: entering.map(|step| (step.source, step.symbol, step.count)).collect(),
            arrival: flow.arrival(id).map(|step| (step.source, step.symbol)),
            cases,
        }
    };
    let tables = Tables {
        counted: flow.is_counted(),
        events: flow.alphabet().names().chain(traces.unknown.names()).map(visible).collect(),
        known: flow.alphabet().len(),
        fallbacks: match subject.automaton {
            Automaton::Pdfa(pdfa) => Some(pdfa.fallbacks()),
            Automaton::Dfa(_) => None,
        },
        groups,
        states: flow.states().zip(cases).map(state).collect(),
        traces: traces.list,
    };
    let json = serde_json::to_string(&tables).expect("tables of strings and integers");
    Ok(json.replace('<', "\\u003c"))
}

/// The most steps that any one state keeps.
fn steps_kept(flow: &Flow<'_>) -> usize {
    let total = |kept: usize| flow.states().map(|s| flow.steps(s).len().min(kept)).sum::<usize>();
    let halvings = std::iter::successors(Some(flow.alphabet().len()), |kept| Some(kept / 2));
    halvings.take_while(|&kept| kept > 0).find(|&kept| total(kept) <= MOST_STEPS).unwrap_or(1)
}

/// By state: its example cases, which are added to `traces`.
fn cases(
    subject: &Subject<'_>,
    traces: &mut Traces<'_>,
    progress: Progress<'_>,
) -> Result<Vec<Vec<usize>>> {
    let mut cases = vec![Vec::new(); subject.flow.states().len()];
    let Some(data) = subject.data else { return Ok(cases) };
    let examples = examples(subject.automaton, data.corpus, CASES, progress)?;
    let mut busiest: Vec<_> = subject.flow.states().collect();
    busiest.sort_by_key(|&state| Reverse(subject.flow.visits(state)));
    let mut numbers = BTreeMap::new();
    for state in busiest.into_iter().take(STATES_WITH_CASES) {
        let number =
            |&excerpt| *numbers.entry(excerpt).or_insert_with(|| traces.case(data.corpus, excerpt));
        cases[state.index()] = examples[state.index()].iter().map(number).collect();
    }
    Ok(cases)
}
