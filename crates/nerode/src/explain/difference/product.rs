//! Two automata run side by side, one of them choosing the events.
//!
//! An end leads back to the start, so traffic is a stationary distribution, which is found as
//! quickly for sequences of a million events as for short ones. It is solved for where the
//! reachable pairs of states are few enough, and otherwise measured by a seeded random walk.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::Divergence;
use crate::pdfa::{Next, Sampler};
use crate::{Pdfa, Progress, Result, StateId, Symbol};

/// The most transitions of a product that is solved exactly.
const MOST_TRANSITIONS: usize = 4_000_000;
/// The most transitions that the solver visits, over all its sweeps.
const MOST_UPDATES: usize = 400_000_000;
/// The solver stops once a sweep moves less of the traffic than this.
const TOLERANCE: f64 = 1e-12;
/// A walk has this many laps, whose spread gives the standard error,
const LAPS: usize = 40;
/// each of this many steps.
const LAP_WORK: usize = 25_000;

/// A state of each model.
pub type Pair = [StateId; 2];

/// What can come next, as each model sees it.
pub type Outcome = [Next; 2];

const START: Pair = [StateId::START; 2];

pub struct Product<'a> {
    pub models: [&'a Pdfa; 2],
    /// By model and symbol: the other model's symbol.
    translations: [Vec<Option<Symbol>>; 2],
    /// Every outcome: the first model's events, the second's own, the end and the unknown event.
    pub outcomes: Vec<Outcome>,
    /// By model: how many outcomes share its probability of an unknown event.
    unknowns: [f64; 2],
    progress: Progress<'a>,
}

impl<'a> Product<'a> {
    pub fn new(models: [&'a Pdfa; 2], progress: Progress<'a>) -> Self {
        let translations =
            [0, 1].map(|side| models[side].alphabet().translation(models[1 - side].alphabet()));
        let mut product =
            Self { models, translations, outcomes: Vec::new(), unknowns: [0.0; 2], progress };
        let events = |side: usize| models[side].alphabet().symbols().map(Next::Event);
        let firsts = events(0).map(|event| product.outcome(0, event));
        let seconds = events(1)
            .map(|event| product.outcome(1, event))
            .filter(|outcome| outcome[0] == Next::Unknown);
        product.outcomes =
            firsts.chain(seconds).chain([[Next::End; 2], [Next::Unknown; 2]]).collect();
        product.unknowns =
            models.map(|model| (product.outcomes.len() - 1 - model.alphabet().len()) as f64);
        product
    }

    /// The outcome that one model calls `next`.
    pub fn outcome(&self, side: usize, next: Next) -> Outcome {
        let mut outcome = [next; 2];
        if let Next::Event(symbol) = next {
            outcome[1 - side] = self.translations[side][symbol.index()].into();
        }
        outcome
    }

    /// What one model's training data did in `state`, with its counts.
    pub fn observed(&self, side: usize, state: StateId) -> impl Iterator<Item = (Outcome, u64)> {
        let state = self.models[side].state(state);
        let events = state.edges.iter().map(|edge| (Next::Event(edge.symbol), edge.count));
        let end = (state.ends > 0).then_some((Next::End, state.ends));
        events.chain(end).map(move |(next, count)| (self.outcome(side, next), count))
    }

    /// One model's smoothed probability of an outcome.
    pub fn probability(&self, side: usize, pair: Pair, outcome: Outcome) -> f64 {
        let probability = self.models[side].probability(pair[side], outcome[side]);
        if outcome[side] == Next::Unknown { probability / self.unknowns[side] } else { probability }
    }

    fn step(&self, pair: Pair, outcome: Outcome) -> Pair {
        [0, 1].map(|side| match outcome[side] {
            Next::Event(symbol) => self.models[side].step(pair[side], Some(symbol)),
            Next::Unknown => self.models[side].step(pair[side], None),
            Next::End => StateId::START,
        })
    }

    /// The divergence from the model on `side` to the other.
    pub fn divergence(&self, side: usize) -> Result<Divergence> {
        let bits = |pair, outcome| {
            (self.probability(side, pair, outcome) / self.probability(1 - side, pair, outcome))
                .log2()
        };
        let ending = |pair| self.probability(side, pair, [Next::End; 2]);
        let row = |pair| {
            self.outcomes
                .iter()
                .map(move |&outcome| (outcome, self.probability(side, pair, outcome)))
        };
        let (per_event, ends, standard_error) = if let Some(traffic) = self.solve(row)? {
            let local =
                |pair| row(pair).map(|(outcome, chance)| chance * bits(pair, outcome)).sum::<f64>();
            let mean = |value: &dyn Fn(Pair) -> f64| {
                traffic.iter().map(|(&pair, share)| share * value(pair)).sum()
            };
            (mean(&local), mean(&ending), None)
        } else {
            let mut laps = [(0.0, 0.0, 0.0); LAPS];
            self.walk(side, Sampler::new(self.models[side], 0), |lap, pair, outcome| {
                let (steps, sum, ends) = laps[lap];
                laps[lap] = (steps + 1.0, sum + bits(pair, outcome), ends + ending(pair));
            })?;
            let steps: f64 = laps.iter().map(|lap| lap.0).sum();
            let mean = laps.iter().map(|lap| lap.1).sum::<f64>() / steps;
            let variance: f64 = laps.iter().map(|lap| (lap.1 - mean * lap.0).powi(2)).sum();
            (mean, laps.iter().map(|lap| lap.2).sum::<f64>() / steps, Some(variance.sqrt() / steps))
        };
        let bits_per_event = f64::max(per_event, 0.0);
        Ok(Divergence { bits_per_sequence: bits_per_event / ends, bits_per_event, standard_error })
    }

    /// The share of its steps that the training data on `side` spent in each pair.
    pub fn observed_traffic(&self, side: usize) -> Result<Traffic> {
        let visits: Vec<u64> =
            self.models[side].states().iter().map(|state| state.visits()).collect();
        let row = |pair: Pair| {
            let visits = visits[pair[side].index()] as f64;
            self.observed(side, pair[side])
                .map(move |(outcome, count)| (outcome, count as f64 / visits))
        };
        if let Some(traffic) = self.solve(row)? {
            return Ok(traffic);
        }
        let mut traffic = Traffic::default();
        self.walk(side, Sampler::observed(self.models[side], 0)?, |_, pair, _| {
            *traffic.entry(pair).or_default() += 1.0
        })?;
        let steps: f64 = traffic.values().sum();
        traffic.values_mut().for_each(|share| *share /= steps);
        Ok(traffic)
    }

    /// The exact traffic when `row` gives each pair's outcomes, unless that is too much work.
    fn solve<Row: Iterator<Item = (Outcome, f64)>>(
        &self,
        row: impl Fn(Pair) -> Row,
    ) -> Result<Option<Traffic>> {
        let mut pairs = IndexSet::<Pair, RandomState>::from_iter([START]);
        let mut entries: Vec<Vec<(u32, f64)>> = vec![Vec::new()];
        let (mut source, mut transitions) = (0, 0);
        while let Some(&pair) = pairs.get_index(source as usize) {
            for (outcome, chance) in row(pair) {
                let target = pairs.insert_full(self.step(pair, outcome)).0;
                entries.resize_with(pairs.len(), Vec::new);
                match entries[target].last_mut() {
                    Some(last) if last.0 == source => last.1 += chance,
                    _ => entries[target].push((source, chance)),
                }
                transitions += 1;
            }
            source += 1;
            // The pairs that wait will have about as many transitions each as those done.
            if transitions / source as usize * pairs.len() > MOST_TRANSITIONS {
                return Ok(None);
            }
            if source % 1024 == 0 {
                self.progress.report("comparing", 0, None)?;
            }
        }
        let shares = stationary(&entries, self.progress)?;
        Ok(shares.map(|shares| pairs.into_iter().zip(shares).collect()))
    }

    /// Follows the sequences that `sampler` draws from the model on `side`, and tells `visit` each
    /// outcome with its lap and pair.
    fn walk(
        &self,
        side: usize,
        mut sampler: Sampler<'_>,
        mut visit: impl FnMut(usize, Pair, Outcome),
    ) -> Result<()> {
        let model = self.models[side];
        let unknowns: Vec<_> =
            self.outcomes.iter().filter(|outcome| outcome[side] == Next::Unknown).collect();
        let mut unknowns = unknowns.into_iter().cycle();
        // Where the sampler cannot keep every state's row, an unobserved step may cost a new one.
        let symbols = model.alphabet().len();
        let unobserved_work =
            if model.states().len() * symbols > Sampler::KEPT_CELLS { symbols / 16 } else { 0 };
        let (mut pair, mut work) = (START, 0);
        loop {
            for next in sampler.sequence().map(Next::from).chain([Next::End]) {
                let outcome = match next {
                    Next::Unknown => *unknowns.next().expect("one outcome is unknown to both"),
                    _ => self.outcome(side, next),
                };
                let lap = work / LAP_WORK;
                if lap >= LAPS {
                    return Ok(());
                }
                visit(lap, pair, outcome);
                work += 1;
                if unobserved_work > 0 && count(model, pair[side], next) == 0 {
                    work += unobserved_work;
                }
                pair = self.step(pair, outcome);
                if work / LAP_WORK > lap {
                    self.progress.report("comparing", 0, None)?;
                }
            }
        }
    }
}

/// By pair of states: its share of all steps.
pub type Traffic = IndexMap<Pair, f64, RandomState>;

/// How often the training data did `next` in `state`.
pub fn count(model: &Pdfa, state: StateId, next: Next) -> u64 {
    match next {
        Next::Event(symbol) => model.state(state).edge(symbol).map_or(0, |edge| edge.count),
        Next::End => model.state(state).ends,
        Next::Unknown => 0,
    }
}

/// Gauss–Seidel sweeps over each node's entries, as sources with probabilities.
fn stationary(entries: &[Vec<(u32, f64)>], progress: Progress<'_>) -> Result<Option<Vec<f64>>> {
    /// Each sweep keeps this much of the last, or a periodic chain might never settle. It is mixed
    /// in afterwards, so that one sweep still carries a change along the longest path.
    const DAMPING: f64 = 0.05;
    if entries.len() == 1 {
        return Ok(Some(vec![1.0]));
    }
    let transitions: usize = entries.iter().map(Vec::len).sum();
    let mut shares = vec![1.0 / entries.len() as f64; entries.len()];
    let mut last = shares.clone();
    for _ in 0..MOST_UPDATES / (transitions + 1000) {
        progress.report("comparing", 0, None)?;
        last.copy_from_slice(&shares);
        for (node, entries) in entries.iter().enumerate() {
            let (mut inflow, mut leaving) = (0.0, 1.0);
            for &(source, chance) in entries {
                if source as usize == node {
                    leaving -= chance;
                } else {
                    inflow += shares[source as usize] * chance;
                }
            }
            shares[node] = inflow / f64::max(leaving, f64::EPSILON);
        }
        let (total, mut moved) = (shares.iter().sum::<f64>().max(f64::MIN_POSITIVE), 0.0);
        for (share, last) in shares.iter_mut().zip(&last) {
            let change = (1.0 - DAMPING) * (*share / total - last);
            *share = last + change;
            moved += change.abs();
        }
        if moved < TOLERANCE {
            return Ok(Some(shares));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_settles() {
        const LENGTH: u32 = 50_000;
        // Half of the traffic turns back at the first node.
        let mut entries = vec![vec![(0, 0.5), (LENGTH, 1.0)], vec![(0, 0.5)]];
        entries.extend((1..LENGTH).map(|source| vec![(source, 1.0)]));
        let shares = stationary(&entries, Progress::NONE).unwrap().expect("it settles");
        let each = 1.0 / f64::from(LENGTH + 2);
        assert!((shares[0] / each - 2.0).abs() < 1e-6);
        assert!(shares[1..].iter().all(|share| (share / each - 1.0).abs() < 1e-6));
    }
}
