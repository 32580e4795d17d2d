//! The probabilities of whole sequences.

use super::{Next, Pdfa, Walker};
use crate::{Corpus, StateId};

impl Pdfa {
    /// The natural logarithm of the probability of a whole sequence, its end included.
    pub fn log_prob(&self, events: impl IntoIterator<Item: AsRef<str>>) -> f64 {
        let add = |(sum, state), next| {
            let (log_prob, after) = self.take(state, next);
            (sum + log_prob, after)
        };
        let events = events.into_iter().map(|event| self.alphabet.get(event.as_ref()).into());
        events.chain([Next::End]).fold((0.0, StateId::START), add).0
    }

    /// [`Pdfa::log_prob`] of each sequence of a corpus, in parallel.
    pub fn log_probs(&self, corpus: &Corpus) -> Vec<f64> {
        self.scorer()(corpus)
    }

    /// [`Pdfa::log_probs`] for one batch after another, which is faster than starting afresh.
    pub fn scorer(&self) -> impl Fn(&Corpus) -> Vec<f64> {
        let walker = Walker::new(self);
        move |corpus| {
            let known = corpus.alphabet().translation(&self.alphabet);
            walker.sums(corpus, 0..corpus.len(), &known, &|state, next| self.take(state, next))
        }
    }
}
