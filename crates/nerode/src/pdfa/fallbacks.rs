//! Where the steps lead that the training data never took, as tables for a walker outside Rust.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::Serialize;

use super::Pdfa;
use crate::{StateId, Symbol};

/// What [`Pdfa::step`] does where a state has no edge. The first table that has an answer holds.
#[derive(Clone, Debug, Serialize)]
pub struct Fallbacks<'a> {
    /// Lists of events with their targets, and by state, the index of the list that it follows.
    exceptions: (Vec<Vec<(Symbol, StateId)>>, Vec<usize>),
    by_symbol: &'a [Option<StateId>],
    by_state: &'a [StateId],
}

impl Pdfa {
    /// The targets of unobserved steps.
    pub fn fallbacks(&self) -> Fallbacks<'_> {
        let recovery = &self.recovery;
        let mut lists = IndexSet::<Vec<_>, RandomState>::default();
        let list = |state| {
            let exception = |&symbol| (symbol, recovery.target(state, symbol));
            lists.insert_full(recovery.exceptions(state).map(exception).collect()).0
        };
        let followed = (0..self.states.len()).map(StateId::new).map(list).collect();
        Fallbacks {
            exceptions: (lists.into_iter().collect(), followed),
            by_symbol: &recovery.by_symbol,
            by_state: &recovery.after_unknown,
        }
    }
}
