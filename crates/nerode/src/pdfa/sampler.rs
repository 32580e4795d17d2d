//! Drawing sequences from a model.
//!
//! A step takes one random number and one look-up in the state's alias table (Walker, 1977). Each
//! sequence has random numbers of its own, so threads can share out the sequences in any way.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use super::Pdfa;
use crate::dfa::MAX_SAMPLE_LENGTH;
use crate::{Error, Result, StateId, Symbol};

/// About as many events as one of [`Sampler::batches`] has.
const BATCH_EVENTS: u64 = 1 << 15;
/// The outcome that stands for all those that a state has not seen.
const UNOBSERVED: u32 = u32::MAX;

/// Draws sequences with the probabilities that [`Pdfa::log_prob`] gives them.
///
/// A seed fixes an endless, numbered list of sequences.
#[derive(Debug)]
pub struct Sampler<'a> {
    pdfa: &'a Pdfa,
    /// The seed of sequence 0.
    first_seed: u64,
    drawn: u64,
    /// By state: its alias table.
    tables: Vec<Box<[Column]>>,
    /// By state, made when first needed: the running sums of its unobserved outcomes' chances.
    unobserved: Vec<OnceLock<Vec<f64>>>,
    kept_cells: AtomicUsize,
}

/// An outcome, and the state after it.
type Choice = (u32, StateId);

/// One of a table's equally likely columns. A draw below `threshold` takes its first choice.
#[derive(Debug)]
struct Column {
    threshold: u64,
    choices: [Choice; 2],
}

impl<'a> Sampler<'a> {
    /// The most chances of unobserved outcomes that are kept. Others are worked out for each draw.
    pub(crate) const KEPT_CELLS: usize = 1 << 24;

    /// Draws from the whole distribution.
    pub fn new(pdfa: &'a Pdfa, seed: u64) -> Self {
        Self::with_weights(pdfa, seed, |id| {
            let seen = pdfa
                .observed_in(id)
                .map(|(outcome, seen)| ((outcome, seen.target), seen.probability));
            let mut weights: Vec<_> = seen.collect();
            let rest = 1.0 - weights.iter().map(|choice| choice.1).sum::<f64>();
            weights.push(((UNOBSERVED, id), rest.max(0.0)));
            weights
        })
    }

    /// Takes only steps that the training data took, in proportion to their counts.
    ///
    /// Fails if those steps can lead to a state from which they reach no end.
    pub fn observed(pdfa: &'a Pdfa, seed: u64) -> Result<Self> {
        if let Some(state) = endless_state(pdfa) {
            return Err(Error::InvalidModel(format!(
                "no observed steps lead from state {state} to an end"
            )));
        }
        Ok(Self::with_weights(pdfa, seed, |id| {
            let counts =
                pdfa.state(id).outcomes(pdfa.alphabet.len()).map(|(_, count)| count as f64);
            pdfa.observed_in(id).map(|(outcome, seen)| (outcome, seen.target)).zip(counts).collect()
        }))
    }

    fn with_weights(
        pdfa: &'a Pdfa,
        seed: u64,
        weights: impl Fn(StateId) -> Vec<(Choice, f64)>,
    ) -> Self {
        let states = pdfa.states.len();
        Self {
            pdfa,
            first_seed: SplitMix64::seed_from_u64(seed).random(),
            drawn: 0,
            tables: (0..states).map(StateId::new).map(weights).map(alias_table).collect(),
            unobserved: vec![OnceLock::new(); states],
            kept_cells: AtomicUsize::new(0),
        }
    }

    /// The events of the next sequence, drawn as they are asked for. `None` is an unknown event.
    pub fn sequence(&mut self) -> impl Iterator<Item = Option<Symbol>> {
        self.drawn += 1;
        self.numbered(self.drawn - 1)
    }

    /// The same for the sequence with this 0-based `number`.
    #[inline]
    pub fn numbered(&self, number: u64) -> impl Iterator<Item = Option<Symbol>> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.first_seed.wrapping_add(number));
        let (mut state, end) = (StateId::START, self.pdfa.alphabet.len() as u32);
        std::iter::from_fn(move || {
            let table = &self.tables[state.index()];
            // The product's high half picks a column, and its low half is uniform within that.
            let draw = u128::from(random.random::<u64>()) * table.len() as u128;
            let column = &table[(draw >> 64) as usize];
            let mut choice = column.choices[usize::from(draw as u64 >= column.threshold)];
            if choice.0 == UNOBSERVED {
                choice = self.unobserved(state, random.random());
            }
            state = choice.1;
            (choice.0 != end).then_some((choice.0 < end).then_some(Symbol(choice.0)))
        })
        .fuse()
    }

    /// Gives `take` each event of a sequence, by its place in the alphabet or else the place after.
    ///
    /// Fails at the limit on a sample's length, so it is safe with a model that hardly ever ends.
    #[inline]
    pub fn draw(&self, number: u64, mut take: impl FnMut(usize)) -> Result<()> {
        let unknown = self.pdfa.alphabet.len();
        for (length, event) in self.numbered(number).enumerate() {
            if length == MAX_SAMPLE_LENGTH {
                return Err(Error::Limit(format!(
                    "a sample passed the limit of {MAX_SAMPLE_LENGTH} events: this model hardly ever ends"
                )));
            }
            take(event.map_or(unknown, |symbol| symbol.index()));
        }
        Ok(())
    }

    /// The numbers of the first `count` sequences, in portions that suit a thread.
    pub fn batches(&self, count: u64) -> impl Iterator<Item = Range<u64>> + use<> {
        let length = self.pdfa.events() / self.pdfa.sequences().max(1) + 1;
        let size = BATCH_EVENTS.div_ceil(length);
        (0..count)
            .step_by(size as usize)
            .map(move |first| first..count.min(first.saturating_add(size)))
    }

    #[cold]
    fn unobserved(&self, state: StateId, draw: f64) -> Choice {
        let (kept, symbols) = (&self.unobserved[state.index()], self.pdfa.alphabet.len());
        let has_room = || self.kept_cells.fetch_add(symbols, Ordering::Relaxed) < Self::KEPT_CELLS;
        let sums = match kept.get().is_some() || has_room() {
            true => Cow::Borrowed(kept.get_or_init(|| self.unobserved_sums(state))),
            false => Cow::Owned(self.unobserved_sums(state)),
        };
        let last = sums.len() - 1;
        let outcome = sums.partition_point(|&sum| sum <= draw * sums[last]).min(last);
        (outcome as u32, self.pdfa.step(state, (outcome < symbols).then(|| Symbol::new(outcome))))
    }

    fn unobserved_sums(&self, state: StateId) -> Vec<f64> {
        let mut row = self.pdfa.row(state);
        self.pdfa.observed_in(state).for_each(|(outcome, _)| row[outcome as usize] = 0.0);
        for outcome in 1..row.len() {
            row[outcome] += row[outcome - 1];
        }
        row
    }
}

/// Fills up the column of each light choice from a heavy one.
fn alias_table(mut weights: Vec<(Choice, f64)>) -> Box<[Column]> {
    let scale = weights.len() as f64 / weights.iter().map(|choice| choice.1).sum::<f64>();
    weights.iter_mut().for_each(|choice| choice.1 *= scale);
    let (mut light, mut heavy): (Vec<_>, Vec<_>) =
        weights.into_iter().partition(|choice| choice.1 < 1.0);
    let mut columns = Vec::with_capacity(light.len() + heavy.len());
    while let Some((choice, weight)) = light.pop().or_else(|| heavy.pop()) {
        // What rounding leaves at the last has a column to itself.
        let mut other = choice;
        if let Some(donor) = heavy.last_mut().filter(|_| weight < 1.0) {
            other = donor.0;
            donor.1 -= 1.0 - weight;
            light.extend(heavy.pop_if(|donor| donor.1 < 1.0));
        }
        columns
            .push(Column { threshold: (weight * 2f64.powi(64)) as u64, choices: [choice, other] });
    }
    columns.into()
}

/// A state that observed steps enter but never lead on to an end. No learned model has one.
fn endless_state(pdfa: &Pdfa) -> Option<usize> {
    let mut sources = vec![Vec::new(); pdfa.states.len()];
    for (id, state) in pdfa.states.iter().enumerate() {
        state.edges.iter().for_each(|edge| sources[edge.target.index()].push(id));
    }
    let mut can_end = vec![false; sources.len()];
    let mut open: Vec<usize> = (0..sources.len()).filter(|&id| pdfa.states[id].ends > 0).collect();
    while let Some(id) = open.pop() {
        if !std::mem::replace(&mut can_end[id], true) {
            open.extend(&sources[id]);
        }
    }
    (0..sources.len())
        .find(|&id| !can_end[id] && (id == StateId::START.index() || !sources[id].is_empty()))
}
