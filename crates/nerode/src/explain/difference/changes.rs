//! Telling change from noise.
//!
//! Two samples of one source give models of different structure, and where a state pools histories,
//! its counts do not say what followed each. They only bound it: of `m` out of `n` visits, between
//! `m + c − n` and `c` took a step that was taken `c` times. An outcome has shifted only if a
//! G-test, corrected for the number of tests, finds that even the nearest ends of the two models'
//! bounds differ. Where both models tell the situation apart, the bounds are the counts themselves.
//!
//! There is one exception. Where a learner was free to split a state and the other model shows
//! overwhelming reason to, the histories did behave alike in its data, and the split is a change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, Normal};

use super::product::{Outcome, Product, count};
use super::situations::{self, Kind, Part, Situation};
use super::{Change, Shift};
use crate::explain::names::{event_label, pdfa_state_names};
use crate::learn::pdfa::Method;
use crate::pdfa::Next;
use crate::{Pdfa, Result, StateId};

/// The chance of reporting any change between two samples of one source.
const SIGNIFICANCE: f64 = 0.001;
/// The fewest visits from each side on which a situation is tested.
const FEWEST_VISITS: f64 = 4.5;
/// The fewest times that one side must have had an outcome for it to be tested.
const FEWEST_COUNTS: f64 = 2.5;
/// The share that counts as most of something.
const MOST: f64 = 0.7;
/// Where fewer of a state's visits are independent than this, they may all be one sequence's.
const LONG_RUNS: f64 = 0.1;
/// The share that counts as all of a state.
const WHOLE: f64 = 0.99;
/// Evidence this many times the critical value would have made the learner split a state.
const UNMISSABLE: f64 = 4.0;
const MOST_SHIFTS: usize = 3;

struct Comparison<'a> {
    product: &'a Product<'a>,
    /// By model and state.
    states: [Vec<Counts>; 2],
}

struct Counts {
    visits: f64,
    /// The share of its visits that count as independent.
    independent: f64,
    /// The commonest first.
    outcomes: Vec<(Outcome, u64)>,
}

struct Found {
    situation: Situation,
    /// The clearest first.
    shifted: Vec<Outcome>,
    bits: f64,
}

pub fn find(product: &Product<'_>) -> Result<Vec<Change>> {
    let comparison = Comparison::new(product);
    let mut situations = situations::all(product)?;
    let splits: Vec<_> =
        situations.iter().flat_map(|situation| comparison.splits(situation)).collect();
    situations.extend(splits);
    situations.retain(|situation| situation.visits(0).min(situation.visits(1)) >= FEWEST_VISITS);
    let tested: Vec<_> =
        situations.iter().map(|situation| comparison.testable(situation)).collect();
    let tests: usize = tested.iter().map(Vec::len).sum();
    let critical = Normal::standard().inverse_cdf(SIGNIFICANCE / (2 * tests.max(1)) as f64).powi(2);

    let mut found = Vec::new();
    for (situation, outcomes) in situations.into_iter().zip(tested) {
        let shifted = comparison.shifted(&situation, &outcomes, critical);
        if let Some(&clearest) = shifted.first() {
            let situation = comparison.narrowed(situation, clearest);
            found.push(Found { bits: comparison.bits(&situation, &outcomes), situation, shifted });
        }
    }
    // Rounded, so that one situation found in several ways keeps the first of its names.
    found.sort_by_key(|found| Reverse((found.bits.ln() * 100.0).round() as i64));
    let mut kept: Vec<Found> = Vec::new();
    for found in found {
        if !kept.iter().any(|larger| larger.repeats(&found)) {
            kept.push(found);
        }
    }
    if kept.is_empty() {
        kept.extend(comparison.own_events(critical));
    }
    let names =
        if kept.is_empty() { Default::default() } else { product.models.map(pdfa_state_names) };
    Ok(kept.iter().map(|found| comparison.change(found, &names)).collect())
}

impl Found {
    /// Whether the two are one change, seen in a situation and in a part of it.
    fn repeats(&self, other: &Self) -> bool {
        let inside = |part: &Self, whole: &Self| {
            (0..2).all(|side| part.situation.overlap(&whole.situation, side) > MOST)
        };
        self.shifted.contains(&other.shifted[0]) && (inside(self, other) || inside(other, self))
    }
}

impl<'a> Comparison<'a> {
    fn new(product: &'a Product<'a>) -> Self {
        let counts = |side: usize, id: StateId| {
            let state = product.models[side].state(id);
            let mut outcomes: Vec<_> = product.observed(side, id).collect();
            outcomes.sort_by_key(|&(_, count)| Reverse(count));
            let visits = state.visits().max(1) as f64;
            // One long run of an event can be most of a state's visits, so a run counts as one.
            let loops = state
                .edges
                .iter()
                .filter(|edge| edge.target == id)
                .map(|edge| edge.count)
                .max()
                .unwrap_or(0);
            Counts { visits, independent: 1.0 - loops as f64 / visits, outcomes }
        };
        let states = [0, 1].map(|side| {
            (0..product.models[side].states().len())
                .map(|id| counts(side, StateId::new(id)))
                .collect()
        });
        Self { product, states }
    }

    fn counts(&self, side: usize, part: &Part) -> &Counts {
        &self.states[side][part.state.index()]
    }

    fn count(&self, side: usize, part: &Part, outcome: Outcome) -> f64 {
        count(self.product.models[side], part.state, outcome[side]) as f64
    }

    /// If a state is, cleanly, several whole states of the other model: each of those.
    fn splits(&self, situation: &Situation) -> Vec<Situation> {
        let Kind::State { side, .. } = situation.kind else { return Vec::new() };
        let options = self.product.models[side].training.as_ref().map(|training| &training.options);
        let free = options.is_some_and(|options| {
            options.max_states.is_none() && !options.acyclic && options.method == Method::Evidence
        });
        let whole = |side: usize| {
            situation.parts[side]
                .iter()
                .all(|part| part.visits >= WHOLE * self.counts(side, part).visits)
        };
        let parts = &situation.parts[1 - side];
        if !(free && parts.len() > 1 && whole(0) && whole(1)) {
            return Vec::new();
        }
        parts
            .iter()
            .map(|&part| Situation { split: true, ..situation.within(1 - side, part) })
            .collect()
    }

    /// The outcomes that one side is sure to have had a few times.
    fn testable(&self, situation: &Situation) -> Vec<Outcome> {
        let mut least = BTreeMap::<Outcome, [f64; 2]>::new();
        for side in 0..2 {
            for part in &situation.parts[side] {
                let counts = self.counts(side, part);
                let others = if situation.split { 0.0 } else { counts.visits - part.visits };
                let sure = counts
                    .outcomes
                    .iter()
                    .map(|&(outcome, count)| (outcome, count as f64 - others));
                for (outcome, sure) in sure.take_while(|&(_, sure)| sure > 0.0) {
                    least.entry(outcome).or_default()[side] += sure;
                }
            }
        }
        least.retain(|_, least| least[0].max(least[1]) >= FEWEST_COUNTS);
        least.into_keys().collect()
    }

    /// The share of `parts` that took `outcome`, if pooled histories behave alike.
    fn implied(&self, side: usize, parts: &[Part], outcome: Outcome) -> f64 {
        let taken = |part: &Part| {
            part.visits * self.count(side, part, outcome) / self.counts(side, part).visits
        };
        parts.iter().map(taken).sum::<f64>() / parts.iter().map(|part| part.visits).sum::<f64>()
    }

    fn shares(&self, situation: &Situation, outcome: Outcome) -> [f64; 2] {
        [0, 1].map(|side| self.implied(side, &situation.parts[side], outcome))
    }

    /// How far the true share may lie above the implied one, or below it. The parts are taken to
    /// err independently.
    fn doubt(&self, side: usize, situation: &Situation, outcome: Outcome, above: bool) -> f64 {
        let (all, mut squares, mut misplaced) = (situation.visits(side), 0.0, 0.0);
        for part in &situation.parts[side] {
            let (counts, count) = (self.counts(side, part), self.count(side, part, outcome));
            let (least, most) = if counts.independent < LONG_RUNS && part.visits < MOST * all {
                (0.0, part.visits)
            } else {
                ((part.visits + count - counts.visits).max(0.0), count.min(part.visits))
            };
            squares +=
                (if above { most } else { least } - part.visits * count / counts.visits).powi(2);
            misplaced += part.visits.min(counts.visits - part.visits).max(0.0);
        }
        // An event's parts are counted, but a state's are implied, and doubtful unless they are whole.
        let misplaced =
            if matches!(situation.kind, Kind::State { .. }) { misplaced / 2.0 } else { 0.0 };
        (f64::sqrt(squares) + misplaced) / all
    }

    /// The outcomes whose evidence of a shift is above `critical`, the clearest first.
    fn shifted(&self, situation: &Situation, outcomes: &[Outcome], critical: f64) -> Vec<Outcome> {
        let independent = |side: usize| {
            situation.parts[side]
                .iter()
                .map(|part| part.visits * self.counts(side, part).independent)
                .sum()
        };
        let visits = [0, 1].map(independent);
        let mut shifted = Vec::new();
        for &outcome in outcomes {
            let [from, to] = self.shares(situation, outcome);
            let evidence = g_statistic([from, to], visits);
            if evidence <= critical {
                continue;
            }
            let direction = (to - from).signum();
            let nearest = [
                from + direction * self.doubt(0, situation, outcome, to > from),
                to - direction * self.doubt(1, situation, outcome, from > to),
            ];
            let apart = direction * (nearest[1] - nearest[0]) > 0.0;
            if (apart && g_statistic(nearest, visits) > critical)
                || (situation.split && evidence > UNMISSABLE * critical)
            {
                shifted.push((evidence as f32, from, outcome));
            }
        }
        // Where there are two outcomes the evidence is equal, and the one that was usual goes first.
        shifted.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
        shifted.into_iter().map(|(.., outcome)| outcome).collect()
    }

    /// The events that are common in one model and unknown to the other. Models that share few
    /// events may have no situation to be compared in, and this is then all that can be said.
    ///
    /// Such events may come in bursts, so a run counts as one, and so does a whole sequence, unless
    /// there are fewer sequences than the square root of the events.
    fn own_events(&self, critical: f64) -> Option<Found> {
        let models = self.product.models;
        let samples =
            models.map(|model| f64::max(model.sequences() as f64, (model.events() as f64).sqrt()));
        let mut runs = BTreeMap::<Outcome, [f64; 2]>::new();
        for (side, model) in models.into_iter().enumerate() {
            let steps = (model.events() + model.sequences()) as f64;
            for (id, state) in model.states().iter().enumerate() {
                for edge in state.edges.iter().filter(|edge| edge.target.index() != id) {
                    let outcome = self.product.outcome(side, Next::Event(edge.symbol));
                    if outcome.contains(&Next::Unknown) {
                        runs.entry(outcome).or_default()[side] += edge.count as f64 / steps;
                    }
                }
            }
        }
        let evidence =
            runs.into_iter().map(|(outcome, shares)| (g_statistic(shares, samples), outcome));
        let mut clear: Vec<_> = evidence.filter(|&(evidence, _)| evidence > critical).collect();
        clear.sort_by(|a, b| b.0.total_cmp(&a.0));
        let shifted: Vec<_> =
            clear.into_iter().take(MOST_SHIFTS).map(|(_, outcome)| outcome).collect();
        let situation = situations::anywhere(self.product);
        (!shifted.is_empty()).then(|| Found {
            bits: self.bits(&situation, &shifted),
            situation,
            shifted,
        })
    }

    /// A state's situation cut down to a state of the other model, if that holds most of the shift.
    fn narrowed(&self, situation: Situation, outcome: Outcome) -> Situation {
        let Kind::State { side, .. } = situation.kind else { return situation };
        let (other, own) = (1 - side, self.implied(side, &situation.parts[side], outcome));
        let excess = |part: &Part| part.visits * (self.implied(other, &[*part], outcome) - own);
        let (whole, all) =
            (situation.parts[other].iter().map(excess).sum::<f64>(), situation.visits(other));
        let holds_most = |part: &&Part| {
            excess(part) / whole > MOST
                && part.visits < MOST * all
                && part.visits > MOST * self.counts(other, part).visits
        };
        match situation.parts[other].iter().find(holds_most) {
            Some(&part) => situation.within(other, part),
            None => situation,
        }
    }

    /// The two divergences between the smoothed distributions there, in bits per sequence, with
    /// everything but `outcomes` taken as one.
    fn bits(&self, situation: &Situation, outcomes: &[Outcome]) -> f64 {
        let visits = [0, 1].map(|side| situation.visits(side));
        let chance = |side: usize, outcome| {
            let weighted = |part: &Part| {
                part.visits * self.product.probability(side, [part.state; 2], outcome)
            };
            situation.parts[side].iter().map(weighted).sum::<f64>() / visits[side]
        };
        let mut chances: Vec<[f64; 2]> =
            outcomes.iter().map(|&outcome| [chance(0, outcome), chance(1, outcome)]).collect();
        chances.push([0, 1].map(|side| {
            f64::max(1.0 - chances.iter().map(|pair| pair[side]).sum::<f64>(), f64::EPSILON)
        }));
        let weights =
            [0, 1].map(|side| visits[side] / self.product.models[side].sequences().max(1) as f64);
        chances
            .iter()
            .map(|[first, second]| {
                (weights[0] * first - weights[1] * second) * (first / second).log2()
            })
            .sum()
    }

    fn change(&self, found: &Found, names: &[Vec<String>; 2]) -> Change {
        let event = |outcome: Outcome| {
            (0..2).find_map(|side| match outcome[side] {
                Next::Event(symbol) => Some(self.product.models[side].alphabet().name(symbol)),
                _ => None,
            })
        };
        let Found { situation, shifted, bits } = found;
        let shift = |&outcome: &Outcome| {
            let [from, to] = self.shares(situation, outcome);
            Shift { event: event(outcome).map(String::from), from, to }
        };
        Change {
            situation: match situation.kind {
                Kind::State { side, state: StateId::START } => {
                    start_in_words(self.product.models[side]).into()
                }
                Kind::State { side, state } => format!("after {}", names[side][state.index()]),
                Kind::Start => "at the start".into(),
                Kind::Anywhere => "anywhere".into(),
                Kind::After(outcome) => {
                    format!("after {}", event_label(event(outcome).unwrap_or_default()))
                }
            },
            states: [0, 1].map(|side| situation.main_state(side)),
            visits: [0, 1].map(|side| situation.visits(side).round() as u64),
            bits: *bits,
            shifts: shifted.iter().take(MOST_SHIFTS).map(shift).collect(),
        }
    }
}

fn start_in_words(model: &Pdfa) -> &'static str {
    if model.states().len() == 1 {
        "anywhere"
    } else if model.state(StateId::START).visits() > model.sequences() {
        "at the start or back there"
    } else {
        "at the start"
    }
}

/// Twice the log-likelihood ratio of two shares against one that they have in common.
fn g_statistic(shares: [f64; 2], visits: [f64; 2]) -> f64 {
    let pooled = (shares[0] * visits[0] + shares[1] * visits[1]) / (visits[0] + visits[1]);
    let term = |share: f64, pooled: f64| {
        if share > 0.0 && pooled > 0.0 { share * (share / pooled).ln() } else { 0.0 }
    };
    let side = |side: usize| {
        visits[side] * (term(shares[side], pooled) + term(1.0 - shares[side], 1.0 - pooled))
    };
    2.0 * (side(0) + side(1))
}
