//! Undoing the flattery of leaving a sequence out of the counts alone.
//!
//! The states and the edges' targets were chosen to suit the training sequences, so even left out
//! they meet fewer surprises than new ones will. The learner's held-out fit says by how many bits.
//! The least change that adds those bits makes each step likelier by a factor that grows
//! exponentially with its surprise.

use super::deviation::{KINDS, Kind};
use super::steps::{LEVELS_PER_BIT, Level};
use crate::Pdfa;
use crate::pdfa::{State, round};

/// Where nearly every step is certain, the held-out fit falls short by the cost of getting lost after
/// a new step, which leaving a sequence out does show. So the variance counts as at least this,
const LEAST_VARIANCE: f64 = 1.5;
/// and a few strange held-out sequences can make the slope no steeper than this.
const STEEPEST: f64 = 0.06;

/// By [`Kind`] and level: a number of sequences.
pub(super) type Weights = [[u32; 1 << Level::BITS]; KINDS];

/// Moves weight from the least surprising sequences to the most.
pub(super) fn undo(pdfa: &Pdfa, weights: &mut Weights) {
    let slope = slope(pdfa);
    // No choice of states makes an event known.
    let kinds = || (0..KINDS).filter(|&kind| kind != Kind::Unknown as usize);
    let mut left: f64 = kinds().flat_map(|kind| weights[kind]).map(f64::from).sum();
    // By kind: what rounding has left over.
    let mut carried = [0.5; KINDS];
    for level in (0..1 << Level::BITS).rev() {
        let factor = (slope * level as f64 / LEVELS_PER_BIT).exp();
        for kind in kinds() {
            let raised = f64::from(weights[kind][level]) * factor + carried[kind];
            let weight = raised.floor().min(left);
            (carried[kind], left) = (raised.fract(), left - weight);
            weights[kind][level] = weight as u32;
        }
    }
}

/// The logarithm of the factor, for each bit of surprise. It adds itself times the variance.
fn slope(pdfa: &Pdfa) -> f64 {
    let Some(training) = &pdfa.training else { return 0.0 };
    let left_out = pdfa.smoothing().leave_one_out_bits(pdfa.alphabet().len(), pdfa.states());
    let steps = (pdfa.events() + pdfa.sequences()) as f64;
    let variance = pdfa.states().iter().map(squared_deviations).sum::<f64>() / steps;
    let slope = (training.fit.bits_per_event - left_out) / variance.max(LEAST_VARIANCE);
    // Rounding keeps the model file the same where the last bits of a logarithm differ.
    round(slope.clamp(0.0, STEEPEST))
}

/// The sum over a state's observations of the squared distance of their bits from the mean.
fn squared_deviations(state: &State) -> f64 {
    let counts = state.edges.iter().map(|edge| edge.count).chain([state.ends]);
    let counts = counts.filter(|&count| count > 0).map(|count| count as f64);
    let mean =
        counts.clone().map(|count| count * count.log2()).sum::<f64>() / state.visits() as f64;
    counts.map(|count| count * (count.log2() - mean).powi(2)).sum()
}
