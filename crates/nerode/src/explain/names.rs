//! Names for states, from the history that tells them apart.
//!
//! Each state has a usual way in, its [`Flow::route`]. Its name is the end of that way, just long
//! enough to set it apart: `address`, `cart › address`, `news ×3`, or `login › … › pay` when the
//! telling event lies far back. Of the states whose ways end alike, one may keep the short name: in a
//! PDFA one with most of their traffic, and in a DFA the one nearest to the start. Names are
//! unique: where history does not settle it, the quieter state gets a number, as in `pay #2`.
//!
//! A name owns up to other ways in: `news ×3+` takes any more of the same, and `news etc.` is often
//! entered by other events.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;

use hashbrown::HashMap;

use super::flow::{Flow, share};
use super::words;
use crate::{Automaton, Pdfa, StateId, Symbol};

/// What stands between the events of a name.
const SEPARATOR: &str = " › ";
/// What follows the events that a name gives, if they are not most of those that lead there.
pub const ETCETERA: &str = " etc.";
/// How many runs of equal events are searched for a difference.
const RUNS_SEARCHED: usize = 12;
/// How many runs a name spells out.
const RUNS_SHOWN: usize = 3;
/// Longer event names lose their middle.
const EVENT_CHARACTERS: usize = 48;
/// The share of the traffic with which a state keeps a short name, or an event stands for all.
const DOMINANT: f64 = 0.7;

/// A state's name, in the two parts that a drawing sets on separate lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateName {
    /// The earlier events, such as `cart`. Often empty.
    pub context: String,
    /// The latest event, with any count of repeats and any number, such as `address`.
    pub latest: String,
}

impl fmt::Display for StateName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.context.is_empty() { "" } else { SEPARATOR };
        write!(formatter, "{}{separator}{}", self.context, self.latest)
    }
}

/// A unique name for each state of either kind of model, by [`StateId`].
///
/// Names are safe for a terminal, but may hold any markup that the events do.
///
/// ```
/// use nerode::pdfa::{Edge, Smoothing, State};
/// use nerode::{Pdfa, StateId, Symbol};
///
/// let edge = |symbol, target| Edge { symbol: Symbol(symbol), target: StateId(target), count: 5 };
/// let states = vec![
///     State { edges: vec![edge(0, 1), edge(1, 2)], ends: 0 },
///     State { edges: vec![], ends: 5 },
///     State { edges: vec![edge(0, 3)], ends: 0 },
///     State { edges: vec![], ends: 5 },
/// ];
/// let pdfa = Pdfa::new(["address", "cart"].into_iter().collect(), states, Smoothing::default())?;
/// let names = nerode::explain::names::state_names(&pdfa.into());
/// assert_eq!(names, ["start", "start › address", "cart", "cart › address"]);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn state_names(automaton: &Automaton) -> Vec<String> {
    joined(&Flow::new(automaton))
}

/// [`state_names`] for a PDFA.
pub fn pdfa_state_names(pdfa: &Pdfa) -> Vec<String> {
    joined(&Flow::of_pdfa(pdfa))
}

fn joined(flow: &Flow<'_>) -> Vec<String> {
    names(flow).iter().map(StateName::to_string).collect()
}

/// [`state_names`] in their parts.
pub fn names(flow: &Flow<'_>) -> Vec<StateName> {
    let histories = Histories::new(flow);
    let mut ranked = flow.reached().to_vec();
    if flow.is_counted() {
        ranked[1..].sort_by_key(|&state| Reverse(flow.visits(state)));
    }
    let mut details = vec![0; flow.states().len()];
    histories.tell_apart(&mut ranked[1..].to_vec(), 0, false, &mut details);

    ranked.extend(flow.states().skip(1).filter(|&state| flow.arrival(state).is_none()));
    let mut names = vec![StateName::default(); details.len()];
    let mut uses: HashMap<String, usize> = HashMap::with_capacity(details.len());
    for state in ranked {
        let plain = histories.name(state, details[state.index()]);
        let mut name = plain.clone();
        // An event may itself be called `pay #2`, so a numbered name can be taken too.
        while uses.try_insert(name.to_string(), 1).is_err() {
            let number = uses.entry(plain.to_string()).or_default();
            *number += 1;
            name.latest = format!("{} #{number}", plain.latest);
        }
        names[state.index()] = name;
    }
    names
}

/// An event as it appears in a name: a [`words::name`], without its middle if it is long.
pub fn event_label(event: &str) -> Cow<'_, str> {
    let length = event.chars().count();
    if length > EVENT_CHARACTERS {
        let (head, tail) = (EVENT_CHARACTERS * 2 / 3, EVENT_CHARACTERS / 3 - 1);
        let kept = event.chars().take(head).chain(['…']).chain(event.chars().skip(length - tail));
        Cow::Owned(words::name(&kept.collect::<String>()).into_owned())
    } else {
        words::name(event)
    }
}

/// The equal events at the end of a state's usual way in.
#[derive(Clone, Copy)]
struct Run {
    symbol: Symbol,
    length: u32,
    before: StateId,
}

/// The usual ways in, read backwards as a list of details: the latest event, how often it
/// repeats, the event before that, how often it repeats, and so on.
struct Histories<'a> {
    flow: &'a Flow<'a>,
    runs: Vec<Option<Run>>,
    /// By state: the traffic that enters it by the event that it is named for, and by any.
    entered: Vec<(u64, u64)>,
}

impl<'a> Histories<'a> {
    fn new(flow: &'a Flow<'a>) -> Self {
        let mut runs: Vec<Option<Run>> = vec![None; flow.states().len()];
        for step in flow.reached().iter().filter_map(|&state| flow.arrival(state)) {
            runs[step.target.index()] = Some(match runs[step.source.index()] {
                Some(run) if run.symbol == step.symbol => Run { length: run.length + 1, ..run },
                _ => Run { symbol: step.symbol, length: 1, before: step.source },
            });
        }
        let mut entered = vec![(0, 0); runs.len()];
        for step in flow.all_steps() {
            let (named, all) = &mut entered[step.target.index()];
            *all += step.count;
            if runs[step.target.index()].is_some_and(|run| run.symbol == step.symbol) {
                *named += step.count;
            }
        }
        Self { flow, runs, entered }
    }

    fn runs(&self, state: StateId) -> impl Iterator<Item = Run> {
        std::iter::successors(self.runs[state.index()], |run| self.runs[run.before.index()])
    }

    /// `None` once the start is reached.
    fn detail(&self, state: StateId, depth: usize) -> Option<u32> {
        let run = self.runs(state).nth(depth / 2)?;
        Some(if depth.is_multiple_of(2) { run.symbol.0 } else { run.length })
    }

    /// Finds how many details each state needs. `states` are ranked, and agree above `depth`;
    /// `taken` says whether another state has the name that those details spell.
    fn tell_apart(&self, states: &mut [StateId], depth: usize, taken: bool, details: &mut [usize]) {
        if depth == 2 * RUNS_SEARCHED {
            return;
        }
        let detail = |state: &StateId| self.detail(*state, depth);
        states.sort_by_cached_key(detail);
        for alike in states.chunk_by_mut(|a, b| detail(a) == detail(b)) {
            // A single occurrence is not written, so it leaves the name as it was.
            let taken = taken && !depth.is_multiple_of(2) && detail(&alike[0]) == Some(1);
            let claims = !taken && self.leads(alike);
            if claims {
                details[alike[0].index()] = depth;
            }
            let rest = &mut alike[usize::from(claims)..];
            self.tell_apart(rest, depth + 1, taken || claims, details);
        }
    }

    fn leads(&self, alike: &[StateId]) -> bool {
        let visits = |state: &StateId| self.flow.visits(*state) as f64;
        !self.flow.is_counted()
            || visits(&alike[0]) >= DOMINANT * alike.iter().map(visits).sum::<f64>()
    }

    /// The name that spells the details down to `depth`.
    fn name(&self, state: StateId, depth: usize) -> StateName {
        if self.runs[state.index()].is_none() {
            let latest = if state == StateId::START { "start" } else { "unreached" };
            return StateName { context: String::new(), latest: latest.into() };
        }
        let (named, all) = self.entered[state.index()];
        let is_mixed = self.flow.is_counted() && share(named, all) < DOMINANT;
        let word = |index: usize| match self.runs(state).nth(index) {
            None => "start".to_owned(),
            Some(run) => {
                let event = event_label(self.flow.alphabet().name(run.symbol));
                if run.length > 1 && 2 * index < depth {
                    let again = self.flow.step(state, run.symbol);
                    let or_more =
                        index == 0 && !is_mixed && again.is_some_and(|step| step.target == state);
                    format!("{event} ×{}{}", run.length, if or_more { "+" } else { "" })
                } else {
                    event.into_owned()
                }
            }
        };
        let oldest = depth / 2;
        let context: Vec<String> = if oldest < RUNS_SHOWN {
            (1..=oldest).rev().map(word).collect()
        } else {
            vec![word(oldest), "…".into()]
        };
        let latest = word(0) + if is_mixed { ETCETERA } else { "" };
        StateName { context: context.join(SEPARATOR), latest }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::pdfa::{Edge, Smoothing, State};

    /// A PDFA from (source, event, target, count), in which one sequence ends in each state.
    fn pdfa(size: usize, edges: &[(usize, &str, usize, u64)]) -> Pdfa {
        let alphabet = edges.iter().map(|edge| edge.1).collect::<crate::Alphabet>().sorted();
        let mut states = vec![State { edges: Vec::new(), ends: 1 }; size];
        for &(source, event, target, count) in edges {
            let symbol = alphabet.get(event).unwrap();
            states[source].edges.push(Edge { symbol, target: StateId::new(target), count });
        }
        for state in &mut states {
            state.edges.sort_by_key(|edge| edge.symbol);
            state.edges.dedup_by_key(|edge| edge.symbol);
        }
        Pdfa::new(alphabet, states, Smoothing::default()).unwrap()
    }

    #[test]
    fn the_state_with_most_of_the_traffic_keeps_the_short_name() {
        let edges = [(0, "a", 1, 9), (0, "b", 2, 1), (2, "a", 3, 1), (1, "c", 0, 50)];
        assert_eq!(pdfa_state_names(&pdfa(4, &edges)), ["start", "a", "b", "b › a"]);
    }

    #[test]
    fn a_name_owns_up_to_other_ways_in() {
        let edges =
            [(0, "a", 1, 9), (1, "a", 2, 1), (2, "a", 2, 1), (0, "b", 3, 5), (0, "c", 3, 4)];
        assert_eq!(pdfa_state_names(&pdfa(4, &edges)), ["start", "a", "a ×2+", "b etc."]);
    }

    #[test]
    fn repeats_are_counted_however_many() {
        let edges: Vec<_> = (0..5000).map(|state| (state, "a", state + 1, 1)).collect();
        let names = pdfa_state_names(&pdfa(5001, &edges));
        assert_eq!([&names[1], &names[2], &names[5000]], ["a", "a ×2", "a ×5000"]);
    }

    #[test]
    fn a_difference_far_back_is_named_without_what_lies_between() {
        let branch = |first, at| {
            [
                (0, first, at, 1),
                (at, "x", at + 1, 1),
                (at + 1, "y", at + 2, 1),
                (at + 2, "z", at + 3, 1),
            ]
        };
        let names = pdfa_state_names(&pdfa(9, &[branch("in", 1), branch("out", 5)].concat()));
        assert_eq!(names[5..], ["out", "out › x", "out › x › y", "out › … › z"]);
    }

    #[test]
    fn the_states_of_a_bracket_language_are_named_by_their_open_brackets() {
        let edge = |symbol, target| crate::dfa::Edge {
            symbol: Symbol(symbol),
            target: StateId(target),
            guessed: false,
        };
        let states = (0..7).map(|id| crate::dfa::State {
            accepting: id == 0,
            edges: if id < 3 { vec![edge(0, 2 * id + 1), edge(1, 2 * id + 2)] } else { vec![] },
        });
        let dfa = crate::Dfa::new(["(", "["].into_iter().collect(), states.collect()).unwrap();
        assert_eq!(state_names(&dfa.into()), ["start", "(", "[", "( ×2", "( › [", "[ › (", "[ ×2"]);
    }

    proptest! {
        #[test]
        fn names_are_unique_even_when_events_look_like_names(
            edges in prop::collection::vec((0..12usize, 0..7usize, 0..12usize, 1..9u64), 0..60)
        ) {
            let events = ["a", "b", "start", "a #2", "a › b", "a etc.", ""];
            let edges: Vec<_> = edges.iter().map(|&(s, e, t, n)| (s, events[e], t, n)).collect();
            let mut names = pdfa_state_names(&pdfa(12, &edges));
            prop_assert_eq!(&names[0], "start");
            names.sort();
            names.dedup();
            prop_assert_eq!(names.len(), 12);
        }
    }
}
