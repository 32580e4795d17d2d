//! How much likelier are the counts of two suffix trees if they come from one state?
//!
//! At each node that the trees share, `l` is the log Bayes factor of one next-symbol distribution
//! against two. From the leaves up,
//!
//! ```text
//! same(x)   = l(x) + Σ same(child)                        the states are the same
//! either(x) = ln(½ exp same(x) + ½ exp Σ either(child))   they may or may not be
//! ```

use std::f64::consts::LN_2;

use super::marginal::Marginal;
use super::sample::Sample;
use super::suffix_tree::{ROOT, SuffixTree};

/// Evidence below this ends a comparison at once.
pub(super) const HOPELESS: f64 = -40.0;
/// Trees are compared for three choices below the root. A step is no choice, and costs less, if
/// `MOST` of at least a `FEW` suffixes take it, or `MANY` on each side.
const CHOICE: u32 = 16;
const DEPTH: u32 = 3 * CHOICE;
const MOST: f64 = 0.8;
const FEW: u64 = 4;
const MANY: u64 = 100;

pub(super) struct Comparison<'a> {
    pub sample: &'a Sample,
    pub marginal: &'a Marginal,
    pub ours: &'a mut SuffixTree,
    pub theirs: &'a mut SuffixTree,
}

impl Comparison<'_> {
    /// The sums of `same` and of `either` over the children that the roots share.
    pub fn below_roots(mut self) -> (f64, f64) {
        self.below(ROOT, ROOT, DEPTH)
    }

    fn below(&mut self, our_node: u32, their_node: u32, depth: u32) -> (f64, f64) {
        let (mut same, mut either) = (0.0, 0.0);
        if depth == 0 {
            return (same, either);
        }
        let their_children = self.theirs.children(self.sample, their_node);
        for ours in self.ours.children(self.sample, our_node) {
            let symbol = self.ours.node(ours).symbol;
            let Some(theirs) =
                self.theirs.find(&their_children, symbol).filter(|_| symbol != self.sample.end)
            else {
                continue;
            };
            let count = self.ours.node(ours).count;
            let is_usual =
                count >= FEW && count as f64 >= MOST * self.ours.node(our_node).count as f64;
            let is_ample = count.min(self.theirs.node(theirs).count) >= MANY;
            let cost = if is_usual || is_ample { 1 } else { CHOICE };
            let (same_below, either_below) = self.below(ours, theirs, depth.saturating_sub(cost));
            let same_here = self.bayes_factor(ours, theirs) + same_below;
            same += same_here;
            either += same_here.max(either_below)
                + (-(same_here - either_below).abs()).exp().ln_1p()
                - LN_2;
            if same - either < HOPELESS {
                break;
            }
        }
        (same, either)
    }

    fn bayes_factor(&mut self, our_node: u32, their_node: u32) -> f64 {
        let ours = self.ours.children(self.sample, our_node);
        let theirs = self.theirs.children(self.sample, their_node);
        let (marginal, mut sum, mut shared) = (self.marginal, 0.0, 0);
        for child in ours.clone().map(|child| self.ours.node(child)) {
            if let Some(other) = self.theirs.find(&theirs, child.symbol) {
                sum += marginal.pooling(child.symbol, child.count, self.theirs.node(other).count);
                shared += 1;
            }
        }
        let (a, b) = (self.ours.node(our_node).count, self.theirs.node(their_node).count);
        sum + marginal.pooling_totals((a, ours.len() as u32), (b, theirs.len() as u32), shared)
    }
}
