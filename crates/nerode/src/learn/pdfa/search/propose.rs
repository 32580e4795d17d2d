//! Finding the best change for each edge or state.
//!
//! Next-symbol counts alone pick a few targets cheaply, and only those are tried in full.

use rayon::prelude::*;

use super::agenda::Agenda;
use super::routes::{Change, Moved, NEW};
use super::trial::{Proposal, Scratch};
use super::{LEAST_GAIN, Search};
use crate::Result;
use crate::learn::pdfa::graph::{NOWHERE, START};
use crate::learn::pdfa::shortlist::{Shortlist, choose_best};

/// Where no merge is given up early, few are tried.
const TRIED_TO_THE_END: usize = 3;

/// How many targets are looked at.
pub(super) struct Breadth {
    /// From each source of suggestions.
    listed: usize,
    /// In full.
    tried: usize,
    /// Nats that the next symbols alone may lose, for later ones to win back.
    margin: f64,
    /// And more for each suffix.
    slack: f64,
    /// A change is given up when its first few suffixes gain less than this.
    pub hopeless: f64,
}

/// A target, with an estimate of what it gains.
type Estimate = (u32, f64);

impl Search<'_> {
    pub(super) fn breadth(&self) -> Breadth {
        let (listed, tried, margin) =
            if self.objective.prior.calls_for_breadth() { (32, 16, 20.0) } else { (6, 3, 6.0) };
        let (slack, hopeless) = if self.is_at_limit { (0.25, -40.0) } else { (0.0, -10.0) };
        Breadth { listed, tried, margin, slack, hopeless }
    }

    /// For each edge that is due, the best other target if one gains, best first.
    pub(super) fn propose_moves(&mut self, may_split: bool) -> Result<Vec<Proposal>> {
        let shortlist = Shortlist::new(self.graph(), self.marginal());
        let due = self.edges_due.due(self.routes.graph.edges.len());
        self.propose(
            &due,
            |search| &mut search.edges_due,
            LEAST_GAIN,
            |search, edge, scratch| search.best_move(edge, may_split, &shortlist, scratch),
        )
    }

    /// For each state that is due, the best other to merge it into if that gains `least`, best first.
    pub(super) fn propose_merges(&mut self, least: f64) -> Result<Vec<Proposal>> {
        let shortlist = Shortlist::new(self.graph(), self.marginal());
        let due = self.states_due.due(self.routes.graph.states.len());
        self.propose(
            &due,
            |search| &mut search.states_due,
            least,
            |search, state, scratch| search.best_merge(state, least, &shortlist, scratch),
        )
    }

    /// Asks `best` about each of `due`, in parallel, and enters the answers in the `agenda`.
    fn propose(
        &mut self,
        due: &[u32],
        agenda: fn(&mut Self) -> &mut Agenda,
        least: f64,
        best: impl Fn(&Self, u32, &mut Scratch) -> Option<Proposal> + Sync,
    ) -> Result<Vec<Proposal>> {
        // Interleaved lanes even out the load, since the heavy edges have the low numbers.
        let lanes = rayon::current_num_threads();
        let lane = |lane: usize| {
            let (mut scratch, mut looks) = (Scratch::new(self.routes.sample), Vec::new());
            for &id in due.iter().skip(lane).step_by(lanes) {
                self.report()?;
                scratch.near = f64::NEG_INFINITY;
                let proposal = best(self, id, &mut scratch);
                let gain = proposal.map_or(scratch.near, |found| found.gain.max(scratch.near));
                looks.push((id, gain, proposal.filter(|found| found.gain >= least)));
            }
            Ok((looks, scratch.work))
        };
        let mut proposals = Vec::new();
        for (looks, work) in (0..lanes).into_par_iter().map(lane).collect::<Result<Vec<_>>>()? {
            self.work += work;
            for (id, gain, proposal) in looks {
                // What had nothing to try may have something next time.
                agenda(self).looked_at(id, if gain.is_finite() { gain } else { 0.0 });
                proposals.extend(proposal);
            }
        }
        proposals.sort_unstable_by(|a, b| b.gain.total_cmp(&a.gain).then(a.change.cmp(&b.change)));
        Ok(proposals)
    }

    fn best_move(
        &self,
        id: u32,
        may_split: bool,
        shortlist: &Shortlist,
        scratch: &mut Scratch,
    ) -> Option<Proposal> {
        let (graph, objective) = (self.graph(), &self.objective);
        let (edge, Breadth { listed, tried, margin, slack, .. }) = (graph.edge(id), self.breadth());
        // A single suffix says less than a firm prior, and such edges are the most numerous.
        let least_count = if objective.prior.calls_for_breadth() { 1 } else { 2 };
        if edge.count < least_count || edge.target == NOWHERE || graph.ground == Some(edge.source) {
            return None;
        }
        let counts = scratch.histogram.of(self.routes.after(id));
        let allowed = |state: u32| {
            state != edge.target && graph.ground != Some(state) && self.may_link(edge.source, state)
        };
        let entered = objective.prior.entered(edge.symbol).iter().copied();
        let precedents = objective.precedents(edge).iter().map(|&(state, _)| state);
        let mut targets: Vec<u32> = entered.filter(|&state| allowed(state)).take(listed).collect();
        targets.extend(precedents.filter(|&state| allowed(state)).take(listed));
        shortlist.score(counts, &mut scratch.scores);
        choose_best(&scratch.scores, listed, allowed, &mut targets);
        targets.sort_unstable();
        targets.dedup();
        let lookups = counts.len() * (targets.len() + shortlist.states() / 32);
        scratch.work += (self.routes.positions(id).len() + lookups) as u64;

        let prior_gain = objective.prior_gains(edge);
        let score = |to: u32| f64::from(scratch.scores[to as usize]);
        let mut ranked: Vec<Estimate> =
            targets.into_iter().map(|to| (to, prior_gain(to) + score(to))).collect();
        keep_best(&mut ranked, tried + 1);
        // The shortlist's scores give way to exact ones.
        let left = objective.marginal.change(graph, edge.target, counts, -1);
        for (to, gain) in &mut ranked {
            *gain += left + objective.marginal.change(graph, *to, counts, 1) - score(*to);
        }
        let moved = Moved::Edge(id);
        let split = (may_split && self.can_split(edge, edge.count)).then(|| Proposal {
            change: Change { moved, to: NEW },
            gain: self.split_gain(counts, left, prior_gain(NEW)),
        });
        let targets = worth_trying(ranked, tried, -margin - slack * edge.count as f64, scratch);
        let best = self.best_of(moved, &[id], targets, LEAST_GAIN, scratch);
        best.into_iter().chain(split).reduce(Proposal::better)
    }

    fn best_merge(
        &self,
        state: u32,
        least: f64,
        shortlist: &Shortlist,
        scratch: &mut Scratch,
    ) -> Option<Proposal> {
        let (graph, marginal) = (self.graph(), self.marginal());
        let Breadth { listed, tried, margin, .. } = self.breadth();
        let (moved, at_any_loss) = (self.moved_edges(Moved::Into(state)), !least.is_finite());
        // A start that nothing enters cannot go, so it takes the place of the other state.
        let takes_over = state == START && moved.is_empty() && self.heights.is_none();
        if graph.ground == Some(state)
            || (moved.is_empty() && !takes_over)
            || (state == START && at_any_loss)
        {
            return None;
        }
        let counts: Vec<(u32, u64)> =
            graph.edges_of(state).map(|edge| (edge.symbol, edge.count)).collect();
        let allowed = |to: u32| {
            to != state && moved.iter().all(|&edge| self.may_link(graph.edge(edge).source, to))
        };
        let mut targets = Vec::new();
        shortlist.score(&counts, &mut scratch.scores);
        choose_best(&scratch.scores, listed, allowed, &mut targets);
        let alone = marginal.alone(&counts);
        let estimate = |to: u32| (to, marginal.change(graph, to, &counts, 1) - alone);
        // Any other start stays, and only hands over the sequences that come back to it.
        let floor =
            if state == START && !takes_over { f64::NEG_INFINITY } else { least - 3.0 * margin };
        let tried = if at_any_loss { TRIED_TO_THE_END } else { tried };
        let targets =
            worth_trying(targets.into_iter().map(estimate).collect(), tried, floor, scratch);
        if takes_over {
            let take_over = |other: u32| {
                let edges =
                    Some(self.moved_edges(Moved::Into(other))).filter(|edges| !edges.is_empty())?;
                self.best_of(Moved::Into(other), &edges, [START], f64::NEG_INFINITY, scratch)
            };
            return targets.take(TRIED_TO_THE_END).filter_map(take_over).reduce(Proposal::better);
        }
        let ground = graph.ground.filter(|_| at_any_loss && self.heights.is_some());
        self.best_of(Moved::Into(state), &moved, targets.chain(ground), least, scratch)
    }

    fn may_link(&self, source: u32, target: u32) -> bool {
        self.heights.as_ref().is_none_or(|heights| heights.may_link(self.graph(), source, target))
    }
}

/// Keeps the `count` best, best first.
fn keep_best(ranked: &mut Vec<Estimate>, count: usize) {
    let order = |a: &Estimate, b: &Estimate| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if ranked.len() > count {
        ranked.select_nth_unstable_by(count, order);
        ranked.truncate(count);
    }
    ranked.sort_unstable_by(order);
}

/// The `count` best targets above `floor`. It notes how near those below came.
fn worth_trying(
    mut ranked: Vec<Estimate>,
    count: usize,
    floor: f64,
    scratch: &mut Scratch,
) -> impl Iterator<Item = u32> + use<> {
    let below = ranked.iter().map(|&(_, gain)| gain).filter(|&gain| gain <= floor);
    scratch.near = below.fold(scratch.near, f64::max);
    ranked.retain(|&(_, gain)| gain > floor);
    keep_best(&mut ranked, count);
    ranked.into_iter().map(|(to, _)| to)
}
