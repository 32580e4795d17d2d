//! A second opinion for languages that nest or count: merge only into the states on the way there.
//!
//! In such a language, distinct states agree on everything until a long way back out, so matching
//! labels mislead. What is true of it is that an example returns to states it has been in. The
//! result replaces the evidence method's only if it is smaller.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use super::graph::{DEAD, NodeId, ROOT};
use super::merger::{Candidate, Merger};
use super::work_limit;
use crate::{Progress, Result};

/// The share of the work limit that this may take.
const WORK_SHARE: u64 = 20;

/// What a symbol did last time. The ways back are settled first, since a wrong merge of a way in
/// only shows once its examples can be followed out again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Habit {
    Opens,
    Unknown,
    /// It led this many states back.
    Returns(usize),
}

/// Merges each candidate into an ancestor that fits, the usual or the nearest. Returns whether that ended with
/// fewer than `size` states.
pub(super) fn run(merger: &mut Merger<'_>, size: usize, progress: Progress<'_>) -> Result<bool> {
    let mut parents: HashMap<NodeId, NodeId> = HashMap::new();
    let mut queue = BinaryHeap::new();
    let mut found: Vec<Candidate> = merger.candidates_of(ROOT).collect();
    let mut habits = vec![Habit::Unknown; merger.sample.alphabet.len()];
    let mut arrivals = 0u32;
    while merger.permanent.len() < size && merger.work < work_limit(&merger.graph) / WORK_SHARE {
        for candidate in found.drain(..) {
            arrivals += 1;
            let habit = habits[candidate.symbol.index()];
            queue.push((habit, merger.graph[candidate.node].weight, Reverse(arrivals), candidate));
        }
        let Some((.., candidate)) = queue.pop() else { return Ok(true) };
        if !merger.is_open(candidate) {
            continue;
        }
        let habit = &mut habits[candidate.symbol.index()];
        let ancestors =
            std::iter::successors(Some(candidate.parent), |state| parents.get(state).copied());
        let ancestors = ancestors.chain([DEAD]).enumerate();
        let usual = ancestors.clone().find(|&(steps, _)| *habit == Habit::Returns(steps));
        let fitting =
            usual.into_iter().chain(ancestors).find(|&(_, state)| merger.merge(candidate, state));
        *habit = fitting.map_or(Habit::Opens, |(steps, _)| Habit::Returns(steps));
        if fitting.is_none() {
            merger.promote(candidate.node);
            parents.insert(candidate.node, candidate.parent);
        }
        found = merger.commit().0;
        progress.report("finding states", merger.permanent.len() as u64, None)?;
    }
    Ok(false)
}
