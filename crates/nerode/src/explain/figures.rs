//! The figures that a report shows about states and cases.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::num::Wrapping;

use foldhash::quality::FixedState;
use rayon::prelude::*;

use super::flow::{Flow, share};
use super::likeliest::Path;
use crate::sequences::Variants;
use crate::{Alphabet, Automaton, Corpus, Pdfa, Progress, Result, StateId, Symbol};

/// An [`Excerpt`] begins at a multiple of this many events, and is at most twice as long.
const STRIDE: usize = 50;
/// Sequences walked between two reports of progress.
const BLOCK: usize = 1 << 15;

/// The `most` commonest sequences of a corpus, and the alphabet of their symbols.
pub fn commonest(corpus: &Corpus, most: usize) -> (Vec<Path>, Alphabet) {
    let variants = Variants::new(corpus);
    let mut ranked: Vec<usize> = (0..variants.len()).collect();
    ranked.sort_by_key(|&index| (Reverse(variants.copies(index)), variants.events(index).len()));
    let path = |index| Path {
        symbols: variants.events(index).collect(),
        share: share(variants.copies(index).into(), corpus.len() as u64),
    };
    (ranked.into_iter().take(most).map(path).collect(), variants.alphabet().clone())
}

/// The states in which sequences end, the commonest first. In a DFA, those that accept.
pub fn endings(flow: &Flow<'_>) -> Vec<StateId> {
    let mut states: Vec<_> = flow.states().filter(|&state| flow.ends(state) > 0).collect();
    states.sort_by_key(|&state| Reverse(flow.ends(state)));
    states
}

/// Up to `most` short sequences that a DFA rejects: in turn, one that stops too early and one
/// whose last symbol is not allowed.
pub fn rejected(flow: &Flow<'_>, most: usize) -> Vec<Vec<Symbol>> {
    let route = |state| flow.route(state).into_iter().map(|step| step.symbol);
    let near_misses = flow.reached().iter().flat_map(|&state| {
        let early = (flow.ends(state) == 0).then(|| route(state).collect());
        let forbidden =
            flow.alphabet().symbols().find(|&symbol| flow.step(state, symbol).is_none());
        early.into_iter().chain(forbidden.map(|symbol| route(state).chain([symbol]).collect()))
    });
    near_misses.take(most).collect()
}

/// Whether a model's counts are those of `corpus`: it took each transition as often.
pub fn is_training_data(pdfa: &Pdfa, corpus: &Corpus) -> bool {
    if (corpus.len() as u64, corpus.events() as u64) != (pdfa.sequences(), pdfa.events()) {
        return false;
    }
    let known = corpus.alphabet().translation(pdfa.alphabet());
    // Sums of mixed numbers are compared, which needs no table of counts.
    let mark =
        |state: StateId, symbol: Option<Symbol>| FixedState::default().hash_one((state, symbol));
    let of_sequence = |index| {
        let (mut state, mut sum) = (StateId::START, Wrapping(0));
        for symbol in corpus.sequence(index).iter().map(|symbol| known[symbol.index()]) {
            sum += mark(state, symbol);
            state = pdfa.step(state, symbol);
        }
        sum
    };
    let counted = pdfa.states().iter().enumerate().flat_map(|(id, state)| {
        let edges = state.edges.iter();
        edges.map(move |edge| {
            Wrapping(mark(StateId::new(id), Some(edge.symbol)).wrapping_mul(edge.count))
        })
    });
    (0..corpus.len()).into_par_iter().map(of_sequence).sum::<Wrapping<u64>>() == counted.sum()
}

/// The corpus with an event for each character, if that is how the model reads it.
pub fn as_read<'a>(automaton: &Automaton, corpus: &'a Corpus) -> Cow<'a, Corpus> {
    if !matches!(automaton, Automaton::Dfa(dfa) if dfa.provenance.over_characters) {
        return Cow::Borrowed(corpus);
    }
    let characters = |symbol: &Symbol| corpus.alphabet().name(*symbol).split_inclusive(|_| true);
    let spelled: Corpus =
        corpus.sequences().map(|symbols| symbols.iter().flat_map(characters)).collect();
    let (alphabet, symbols, ends, _) = spelled.into_parts();
    Cow::Owned(Corpus::from_parts(alphabet, symbols, ends, corpus.ids().cloned()))
}

/// `from` and the state after each event, as far as a DFA allows them. `None` is an unknown event.
pub fn walk(
    automaton: &Automaton,
    from: StateId,
    events: impl Iterator<Item = Option<Symbol>>,
) -> impl Iterator<Item = StateId> {
    let later = events.scan(from, move |state, event| {
        *state = match automaton {
            Automaton::Pdfa(pdfa) => pdfa.step(*state, event),
            Automaton::Dfa(dfa) => dfa.step(*state, event?)?,
        };
        Some(*state)
    });
    std::iter::once(from).chain(later)
}

/// A stretch of one sequence of a corpus that is short enough to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Excerpt {
    /// The sequence's index.
    pub sequence: usize,
    /// The number of events before the stretch.
    pub offset: usize,
    /// The state after those events.
    pub from: StateId,
}

impl Excerpt {
    /// The most events in an excerpt.
    pub const LENGTH: usize = 2 * STRIDE;

    /// The stretch of a sequence that holds the event at the 0-based `position`.
    pub fn around(
        automaton: &Automaton,
        corpus: &Corpus,
        sequence: usize,
        position: usize,
    ) -> Self {
        let offset = position.saturating_sub(STRIDE / 2) / STRIDE * STRIDE;
        let before = corpus.sequence(sequence)[..offset].iter();
        let events = before.map(|&symbol| automaton.alphabet().get(corpus.alphabet().name(symbol)));
        let from = walk(automaton, StateId::START, events).last().unwrap_or_default();
        Self { sequence, offset, from }
    }
}

/// By state: where the first `most` sequences that reach it do so.
pub fn examples(
    automaton: &Automaton,
    corpus: &Corpus,
    most: usize,
    progress: Progress<'_>,
) -> Result<Vec<Vec<Excerpt>>> {
    let states = match automaton {
        Automaton::Pdfa(pdfa) => pdfa.states().len(),
        Automaton::Dfa(dfa) => dfa.states().len(),
    };
    let known = corpus.alphabet().translation(automaton.alphabet());
    let mut examples: Vec<Vec<Excerpt>> = vec![Vec::new(); states];
    let mut wanted = states * most;
    for (sequence, symbols) in corpus.sequences().enumerate() {
        if wanted == 0 {
            break;
        }
        if sequence.is_multiple_of(BLOCK) {
            progress.report("finding examples", sequence as u64, Some(corpus.len() as u64))?;
        }
        let mut excerpt = Excerpt { sequence, offset: 0, from: StateId::START };
        let events = symbols.iter().map(|symbol| known[symbol.index()]);
        for (offset, state) in walk(automaton, StateId::START, events).enumerate() {
            let found = &mut examples[state.index()];
            if found.len() < most && found.last().is_none_or(|last| last.sequence != sequence) {
                found.push(excerpt);
                wanted -= 1;
            }
            if offset.is_multiple_of(STRIDE) {
                excerpt = Excerpt { sequence, offset, from: state };
            }
        }
    }
    Ok(examples)
}
