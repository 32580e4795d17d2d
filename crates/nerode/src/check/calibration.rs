//! Measuring how far normal sequences stray, by leaving each out of the model's counts in turn.
//!
//! Nothing is learned again, so the cost is two walks over a sample of the training data: all of
//! it up to [`WHOLE_EVENTS`], and a sixteenth of a large corpus.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::deviation::{self, KINDS, Kind, Mixer, Sight};
use super::steps::{Level, Steps};
use crate::sequences::Variants;
use crate::{Pdfa, StateId, Symbol};

/// A corpus is thinned to no fewer events than this.
const WHOLE_EVENTS: usize = 150_000;
/// Nor to fewer sequences than this, which the default rate needs.
const FEWEST_SEQUENCES: usize = 2_000;
const LONGEST_STRIDE: usize = 16;
/// Mixes of events tell something only where their number levels off: below this many,
const MOST_MIXES: usize = 1_024;
/// and with at most this share of sequences bringing a new one.
const MOST_NEW_MIXES: f64 = 0.1;

/// How often normal sequences deviate, measured when the model was learned.
///
/// The default knows nothing, and makes [`check`](super::check) flag every unobserved step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calibration {
    /// How many training sequences each measured one stands for.
    pub(super) stride: u32,
    /// By [`Kind`]: how many training sequences reach each level of surprise, in rising order.
    pub(super) levels: [Vec<(Level, u32)>; KINDS],
    /// The hashes of the training sequences' mixes of events, in rising order, if they are few.
    pub(super) mixes: Vec<u32>,
}

/// Measures normal deviation on `training`: the data that `pdfa` was counted from, or a uniform
/// sample of it.
pub fn calibrate(pdfa: &Pdfa, training: &Variants<'_>) -> Calibration {
    let corpus = training.corpus();
    let stride = (corpus.events() / WHOLE_EVENTS)
        .min(corpus.len() / FEWEST_SEQUENCES)
        .clamp(1, LONGEST_STRIDE);
    // A variant is drawn with a chance in proportion to its copies, so no common one is missed.
    let drawn = |&index: &usize| {
        training.hash(index) / u64::from(training.copies(index)) <= u64::MAX / stride as u64
    };
    let sample: Vec<usize> = (0..training.len()).filter(drawn).collect();
    let known = training.alphabet().translation(pdfa.alphabet());
    let steps = Steps::new(pdfa);
    let mixer = Mixer::new(pdfa.alphabet());

    let usual_steps = deviation::usual_steps(pdfa);
    let measured: Vec<Measured> = sample
        .par_iter()
        .with_min_len(sample.len() / 8 + 1)
        .map_init(
            || (LeftOut::new(&steps), Vec::new()),
            |(left_out, events), &index| {
                events.clear();
                events.extend(training.events(index).map(|symbol| known[symbol.index()]));
                let (sight, rarest) = left_out.measure(events);
                Measured {
                    seen: sight.seen,
                    rarest,
                    level: sight
                        .level
                        .saturating_sub(deviation::allowance(usual_steps, events.len())),
                    mix: mixer.hash(events.iter().copied()),
                    weight: training.copies(index).max(stride as u32),
                }
            },
        )
        .collect();
    tabulate(&measured, stride as u32)
}

/// A variant as a model without it would see it.
struct Measured {
    seen: bool,
    /// How often the others have its rarest event.
    rarest: u64,
    level: Level,
    mix: u32,
    /// The training sequences that it stands for.
    weight: u32,
}

fn tabulate(measured: &[Measured], stride: u32) -> Calibration {
    let mixes = mixes(measured, stride);
    let mut weights = [[0u32; 1 << Level::BITS]; KINDS];
    for variant in measured {
        let known_mix = || mixes.get(&variant.mix).is_some_and(|&weight| weight > stride);
        let kind = match variant {
            Measured { rarest: 0, .. } => Kind::Unknown,
            Measured { seen: false, .. } if !known_mix() => Kind::Novel,
            Measured { rarest: 1, .. } => Kind::Scarce,
            Measured { seen: false, .. } => Kind::Reordered,
            _ => Kind::Seen,
        };
        let weight = &mut weights[kind as usize][usize::from(variant.level)];
        *weight = weight.saturating_add(variant.weight);
    }
    let levels: [Vec<_>; KINDS] = weights
        .map(|weights| (0..=Level::MAX).zip(weights).filter(|&(_, weight)| weight > 0).collect());
    // Where no normal sequence was merely reordered, a known mix is no excuse.
    let excuse = !levels[Kind::Reordered as usize].is_empty();
    Calibration { stride, levels, mixes: mixes.into_keys().filter(|_| excuse).collect() }
}

/// The weight of each mix of events, or nothing if their number does not level off.
fn mixes(measured: &[Measured], stride: u32) -> BTreeMap<u32, u32> {
    let mut weights = HashMap::<u32, u32>::default();
    for variant in measured {
        let weight = weights.entry(variant.mix).or_default();
        *weight = weight.saturating_add(variant.weight);
        if weights.len() > MOST_MIXES {
            return BTreeMap::new();
        }
    }
    let new =
        weights.values().filter(|&&weight| weight == stride).count() as f64 * f64::from(stride);
    let all: f64 = weights.values().copied().map(f64::from).sum();
    weights.into_iter().filter(|_| new <= MOST_NEW_MIXES * all).collect()
}

/// Takes one sequence at a time out of the counts.
struct LeftOut<'a> {
    steps: &'a Steps<'a>,
    /// The sequence's own path: each step's state and index.
    path: Vec<(StateId, usize)>,
    /// Its own counts, by step, by state and by symbol. All are zero between sequences.
    taken: Vec<u32>,
    visited: Vec<u32>,
    used: Vec<u32>,
}

impl<'a> LeftOut<'a> {
    fn new(steps: &'a Steps<'a>) -> Self {
        Self {
            steps,
            path: Vec::new(),
            taken: vec![0; steps.len()],
            visited: vec![0; steps.pdfa.states().len()],
            used: vec![0; steps.pdfa.alphabet().len()],
        }
    }

    /// The sequence's worst step, and how often the others have its rarest event, if that is little.
    fn measure(&mut self, events: &[Option<Symbol>]) -> (Sight, u64) {
        let steps = self.steps;
        self.path.clear();
        deviation::walk(steps, events.iter().copied(), true, |state, index| {
            self.path.push((state, index));
            self.taken[index] += 1;
            self.visited[state.index()] += 1;
            steps.get(index).count > 0
        });
        let (mut worst, mut fewest) = (Sight::NOTHING, u64::MAX);
        deviation::walk(steps, events.iter().copied(), true, |state, index| {
            let sight = self.sight(state, index);
            worst = worst.worst(sight);
            fewest = fewest.min(steps.get(index).count.saturating_sub(self.taken[index].into()));
            sight.seen
        });
        for &(state, index) in &self.path {
            self.taken[index] = 0;
            self.visited[state.index()] = 0;
        }
        (worst, if fewest <= 1 { self.rarest(events) } else { u64::MAX })
    }

    #[inline]
    fn sight(&self, state: StateId, index: usize) -> Sight {
        /// Taking away less than this part of a count moves its level too little to matter.
        const SLIGHT: u64 = 32;
        let (step, own) = (self.steps.get(index), u64::from(self.taken[index]));
        if step.count > own * SLIGHT {
            return Sight { seen: true, level: step.level };
        }
        let level =
            self.steps.level_without(state, step.count, own, self.visited[state.index()].into());
        Sight { seen: step.count > own, level }
    }

    /// How often the other sequences have the rarest of these events.
    fn rarest(&mut self, events: &[Option<Symbol>]) -> u64 {
        let symbols = || events.iter().flatten().map(|symbol| symbol.index());
        symbols().for_each(|symbol| self.used[symbol] += 1);
        let others = |&event: &Option<Symbol>| {
            let own = event.map_or(0, |symbol| self.used[symbol.index()]);
            self.steps.occurrences(event).saturating_sub(own.into())
        };
        let rarest = events.iter().map(others).min();
        symbols().for_each(|symbol| self.used[symbol] = 0);
        rarest.unwrap_or(u64::MAX)
    }
}
