//! Where a model spends its time, and the averages that follow from that.

use rayon::prelude::*;

use super::Pdfa;
use crate::StateId;

/// The iteration stops after this many edge updates, or when it has settled.
const BUDGET: usize = 200_000_000;
const SETTLED: f64 = 1e-12;
/// The entropy is exact up to this many states times outcomes.
const EXACT_CELLS: usize = 50_000_000;
/// Beyond that this many times fewer are looked at, since one at a time they cost more.
const THINNING: usize = 4;

impl Pdfa {
    /// By state: how often one sequence is expected to be there.
    ///
    /// This is the stationary distribution of the model restarted at each end, found by iterating
    /// from the training data's visits, which differ from it only by the smoothing.
    pub fn visits(&self) -> Vec<f64> {
        let (symbols, spread) = (self.alphabet.len(), self.smoothing.spread());
        let ids = || (0..self.states.len()).map(StateId::new);
        // Most unobserved steps lead where their event alone says, so they are moved in bulk. The
        // others are listed, each with what the bulk would have given it.
        let mut listed = Vec::new();
        for id in ids() {
            let smoothed = |outcome: u32| self.unobserved_probability(id, outcome);
            listed.extend(self.observed_in(id).map(|(outcome, seen)| {
                (id, outcome, seen.target, seen.probability, smoothed(outcome))
            }));
            let exceptions = self
                .recovery
                .exceptions(id)
                .filter(|symbol| self.index.get(id.0, symbol.0).is_none());
            for (outcome, target) in exceptions
                .map(|&symbol| (symbol.0, self.step(id, Some(symbol))))
                .chain([(symbols as u32 + 1, self.step(id, None))])
            {
                listed.push((id, outcome, target, smoothed(outcome), smoothed(outcome)));
            }
            // Events that were never counted are all alike, and the bulk leads none of them anywhere.
            if let uncounted @ [first, ..] = &self.recovery.uncounted[..] {
                let all = uncounted.len() as f64 * smoothed(first.0);
                listed.push((id, first.0, self.step(id, None), all, 0.0));
            }
        }
        let mut shares: Vec<f64> = self.states.iter().map(|state| state.visits() as f64).collect();
        shares[StateId::START.index()] += 1e-9;
        for _ in 0..(BUDGET / (2 * (listed.len() + symbols))).clamp(50, 100_000) {
            let weighted = || ids().zip(&shares).zip(&self.weights);
            let mut unobserved = self.prior.mixture(
                weighted().map(|((id, share), weights)| (id, share * weights.lent)),
                spread,
            );
            let floor: f64 = weighted().map(|((_, share), weights)| share * weights.floor).sum();
            unobserved.iter_mut().for_each(|mass| *mass += floor);
            let mut next = vec![0.0; shares.len()];
            for &(id, outcome, target, probability, in_bulk) in &listed {
                next[target.index()] += shares[id.index()] * probability;
                unobserved[outcome as usize] -= shares[id.index()] * in_bulk;
            }
            for (target, mass) in
                self.recovery.by_symbol.iter().chain([&Some(StateId::START)]).zip(unobserved)
            {
                target.inspect(|target| next[target.index()] += mass.max(0.0));
            }
            let change: f64 = shares.iter().zip(&next).map(|(old, new)| (old - new).abs()).sum();
            // Keeping some of the old shares damps the swing of a periodic model.
            shares
                .iter_mut()
                .zip(next)
                .for_each(|(share, new)| *share = 0.25 * *share + 0.75 * new);
            if change < SETTLED * shares.iter().sum::<f64>() {
                break;
            }
        }
        let ends: f64 = ids()
            .zip(&shares)
            .map(|(id, share)| share * self.probability(id, super::Next::End))
            .sum();
        shares.into_iter().map(|share| share / ends).collect()
    }

    /// How many times too large the model is for an exact entropy: 1 if it is not.
    pub(super) fn entropy_stride(&self) -> usize {
        (self.states.len() * (self.alphabet.len() + 2)).div_ceil(EXACT_CELLS)
    }

    /// The entropy of a whole sequence in bits, given [`Pdfa::visits`].
    pub(super) fn entropy(&self, visits: &[f64]) -> f64 {
        let stride = self.entropy_stride();
        let of_state = |(id, visits): (usize, &f64)| {
            let state = StateId::new(id);
            visits
                * match stride {
                    1 => self.row(state).into_iter().map(bits).sum(),
                    _ => self.estimated_entropy(state, THINNING * stride),
                }
        };
        // Summed in order, so that the threads cannot change the last digit.
        visits.par_iter().enumerate().map(of_state).collect::<Vec<f64>>().iter().sum()
    }

    /// A state's entropy, with the mean surprise of its unobserved outcomes taken from the unknown
    /// event and every `stride`-th other one.
    fn estimated_entropy(&self, state: StateId, stride: usize) -> f64 {
        let observed = || self.observed_in(state).map(|(_, observed)| observed.probability);
        let unknown = self.alphabet.len() as u32 + 1;
        let (mass, entropy) = (state.0 % stride as u32..unknown)
            .step_by(stride)
            .filter(|&outcome| self.index.get(state.0, outcome).is_none())
            .map(|outcome| (self.unobserved_probability(state, outcome), stride as f64))
            .chain([(self.unobserved_probability(state, unknown), 1.0)])
            .fold((0.0, 0.0), |(mass, entropy), (probability, copies)| {
                (mass + copies * probability, entropy + copies * bits(probability))
            });
        let unobserved = (1.0 - observed().sum::<f64>()).max(0.0);
        observed().map(bits).sum::<f64>() + unobserved * entropy / mass
    }
}

/// An outcome's part in an entropy.
fn bits(probability: f64) -> f64 {
    -probability * probability.log2()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Symbol;
    use crate::pdfa::{Edge, Smoothing, State};

    /// A chain of `states` with an event for each step, over `symbols` events.
    fn chain(states: usize, symbols: usize) -> Pdfa {
        let step = |id| Edge { symbol: Symbol::new(id), target: StateId::new(id + 1), count: 5 };
        let steps = (0..states - 1).map(|id| State { edges: vec![step(id)], ends: 1 });
        let states = steps.chain([State { edges: Vec::new(), ends: 5 }]).collect();
        let alphabet = (0..symbols).map(|symbol| symbol.to_string()).collect();
        Pdfa::new(alphabet, states, Smoothing::default()).unwrap()
    }

    #[test]
    fn visits_balance_although_some_events_were_never_counted() {
        let pdfa = chain(5, 30);
        let visits = pdfa.visits();
        let mut entering = [1.0, 0.0, 0.0, 0.0, 0.0];
        for (id, visits) in visits.iter().enumerate() {
            let state = StateId::new(id);
            for (next, probability) in pdfa.distribution(state) {
                if next != crate::pdfa::Next::End {
                    entering[pdfa.take(state, next).1.index()] += visits * probability;
                }
            }
        }
        assert!(
            visits.iter().zip(entering).all(|(visits, entering)| (visits - entering).abs() < 1e-8)
        );
    }

    #[test]
    fn the_estimated_entropy_is_near_the_true_one() {
        let pdfa = chain(500, 1000);
        let states = || (0..500).map(StateId::new);
        let exact: f64 = states().flat_map(|state| pdfa.row(state)).map(bits).sum();
        let total =
            |stride| states().map(|state| pdfa.estimated_entropy(state, stride)).sum::<f64>();
        assert!((total(1) / exact - 1.0).abs() < 1e-9);
        assert!((total(16) / exact - 1.0).abs() < 0.1, "{} and {exact}", total(16));
    }
}
