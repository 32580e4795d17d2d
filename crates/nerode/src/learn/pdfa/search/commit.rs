//! Making the changes that were proposed, one by one.

use hashbrown::HashMap;

use super::Search;
use super::routes::{Change, Moved, NEW};
use super::trial::{Proposal, Scratch};
use crate::Result;
use crate::learn::pdfa::graph::{Edge, Graph, NOWHERE};

impl Search<'_> {
    /// Makes, in order, the proposals that still gain `least`. It adds no state beyond
    /// `max_states` and stops at `min_states`. Returns the gain.
    pub(super) fn make(
        &mut self,
        proposals: Vec<Proposal>,
        least: f64,
        max_states: usize,
        min_states: usize,
    ) -> Result<f64> {
        let (mut scratch, mut total, mut states) =
            (Scratch::new(self.routes.sample), 0.0, self.states());
        // By state: the states split off it in this round, which its other edges may prefer too.
        let mut offshoots: HashMap<u32, Vec<u32>> = HashMap::new();
        for Proposal { change, .. } in proposals {
            if states <= min_states {
                break;
            }
            self.report()?;
            let moved = self.moved_edges(change.moved);
            let Some(from) = moved.first().map(|&edge| self.graph().edge(edge).target) else {
                continue;
            };
            moved.iter().for_each(|&edge| self.routes.tidy(edge));
            let recent = offshoots
                .get(&from)
                .filter(|_| change.to == NEW)
                .into_iter()
                .flatten()
                .rev()
                .take(4)
                .copied();
            let targets =
                recent.chain((change.to != NEW || states < max_states).then_some(change.to));
            let Some(best) = self
                .best_of(change.moved, &moved, targets, f64::NEG_INFINITY, &mut scratch)
                .filter(|best| best.gain >= least)
            else {
                continue;
            };
            if scratch.tried != Some(best.change) {
                self.best_of(
                    change.moved,
                    &moved,
                    [best.change.to],
                    f64::NEG_INFINITY,
                    &mut scratch,
                );
            }
            let to = self.commit(best.change, &moved, &scratch, &mut states);
            if best.change.to == NEW {
                offshoots.entry(from).or_default().push(to);
            }
            total += best.gain;
        }
        self.work += scratch.work;
        Ok(total)
    }

    pub(super) fn moved_edges(&self, moved: Moved) -> Vec<u32> {
        let mut edges = match moved {
            Moved::Edge(edge) => vec![edge],
            Moved::Into(state) => self.entering[state as usize]
                .iter()
                .copied()
                .filter(|&id| self.graph().edge(id).target == state)
                .collect(),
        };
        edges.retain(|&id| self.graph().edge(id).count > 0);
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// Makes the change last tried, keeping the prior, the lists and the count of `states` in step.
    fn commit(
        &mut self,
        change: Change,
        moved: &[u32],
        scratch: &Scratch,
        states: &mut usize,
    ) -> u32 {
        let graph = &self.routes.graph;
        let from = graph.edge(moved[0]).target;
        let turns = |&(edge, delta): &(&Edge, i64)| {
            edge.count == 0 || edge.count.wrapping_add_signed(delta) == 0
        };
        let turning = scratch.effect.edges(graph).filter(turns).map(|(edge, _)| edge);
        let mut affected: Vec<(u32, u32)> = turning
            .chain(moved.iter().map(|&id| graph.edge(id)))
            .map(|edge| (edge.source, edge.symbol))
            .collect();
        affected.sort_unstable();
        affected.dedup();
        let links = |graph: &Graph| -> Vec<(u32, Edge)> {
            let found = affected.iter().filter_map(|&(source, symbol)| graph.find(source, symbol));
            found
                .map(|id| (id, *graph.edge(id)))
                .filter(|(_, edge)| edge.count > 0 && edge.target != NOWHERE)
                .collect()
        };
        let visited = |graph: &Graph| {
            let sources = affected
                .chunk_by(|a, b| a.0 == b.0)
                .map(|run| run[0].0)
                .filter(|&id| graph.ground != Some(id));
            sources
                .filter(|&id| graph.states.get(id as usize).is_some_and(|state| state.visits > 0))
                .count()
        };
        for (id, weight) in scratch.effect.churn(graph) {
            self.edges_due.stir(id, weight);
            self.states_due.stir(graph.edge(id).source, weight);
        }
        *states -= visited(graph);
        links(graph).iter().for_each(|(_, edge)| self.objective.remove_edge(edge));
        let to = self.routes.commit(change, moved, &scratch.effect);
        let graph = &self.routes.graph;
        *states += visited(graph);
        self.objective.add_state(to, graph.edge(moved[0]).symbol);
        self.entering.resize_with(graph.states.len(), Vec::new);
        for (id, edge) in links(graph) {
            self.objective.add_edge(&edge);
            self.entering[edge.target as usize].push(id);
        }
        if let Some(heights) = &mut self.heights {
            heights.add_states(graph, from);
        }
        to
    }
}
