//! Merging a candidate into a permanent state, and taking it back (the paper's Algorithms 3 and 4).
//!
//! Every change is logged, so a merge that fails leaves no trace and a search can backtrack. The
//! graph always fits every label, and acceptance stays possible from every permanent state.

use hashbrown::HashSet;

use super::graph::{DEAD, Facts, Graph, Link, NodeId, ROOT};
use super::sample::Sample;
use crate::Symbol;

/// An undecided node, with the one link that enters it. It is the root of a tree, whose leaves
/// may be states if a node further down has been merged already.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub parent: NodeId,
    pub symbol: Symbol,
    pub node: NodeId,
}

/// One step of the log, with what was there before.
#[derive(Clone, Copy, Debug)]
enum Change {
    Facts(NodeId, Facts),
    Link(NodeId, Symbol, Option<NodeId>),
    Promotion,
}

struct Conflict;

#[derive(Clone)]
pub(super) struct Merger<'a> {
    pub sample: &'a Sample<'a>,
    pub graph: Graph,
    /// The states so far, oldest first, without the dead one.
    pub permanent: Vec<NodeId>,
    /// Steps taken so far: the measure of every budget.
    pub work: u64,
    log: Vec<Change>,
    /// The fold's own stack: a node, the node folded into it, and the next link of the latter.
    frames: Vec<(NodeId, NodeId, usize)>,
    /// Whether this fold may have folded a node that is still on the stack as a kept one.
    turned: bool,
}

impl<'a> Merger<'a> {
    /// Starts with the root as the only permanent state.
    pub fn new(sample: &'a Sample<'a>, graph: Graph) -> Self {
        Self::with_states(sample, graph, &[ROOT])
    }

    /// Starts with live nodes as permanent states, wherever they lie. The root must be the first.
    pub fn with_states(sample: &'a Sample<'a>, mut graph: Graph, states: &[NodeId]) -> Self {
        states.iter().for_each(|&state| graph[state].permanent = true);
        Self {
            sample,
            graph,
            permanent: states.to_vec(),
            work: 0,
            log: Vec::new(),
            frames: Vec::new(),
            turned: false,
        }
    }

    /// The undecided nodes that hang from `parent`.
    pub fn candidates_of(&self, parent: NodeId) -> impl Iterator<Item = Candidate> {
        let undecided = |link: &&Link| !self.graph[link.target].permanent;
        let links = self.graph.links(parent).iter().filter(undecided);
        links.map(move |link| Candidate { parent, symbol: link.symbol, node: link.target })
    }

    /// Whether a candidate found earlier is still one.
    pub fn is_open(&self, candidate: Candidate) -> bool {
        !self.graph[candidate.node].permanent
            && self.graph.target(candidate.parent, candidate.symbol) == Some(candidate.node)
    }

    /// Makes a node a state of its own.
    pub fn promote(&mut self, node: NodeId) {
        self.graph[node].permanent = true;
        self.permanent.push(node);
        self.log.push(Change::Promotion);
    }

    /// Merges a candidate into a permanent `state`, unless that would contradict a label.
    pub fn merge(&mut self, candidate: Candidate, state: NodeId) -> bool {
        if state == DEAD && self.graph[candidate.parent].label.set().is_some() {
            return false;
        }
        let mark = self.mark();
        self.relink(candidate.parent, candidate.symbol, Some(state));
        let fits = self.fold(state, candidate.node).is_ok() && self.stays_alive(candidate, mark);
        self.work += (self.log.len() - mark) as u64;
        if !fits {
            self.undo(mark);
        }
        fits
    }

    /// A point that [`Merger::undo`] can return to.
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for change in self.log.drain(mark..).rev() {
            match change {
                Change::Facts(node, facts) => self.graph[node] = facts,
                Change::Link(node, symbol, target) => {
                    self.graph.set_target(node, symbol, target);
                }
                Change::Promotion => {
                    let node = self.permanent.pop().expect("a promoted state");
                    self.graph[node].permanent = false;
                }
            }
        }
    }

    /// Makes the changes so far final. Returns the new candidates, and the waiting nodes that grew.
    pub fn commit(&mut self) -> (Vec<Candidate>, Vec<NodeId>) {
        let (mut new, mut grown, mut promoted) = (Vec::new(), Vec::new(), 0);
        for &change in &self.log {
            match change {
                Change::Facts(node, facts) if facts.waiting && !facts.permanent => grown.push(node),
                Change::Link(parent, symbol, None) if self.graph[parent].permanent => {
                    let target = self.graph.target(parent, symbol);
                    new.extend(target.map(|node| Candidate { parent, symbol, node }));
                }
                Change::Promotion => promoted += 1,
                _ => {}
            }
        }
        self.log.clear();
        for &state in self.permanent.iter().rev().take(promoted) {
            new.extend(self.candidates_of(state));
        }
        grown.sort_unstable();
        grown.dedup();
        (new, grown)
    }

    /// Depth first and over every shared symbol, on a stack of its own.
    fn fold(&mut self, state: NodeId, node: NodeId) -> Result<(), Conflict> {
        self.frames.clear();
        self.turned = false;
        self.unite(state, node)?;
        while let Some((kept, folded, next)) = self.frames.pop() {
            let links = self.graph.links(folded);
            let Some(&Link { symbol, target }) = links.get(next) else { continue };
            if next + 1 < links.len() {
                self.frames.push((kept, folded, next + 1));
            }
            let label = self.graph[kept].label;
            if let Some(twin) = self.graph.target(kept, symbol) {
                if !self.graph[target].permanent {
                    self.unite(twin, target)?;
                } else if !self.graph[twin].permanent {
                    // The folded tree leads back to a state, so here the other side gives way.
                    self.relink(kept, symbol, Some(target));
                    self.turned = true;
                    self.unite(target, twin)?;
                } else if twin != target {
                    return Err(Conflict);
                }
            } else if label != self.graph[folded].label && self.sample.forbids(label, symbol) {
                self.unite(DEAD, target)?;
            } else {
                self.relink(kept, symbol, Some(target));
            }
        }
        Ok(())
    }

    /// Gives `kept` the facts of `folded`, and leaves their links for the fold.
    #[inline]
    fn unite(&mut self, kept: NodeId, folded: NodeId) -> Result<(), Conflict> {
        let (before, other) = (self.graph[kept], self.graph[folded]);
        if kept == DEAD {
            return if other.live { Err(Conflict) } else { Ok(()) };
        }
        if before.label.conflicts(other.label) {
            return Err(Conflict);
        }
        self.log.push(Change::Facts(kept, before));
        self.graph[kept] = Facts {
            label: before.label.join(other.label),
            weight: before.weight.saturating_add(other.weight),
            live: before.live || other.live,
            ..before
        };
        if self.turned {
            let stale = self.frames.iter_mut().filter(|frame| frame.0 == folded);
            stale.for_each(|frame| frame.0 = kept);
        }
        self.frames.push((kept, folded, 0));
        if before.label.set().is_none() && other.label.set().is_some() {
            self.cut_forbidden_links(kept)?;
        }
        Ok(())
    }

    /// Holds a node's links to the set of symbols that it has just been given.
    fn cut_forbidden_links(&mut self, node: NodeId) -> Result<(), Conflict> {
        for Link { symbol, target } in self.graph.links(node).to_vec() {
            if self.sample.forbids(self.graph[node].label, symbol) {
                self.unite(DEAD, target)?;
                self.relink(node, symbol, None);
            } else if target == DEAD {
                return Err(Conflict);
            }
        }
        Ok(())
    }

    #[inline]
    fn relink(&mut self, node: NodeId, symbol: Symbol, target: Option<NodeId>) {
        let before = self.graph.set_target(node, symbol, target);
        self.log.push(Change::Link(node, symbol, before));
    }

    /// A merge can close a loop of rejecting states, whose labels would then all be wrong. The
    /// loop must hold the link that was moved or a label that was completed.
    fn stays_alive(&self, candidate: Candidate, mark: usize) -> bool {
        let relabelled = self.log[mark..].iter().filter_map(|change| match *change {
            Change::Facts(node, before) if before.permanent => {
                (before.label != self.graph[node].label).then_some(node)
            }
            _ => None,
        });
        let mut suspects: Vec<NodeId> = relabelled.chain([candidate.parent]).collect();
        suspects.sort_unstable();
        suspects.dedup();
        suspects.into_iter().all(|state| self.can_accept_from(state))
    }

    /// Whether `state` reaches a node that may accept, or that has a link still to be decided.
    pub fn can_accept_from(&self, state: NodeId) -> bool {
        let is_way_out = |node: NodeId| {
            let Facts { label, permanent, .. } = self.graph[node];
            !permanent
                || label.accepted() != Some(false)
                || self.graph.links(node).len() < self.sample.room(label)
        };
        if is_way_out(state) {
            return true;
        }
        let mut seen: HashSet<NodeId> = [DEAD, state].into();
        let mut pending = vec![state];
        while let Some(node) = pending.pop() {
            for link in self.graph.links(node) {
                if link.target != DEAD && is_way_out(link.target) {
                    return true;
                }
                if seen.insert(link.target) {
                    pending.push(link.target);
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::Progress;
    use crate::dfa::{Sampler, compile};

    fn snapshot(graph: &Graph) -> Vec<(Facts, Vec<Link>)> {
        (0..graph.len() as NodeId).map(|node| (graph[node], graph.links(node).to_vec())).collect()
    }

    /// Tries every candidate on every state. Returns how many merges failed in mid-fold, with more
    /// to take back than the moved link.
    fn try_every_merge(labelled_in_full: usize, seed: u64) -> usize {
        let target = compile("(a[bcd]*a|b[abc]{3}|cd?)*", None).unwrap();
        let mut examples =
            Sampler::new(&target, Some(12), seed).unwrap().examples(labelled_in_full);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for _ in 0..300 {
            let text = [0; 5].map(|_| ["a", "b", "c", "d"][random.random_range(0..4)]);
            examples.push_verdict(text, target.accepts(text));
        }
        let sample = Sample::new(&examples);
        let tree = sample.prefix_tree(&Vec::from_iter(0..examples.len()), Progress::NONE).unwrap();
        let mut merger = Merger::new(&sample, tree.clone());
        let mut failures = 0;
        let first_candidate = |merger: &Merger<'_>| {
            merger.permanent.iter().find_map(|&state| merger.candidates_of(state).next())
        };
        while let Some(candidate) = first_candidate(&merger) {
            let (before, mark) = (snapshot(&merger.graph), merger.mark());
            let mut fitting = None;
            for state in merger.permanent.clone() {
                let work = merger.work;
                if merger.merge(candidate, state) {
                    fitting = fitting.or(Some(state));
                    merger.undo(mark);
                } else {
                    failures += usize::from(merger.work > work + 1);
                }
                assert!(snapshot(&merger.graph) == before && merger.mark() == mark);
            }
            match fitting {
                Some(state) => assert!(merger.merge(candidate, state)),
                None => merger.promote(candidate.node),
            }
        }
        merger.undo(0);
        assert_eq!(snapshot(&merger.graph), snapshot(&Merger::new(&sample, tree).graph));
        failures
    }

    #[test]
    fn a_failed_or_undone_merge_leaves_no_trace() {
        // Full labels stop a wrong merge at its first node, so some runs have few or none.
        let failures: usize = [0, 2, 5, 40]
            .into_iter()
            .zip(0..)
            .map(|(full, seed)| try_every_merge(full, seed))
            .sum();
        assert!(failures > 50, "only {failures} merges failed in mid-fold");
    }
}
