//! Finds the few states that predict given counts best, without testing them all.
//!
//! A state's log-probability of a symbol is its escape to the base frequencies, plus a bonus if
//! it has seen the symbol. Bonuses are indexed by symbol, so a query reads only the lists of its
//! own symbols. The index is a snapshot: it ranks, and exact tests decide.

use super::graph::Graph;
use super::marginal::Marginal;

pub(super) struct Shortlist {
    /// By state; minus infinity for those that are never offered.
    escapes: Vec<f32>,
    /// By symbol.
    bonuses: Vec<Bonuses>,
}

/// A symbol that many states have seen is cheaper to add up in a full row.
enum Bonuses {
    Few(Vec<(u32, f32)>),
    Row(Vec<f32>),
}

impl Shortlist {
    pub fn new(graph: &Graph, marginal: &Marginal) -> Self {
        let mut escapes = vec![f32::NEG_INFINITY; graph.states.len()];
        let mut lists = vec![Vec::new(); marginal.base.len()];
        for id in graph.learned_states() {
            let state = graph.state(id);
            let lent = marginal.strength + marginal.discount * f64::from(state.seen);
            escapes[id as usize] = (lent / (marginal.strength + state.visits as f64)).ln() as f32;
            for edge in graph.edges_of(id) {
                let ratio = (edge.count as f64 - marginal.discount)
                    / (lent * marginal.base[edge.symbol as usize]);
                lists[edge.symbol as usize].push((id, (1.0 + ratio as f32).ln()));
            }
        }
        let bonuses = |list: Vec<(u32, f32)>| {
            if list.len() * 8 < escapes.len() {
                return Bonuses::Few(list);
            }
            let mut row = vec![0.0; escapes.len()];
            list.into_iter().for_each(|(state, bonus)| row[state as usize] = bonus);
            Bonuses::Row(row)
        };
        Self { bonuses: lists.into_iter().map(bonuses).collect(), escapes }
    }

    /// The number of states when the snapshot was taken.
    pub fn states(&self) -> usize {
        self.escapes.len()
    }

    /// Fills `scores` with each state's log-likelihood of `counts`, up to a constant.
    pub fn score(&self, counts: &[(u32, u64)], scores: &mut Vec<f32>) {
        let total = counts.iter().map(|&(_, count)| count).sum::<u64>() as f32;
        scores.clear();
        scores.extend(self.escapes.iter().map(|escape| escape * total));
        for &(symbol, count) in counts {
            let count = count as f32;
            match &self.bonuses[symbol as usize] {
                Bonuses::Few(list) => {
                    list.iter().for_each(|&(state, bonus)| scores[state as usize] += count * bonus)
                }
                Bonuses::Row(row) => {
                    scores.iter_mut().zip(row).for_each(|(score, bonus)| *score += count * bonus)
                }
            }
        }
    }
}

/// Adds to `chosen` the at most `limit` allowed states with the highest scores, in any order.
pub(super) fn choose_best(
    scores: &[f32],
    limit: usize,
    allowed: impl Fn(u32) -> bool,
    chosen: &mut Vec<u32>,
) {
    let first = chosen.len();
    // Two are spare, since a state or two is usually not allowed.
    let likely = if limit < 12 {
        reached_by::<16>(scores, limit + 2)
    } else {
        reached_by::<64>(scores, limit + 2)
    };
    for least in [likely.max(f32::MIN), f32::MIN] {
        chosen.truncate(first);
        for (chunk, scores) in (0..).step_by(16).zip(scores.chunks(16)) {
            // Most chunks hold nothing, and this test vectorises.
            if scores.iter().fold(false, |any, &score| any | (score >= least)) {
                let high = (chunk..).zip(scores).filter(|&(_, &score)| score >= least);
                chosen.extend(high.map(|(state, _)| state).filter(|&state| allowed(state)));
            }
        }
        if chosen.len() >= first + limit || least == f32::MIN {
            break;
        }
    }
    if chosen.len() > first + limit {
        chosen[first..].select_nth_unstable_by(limit, |&a, &b| {
            scores[b as usize].total_cmp(&scores[a as usize]).then(a.cmp(&b))
        });
        chosen.truncate(first + limit);
    }
}

/// A high score that at least `count` of `scores` reach, found without a branch on any.
fn reached_by<const LANES: usize>(scores: &[f32], count: usize) -> f32 {
    let mut highest = [f32::NEG_INFINITY; LANES];
    for chunk in scores.as_chunks::<LANES>().0 {
        for (highest, &score) in highest.iter_mut().zip(chunk) {
            *highest = if score > *highest { score } else { *highest };
        }
    }
    *highest.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a)).1
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_best_are_those_that_sorting_finds() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..500 {
            let (limit, barred) = (random.random_range(1..=32), random.random_range(2..9));
            let scores: Vec<f32> = (0..random.random_range(0..400))
                .map(|_| (random.random_range(0..50) as f32).ln())
                .collect();
            let allowed = |state: u32| !state.is_multiple_of(barred);
            let mut expected: Vec<u32> = (0..scores.len() as u32)
                .filter(|&state| allowed(state) && scores[state as usize].is_finite())
                .collect();
            expected.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
            expected.truncate(limit);
            expected.sort_unstable();
            let mut chosen = Vec::new();
            choose_best(&scores, limit, allowed, &mut chosen);
            chosen.sort_unstable();
            assert_eq!(chosen, expected);
        }
    }
}
