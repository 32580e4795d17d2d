//! Everything that the teacher has said, as a tree of prefixes.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::Answer;
use crate::{StateId, Symbol};

type Interned<T> = IndexSet<T, foldhash::fast::RandomState>;

/// A prefix that the teacher was asked about, numbered in the order of asking.
pub(super) type NodeId = usize;
/// The empty prefix.
pub(super) const ROOT: NodeId = 0;
/// A prefix to ask about: a known one, and a symbol that it allows.
pub(super) type Question = (NodeId, Symbol);

/// Where a prefix is in the specification, or `None` if it has left it. Without a specification
/// every prefix is at the start.
pub(super) type Place = Option<StateId>;

/// One allowed symbol of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    pub symbol: Symbol,
    target: StateId,
    probability_bits: u64,
}

/// So many children are found faster by looking through them than by a hash.
const SCANNED: usize = 8;
const OUTSIDE: StateId = StateId(u32::MAX);

impl Branch {
    pub fn probability(&self) -> f64 {
        f64::from_bits(self.probability_bits)
    }

    /// The place that it leads to.
    pub fn place(&self) -> Place {
        (self.target != OUTSIDE).then_some(self.target)
    }
}

/// An answer without its probabilities: the label that a state of the DFA has.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Row {
    /// Sorted.
    pub symbols: Box<[Symbol]>,
    pub accepting: bool,
    pub place: Place,
}

#[derive(PartialEq, Eq, Hash)]
struct Reply {
    branches: Box<[Branch]>,
    end_bits: u64,
    row: usize,
}

pub(super) struct Node {
    /// How it was reached. The root has no such step.
    pub from: Option<Question>,
    pub length: usize,
    pub log_prob: f64,
    /// The number of its row.
    pub row: usize,
    /// Whether no earlier prefix had just this answer in this place.
    pub is_novel: bool,
    /// The known prefixes that are one symbol longer.
    pub children: Vec<(Symbol, NodeId)>,
    reply: usize,
    symbols_hash: u64,
    nearest_end: Option<WayOut>,
}

/// The length of the shortest known way to an end, and its first symbol.
type WayOut = (usize, Option<Symbol>);

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// The children after each node's first [`SCANNED`].
    later_children: HashMap<Question, NodeId>,
    replies: Interned<Reply>,
    rows: Interned<Row>,
    /// By the hash of a set of allowed symbols: the shortest way to an end from any prefix with it.
    ways_out: HashMap<u64, WayOut>,
    /// Branches within the specification that were not asked about.
    open: usize,
    stored_branches: usize,
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node]
    }
}

impl Tree {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The size of the distinct answers, which is what takes memory.
    pub fn stored_branches(&self) -> usize {
        self.stored_branches
    }

    /// Whether every prefix within the specification is known.
    pub fn is_exhausted(&self) -> bool {
        self.open == 0
    }

    pub fn child(&self, node: NodeId, symbol: Symbol) -> Option<NodeId> {
        let children = &self[node].children;
        match children.iter().take(SCANNED).find(|child| child.0 == symbol) {
            None if children.len() > SCANNED => self.later_children.get(&(node, symbol)).copied(),
            found => found.map(|child| child.1),
        }
    }

    pub fn row(&self, node: NodeId) -> &Row {
        &self.rows[self[node].row]
    }

    pub fn allows(&self, node: NodeId, symbol: Symbol) -> bool {
        self.row(node).symbols.binary_search(&symbol).is_ok()
    }

    /// What may follow `node`, likeliest first.
    pub fn branches(&self, node: NodeId) -> &[Branch] {
        &self.replies[self[node].reply].branches
    }

    /// The probability of ending at `node`, once there.
    pub fn end(&self, node: NodeId) -> f64 {
        f64::from_bits(self.replies[self[node].reply].end_bits)
    }

    /// The symbols that lead to `node`.
    pub fn path(&self, node: NodeId) -> Vec<Symbol> {
        let steps = std::iter::successors(self[node].from, |&(parent, _)| self[parent].from);
        let mut symbols: Vec<Symbol> = steps.map(|(_, symbol)| symbol).collect();
        symbols.reverse();
        symbols
    }

    /// The shortest known way from `node` to an end, if there is one.
    pub fn completion(&self, mut node: NodeId) -> impl Iterator<Item = Symbol> {
        std::iter::from_fn(move || {
            let symbol = self[node].nearest_end?.1?;
            node = self.child(node, symbol)?;
            Some(symbol)
        })
    }

    /// The symbol that has led to an end soonest, from `node` or else from a prefix like it.
    pub fn way_out(&self, node: NodeId) -> Option<Symbol> {
        let alike = || self.ways_out.get(&self[node].symbols_hash).copied();
        self[node].nearest_end.or_else(alike)?.1.filter(|&symbol| self.allows(node, symbol))
    }

    /// The first prefix that is not known on the way from `node` along `symbols`, as far as they
    /// are allowed.
    pub fn first_unknown(
        &self,
        mut node: NodeId,
        symbols: impl IntoIterator<Item = Symbol>,
    ) -> Option<Question> {
        for symbol in symbols {
            match self.child(node, symbol) {
                Some(child) => node = child,
                None => return self.allows(node, symbol).then_some((node, symbol)),
            }
        }
        None
    }

    /// Whether some known suffix gives the two prefixes different rows.
    pub fn are_apart(&self, first: NodeId, second: NodeId) -> bool {
        let (mut pair, mut pending) = (Some((first, second)), Vec::new());
        while let Some((first, second)) = pair {
            for (_, first, second) in self.shared_children(first, second) {
                if self[first].row != self[second].row {
                    return true;
                }
                pending.push((first, second));
            }
            pair = pending.pop();
        }
        self[first].row != self[second].row
    }

    /// The shortest known suffix that gives the two prefixes different rows, if they are apart.
    pub fn witness(&self, first: NodeId, second: NodeId) -> Vec<Symbol> {
        let mut pairs = VecDeque::from([(first, second)]);
        while let Some((a, b)) = pairs.pop_front() {
            if self[a].row != self[b].row {
                return self.path(a).split_off(self[first].length);
            }
            pairs.extend(self.shared_children(a, b).map(|(_, a, b)| (a, b)));
        }
        Vec::new()
    }

    fn shared_children(
        &self,
        first: NodeId,
        second: NodeId,
    ) -> impl Iterator<Item = (Symbol, NodeId, NodeId)> {
        let children = self[first].children.iter();
        children
            .filter_map(move |&(symbol, child)| Some((symbol, child, self.child(second, symbol)?)))
    }

    /// Adds the answer about `from`, or about the root. `advance` follows the specification.
    pub fn add(
        &mut self,
        from: Option<Question>,
        answer: Answer,
        advance: impl Fn(StateId, Symbol) -> Place,
    ) {
        let id = self.len();
        let (mut length, mut log_prob, mut place) = (0, 0.0, Some(StateId::START));
        if let Some((parent, symbol)) = from {
            let branch = self.branches(parent).iter().find(|branch| branch.symbol == symbol);
            let branch = *branch.expect("only allowed symbols are asked about");
            (length, place) = (self[parent].length + 1, branch.place());
            log_prob = self[parent].log_prob + branch.probability().ln();
            self.open -= usize::from(place.is_some());
            if self[parent].children.len() >= SCANNED {
                self.later_children.insert((parent, symbol), id);
            }
            self.nodes[parent].children.push((symbol, id));
        }
        let branch = |&(symbol, probability): &(Symbol, f64)| {
            let target = place.and_then(|place| advance(place, symbol)).unwrap_or(OUTSIDE);
            Branch { symbol, target, probability_bits: probability.to_bits() }
        };
        let branches: Box<[Branch]> = answer.next.iter().map(branch).collect();
        self.open += branches.iter().filter_map(Branch::place).count();
        let mut symbols: Box<[Symbol]> = branches.iter().map(|branch| branch.symbol).collect();
        symbols.sort_unstable();
        let symbols_hash =
            foldhash::quality::FixedState::default().hash_one((&symbols, answer.end > 0.0));
        let row = self.rows.insert_full(Row { symbols, accepting: answer.end > 0.0, place }).0;
        let reply = Reply { branches, end_bits: answer.end.to_bits(), row };
        let (reply, is_novel) = self.replies.insert_full(reply);
        self.stored_branches += if is_novel { answer.next.len() } else { 0 };
        let (children, nearest_end) = (Vec::new(), None);
        self.nodes.push(Node {
            from,
            length,
            log_prob,
            row,
            is_novel,
            children,
            reply,
            symbols_hash,
            nearest_end,
        });
        if answer.end > 0.0 {
            self.record_end(id);
        }
    }

    fn record_end(&mut self, mut node: NodeId) {
        let mut way: WayOut = (0, None);
        let improves =
            |known: Option<WayOut>, way: WayOut| known.is_none_or(|known| way.0 < known.0);
        while improves(self[node].nearest_end, way) {
            self.nodes[node].nearest_end = Some(way);
            let alike = self.ways_out.entry(self.nodes[node].symbols_hash).or_insert(way);
            if way.0 < alike.0 {
                *alike = way;
            }
            let Some((parent, symbol)) = self[node].from else { return };
            (node, way) = (parent, (way.0 + 1, Some(symbol)));
        }
    }
}
