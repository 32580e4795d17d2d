//! The smallest DFA that fits the labels, by branch and bound over the merger.
//!
//! In any fitting DFA a candidate is one of the states so far, the dead state, or a new one, so
//! trying all three misses none (Lang's EXBAR, "Faster algorithms for finding minimal consistent
//! DFAs", 1999). Prefixes that conflict in pairs are states from the start, wherever they lie, as
//! in Heule and Verwer's "Exact DFA identification using SAT solvers" (2010). The problem is
//! NP-hard, hence the budget.

use std::cmp::Reverse;

use super::finish::{Guess, finish, lacks_accepting_state};
use super::graph::{DEAD, NodeId};
use super::merger::{Candidate, Merger};
use super::probe::{Probe, Surprise};
use crate::{Dfa, Progress, Result};

/// What a look at a candidate costs besides its probes, in their steps.
const WORK_PER_CANDIDATE: u64 = 6;

/// The best DFA so far, and a size that no fitting DFA is below.
pub(super) struct Bounds {
    pub best: Dfa,
    pub lower: usize,
}

impl Bounds {
    /// Whether a smaller DFA may fit.
    pub fn is_open(&self) -> bool {
        self.lower < self.best.learned_states()
    }
}

/// Narrows `bounds` until they meet or `budget` steps are spent. The states that `merger`
/// starts with must conflict in pairs.
pub(super) fn narrow(
    mut merger: Merger<'_>,
    surprise: &Surprise,
    bounds: &mut Bounds,
    budget: u64,
    progress: Progress<'_>,
) -> Result<()> {
    // Small sizes are the quickest to rule out. The last of the budget goes to a better model.
    for from_below in [true, false] {
        while bounds.is_open() {
            let largest = bounds.best.learned_states() - 1;
            let size = if from_below { bounds.lower } else { largest };
            let limit = if size == largest { budget } else { budget / 4 * 3 };
            let mut search = Search { merger: &mut merger, surprise, size, choices: Vec::new() };
            let outcome = search.run(limit, budget, progress)?;
            merger.undo(0);
            match outcome {
                Outcome::Found(dfa) => bounds.best = *dfa,
                Outcome::Impossible => bounds.lower = size + 1,
                Outcome::OutOfBudget => break,
            }
        }
    }
    Ok(())
}

enum Outcome {
    Found(Box<Dfa>),
    Impossible,
    OutOfBudget,
}

/// A depth-first search for a DFA of at most `size` states.
struct Search<'a, 'b> {
    merger: &'a mut Merger<'b>,
    surprise: &'a Surprise,
    size: usize,
    choices: Vec<Choice>,
}

/// A decision that can be taken back.
struct Choice {
    mark: usize,
    candidate: Candidate,
    /// What is still to be tried, the likeliest last. `None` is promotion.
    options: Vec<Option<NodeId>>,
    /// By candidate, sorted: a bit for each of the first states that it is known to conflict with.
    conflicts: Vec<(NodeId, u128)>,
}

impl Search<'_, '_> {
    fn run(&mut self, limit: u64, budget: u64, progress: Progress<'_>) -> Result<Outcome> {
        while self.merger.work < limit {
            progress.report("searching", self.merger.work, Some(budget))?;
            if let Some(choice) = self.next_choice() {
                self.choices.push(choice);
            } else if self.room() >= usize::from(lacks_accepting_state(self.merger))
                && self.merger.permanent.iter().all(|&state| self.merger.can_accept_from(state))
            {
                return Ok(Outcome::Found(Box::new(finish(self.merger, Guess::Likeliest))));
            }
            if !self.advance() {
                return Ok(Outcome::Impossible);
            }
        }
        Ok(Outcome::OutOfBudget)
    }

    /// How many more states there may be.
    fn room(&self) -> usize {
        self.size - self.merger.permanent.len()
    }

    /// Takes the next option of the latest choice that has one.
    fn advance(&mut self) -> bool {
        while let Some(choice) = self.choices.last_mut() {
            self.merger.undo(choice.mark);
            match choice.options.pop() {
                Some(Some(state)) if !self.merger.merge(choice.candidate, state) => {}
                Some(Some(_)) => return true,
                Some(None) => {
                    self.merger.promote(choice.candidate.node);
                    return true;
                }
                None => drop(self.choices.pop()),
            }
        }
        false
    }

    /// The candidate with the fewest options. A heavy one is worth some more, as its merge rules
    /// out more of what follows.
    fn next_choice(&mut self) -> Option<Choice> {
        let merger = &*self.merger;
        let may_promote = self.room() > 0;
        let mut candidates: Vec<Candidate> =
            merger.permanent.iter().flat_map(|&state| merger.candidates_of(state)).collect();
        candidates.sort_by_key(|candidate| Reverse(merger.graph[candidate.node].weight));
        let known = self.choices.last().map_or(&[][..], |choice| &choice.conflicts);
        let mut conflicts = Vec::with_capacity(candidates.len());
        let mut probe = Probe::new(merger.sample, &merger.graph, self.surprise);
        let (mut least, mut best) = (f64::INFINITY, None);
        for &candidate in &candidates {
            let found = known.binary_search_by_key(&candidate.node, |&(node, _)| node);
            let mut bits = found.map_or(0, |at| known[at].1);
            let worth = f64::from(merger.graph[candidate.node].weight).sqrt();
            let cost = |merges: usize| ((merges + usize::from(may_promote)) as f64 - 0.9) / worth;
            let mut fitting = Vec::new();
            for (index, &state) in [DEAD].iter().chain(&merger.permanent).enumerate() {
                let bit = 1u128.checked_shl(index as u32).unwrap_or(0);
                if cost(fitting.len()) >= least || least < 0.0 {
                    break;
                } else if bits & bit == 0 && probe.fits(state, candidate.node) {
                    fitting.push(state);
                } else {
                    bits |= bit;
                }
            }
            conflicts.push((candidate.node, bits));
            if cost(fitting.len()) < least && least > 0.0 {
                (least, best) = (cost(fitting.len()), Some((candidate, fitting)));
            }
        }
        conflicts.sort_unstable();
        let (candidate, mut states) = best?;
        states.sort_by_cached_key(|&state| probe.score(state, candidate.node, self.size + 1));
        self.merger.work += probe.work + WORK_PER_CANDIDATE * candidates.len() as u64;
        let promotion = may_promote.then_some(None);
        let options = promotion.into_iter().chain(states.into_iter().map(Some)).collect();
        Some(Choice { mark: self.merger.mark(), candidate, options, conflicts })
    }
}
