//! The evidence method's attempts: one as a rule, and more if the sample is sparse.
//!
//! Right merges pour evidence into the states and soon make the rest sure, while after a wrong one
//! nothing is sure again. So a search that piles up doubt is set aside. The next one opens with a
//! wider beam and another temper, and so errs in other places.

use std::cmp::Reverse;
use std::rc::Rc;

use super::evidence::{Search, Temper};
use super::graph::{Graph, NodeId};
use super::merger::Merger;
use super::probe::Surprise;
use super::sample::Sample;
use crate::{Progress, Result};

/// The attempts take turns with these.
const TEMPERS: [Temper; 5] = [
    Temper { sure: 7.0, more_states: 1000 },
    Temper { sure: 10.0, more_states: 1000 },
    WARY,
    Temper { sure: 11.5, more_states: 200 },
    Temper { sure: 8.5, more_states: 8 },
];
const WARY: Temper = Temper { sure: 7.0, more_states: 50 };
const MOST_ATTEMPTS: usize = 15;
/// The steps that all attempts may take, for each prefix and at most.
const WORK_PER_PREFIX: u64 = 1500;
const MOST_WORK: u64 = 200_000_000;
/// The most if there are anchors. Doubt then comes mostly from rare edges, which no attempt settles.
const MOST_WORK_WITH_ANCHORS: u64 = 30_000_000;
/// The nodes that a beam may hold, which is about 64 MB.
const BEAM_NODES: usize = 1 << 21;
/// The doubtful merges of an opening, which ends sooner if it has gained so many nats.
const OPENING_MOVES: usize = 30;
const OPENING_GAIN: f64 = 150.0;

/// A search that has no candidate left: the first that stays on course, or else the best. Each
/// starts with `states`, and together they may take `extra` steps more than usual.
pub(super) fn run<'a>(
    sample: &'a Sample<'a>,
    tree: &Graph,
    surprise: &'a Surprise,
    states: &[NodeId],
    extra: u64,
    progress: Progress<'a>,
) -> Result<Search<'a>> {
    let has_anchors = sample.is_all_accepted_with_sets();
    let most = if has_anchors { MOST_WORK_WITH_ANCHORS } else { MOST_WORK };
    let budget = most.min(WORK_PER_PREFIX * tree.len() as u64) + extra;
    let widest = (BEAM_NODES / tree.len()).max(1);
    let (mut best, mut work, mut width) = (None::<Search<'a>>, 0, 1);
    // Next-symbol labels lie along single paths, where one shared successor makes all match.
    let tempers = TEMPERS.iter().cycle().skip_while(|&&temper| has_anchors && temper != WARY);
    for &temper in tempers.take(MOST_ATTEMPTS) {
        let before = work;
        let merger = Merger::with_states(sample, tree.clone(), states);
        let mut search = Search::new(merger, surprise, temper, progress)?;
        // Anchors are mostly enough, and far cheaper.
        if best.is_some() || !has_anchors {
            search = open(search, width, &mut work)?;
        }
        while !search.is_done() && !search.is_astray() {
            search.decide_doubtful()?;
        }
        if !search.is_astray() {
            return Ok(search);
        }
        work += search.merger.work + tree.len() as u64;
        best = best.filter(|best| promise(best) >= promise(&search)).or(Some(search));
        if work + 2 * (work - before) > budget {
            break;
        }
        width = widest.min(2 * width);
    }
    let mut best = best.expect("there was an attempt");
    while !best.is_done() {
        best.decide_doubtful()?;
    }
    Ok(best)
}

/// Finished searches are compared by their size, and come before the others.
fn promise(search: &Search<'_>) -> (Option<Reverse<usize>>, f64) {
    (search.is_done().then_some(Reverse(search.merger.permanent.len())), search.gain)
}

/// Makes the first doubtful merges one at a time, keeping the `width` best ways to do so. Adds its
/// steps to `work`.
fn open<'a>(start: Search<'a>, width: usize, work: &mut u64) -> Result<Search<'a>> {
    let mut beam = vec![start];
    for depth in 0.. {
        let mut moves = Vec::new();
        let before: u64 = beam.iter().map(|search| search.merger.work).sum();
        for (index, search) in beam.iter_mut().enumerate() {
            let doubtful = search.weigh()?.into_iter();
            moves.extend(doubtful.map(|(odds, node)| (search.gain + odds, index, node)));
        }
        *work += beam.iter().map(|search| search.merger.work).sum::<u64>() - before;
        let is_open = |search: &Search<'_>| search.is_done() || search.gain > OPENING_GAIN;
        if depth == OPENING_MOVES || moves.is_empty() || beam.iter().any(is_open) {
            break;
        }
        moves.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = hashbrown::HashSet::new();
        let parents: Vec<Rc<Search<'a>>> = beam.drain(..).map(Rc::new).collect();
        let chosen: Vec<_> = (moves.into_iter())
            .filter(|&(_, index, node)| seen.insert(parents[index].fingerprint_with(node)))
            .take(width)
            .map(|(_, index, node)| (Rc::clone(&parents[index]), node))
            .collect();
        drop(parents);
        for (parent, node) in chosen {
            let mut search = Rc::unwrap_or_clone(parent);
            let before = search.merger.work;
            search.force(node)?;
            *work += search.merger.work - before;
            beam.push(search);
        }
    }
    Ok(beam.into_iter().max_by(|a, b| a.gain.total_cmp(&b.gain)).expect("the beam is never empty"))
}
