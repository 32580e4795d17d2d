//! The paper's Algorithm 2: the shortest candidate joins the first state that it fits.
//!
//! Bhattamishra, Blunsom and Kanade, "The Next Symbol Prediction Problem". The result fits every
//! label but need not be minimal, since a merge can fail because of an earlier wrong one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{DEAD, ROOT};
use super::merger::Merger;
use super::probe::Rivals;
use super::work_limit;
use crate::{Error, Progress, Result};

/// It cannot hurry without ceasing to be the paper's, so it gets this many times the work limit.
const PATIENCE: u64 = 8;

pub(super) fn run(merger: &mut Merger<'_>, progress: Progress<'_>) -> Result<()> {
    let mut rank = vec![0; merger.graph.len()];
    for (position, node) in merger.graph.breadth_first().into_iter().enumerate() {
        rank[node as usize] = position as u32;
    }
    let mut rivals = Rivals::default();
    rivals.add(ROOT, merger.graph[ROOT].label);
    let mut queue = BinaryHeap::new();
    let mut found: Vec<_> = merger.candidates_of(ROOT).collect();
    loop {
        queue.extend(found.drain(..).map(|found| Reverse((rank[found.node as usize], found))));
        let Some(Reverse((_, candidate))) = queue.pop() else { return Ok(()) };
        if !merger.is_open(candidate) {
            continue;
        }
        let label = merger.graph[candidate.node].label;
        if !rivals.of(label).chain([DEAD]).any(|state| merger.merge(candidate, state)) {
            merger.promote(candidate.node);
            rivals.add(candidate.node, label);
        }
        found = merger.commit().0;
        progress.report("finding states", merger.permanent.len() as u64, None)?;
        if merger.work > PATIENCE * work_limit(&merger.graph) {
            return Err(Error::Limit(format!(
                "state-merge has used up its steps at {} states with no end in sight; use the evidence method",
                merger.permanent.len()
            )));
        }
    }
}
