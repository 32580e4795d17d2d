//! The default method from end to end.
//!
//! It learns from a sample, measures the fit on sequences held out of that, goes on searching with
//! those and more taken in, and at last counts all the data. A simple machine is known long before
//! its data ends, so a small sample is tried first.

use super::evidence::Evidence;
use super::excerpts::excerpts;
use super::fit::{self, Chain, Fit};
use super::frontier::{Frontier, MOST_STATES};
use super::graph::Graph;
use super::plan::{Plan, Split};
use super::sample::Sample;
use super::search::Search;
use super::{Tally, finish};
use crate::sequences::Variants;
use crate::{Pdfa, Progress, Result};

/// In the events of distinct sequences: the least samples of the two stages, and the largest.
const SMALL_SAMPLE: usize = 125_000;
const SECOND_SAMPLE: usize = 1_250_000;
const LARGE_SAMPLE: usize = 3_000_000;
/// A sample has shown a machine's structure when its edges have this many events on average.
const AMPLE: usize = 150;
/// With fewer than this, they are thin.
const THIN: usize = 50;
/// Bits per event that make no difference.
const NO_BETTER: f64 = 0.001;

pub(super) fn learn(
    variants: &Variants<'_>,
    max_states: usize,
    progress: Progress<'_>,
) -> Result<(Pdfa, Fit)> {
    let (plan, alphabet) = (Plan::new(variants), variants.alphabet());
    let first = if plan.can_hold_out() { first_stage(&plan, false, progress)? } else { None };
    let Some((split, graph)) = first else {
        let sample = plan.sample(1.0)?;
        let pdfa = finish(&learn_from(&sample, max_states, false, progress)?, alphabet, None)?;
        let fit = Fit::leave_one_out(&sample, &pdfa);
        return Ok((pdfa, fit));
    };
    let graph = refine(&split.training, graph, max_states, false, progress)?.into_graph();
    let mut pdfa = finish(&graph, alphabet, None)?;
    let mut held_out_bits = fit::bits_per_event(&pdfa, &split.held_out);
    // Among very many thin edges, a search finds patterns even in noise. If a model that knows only
    // whether a sequence has begun, or not even that, predicts as well, there was nothing to find.
    let mut is_noise = false;
    for later_state in [1, 0].into_iter().filter(|&state| (state as usize) < max_states) {
        if graph.links().count() * THIN > split.training.tokens.len() {
            let plain =
                finish(&Graph::after_last_event(&split.training, |_| later_state), alphabet, None)?;
            let bits = fit::bits_per_event(&plain, &split.held_out);
            if bits < held_out_bits + NO_BETTER {
                (pdfa, held_out_bits, is_noise) = (plain, bits, true);
            }
        }
    }
    let size = (5 * split.training.tokens.len()).clamp(SECOND_SAMPLE, LARGE_SAMPLE);
    let share = plan.share_for(size).max(split.share);
    let is_much_more = share > 2.0 * split.share;
    drop(split.training);

    let sample = plan.sample(share)?;
    let resume = || {
        let mut search = Search::resume(&sample, &pdfa, progress);
        if !is_noise {
            search.improve(max_states, if is_much_more { 1.0 } else { 0.25 })?;
        }
        finish(search.graph(), alphabet, None)
    };
    let measure = || {
        let chain = Chain::new(&sample);
        Fit {
            estimate: "held-out".into(),
            bits_per_event: held_out_bits * chain.luck(&split.held_out),
            chain_bits_per_event: chain.bits(),
        }
    };
    let (pdfa, fit) = rayon::join(resume, measure);
    let mut pdfa = pdfa?;
    if share < 1.0 {
        pdfa = Tally::new(&pdfa, variants.corpus()).apply(&pdfa)?;
    }
    Ok((pdfa, fit))
}

/// The frontier loop on the smallest sample that will do. `None` if nothing can be held out.
pub(super) fn first_stage(
    plan: &Plan<'_>,
    acyclic: bool,
    progress: Progress<'_>,
) -> Result<Option<(Split, Graph)>> {
    let run = |share: f64| -> Result<Option<(Split, Graph)>> {
        let Some(split) = plan.split(share)? else { return Ok(None) };
        let graph = frontier(&split.training, acyclic, progress)?;
        Ok(Some((split, graph)))
    };
    let (mut size, large) =
        (SMALL_SAMPLE.max(plan.symbols() * AMPLE), plan.share_for(LARGE_SAMPLE));
    // The first try shows how large the second must be. A machine that is still growing then grows
    // with its data, and gets as much as there is room for.
    let mut most_edges = usize::MAX;
    for _ in 0..2 {
        let share = plan.share_for(size);
        if 2.0 * share >= large {
            break;
        }
        let Some((split, graph)) = run(share)? else { break };
        let needed = graph.edges.len() * AMPLE;
        if needed <= split.training.tokens.len() && graph.edges.len() <= most_edges {
            return Ok(Some((split, graph)));
        }
        (size, most_edges) = ((2 * size).max(needed * 3 / 2), graph.edges.len() * 5 / 4);
    }
    run(large)
}

/// The frontier loop and local search, on one sample.
pub(super) fn learn_from(
    sample: &Sample,
    max_states: usize,
    acyclic: bool,
    progress: Progress<'_>,
) -> Result<Graph> {
    Ok(refine(sample, frontier(sample, acyclic, progress)?, max_states, acyclic, progress)?
        .into_graph())
}

fn frontier(sample: &Sample, acyclic: bool, progress: Progress<'_>) -> Result<Graph> {
    let excerpts = if acyclic { None } else { excerpts(sample) };
    let sample = excerpts.as_ref().unwrap_or(sample);
    Frontier::run(sample, &mut Evidence::new(sample), acyclic, progress)
}

pub(super) fn refine<'a>(
    sample: &'a Sample,
    graph: Graph,
    max_states: usize,
    acyclic: bool,
    progress: Progress<'a>,
) -> Result<Search<'a>> {
    let mut search = Search::new(sample, graph, acyclic, progress);
    // A limit is met by growing past it and merging back, which beats stopping at it.
    let (room, is_over) =
        (max_states.saturating_mul(4).min(MOST_STATES), search.states() > max_states);
    search.improve(room, if is_over { 0.25 } else { 1.0 })?;
    if search.states() > max_states {
        search.fit_within(max_states)?;
    }
    Ok(search)
}
