//! The default method: decide what the labels settle first, and the doubtful merges last.
//!
//! A merge's score (`probe`) is the log of how unlikely its matching labels are by chance, which
//! gives its odds. The heaviest candidate is tried against every state. It becomes a
//! state if it fits none, and merges if one is far likelier than all else. Otherwise it is put
//! off, because other merges pour evidence into both sides and a wrong merge spoils later ones.
//!
//! A doubtful candidate holds up the rest of its examples. So its merge competes with those
//! further down its tree, which are often surer. Making one of those is called anchoring here.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use hashbrown::HashMap;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::graph::{DEAD, NodeId};
use super::merger::{Candidate, Merger};
use super::probe::{NAT, Probe, Rivals, Surprise};
use super::work_limit;
use crate::{Progress, Result};

/// The score in nats that the best of many wrong merges has by chance.
const CHANCE_SCORE: f64 = 4.0;
/// The doubt of a search that is on course: so much, and a share of its states.
const USUAL_DOUBT: f64 = 6.0;
const DOUBT_PER_STATE: f64 = 0.02;
/// The most rivals that are remembered for a candidate.
const SHORTLIST: usize = 64;
/// When nothing is sure, this share of the doubtful merges is made before all are weighed again.
const BOLD_SHARE: f64 = 0.1;
/// The least log odds of a merge below a candidate.
const ANCHOR_ODDS: f64 = 4.0;
/// The nodes below a doubtful candidate that are tried for a sure merge.
const ANCHOR_TRIES: usize = 64;
/// The share of the work limit up to which a candidate is put off if it is doubtful.
const DOUBT_UNTIL: f64 = 0.3;
/// The share up to which anchors are looked for.
const ANCHORS_UNTIL: f64 = 0.15;
/// The share from which a candidate meets only [`HURRIED_RIVALS`] states. At the limit it meets none.
const HURRY_FROM: f64 = 0.9;
const HURRIED_RIVALS: usize = 16;
/// What weighing a candidate costs besides its probes, in their steps.
const WORK_PER_WEIGHING: u64 = 20;
/// Candidates' weight times rivals from which probing is worth sharing among threads.
const PARALLEL_WORK: usize = 4096;

/// How readily a search believes in a merge.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Temper {
    /// The log odds at which it is made at once.
    pub sure: f64,
    /// The states that are thought to be still undiscovered. The more there are, the less likely
    /// two are to match by sharing a successor.
    pub more_states: usize,
}

/// What can be done with a doubtful candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Move {
    Merge,
    Anchor,
}

#[derive(Clone)]
pub(super) struct Search<'a> {
    pub merger: Merger<'a>,
    /// The merges' scores in nats, less what chance explains.
    pub gain: f64,
    /// How many of the merges are wrong, if their odds are to be believed.
    doubt: f64,
    can_anchor: bool,
    temper: Temper,
    surprise: &'a Surprise,
    progress: Progress<'a>,
    rivals: Rivals,
    /// Each candidate with its place in the order of arrival, which breaks ties.
    waiting: HashMap<NodeId, (u32, Candidate)>,
    /// For a candidate that was put off: how many states it has met, and those that it may be. A
    /// conflict never goes away, so the others are not tried again.
    shortlists: HashMap<NodeId, (usize, Vec<NodeId>)>,
    /// Candidates that are new or have grown, heaviest first.
    queue: BinaryHeap<(u32, Reverse<u32>, NodeId)>,
    arrivals: u32,
    /// The share of recent decisions that were promotions.
    novelty: f64,
    /// The same for the same set of merged candidates, in whatever order.
    fingerprint: u64,
}

impl<'a> Search<'a> {
    /// Starts with the sure decisions.
    pub fn new(
        merger: Merger<'a>,
        surprise: &'a Surprise,
        temper: Temper,
        progress: Progress<'a>,
    ) -> Result<Self> {
        let mut search = Self {
            // Only then can no merge strand a state, wherever in a tree it is made.
            can_anchor: merger.sample.is_all_accepted_with_sets(),
            merger,
            gain: 0.0,
            doubt: 0.0,
            temper,
            surprise,
            progress,
            rivals: Rivals::default(),
            waiting: HashMap::new(),
            shortlists: HashMap::new(),
            queue: BinaryHeap::new(),
            arrivals: 0,
            novelty: 0.5,
            fingerprint: 0,
        };
        for state in search.merger.permanent.clone() {
            search.rivals.add(state, search.merger.graph[state].label);
            search.welcome(search.merger.candidates_of(state).collect());
        }
        search.decide_queue()?;
        Ok(search)
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether so many merges were doubtful that an early one may have been wrong.
    pub fn is_astray(&self) -> bool {
        self.doubt > self.usual_doubt()
    }

    /// Whether so many were that the result is a guess.
    pub fn is_lost(&self) -> bool {
        self.doubt > 2.0 * self.usual_doubt()
    }

    fn usual_doubt(&self) -> f64 {
        USUAL_DOUBT + DOUBT_PER_STATE * self.merger.permanent.len() as f64
    }

    /// Whether the work limit cut the search short.
    pub fn was_hurried(&self) -> bool {
        self.spent() > HURRY_FROM
    }

    /// What the fingerprint will be once `node` is merged.
    pub fn fingerprint_with(&self, node: NodeId) -> u64 {
        self.fingerprint ^ Xoshiro256PlusPlus::seed_from_u64(node.into()).next_u64()
    }

    /// Makes a candidate's likeliest merge, and the sure decisions that follow.
    pub fn force(&mut self, node: NodeId) -> Result<()> {
        self.decide(node, f64::NEG_INFINITY)?;
        self.decide_queue()
    }

    fn welcome(&mut self, candidates: Vec<Candidate>) {
        for candidate in candidates {
            self.merger.graph[candidate.node].waiting = true;
            self.waiting.insert(candidate.node, (self.arrivals, candidate));
            self.arrivals += 1;
            self.enqueue(candidate.node);
        }
    }

    fn enqueue(&mut self, node: NodeId) {
        if let Some(&(arrival, _)) = self.waiting.get(&node) {
            self.queue.push((self.merger.graph[node].weight, Reverse(arrival), node));
        }
    }

    /// The share of the work limit that is spent. The search grows bolder as it rises.
    fn spent(&self) -> f64 {
        self.merger.work as f64 / work_limit(&self.merger.graph) as f64
    }

    /// Makes the sure decisions among the candidates that are new or have grown.
    fn decide_queue(&mut self) -> Result<()> {
        while let Some((weight, _, node)) = self.queue.pop() {
            if weight == self.merger.graph[node].weight {
                self.decide(node, self.temper.sure)?;
            }
        }
        Ok(())
    }

    /// Weighs all that were put off again. Returns those that stay doubtful, with their odds.
    pub fn weigh(&mut self) -> Result<Vec<(f64, NodeId)>> {
        let mut doubtful: Vec<(u32, Candidate)> = self.waiting.values().copied().collect();
        doubtful.sort_unstable_by_key(|&(arrival, candidate)| {
            (Reverse(self.merger.graph[candidate.node].weight), arrival)
        });
        let mut moves = Vec::new();
        for &(_, candidate) in &doubtful {
            let odds = self.decide(candidate.node, self.temper.sure)?;
            moves.extend(odds.map(|odds| (odds, candidate.node)));
            self.decide_queue()?;
        }
        Ok(moves)
    }

    /// Makes the likeliest of the doubtful merges.
    pub fn decide_doubtful(&mut self) -> Result<()> {
        let doubtful = self.waiting.len();
        let merges = self.weigh()?.into_iter();
        let mut moves: Vec<_> = merges.map(|(odds, node)| (odds, Move::Merge, node)).collect();
        let share = (doubtful as f64 * (BOLD_SHARE + self.spent())).ceil() as usize;
        let bold = share.saturating_sub(doubtful - moves.len());
        if bold > 0 && self.can_anchor {
            for at in 0..moves.len() {
                let (.., node) = moves[at];
                moves.extend(self.best_anchor(node)?.map(|(odds, ..)| (odds, Move::Anchor, node)));
            }
        }
        moves.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(odds, kind, node) in moves.iter().take(bold) {
            // Earlier moves may have changed the odds, so each is weighed once more.
            if kind == Move::Merge {
                self.decide(node, odds - 1.0)?;
            } else if let Some((_, candidate, state)) = self.best_anchor(node)? {
                self.merger.merge(candidate, state);
                self.commit();
            }
            self.decide_queue()?;
        }
        Ok(())
    }

    /// Promotes or merges a candidate, unless its odds are below `needed`: then it returns them.
    fn decide(&mut self, node: NodeId, needed: f64) -> Result<Option<f64>> {
        let Some(&(_, candidate)) = self.waiting.get(&node) else { return Ok(None) };
        self.progress.report("finding states", self.merger.permanent.len() as u64, None)?;
        if self.merger.is_open(candidate) {
            let mut scores = self.scores(node);
            loop {
                let Some(&(score, best)) = scores.first() else {
                    self.merger.promote(candidate.node);
                    self.rivals.add(node, self.merger.graph[node].label);
                    self.novelty += (1.0 - self.novelty) / 32.0;
                    break;
                };
                let odds = self.odds(&scores);
                if self.merger.merge(candidate, best) {
                    if odds < needed && self.spent() < DOUBT_UNTIL {
                        self.merger.undo(0);
                        if scores.len() <= SHORTLIST {
                            let states = scores.iter().map(|&(_, state)| state).collect();
                            self.shortlists.insert(node, (self.merger.permanent.len(), states));
                        }
                        return Ok(Some(odds));
                    }
                    self.gain += f64::from(score) / NAT - CHANCE_SCORE;
                    self.doubt += (1.0 + odds.exp()).recip();
                    self.fingerprint = self.fingerprint_with(node);
                    self.novelty -= self.novelty / 32.0;
                    break;
                }
                scores.remove(0);
            }
        }
        self.waiting.remove(&node);
        self.commit();
        Ok(None)
    }

    fn commit(&mut self) {
        let (new, grown) = self.merger.commit();
        self.welcome(new);
        grown.into_iter().for_each(|node| self.enqueue(node));
    }

    /// The likeliest merge further down a candidate's tree, with its odds, if they are good enough.
    /// Once it is made, the rest of those examples counts as evidence, and so does the link.
    fn best_anchor(&mut self, root: NodeId) -> Result<Option<(f64, Candidate, NodeId)>> {
        let is_open = |&(_, candidate): &(u32, Candidate)| self.merger.is_open(candidate);
        if self.spent() > ANCHORS_UNTIL || !self.waiting.get(&root).is_some_and(is_open) {
            return Ok(None);
        }
        self.progress.report("finding states", self.merger.permanent.len() as u64, None)?;
        let mut below: VecDeque<Candidate> = self.merger.candidates_of(root).collect();
        let (mut best, mut needed) = (None, ANCHOR_ODDS);
        for _ in 0..ANCHOR_TRIES {
            let Some(candidate) = below.pop_front().filter(|_| needed < self.temper.sure) else {
                break;
            };
            let scores = self.scores(candidate.node);
            if let Some(&(_, state)) = scores.first() {
                let odds = self.odds(&scores);
                if odds > needed && self.merger.merge(candidate, state) {
                    self.merger.undo(0);
                    (best, needed) = (Some((odds, candidate, state)), odds);
                }
            }
            below.extend(self.merger.candidates_of(candidate.node));
        }
        Ok(best)
    }

    /// The states that no probe rules out for a candidate, best first.
    fn scores(&mut self, node: NodeId) -> Vec<(u32, NodeId)> {
        let Merger { sample, graph, permanent, .. } = &self.merger;
        let most = match self.spent() {
            ..=HURRY_FROM => usize::MAX,
            ..1.0 => HURRIED_RIVALS,
            _ => 0,
        };
        let rivals: Vec<NodeId> = match self.shortlists.remove(&node) {
            Some((met, left)) => left.iter().chain(&permanent[met..]).copied().take(most).collect(),
            None => self.rivals.of(graph[node].label).take(most).chain([DEAD]).collect(),
        };
        let among = permanent.len() + self.temper.more_states;
        let probe_all = |states: &[NodeId]| {
            let mut probe = Probe::new(sample, graph, self.surprise);
            let fits =
                states.iter().filter_map(|&state| Some((probe.score(state, node, among)?, state)));
            (fits.collect::<Vec<_>>(), probe.work)
        };
        let (mut scores, work) = if rivals.len() * graph[node].weight as usize >= PARALLEL_WORK {
            rivals.par_chunks(32).map(probe_all).reduce(Default::default, |mut all, part| {
                all.0.extend(part.0);
                (all.0, all.1 + part.1)
            })
        } else {
            probe_all(&rivals)
        };
        self.merger.work += work + WORK_PER_WEIGHING;
        scores.sort_by_key(|&(score, _)| Reverse(score));
        scores
    }

    /// The log odds of the first merge against all the others and against a new state.
    fn odds(&self, scores: &[(u32, NodeId)]) -> f64 {
        let best = f64::from(scores[0].0) / NAT;
        let unseen_states =
            self.merger.permanent.len() as f64 * self.novelty / (1.0 - self.novelty).max(0.01);
        let others = scores[1..].iter().map(|&(score, _)| (f64::from(score) / NAT - best).exp());
        -(others.sum::<f64>() + (unseen_states.max(1.0).ln() - best).exp()).ln()
    }
}
