//! Trying a change in full: what it would gain, and whether it is allowed.

use std::borrow::Cow;

use super::Search;
use super::objective::StateDeltas;
use super::routes::{Change, Effect, Moved, NEW};
use crate::learn::pdfa::graph::START;
use crate::learn::pdfa::sample::{Histogram, Sample};

#[derive(Clone, Copy, Debug)]
pub(super) struct Proposal {
    pub change: Change,
    pub gain: f64,
}

impl Proposal {
    pub fn better(self, other: Self) -> Self {
        if other.gain > self.gain { other } else { self }
    }
}

/// One thread's reusable memory.
pub(super) struct Scratch {
    /// The change that `effect` belongs to.
    pub tried: Option<Change>,
    pub effect: Effect,
    pub work: u64,
    /// The best gain among the changes that were not tried in full.
    pub near: f64,
    states: StateDeltas,
    pub histogram: Histogram,
    pub scores: Vec<f32>,
}

impl Scratch {
    pub fn new(sample: &Sample) -> Self {
        Self {
            tried: None,
            effect: Effect::default(),
            work: 0,
            near: 0.0,
            states: StateDeltas::default(),
            histogram: Histogram::new(sample),
            scores: Vec::new(),
        }
    }
}

impl Search<'_> {
    /// Tries to lead `edges`, which are tidy, to each of `targets`. If only a gain of `least`
    /// would do, a target may be given up early.
    pub(super) fn best_of(
        &self,
        moved: Moved,
        edges: &[u32],
        targets: impl IntoIterator<Item = u32>,
        least: f64,
        scratch: &mut Scratch,
    ) -> Option<Proposal> {
        let (graph, mut positions, mut best) = (self.graph(), None, None::<Proposal>);
        let from = graph.edge(edges[0]).target;
        let is_open = |&to: &u32| {
            to == NEW || (to != from && (graph.state(to).visits > 0 || graph.ground == Some(to)))
        };
        for to in targets.into_iter().filter(is_open) {
            let positions = positions.get_or_insert_with(|| self.positions_of(edges));
            let change = Change { moved, to };
            let limit = if graph.ground == Some(to) {
                usize::MAX
            } else {
                self.patience.saturating_mul(positions.len() + 8)
            };
            if least.is_finite() && self.is_hopeless(change, positions, scratch) {
                scratch.near = scratch.near.max(self.breadth().hopeless);
                continue;
            }
            let is_complete = self.routes.try_change(change, positions, limit, &mut scratch.effect);
            scratch.tried = Some(change);
            scratch.work += scratch.effect.size() as u64;
            if is_complete
                && self
                    .heights
                    .as_ref()
                    .is_none_or(|heights| heights.admit(graph, edges, to, &scratch.effect))
            {
                // A start that takes a state's place only renames it.
                let renames = matches!(moved, Moved::Into(_))
                    && to == START
                    && self.moved_edges(Moved::Into(START)).is_empty();
                let prior = if renames { 0.0 } else { self.objective.prior_gain(graph, edges, to) };
                let gain = prior
                    + self.objective.likelihood_gain(graph, &scratch.effect, &mut scratch.states);
                best = best.into_iter().chain([Proposal { change, gain }]).reduce(Proposal::better);
            }
        }
        best
    }

    /// Whether a few of the suffixes already show that a change would lose.
    fn is_hopeless(&self, change: Change, positions: &[u32], scratch: &mut Scratch) -> bool {
        let sizes = std::iter::successors(Some(8), |size| Some(size * 6));
        sizes.take_while(|size| size * 3 <= positions.len() && change.to != NEW).any(|size| {
            self.routes.try_change(change, &positions[..size], 12 * size, &mut scratch.effect);
            scratch.tried = None;
            scratch.work += scratch.effect.size() as u64;
            self.objective.likelihood_gain(self.graph(), &scratch.effect, &mut scratch.states)
                < self.breadth().hopeless
        })
    }

    fn positions_of(&self, edges: &[u32]) -> Cow<'_, [u32]> {
        if let [edge] = edges {
            return self.routes.positions(*edge).into();
        }
        let mut positions: Vec<u32> =
            edges.iter().flat_map(|&edge| self.routes.positions(edge)).copied().collect();
        positions.sort_unstable();
        positions.into()
    }
}
