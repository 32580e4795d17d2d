//! What a state is expected to do before its own counts are consulted.
//!
//! As in Kneser-Ney smoothing, a state votes for an outcome with a weight that grows far more
//! slowly than its count, so the prior says how *widely* an outcome occurs. Votes are pooled by
//! the events that enter the voting state, and overall. Outcomes are numbered: the symbols, the
//! end, then the unknown event.

use hashbrown::HashMap;

use super::State;
use crate::StateId;

/// A state leans on this many of its commonest entering events.
const CONTEXTS: usize = 4;
/// Overall votes that every outcome has in advance, the unknown event too.
const FREE_VOTES: f64 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Prior {
    /// By state: entering events and their shares, which sum to one. Unused slots have no share.
    contexts: Vec<[(u32, f64); CONTEXTS]>,
    /// By entering event.
    pools: Vec<Pool>,
    overall: Vec<f64>,
    overall_total: f64,
}

#[derive(Clone, Debug, Default)]
struct Pool {
    /// By outcome.
    votes: HashMap<u32, f64>,
    total: f64,
}

impl Pool {
    /// The more outcomes a pool has, the more it trusts the overall votes.
    fn breadth(&self) -> f64 {
        (self.votes.len() + 1) as f64
    }
}

/// One outcome's prior probability in one state, as a function of the spread.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    overall: f64,
    contexts: [Term; CONTEXTS],
}

#[derive(Clone, Copy, Debug, Default)]
struct Term {
    share: f64,
    votes: f64,
    total: f64,
    breadth: f64,
}

impl Terms {
    pub fn probability(&self, spread: f64) -> f64 {
        let term = |term: &Term| {
            let lent = spread * term.breadth;
            term.share * (term.votes + lent * self.overall) / (term.total + lent)
        };
        self.contexts.iter().take_while(|term| term.share > 0.0).map(term).sum()
    }
}

/// The weight of a state's `count` in a prior.
pub(crate) fn vote(count: u64) -> f64 {
    (count as f64).sqrt().sqrt()
}

impl Prior {
    pub fn new(symbols: usize, states: &[State]) -> Self {
        let mut prior = Self {
            contexts: contexts(symbols, states),
            pools: vec![Pool::default(); symbols + 1],
            overall: vec![FREE_VOTES; symbols + 2],
            overall_total: 0.0,
        };
        for (state, contexts) in states.iter().zip(&prior.contexts) {
            let votes = || state.outcomes(symbols).map(|(outcome, count)| (outcome, vote(count)));
            votes().for_each(|(outcome, vote)| prior.overall[outcome as usize] += vote);
            for &(context, share) in contexts.iter().filter(|(_, share)| *share > 0.0) {
                let pool = &mut prior.pools[context as usize];
                pool.votes.reserve(state.edges.len().saturating_sub(pool.votes.len()));
                for (outcome, vote) in votes() {
                    *pool.votes.entry(outcome).or_default() += share * vote;
                    pool.total += share * vote;
                }
            }
        }
        // As Good and Turing saw, new events come about as often as events that came just once.
        let seen_once =
            prior.overall[..symbols].iter().filter(|&&votes| votes == FREE_VOTES + vote(1)).count();
        prior.overall[symbols + 1] += seen_once as f64;
        prior.overall_total = prior.overall.iter().sum();
        prior
    }

    /// By state: the event that most often enters it.
    pub fn main_contexts(&self) -> Vec<u32> {
        self.contexts.iter().map(|contexts| contexts[0].0).collect()
    }

    /// By outcome: the sum of the states' priors, each times its weight.
    pub fn mixture(
        &self,
        states: impl IntoIterator<Item = (StateId, f64)>,
        spread: f64,
    ) -> Vec<f64> {
        let mut by_context = vec![0.0; self.pools.len()];
        for (state, weight) in states {
            self.contexts[state.index()]
                .iter()
                .for_each(|&(context, share)| by_context[context as usize] += weight * share);
        }
        let (mut mixture, mut overall_weight) = (vec![0.0; self.overall.len()], 0.0);
        for (pool, weight) in self.pools.iter().zip(by_context).filter(|&(_, weight)| weight > 0.0)
        {
            let lent = spread * pool.breadth();
            let scale = weight / (pool.total + lent);
            overall_weight += scale * lent / self.overall_total;
            pool.votes
                .iter()
                .for_each(|(&outcome, votes)| mixture[outcome as usize] += scale * votes);
        }
        mixture
            .iter_mut()
            .zip(&self.overall)
            .for_each(|(sum, votes)| *sum += overall_weight * votes);
        mixture
    }

    /// The terms for `outcome` in `state`. With a `count` above zero, which must be the state's
    /// own for that outcome, one of those observations is left out.
    pub fn terms(&self, state: StateId, outcome: u32, count: u64) -> Terms {
        let withdrawn = if count > 0 { vote(count) - vote(count - 1) } else { 0.0 };
        let term = |(context, share): (u32, f64)| {
            if share == 0.0 {
                return Term::default();
            }
            let pool = &self.pools[context as usize];
            let votes = pool.votes.get(&outcome).copied().unwrap_or(0.0);
            let own = share * withdrawn;
            Term {
                share,
                votes: (votes - own).max(0.0),
                total: (pool.total - own).max(0.0),
                breadth: pool.breadth(),
            }
        };
        // Without its only observation an event is unknown.
        let unknown = self.overall.len() - 1;
        let is_lost = (outcome as usize) < unknown - 1
            && count == 1
            && self.overall[outcome as usize] == FREE_VOTES + withdrawn;
        let overall = self.overall[if is_lost { unknown } else { outcome as usize }];
        Terms {
            overall: (overall - withdrawn) / (self.overall_total - withdrawn),
            contexts: self.contexts[state.index()].map(term),
        }
    }
}

/// The beginning of a sequence counts as an event, numbered `symbols`, that enters the start.
fn contexts(symbols: usize, states: &[State]) -> Vec<[(u32, f64); CONTEXTS]> {
    let mut entering: Vec<Vec<(u32, u64)>> = vec![Vec::new(); states.len()];
    entering[StateId::START.index()]
        .push((symbols as u32, states.iter().map(|state| state.ends).sum()));
    for edge in states.iter().flat_map(|state| &state.edges) {
        entering[edge.target.index()].push((edge.symbol.0, edge.count));
    }
    let commonest = |entering: Vec<(u32, u64)>| {
        let mut entering = super::summed(entering);
        entering.sort_unstable_by_key(|&(symbol, count)| (std::cmp::Reverse(count), symbol));
        entering.truncate(CONTEXTS);
        let total: u64 = entering.iter().map(|&(_, count)| count).sum();
        let mut contexts = [(symbols as u32, 0.0); CONTEXTS];
        contexts[0].1 = 1.0;
        for (slot, &(symbol, count)) in contexts.iter_mut().zip(&entering).filter(|_| total > 0) {
            *slot = (symbol, count as f64 / total as f64);
        }
        contexts
    };
    entering.into_iter().map(commonest).collect()
}
