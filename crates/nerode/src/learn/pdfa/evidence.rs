//! The default test: how much likelier are the counts if the candidate and a safe state are one?
//!
//! At each node that the two suffix trees share, `l` is the log Bayes factor of one next-symbol
//! distribution against two. From the leaves up,
//!
//! ```text
//! same(x)   = l(x) + Σ same(child)                        the states are the same
//! either(x) = ln(½ exp same(x) + ½ exp Σ either(child))   they may or may not be
//! ```
//!
//! A state is ruled out if `same(root) − Σ either(child)` is clearly negative. Without the
//! subtraction, states that differ now but have the same successors would look alike.

use std::f64::consts::LN_2;

use super::frontier::{Candidate, Decision, Frontier, PooledTrees, Test};
use super::graph::Graph;
use super::marginal::Marginal;
use super::sample::{Histogram, Sample};
use super::shortlist::{Shortlist, choose_best};
use super::suffix_tree::{ROOT, SuffixTree};
use super::target_prior::TargetPrior;

/// Evidence below this rules a state out.
const RULED_OUT: f64 = -2.0;
/// Evidence below this ends a test at once.
const HOPELESS: f64 = -40.0;

/// A wrong merge spoils all that follows it, while a needless state is soon merged by the search.
/// So a candidate with `ENOUGH` suffixes to tell merges only on `CONVINCING` evidence.
const CONVINCING: f64 = 6.0;
const ENOUGH: u64 = 10;
/// Trees are compared to this depth, on this many suffixes a side at most.
const DEPTH: u32 = 4;
const MOST_SUFFIXES: usize = 4_000;
/// The prior's strength until there are enough states to fit it.
const FIRST_STRENGTH: f64 = 2.0;
const STATES_TO_FIT: usize = 8;

pub(super) struct Evidence {
    marginal: Marginal,
    prior: TargetPrior,
    /// The number of edges when those two were last fitted.
    fitted_at: usize,
    shortlist: Option<Shortlist>,
    /// Decisions since the shortlist's snapshot.
    staleness: usize,
    trees: PooledTrees,
    histogram: Histogram,
    scores: Vec<f32>,
}

struct Contender {
    state: u32,
    /// The evidence of the next symbols alone.
    root: f64,
    prior: f64,
}

impl Evidence {
    pub fn new(sample: &Sample) -> Self {
        let mut frequencies = vec![0.5; sample.width()];
        sample
            .tokens
            .iter()
            .for_each(|token| frequencies[token.symbol as usize] += f64::from(token.weight));
        Self {
            marginal: Marginal::new(FIRST_STRENGTH, 0.0, &frequencies),
            prior: TargetPrior::new(sample.width()),
            fitted_at: 0,
            shortlist: None,
            staleness: 0,
            trees: PooledTrees::new(MOST_SUFFIXES),
            histogram: Histogram::new(sample),
            scores: Vec::new(),
        }
    }

    /// Keeps the parameters and the shortlist near the graph, at a cost that is spread thin.
    fn refresh(&mut self, graph: &Graph) {
        let states = graph.states.len();
        self.staleness += 1;
        let is_stale = |list: &Shortlist| {
            states - list.states() > 4 + states / 64 || self.staleness > graph.edges.len() / 4
        };
        if !self.shortlist.as_ref().is_none_or(is_stale) {
            return;
        }
        if states >= STATES_TO_FIT && 2 * graph.edges.len() > 3 * self.fitted_at {
            (self.marginal, self.prior) = (self.marginal.refit(graph), TargetPrior::fit(graph));
            self.fitted_at = graph.edges.len();
        }
        (self.shortlist, self.staleness) = (Some(Shortlist::new(graph, &self.marginal)), 0);
    }

    /// The states worth a full test, best first.
    fn contenders(&mut self, frontier: &Frontier<'_>, candidate: &Candidate<'_>) -> Vec<Contender> {
        let graph = &frontier.graph;
        let states = graph.states.len();
        self.refresh(graph);

        let breadth = if self.prior.calls_for_breadth() { 28 } else { 6 };
        let shortlist = self.shortlist.as_ref().expect("just made");
        let counts = self
            .histogram
            .of(candidate.suffixes.iter().map(|&position| frontier.sample.at(position)));
        let allowed = |state: u32| {
            (state as usize) < states && candidate.may_enter(state) && graph.ground != Some(state)
        };
        let recent = shortlist.states() as u32..states as u32;
        let entered = self.prior.entered(candidate.symbol).iter().copied().take(breadth);
        let mut chosen: Vec<u32> = recent.chain(entered).filter(|&state| allowed(state)).collect();
        shortlist.score(counts, &mut self.scores);
        choose_best(&self.scores, breadth, allowed, &mut chosen);
        chosen.sort_unstable();
        chosen.dedup();
        let alone = self.marginal.alone(counts);
        let weigh = |state: u32| Contender {
            state,
            root: self.marginal.change(graph, state, counts, 1) - alone,
            prior: self.prior.join(candidate.symbol, state, 1),
        };
        let mut contenders: Vec<_> = chosen
            .into_iter()
            .map(weigh)
            .filter(|contender| contender.root > HOPELESS / 2.0)
            .collect();
        contenders.sort_by(|a, b| (b.root + b.prior).total_cmp(&(a.root + a.prior)));
        contenders.truncate(breadth);
        contenders
    }
}

impl Test for Evidence {
    fn decide(&mut self, frontier: &Frontier<'_>, candidate: &Candidate<'_>) -> Decision {
        let (sample, mut ours, mut best) = (frontier.sample, None, None);
        let mut to_beat = if candidate.count >= ENOUGH { CONVINCING } else { f64::NEG_INFINITY };
        for Contender { state, root, prior } in self.contenders(frontier, candidate) {
            let ours = ours.get_or_insert_with(|| {
                SuffixTree::capped(sample, candidate.suffixes, MOST_SUFFIXES)
            });
            let theirs = self.trees.of(frontier, state);
            let (same, either) = Comparison { sample, marginal: &self.marginal, ours, theirs }
                .below(ROOT, ROOT, DEPTH - 1);
            if root + same - either >= RULED_OUT && root + same + prior > to_beat {
                (to_beat, best) = (root + same + prior, Some(state));
            }
        }
        self.prior.add(candidate.symbol, best.unwrap_or(frontier.graph.states.len() as u32));
        best.map_or(Decision::Promote, Decision::Merge)
    }
}

struct Comparison<'a> {
    sample: &'a Sample,
    marginal: &'a Marginal,
    ours: &'a mut SuffixTree,
    theirs: &'a mut SuffixTree,
}

impl Comparison<'_> {
    /// The sums of `same` and of `either` over the children that two nodes share.
    fn below(&mut self, our_node: u32, their_node: u32, depth: u32) -> (f64, f64) {
        let (mut same, mut either) = (0.0, 0.0);
        if depth == 0 {
            return (same, either);
        }
        let their_children = self.theirs.children(self.sample, their_node);
        for ours in self.ours.children(self.sample, our_node) {
            let symbol = self.ours.node(ours).symbol;
            let Some(theirs) =
                self.theirs.find(&their_children, symbol).filter(|_| symbol != self.sample.end)
            else {
                continue;
            };
            let (same_below, either_below) = self.below(ours, theirs, depth - 1);
            let same_here = self.bayes_factor(ours, theirs) + same_below;
            same += same_here;
            either += same_here.max(either_below)
                + (-(same_here - either_below).abs()).exp().ln_1p()
                - LN_2;
            if same - either < HOPELESS {
                break;
            }
        }
        (same, either)
    }

    /// Symbols that only one side has seen cancel, but the totals' term never does.
    fn bayes_factor(&mut self, our_node: u32, their_node: u32) -> f64 {
        let ours = self.ours.children(self.sample, our_node);
        let theirs = self.theirs.children(self.sample, their_node);
        let (marginal, mut sum, mut shared) = (self.marginal, 0.0, 0);
        for child in ours.clone().map(|child| self.ours.node(child)) {
            if let Some(other) = self.theirs.find(&theirs, child.symbol) {
                let (a, b) = (child.count, self.theirs.node(other).count);
                sum += marginal.symbol(child.symbol, a + b)
                    - marginal.symbol(child.symbol, a)
                    - marginal.symbol(child.symbol, b);
                shared += 1;
            }
        }
        let (a, b) = (self.ours.node(our_node).count, self.theirs.node(their_node).count);
        let (seen_a, seen_b) = (ours.len() as u32, theirs.len() as u32);
        sum + marginal.total(a + b, seen_a + seen_b - shared)
            - marginal.total(a, seen_a)
            - marginal.total(b, seen_b)
    }
}
