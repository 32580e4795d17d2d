//! The facts about a model that `info` shows.

use serde::Serialize;

use super::{Distinguishability, Norm, Pdfa};
use crate::learn::pdfa::{LearnOptions, Target, Training};

/// A model's size, origin and properties.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename = "pdfa")]
pub struct Summary<'a> {
    /// The number of learned states.
    pub states: usize,
    /// The number of distinct events.
    pub symbols: usize,
    /// The number of observed transitions.
    pub transitions: usize,
    /// The number of sequences counted.
    pub sequences: u64,
    /// The number of events counted, without the ends.
    pub events: u64,
    /// The events' names.
    pub alphabet: Vec<&'a str>,
    /// How it was learned.
    pub training: Option<&'a Training>,
    /// The mean number of events in a sequence of the model.
    pub expected_length: f64,
    /// The entropy of a whole sequence, in bits.
    pub entropy_per_sequence: f64,
    /// The same for each event, the end counted as one.
    pub entropy_per_event: f64,
    /// False where the model is so large that the smoothing's part in them is estimated.
    pub entropy_exact: bool,
    /// The least L∞ distance between two states.
    pub linf_distinguishability: Option<Distinguishability>,
    /// The least prefix-L∞ distance between two states.
    pub prefix_linf_distinguishability: Option<Distinguishability>,
    /// Sequences that Clark and Thollard's guarantee needs in each step, were this the target.
    pub clark_thollard_sample_size: Option<f64>,
    /// Sequences that Castro and Gavaldà's guarantee needs, were this the target.
    pub castro_gavalda_sample_size: Option<f64>,
}

impl Pdfa {
    /// Describes the model. The sample sizes are for the ε and δ that it was learned with.
    pub fn summary(&self) -> Summary<'_> {
        let visits = self.visits();
        let (steps, entropy) = (visits.iter().sum::<f64>(), self.entropy(&visits));
        let (strings, prefixes) = rayon::join(
            || self.distinguishability(Norm::Strings),
            || self.distinguishability(Norm::Prefixes),
        );
        let options = self
            .training
            .as_ref()
            .map_or_else(LearnOptions::default, |training| training.options.clone());
        let target = |mu: Distinguishability| Target {
            states: self.learned_states() as f64,
            symbols: self.alphabet.len() as f64,
            length: (steps - 1.0).max(1.0),
            mu: mu.value,
            epsilon: options.epsilon,
            delta: options.delta,
        };
        Summary {
            states: self.learned_states(),
            symbols: self.alphabet.len(),
            transitions: self.states.iter().map(|state| state.edges.len()).sum(),
            sequences: self.sequences(),
            events: self.events(),
            alphabet: self.alphabet.names().collect(),
            training: self.training.as_ref(),
            expected_length: steps - 1.0,
            entropy_per_sequence: entropy,
            entropy_per_event: entropy / steps,
            entropy_exact: self.entropy_stride() == 1,
            linf_distinguishability: strings,
            prefix_linf_distinguishability: prefixes,
            clark_thollard_sample_size: strings
                .map(|mu| target(mu).clark_thollard_sample_size())
                .filter(|size| size.is_finite()),
            castro_gavalda_sample_size: prefixes
                .map(|mu| target(mu).castro_gavalda_sample_size())
                .filter(|size| size.is_finite()),
        }
    }
}
