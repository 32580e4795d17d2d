//! Learning a DFA from next-symbol labels, or from accepted and rejected strings.
//!
//! The examples become a prefix tree (`sample`), whose nodes one merger (`merger`) folds into
//! states in the order that a method chooses. Every method's result fits every training label.

mod acyclic;
mod attempts;
mod clique;
mod evidence;
mod exact;
mod finish;
mod graph;
mod merger;
mod nested;
mod options;
mod probe;
mod sample;
mod state_merge;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::dfa::bounds::occam_bound;
use crate::dfa::{Evaluation, State};
use crate::sequences::examples::Examples;
use crate::{Dfa, Error, Progress, Result};
use exact::Bounds;
use finish::{Guess, finish};
use graph::{Graph, ROOT};
use merger::Merger;
pub use options::{LearnDfaOptions, Method};
use probe::Surprise;
use sample::Sample;

/// The most prefixes that can be learned from.
const MAX_PREFIXES: usize = 1 << 30;
/// Up to this many distinct prefixes, evidence is thin and `evidence` ends with a short exact search.
const SMALL_TREE: usize = 5000;
/// The steps of that search: about a hundredth of a second.
const SMALL_BUDGET: u64 = 1_000_000;

/// How a DFA was learned, and what can be promised of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Training {
    /// The options given.
    pub options: LearnDfaOptions,
    /// The examples learned from.
    pub sequences: u64,
    /// Their symbols.
    pub events: u64,
    /// No DFA with fewer states fits their labels.
    pub lower_bound: usize,
    /// Whether the search ran out of steps and settled for less.
    pub out_of_budget: bool,
    /// Whether so many merges were guesses that the examples are probably too few, or some wrong.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub doubtful: bool,
    /// The [Occam bound](occam_bound) on the share of new examples with a wrong label.
    pub occam_bound: f64,
    /// The fit to the examples that were held out, if any were.
    pub holdout: Option<Evaluation>,
}

/// Learns a DFA that fits every label of the examples. Its provenance holds the [`Training`].
///
/// ```
/// use nerode::dfa::{Sampler, compile};
/// use nerode::learn::dfa::{LearnDfaOptions, learn};
///
/// let target = compile("(a|bc)*d", None)?;
/// let examples = Sampler::new(&target, None, 0)?.examples(50);
/// let learned = learn(&examples, &LearnDfaOptions::default(), nerode::Progress::NONE)?;
/// assert!(learned.equivalent(&target)? && learned.provenance.proved_minimal);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn learn(
    examples: &Examples,
    options: &LearnDfaOptions,
    progress: Progress<'_>,
) -> Result<Dfa> {
    options.validate()?;
    if examples.is_empty() {
        return Err(Error::InvalidData("there are no examples to learn from".into()));
    }
    if examples.events() + examples.len() > MAX_PREFIXES {
        return Err(Error::Limit(format!(
            "the examples have more than {MAX_PREFIXES} prefixes, which is the limit; use fewer"
        )));
    }
    let sample = Sample::new(examples);
    let (chosen, held_out) = split(examples.len(), options.holdout)?;
    if !held_out.is_empty() {
        // A contradiction is an error wherever its two sides fall.
        sample.prefix_tree(&[&chosen[..], &held_out].concat(), progress)?;
    }
    let Fitted { bounds: Bounds { best: mut dfa, lower }, out_of_budget, doubtful } =
        fit(&sample, &chosen, options, progress)?;
    let holdout = if held_out.is_empty() {
        None
    } else {
        let mistakes = dfa.mistakes(examples)?;
        Some(Evaluation::new(
            held_out.iter().map(|&index| mistakes[index].is_some()),
            options.delta,
        ))
    };
    let (states, sequences) = (dfa.learned_states(), chosen.len() as u64);
    dfa.provenance.proved_minimal = lower == states;
    dfa.provenance.training = Some(Training {
        options: options.clone(),
        sequences,
        events: chosen.iter().map(|&index| examples.symbols(index).len() as u64).sum(),
        lower_bound: lower,
        out_of_budget,
        doubtful,
        occam_bound: occam_bound(states, dfa.alphabet().len(), sequences, options.delta),
        holdout,
    });
    Ok(dfa)
}

/// A DFA that fits, with its lower bound, and how the search for it went.
struct Fitted {
    bounds: Bounds,
    out_of_budget: bool,
    doubtful: bool,
}

fn fit(
    sample: &Sample<'_>,
    chosen: &[usize],
    options: &LearnDfaOptions,
    progress: Progress<'_>,
) -> Result<Fitted> {
    let tree = sample.prefix_tree(chosen, progress)?;
    let plain = |best, lower| Fitted {
        bounds: Bounds { best, lower },
        out_of_budget: false,
        doubtful: false,
    };
    if !tree[ROOT].live {
        return Ok(plain(
            Dfa::from_sound_parts(sample.alphabet.clone(), vec![State::default()]),
            0,
        ));
    }
    let surprise = Surprise::new(sample, &tree);
    let dfa = match options.method {
        Method::Acyclic => acyclic::learn(sample, chosen, &tree, progress)?,
        Method::StateMerge => {
            let mut merger = Merger::new(sample, tree.clone());
            state_merge::run(&mut merger, progress)?;
            finish(&merger, Guess::SelfLoop)
        }
        Method::Evidence => {
            let budget = if tree.len() <= SMALL_TREE { SMALL_BUDGET } else { 0 };
            return smallest(sample, tree, &surprise, budget, progress);
        }
        Method::Exact => {
            let budget = options.budget.saturating_mul(1_000_000);
            let found = smallest(sample, tree, &surprise, budget, progress)?;
            return Ok(Fitted { out_of_budget: found.bounds.is_open(), ..found });
        }
    };
    let lower = clique::find(sample, &tree, &surprise, &dfa).len();
    Ok(plain(dfa, lower))
}

/// The smallest of the evidence method's result and some second opinions, the last of which is an
/// exact search of `budget` steps.
fn smallest(
    sample: &Sample<'_>,
    tree: Graph,
    surprise: &Surprise,
    budget: u64,
    progress: Progress<'_>,
) -> Result<Fitted> {
    let weigh = |states| attempts::run(sample, &tree, surprise, states, budget / 8, progress);
    let search = weigh(&[ROOT])?;
    let (out_of_budget, is_lost) = (search.was_hurried(), search.is_lost());
    let dfa = finish(&search.merger, Guess::Likeliest);
    drop(search);
    // States that were never compared may be equal.
    let best = if out_of_budget { dfa.minimize() } else { dfa };
    let clique = clique::find(sample, &tree, surprise, &best);
    let mut bounds = Bounds { best, lower: clique.len() };
    if bounds.is_open() {
        let mut merger = Merger::new(sample, tree.clone());
        if nested::run(&mut merger, bounds.best.learned_states(), progress)? {
            bounds.best = finish(&merger, Guess::Likeliest).minimize();
        }
    }
    // Most wrong merges are made because the right state has not been found yet.
    if bounds.is_open() && budget > 0 && sample.is_all_accepted_with_sets() {
        let merger = weigh(&clique)?.merger;
        if merger.permanent.len() < bounds.best.learned_states() {
            bounds.best = finish(&merger, Guess::Likeliest);
        }
    }
    let merger = Merger::with_states(sample, tree, &clique);
    exact::narrow(merger, surprise, &mut bounds, budget, progress)?;
    let doubtful = is_lost && bounds.best.learned_states() > 2 * bounds.lower;
    Ok(Fitted { bounds, out_of_budget, doubtful })
}

/// The examples to learn from and those held out, drawn with a fixed seed.
fn split(count: usize, holdout: Option<f64>) -> Result<(Vec<usize>, Vec<usize>)> {
    let mut chosen: Vec<usize> = (0..count).collect();
    let Some(share) = holdout else { return Ok((chosen, Vec::new())) };
    let held = ((count as f64 * share).round() as usize).max(1);
    if held >= count {
        return Err(Error::InvalidOption(format!(
            "holding out {held} of {count} examples leaves none to learn from; hold out less"
        )));
    }
    chosen.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    let held_out = chosen.split_off(count - held);
    chosen.sort_unstable();
    Ok((chosen, held_out))
}

/// The steps that a greedy method may take. Only labels that are close to noise need more.
fn work_limit(graph: &Graph) -> u64 {
    250_000_000 + 250 * graph.len() as u64
}
