//! A regular expression by state elimination, in the syntax that Python, Rust and PCRE share.
//!
//! The state whose removal adds the least text goes first (Delgado and Morais's heuristic). The
//! result can still be exponential in the number of states, so the work stops at a cap.

use std::collections::{BTreeMap, BTreeSet};

use nerode::explain::words::count;

use super::grammars::escaped;
use super::language::{Choice, Language};
use super::too_large;
use crate::Result;

/// The default cap, in bytes.
pub const MAX_SIZE: usize = 100_000;
/// Regex parsers recurse, and Python's gives up at a few hundred groups inside each other.
const MOST_NESTING: usize = 200;

pub fn regex(language: &Language, max_size: usize) -> Result<String> {
    let states = language.states().len();
    let (source, sink) = (states, states + 1);
    let mut graph = Graph { nodes: vec![Node::default(); states + 2], size: 0, max_size };
    graph.connect(source, 0, Expression::default())?;
    for (state, accepting, choices) in language.states() {
        for (&target, choice) in &choices {
            graph.connect(state, target, Expression::of(choice))?;
        }
        if accepting {
            graph.connect(state, sink, Expression::default())?;
        }
    }
    let mut costs: Vec<_> = (0..states).map(|state| graph.cost(state)).collect();
    let mut queue: BTreeSet<_> = costs.iter().copied().zip(0..).collect();
    while let Some((_, state)) = queue.pop_first() {
        for neighbour in graph.eliminate(state)? {
            if neighbour < states && queue.remove(&(costs[neighbour], neighbour)) {
                costs[neighbour] = graph.cost(neighbour);
                queue.insert((costs[neighbour], neighbour));
            }
        }
    }
    Ok(graph.take(source, sink).unwrap_or_default().factor())
}

struct Graph {
    nodes: Vec<Node>,
    /// The text on all edges. Each will be part of the result.
    size: usize,
    max_size: usize,
}

#[derive(Clone, Default)]
struct Node {
    edges: BTreeMap<usize, Expression>,
    /// The other nodes with an edge to this one.
    sources: BTreeSet<usize>,
}

impl Graph {
    fn connect(&mut self, source: usize, target: usize, mut expression: Expression) -> Result<()> {
        if let Some(existing) = self.take(source, target) {
            expression = existing.or(expression);
        }
        self.size += expression.text.len();
        if self.size > self.max_size {
            return Err(too_large(format!(
                "the regex would be longer than {} bytes; export gbnf or lark, which stay as small as the model, or raise --max-size",
                count(self.max_size as u64)
            )));
        }
        if expression.nesting > MOST_NESTING {
            return Err(too_large(format!(
                "the regex would nest more than {MOST_NESTING} groups; export gbnf or lark, which do not nest"
            )));
        }
        self.nodes[source].edges.insert(target, expression);
        if source != target {
            self.nodes[target].sources.insert(source);
        }
        Ok(())
    }

    fn take(&mut self, source: usize, target: usize) -> Option<Expression> {
        self.nodes[target].sources.remove(&source);
        self.nodes[source].edges.remove(&target).inspect(|taken| self.size -= taken.text.len())
    }

    /// The text that eliminating `state` would add, then the text that it would move.
    fn cost(&self, state: usize) -> (usize, usize) {
        let Node { edges, sources } = &self.nodes[state];
        let size = |expression: &Expression| expression.text.len() + 1;
        let looping = edges.get(&state).map_or(0, size);
        let entering: usize =
            sources.iter().map(|&source| size(&self.nodes[source].edges[&state])).sum();
        let leaving = edges.values().map(size).sum::<usize>() - looping;
        let (ins, outs) = (sources.len(), edges.len() - usize::from(looping > 0));
        let moved = entering + leaving + looping;
        (entering * outs + leaving * ins + looping * ins * outs - moved, moved)
    }

    /// Leads every path around `state`, and returns its neighbours.
    fn eliminate(&mut self, state: usize) -> Result<Vec<usize>> {
        let looping = self.take(state, state);
        let Node { edges, sources } = &self.nodes[state];
        let (sources, targets): (Vec<_>, Vec<_>) =
            (sources.iter().copied().collect(), edges.keys().copied().collect());
        let leaving: Vec<_> =
            targets.iter().filter_map(|&target| self.take(state, target)).collect();
        for &source in &sources {
            let entering = self.take(source, state).unwrap_or_default();
            let entering = match &looping {
                Some(looping) => entering.then_any_number_of(looping),
                None => entering,
            };
            for (&target, leaving) in targets.iter().zip(&leaving) {
                self.connect(source, target, entering.then(leaving))?;
            }
        }
        Ok([sources, targets].concat())
    }
}

/// The default matches the empty text.
#[derive(Clone, Default)]
struct Expression {
    text: String,
    form: Form,
    nesting: usize,
}

/// What may be done with an expression's text without a group around it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    /// It may be repeated.
    Atom,
    /// It may be joined to another.
    #[default]
    Sequence,
    Alternatives,
}

impl Expression {
    fn of(choice: &Choice<'_>) -> Self {
        let literal = |piece: &str| {
            piece.chars().map(|character| quoted(character, r"\.^$*+?()[]{}|")).collect()
        };
        let member = |character| quoted(character, r"\]^-[&~|");
        let alternatives = choice.alternatives(literal, member, |class| format!("[{class}]"));
        let form = match alternatives.len() {
            1 if choice.words.is_empty() => Form::Atom,
            1 => Form::Sequence,
            _ => Form::Alternatives,
        };
        Self { text: alternatives.join("|"), form, nesting: 0 }
    }

    fn factor(&self) -> String {
        if self.form == Form::Alternatives {
            format!("(?:{})", self.text)
        } else {
            self.text.clone()
        }
    }

    fn then(&self, other: &Self) -> Self {
        if self.text.is_empty() || other.text.is_empty() {
            return if self.text.is_empty() { other } else { self }.clone();
        }
        let nesting = |part: &Self| part.nesting + usize::from(part.form == Form::Alternatives);
        Self {
            text: self.factor() + &other.factor(),
            form: Form::Sequence,
            nesting: nesting(self).max(nesting(other)),
        }
    }

    fn then_any_number_of(&self, other: &Self) -> Self {
        if self.text == other.text {
            other.quantified('+')
        } else {
            self.then(&other.quantified('*'))
        }
    }

    fn or(self, other: Self) -> Self {
        if self.text.is_empty() || other.text.is_empty() {
            return if self.text.is_empty() { other } else { self }.quantified('?');
        }
        Self {
            text: self.text + "|" + &other.text,
            form: Form::Alternatives,
            nesting: self.nesting.max(other.nesting),
        }
    }

    fn quantified(&self, quantifier: char) -> Self {
        let (text, nesting) = match self.form {
            Form::Atom => (format!("{}{quantifier}", self.text), self.nesting),
            _ => (format!("(?:{}){quantifier}", self.text), self.nesting + 1),
        };
        Self { text, form: Form::Sequence, nesting }
    }
}

fn quoted(character: char, special: &str) -> String {
    if special.contains(character) { format!("\\{character}") } else { escaped(character, "") }
}
