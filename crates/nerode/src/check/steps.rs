//! A model's steps, each with how surprising it is.
//!
//! A step's surprise is not its own probability, which a large alphabet makes small for every
//! step. It is the chance of a step *as rare as this one* in its state, estimated as Good and
//! Turing would: the share of the state's visits that went to steps seen at most once more often.

use std::cmp::Reverse;
use std::sync::OnceLock;

use crate::pdfa::Next;
use crate::{Pdfa, StateId, Symbol};

/// A surprise, in quarters of a bit. Calibrations are saved in this unit.
pub(super) type Level = u8;

pub(super) const LEVELS_PER_BIT: f64 = 4.0;
/// How many of a state's likeliest events are listed.
const LIKELIEST: usize = 12;

/// The surprise of a chance of one in `odds`.
pub(super) fn level(odds: f64) -> Level {
    (odds.log2() * LEVELS_PER_BIT) as Level
}

/// A step from a state: on an observed event, to an observed end, or any other.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// How often the training data took it.
    pub count: u64,
    /// That as a share of the state's visits.
    pub chance: f32,
    /// Where an observed event leads.
    pub target: StateId,
    pub level: Level,
}

pub(super) struct Steps<'a> {
    pub pdfa: &'a Pdfa,
    /// The observed steps by [`Pdfa::place`], then each state's unobserved one.
    steps: Vec<Step>,
    observed: usize,
    /// By state: a zero and its counts, in rising order, with their running sum.
    ranked: Vec<Box<[(u64, u64)]>>,
    /// By state, made when first needed.
    likeliest: Vec<OnceLock<Vec<Symbol>>>,
    /// By event: how often the training data had it.
    occurrences: Vec<u64>,
}

impl<'a> Steps<'a> {
    pub fn new(pdfa: &'a Pdfa) -> Self {
        let states = pdfa.states().len();
        let mut table = Self {
            pdfa,
            steps: Vec::new(),
            observed: 0,
            ranked: Vec::with_capacity(states),
            likeliest: vec![OnceLock::new(); states],
            occurrences: vec![0; pdfa.alphabet().len()],
        };
        let mut unobserved = Vec::with_capacity(states);
        for (index, state) in pdfa.states().iter().enumerate() {
            let id = StateId::new(index);
            let edges = state.edges.iter().map(|edge| (edge.count, edge.target));
            let observed = edges.chain((state.ends > 0).then_some((state.ends, id)));
            let mut counts: Vec<u64> = observed.clone().map(|step| step.0).chain([0]).collect();
            counts.sort_unstable();
            let mut visits = 0;
            let with_sum = |count| {
                visits += count;
                (count, visits)
            };
            table.ranked.push(counts.into_iter().map(with_sum).collect());
            let step = |table: &Self, (count, target)| Step {
                count,
                chance: count as f32 / visits.max(1) as f32,
                target,
                level: table.level_without(id, count, 0, 0),
            };
            observed.for_each(|counted| table.steps.push(step(&table, counted)));
            unobserved.push(step(&table, (0, id)));
            for edge in &state.edges {
                table.occurrences[edge.symbol.index()] += edge.count;
            }
        }
        table.observed = table.steps.len();
        table.steps.append(&mut unobserved);
        table
    }

    /// Treats the step on each event that was seen only once as unobserved.
    pub fn forget_scarce_events(&mut self) {
        for (id, state) in self.pdfa.states().iter().enumerate() {
            for edge in &state.edges {
                if self.occurrences[edge.symbol.index()] == 1 {
                    let index = self.index(StateId::new(id), Next::Event(edge.symbol));
                    self.steps[index].count = 0;
                }
            }
        }
    }

    /// How often the training data had an event.
    pub fn occurrences(&self, event: Option<Symbol>) -> u64 {
        event.map_or(0, |symbol| self.occurrences[symbol.index()])
    }

    /// The likeliest events in `state`, the likeliest first.
    pub fn likeliest(&self, state: StateId) -> &[Symbol] {
        self.likeliest[state.index()].get_or_init(|| {
            let mut edges: Vec<_> = self.pdfa.state(state).edges.iter().collect();
            edges.sort_by_key(|edge| Reverse(edge.count));
            edges.iter().take(LIKELIEST).map(|edge| edge.symbol).collect()
        })
    }

    /// The number of steps, which bounds their indexes.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &Step {
        &self.steps[index]
    }

    /// The index of the step that `next` takes from `state`.
    #[inline]
    pub fn index(&self, state: StateId, next: Next) -> usize {
        self.pdfa.place(state, next).unwrap_or(self.observed + state.index())
    }

    /// The state after a step, by whether it counts as `seen`. If not, the event alone decides,
    /// which a sequence that is left out of the counts hardly sways.
    #[inline]
    pub fn after(&self, state: StateId, next: Next, index: usize, seen: bool) -> StateId {
        match next {
            _ if seen => self.steps[index].target,
            Next::Event(symbol) => self.pdfa.most_entered(symbol).unwrap_or(state),
            _ => state,
        }
    }

    /// The surprise of a step seen `count` times, had the model been counted without a sequence
    /// that took the step `own` times and was in the state `own_visits` times.
    pub fn level_without(&self, state: StateId, count: u64, own: u64, own_visits: u64) -> Level {
        let ranked = &self.ranked[state.index()];
        let left = count.saturating_sub(own);
        let as_rare = ranked[ranked.partition_point(|&(other, _)| other <= left + 1) - 1].1;
        let as_rare = as_rare - if count <= left + 1 { count } else { 0 } + left;
        let visits = ranked[ranked.len() - 1].1.saturating_sub(own_visits);
        level((visits + 1) as f64 / (as_rare as f64 + 0.5))
    }
}
