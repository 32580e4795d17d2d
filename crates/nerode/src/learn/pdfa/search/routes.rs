//! The path of every sequence through a graph, and the exact effect of redirecting edges.
//!
//! A redirected suffix is followed only until it meets its old path again, which on real data
//! takes a few events. Trying a change reads shared state only, so many can be tried at once.

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::learn::pdfa::graph::{Edge, Graph, NOWHERE, START};
use crate::learn::pdfa::sample::{Sample, Token};

/// The edges that a change redirects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Moved {
    Edge(u32),
    /// All that enter a state, which thereby goes.
    Into(u32),
}

/// A target that does not exist yet. It takes over the edges of the state that it relieves.
pub(super) const NEW: u32 = NOWHERE - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Change {
    pub moved: Moved,
    pub to: u32,
}

pub(super) struct Routes<'a> {
    pub sample: &'a Sample,
    pub graph: Graph,
    /// By position.
    taken: Vec<Taken>,
    /// By edge: the positions that take it. If `untidy`, also some that no longer do, in any order.
    positions: Vec<Vec<u32>>,
    untidy: Vec<bool>,
}

/// The edge that a position takes. Its weight is repeated here, so that one cache line has both.
#[derive(Clone, Copy)]
struct Taken {
    edge: u32,
    weight: u32,
}

/// What a change would do. It is reused from one change to the next.
#[derive(Default)]
pub(super) struct Effect {
    /// By edge, those in `created` numbered after the graph's.
    flows: Vec<Flow>,
    touched: Vec<u32>,
    created: Vec<Edge>,
    created_index: HashMap<(u32, u32), u32>,
    /// Positions with the edge that they would take.
    rerouted: Vec<(u32, u32)>,
}

/// The weight of the suffixes that would come to an edge, and of those that would leave it.
#[derive(Clone, Copy, Default)]
struct Flow {
    coming: u64,
    leaving: u64,
}

impl Flow {
    fn net(self) -> i64 {
        self.coming.wrapping_sub(self.leaving) as i64
    }

    fn gross(self) -> u64 {
        self.coming + self.leaving
    }
}

impl Effect {
    /// Each edge of the graph that suffixes would come to or leave, with their weight.
    pub fn churn(&self, graph: &Graph) -> impl Iterator<Item = (u32, u64)> {
        let known = self.touched.iter().filter(|&&id| (id as usize) < graph.edges.len());
        known.map(|&id| (id, self.flows[id as usize].gross()))
    }

    /// Each edge whose count would change, as it is now, with the change.
    pub fn edges<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (&'a Edge, i64)> {
        let changed =
            self.touched.iter().map(|&id| (self.edge(graph, id), self.flows[id as usize].net()));
        changed.filter(|&(_, delta)| delta != 0)
    }

    /// The number of events rerouted.
    pub fn size(&self) -> usize {
        self.rerouted.len()
    }

    #[inline]
    fn edge<'a>(&'a self, graph: &'a Graph, id: u32) -> &'a Edge {
        graph
            .edges
            .get(id as usize)
            .unwrap_or_else(|| &self.created[id as usize - graph.edges.len()])
    }

    fn reset(&mut self, graph: &Graph) {
        for id in self.touched.drain(..) {
            self.flows[id as usize] = Flow::default();
        }
        for edge in self.created.drain(..) {
            self.created_index.remove(&(edge.source, edge.symbol));
        }
        self.rerouted.clear();
        self.grow(graph.edges.len());
    }

    fn grow(&mut self, edges: usize) {
        if self.flows.len() < edges {
            self.flows.resize(edges, Flow::default());
        }
    }

    #[inline]
    fn flow(&mut self, id: u32) -> &mut Flow {
        let flow = &mut self.flows[id as usize];
        if flow.gross() == 0 {
            self.touched.push(id);
        }
        flow
    }

    /// The edge that is missing from `edge.source` on `edge.symbol`, added as `edge` at first.
    fn create(&mut self, graph: &Graph, edge: Edge) -> u32 {
        let next = (graph.edges.len() + self.created.len()) as u32;
        let id = *self.created_index.entry((edge.source, edge.symbol)).or_insert(next);
        if id == next {
            self.created.push(edge);
            self.grow(next as usize + 1);
        }
        id
    }
}

impl<'a> Routes<'a> {
    /// Routes `sample` through the `states` of a structure whose steps `step` gives.
    pub fn new(
        sample: &'a Sample,
        states: usize,
        ground: Option<u32>,
        step: impl Fn(u32, u32) -> u32,
    ) -> Self {
        let mut graph = Graph::new(sample.end, states, ground);
        let (mut state, mut taken) = (START, Vec::with_capacity(sample.tokens.len()));
        // By edge: its count, and its number of positions.
        let mut totals = Vec::new();
        for token in &sample.tokens {
            let id = graph.ensure_edge(state, token.symbol);
            if id as usize == totals.len() {
                totals.push((0, 0));
                let edge = &mut graph.edges[id as usize];
                if edge.target == NOWHERE && edge.symbol != sample.end {
                    edge.target = step(state, token.symbol);
                }
            }
            totals[id as usize].0 += i64::from(token.weight);
            totals[id as usize].1 += 1;
            taken.push(Taken { edge: id, weight: token.weight });
            state = if token.symbol == sample.end { START } else { graph.edge(id).target };
        }
        (0..).zip(&totals).for_each(|(id, &(count, _))| graph.add_count(id, count));
        let mut positions: Vec<Vec<u32>> =
            totals.iter().map(|&(_, size)| Vec::with_capacity(size)).collect();
        (0..)
            .zip(&taken)
            .for_each(|(position, taken)| positions[taken.edge as usize].push(position));
        Self { sample, untidy: vec![false; positions.len()], graph, taken, positions }
    }

    /// The positions that take an edge, ascending, once it is tidy.
    pub fn positions(&self, edge: u32) -> &[u32] {
        debug_assert!(!self.untidy[edge as usize]);
        &self.positions[edge as usize]
    }

    /// What comes right after a tidy edge.
    pub fn after(&self, edge: u32) -> impl Iterator<Item = Token> {
        self.positions(edge).iter().map(|&position| {
            let Taken { edge, weight } = self.taken[position as usize + 1];
            Token { symbol: self.graph.edge(edge).symbol, weight }
        })
    }

    /// For each suffix of a tidy edge: the edge that it takes next, the symbol after that, and its weight.
    pub fn pairs_after(&self, edge: u32) -> impl Iterator<Item = ((u32, u32), u64)> {
        self.positions(edge).iter().map(|&position| {
            let Taken { edge, weight } = self.taken[position as usize + 1];
            let has_ended = self.graph.edge(edge).target == NOWHERE;
            let symbol =
                if has_ended { self.graph.end } else { self.sample.at(position + 2).symbol };
            ((edge, symbol), weight.into())
        })
    }

    pub fn tidy(&mut self, edge: u32) {
        tidy(
            &self.taken,
            edge,
            &mut self.positions[edge as usize],
            &mut self.untidy[edge as usize],
        );
    }

    pub fn tidy_all(&mut self) {
        let lists =
            self.positions.par_iter_mut().zip(&mut self.untidy).enumerate().with_min_len(256);
        lists.for_each(|(edge, (positions, untidy))| {
            tidy(&self.taken, edge as u32, positions, untidy)
        });
    }

    /// Works out the effect of `change`, whose edges are taken at the ascending `positions`.
    /// Returns false if that would reroute more than `limit` events.
    pub fn try_change(
        &self,
        change: Change,
        positions: &[u32],
        limit: usize,
        effect: &mut Effect,
    ) -> bool {
        let graph = &self.graph;
        effect.reset(graph);
        let to = if change.to == NEW { graph.states.len() as u32 } else { change.to };
        let target = |id: u32, edge: &Edge| match change.moved {
            Moved::Edge(moved) if moved == id => to,
            Moved::Into(state) if state == edge.target => to,
            _ => edge.target,
        };
        let mut position = 0;
        for &taken_at in positions {
            if taken_at < position {
                continue;
            }
            position = taken_at + 1;
            let mut state = to;
            while state != NOWHERE {
                let Taken { edge: old_id, weight } = self.taken[position as usize];
                let old = graph.edge(old_id);
                if old.source == state {
                    break;
                }
                let id = graph
                    .find(state, old.symbol)
                    .filter(|&id| graph.edge(id).count > 0)
                    .unwrap_or_else(|| {
                        let loops = graph.ground == Some(state) && old.target != NOWHERE;
                        effect.create(
                            graph,
                            Edge {
                                source: state,
                                symbol: old.symbol,
                                target: if loops { state } else { target(old_id, old) },
                                count: 0,
                            },
                        )
                    });
                let weight = u64::from(weight);
                effect.flow(old_id).leaving += weight;
                effect.flow(id).coming += weight;
                effect.rerouted.push((position, id));
                if effect.rerouted.len() > limit {
                    return false;
                }
                state = target(id, effect.edge(graph, id));
                position += 1;
            }
        }
        true
    }

    /// Makes the change just tried, which redirects the edges `moved`. Returns their new target.
    pub fn commit(&mut self, change: Change, moved: &[u32], effect: &Effect) -> u32 {
        let to = if change.to == NEW { self.graph.add_state() } else { change.to };
        let known = self.graph.edges.len();
        let create = |edge: &Edge| {
            let id = self.graph.ensure_edge(edge.source, edge.symbol);
            self.graph.edges[id as usize].target = edge.target;
            id
        };
        let created: Vec<u32> = effect.created.iter().map(create).collect();
        let real = |id: u32| (id as usize).checked_sub(known).map_or(id, |index| created[index]);
        self.positions.resize_with(self.graph.edges.len(), Vec::new);
        self.untidy.resize(self.graph.edges.len(), false);
        for &id in &effect.touched {
            self.graph.add_count(real(id), effect.flows[id as usize].net());
            self.untidy[real(id) as usize] = true;
        }
        for &(position, id) in &effect.rerouted {
            self.taken[position as usize].edge = real(id);
            self.positions[real(id) as usize].push(position);
        }
        moved.iter().for_each(|&id| self.graph.edges[id as usize].target = to);
        to
    }
}

fn tidy(taken: &[Taken], edge: u32, positions: &mut Vec<u32>, untidy: &mut bool) {
    if std::mem::take(untidy) {
        positions.retain(|&position| taken[position as usize].edge == edge);
        // The list is a few ascending runs, which a stable sort merges.
        positions.sort();
        positions.dedup();
    }
}
