//! Judging sequences by a DFA.

use super::Events;
use super::finding::{Cause, Expected, Verdict};
use crate::{Alphabet, Dfa, StateId, Symbol};

/// The most allowed events that a finding lists.
const MOST_ALLOWED: usize = 100;

pub(super) struct Judge<'a> {
    pub dfa: &'a Dfa,
    /// By state: whether acceptance can still be reached.
    live: Vec<bool>,
    running: bool,
}

impl<'a> Judge<'a> {
    pub fn new(dfa: &'a Dfa, running: bool) -> Self {
        Self {
            dfa,
            live: dfa.distances_to_acceptance().iter().map(Option::is_some).collect(),
            running,
        }
    }

    /// `names` is the alphabet that the events came with.
    pub fn verdict(&self, events: Events<'_>, names: &Alphabet) -> Option<Verdict> {
        let mut state = StateId::START;
        for (at, event) in events.iter().enumerate() {
            let fault = match event {
                None if self.dfa.provenance.over_characters => {
                    let symbol = |character: char| {
                        self.dfa.alphabet().get(character.encode_utf8(&mut [0; 4]))
                    };
                    let mut characters = names.name(events.symbols[at]).chars();
                    characters
                        .any(|character| !self.advance(&mut state, symbol(character)))
                        .then_some(Cause::Forbidden)
                }
                None => Some(Cause::Unknown),
                _ => (!self.advance(&mut state, event)).then_some(Cause::Forbidden),
            };
            if let Some(cause) = fault {
                return Some(Verdict { at, state, cause });
            }
        }
        let fine = self.running || self.dfa.state(state).accepting;
        (!fine).then_some(Verdict { at: events.len(), state, cause: Cause::EarlyEnd })
    }

    /// Moves `state` on, if the event is allowed there.
    #[inline]
    fn advance(&self, state: &mut StateId, event: Option<Symbol>) -> bool {
        let target = event.and_then(|symbol| self.dfa.step(*state, symbol));
        target
            .filter(|target| self.live[target.index()])
            .inspect(|&target| *state = target)
            .is_some()
    }

    /// The end if it is allowed in `state`, then the allowed events.
    pub fn allowed(&self, state: StateId) -> Vec<Expected> {
        let state = self.dfa.state(state);
        let edges = state.edges.iter().filter(|edge| self.live[edge.target.index()]);
        let events = edges.map(|edge| Some(self.dfa.alphabet().name(edge.symbol).into()));
        let allowed = state.accepting.then_some(None).into_iter().chain(events);
        allowed.take(MOST_ALLOWED).map(|event| Expected { event, probability: None }).collect()
    }
}
