//! Adding up a value of each step over every sequence of a corpus: the inner loop of scoring and
//! of checking.
//!
//! Each thread keeps the steps that it has met in a cache, so a step costs one load whatever the
//! size of the model, and whether or not it was observed. Each load waits for the last, so several
//! stretches of the corpus are walked side by side, with no branch at the end of a sequence.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::{Next, Pdfa};
use crate::{Corpus, StateId, Symbol};

/// Stretches walked side by side.
const LANES: usize = 8;
/// About as many steps as one thread takes at a time, unless sequences are long.
const CHUNK_STEPS: usize = 1 << 14;
/// A cache has no more slots than this, unless the alphabet is larger.
const MOST_SLOTS: usize = 1 << 17;

/// Remembers steps from call to call, so every call must value them alike.
pub(crate) struct Walker<'a> {
    pdfa: &'a Pdfa,
    /// By thread.
    caches: Vec<Mutex<Cache>>,
}

/// By slot: the step that was met last, and the one that it displaced.
#[derive(Default)]
struct Cache {
    latest: Vec<Entry>,
    displaced: Vec<Entry>,
}

/// A step. No two outcomes of one state share a slot, so the state alone identifies it.
#[derive(Clone, Copy)]
struct Entry {
    state: StateId,
    target: StateId,
    value: f64,
}

const VACANT: Entry = Entry { state: StateId(u32::MAX), target: StateId::START, value: 0.0 };

/// Where a stretch has got to.
struct Lane {
    sequence: usize,
    state: StateId,
    sum: f64,
}

impl<'a> Walker<'a> {
    pub fn new(pdfa: &'a Pdfa) -> Self {
        Self { pdfa, caches: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect() }
    }

    /// For each of some `sequences`, the sum of the values that `step` gives its events and its
    /// end. `known` turns the corpus's symbols into the model's.
    pub fn sums(
        &self,
        corpus: &Corpus,
        sequences: Range<usize>,
        known: &[Option<Symbol>],
        step: &(dyn Fn(StateId, Next) -> (f64, StateId) + Sync),
    ) -> Vec<f64> {
        let steps = corpus.events() + corpus.len();
        let cells = self.pdfa.states.len().saturating_mul(self.stride());
        let slots = cells.min(steps).min(MOST_SLOTS).max(self.stride()).next_power_of_two();
        let chunk = (CHUNK_STEPS / (steps / corpus.len().max(1)).max(1)).max(1);
        let mut sums = vec![0.0; sequences.len()];
        sums.par_chunks_mut(chunk).enumerate().for_each_init(
            Vec::new,
            |outcomes, (index, sums)| {
                let first = sequences.start + index * chunk;
                let thread = rayon::current_thread_index().unwrap_or(0) % self.caches.len();
                let mut cache = self.caches[thread].lock().unwrap_or_else(PoisonError::into_inner);
                if cache.latest.len() < slots {
                    *cache = Cache { latest: vec![VACANT; slots], displaced: vec![VACANT; slots] };
                }
                let (symbols, starts) = corpus.stretch(first..first + sums.len());
                self.lay_out(symbols, &starts, known, outcomes);
                self.walk(outcomes, &starts, &mut cache, sums, step);
            },
        );
        sums
    }

    /// How far apart the slots of neighbouring states are. An odd number spreads them evenly.
    fn stride(&self) -> usize {
        (self.pdfa.alphabet.len() + 2) | 1
    }

    /// Lists the outcomes of all steps, with an end after each sequence.
    fn lay_out(
        &self,
        symbols: &[Symbol],
        starts: &[usize],
        known: &[Option<Symbol>],
        outcomes: &mut Vec<u32>,
    ) {
        let (end, unknown) = (self.pdfa.outcome(Next::End), self.pdfa.outcome(Next::Unknown));
        outcomes.clear();
        outcomes.resize(symbols.len() + starts.len() - 1, unknown);
        starts[1..].iter().enumerate().for_each(|(ends, next)| outcomes[next + ends] = end);
        let mut at = 0;
        for outcome in outcomes {
            // Only ends follow the last event.
            let Some(symbol) = symbols.get(at) else { break };
            let event = known[symbol.index()].map_or(unknown, |symbol| symbol.0);
            let is_end = *outcome == end;
            *outcome = std::hint::select_unpredictable(is_end, end, event);
            at += usize::from(!is_end);
        }
    }

    fn walk(
        &self,
        outcomes: &[u32],
        starts: &[usize],
        Cache { latest, displaced }: &mut Cache,
        sums: &mut [f64],
        step: &dyn Fn(StateId, Next) -> (f64, StateId),
    ) {
        // Each lane starts at a sequence, after an equal share of the events.
        let firsts: [usize; LANES + 1] = std::array::from_fn(|lane| match lane {
            LANES => sums.len(),
            _ => starts.partition_point(|&start| start < lane * starts[sums.len()] / LANES),
        });
        let place = |lane: usize| starts[firsts[lane]] + firsts[lane];
        let stretches: [_; LANES] =
            std::array::from_fn(|lane| &outcomes[place(lane)..place(lane + 1)]);
        let mut lanes: [_; LANES] = std::array::from_fn(|lane| Lane {
            sequence: firsts[lane],
            state: StateId::START,
            sum: 0.0,
        });
        let (stride, end) = (self.stride(), self.pdfa.outcome(Next::End));
        let (latest, mask) = (&mut latest[..], displaced.len() - 1);
        let mut advance = |lane: &mut Lane, outcome: u32| {
            let slot = lane.state.index().wrapping_mul(stride).wrapping_add(outcome as usize);
            let entry = &mut latest[slot & mask];
            if entry.state != lane.state {
                self.fetch(entry, &mut displaced[slot & mask], lane.state, outcome, step);
            }
            let (sum, goes_on) = (lane.sum + entry.value, u64::from(outcome != end));
            sums[lane.sequence] = sum;
            lane.sum = f64::from_bits(sum.to_bits() & goes_on.wrapping_neg());
            lane.sequence += 1 - goes_on as usize;
            lane.state = entry.target;
        };
        let shortest = stretches.iter().map(|stretch| stretch.len()).min().unwrap_or(0);
        let abreast = stretches.map(|stretch| &stretch[..shortest]);
        for at in 0..shortest {
            for (lane, stretch) in lanes.iter_mut().zip(abreast) {
                advance(lane, stretch[at]);
            }
        }
        for (mut lane, stretch) in lanes.into_iter().zip(stretches) {
            stretch[shortest..].iter().for_each(|&outcome| advance(&mut lane, outcome));
        }
    }

    #[cold]
    fn fetch(
        &self,
        entry: &mut Entry,
        displaced: &mut Entry,
        state: StateId,
        outcome: u32,
        step: &dyn Fn(StateId, Next) -> (f64, StateId),
    ) {
        std::mem::swap(entry, displaced);
        if entry.state == state {
            return;
        }
        let next = match outcome.checked_sub(self.pdfa.outcome(Next::End)) {
            None => Next::Event(Symbol(outcome)),
            Some(0) => Next::End,
            Some(_) => Next::Unknown,
        };
        let (value, target) = step(state, next);
        let target = if next == Next::End { StateId::START } else { target };
        *entry = Entry { state, target, value };
    }
}
