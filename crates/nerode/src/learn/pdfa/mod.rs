//! Learning a probabilistic automaton from plain sequences.

mod alergia;
mod castro_gavalda;
mod clark_thollard;
mod comparison;
mod curve;
mod distance;
mod evidence;
mod excerpts;
mod fit;
mod frontier;
mod graph;
mod guarantees;
mod marginal;
mod options;
mod outlook;
mod plan;
mod sample;
mod search;
mod shortlist;
mod staged;
mod suffix_tree;
mod tally;
mod target_prior;

use serde::{Deserialize, Serialize};

use crate::pdfa::{Estimator, Smoothing};
use crate::sequences::Variants;
use crate::{Alphabet, Corpus, Error, Pdfa, Progress, Result};
use alergia::Alergia;
use castro_gavalda::CastroGavalda;
use clark_thollard::ClarkThollard;
pub use clark_thollard::Guarantee;
pub use curve::{SizeCurve, SizePoint, size_curve};
pub use fit::Fit;
use frontier::{Frontier, MOST_STATES, Test};
use graph::Graph;
pub use guarantees::Target;
pub use options::{LearnOptions, Method};
use plan::Plan;
use search::Search;
pub use tally::Tally;

/// How a model was learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The options given.
    pub options: LearnOptions,
    /// The fit to expect on unseen data.
    pub fit: Fit,
    /// For [`Method::ClarkThollard`], whether its guarantee applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guarantee: Option<Guarantee>,
}

/// Learns a probabilistic automaton.
///
/// The result depends neither on the order of the sequences nor on the number of threads.
///
/// ```
/// use nerode::learn::pdfa::{LearnOptions, learn};
///
/// let visits = [["home", "cart", "pay"], ["home", "help", "home"]];
/// let corpus = visits.iter().cycle().take(100).collect();
/// let model = learn(&corpus, &LearnOptions::default(), nerode::Progress::NONE)?;
/// assert_eq!(model.predict(["home", "cart"]).next[0].event, "pay");
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn learn(corpus: &Corpus, options: &LearnOptions, progress: Progress<'_>) -> Result<Pdfa> {
    options.validate()?;
    if corpus.is_empty() {
        return Err(Error::InvalidData("there are no sequences to learn from".into()));
    }
    let variants = Variants::new(corpus);
    let (mut pdfa, fit, guarantee) = match options.method {
        Method::Evidence if !options.acyclic => {
            let (pdfa, fit) =
                staged::learn(&variants, options.max_states.unwrap_or(MOST_STATES), progress)?;
            (pdfa, fit, None)
        }
        _ => learn_at_once(&variants, options, progress)?,
    };
    pdfa.training = Some(Training { options: options.clone(), fit, guarantee });
    pdfa.calibration = crate::check::calibrate(&pdfa, &variants);
    Ok(pdfa)
}

/// Learns from all the data, as the papers do and as keeping cycles out requires.
fn learn_at_once(
    variants: &Variants<'_>,
    options: &LearnOptions,
    progress: Progress<'_>,
) -> Result<(Pdfa, Fit, Option<Guarantee>)> {
    let sample = Plan::new(variants).sample(1.0)?;
    let max_states = options.max_states.unwrap_or(MOST_STATES);
    let (mut guarantee, mut estimator) = (None, None);
    let run = |test: &mut dyn Test| Frontier::run(&sample, test, options.acyclic, progress);
    let mut graph = match options.method {
        Method::Evidence => staged::learn_from(&sample, max_states, options.acyclic, progress)?,
        Method::CastroGavalda => run(&mut CastroGavalda::new(&sample, options))?,
        Method::Alergia => run(&mut Alergia::new(options.delta))?,
        Method::ClarkThollard => {
            let mut test = ClarkThollard::new(variants.corpus(), &sample, options);
            (guarantee, estimator) =
                (Some(test.guarantee.clone()), Some(Estimator::Floor { floor: test.floor }));
            run(&mut test)?
        }
    };
    if graph.learned_states().count() > max_states {
        let mut search = Search::new(&sample, graph, options.acyclic, progress);
        search.reduce(max_states)?;
        graph = search.into_graph();
    }
    let pdfa = finish(&graph, variants.alphabet(), estimator)?;
    let fit = Fit::leave_one_out(&sample, &pdfa);
    Ok((pdfa, fit, guarantee))
}

/// The model of a finished graph. Its smoothing is fitted unless an `estimator` is given.
fn finish(graph: &Graph, alphabet: &Alphabet, estimator: Option<Estimator>) -> Result<Pdfa> {
    let (states, ground) = graph.canonical();
    let fitted = || Smoothing::fit(alphabet.len(), &states, ground);
    let smoothing = estimator.map_or_else(fitted, |estimator| Smoothing { estimator, ground });
    Pdfa::new(alphabet.clone(), states, smoothing)
}
