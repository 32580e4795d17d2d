//! Giving an edge a new state, which keeps the old successors.
//!
//! Two histories may agree on the next event and differ after it. No single change then gains: the
//! state between must be split early, at a loss, before the one that differs can be.

use hashbrown::HashSet;
use rayon::prelude::*;

use super::Search;
use super::routes::{Change, Moved, NEW};
use super::trial::Proposal;
use crate::learn::pdfa::graph::{Edge, NOWHERE};
use crate::pdfa::summed;

/// An early split must promise this many nats on this many suffixes. It is there to escape a
/// wrong structure, and not to refine a good one.
const PROMISING: f64 = 20.0;
const SUFFIXES: usize = 300;

impl Search<'_> {
    /// Whether `count` of the suffixes of `edge` could leave its target for a state of their own.
    pub(super) fn can_split(&self, edge: &Edge, count: u64) -> bool {
        let graph = self.graph();
        edge.target != NOWHERE
            && graph.ground != Some(edge.source)
            && count < graph.state(edge.target).visits
    }

    /// What that gains if they go on with `counts`, given what the target gains by their `leaving`,
    /// and the `prior`'s gain.
    pub(super) fn split_gain(&self, counts: &[(u32, u64)], leaving: f64, prior: f64) -> f64 {
        leaving + self.marginal().alone(counts) + prior - self.objective.state_price
    }

    /// For each state, the most promising early split, best first.
    pub(super) fn propose_early_splits(&self) -> Vec<Proposal> {
        let graph = self.graph();
        let promise =
            |id: u32| Some((id, self.gain_in_two_steps(id).filter(|&gain| gain > PROMISING)?));
        let mut edges: Vec<_> =
            (0..graph.edges.len() as u32).into_par_iter().filter_map(promise).collect();
        edges.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut split = HashSet::new();
        edges.retain(|&(id, _)| split.insert(graph.edge(id).target));
        let proposal =
            |(id, gain)| Proposal { change: Change { moved: Moved::Edge(id), to: NEW }, gain };
        edges.into_iter().map(proposal).collect()
    }

    fn gain_in_two_steps(&self, id: u32) -> Option<f64> {
        let graph = self.graph();
        let edge = Some(graph.edge(id)).filter(|edge| edge.count > 2 && edge.target != NOWHERE)?;
        let pairs = summed(self.routes.pairs_after(id).take(SUFFIXES).collect());
        let gain = |edge: &Edge, counts: &[(u32, u64)]| {
            self.can_split(edge, counts.iter().map(|&(_, count)| count).sum()).then(|| {
                let leaving = self.marginal().change(graph, edge.target, counts, -1);
                self.split_gain(counts, leaving, self.objective.prior_gains(edge)(NEW))
            })
        };
        let (mut first, mut second, mut later) = (Vec::new(), Vec::new(), 0.0);
        for run in pairs.chunk_by(|a, b| a.0.0 == b.0.0) {
            let (next, count) = (graph.edge(run[0].0.0), run.iter().map(|&(_, count)| count).sum());
            first.push((next.symbol, count));
            if count > 2 {
                second.clear();
                second.extend(run.iter().map(|&((_, symbol), count)| (symbol, count)));
                later += gain(next, &second).map_or(0.0, |gain| gain.max(0.0));
            }
        }
        Some(gain(edge, &first)? + later)
    }
}
