//! The loop that every method shares (Castro and Gavaldà, ICGI 2008): take the undecided edge with
//! the most suffixes, lead it to a safe state or make it a new one, repeat.
//!
//! An undecided edge holds the suffixes that wait on it. Once it is decided, only those move on,
//! to the next undecided edge, so each event is routed once in the whole run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Graph, NOWHERE, START};
use super::sample::Sample;
use super::suffix_tree::SuffixTree;
use crate::{Progress, Result};

/// The most states of a model. The cost of finding them grows with their square.
pub(super) const MOST_STATES: usize = 20_000;
/// An acyclic model grows no deeper than this. Longer sequences finish in the ground state.
const ACYCLIC_DEPTH: u32 = 256;

/// What tells states apart: the one thing in which the methods differ.
pub(super) trait Test {
    fn decide(&mut self, frontier: &Frontier<'_>, candidate: &Candidate<'_>) -> Decision;
    /// What became of the candidate last decided. A limit may have turned a promotion down.
    fn settled(&mut self, _candidate: &Candidate<'_>, _decision: Decision) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Merge(u32),
    Promote,
    Ground,
}

/// An undecided edge.
pub(super) struct Candidate<'a> {
    pub source: u32,
    pub symbol: u32,
    pub count: u64,
    pub suffixes: &'a [u32],
    /// By state: whether a merge would close a cycle that is not wanted.
    barred: &'a [bool],
}

impl Candidate<'_> {
    pub fn may_enter(&self, state: u32) -> bool {
        !self.barred.get(state as usize).is_some_and(|&barred| barred)
    }
}

pub(super) struct Frontier<'a> {
    pub sample: &'a Sample,
    pub graph: Graph,
    /// By state: all the suffixes routed through it so far.
    pooled: Vec<Vec<u32>>,
    /// By edge.
    waiting: Vec<Vec<u32>>,
    queue: BinaryHeap<(u64, Reverse<u32>)>,
    routed: u64,
}

impl<'a> Frontier<'a> {
    /// Decides every edge that the sample takes.
    pub fn run(
        sample: &'a Sample,
        test: &mut dyn Test,
        acyclic: bool,
        progress: Progress<'_>,
    ) -> Result<Graph> {
        let graph = Graph::new(sample.end, 1, None);
        let mut frontier = Self {
            sample,
            graph,
            pooled: Vec::new(),
            waiting: Vec::new(),
            queue: BinaryHeap::new(),
            routed: 0,
        };
        let mut ancestry = acyclic.then(Ancestry::new);
        frontier.route(START, &sample.starts);
        while let Some((count, Reverse(id))) = frontier.queue.pop() {
            let edge = *frontier.graph.edge(id);
            // An edge is queued again each time that it grows; its largest entry comes first.
            if edge.target != NOWHERE {
                continue;
            }
            progress.report("learning", frontier.routed, Some(sample.tokens.len() as u64))?;
            let suffixes = std::mem::take(&mut frontier.waiting[id as usize]);
            let barred =
                ancestry.as_ref().map_or_else(Vec::new, |ancestry| ancestry.of(edge.source));
            let candidate = Candidate {
                source: edge.source,
                symbol: edge.symbol,
                count,
                suffixes: &suffixes,
                barred: &barred,
            };
            let too_deep = ancestry
                .as_ref()
                .is_some_and(|ancestry| ancestry.depths[edge.source as usize] >= ACYCLIC_DEPTH);
            let decision = match test.decide(&frontier, &candidate) {
                Decision::Promote if too_deep || frontier.graph.states.len() >= MOST_STATES => {
                    Decision::Ground
                }
                decision => decision,
            };
            test.settled(&candidate, decision);
            let target = match decision {
                Decision::Merge(state) => state,
                Decision::Promote => frontier.graph.add_state(),
                Decision::Ground => frontier.graph.ensure_ground(),
            };
            frontier.graph.edges[id as usize].target = target;
            if let Some(ancestry) = &mut ancestry {
                ancestry.link(edge.source, target);
            }
            frontier.route(target, &suffixes);
        }
        Ok(frontier.graph)
    }

    /// All the suffixes routed through `state` so far.
    pub fn pooled(&self, state: u32) -> &[u32] {
        &self.pooled[state as usize]
    }

    /// Moves suffixes on from `from` until each ends or meets an undecided edge.
    fn route(&mut self, from: u32, suffixes: &[u32]) {
        self.pooled.resize_with(self.graph.states.len(), Vec::new);
        // Each edge that grows, with its count before.
        let mut grown = Vec::new();
        for &suffix in suffixes {
            let (mut state, mut position) = (from, suffix);
            loop {
                let token = self.sample.at(position);
                let id = self.graph.ensure_edge(state, token.symbol);
                self.graph.add_count(id, i64::from(token.weight));
                self.pooled[state as usize].push(position);
                position += 1;
                state = self.graph.edge(id).target;
                if state != NOWHERE {
                    continue;
                }
                if token.symbol != self.sample.end {
                    if self.waiting.len() <= id as usize {
                        self.waiting.resize_with(id as usize + 1, Vec::new);
                    }
                    self.waiting[id as usize].push(position);
                    grown.push((id, self.graph.edge(id).count));
                }
                break;
            }
            self.routed += u64::from(position - suffix);
        }
        let is_latest = |&(id, count): &(u32, u64)| self.graph.edge(id).count == count;
        self.queue
            .extend(grown.into_iter().filter(is_latest).map(|(id, count)| (count, Reverse(id))));
    }
}

/// Trees of the suffixes routed through each safe state, rebuilt when those have grown by half.
pub(super) struct PooledTrees {
    cap: usize,
    /// By state: its tree, and how many suffixes the state had when that was built.
    trees: Vec<(SuffixTree, usize)>,
}

impl PooledTrees {
    /// A tree holds about `cap` suffixes at most.
    pub fn new(cap: usize) -> Self {
        Self { cap, trees: Vec::new() }
    }

    pub fn of(&mut self, frontier: &Frontier<'_>, state: u32) -> &mut SuffixTree {
        self.trees.resize_with(frontier.pooled.len(), Default::default);
        let (pooled, (tree, built_from)) =
            (frontier.pooled(state), &mut self.trees[state as usize]);
        if 2 * pooled.len() > 3 * *built_from && *built_from < self.cap {
            (*tree, *built_from) =
                (SuffixTree::capped(frontier.sample, pooled, self.cap), pooled.len());
        }
        tree
    }
}

/// Which states lead to which, for keeping cycles out.
struct Ancestry {
    parents: Vec<Vec<u32>>,
    /// By state: its distance from the start when it was made.
    depths: Vec<u32>,
}

impl Ancestry {
    fn new() -> Self {
        Self { parents: vec![Vec::new()], depths: vec![0] }
    }

    fn link(&mut self, source: u32, target: u32) {
        if target as usize == self.parents.len() {
            self.parents.push(Vec::new());
            self.depths.push(self.depths[source as usize] + 1);
        }
        if !self.parents[target as usize].contains(&source) {
            self.parents[target as usize].push(source);
        }
    }

    /// By state: whether it is `state` or leads to it.
    fn of(&self, state: u32) -> Vec<bool> {
        let (mut found, mut open) = (vec![false; self.parents.len()], vec![state]);
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut found[state as usize], true) {
                open.extend(&self.parents[state as usize]);
            }
        }
        found
    }
}
