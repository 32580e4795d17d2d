//! Either kind of model as one weighted graph, so that names, figures and drawings are written once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Alphabet, Automaton, Dfa, Pdfa, StateId, Symbol};

/// An edge of a [`Flow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// Where it starts.
    pub source: StateId,
    /// The event.
    pub symbol: Symbol,
    /// Where it leads.
    pub target: StateId,
    /// How often the training data took it. In a DFA, 1.
    pub count: u64,
    /// Whether no example showed where it leads.
    pub guessed: bool,
}

/// A model's states and the traffic between them. Building one takes O(E log E) for E edges.
#[derive(Clone, Debug)]
pub struct Flow<'a> {
    alphabet: &'a Alphabet,
    counted: bool,
    steps: Vec<Step>,
    /// By state, and one more: where its steps begin.
    offsets: Vec<usize>,
    ends: Vec<u64>,
    visits: Vec<u64>,
    arrivals: Vec<Option<Step>>,
    reached: Vec<StateId>,
}

impl<'a> Flow<'a> {
    /// The flow of either kind of model.
    pub fn new(automaton: &'a Automaton) -> Self {
        match automaton {
            Automaton::Pdfa(pdfa) => Self::of_pdfa(pdfa),
            Automaton::Dfa(dfa) => Self::of_dfa(dfa),
        }
    }

    /// The training data's way through a PDFA.
    pub fn of_pdfa(pdfa: &'a Pdfa) -> Self {
        let rows = pdfa.states().iter().map(|state| {
            let edges = state.edges.iter();
            (state.ends, edges.map(|edge| (edge.symbol, edge.target, edge.count, false)))
        });
        Self::from_rows(pdfa.alphabet(), true, rows)
    }

    /// A DFA, with each edge and each accepting state counted once.
    pub fn of_dfa(dfa: &'a Dfa) -> Self {
        let rows = dfa.states().iter().map(|state| {
            let edges = state.edges.iter().map(|edge| (edge.symbol, edge.target, 1, edge.guessed));
            (u64::from(state.accepting), edges)
        });
        Self::from_rows(dfa.alphabet(), false, rows)
    }

    pub(super) fn from_rows(
        alphabet: &'a Alphabet,
        counted: bool,
        rows: impl Iterator<Item = (u64, impl Iterator<Item = (Symbol, StateId, u64, bool)>)>,
    ) -> Self {
        let mut flow = Self {
            alphabet,
            counted,
            steps: Vec::new(),
            offsets: vec![0],
            ends: Vec::new(),
            visits: Vec::new(),
            arrivals: Vec::new(),
            reached: Vec::new(),
        };
        for (index, (ends, edges)) in rows.enumerate() {
            let source = StateId::new(index);
            flow.steps.extend(edges.map(|(symbol, target, count, guessed)| Step {
                source,
                symbol,
                target,
                count,
                guessed,
            }));
            flow.offsets.push(flow.steps.len());
            flow.ends.push(ends);
            flow.visits.push(ends + flow.steps(source).iter().map(|step| step.count).sum::<u64>());
        }
        flow.grow_tree();
        flow
    }

    /// Prim's method, busiest step first. Equal steps go in turn, so a DFA is searched by breadth.
    fn grow_tree(&mut self) {
        let weight = |step: &Step| if step.guessed { 0 } else { step.count };
        let mut arrivals: Vec<Option<Step>> = vec![None; self.ends.len()];
        let mut settled = vec![false; self.ends.len()];
        let mut frontier = BinaryHeap::from([(0, Reverse(0usize), StateId::START)]);
        let (mut turn, mut reached) = (0, Vec::new());
        while let Some((_, _, state)) = frontier.pop() {
            if std::mem::replace(&mut settled[state.index()], true) {
                continue;
            }
            reached.push(state);
            for step in self.plainest_first(state).filter(|step| !settled[step.target.index()]) {
                let best = &mut arrivals[step.target.index()];
                if best.is_none_or(|best| weight(step) > weight(&best)) {
                    *best = Some(*step);
                    turn += 1;
                    frontier.push((weight(step), Reverse(turn), step.target));
                }
            }
        }
        (self.arrivals, self.reached) = (arrivals, reached);
    }

    /// The names of the events.
    pub fn alphabet(&self) -> &'a Alphabet {
        self.alphabet
    }

    /// Whether the counts are real traffic, as in a PDFA.
    pub fn is_counted(&self) -> bool {
        self.counted
    }

    /// All states, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.ends.len()).map(StateId::new)
    }

    /// The states that some steps lead to, each after the source of its [`Flow::arrival`].
    pub fn reached(&self) -> &[StateId] {
        &self.reached
    }

    /// All steps, by source and then by symbol.
    pub fn all_steps(&self) -> &[Step] {
        &self.steps
    }

    /// The steps out of `state`, by symbol.
    pub fn steps(&self, state: StateId) -> &[Step] {
        &self.steps[self.offsets[state.index()]..self.offsets[state.index() + 1]]
    }

    /// The same steps. A DFA's have no traffic to tell them apart, so letters and digits come first.
    pub(super) fn plainest_first(&self, state: StateId) -> impl Iterator<Item = &Step> {
        let is_plain = |step: &&Step| {
            self.counted || self.alphabet.name(step.symbol).starts_with(char::is_alphanumeric)
        };
        let steps = self.steps(state).iter();
        steps.clone().filter(is_plain).chain(steps.filter(move |step| !is_plain(step)))
    }

    /// The step on `symbol` out of `state`, if there is one.
    pub fn step(&self, state: StateId, symbol: Symbol) -> Option<&Step> {
        let steps = self.steps(state);
        steps.binary_search_by_key(&symbol, |step| step.symbol).ok().map(|index| &steps[index])
    }

    /// How many sequences ended in `state`. In a DFA, 1 if it accepts.
    pub fn ends(&self, state: StateId) -> u64 {
        self.ends[state.index()]
    }

    /// The counts of the steps out of `state`, and its ends.
    pub fn visits(&self, state: StateId) -> u64 {
        self.visits[state.index()]
    }

    /// By state: the steps that enter it, the busiest first.
    pub fn entries(&self) -> Vec<Vec<Step>> {
        let mut entries = vec![Vec::new(); self.ends.len()];
        for step in &self.steps {
            entries[step.target.index()].push(*step);
        }
        for steps in &mut entries {
            steps.sort_by_key(|step| Reverse(step.count));
        }
        entries
    }

    /// The usual step into `state`. Together these steps form a tree with the start as its root.
    pub fn arrival(&self, state: StateId) -> Option<Step> {
        self.arrivals[state.index()]
    }

    /// The usual way from the start to `state`: in a DFA, a shortest one that avoids guesses.
    pub fn route(&self, state: StateId) -> Vec<Step> {
        let back = std::iter::successors(self.arrival(state), |step| self.arrival(step.source));
        let mut route: Vec<Step> = back.collect();
        route.reverse();
        route
    }
}

/// One count as a share of another, and 0 if there is nothing to share.
pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}
