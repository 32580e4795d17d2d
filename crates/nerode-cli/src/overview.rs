//! What a person wants to know first about a probabilistic automaton.

use std::cmp::Reverse;
use std::io::{self, Write};

use nerode::Pdfa;
use nerode::explain::flow;
use nerode::explain::names::{event_label, pdfa_state_names};
use nerode::learn::pdfa::{Fit, Guarantee, Training};
use nerode::pdfa::State;
use unicode_width::UnicodeWidthStr;

use crate::text;

const STATES_SHOWN: usize = 12;
const OUTCOMES_SHOWN: usize = 4;
/// The columns of a line, and the most of them for a state's name.
const LINE: usize = 100;
const WIDEST_NAME: usize = 36;

pub fn data(pdfa: &Pdfa) -> String {
    let (sequences, events) =
        (text::counted(pdfa.sequences(), "sequence"), text::counted(pdfa.events(), "event"));
    format!("{sequences}, {events}, {} distinct", text::count(pdfa.alphabet().len()))
}

pub fn size(pdfa: &Pdfa) -> String {
    let transitions = pdfa.states().iter().map(|state| state.edges.len() as u64).sum();
    let size = format!(
        "{}, {}",
        text::counted(pdfa.learned_states() as u64, "state"),
        text::counted(transitions, "transition")
    );
    match pdfa.smoothing().ground {
        Some(ground) => format!(
            "{size}, and a ground state that takes {} of the steps",
            share(pdfa, pdfa.state(ground))
        ),
        None => size,
    }
}

/// The fit, and any guarantee.
pub fn training(training: &Training) -> impl Iterator<Item = (&'static str, String)> {
    let guarantee = training.guarantee.as_ref().map(|terms| ("Guarantee", guarantee(terms)));
    [("Fit", fit(&training.fit))].into_iter().chain(guarantee)
}

fn fit(fit: &Fit) -> String {
    format!(
        "{:.3} bits per event; a first-order Markov chain needs {:.3} ({} estimate)",
        fit.bits_per_event, fit.chain_bits_per_event, fit.estimate
    )
}

fn guarantee(guarantee: &Guarantee) -> String {
    let Guarantee { state_bound, mu, length_bound, min_suffixes, sample_size, met } = guarantee;
    let verdict = if *met { "met" } else { "not met" };
    format!(
        "{verdict}: it needs {sample_size:.1e} sequences for n = {state_bound}, μ = {mu}, L = {length_bound:.1}. \
         Steps with under {} suffixes went to the ground state (see --min-suffixes)",
        text::count(*min_suffixes)
    )
}

/// The busiest states, each with the history that leads to it and what comes next.
pub fn busiest_states(out: &mut dyn Write, pdfa: &Pdfa) -> io::Result<()> {
    let names = pdfa_state_names(pdfa);
    let mut states: Vec<(&State, &String)> = pdfa.states().iter().zip(&names).collect();
    states.sort_by_cached_key(|(state, _)| Reverse(state.visits()));
    match states.len() {
        ..=STATES_SHOWN => writeln!(out, "\nStates, busiest first:")?,
        all => writeln!(out, "\nThe {STATES_SHOWN} busiest of {} states:", text::count(all))?,
    }
    states.truncate(STATES_SHOWN);
    // Long names get lines of their own, so that what comes next has room.
    let widest = states.iter().map(|(_, name)| name.width()).max();
    let width = widest.filter(|&widest| widest <= WIDEST_NAME).unwrap_or(0).max("after".len());
    let indent = "  traffic  ".len() + width + 2;
    writeln!(out, "  traffic  {:width$}  comes", "after")?;
    states.into_iter().try_for_each(|(state, name)| {
        let gap = match width.checked_sub(name.width()) {
            Some(spare) => " ".repeat(spare + 2),
            None => format!("\n{:indent$}", ""),
        };
        writeln!(
            out,
            "{:>9}  {name}{gap}{}",
            share(pdfa, state),
            outcomes(pdfa, state, LINE - indent)
        )
    })
}

fn share(pdfa: &Pdfa, state: &State) -> String {
    text::percent(flow::share(state.visits(), pdfa.events() + pdfa.sequences()))
}

/// The commonest outcomes: as many as fit in `room`, and two at least.
fn outcomes(pdfa: &Pdfa, state: &State, room: usize) -> String {
    let events = state.edges.iter().map(|edge| (Some(edge.symbol), edge.count));
    let mut outcomes: Vec<_> =
        events.chain([(None, state.ends)]).filter(|&(_, count)| count > 0).collect();
    outcomes.sort_by_key(|&(_, count)| Reverse(count));
    // `5 74%` would read as one number.
    let has_numbers = pdfa.alphabet().names().any(|name| name.parse::<u64>().is_ok());
    let words = |&(event, count): &(Option<_>, u64)| {
        let label =
            event.map_or("(end)".into(), |symbol| event_label(pdfa.alphabet().name(symbol)));
        let share = text::percent(flow::share(count, state.visits()));
        format!("{label}{} {share}", if has_numbers { ":" } else { "" })
    };
    let line = |shown: usize| {
        let more = (outcomes.len() > shown).then(|| "…".into());
        outcomes.iter().take(shown).map(words).chain(more).collect::<Vec<_>>().join(", ")
    };
    (3..=OUTCOMES_SHOWN)
        .rev()
        .map(line)
        .find(|line| line.width() <= room)
        .unwrap_or_else(|| line(2))
}
