//! How likely a state's counts are before its probabilities are known.
//!
//! This is the Dirichlet-multinomial marginal likelihood with prior `strength · base`, extended
//! by a Pitman-Yor `discount`, which suits the long tails of large alphabets. Its logarithm is a
//! term for each symbol seen plus one for the totals, so a change touches only its own symbols.

use super::graph::{Graph, State};
use crate::maximize::maximize;
use crate::pdfa::vote;

/// Small counts are looked up; large alphabets get a shorter table.
const TABLE_CELLS: usize = 1 << 15;
const TABULATED_COUNTS: usize = 64;
/// Two parameters need no more counts than this.
const FITTED_COUNTS: usize = 4_000;

#[derive(Clone, Debug)]
pub(super) struct Marginal {
    pub strength: f64,
    pub discount: f64,
    /// By symbol, summing to one.
    pub base: Vec<f64>,
    /// By symbol and small count: [`Marginal::symbol`].
    small: Vec<f64>,
    stride: usize,
    /// By symbol: the part of its term that does not depend on the count.
    offsets: Vec<f64>,
    /// By number of symbols seen: Σ ln(strength + i · discount), plus lnΓ(strength).
    breadth: Vec<f64>,
    /// By small total: lnΓ(strength + total).
    totals: Vec<f64>,
}

impl Marginal {
    /// `weights` are the base frequencies, in any unit.
    pub fn new(strength: f64, discount: f64, weights: &[f64]) -> Self {
        let sum: f64 = weights.iter().sum();
        let base: Vec<f64> = weights.iter().map(|weight| weight / sum).collect();
        let stride = (TABLE_CELLS / base.len()).clamp(2, TABULATED_COUNTS);
        let running = |first: f64, step: f64, length: usize, from: f64| {
            (0..length).scan(from, move |sum, index| {
                Some(std::mem::replace(sum, *sum + (first + step * index as f64).ln()))
            })
        };
        let second = |share: f64| 1.0 - discount + strength * share;
        let row = |&share: &f64| {
            std::iter::once(0.0).chain(running(second(share), 1.0, stride - 1, share.ln()))
        };
        Self {
            strength,
            discount,
            small: base.iter().flat_map(row).collect(),
            stride,
            offsets: base.iter().map(|&share| share.ln() - ln_gamma(second(share))).collect(),
            breadth: running(strength, discount, base.len() + 1, ln_gamma(strength)).collect(),
            totals: running(strength, 1.0, 4 * TABULATED_COUNTS, ln_gamma(strength)).collect(),
            base,
        }
    }

    /// The parameters that make the counts of `graph` likeliest, searched from these.
    pub fn refit(&self, graph: &Graph) -> Self {
        let mut weights = vec![0.1; self.base.len()];

        for edge in graph.edges.iter().filter(|edge| edge.count > 0) {
            weights[edge.symbol as usize] += vote(edge.count);
        }
        let sum: f64 = weights.iter().sum();
        let states: Vec<u32> = graph.learned_states().collect();
        let counts = states.iter().map(|&state| graph.state(state).seen as usize).sum::<usize>();
        let stride = (counts / FITTED_COUNTS).clamp(1, states.len());
        let objective = |[log_strength, discount]: [f64; 2]| {
            let strength = log_strength.exp();
            // A weak pull to the usual values, for when there are only a few states.
            let mut sum_of_logs = -(log_strength - 0.7).powi(2) / 2.0 - 10.0 * discount;
            for &state in states.iter().step_by(stride) {
                sum_of_logs +=
                    ln_gamma(strength) - ln_gamma(strength + graph.state(state).visits as f64);
                for (index, edge) in graph.edges_of(state).enumerate() {
                    let second = 1.0 - discount + strength * weights[edge.symbol as usize] / sum;
                    sum_of_logs += (strength + discount * index as f64).ln()
                        + ln_rising(second, edge.count - 1);
                }
            }
            sum_of_logs
        };
        let bounds = [-1.0..=(20.0 * weights.len().max(20) as f64).ln(), 0.0..=0.9];
        let [log_strength, discount] =
            maximize([self.strength.ln(), self.discount], bounds, [0.4, 0.1], 1, objective);
        Self::new(log_strength.exp(), discount, &weights)
    }

    /// The term of a symbol seen `count` times.
    #[inline]
    pub fn symbol(&self, symbol: u32, count: u64) -> f64 {
        let symbol = symbol as usize;
        if count < self.stride as u64 {
            return self.small[symbol * self.stride + count as usize];
        }
        self.offsets[symbol]
            + ln_gamma(count as f64 - self.discount + self.strength * self.base[symbol])
    }

    /// The term of a state with `visits` observations of `seen` symbols.
    #[inline]
    pub fn total(&self, visits: u64, seen: u32) -> f64 {
        let tabulated = self.totals.get(visits as usize).copied();
        self.breadth[seen as usize]
            - tabulated.unwrap_or_else(|| ln_gamma(self.strength + visits as f64))
    }

    /// A symbol's term in the log Bayes factor of one distribution against two, where it has the
    /// counts `a` and `b`. That of a symbol which only one side has seen is zero.
    #[inline]
    pub fn pooling(&self, symbol: u32, a: u64, b: u64) -> f64 {
        self.symbol(symbol, a + b) - self.symbol(symbol, a) - self.symbol(symbol, b)
    }

    /// The totals' term in the same, from each side's visits and symbols seen, of which some are `shared`.
    #[inline]
    pub fn pooling_totals(&self, a: (u64, u32), b: (u64, u32), shared: u32) -> f64 {
        self.total(a.0 + b.0, a.1 + b.1 - shared) - self.total(a.0, a.1) - self.total(b.0, b.1)
    }

    /// The log-likelihood of `counts` in a state of their own.
    pub fn alone(&self, counts: &[(u32, u64)]) -> f64 {
        let symbols: f64 = counts.iter().map(|&(symbol, count)| self.symbol(symbol, count)).sum();
        symbols + self.total(counts.iter().map(|&(_, count)| count).sum(), counts.len() as u32)
    }

    /// The change in log-likelihood when `counts` are added to a state (`sign` 1) or taken from
    /// it (`sign` −1).
    pub fn change(&self, graph: &Graph, state: u32, counts: &[(u32, u64)], sign: i64) -> f64 {
        let before = graph.state(state);
        let (mut gain, mut more_visits, mut more_seen) = (self.gain(), 0, 0);
        for &(symbol, count) in counts {
            more_visits += sign * count as i64;
            more_seen += gain.count(symbol, graph.count(state, symbol), sign * count as i64);
        }
        gain.totals(before, more_visits, more_seen);
        gain.sum()
    }

    /// Starts to add up the change in log-likelihood from changes in counts.
    pub fn gain(&self) -> Gain<'_> {
        Gain { marginal: self, sum: 0.0, factor: 1.0 }
    }
}

/// A change in log-likelihood. Most changes in a count are slight, so their likelihood ratios are
/// multiplied, and one logarithm serves them all.
pub(super) struct Gain<'a> {
    marginal: &'a Marginal,
    sum: f64,
    factor: f64,
}

impl Gain<'_> {
    const SLIGHT: u64 = 4;

    /// Adds a change in the count of a symbol. Returns the change in the number of symbols seen.
    #[inline]
    pub fn count(&mut self, symbol: u32, count: u64, change: i64) -> i32 {
        let (marginal, after) = (self.marginal, count.wrapping_add_signed(change));
        let lower = count.min(after);
        if lower == 0 || change.unsigned_abs() > Self::SLIGHT {
            self.sum += marginal.symbol(symbol, after) - marginal.symbol(symbol, count);
        } else {
            let lent = marginal.strength * marginal.base[symbol as usize];
            self.rise(lower as f64 - marginal.discount + lent, change);
        }
        i32::from(count == 0) - i32::from(after == 0)
    }

    /// Adds a change in a state's visits and in its number of symbols seen.
    #[inline]
    pub fn totals(&mut self, state: &State, more_visits: i64, more_seen: i32) {
        let marginal = self.marginal;
        let (visits, seen) = (
            state.visits.wrapping_add_signed(more_visits),
            state.seen.wrapping_add_signed(more_seen),
        );
        if more_visits.unsigned_abs() > Self::SLIGHT {
            self.sum += marginal.total(visits, seen) - marginal.total(state.visits, state.seen);
        } else {
            self.sum += marginal.breadth[seen as usize] - marginal.breadth[state.seen as usize];
            self.rise(marginal.strength + visits.min(state.visits) as f64, -more_visits);
        }
    }

    /// Multiplies by x (x+1) … with `terms` factors, or divides if that number is negative.
    #[inline]
    fn rise(&mut self, x: f64, terms: i64) {
        let term = |index: u64| if index < terms.unsigned_abs() { x + index as f64 } else { 1.0 };
        let product: f64 = (0..Self::SLIGHT).map(term).product();
        self.factor *= if terms < 0 { product.recip() } else { product };
        if !(1e-200..1e200).contains(&self.factor) {
            (self.sum, self.factor) = (self.sum(), 1.0);
        }
    }

    pub fn sum(&self) -> f64 {
        self.sum + self.factor.ln()
    }
}

/// ln(x (x+1) … (x+n−1)).
#[inline]
pub(super) fn ln_rising(x: f64, n: u64) -> f64 {
    match n {
        0 => 0.0,
        1..=8 => (0..n).map(|index| x + index as f64).product::<f64>().ln(),
        _ => ln_gamma(x + n as f64) - ln_gamma(x),
    }
}

/// Stirling's series, good to 1e-9. It costs one logarithm, a fraction of a general routine.
#[inline]
fn ln_gamma(x: f64) -> f64 {
    const HALF_LN_TAU: f64 = 0.918_938_533_204_672_8;
    let stirling = |x: f64| {
        let (inverse, square) = (1.0 / x, 1.0 / (x * x));
        (x - 0.5) * x.ln() - x
            + HALF_LN_TAU
            + inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square / 1260.0))
    };
    if x >= 8.0 {
        stirling(x)
    } else {
        stirling(x + 8.0) - (0..8).map(|index| x + f64::from(index)).product::<f64>().ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_gamma_agrees_with_a_reference() {
        for x in [1e-6, 0.03, 0.5, 1.0, 2.5, 7.99, 8.0, 31.4, 1e4] {
            assert!((ln_gamma(x) - statrs::function::gamma::ln_gamma(x)).abs() < 1e-8, "{x}");
        }
    }

    #[test]
    fn a_change_is_the_difference_of_two_marginals() {
        let marginal = Marginal::new(0.7, 0.4, &[0.5, 0.3, 0.2]);
        for (old, added) in [0, 1, 3, 70, 9_000]
            .into_iter()
            .flat_map(|old| [1, 2, 4, 5, 80].map(|added| (old, added)))
        {
            let mut graph = Graph::new(2, 1, None);
            for (symbol, count) in [(0, 2), (1, old)].into_iter().filter(|&(_, count)| count > 0) {
                let edge = graph.ensure_edge(0, symbol);
                graph.add_count(edge, count as i64);
            }
            let alone = |count| marginal.alone(&[(0, 2), (1, count)][..1 + usize::from(count > 0)]);
            let up = marginal.change(&graph, 0, &[(1, added)], 1);
            assert!((up - (alone(old + added) - alone(old))).abs() < 1e-7);
            if added <= old {
                let down = marginal.change(&graph, 0, &[(1, added)], -1);
                assert!((down - (alone(old - added) - alone(old))).abs() < 1e-7);
            }
        }
    }

    /// The closed form must equal predicting the observations one at a time, small counts or large.
    #[test]
    fn the_marginal_is_the_product_of_its_predictions() {
        for (strength, discount) in [(2.0, 0.0), (0.7, 0.4)] {
            let base = [0.5, 0.3, 0.2];
            let counts = [(0, 300), (1, 1), (2, 17)];
            let (mut expected, mut visits) = (0.0, 0.0);
            for (seen, &(symbol, count)) in counts.iter().enumerate() {
                for before in 0..count {
                    let share = base[symbol as usize];
                    let weight = match before {
                        0 => (strength + discount * seen as f64) * share,
                        _ => before as f64 - discount + strength * share,
                    };
                    expected += f64::ln(weight / (visits + strength));
                    visits += 1.0;
                }
            }
            assert!(
                (Marginal::new(strength, discount, &base).alone(&counts) - expected).abs() < 1e-7
            );
        }
    }
}
