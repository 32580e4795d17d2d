//! From counts to probabilities.
//!
//! Every estimator here gives a state a weight on each of its own observations and a weight on a
//! prior. The prior mixes what usually follows the events that enter the state with how widely
//! each event occurs. All of it derives from the counts, so a model file holds only three numbers.

use serde::{Deserialize, Serialize};

use super::State;
use super::prior::Prior;
use crate::maximize::maximize;
use crate::{Error, Result, StateId};

/// How a [`Pdfa`](super::Pdfa) spreads probability to what it has not seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smoothing {
    /// The formula.
    pub estimator: Estimator,
    /// A state that is not learned: it loops on every event and takes what the others cannot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ground: Option<StateId>,
}

/// The formula that turns a state's counts into its distribution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Estimator {
    /// `(count − discount + (strength + discount · outcomes seen) · prior) / (visits + strength)`.
    Interpolated {
        /// The weight of the prior, in observations.
        strength: f64,
        /// What each outcome seen gives up to the prior.
        discount: f64,
        /// How far the prior leans away from the entering events, to the overall frequencies.
        spread: f64,
    },
    /// Clark and Thollard's: every outcome gets at least `floor`. The ground state is uniform.
    Floor {
        /// The least probability of any outcome.
        floor: f64,
    },
}

impl Default for Estimator {
    fn default() -> Self {
        Self::Interpolated { strength: 0.5, discount: 0.25, spread: 1.0 }
    }
}

/// A state's distribution: `(count − discount) · own + prior · lent + floor`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weights {
    pub discount: f64,
    pub own: f64,
    pub lent: f64,
    pub floor: f64,
}

impl Weights {
    pub fn probability(self, count: u64, prior: f64) -> f64 {
        (count as f64 - self.discount).max(0.0) * self.own + prior * self.lent + self.floor
    }
}

impl Smoothing {
    pub(super) fn validate(&self, symbols: usize, states: usize) -> Result<()> {
        let usable = 1e-9..=1e9;
        let sound = match self.estimator {
            Estimator::Interpolated { strength, discount, spread } => {
                usable.contains(&strength)
                    && (0.0..1.0).contains(&discount)
                    && usable.contains(&spread)
            }
            Estimator::Floor { floor } => floor >= 1e-100 && floor * (symbols + 2) as f64 <= 1.0,
        };
        if sound && self.ground.is_none_or(|ground| (1..states).contains(&ground.index())) {
            return Ok(());
        }
        Err(Error::InvalidModel("its smoothing is out of range".into()))
    }

    pub(super) fn spread(&self) -> f64 {
        match self.estimator {
            Estimator::Interpolated { spread, .. } => spread,
            Estimator::Floor { .. } => 1.0,
        }
    }

    /// The weights of a state with `visits` observations of `seen` outcomes, out of `outcomes`.
    pub(super) fn weights(
        &self,
        state: StateId,
        visits: u64,
        seen: usize,
        outcomes: usize,
    ) -> Weights {
        let (visits, outcomes) = (visits as f64, outcomes as f64);
        match self.estimator {
            Estimator::Interpolated { strength, discount, .. } => {
                let own = 1.0 / (visits + strength);
                Weights {
                    discount,
                    own,
                    lent: (strength + discount * seen as f64) * own,
                    floor: 0.0,
                }
            }
            Estimator::Floor { .. } if visits == 0.0 || self.ground == Some(state) => {
                Weights { discount: 0.0, own: 0.0, lent: 0.0, floor: 1.0 / outcomes }
            }
            Estimator::Floor { floor } => {
                Weights { discount: 0.0, own: (1.0 - outcomes * floor) / visits, lent: 0.0, floor }
            }
        }
    }

    /// The interpolated smoothing under which each observation is likeliest when left out.
    pub(crate) fn fit(symbols: usize, states: &[State], ground: Option<StateId>) -> Self {
        let left_out = LeftOut::new(symbols, states, FITTED_COUNTS);
        let smoothing = |[strength, discount, spread]: [f64; 3]| Self {
            estimator: Estimator::Interpolated {
                strength: round(strength.exp()),
                discount: round(discount),
                spread: round(spread.exp()),
            },
            ground,
        };
        // The bounds keep a surprise affordable even if the training data never held one.
        let bounds = [-3.0..=7.0, 0.0..=0.95, -3.0..=8.0];
        smoothing(maximize([0.0, 0.25, 0.0], bounds, [1.0, 0.2, 1.0], 3, |point| {
            left_out.log_likelihood(&smoothing(point))
        }))
    }

    /// Bits per event when each observation is predicted from all the others.
    pub(crate) fn leave_one_out_bits(&self, symbols: usize, states: &[State]) -> f64 {
        let observations: u64 = states.iter().map(State::visits).sum();
        -LeftOut::new(symbols, states, usize::MAX).log_likelihood(self)
            / observations as f64
            / std::f64::consts::LN_2
    }
}

/// Three parameters need no more counts than this.
const FITTED_COUNTS: usize = 20_000;

/// Keeps the model file readable, and the same where the last bits of `exp` differ.
pub(crate) fn round(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

/// Counts with one observation taken away, ready to be predicted under any smoothing.
struct LeftOut {
    outcomes: usize,
    cases: Vec<Case>,
}

struct Case {
    state: StateId,
    count: u64,
    visits: u64,
    seen: usize,
    prior: super::prior::Terms,
}

impl LeftOut {
    /// Takes an even spread of at most about `limit` of the counts.
    fn new(symbols: usize, states: &[State], limit: usize) -> Self {
        let prior = Prior::new(symbols, states);
        let stride =
            states.iter().map(|state| state.edges.len() + 1).sum::<usize>().div_ceil(limit).max(1);
        let counts = states.iter().enumerate().flat_map(|(id, state)| {
            let (visits, seen) = (state.visits(), state.outcomes(symbols).count());
            state
                .outcomes(symbols)
                .map(move |(outcome, count)| (StateId::new(id), visits, seen, outcome, count))
        });
        let cases = counts.step_by(stride).map(|(state, visits, seen, outcome, count)| Case {
            state,
            count,
            visits: visits - 1,
            seen: seen - usize::from(count == 1),
            prior: prior.terms(state, outcome, count),
        });
        Self { outcomes: symbols + 2, cases: cases.collect() }
    }

    fn log_likelihood(&self, smoothing: &Smoothing) -> f64 {
        let spread = smoothing.spread();
        let log_probability = |case: &Case| {
            let weights = smoothing.weights(case.state, case.visits, case.seen, self.outcomes);
            weights.probability(case.count - 1, case.prior.probability(spread)).ln()
        };
        self.cases.iter().map(|case| case.count as f64 * log_probability(case)).sum()
    }
}
