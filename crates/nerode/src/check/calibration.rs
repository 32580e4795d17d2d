//! Measuring how far normal sequences stray, by leaving each out of the model's counts in turn.
//!
//! Nothing is learned again, so the cost is two walks over a sample of the training data: all of
//! it up to [`WHOLE_EVENTS`], and a sixteenth of a large corpus.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::deviation::{self, KINDS, Kind, Sight};
use super::diagnosis::Doctor;
use super::mixes::{Mixed, Mixer, Mixes};
use super::steps::{Level, Steps};
use super::{Events, flattery};
use crate::sequences::Variants;
use crate::{Pdfa, StateId, Symbol};

/// A corpus is thinned to no fewer events than this.
const WHOLE_EVENTS: usize = 150_000;
/// Nor to fewer sequences than this, which the default rate needs.
const FEWEST_SEQUENCES: usize = 2_000;
const LONGEST_STRIDE: usize = 16;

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
    /// The hashes of the training sequences' [`Mixes`], in rising order, if they are few.
    pub(super) mixes: Vec<u32>,
    /// The events that are no part of a mix.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) free_events: Vec<String>,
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
    let mixer = Mixer::new(pdfa.alphabet(), &[]);
    let usual_steps = deviation::usual_steps(pdfa);
    let measured: Vec<Measured> = sample
        .par_iter()
        .with_min_len(sample.len() / 8 + 1)
        .map_init(
            || (LeftOut::new(&steps), Vec::new()),
            |(left_out, symbols), &index| {
                symbols.clear();
                symbols.extend(training.events(index));
                left_out.measure(Events { symbols, known: &known }, &mixer, usual_steps)
            },
        )
        .collect();

    let weight = |at: usize| training.copies(sample[at]).max(stride as u32);
    let mixed = measured.iter().enumerate().map(|(at, variant)| Mixed {
        hash: variant.mix,
        weight: f64::from(weight(at)) / stride as f64,
        is_new_order: !variant.seen && variant.rarest > 1,
    });
    let events = |at: usize| training.events(sample[at]).map(|symbol| known[symbol.index()]);
    let mixes = Mixes::new(pdfa.alphabet(), mixed, events).unwrap_or_default();
    let mut weights = [[0u32; 1 << Level::BITS]; KINDS];
    for (at, &Measured { seen, is_slip, rarest, level, mix }) in measured.iter().enumerate() {
        let kind = Kind::of(rarest, seen, || mixes.shared.contains(&mix), || is_slip);
        let sum = &mut weights[kind as usize][usize::from(level)];
        *sum = sum.saturating_add(weight(at));
    }
    flattery::undo(pdfa, &mut weights);
    let listed = |weights| (0..=Level::MAX).zip(weights).filter(|&(_, sum)| sum > 0).collect();
    Calibration {
        stride: stride as u32,
        levels: weights.map(listed),
        mixes: mixes.known,
        free_events: mixes.free,
    }
}

/// A variant as a model without it would see it.
struct Measured {
    /// Whether the others took each of its steps.
    seen: bool,
    is_slip: bool,
    /// How often the others have its rarest event, if that is little.
    rarest: u64,
    level: Level,
    mix: u32,
}

/// Takes one sequence at a time out of the counts.
struct LeftOut<'a> {
    steps: &'a Steps<'a>,
    /// The sequence's path in the whole model: each step's state and index.
    path: Vec<(StateId, usize)>,
    /// Its path in the model without it.
    sights: Vec<Sight>,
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
            sights: Vec::new(),
            taken: vec![0; steps.len()],
            visited: vec![0; steps.pdfa.states().len()],
            used: vec![0; steps.pdfa.alphabet().len()],
        }
    }

    fn measure(&mut self, events: Events<'_>, mixer: &Mixer, usual_steps: f64) -> Measured {
        let steps = self.steps;
        let count = |state: StateId, index| {
            self.path.push((state, index));
            self.taken[index] += 1;
            self.visited[state.index()] += 1;
            Sight { state, seen: steps.get(index).count > 0, level: 0 }
        };
        deviation::walk(steps, events, true, count).for_each(drop);
        let others = |index| steps.get(index).count.saturating_sub(self.taken[index].into());
        let (mut sights, mut fewest) = (std::mem::take(&mut self.sights), u64::MAX);
        sights.clear();
        sights.extend(deviation::walk(steps, events, true, |state, index| {
            fewest = fewest.min(others(index));
            self.sight(state, index)
        }));
        let first_new = sights.iter().position(|sight| !sight.seen);
        let doctor = Doctor { steps, is_normal: |index| others(index) > 0 };
        let level = sights.iter().map(|sight| sight.level).max().unwrap_or(0);
        let measured = Measured {
            seen: first_new.is_none(),
            is_slip: first_new
                .is_some_and(|at| doctor.diagnose(events, &sights, at, true).is_slip()),
            rarest: if fewest <= 1 { self.rarest(events) } else { u64::MAX },
            level: level.saturating_sub(deviation::allowance(usual_steps, events.len())),
            mix: mixer.hash(events.iter()),
        };
        self.sights = sights;
        for (state, index) in self.path.drain(..) {
            self.taken[index] = 0;
            self.visited[state.index()] = 0;
        }
        measured
    }

    #[inline]
    fn sight(&self, state: StateId, index: usize) -> Sight {
        /// Taking away less than this part of a count moves its level too little to matter.
        const SLIGHT: u64 = 32;
        let (step, own) = (self.steps.get(index), u64::from(self.taken[index]));
        if step.count > own * SLIGHT {
            return Sight { state, seen: true, level: step.level };
        }
        let level =
            self.steps.level_without(state, step.count, own, self.visited[state.index()].into());
        Sight { state, seen: step.count > own, level }
    }

    /// How often the other sequences have the rarest of these events.
    fn rarest(&mut self, events: Events<'_>) -> u64 {
        let symbols = || events.iter().flatten().map(|symbol| symbol.index());
        symbols().for_each(|symbol| self.used[symbol] += 1);
        let others = |event: Option<Symbol>| {
            let own = event.map_or(0, |symbol| self.used[symbol.index()]);
            self.steps.occurrences(event).saturating_sub(own.into())
        };
        let rarest = events.iter().map(others).min();
        symbols().for_each(|symbol| self.used[symbol] = 0);
        rarest.unwrap_or(u64::MAX)
    }
}
