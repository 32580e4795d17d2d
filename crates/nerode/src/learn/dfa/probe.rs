//! Comparing two nodes without changing anything: many can be tried at once, and most fail early.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::graph::{DEAD, Graph, Link, NodeId};
use super::sample::Sample;
use crate::sequences::examples::Label;

/// Scores are whole numbers, so that their sums do not depend on order. This many make one nat.
pub(super) const NAT: f64 = 256.0;

/// By label: how unlikely a node is to match it by chance, as −ln of its frequency.
pub(super) struct Surprise(Vec<u32>);

impl Surprise {
    pub fn new(sample: &Sample<'_>, tree: &Graph) -> Self {
        let mut counts = vec![0u32; sample.examples.label_count()];
        let mut with_sets = 0;
        for label in tree.all_facts().map(|facts| facts.label) {
            let Some(accepted) = label.accepted() else { continue };
            counts[Label::verdict(accepted).index()] += 1;
            if label.set().is_some() {
                counts[label.index()] += 1;
                with_sets += 1;
            }
        }
        let verdicts = [Label::REJECTED.index(), Label::ACCEPTED.index()];
        let with_verdicts = counts[verdicts[0]] + counts[verdicts[1]];
        let surprise = |(label, &count): (usize, &u32)| {
            let total = if verdicts.contains(&label) { with_verdicts } else { with_sets };
            let frequency = f64::from(count) / f64::from(total + 1);
            if count == 0 { 0 } else { (-NAT * frequency.ln()).ceil() as u32 }
        };
        Self(counts.iter().enumerate().map(surprise).collect())
    }
}

/// Walks a tree alongside the graph. A conflict that it finds is real, but it cannot see those
/// between two parts of the tree, so only a merge has the last word.
pub(super) struct Probe<'a> {
    sample: &'a Sample<'a>,
    graph: &'a Graph,
    surprise: &'a Surprise,
    /// Pairs still to walk from, each with its place in `matches`.
    pairs: Vec<(NodeId, NodeId, u32)>,
    /// For each pair met, after its parent: the parent's place, and the pair's own surprise.
    matches: Vec<(u32, u32)>,
    /// Steps taken so far.
    pub work: u64,
}

/// The score of two links that are known to lead to one state.
const CERTAIN: u32 = 1 << 16;
/// One part in this many of all matches counts without levelling off.
const UNCAPPED_SHARE: u32 = 32;

/// By score x: the score of ln(1 + e^−x), as far as that is above zero.
static SOFTPLUS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let softplus = |x: u32| (NAT * (-f64::from(x) / NAT).exp().ln_1p()).round() as u8;
    (0..).map(softplus).take_while(|&score| score > 0).collect()
});

impl<'a> Probe<'a> {
    pub fn new(sample: &'a Sample<'a>, graph: &'a Graph, surprise: &'a Surprise) -> Self {
        Self { sample, graph, surprise, pairs: Vec::new(), matches: Vec::new(), work: 0 }
    }

    /// Whether no label conflicts if the tree at `root` is the same state as `state`.
    pub fn fits(&mut self, state: NodeId, root: NodeId) -> bool {
        self.walk(state, root).is_some()
    }

    /// The log of how much likelier the labels are if the two are one state, unless they conflict.
    ///
    /// Two different states share a link's target once in so many `states`, and then everything
    /// behind it matches. So what one link adds levels off at the log of that number.
    /// A small share of the whole is added back, since a mass of matches does settle the matter.
    pub fn score(&mut self, state: NodeId, root: NodeId, states: usize) -> Option<u32> {
        self.walk(state, root)?;
        if let [(_, only)] = self.matches[..] {
            return Some(only + only / UNCAPPED_SHARE);
        }
        // With c for the chance, this is −ln(c + (1 − c) e^−score).
        let most = (NAT * (states as f64 - 1.0).ln()) as u32;
        let softplus = &SOFTPLUS[..];
        let softened = |gap: u32| softplus.get(gap as usize).map_or(0, |&less| u32::from(less));
        let through_link = |score: u32| {
            (score.min(most) + softened(most)).saturating_sub(softened(score.abs_diff(most)))
        };
        let labels = self.matches.iter().filter(|&&(_, score)| score != CERTAIN);
        let whole = labels.fold(0, |sum: u32, &(_, score)| sum.saturating_add(score));
        for at in (1..self.matches.len()).rev() {
            let (parent, score) = self.matches[at];
            let parent = &mut self.matches[parent as usize].1;
            *parent = parent.saturating_add(through_link(score));
        }
        Some(self.matches[0].1.saturating_add(whole / UNCAPPED_SHARE))
    }

    fn walk(&mut self, state: NodeId, root: NodeId) -> Option<()> {
        let graph = self.graph;
        self.work += 1;
        let first = self.matched(state, root)?;
        self.matches.clear();
        self.matches.push((0, first));
        self.pairs.clear();
        self.pairs.push((state, root, 0));
        while let Some((kept, folded, place)) = self.pairs.pop() {
            for &Link { symbol, target } in graph.links(folded) {
                self.work += 1;
                let twin = match graph.target(kept, symbol) {
                    Some(twin) if twin == root => state,
                    Some(twin) => twin,
                    None if kept == DEAD => DEAD,
                    None => {
                        let label = graph[kept].label;
                        let cut =
                            label != graph[folded].label && self.sample.forbids(label, symbol);
                        if cut && graph[target].live {
                            return None;
                        }
                        continue;
                    }
                };
                let score = if !graph[target].permanent {
                    self.pairs.push((twin, target, self.matches.len() as u32));
                    self.matched(twin, target)?
                } else if !graph[twin].permanent {
                    self.matched(target, twin)?
                } else {
                    (twin == target).then_some(CERTAIN)?
                };
                self.matches.push((place, score));
            }
        }
        Some(())
    }

    #[inline]
    fn matched(&self, kept: NodeId, folded: NodeId) -> Option<u32> {
        let (label, other) = (self.graph[kept].label, self.graph[folded]);
        let conflict = label.conflicts(other.label) || (kept == DEAD && other.live);
        (!conflict).then(|| self.surprise.0[label.shared(other.label).index()])
    }
}

/// Nodes filed by label, so that those with another set of symbols are never looked at.
#[derive(Default, Clone)]
pub(super) struct Rivals {
    all: Vec<NodeId>,
    without_set: Vec<NodeId>,
    by_label: HashMap<Label, Vec<NodeId>>,
}

impl Rivals {
    pub fn add(&mut self, node: NodeId, label: Label) {
        self.all.push(node);
        match label.set() {
            Some(_) => self.by_label.entry(label).or_default().push(node),
            None => self.without_set.push(node),
        }
    }

    /// The nodes that could have `label`, oldest first among those with a set.
    pub fn of(&self, label: Label) -> impl Iterator<Item = NodeId> {
        let lists: [&[NodeId]; 2] = match label.set() {
            Some(_) => [self.by_label.get(&label).map_or(&[], Vec::as_slice), &self.without_set],
            None => [&self.all, &[]],
        };
        lists.into_iter().flatten().copied()
    }
}
