//! Where history matters: the same event, followed by different things in different states.
//!
//! A directly-follows graph has one rate for each pair of events. For each event, this finds the
//! outcome whose rate differs most between the states that the event leads to. Events are ranked
//! by the squared error that the single rate makes, summed over their occurrences.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::flow::{Flow, Step, share};
use crate::Symbol;

/// The busiest events are searched, each in its busiest states.
const EVENTS_SEARCHED: usize = 300;
const STATES_SEARCHED: usize = 40;
/// How many situations a contrast keeps.
const SITUATIONS: usize = 4;
/// A rate over fewer occurrences than this is too rough to show.
const LEAST_COUNT: u64 = 10;
/// A state's rate speaks for an event that makes up this share of its visits, or this many of them.
const OWN_SHARE: f64 = 0.5;
const OWN_COUNT: u64 = 100;
/// Rates must be this far apart to be worth a reader's time, and this many standard errors.
const LEAST_GAP: f64 = 0.1;
const LEAST_ERRORS: f64 = 3.0;

/// An event after which an outcome is common in some states and rare in others.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// The event.
    pub event: Symbol,
    /// The event that may follow it, or `None` for the end.
    pub outcome: Option<Symbol>,
    /// The outcome's rate over all occurrences of the event.
    pub average: f64,
    /// Two to four of the most telling situations, the highest rate first.
    pub situations: Vec<Situation>,
}

/// An event leading to one particular state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Situation {
    /// The busiest of the steps by which it does so.
    pub step: Step,
    /// How often it leads there, by any step.
    pub count: u64,
    /// The outcome's rate in that state.
    pub rate: f64,
}

/// The contrasts of a model with counts, the one that matters most first.
pub fn contrasts(flow: &Flow<'_>) -> Vec<Contrast> {
    let mut steps = flow.all_steps().to_vec();
    steps.sort_by_key(|step| (step.symbol, step.target));
    let mut events: Vec<&[Step]> = steps.chunk_by(|a, b| a.symbol == b.symbol).collect();
    events.retain(|steps| steps[0].target != steps[steps.len() - 1].target);
    events.sort_by_cached_key(|steps| Reverse(steps.iter().map(|step| step.count).sum::<u64>()));
    let mut found: Vec<(f64, Contrast)> = events
        .into_iter()
        .take(EVENTS_SEARCHED)
        .filter_map(|steps| contrast(flow, steps))
        .collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, contrast)| contrast).collect()
}

/// The contrast for one event's steps, which are sorted by target, and its weight.
fn contrast(flow: &Flow<'_>, steps: &[Step]) -> Option<(f64, Contrast)> {
    let mut situations: Vec<_> =
        steps.chunk_by(|a, b| a.target == b.target).map(situation).collect();
    let is_telling = |&Situation { step, count, .. }: &Situation| {
        step.count >= LEAST_COUNT
            && (count >= OWN_COUNT || share(count, flow.visits(step.target)) >= OWN_SHARE)
    };
    situations.sort_by_key(|situation| Reverse((is_telling(situation), situation.count)));
    let searched = situations.iter().take(STATES_SEARCHED).take_while(|s| is_telling(s)).count();
    let (outcome, weight) = most_varied_outcome(flow, &situations[..searched])?;
    for Situation { step: Step { target: state, .. }, rate, .. } in &mut situations {
        let count = match outcome {
            Some(symbol) => flow.step(*state, symbol).map_or(0, |step| step.count),
            None => flow.ends(*state),
        };
        *rate = share(count, flow.visits(*state));
    }
    let occurrences: u64 = situations.iter().map(|situation| situation.count).sum();
    let average =
        situations.iter().map(|s| s.count as f64 * s.rate).sum::<f64>() / occurrences as f64;

    situations.truncate(searched);
    let error = |situation: &Situation| situation.count as f64 * (situation.rate - average).powi(2);
    situations.sort_by(|a, b| error(b).total_cmp(&error(a)));
    // The most telling situation needs one from the other side of the average beside it.
    let first = situations[0];
    let opposite = situations.iter().position(|s| (s.rate > average) != (first.rate > average))?;
    let second = situations[opposite];
    let variance =
        average * (1.0 - average) * (1.0 / first.count as f64 + 1.0 / second.count as f64);
    if (first.rate - second.rate).abs() < LEAST_GAP.max(LEAST_ERRORS * variance.sqrt()) {
        return None;
    }
    situations[1..=opposite].rotate_right(1);
    situations.truncate(SITUATIONS);
    situations.sort_by(|a, b| b.rate.total_cmp(&a.rate));
    Some((weight, Contrast { event: steps[0].symbol, outcome, average, situations }))
}

fn situation(steps: &[Step]) -> Situation {
    // A loop says nothing about how the state was reached.
    let usual = steps.iter().min_by_key(|step| (step.source == step.target, Reverse(step.count)));
    let count = steps.iter().map(|step| step.count).sum();
    Situation { step: *usual.unwrap_or(&steps[0]), count, rate: 0.0 }
}

/// The outcome with the greatest sum of squares between the situations, and that sum.
fn most_varied_outcome(flow: &Flow<'_>, situations: &[Situation]) -> Option<(Option<Symbol>, f64)> {
    let mut moments: BTreeMap<Option<Symbol>, (f64, f64)> = BTreeMap::new();
    for &Situation { step: Step { target: state, .. }, count, .. } in situations {
        let events = flow.steps(state).iter().map(|step| (Some(step.symbol), step.count));
        for (outcome, times) in events.chain([(None, flow.ends(state))]) {
            let rate = share(times, flow.visits(state));
            let (sum, squares) = moments.entry(outcome).or_default();
            *sum += count as f64 * rate;
            *squares += count as f64 * rate * rate;
        }
    }
    let total = situations.iter().map(|situation| situation.count as f64).sum::<f64>();
    let spread =
        |(outcome, (sum, squares)): (_, (f64, f64))| (outcome, squares - sum * sum / total);
    moments.into_iter().map(spread).max_by(|a, b| a.1.total_cmp(&b.1))
}
