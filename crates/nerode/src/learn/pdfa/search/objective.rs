//! What the search climbs: the marginal likelihood of the counts times the prior of the edges.
//!
//! Likelihood alone would lead each thin edge to whichever of many states happens to suit its few
//! suffixes. The prior holds it to where its symbol usually leads, and all the more to where that
//! symbol leads from other states that were entered by the same event.

use hashbrown::HashMap;

use super::routes::Effect;
use crate::learn::pdfa::graph::{Edge, Graph, State};
use crate::learn::pdfa::marginal::{Marginal, ln_rising};
use crate::learn::pdfa::target_prior::TargetPrior;

use crate::pdfa::{commonest, summed};

/// The weight of a target without a precedent. Each precedent adds one.
const NO_PRECEDENT: f64 = 0.3;

pub(super) struct Objective {
    pub marginal: Marginal,
    pub prior: TargetPrior,
    /// By state: the symbol that most often enters it.
    contexts: Vec<u32>,
    /// By the source's context and the symbol: the targets of such edges, and how many lead there.
    precedents: HashMap<(u32, u32), Vec<(u32, u32)>>,
    /// Nats that a state must earn.
    pub state_price: f64,
}

/// By state: the change in its visits and in its number of symbols seen.
#[derive(Default)]
pub(super) struct StateDeltas {
    deltas: Vec<Option<(i64, i32)>>,
    touched: Vec<u32>,
}

impl Objective {
    /// Fits the parameters to `graph`, starting from those of `marginal`.
    pub fn new(graph: &Graph, marginal: &Marginal) -> Self {
        let mut entering = vec![Vec::new(); graph.states.len()];
        graph
            .links()
            .for_each(|edge| entering[edge.target as usize].push((edge.symbol, edge.count)));
        let contexts = entering
            .into_iter()
            .map(|counts| commonest(&summed(counts)).unwrap_or(graph.end))
            .collect();
        let (marginal, prior) = rayon::join(|| marginal.refit(graph), || TargetPrior::fit(graph));
        let states = graph.learned_states().count() as f64;
        // The prior charges a new state as one label among all, though any new label would do.
        let refund = if prior.is_lax() { 0.0 } else { 1.25 * (states / 16.0).ln().max(0.0) };
        let state_price = 1.0 - refund;
        let mut objective =
            Self { marginal, prior, contexts, precedents: HashMap::new(), state_price };
        graph.links().for_each(|edge| *objective.precedent_count(edge) += 1);
        objective
    }

    /// Takes note of a new state, entered by `symbol`.
    pub fn add_state(&mut self, state: u32, symbol: u32) {
        self.contexts.resize(self.contexts.len().max(state as usize + 1), symbol);
    }

    pub fn add_edge(&mut self, edge: &Edge) {
        self.prior.add(edge.symbol, edge.target);
        *self.precedent_count(edge) += 1;
    }

    pub fn remove_edge(&mut self, edge: &Edge) {
        self.prior.remove(edge.symbol, edge.target);
        *self.precedent_count(edge) -= 1;
    }

    fn precedent_count(&mut self, edge: &Edge) -> &mut u32 {
        let targets =
            self.precedents.entry((self.contexts[edge.source as usize], edge.symbol)).or_default();
        let place =
            targets.iter().position(|&(target, _)| target == edge.target).unwrap_or_else(|| {
                targets.push((edge.target, 0));
                targets.len() - 1
            });
        &mut targets[place].1
    }

    /// The targets of the edges that are like `edge` in their last two events, with their numbers.
    pub fn precedents(&self, edge: &Edge) -> &[(u32, u32)] {
        self.precedents
            .get(&(self.contexts[edge.source as usize], edge.symbol))
            .map_or(&[], Vec::as_slice)
    }

    /// By target: the gain in the prior from leading `edge` there.
    pub fn prior_gains(&self, edge: &Edge) -> impl Fn(u32) -> f64 {
        let precedents = self.precedents(edge);
        let stay = self.prior.stay(edge.symbol, edge.target, 1)
            + (precedent_weight(precedents, edge.target) - 1.0).ln();
        move |to| {
            (self.prior.weight(edge.symbol, to) * precedent_weight(precedents, to)).ln() - stay
        }
    }

    /// The gain in the prior from leading the edges `moved`, which share a target, to `to`.
    pub fn prior_gain(&self, graph: &Graph, moved: &[u32], to: u32) -> f64 {
        if let [id] = moved {
            return self.prior_gains(graph.edge(*id))(to);
        }
        let by_symbol = |edge: &Edge, count: u32| {
            self.prior.join(edge.symbol, to, count)
                - self.prior.stay(edge.symbol, edge.target, count)
        };
        let by_precedent = |edge: &Edge, count: u32| {
            let weight = |state: u32| precedent_weight(self.precedents(edge), state);
            ln_rising(weight(to), count.into())
                - ln_rising(weight(edge.target) - f64::from(count), count.into())
        };
        let context = |edge: &Edge| self.contexts[edge.source as usize];
        let mut edges: Vec<&Edge> = moved.iter().map(|&id| graph.edge(id)).collect();
        edges.sort_unstable_by_key(|edge| (edge.symbol, context(edge)));
        let of_symbol = |run: &[&Edge]| {
            let alike = run.chunk_by(|a, b| context(a) == context(b));
            by_symbol(run[0], run.len() as u32)
                + alike.map(|run| by_precedent(run[0], run.len() as u32)).sum::<f64>()
        };
        edges.chunk_by(|a, b| a.symbol == b.symbol).map(of_symbol).sum()
    }

    /// The gain in likelihood from a change with this `effect`, less the price of any new state.
    pub fn likelihood_gain(&self, graph: &Graph, effect: &Effect, states: &mut StateDeltas) -> f64 {
        let mut gain = self.marginal.gain();
        states.deltas.resize(graph.states.len() + 1, None);
        for (edge, delta) in effect.edges(graph) {
            let state = states.deltas[edge.source as usize].get_or_insert_with(|| {
                states.touched.push(edge.source);
                (0, 0)
            });
            *state = (state.0 + delta, state.1 + gain.count(edge.symbol, edge.count, delta));
        }
        let (new, mut more_states) = (State::default(), 0);
        for id in states.touched.drain(..) {
            let (more_visits, more_seen) = states.deltas[id as usize].take().expect("touched");
            let state = graph.states.get(id as usize).unwrap_or(&new);
            gain.totals(state, more_visits, more_seen);
            more_states += i32::from(state.visits == 0)
                - i32::from(state.visits.wrapping_add_signed(more_visits) == 0);
        }
        gain.sum() - self.state_price * f64::from(more_states)
    }
}

fn precedent_weight(precedents: &[(u32, u32)], state: u32) -> f64 {
    let found = precedents.iter().find(|&&(target, _)| target == state);
    NO_PRECEDENT + found.map_or(0.0, |&(_, edges)| f64::from(edges))
}
