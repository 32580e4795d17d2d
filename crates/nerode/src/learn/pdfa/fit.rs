//! Estimating how a model will fit data that it has not seen.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use super::graph::{Edge, Graph};
use super::sample::Sample;
use crate::pdfa::{Next, Smoothing};
use crate::{Pdfa, StateId};

/// An estimate of the fit to unseen data, each end counted as an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// How it was estimated: `"held-out"` or `"leave-one-out"`.
    pub estimate: String,
    /// The model's bits per event.
    pub bits_per_event: f64,
    /// A first-order Markov chain's, leaving one out.
    pub chain_bits_per_event: f64,
}

impl Fit {
    /// Predicts each event from the counts of all the others. The structure has seen them all, so
    /// this flatters a model whose structure was searched hard.
    pub(super) fn leave_one_out(sample: &Sample, pdfa: &Pdfa) -> Self {
        Self {
            estimate: "leave-one-out".into(),
            bits_per_event: pdfa
                .smoothing()
                .leave_one_out_bits(pdfa.alphabet().len(), pdfa.states()),
            chain_bits_per_event: Chain::new(sample).bits(),
        }
    }
}

/// Events that `pdfa` never counted are unknown to it, though its alphabet may list them.
pub(super) fn bits_per_event(pdfa: &Pdfa, sample: &Sample) -> f64 {
    let mut outcomes = vec![Next::Unknown; sample.width()];
    outcomes[sample.end as usize] = Next::End;
    for edge in pdfa.states().iter().flat_map(|state| &state.edges) {
        outcomes[edge.symbol.index()] = Next::Event(edge.symbol);
    }
    let (mut state, mut nats, mut events) = (StateId::START, 0.0, 0.0);
    for token in &sample.tokens {
        let (log_prob, after) = pdfa.take(state, outcomes[token.symbol as usize]);
        nats -= f64::from(token.weight) * log_prob;
        events += f64::from(token.weight);
        state = after;
    }
    nats / events / LN_2
}

/// A first-order Markov chain: the yardstick of a fit. It has no structure to overfit.
pub(super) struct Chain(Graph);

impl Chain {
    pub fn new(sample: &Sample) -> Self {
        Self(Graph::after_last_event(sample, |symbol| symbol + 1))
    }

    /// Bits per event, leaving one out.
    pub fn bits(&self) -> f64 {
        let (symbols, states) = (self.0.end as usize, self.0.canonical().0);
        Smoothing::fit(symbols, &states, None).leave_one_out_bits(symbols, &states)
    }

    /// How many times harder the chain's whole sample is than the `held_out` part of it.
    ///
    /// A few hundred sequences are easier or harder than the rest by luck. Multiplying a held-out
    /// figure by this takes much of that luck out, and changes nothing on average.
    pub fn luck(&self, held_out: &Sample) -> f64 {
        let mean_surprise = |part: &Graph| {
            let surprise = |edge: &Edge| {
                let count = self.0.count(edge.source, edge.symbol) as f64;
                edge.count as f64 * (self.0.state(edge.source).visits as f64 / count).ln()
            };
            let events: u64 = part.states.iter().map(|state| state.visits).sum();
            part.edges.iter().map(surprise).sum::<f64>() / events as f64
        };
        let (whole, part) = (mean_surprise(&self.0), mean_surprise(&Self::new(held_out).0));
        if part > 0.0 { whole / part } else { 1.0 }
    }
}
