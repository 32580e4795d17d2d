//! Arrows: all steps from one state to another, ranked so that any first few make a sound picture.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use nerode::StateId;
use nerode::explain::flow::{Flow, Step, share};

/// The main path is drawn first, as far as this many arrows.
const MAIN_PATH_ARROWS: usize = 24;
/// There is no main path unless this share of the sequences end in one state.
const MAIN_END_SHARE: f64 = 0.15;
/// A state that would look like a dead end gets an arrow onward with at least this share of it.
const ONWARD_SHARE: f64 = 0.1;
const PATH_SHARE: f64 = 0.85;

/// The steps from one state to another.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub source: StateId,
    pub target: StateId,
    pub count: u64,
    /// The busiest first, and guesses last.
    pub steps: Vec<Step>,
}

/// Some links, the most important first, with their states, the start first.
pub(super) struct Part<'a> {
    pub states: Vec<StateId>,
    pub links: Vec<&'a Link>,
    /// Moves of a path that no link makes.
    pub jumps: Vec<(StateId, StateId)>,
}

pub(super) struct Links {
    /// By source.
    all: Vec<Link>,
    /// Indexes into `all`. Each leaves the start or the target of an earlier one.
    ranked: Vec<usize>,
    least: usize,
}

impl Links {
    /// Merges the steps, and ranks the first `most` links.
    pub fn new(flow: &Flow<'_>, most: usize) -> Self {
        let all = flow.states().flat_map(|state| merge(flow.steps(state))).collect();
        let mut links = Self { all, ranked: Vec::new(), least: 0 };
        let main_path = flow.route(usual_end(flow)).into_iter().take(MAIN_PATH_ARROWS);
        links.ranked =
            main_path.filter_map(|step| links.between(step.source, step.target)).collect();
        links.least = links.ranked.len();
        links.rank(flow, most);
        links
    }

    /// The same, but the loops and a way into each state come first, in place of the main path.
    pub fn spanning(flow: &Flow<'_>, most: usize) -> Self {
        let mut links = Self::new(flow, 0);
        links.ranked.clear();
        links.rank(flow, most);
        let mut entered = vec![false; flow.states().len()];
        entered[StateId::START.index()] = true;
        let (first, rest): (Vec<_>, Vec<_>) = links.ranked.iter().partition(|&&index| {
            let Link { source, target, .. } = links.all[index];
            !std::mem::replace(&mut entered[target.index()], true) || source == target
        });
        links.least = first.len();
        links.ranked = [first, rest].concat();
        links
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// How many links any picture should have: those on the usual way to the usual end.
    pub fn least(&self) -> usize {
        self.least
    }

    pub fn traffic(&self) -> u64 {
        self.all.iter().map(|link| link.count).sum()
    }

    /// Whether nearly all traffic takes the busiest link out of each state.
    pub fn is_a_path(&self) -> bool {
        let busiest = |links: &[Link]| links.iter().map(|link| link.count).max();
        let straight = self.all.chunk_by(|a, b| a.source == b.source).filter_map(busiest).sum();
        share(straight, self.traffic()) >= PATH_SHARE
    }

    fn leaving(&self, state: StateId) -> Range<usize> {
        let begin = self.all.partition_point(|link| link.source < state);
        begin..self.all.partition_point(|link| link.source <= state)
    }

    fn between(&self, source: StateId, target: StateId) -> Option<usize> {
        self.leaving(source).find(|&index| self.all[index].target == target)
    }

    /// Grows the picture from the main path: by traffic, or in a DFA by nearness to the start.
    fn rank(&mut self, flow: &Flow<'_>, most: usize) {
        let mut nearness = vec![0; flow.states().len()];
        for (position, state) in flow.reached().iter().enumerate() {
            nearness[state.index()] = u64::MAX - position as u64;
        }
        let priority = |link: &Link| match flow.is_counted() {
            true => link.count,
            false => nearness[link.source.index()].min(nearness[link.target.index()]),
        };
        let mut opened = vec![false; nearness.len()];
        let mut frontier = BinaryHeap::new();
        let mut ranked = self.ranked.clone();
        let mut waiting: Vec<_> = ranked.iter().map(|&index| self.all[index].target).collect();
        waiting.push(StateId::START);
        while ranked.len() < most {
            for state in waiting.drain(..) {
                if !std::mem::replace(&mut opened[state.index()], true) {
                    let fresh = self.leaving(state).filter(|index| !self.ranked.contains(index));
                    frontier.extend(fresh.map(|i| (priority(&self.all[i]), Reverse(i))));
                }
            }
            let Some((_, Reverse(index))) = frontier.pop() else { break };
            ranked.push(index);
            waiting.push(self.all[index].target);
        }
        self.ranked = ranked;
    }

    /// The first `arrows` links, the states of `path` and the links along it.
    pub fn part(&self, flow: &Flow<'_>, arrows: usize, path: &[StateId]) -> Part<'_> {
        let moves = [StateId::START].iter().chain(path).zip(path).map(|(&from, &to)| (from, to));
        let along = moves.clone().filter_map(|(from, to)| self.between(from, to));
        let mut chosen = distinct(self.ranked.iter().copied().take(arrows).chain(along));
        let targets = chosen.iter().map(|&index| self.all[index].target);
        let states =
            distinct([StateId::START].into_iter().chain(targets).chain(path.iter().copied()));
        for &state in &states {
            let leads_on = |index: &usize| {
                let link = &self.all[*index];
                link.source == state && link.target != state && states.contains(&link.target)
            };
            if !chosen.iter().any(leads_on) {
                let onward =
                    self.leaving(state).filter(leads_on).max_by_key(|&i| self.all[i].count);
                let least = ONWARD_SHARE * flow.visits(state) as f64;
                chosen.extend(onward.filter(|&index| self.all[index].count as f64 >= least));
            }
        }
        let jumps = moves.filter(|&(from, to)| from != to && self.between(from, to).is_none());
        let links = chosen.into_iter().map(|index| &self.all[index]).collect();
        Part { states, links, jumps: distinct(jumps) }
    }
}

fn merge(steps: &[Step]) -> Vec<Link> {
    let mut steps = steps.to_vec();
    steps.sort_by_key(|step| (step.target, step.guessed, Reverse(step.count)));
    let link = |steps: &[Step]| Link {
        source: steps[0].source,
        target: steps[0].target,
        count: steps.iter().map(|step| step.count).sum(),
        steps: steps.to_vec(),
    };
    steps.chunk_by(|a, b| a.target == b.target).map(link).collect()
}

/// Where many sequences end, or else the start. In a DFA, the nearest accepting state.
fn usual_end(flow: &Flow<'_>) -> StateId {
    let sequences = flow.states().map(|state| flow.ends(state)).sum();
    let commonest = flow.reached().iter().copied().min_by_key(|&state| Reverse(flow.ends(state)));
    let is_usual = |state: &StateId| {
        !flow.is_counted() || share(flow.ends(*state), sequences) >= MAIN_END_SHARE
    };
    commonest.filter(is_usual).unwrap_or(StateId::START)
}

/// For the few hundred items of a picture, a search is as quick as a set.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
