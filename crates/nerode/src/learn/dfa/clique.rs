//! A lower bound on any fitting DFA's size: prefixes of which no two can share a state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Graph, NodeId, ROOT};
use super::probe::{Probe, Rivals, Surprise};
use super::sample::Sample;
use crate::{Dfa, StateId};

/// The steps allowed, besides one for each node of the tree.
const WORK: u64 = 2_000_000;
/// The prefixes looked at for each state.
const TRIES_PER_STATE: usize = 50;

/// Live prefixes that conflict in pairs, the empty one first. It is found greedily, heaviest
/// prefix first. Prefixes that `dfa` takes to one state fit together, so one for each is enough.
pub(super) fn find(
    sample: &Sample<'_>,
    tree: &Graph,
    surprise: &Surprise,
    dfa: &Dfa,
) -> Vec<NodeId> {
    let mut probe = Probe::new(sample, tree, surprise);
    let (mut members, mut clique) = (Rivals::default(), Vec::new());
    let mut represented = vec![false; dfa.states().len()];
    let mut queue = BinaryHeap::from([(0, Reverse(0), ROOT, StateId::START)]);
    let mut arrivals = 0;
    for _ in 0..TRIES_PER_STATE * represented.len() {
        let Some((_, _, node, state)) = queue.pop() else { break };
        if clique.len() == represented.len() || probe.work > WORK + tree.len() as u64 {
            break;
        }
        let label = tree[node].label;
        let mut conflicts = |member| !probe.fits(member, node);
        if !represented[state.index()] && members.of(label).all(&mut conflicts) {
            represented[state.index()] = true;
            members.add(node, label);
            clique.push(node);
        }
        for link in tree.links(node).iter().filter(|link| tree[link.target].live) {
            let next = dfa.step(state, link.symbol).expect("the automaton fits the tree");
            arrivals += 1;
            queue.push((tree[link.target].weight, Reverse(arrivals), link.target, next));
        }
    }
    clique
}
