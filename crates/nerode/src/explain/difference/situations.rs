//! The situations in which two models are compared, each as visits to the states of both.

use super::product::{Product, Traffic};
use crate::pdfa::{Next, State};
use crate::{Pdfa, Result, StateId};

/// Shares within this factor of each other are alike.
const ALIKE: f64 = 1.5;

/// A set of histories.
#[derive(Clone)]
pub struct Situation {
    pub kind: Kind,
    /// By model: where its training data was after those histories.
    pub parts: [Vec<Part>; 2],
    /// Whether it is one of the states into which one model splits a state of the other.
    pub split: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Those that lead to a state of the model on `side`.
    State { side: usize, state: StateId },
    /// Those that end with an event, as each model calls it.
    After([Next; 2]),
    /// The empty one.
    Start,
    /// All of them.
    Anywhere,
}

/// Some of the visits to a state.
#[derive(Clone, Copy)]
pub struct Part {
    pub state: StateId,
    pub visits: f64,
}

impl Situation {
    pub fn visits(&self, side: usize) -> f64 {
        self.parts[side].iter().map(|part| part.visits).sum()
    }

    /// The histories of a state's situation that lead to one part on the other `side`.
    pub fn within(&self, side: usize, part: Part) -> Self {
        let own = self.parts[1 - side][0];
        let mut parts = [vec![part], vec![part]];
        parts[1 - side][0] = Part { visits: own.visits * part.visits / self.visits(side), ..own };
        Self { kind: Kind::State { side, state: part.state }, parts, split: false }
    }

    /// The state that has most of its visits on `side`.
    pub fn main_state(&self, side: usize) -> StateId {
        let main = self.parts[side].iter().max_by(|a, b| a.visits.total_cmp(&b.visits));
        main.map_or(StateId::START, |part| part.state)
    }

    /// The share of its visits on `side` that `other` has too.
    pub fn overlap(&self, other: &Self, side: usize) -> f64 {
        let shared = |part: &Part| {
            let found = other.parts[side].binary_search_by_key(&part.state, |part| part.state);
            found.map_or(0.0, |index| other.parts[side][index].visits.min(part.visits))
        };
        self.parts[side].iter().map(shared).sum::<f64>() / self.visits(side)
    }
}

/// Every state of either model, every event that both know, and the start.
///
/// Parts are in order of state.
pub fn all(product: &Product<'_>) -> Result<Vec<Situation>> {
    let visits = |side: usize| {
        let model = product.models[side];
        let mut traffic = product.observed_traffic(side)?;
        let steps = (model.events() + model.sequences()) as f64;
        traffic.values_mut().for_each(|share| *share *= steps);
        Result::Ok(traffic)
    };
    let visits = [visits(0)?, visits(1)?];
    let mut situations = of_states(product, 0, &visits);
    situations.extend(of_states(product, 1, &visits));
    situations.extend(of_events(product));
    let start =
        |model: &Pdfa| vec![Part { state: StateId::START, visits: model.sequences() as f64 }];
    situations.push(Situation {
        kind: Kind::Start,
        parts: product.models.map(start),
        split: false,
    });
    Ok(situations)
}

pub fn anywhere(product: &Product<'_>) -> Situation {
    let part = |(id, state): (usize, &State)| Part {
        state: StateId::new(id),
        visits: state.visits() as f64,
    };
    let parts = product.models.map(|model| model.states().iter().enumerate().map(part).collect());
    Situation { kind: Kind::Anywhere, parts, split: false }
}

/// The product automaton tells where the other data was. A pair of states that is much more of the
/// state for one data than for the other is left out: that is a difference further upstream, or
/// in the models' structure.
fn of_states(product: &Product<'_>, side: usize, visits: &[Traffic; 2]) -> Vec<Situation> {
    let (other, states) = (1 - side, product.models[side].states().len());
    let mut totals = vec![[0.0; 2]; states];
    for (data, visits) in visits.iter().enumerate() {
        visits.iter().for_each(|(pair, visits)| totals[pair[side].index()][data] += visits);
    }
    let empty = |state| {
        let mut parts = [Vec::new(), Vec::new()];
        parts[side].push(Part { state, visits: 0.0 });
        Situation { kind: Kind::State { side, state }, parts, split: false }
    };
    let mut situations: Vec<Situation> = (0..states).map(StateId::new).map(empty).collect();
    for (pair, &own) in &visits[side] {
        let (others, total) =
            (visits[other].get(pair).copied().unwrap_or(0.0), totals[pair[side].index()]);
        if ((own / total[side]) / (others / total[other])).ln().abs() < ALIKE.ln() {
            let parts = &mut situations[pair[side].index()].parts;
            parts[side][0].visits += own;
            parts[other].push(Part { state: pair[other], visits: others });
        }
    }
    for situation in &mut situations {
        situation.parts[other].sort_unstable_by_key(|part| part.state);
    }
    situations
}

fn of_events(product: &Product<'_>) -> Vec<Situation> {
    let mut entered = product.models.map(|model| {
        let mut edges: Vec<_> = model.states().iter().flat_map(|state| &state.edges).collect();
        edges.sort_unstable_by_key(|edge| (edge.symbol, edge.target));
        let mut entered = vec![Vec::new(); model.alphabet().len()];
        for alike in edges.chunk_by(|a, b| (a.symbol, a.target) == (b.symbol, b.target)) {
            let visits = alike.iter().map(|edge| edge.count as f64).sum();
            entered[alike[0].symbol.index()].push(Part { state: alike[0].target, visits });
        }
        entered
    });
    let situation = |&outcome: &[Next; 2]| {
        let [Next::Event(first), Next::Event(second)] = outcome else { return None };
        let parts = [(0, first), (1, second)]
            .map(|(side, symbol)| std::mem::take(&mut entered[side][symbol.index()]));
        Some(Situation { kind: Kind::After(outcome), parts, split: false })
    };
    product.outcomes.iter().filter_map(situation).collect()
}
