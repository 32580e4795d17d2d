//! Where an edge is expected to lead before its suffixes are consulted: to a state that its symbol
//! already enters, or else to one that many symbols enter.
//!
//! This is a Chinese restaurant process for each symbol. Its concentration is fitted, so it is
//! firm on clickstreams, where the last event says much about the state, and lax on random machines.

use hashbrown::HashMap;

use super::graph::Graph;
use super::marginal::ln_rising;
use crate::maximize::maximize;

const BROAD_SEARCH_EDGES: u32 = 20_000;

#[derive(Clone, Debug)]
pub(super) struct TargetPrior {
    concentration: f64,
    /// By symbol and target: the number of edges.
    edges: HashMap<(u32, u32), u32>,
    /// By symbol: the number of edges, and the states that they have entered.
    by_symbol: Vec<(u32, Vec<u32>)>,
    /// By state: the number of symbols that enter it.
    popularity: Vec<u32>,
    total_popularity: u32,
    total_edges: u32,
}

impl TargetPrior {
    pub fn new(width: usize) -> Self {
        Self {
            concentration: 2.0,
            edges: HashMap::new(),
            by_symbol: vec![(0, Vec::new()); width],
            popularity: Vec::new(),
            total_popularity: 0,
            total_edges: 0,
        }
    }

    /// The prior of the edges of `graph`, with the concentration that predicts each best.
    pub fn fit(graph: &Graph) -> Self {
        let mut prior = Self::new(graph.end as usize + 1);
        graph.links().for_each(|edge| prior.add(edge.symbol, edge.target));
        let mut cases = Vec::new();
        for (symbol, (edges, entered)) in prior.by_symbol.iter_mut().enumerate() {
            entered.sort_by_cached_key(|&state| {
                std::cmp::Reverse(prior.edges[&(symbol as u32, state)])
            });
            cases
                .extend(entered.iter().filter(|_| *edges > 1).map(|&state| (symbol as u32, state)));
        }
        let case = |&(symbol, state): &(u32, u32)| {
            let edges = prior.edges(symbol, state);
            (
                f64::from(edges),
                f64::from(prior.by_symbol[symbol as usize].0),
                prior.base(state, edges == 1),
            )
        };
        let cases: Vec<_> = cases.iter().step_by(cases.len() / 2_000 + 1).map(case).collect();
        let objective = |[log]: [f64; 1]| {
            let concentration = log.exp();
            let left_out = |&(edges, all, base): &(f64, f64, f64)| {
                edges * ((edges - 1.0 + concentration * base) / (all - 1.0 + concentration)).ln()
            };
            cases.iter().map(left_out).sum::<f64>() - (log - 0.7).powi(2) / 8.0
        };
        prior.concentration = maximize([0.7], [-2.0..=8.0], [1.0], 1, objective)[0].exp();
        prior
    }

    pub fn add(&mut self, symbol: u32, target: u32) {
        let (all, entered) = &mut self.by_symbol[symbol as usize];
        *all += 1;
        self.total_edges += 1;
        let edges = self.edges.entry((symbol, target)).or_insert_with(|| {
            entered.push(target);
            0
        });
        *edges += 1;
        if *edges == 1 {
            self.popularity.resize(self.popularity.len().max(target as usize + 1), 0);
            self.popularity[target as usize] += 1;
            self.total_popularity += 1;
        }
    }

    pub fn remove(&mut self, symbol: u32, target: u32) {
        self.by_symbol[symbol as usize].0 -= 1;
        self.total_edges -= 1;
        let edges =
            self.edges.get_mut(&(symbol, target)).expect("only edges that were added are removed");
        *edges -= 1;
        if *edges == 0 {
            self.popularity[target as usize] -= 1;
            self.total_popularity -= 1;
        }
    }

    /// The states that `symbol` has entered; after [`TargetPrior::fit`], the commonest first.
    pub fn entered(&self, symbol: u32) -> &[u32] {
        &self.by_symbol[symbol as usize].1
    }

    fn edges(&self, symbol: u32, target: u32) -> u32 {
        self.edges.get(&(symbol, target)).copied().unwrap_or(0)
    }

    /// The share of `state` among targets that are new to a symbol, with one symbol left out or not.
    fn base(&self, state: u32, one_less: bool) -> f64 {
        let popularity = self.popularity.get(state as usize).copied().unwrap_or(0);
        f64::from(popularity.saturating_sub(u32::from(one_less)).max(1))
            / f64::from(self.total_popularity + 1)
    }

    /// The log-weight of leading `count` more edges on `symbol` to `target`. Only differences
    /// between targets have a meaning.
    pub fn join(&self, symbol: u32, target: u32, count: u32) -> f64 {
        ln_rising(self.weight(symbol, target), u64::from(count))
    }

    /// The weight of leading one more there.
    pub fn weight(&self, symbol: u32, target: u32) -> f64 {
        f64::from(self.edges(symbol, target)) + self.concentration * self.base(target, false)
    }

    /// The same for `count` edges that lead there already, as if they did not.
    pub fn stay(&self, symbol: u32, target: u32, count: u32) -> f64 {
        let others = self.edges(symbol, target) - count;
        ln_rising(
            f64::from(others) + self.concentration * self.base(target, others == 0),
            u64::from(count),
        )
    }

    /// Whether an edge's symbol says little about its target, as in a random machine.
    pub fn is_lax(&self) -> bool {
        2 * self.total_popularity >= self.total_edges
    }

    /// Whether many targets should be tried for each edge: the prior cannot point to the right one,
    /// and the edges are few enough to afford it.
    pub fn calls_for_breadth(&self) -> bool {
        self.is_lax() && self.total_edges < BROAD_SEARCH_EDGES
    }
}
