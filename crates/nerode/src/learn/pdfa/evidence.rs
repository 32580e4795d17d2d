//! The default test: how much likelier are the counts if the candidate and a safe state are one?
//!
//! In the terms of a [`Comparison`], a state is ruled out if `same(root) − Σ either(child)` is
//! clearly negative. Without the subtraction, states that differ now but have the same successors
//! would look alike. It is also ruled out if its [`Outlook`] differs grossly.

use super::comparison::{Comparison, HOPELESS};
use super::frontier::{Candidate, Decision, Frontier, PooledTrees, Test};
use super::graph::{Graph, NOWHERE};
use super::marginal::Marginal;
use super::outlook::{Outlook, Outlooks};
use super::sample::{Histogram, Sample};
use super::shortlist::{Shortlist, choose_best};
use super::suffix_tree::SuffixTree;
use super::target_prior::TargetPrior;

/// Evidence below this rules a state out.
const RULED_OUT: f64 = -2.0;
/// A wrong merge spoils all that follows it, while a needless state is soon merged by the search.
/// So a candidate with `ENOUGH` suffixes to tell merges only on `CONVINCING` evidence, unless it
/// has `PLENTY`, which would have shown any difference.
const CONVINCING: f64 = 6.0;
const ENOUGH: u64 = 10;
const PLENTY: u64 = 100;
/// Trees are compared on this many suffixes a side at most.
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
    outlooks: Outlooks,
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
            outlooks: Outlooks::default(),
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
            let Marginal { strength, discount, base, .. } = self.marginal.refit(graph);
            // Where the states so far look alike, a prior as firm as that would leave no evidence at all.
            self.marginal = Marginal::new(strength.min(base.len() as f64), discount, &base);
            (self.prior, self.fitted_at) = (TargetPrior::fit(graph), graph.edges.len());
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
        // Where a sibling leads is always tried: among many states that look alike, it is the likeliest.
        let sibling = graph
            .edges_of(candidate.source)
            .map(|edge| edge.target)
            .find(|&target| target != NOWHERE);
        let mut chosen: Vec<u32> =
            recent.chain(entered).chain(sibling).filter(|&state| allowed(state)).collect();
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

        let kept = |&(place, ref contender): &(usize, Contender)| {
            place < breadth || Some(contender.state) == sibling
        };
        contenders.into_iter().enumerate().filter(kept).map(|(_, contender)| contender).collect()
    }
}

impl Test for Evidence {
    fn decide(&mut self, frontier: &Frontier<'_>, candidate: &Candidate<'_>) -> Decision {
        let (sample, suffixes, count) = (frontier.sample, candidate.suffixes, candidate.count);
        let (mut ours, mut outlook, mut best) = (None, None, None);
        let mut to_beat =
            if (ENOUGH..PLENTY).contains(&count) { CONVINCING } else { f64::NEG_INFINITY };
        for Contender { state, root, prior } in self.contenders(frontier, candidate) {
            let ours =
                ours.get_or_insert_with(|| SuffixTree::capped(sample, suffixes, MOST_SUFFIXES));
            let theirs = self.trees.of(frontier, state);
            let (same, either) =
                Comparison { sample, marginal: &self.marginal, ours, theirs }.below_roots();
            let mut differs_far_ahead = || {
                let ours = outlook.get_or_insert_with(|| Outlook::new(sample, suffixes, count));
                ours.differs_from(self.outlooks.of(frontier, state))
            };
            if root + same - either >= RULED_OUT
                && root + same + prior > to_beat
                && !(count >= ENOUGH && differs_far_ahead())
            {
                (to_beat, best) = (root + same + prior, Some(state));
            }
        }
        self.prior.add(candidate.symbol, best.unwrap_or(frontier.graph.states.len() as u32));
        best.map_or(Decision::Promote, Decision::Merge)
    }
}
