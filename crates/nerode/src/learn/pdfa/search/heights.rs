//! Keeping cycles out while edges move.

use super::routes::Effect;
use crate::learn::pdfa::graph::{Graph, NOWHERE};

/// By state: a number that falls along every edge.
#[derive(Default)]
pub(super) struct Heights(Vec<u32>);

impl Heights {
    /// One more than the longest path from each state, and zero for the ground state.
    pub fn new(graph: &Graph, entering: &[Vec<u32>]) -> Self {
        let is_ground = |state: u32| graph.ground == Some(state);
        let mut unsettled = vec![0; graph.states.len()];
        graph
            .links()
            .filter(|edge| !is_ground(edge.source))
            .for_each(|edge| unsettled[edge.source as usize] += 1);
        let mut heights: Vec<u32> =
            (0..graph.states.len() as u32).map(|state| u32::from(!is_ground(state))).collect();
        let mut settled: Vec<usize> =
            (0..graph.states.len()).filter(|&state| unsettled[state] == 0).collect();
        while let Some(state) = settled.pop() {
            for source in entering[state]
                .iter()
                .map(|&edge| graph.edge(edge).source)
                .filter(|&source| !is_ground(source))
            {
                let source = source as usize;
                heights[source] = heights[source].max(heights[state] + 1);
                unsettled[source] -= 1;
                if unsettled[source] == 0 {
                    settled.push(source);
                }
            }
        }
        Self(heights)
    }

    /// A new state stands at the height of the one that it relieves.
    pub fn add_states(&mut self, graph: &Graph, relieved: u32) {
        self.0.resize(graph.states.len(), self.0[relieved as usize]);
    }

    pub fn may_link(&self, graph: &Graph, source: u32, target: u32) -> bool {
        graph.ground == Some(target) || self.0[target as usize] < self.0[source as usize]
    }

    /// Whether the `moved` edges may lead `to` a state, with this `effect`.
    pub fn admit(&self, graph: &Graph, moved: &[u32], to: u32, effect: &Effect) -> bool {
        let relieved = graph.edge(moved[0]).target;
        let known =
            |state: u32| if (state as usize) < graph.states.len() { state } else { relieved };
        let mut created = effect
            .edges(graph)
            .map(|(edge, _)| edge)
            .filter(|edge| edge.count == 0 && edge.target != NOWHERE);
        moved.iter().all(|&edge| self.may_link(graph, graph.edge(edge).source, known(to)))
            && created.all(|edge| self.may_link(graph, known(edge.source), known(edge.target)))
    }
}
