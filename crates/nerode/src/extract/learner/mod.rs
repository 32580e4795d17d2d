//! The active learner: L*nsp (Bhattamishra, Hahn and Kanade, 2026) on a tree of answers.
//!
//! One query returns a whole row of labels, so the teacher is treated as a Moore machine. In place
//! of an observation table there is the apartness of L# (Vaandrager, Garhewal, Rot and Wißmann,
//! 2022): states are prefixes that known suffixes tell apart, and an edge leads to the state from
//! which nothing tells it apart. Every edge is tested along its target's shortest way to an end,
//! which finds the rare states that samples miss.

mod hypothesis;
mod testing;

use hashbrown::{HashMap, HashSet};

use super::frontier::{Frontier, is_inside};
use super::oracle::Oracle;
use super::sampling::Random;
use super::tree::{NodeId, Question, ROOT, Tree};
use crate::{Result, StateId, Symbol};
pub(super) use hypothesis::tree_dfa;

/// The edges whose targets are sought side by side.
const BATCH: usize = 128;

/// What a round of learning came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Round {
    /// Some edge's target is not known yet.
    Open,
    /// Every edge has a target, but the teacher contradicts the whole.
    Refuted,
    /// Every edge has a target, and all tests are passed.
    Passed,
}

/// What a prefix one step beyond the states may be.
struct Fringe {
    node: NodeId,
    /// The states that it is not known to be apart from.
    candidates: Vec<StateId>,
    /// How many of the states with its row have been considered.
    considered: usize,
}

#[derive(Clone, Copy)]
enum Role {
    State(StateId),
    Fringe(usize),
}

pub(super) struct Learner {
    /// By state: the prefix that stands for it.
    states: Vec<NodeId>,
    by_row: HashMap<usize, Vec<StateId>>,
    fringe: Vec<Fringe>,
    /// By node, as far as any has one.
    roles: Vec<Option<Role>>,
    /// The states' edges that are not in the fringe yet.
    untried: Frontier,
    /// Edges that are being asked about.
    asked: Vec<Question>,
    /// The part of the fringe that may need questions.
    unsettled: Vec<usize>,
    /// Contradictions that cannot be traced within the length limit.
    untraceable: HashSet<NodeId>,
    was_refuted: bool,
    thoroughness: usize,
    random: Random,
}

impl Learner {
    /// Each of the two kinds of test takes about `thoroughness` queries, or what it cannot do without.
    pub fn new(oracle: &Oracle<'_>, thoroughness: usize, random: Random) -> Self {
        let mut learner = Self {
            states: Vec::new(),
            by_row: HashMap::new(),
            fringe: Vec::new(),
            roles: Vec::new(),
            untried: Frontier::default(),
            asked: Vec::new(),
            unsettled: Vec::new(),
            untraceable: HashSet::new(),
            was_refuted: false,
            thoroughness,
            random,
        };
        learner.promote(oracle, ROOT);
        learner
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Whether the length limit may have shaped the hypothesis. Up to a limit every language is
    /// regular, so a cycle is only believed if all states leave room for tests as long as they are.
    pub fn met_length_limit(&self, oracle: &Oracle<'_>) -> bool {
        let (tree, limit) = (&oracle.tree, oracle.options.max_length);
        let has_cycle = self.prefix_count(tree).is_none();
        let is_too_deep = |&node: &NodeId| match has_cycle {
            true => 2 * tree[node].length >= limit,
            false => !oracle.can_extend(node) && tree.branches(node).iter().any(is_inside),
        };
        !self.untraceable.is_empty() || self.states.iter().any(is_too_deep)
    }

    /// Asks a batch of questions, or tests the hypothesis if none are left.
    pub fn round(&mut self, oracle: &mut Oracle<'_>) -> Result<Round> {
        let mut questions = self.questions(oracle);
        if questions.is_empty() {
            // New states, and answers to other questions, may have unsettled any edge.
            self.unsettled = (0..self.fringe.len()).collect();
            let states = self.states.len();
            questions = self.questions(oracle);
            if questions.is_empty() && states == self.states.len() {
                return self.test(oracle);
            }
        }
        oracle.ask(questions)?;
        Ok(Round::Open)
    }

    /// Draws what conclusions it can without asking, once the budget is spent.
    pub fn conclude(&mut self, oracle: &Oracle<'_>) {
        let mut state = 0;
        (0..self.fringe.len()).for_each(|index| _ = self.examine(oracle, index));
        while let Some(&node) = self.states.get(state) {
            for &(_, child) in &oracle.tree[node].children {
                if let Some(index) = self.admit(child) {
                    self.examine(oracle, index);
                }
            }
            state += 1;
        }
    }

    /// Settles what needs no questions, and returns the next ones.
    fn questions(&mut self, oracle: &Oracle<'_>) -> Vec<Question> {
        let (mut questions, mut waiting) = (Vec::new(), Vec::new());
        for index in std::mem::take(&mut self.unsettled) {
            if let Some(question) = self.examine(oracle, index) {
                questions.push(question);
                self.unsettled.push(index);
            }
        }
        let mut asked = std::mem::take(&mut self.asked).into_iter();
        loop {
            let has_room = questions.len() < BATCH;
            let untried = || has_room.then(|| self.untried.pop(&oracle.tree, is_inside))?;
            let Some((node, symbol)) = asked.next().or_else(untried) else { break };
            let Some(child) = oracle.tree.child(node, symbol) else {
                questions.push((node, symbol));
                waiting.push((node, symbol));
                continue;
            };
            let Some(index) = self.admit(child) else { continue };
            if let Some(question) = self.examine(oracle, index) {
                questions.push(question);
                self.unsettled.push(index);
            }
        }
        self.asked = waiting;
        questions
    }

    /// Adds `node` to the fringe, unless it has a role.
    fn admit(&mut self, node: NodeId) -> Option<usize> {
        let index = self.fringe.len();
        if self.role(node).is_some() {
            return None;
        }
        self.assign(node, Role::Fringe(index));
        self.fringe.push(Fringe { node, candidates: Vec::new(), considered: 0 });
        Some(index)
    }

    /// Rules out candidates, makes a new state if none is left, and else says what to ask next.
    fn examine(&mut self, oracle: &Oracle<'_>, index: usize) -> Option<Question> {
        let (tree, fringe) = (&oracle.tree, &mut self.fringe[index]);
        let node = fringe.node;
        if let Some(Role::State(_)) = self.roles[node] {
            return None;
        }
        let alike = self.by_row.get(&tree[node].row).map_or(&[][..], Vec::as_slice);
        fringe.candidates.extend(&alike[fringe.considered..]);
        fringe.considered = alike.len();
        fringe.candidates.retain(|state| !tree.are_apart(node, self.states[state.index()]));
        if fringe.candidates.len() < fringe.candidates.capacity() / 4 {
            fringe.candidates.shrink_to_fit();
        }
        let mut candidates = fringe.candidates.iter().map(|state| self.states[state.index()]);
        let Some(first) = candidates.next() else {
            self.promote(oracle, node);
            return None;
        };
        oracle
            .next_along(node, tree.completion(first))
            .or_else(|| oracle.next_along(node, tree.witness(first, candidates.next()?)))
    }

    fn promote(&mut self, oracle: &Oracle<'_>, node: NodeId) {
        let state = StateId::new(self.states.len());
        self.states.push(node);
        self.assign(node, Role::State(state));
        self.by_row.entry(oracle.tree[node].row).or_default().push(state);
        if oracle.can_extend(node) {
            self.untried.add(&oracle.tree, node, is_inside);
        }
    }

    fn role(&self, node: NodeId) -> Option<Role> {
        self.roles.get(node).copied().flatten()
    }

    fn assign(&mut self, node: NodeId, role: Role) {
        self.roles.resize(self.roles.len().max(node + 1), None);
        self.roles[node] = Some(role);
    }

    /// Where the hypothesis goes from `state` on `symbol`, if that edge has been tried.
    fn target(&self, tree: &Tree, state: StateId, symbol: Symbol) -> Option<StateId> {
        match self.role(tree.child(self.states[state.index()], symbol)?)? {
            Role::State(state) => Some(state),
            Role::Fringe(index) => self.fringe[index].candidates.first().copied(),
        }
    }
}
