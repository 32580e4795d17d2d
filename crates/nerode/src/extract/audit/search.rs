//! Choosing which prefixes within the specification to ask about.
//!
//! Likeliest first narrows the bounds fastest, but never gets deep. So several strategies share
//! the budget, and all add to one tree.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::IteratorRandom;

use crate::extract::frontier::{Frontier, is_inside};
use crate::extract::learner::{Learner, Round};
use crate::extract::oracle::Oracle;
use crate::extract::sampling::{Random, Seeds, Status, Walk, draw};
use crate::extract::tree::{Branch, NodeId, Question, ROOT, Tree};
use crate::{Result, StateId, Symbol};

use super::Spec;

const BATCH: usize = 128;

#[derive(Clone, Copy)]
enum Strategy {
    /// Learns the automaton of the teacher and the specification together, and tries each edge.
    Automaton,
    Likeliest,
    /// Goes to the places in the specification that have been visited least.
    RarePlaces,
    /// Follows up each answer that differs from all before it, if only in its probabilities.
    NovelAnswers,
    /// Samples, and dives that never end and favour no symbol.
    Walks,
}

/// Each strategy's share of the queries. One with nothing to ask leaves its share to the others.
const SHARES: [(Strategy, usize); 5] = [
    (Strategy::Automaton, 8),
    (Strategy::RarePlaces, 3),
    (Strategy::NovelAnswers, 2),
    (Strategy::Walks, 2),
    (Strategy::Likeliest, 5),
];

#[derive(Default)]
struct PlaceQueue {
    visits: usize,
    entering: Frontier,
}

pub(super) struct Search<'a> {
    spec: &'a Spec,
    learner: Learner,
    /// The size of the tree when the automaton last passed its tests, unless it has failed since.
    passed_at: Option<usize>,
    likeliest: Frontier,
    novel: Frontier,
    places: BTreeMap<StateId, PlaceQueue>,
    /// Each walk, and whether it is a dive.
    walks: Vec<(Walk, bool)>,
    walks_begun: usize,
    seeds: Seeds,
    /// How many of the tree's nodes are in the queues.
    queued: usize,
    /// The number of queries up to the first that showed a violation.
    pub first_violation: Option<usize>,
}

impl<'a> Search<'a> {
    pub fn new(oracle: &Oracle<'_>, spec: &'a Spec, seeds: &mut Seeds) -> Self {
        Self {
            spec,
            // The other strategies test it.
            learner: Learner::new(oracle, 0, seeds.next()),
            passed_at: None,
            likeliest: Frontier::default(),
            novel: Frontier::default(),
            places: BTreeMap::new(),
            walks: Vec::new(),
            walks_begun: 0,
            seeds: seeds.branch(),
            queued: 0,
            first_violation: None,
        }
    }

    /// Searches until nothing or no budget is left. Without a budget from the user, it also stops
    /// once it has a violation and the automaton of an infinite language has passed its tests.
    pub fn run(&mut self, oracle: &mut Oracle<'_>) -> Result<()> {
        let mut spent = [0; SHARES.len()];
        loop {
            self.queue_new_nodes(oracle);
            let is_settled = oracle.options.max_queries.is_none()
                && self.first_violation.is_some()
                && self.passed_at.is_some()
                && self.learner.prefix_count(&oracle.tree).is_none();
            if is_settled || oracle.left() == 0 || oracle.tree.is_exhausted() {
                return Ok(());
            }
            let mut turns: Vec<usize> = (0..SHARES.len()).collect();
            turns.sort_by_key(|&turn| spent[turn] / SHARES[turn].1);
            let before = oracle.tree.len();
            for turn in turns {
                self.take_turn(oracle, SHARES[turn].0)?;
                spent[turn] += oracle.tree.len() - before;
                if oracle.tree.len() > before {
                    break;
                }
            }
            if oracle.tree.len() == before {
                return Ok(());
            }
        }
    }

    pub fn queue_new_nodes(&mut self, oracle: &Oracle<'_>) {
        let tree = &oracle.tree;
        for node in std::mem::replace(&mut self.queued, tree.len())..tree.len() {
            let Some(place) = tree.row(node).place else { continue };
            let ends_early = tree.row(node).accepting && !self.spec.accepts(place);
            if ends_early || !tree.branches(node).iter().all(is_inside) {
                self.first_violation.get_or_insert(node + 1);
            }
            self.places.entry(place).or_default().visits += 1;
            if !oracle.can_extend(node) {
                continue;
            }
            self.likeliest.add(tree, node, is_inside);
            if tree[node].is_novel {
                self.novel.add(tree, node, is_inside);
            }
            let mut entered: Vec<_> =
                tree.branches(node).iter().filter_map(Branch::place).collect();
            entered.sort_unstable();
            entered.dedup();
            for place in entered {
                self.places.entry(place).or_default().entering.add(tree, node, enters(place));
            }
        }
    }

    fn take_turn(&mut self, oracle: &mut Oracle<'_>, strategy: Strategy) -> Result<()> {
        let tree = &oracle.tree;
        // Early batches are small, so that each strategy soon has a turn.
        let size = (tree.len() / 8).clamp(4, BATCH);
        let questions = match strategy {
            Strategy::Automaton => return self.learn(oracle),
            Strategy::Likeliest => {
                unasked(&mut self.likeliest, tree, is_inside).take(size).collect()
            }
            Strategy::NovelAnswers => {
                unasked(&mut self.novel, tree, is_inside).take(size).collect()
            }
            Strategy::RarePlaces => self.rare_places(tree, size),
            Strategy::Walks => self.walk(oracle),
        };
        oracle.ask(questions).map(drop)
    }

    fn learn(&mut self, oracle: &mut Oracle<'_>) -> Result<()> {
        let before = oracle.tree.len();
        // What the other strategies find may refute it, so it is tested again as the tree grows.
        let is_due = |passed_at: Option<usize>| passed_at.is_none_or(|size| before > size * 3 / 2);
        while is_due(self.passed_at) && oracle.tree.len() == before && oracle.left() > 0 {
            let passed = self.learner.round(oracle)? == Round::Passed;
            self.passed_at = passed.then(|| oracle.tree.len());
        }
        Ok(())
    }

    /// Branches into the least visited places: at most enough to double their visits.
    fn rare_places(&mut self, tree: &Tree, size: usize) -> Vec<Question> {
        let mut places: Vec<_> = self.places.iter_mut().collect();
        places.sort_by_key(|(_, queue)| queue.visits);
        let (mut questions, mut ceiling) = (Vec::new(), usize::MAX);
        for (&place, queue) in places {
            if queue.visits > ceiling || questions.len() >= size {
                break;
            }
            let count = queue.visits.clamp(1, size / 4);
            questions.extend(unasked(&mut queue.entering, tree, enters(place)).take(count));
            if !questions.is_empty() {
                ceiling = ceiling.min(2 * queue.visits);
            }
        }
        questions
    }

    /// The next step of each walk. Their number grows with the tree, so that the first get deep.
    fn walk(&mut self, oracle: &Oracle<'_>) -> Vec<Question> {
        /// One walk in this many is a dive, which is far longer than a sample.
        const DIVE_EVERY: usize = 16;
        self.walks.retain(|(walk, _)| walk.status == Status::Running);
        let wanted = (2 + oracle.tree.len() / 500).min(BATCH);
        while self.walks.len() < wanted && self.walks_begun < oracle.options.samples {
            let is_dive = self.walks_begun.is_multiple_of(DIVE_EVERY);
            self.walks.push((Walk::new(ROOT, None, self.seeds.next()), is_dive));
            self.walks_begun += 1;
        }
        let step = |(walk, is_dive): &mut (Walk, bool)| {
            walk.advance(oracle, if *is_dive { dive } else { sample_inside })
        };
        self.walks.iter_mut().filter_map(step).collect()
    }
}

fn enters(place: StateId) -> impl Fn(&Branch) -> bool + Copy {
    move |branch| branch.place() == Some(place)
}

/// Takes branches from `frontier`, without those that another strategy has asked about.
fn unasked(
    frontier: &mut Frontier,
    tree: &Tree,
    wanted: impl Fn(&Branch) -> bool + Copy,
) -> impl Iterator<Item = Question> {
    std::iter::from_fn(move || frontier.pop(tree, wanted))
        .filter(|&(node, symbol)| tree.child(node, symbol).is_none())
}

/// Any symbol, but the longer a run of one symbol is, the likelier it goes on: deep states are
/// often those of a counter.
fn dive(tree: &Tree, node: NodeId, random: &mut Random) -> Option<Symbol> {
    let inside = tree.branches(node).iter().filter(|branch| is_inside(branch));
    let symbols = inside.map(|branch| branch.symbol);
    let path = tree.path(node);
    let run = path.iter().rev().take_while(|&symbol| Some(symbol) == path.last()).count();
    let repeated = symbols.clone().find(|symbol| Some(symbol) == path.last());
    repeated.filter(|_| random.random_range(0..=run) > 1).or_else(|| symbols.choose(random))
}

fn sample_inside(tree: &Tree, node: NodeId, random: &mut Random) -> Option<Symbol> {
    let stays = |&symbol: &Symbol| {
        tree.branches(node).iter().any(|branch| branch.symbol == symbol && is_inside(branch))
    };
    draw(tree, node, random).filter(stays)
}
