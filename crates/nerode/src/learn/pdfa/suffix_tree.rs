//! The count tree of a set of suffixes, expanded only where a test looks.
//!
//! Expanding a node sorts its suffixes by their next symbol, so a child is a range of the same
//! array and the tree costs nothing where it is not visited. An end is a child without children.

use std::ops::Range;

use super::sample::Sample;

pub(super) const ROOT: u32 = 0;
/// From this many suffixes on, a node is sorted by counting.
const COUNTING_SORT: usize = 48;

#[derive(Clone, Copy, Default)]
struct Suffix {
    /// Of the symbol after the deepest node that holds it.
    position: u32,
    weight: u32,
    symbol: u32,
}

#[derive(Clone)]
pub(super) struct Node {
    /// The symbol that leads here.
    pub symbol: u32,
    pub count: u64,
    suffixes: Range<u32>,
    /// Empty until expanded.
    children: Range<u32>,
}

#[derive(Default)]
pub(super) struct SuffixTree {
    suffixes: Vec<Suffix>,
    nodes: Vec<Node>,
}

/// A node in either of two trees, or in both.
pub(super) type Pair = (Option<u32>, Option<u32>);

impl SuffixTree {
    /// A tree of all the suffixes at `positions`.
    pub fn new(sample: &Sample, positions: &[u32]) -> Self {
        Self::capped(sample, positions, usize::MAX)
    }

    /// A tree of about `cap` suffixes at most, drawn in proportion to their weights.
    pub fn capped(sample: &Sample, positions: &[u32], cap: usize) -> Self {
        let rate = (cap as f64 / positions.len() as f64).min(1.0);
        let suffix = |&position: &u32| {
            let weight = sample.thinned(position, rate);
            (weight > 0).then_some(Suffix { position, weight, symbol: 0 })
        };
        let mut suffixes = Vec::with_capacity(positions.len().min(cap));
        suffixes.extend(positions.iter().filter_map(suffix));
        let count = suffixes.iter().map(|suffix| u64::from(suffix.weight)).sum();
        let root =
            Node { symbol: u32::MAX, count, suffixes: 0..suffixes.len() as u32, children: 0..0 };
        Self { suffixes, nodes: vec![root] }
    }

    #[inline]
    pub fn node(&self, id: u32) -> &Node {
        &self.nodes[id as usize]
    }

    /// The count of a node that may be absent.
    #[inline]
    pub fn count(&self, id: Option<u32>) -> u64 {
        id.map_or(0, |id| self.node(id).count)
    }

    /// The children of a node, in their symbols' order.
    #[inline]
    pub fn children(&mut self, sample: &Sample, id: u32) -> Range<u32> {
        if self.node(id).children.is_empty() && self.node(id).symbol != sample.end {
            self.expand(sample, id);
        }
        self.node(id).children.clone()
    }

    /// The child on `symbol` among `children`.
    #[inline]
    pub fn find(&self, children: &Range<u32>, symbol: u32) -> Option<u32> {
        let nodes = &self.nodes[children.start as usize..children.end as usize];
        nodes
            .binary_search_by_key(&symbol, |node| node.symbol)
            .ok()
            .map(|offset| children.start + offset as u32)
    }

    /// Adds to `pairs` the children of a node of this tree and of `other`, matched by symbol.
    pub fn pair_children(
        &mut self,
        other: &mut Self,
        sample: &Sample,
        (ours, theirs): Pair,
        pairs: &mut Vec<Pair>,
    ) {
        let mut ours = ours.map_or(0..0, |node| self.children(sample, node)).peekable();
        let mut theirs = theirs.map_or(0..0, |node| other.children(sample, node)).peekable();
        loop {
            let left = ours.peek().map_or(u32::MAX, |&node| self.node(node).symbol);
            let right = theirs.peek().map_or(u32::MAX, |&node| other.node(node).symbol);
            match (ours.next_if(|_| left <= right), theirs.next_if(|_| right <= left)) {
                (None, None) => return,
                pair => pairs.push(pair),
            }
        }
    }

    fn expand(&mut self, sample: &Sample, id: u32) {
        let range = self.node(id).suffixes.clone();
        let suffixes = &mut self.suffixes[range.start as usize..range.end as usize];
        for suffix in &mut *suffixes {
            suffix.symbol = sample.at(suffix.position).symbol;
            suffix.position += 1;
        }
        if suffixes.len() >= COUNTING_SORT.max(sample.width() / 2) {
            counting_sort(suffixes, sample.width());
        } else {
            suffixes.sort_unstable_by_key(|suffix| suffix.symbol);
        }
        let (first_child, mut start) = (self.nodes.len() as u32, range.start);
        for run in suffixes.chunk_by(|a, b| a.symbol == b.symbol) {
            let count = run.iter().map(|suffix| u64::from(suffix.weight)).sum();
            let suffixes = start..start + run.len() as u32;
            start = suffixes.end;
            self.nodes.push(Node { symbol: run[0].symbol, count, suffixes, children: 0..0 });
        }
        self.nodes[id as usize].children = first_child..self.nodes.len() as u32;
    }
}

fn counting_sort(suffixes: &mut [Suffix], width: usize) {
    let mut places = vec![0u32; width + 1];
    for suffix in &*suffixes {
        places[suffix.symbol as usize + 1] += 1;
    }
    for symbol in 1..width {
        places[symbol] += places[symbol - 1];
    }
    for suffix in Vec::from(&*suffixes) {
        let place = &mut places[suffix.symbol as usize];
        suffixes[*place as usize] = suffix;
        *place += 1;
    }
}
