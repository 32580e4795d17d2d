//! Size against fit: what a user needs in order to choose a limit on the states.

use serde::Serialize;

use super::fit::{Chain, bits_per_event};
use super::frontier::MOST_STATES;
use super::plan::{Plan, Split};
use super::search::Search;
use super::{LearnOptions, finish, staged};
use crate::sequences::Variants;
use crate::{Corpus, Pdfa, Progress, Result};

/// A small model is shrunk further on a sample of this many events for each state and symbol.
const EVENTS_A_STATE: usize = 2_000;
const EVENTS_A_SYMBOL: usize = 200;

/// The held-out fit of models of several sizes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SizeCurve {
    /// From one state up to the size that the default method chooses.
    pub points: Vec<SizePoint>,
    /// A first-order Markov chain's bits per event, leaving one out.
    pub chain_bits_per_event: f64,
}

/// One model of a [`SizeCurve`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SizePoint {
    /// Its number of states.
    pub states: usize,
    /// Its fit to the held-out sequences, each end counted as an event.
    pub bits_per_event: f64,
}

/// Learns with the default method from nine tenths of `corpus`, shrinks the model step by step, and
/// measures each size on the other tenth. Of `options`, only `acyclic` matters.
///
/// There is no curve if there are too few sequences to hold any out.
pub fn size_curve(
    corpus: &Corpus,
    options: &LearnOptions,
    progress: Progress<'_>,
) -> Result<Option<SizeCurve>> {
    let variants = Variants::new(corpus);
    let plan = Plan::new(&variants);
    let Some((split, graph)) = staged::first_stage(&plan, options.acyclic, progress)? else {
        return Ok(None);
    };
    let search = staged::refine(&split.training, graph, MOST_STATES, options.acyclic, progress)?;
    let largest = finish(search.graph(), variants.alphabet(), None)?;
    let chain = Chain::new(&plan.sample(split.share)?);
    let (chain_bits_per_event, luck) = (chain.bits(), chain.luck(&split.held_out));
    let mut shrinking = Shrinking {
        plan: &plan,
        split: &split,
        acyclic: options.acyclic,
        progress,
        points: Vec::new(),
    };
    shrinking.descend(search, largest, split.training_share)?;
    let lucky =
        |point: &SizePoint| SizePoint { bits_per_event: point.bits_per_event * luck, ..*point };
    let points = shrinking.points.iter().rev().map(lucky).collect();
    Ok(Some(SizeCurve { points, chain_bits_per_event }))
}

struct Shrinking<'a> {
    plan: &'a Plan<'a>,
    split: &'a Split,
    acyclic: bool,
    progress: Progress<'a>,
    points: Vec<SizePoint>,
}

impl Shrinking<'_> {
    /// Measures `pdfa` and ever smaller models. `search` has it on a `share` of the sequences.
    fn descend(&mut self, mut search: Search<'_>, mut pdfa: Pdfa, share: f64) -> Result<()> {
        loop {
            let (states, alphabet) = (pdfa.learned_states(), pdfa.alphabet());
            let ample =
                self.plan.share_for(states * EVENTS_A_STATE + alphabet.len() * EVENTS_A_SYMBOL);
            if 2.0 * ample < share && !self.acyclic {
                drop(search);
                let sample = self.plan.sample(ample)?;
                return self.descend(Search::resume(&sample, &pdfa, self.progress), pdfa, ample);
            }
            let bits_per_event = bits_per_event(&pdfa, &self.split.held_out);
            self.points.push(SizePoint { states, bits_per_event });
            if states == 1 {
                return Ok(());
            }
            search.reduce(states * 3 / 4)?;
            pdfa = finish(search.graph(), alphabet, None)?;
        }
    }
}
