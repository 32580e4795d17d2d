//! Testing a hypothesis in which every edge has a target, and tracing a failure to one edge.

use hashbrown::HashSet;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Learner, Role, Round};
use crate::extract::oracle::Oracle;
use crate::extract::tree::{NodeId, Question, Tree};
use crate::{Result, StateId, Symbol};

/// A hypothesis must pass random tests of half a query an edge, and at least this many queries.
const MIN_TEST_QUERIES: usize = 60;
/// Once a hypothesis has been refuted, the tests of the edges are known to miss states of this
/// teacher. Later ones must pass this many times more.
const DISTRUST: usize = 16;
/// The chance that a random test takes one more step.
const TEST_GOES_ON: f64 = 0.8;
/// The longest word that a test repeats.
const LONGEST_PERIOD: usize = 3;

/// A sequence on which the hypothesis is wrong.
///
/// Put in place of its first `i` symbols the prefix that stands for the state they lead to. The
/// hypothesis is still wrong for `i = wrong`, and right for `i = right`. Once these are neighbours,
/// the tree shows that the edge between them has the wrong target (Rivest and Schapire, 1993).
struct Counterexample {
    node: NodeId,
    symbols: Vec<Symbol>,
    /// The hypothesis's state after each prefix.
    states: Vec<StateId>,
    wrong: usize,
    right: usize,
}

/// A state, and symbols to follow from there.
type Trial = (StateId, Vec<Symbol>);

/// How the teacher compares with the hypothesis along some symbols.
enum Comparison {
    Agrees,
    Differs,
    Unknown(Question),
}

impl Learner {
    pub(super) fn test(&mut self, oracle: &mut Oracle<'_>) -> Result<Round> {
        let mut contradictions = self.contradictions(&oracle.tree);
        if contradictions.is_empty() {
            let finished = self.test_at_random(oracle)?;
            contradictions = self.contradictions(&oracle.tree);
            if contradictions.is_empty() {
                return Ok(if finished { Round::Passed } else { Round::Open });
            }
        }
        self.was_refuted = true;
        let mut counterexamples: Vec<Counterexample> = contradictions
            .into_iter()
            .map(|node| self.counterexample(&oracle.tree, node))
            .collect();
        let mut untraceable = Vec::new();
        oracle.drive(&mut counterexamples, |oracle, counterexample| {
            let question = self.halve(&oracle.tree, counterexample)?;
            untraceable.extend((!oracle.can_extend(question.0)).then_some(counterexample.node));
            oracle.can_extend(question.0).then_some(question)
        })?;
        self.untraceable.extend(untraceable);
        Ok(Round::Refuted)
    }

    /// The shortest known prefixes whose rows the hypothesis has wrong. Many have one cause, so
    /// only a large hypothesis gets several.
    pub fn contradictions(&self, tree: &Tree) -> Vec<NodeId> {
        let step = |state: StateId, symbol| {
            let target = self.target(tree, state, symbol)?;
            Some((target, tree[self.states[target.index()]].row))
        };
        // By node: its state, as far as the hypothesis is right. A parent comes before its children.
        let mut states = vec![Some(StateId::START)];
        let mut found = Vec::new();
        for node in 1..tree.len() {
            let reached =
                tree[node].from.and_then(|(parent, symbol)| step(states[parent]?, symbol));
            let is_wrong = reached.is_some_and(|(_, row)| row != tree[node].row);
            states.push(reached.filter(|_| !is_wrong).map(|(state, _)| state));
            found.extend((is_wrong && !self.untraceable.contains(&node)).then_some(node));
        }
        found.sort_by_key(|&node| tree[node].length);
        found.truncate(1 + self.states.len() / 32);
        found
    }

    fn counterexample(&self, tree: &Tree, node: NodeId) -> Counterexample {
        let symbols = tree.path(node);
        let mut states = vec![StateId::START];
        for (index, &symbol) in symbols.iter().enumerate() {
            states.extend(self.target(tree, states[index], symbol));
        }
        Counterexample { node, wrong: 0, right: symbols.len(), symbols, states }
    }

    fn halve(&self, tree: &Tree, example: &mut Counterexample) -> Option<Question> {
        while example.right - example.wrong > 1 {
            let middle = example.wrong.midpoint(example.right);
            match self.compare(tree, example.states[middle], &example.symbols[middle..]) {
                Comparison::Agrees => example.right = middle,
                Comparison::Differs => example.wrong = middle,
                Comparison::Unknown(question) => return Some(question),
            }
        }
        None
    }

    fn compare(&self, tree: &Tree, mut state: StateId, symbols: &[Symbol]) -> Comparison {
        let mut node = self.states[state.index()];
        for &symbol in symbols {
            let Some(target) = self.target(tree, state, symbol) else { break };
            let Some(child) = tree.child(node, symbol) else {
                return Comparison::Unknown((node, symbol));
            };
            (node, state) = (child, target);
            if tree[node].row != tree[self.states[state.index()]].row {
                return Comparison::Differs;
            }
        }
        Comparison::Agrees
    }

    /// Walks at random from the edges whose targets are inferred, and then round cycles, until one
    /// trial fails. Returns whether all passed within the budget.
    fn test_at_random(&mut self, oracle: &mut Oracle<'_>) -> Result<bool> {
        let inferred = self.fringe.iter().map(|fringe| fringe.node);
        let inferred = inferred.filter(|node| matches!(self.role(*node), Some(Role::Fringe(_))));
        let mut edges: Vec<Question> = inferred.filter_map(|node| oracle.tree[node].from).collect();
        edges.shuffle(&mut self.random);
        let least = MIN_TEST_QUERIES.max(self.fringe.len() / 2);
        let wanted = self.thoroughness.max(if self.was_refuted { least * DISTRUST } else { least });
        let goal = oracle.tree.len() + wanted;
        // A small finite language runs out of new prefixes, so the walks are counted too.
        let mut starts = edges.iter().cycle().take(4 * wanted).peekable();
        while oracle.tree.len() < goal && starts.peek().is_some() {
            let batch =
                starts.by_ref().take(((goal - oracle.tree.len()) / 16).clamp(1, super::BATCH));
            let walks = batch.map(|&edge| self.random_walk(&oracle.tree, edge)).collect();
            if !self.passes(oracle, walks)? {
                return Ok(false);
            }
        }
        let repetitions = self.repetitions(oracle, &edges);
        self.passes(oracle, repetitions)
    }

    /// Whether the teacher agrees along every trial, and the budget sufficed to find out.
    fn passes(&self, oracle: &mut Oracle<'_>, mut trials: Vec<Trial>) -> Result<bool> {
        let mut failed = false;
        let finished = oracle.drive(&mut trials, |oracle, (state, symbols)| {
            match self.compare(&oracle.tree, *state, symbols) {
                Comparison::Unknown(next) if oracle.can_extend(next.0) => return Some(next),
                comparison => failed |= matches!(comparison, Comparison::Differs),
            }
            None
        })?;
        Ok(finished && !failed)
    }

    /// Short words that the hypothesis allows over and over, repeated up to the length limit. A
    /// counter looks like a cycle until it runs out, and no random walk goes that far.
    fn repetitions(&mut self, oracle: &Oracle<'_>, edges: &[Question]) -> Vec<Trial> {
        let (tree, length) = (&oracle.tree, oracle.options.max_length);
        let wanted = self.thoroughness / length;
        let mut words = HashSet::new();
        let starts = (1..=LONGEST_PERIOD).flat_map(|period| edges.iter().map(move |e| (period, e)));
        let repeated = |(period, &edge): (usize, &Question)| {
            let (start, mut word) = self.random_walk(tree, edge);
            word.truncate(period);
            let symbols = || word.iter().copied().cycle().take(length);
            symbols().try_fold(start, |state, symbol| self.target(tree, state, symbol))?;
            let symbols: Vec<Symbol> = symbols().collect();
            words.insert(symbols.clone()).then_some((start, symbols))
        };
        starts.filter_map(repeated).take(wanted).collect()
    }

    /// A trial that begins with `edge` and favours no likely symbols.
    fn random_walk(&mut self, tree: &Tree, (node, first): Question) -> Trial {
        let Some(Role::State(start)) = self.role(node) else { unreachable!("edges leave states") };
        let (mut state, mut symbols) = (start, vec![first]);
        while let Some(next) = self.target(tree, state, symbols[symbols.len() - 1]) {
            state = next;
            let goes_on = symbols.len() == 1 || self.random.random_bool(TEST_GOES_ON);
            match tree[self.states[state.index()]].children.choose(&mut self.random) {
                Some(&(symbol, _)) if goes_on => symbols.push(symbol),
                _ => break,
            }
        }
        (start, symbols)
    }
}
