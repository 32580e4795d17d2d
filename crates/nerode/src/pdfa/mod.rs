//! Probabilistic deterministic finite automata: distributions over sequences.

mod distinguishability;
mod evaluation;
mod fallbacks;
pub(crate) mod pair_index;
mod prediction;
mod prior;
mod recovery;
mod sampler;
mod scoring;
mod smoothing;
mod summary;
mod visits;
mod walker;

use serde::{Deserialize, Serialize};

use crate::check::Calibration;
use crate::learn::pdfa::Training;
use crate::{Alphabet, Error, Result, StateId, Symbol};
pub use distinguishability::{Distinguishability, Norm};
pub use evaluation::Evaluation;
pub use fallbacks::Fallbacks;
use pair_index::PairIndex;
pub use prediction::{PredictedEvent, Prediction};
use prior::Prior;
pub(crate) use prior::vote;
use recovery::Recovery;
pub(crate) use recovery::commonest;
pub use sampler::Sampler;
use smoothing::Weights;
pub(crate) use smoothing::round;
pub use smoothing::{Estimator, Smoothing};
pub use summary::Summary;
pub(crate) use walker::Walker;

/// A step that the training data took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The event.
    pub symbol: Symbol,
    /// Where it leads.
    pub target: StateId,
    /// How often it was taken, at least once.
    pub count: u64,
}

/// A state of a [`Pdfa`], with what the training data did there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// The observed steps, sorted by symbol.
    pub edges: Vec<Edge>,
    /// How many sequences ended here.
    pub ends: u64,
}

impl State {
    /// How often the training data was here.
    pub fn visits(&self) -> u64 {
        self.ends + self.edges.iter().map(|edge| edge.count).sum::<u64>()
    }

    /// The observed step on `symbol`, if any.
    pub fn edge(&self, symbol: Symbol) -> Option<&Edge> {
        self.edges
            .binary_search_by_key(&symbol, |edge| edge.symbol)
            .ok()
            .map(|index| &self.edges[index])
    }

    /// The outcomes seen and their counts. The end is numbered `symbols`.
    fn outcomes(&self, symbols: usize) -> impl Iterator<Item = (u32, u64)> {
        let end = (self.ends > 0).then_some((symbols as u32, self.ends));
        self.edges.iter().map(|edge| (edge.symbol.0, edge.count)).chain(end)
    }
}

/// What can come next in a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Next {
    /// An event of the model's alphabet.
    Event(Symbol),
    /// The end of the sequence.
    End,
    /// Any event outside the alphabet. They all share one probability.
    Unknown,
}

impl From<Option<Symbol>> for Next {
    fn from(event: Option<Symbol>) -> Self {
        event.map_or(Self::Unknown, Self::Event)
    }
}

/// A probabilistic deterministic automaton that starts in [`StateId::START`].
///
/// It is one proper distribution: every sequence has a positive probability, and they sum to one.
/// A step that the training data never took leads where its last two events usually lead, and an
/// unknown event leads where one-off events did, or else nowhere, so scoring recovers after either.
#[derive(Clone, Debug)]
pub struct Pdfa {
    alphabet: Alphabet,
    states: Vec<State>,
    smoothing: Smoothing,
    prior: Prior,
    weights: Vec<Weights>,
    /// From a state and an outcome seen there to a place in `observed`.
    index: PairIndex,
    observed: Vec<Observed>,
    recovery: Recovery,
    /// How the model was learned, if it was.
    pub training: Option<Training>,
    /// What [`check`](crate::check) treats as normal.
    pub calibration: Calibration,
}

#[derive(Clone, Copy, Debug)]
struct Observed {
    target: StateId,
    probability: f64,
    log_prob: f64,
}

impl Pdfa {
    /// Checks that the parts fit together, and derives the probabilities from the counts.
    pub fn new(alphabet: Alphabet, states: Vec<State>, smoothing: Smoothing) -> Result<Self> {
        validate(&alphabet, &states)?;
        let symbols = alphabet.len();
        smoothing.validate(symbols, states.len())?;
        let weights = |(id, state): (usize, &State)| {
            smoothing.weights(
                StateId::new(id),
                state.visits(),
                state.outcomes(symbols).count(),
                symbols + 2,
            )
        };
        let weights: Vec<Weights> = states.iter().enumerate().map(weights).collect();
        let prior = Prior::new(symbols, &states);
        let steps = states.iter().map(|state| state.edges.len() + 1).sum();
        let mut index = PairIndex::with_capacity(symbols + 2, steps);
        let mut observed = Vec::with_capacity(steps);
        for (id, state) in states.iter().enumerate() {
            let targets = state.edges.iter().map(|edge| edge.target).chain([StateId::START]);
            for ((outcome, count), target) in state.outcomes(symbols).zip(targets) {
                let prior =
                    prior.terms(StateId::new(id), outcome, 0).probability(smoothing.spread());
                let probability = weights[id].probability(count, prior);
                index.insert(id as u32, outcome, observed.len() as u32);
                observed.push(Observed { target, probability, log_prob: probability.ln() });
            }
        }
        let recovery = Recovery::new(symbols, &states, prior.main_contexts(), &smoothing);
        Ok(Self {
            alphabet,
            states,
            smoothing,
            prior,
            weights,
            index,
            observed,
            recovery,
            training: None,
            calibration: Calibration::default(),
        })
    }

    /// The events that the model knows.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The states, by [`StateId`]. A [ground state](Smoothing::ground) is among them.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// One state.
    pub fn state(&self, state: StateId) -> &State {
        &self.states[state.index()]
    }

    /// The size that is reported: the number of states without a ground state.
    pub fn learned_states(&self) -> usize {
        self.states.len() - usize::from(self.smoothing.ground.is_some())
    }

    /// The number of sequences counted.
    pub fn sequences(&self) -> u64 {
        self.states.iter().map(|state| state.ends).sum()
    }

    /// The number of events counted, without the ends.
    pub fn events(&self) -> u64 {
        self.states.iter().map(State::visits).sum::<u64>() - self.sequences()
    }

    /// How counts become probabilities.
    pub fn smoothing(&self) -> &Smoothing {
        &self.smoothing
    }

    /// The state after an event, which is `None` if it is unknown.
    #[inline]
    pub fn step(&self, state: StateId, event: Option<Symbol>) -> StateId {
        let Some(symbol) = event else { return self.recovery.after_unknown[state.index()] };
        match self.place(state, Next::Event(symbol)) {
            Some(place) => self.observed[place].target,
            None => self.recovery.target(state, symbol),
        }
    }

    /// The state that `symbol` most often enters, if it was counted at all.
    pub(crate) fn most_entered(&self, symbol: Symbol) -> Option<StateId> {
        self.recovery.by_symbol[symbol.index()]
    }

    /// The state after the named events.
    pub fn state_after(&self, events: impl IntoIterator<Item: AsRef<str>>) -> StateId {
        events.into_iter().fold(StateId::START, |state, event| {
            self.step(state, self.alphabet.get(event.as_ref()))
        })
    }

    /// The number of an observed step. They run through the states: each one's edges, then its end.
    #[inline(always)]
    pub(crate) fn place(&self, state: StateId, next: Next) -> Option<usize> {
        self.index.get(state.0, self.outcome(next)).map(|place| place as usize)
    }

    /// The smoothed probability of `next` in `state`.
    pub fn probability(&self, state: StateId, next: Next) -> f64 {
        match self.place(state, next) {
            Some(place) => self.observed[place].probability,
            None => self.unobserved_probability(state, self.outcome(next)),
        }
    }

    /// What `outcome` gets in `state` from the smoothing alone.
    fn unobserved_probability(&self, state: StateId, outcome: u32) -> f64 {
        self.weights[state.index()].probability(
            0,
            self.prior.terms(state, outcome, 0).probability(self.smoothing.spread()),
        )
    }

    /// The natural logarithm of [`Pdfa::probability`], and the state after `next`.
    #[inline]
    pub fn take(&self, state: StateId, next: Next) -> (f64, StateId) {
        if let Some(place) = self.place(state, next) {
            return (self.observed[place].log_prob, self.observed[place].target);
        }
        let after = match next {
            Next::Event(symbol) => self.recovery.target(state, symbol),
            Next::End => StateId::START,
            Next::Unknown => self.step(state, None),
        };
        (self.unobserved_probability(state, self.outcome(next)).ln(), after)
    }

    #[inline]
    fn outcome(&self, next: Next) -> u32 {
        match next {
            Next::Event(symbol) => symbol.0,
            Next::End => self.alphabet.len() as u32,
            Next::Unknown => self.alphabet.len() as u32 + 1,
        }
    }

    /// Everything that can come next in `state`, with its probability: the events in the
    /// alphabet's order, then the end, then the unknown event.
    pub fn distribution(&self, state: StateId) -> impl Iterator<Item = (Next, f64)> {
        let outcomes = self.alphabet.symbols().map(Next::Event).chain([Next::End, Next::Unknown]);
        outcomes.zip(self.row(state))
    }

    /// The probabilities of [`Pdfa::distribution`], by outcome.
    fn row(&self, state: StateId) -> Vec<f64> {
        let weights = self.weights[state.index()];
        let mut row = self.prior.mixture([(state, weights.lent)], self.smoothing.spread());
        row.iter_mut().for_each(|probability| *probability += weights.floor);
        for (outcome, observed) in self.observed_in(state) {
            row[outcome as usize] = observed.probability;
        }
        row
    }

    /// The outcomes seen in `state`.
    fn observed_in(&self, state: StateId) -> impl Iterator<Item = (u32, &Observed)> {
        let mut outcomes =
            self.state(state).outcomes(self.alphabet.len()).map(|(outcome, _)| outcome).peekable();
        let first =
            outcomes.peek().and_then(|&outcome| self.index.get(state.0, outcome)).unwrap_or(0);
        outcomes.zip(&self.observed[first as usize..])
    }

    /// The name under which an unknown event is shown and sampled. It is not in the alphabet.
    pub fn unknown_name(&self) -> String {
        let mut name = String::from("<unknown>");
        while self.alphabet.get(&name).is_some() {
            name = format!("<{name}>");
        }
        name
    }
}

/// The counts added up by key, in the keys' order.
pub(crate) fn summed<Key: Ord + Copy>(mut counts: Vec<(Key, u64)>) -> Vec<(Key, u64)> {
    counts.sort_unstable_by_key(|&(key, _)| key);
    counts.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        kept.1 += if same { later.1 } else { 0 };
        same
    });
    counts
}

fn validate(alphabet: &Alphabet, states: &[State]) -> Result<()> {
    let invalid = |problem: String| Err(Error::InvalidModel(problem));
    if states.is_empty() {
        return invalid("it has no state".into());
    }
    let mut total = 0u128;
    for (id, state) in states.iter().enumerate() {
        if !state.edges.is_sorted_by(|a, b| a.symbol < b.symbol) {
            return invalid(format!(
                "state {id} has edges that repeat an event or are out of order"
            ));
        }
        for edge in &state.edges {
            if edge.symbol.index() >= alphabet.len() || edge.target.index() >= states.len() {
                return invalid(format!(
                    "state {id} has an edge to a state or on an event that does not exist"
                ));
            }
            if edge.count == 0 {
                return invalid(format!("state {id} has an edge with a count of 0"));
            }
            total += u128::from(edge.count);
        }
        total += u128::from(state.ends);
    }
    // Beyond this, counts are no longer exact as floating-point numbers.
    if total > 1 << 53 {
        return invalid("its counts add up to more than 2^53".into());
    }
    Ok(())
}
