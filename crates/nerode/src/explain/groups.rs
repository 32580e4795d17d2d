//! A large model in outline: its states gathered into a few groups, and the traffic between those.
//!
//! States that are named for the same event stay together, and the events are grouped so that one
//! group tells most about the next. That finds the sections of a site, or the vowels of a language.

mod clustering;

use std::cmp::Reverse;

use super::flow::{Flow, Step};
use super::names::{ETCETERA, event_label};
use crate::pdfa::summed;
use crate::{StateId, Symbol};

/// The most groups, that of the start included.
pub const GROUPS: usize = 11;
/// A group's name has the events that make up this share of its entries, or this many and `etc.`
const NAMED_SHARE: f64 = 0.9;
const NAMED_EVENTS: usize = 3;

/// A model's states in groups. The start is alone in group 0, and the busiest group comes next.
#[derive(Clone, Debug)]
pub struct Groups<'a> {
    /// The traffic, with a state for each group. An event may lead from one to several.
    pub flow: Flow<'a>,
    /// By state of the model: its group.
    pub of_state: Vec<StateId>,
    /// By group: the events that most often lead into it, such as `a, e etc.`
    pub names: Vec<String>,
}

impl<'a> Groups<'a> {
    /// Groups the states of a model with counts.
    pub fn new(flow: &Flow<'a>) -> Self {
        let class = |state| flow.arrival(state).map_or(0, |step| step.symbol.index() + 1);
        let classes: Vec<usize> = flow.states().map(class).collect();
        let of_class = clustering::cluster(flow, &classes);

        let mut visits = [0; GROUPS];
        flow.states()
            .for_each(|state| visits[of_class[classes[state.index()]]] += flow.visits(state));
        let mut order: Vec<usize> =
            (0..GROUPS).filter(|&group| group == 0 || visits[group] > 0).collect();
        order[1..].sort_by_key(|&group| Reverse(visits[group]));
        let number = |&class: &usize| order.iter().position(|&group| group == of_class[class]);
        let of_state: Vec<_> =
            classes.iter().map(|class| StateId::new(number(class).unwrap_or(0))).collect();

        let mut rows = vec![(0, Vec::new()); order.len()];
        for state in flow.states() {
            let (ends, steps) = &mut rows[of_state[state.index()].index()];
            *ends += flow.ends(state);
            let grouped = |step: &Step| ((step.symbol, of_state[step.target.index()]), step.count);
            steps.extend(flow.steps(state).iter().map(grouped));
        }
        let edge = |((symbol, target), count)| (symbol, target, count, false);
        let rows =
            rows.into_iter().map(|(ends, steps)| (ends, summed(steps).into_iter().map(edge)));
        let flow = Flow::from_rows(flow.alphabet(), true, rows);
        let entries = flow.entries();
        let names = entries[1..].iter().map(|steps| name(&flow, steps));
        Self { names: ["start".into()].into_iter().chain(names).collect(), flow, of_state }
    }
}

fn name(flow: &Flow<'_>, entries: &[Step]) -> String {
    let mut events: Vec<(Symbol, u64)> =
        summed(entries.iter().map(|step| (step.symbol, step.count)).collect());
    events.sort_by_key(|&(_, count)| Reverse(count));
    let mut wanted = NAMED_SHARE * entries.iter().map(|step| step.count as f64).sum::<f64>();
    let mut words = Vec::new();
    for &(symbol, count) in events.iter().take(NAMED_EVENTS) {
        words.push(event_label(flow.alphabet().name(symbol)));
        wanted -= count as f64;
        if wanted <= 0.0 {
            return words.join(", ");
        }
    }
    words.join(", ") + ETCETERA
}
