//! Local search that revisits the frontier's greedy choices.
//!
//! It moves an edge to another state, gives an edge a new state, or merges a state into another,
//! and keeps each change that raises the [objective](objective). In a round, changes are proposed
//! in parallel against a frozen graph, then checked again and made one by one, best first, so the
//! result does not depend on the threads. Effort is counted in events rerouted, never in time.

mod agenda;
mod commit;
mod heights;
mod objective;
mod propose;
mod routes;
mod splits;
mod trial;

use std::ops::Range;

use super::graph::{Graph, NOWHERE};
use super::marginal::Marginal;
use super::sample::Sample;
use crate::{Pdfa, Progress, Result, StateId, Symbol};
use agenda::Agenda;
use heights::Heights;
use objective::Objective;
use routes::Routes;

/// A change must gain this many nats, so that rounding cannot make the search circle.
const LEAST_GAIN: f64 = 0.1;
/// For another to follow, a round must gain this many nats an event, and this share of the climb.
const WORTH_A_ROUND: f64 = 1e-4;
const LEAST_SHARE: f64 = 0.003;
/// A search that still gains this many is far from done, and goes on past its budget.
const WORTH_OVERTIME: f64 = 0.01;
/// A climb of this many began far astray, and may have stuck short of the top.
const ASTRAY: f64 = 0.05;
/// A machine that never falls back into step would have each suffix followed to its end.
const PATIENCE: usize = 24;
const MOST_ROUNDS: usize = 40;
/// The budget, in events rerouted: a base, which is larger for a broad search, and a part that
/// grows with the sample.
const BASE_BUDGET: f64 = 2e7;
const BROAD_BUDGET: f64 = 1e8;
const BUDGET_PER_EVENT: f64 = 40.0;

pub(super) struct Search<'a> {
    routes: Routes<'a>,
    objective: Objective,
    /// For an acyclic model.
    heights: Option<Heights>,
    /// By state: the edges that enter it, and some that no longer do.
    entering: Vec<Vec<u32>>,
    edges_due: Agenda,
    states_due: Agenda,
    /// How many events a change may reroute for each suffix that it redirects.
    patience: usize,
    /// Whether the states are compromises, so that moves which begin badly are worth trying.
    is_at_limit: bool,
    work: u64,
    /// The work at which the present climb began, and at which it must stop.
    allowance: Range<u64>,
    progress: Progress<'a>,
}

impl<'a> Search<'a> {
    /// Starts from what the frontier loop made of `sample`, or of excerpts of it. A step that those
    /// never took leads where the busiest edge on its symbol does.
    pub fn new(sample: &'a Sample, graph: Graph, acyclic: bool, progress: Progress<'a>) -> Self {
        let mut busiest = vec![None; graph.end as usize];
        for edge in graph.links() {
            let best = &mut busiest[edge.symbol as usize];
            *best = (*best).max(Some((edge.count, edge.target)));
        }
        let step = |state, symbol| match graph.find(state, symbol) {
            Some(id) => graph.edge(id).target,
            None => busiest[symbol as usize].map_or(state, |(_, target)| target),
        };
        Self::on(Routes::new(sample, graph.states.len(), graph.ground, step), acyclic, progress)
    }

    /// Starts from a model that was learned from other sequences.
    pub fn resume(sample: &'a Sample, pdfa: &Pdfa, progress: Progress<'a>) -> Self {
        let step = |state, symbol| pdfa.step(StateId(state), Some(Symbol(symbol))).0;
        let ground = pdfa.smoothing().ground.map(|ground| ground.0);
        Self::on(Routes::new(sample, pdfa.states().len(), ground, step), false, progress)
    }

    fn on(routes: Routes<'a>, acyclic: bool, progress: Progress<'a>) -> Self {
        let objective = Objective::new(
            &routes.graph,
            &Marginal::new(2.0, 0.0, &vec![1.0; routes.sample.width()]),
        );
        Self {
            routes,
            objective,
            heights: acyclic.then(Heights::default),
            entering: Vec::new(),
            edges_due: Agenda::default(),
            states_due: Agenda::default(),
            patience: PATIENCE,
            is_at_limit: false,
            work: 0,
            allowance: 0..1,
            progress,
        }
    }

    pub fn graph(&self) -> &Graph {
        &self.routes.graph
    }

    pub fn into_graph(self) -> Graph {
        self.routes.graph
    }

    pub fn marginal(&self) -> &Marginal {
        &self.objective.marginal
    }

    pub fn states(&self) -> usize {
        self.graph().learned_states().count()
    }

    /// Climbs until little is gained or the share `effort` of the usual budget is spent. It adds no
    /// state beyond `max_states`.
    pub fn improve(&mut self, max_states: usize, effort: f64) -> Result<()> {
        let base =
            if self.objective.prior.calls_for_breadth() { BROAD_BUDGET } else { BASE_BUDGET };
        let budget = (base + BUDGET_PER_EVENT * self.routes.sample.tokens.len() as f64) * effort;
        let observations = self.graph().states.iter().map(|state| state.visits as f64).sum::<f64>();
        self.allowance = self.work..self.work + budget as u64;
        (self.edges_due, self.states_due) = Default::default();
        let (mut total, mut splits_early) = (0.0, self.heights.is_none() && !self.is_at_limit);
        for _ in 0..MOST_ROUNDS {
            self.prepare();
            let merges = self.propose_merges(LEAST_GAIN)?;
            let gain =
                self.make(merges, LEAST_GAIN, max_states, 0)? + self.move_edges(max_states)?;
            total += gain;
            if self.work > self.allowance.end && gain < observations * WORTH_OVERTIME {
                break;
            }
            let enough = (observations * WORTH_A_ROUND).max(total * LEAST_SHARE).max(1.0);
            if gain < enough {
                if !splits_early || total < observations * ASTRAY {
                    break;
                }
                let Some(gain) = self.split_early(max_states)? else { break };
                // One more round follows in any case, to merge what did not pay.
                splits_early = gain >= enough;
            }
            self.objective = Objective::new(self.graph(), self.marginal());
        }
        Ok(())
    }

    /// One round of moves and splits. Returns the gain.
    fn move_edges(&mut self, max_states: usize) -> Result<f64> {
        self.prepare();
        let moves = self.propose_moves(self.states() < max_states)?;
        self.make(moves, LEAST_GAIN, max_states, 0)
    }

    /// Makes [early splits](splits) and the moves that they open. Returns the gain, if there were any.
    fn split_early(&mut self, max_states: usize) -> Result<Option<f64>> {
        self.prepare();
        let splits = self.propose_early_splits();
        if splits.is_empty() {
            return Ok(None);
        }
        Ok(Some(
            self.make(splits, f64::NEG_INFINITY, max_states, 0)? + self.move_edges(max_states)?,
        ))
    }

    /// Finds a good model of `max_states` states, of which there are more now.
    ///
    /// At the limit no state can split, so the model is let grow and is merged back a few times.
    /// Its states are then compromises with heavy edges, which a move repays only further on.
    pub fn fit_within(&mut self, max_states: usize) -> Result<()> {
        self.reduce(max_states)?;
        self.is_at_limit = true;
        for _ in 0..2 {
            self.improve(max_states + max_states.div_ceil(2), 0.15)?;
            self.reduce(max_states)?;
        }
        self.improve(max_states, 0.5)
    }

    /// Merges the states whose loss is least, a share at a time, until `max_states` are left.
    pub fn reduce(&mut self, max_states: usize) -> Result<()> {
        while self.states() > max_states {
            let before = self.states();
            let goal = (before * 3 / 4).max(max_states);
            self.prepare();
            (self.edges_due, self.states_due) = Default::default();
            let mut merges = self.propose_merges(f64::NEG_INFINITY)?;
            // A merge that has grown dearer than the cheap half is left for a later round.
            merges.truncate(2 * (before - goal));
            let least = merges.last().map_or(0.0, |merge| merge.gain.min(0.0) * 1.1 - 1.0);
            self.make(merges, least, before, goal)?;
            self.objective = Objective::new(self.graph(), self.marginal());
            self.move_edges(0)?;
            if self.states() == before {
                // Every merge either reroutes too much or would close a cycle.
                self.patience = self.patience.saturating_mul(8);
                if self.heights.is_some() {
                    self.routes.graph.ensure_ground();
                }
            }
        }
        Ok(())
    }

    fn report(&self) -> Result<()> {
        let Range { start, end } = self.allowance;
        self.progress.report("refining", self.work.min(end) - start, Some(end - start))
    }

    /// Brings the lists that proposals read up to date.
    fn prepare(&mut self) {
        self.routes.tidy_all();
        let graph = &self.routes.graph;
        self.entering = vec![Vec::new(); graph.states.len()];
        for (id, edge) in
            (0..).zip(&graph.edges).filter(|(_, edge)| edge.count > 0 && edge.target != NOWHERE)
        {
            self.entering[edge.target as usize].push(id);
        }
        if let Some(heights) = &mut self.heights {
            *heights = Heights::new(graph, &self.entering);
        }
        // Refitting and listing cost about as much an edge as rerouting ten events.
        self.work += 10 * graph.edges.len() as u64;
    }
}
