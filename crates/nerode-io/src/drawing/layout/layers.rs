//! Boxes and labels in layers, and where each arrow passes through each layer.
//!
//! graphlay ranks, orders and spaces them. As in Graphviz's `dot` (Gansner and others, 1993), a
//! label is a node in the middle of its arrow, so it has room of its own and cannot stray.

use graphlay::{
    BranchStyle, Edge, EdgeRoute, Effort, GraphBuilder, Layout, LayoutOptions, NodeId, PortSides,
    Size, Tuning,
};

use crate::drawing::labels::{Arrow, Scene};

/// How far a loop reaches out of its box, and the gap to its label.
pub(super) const LOOP_REACH: f64 = 20.0;
pub(super) const LOOP_GAP: f64 = 2.0;
/// Arrows keep this far from a box's corners.
pub(super) const CORNER: f64 = 11.0;
const WIDEST_FOR_ENDS: f64 = 110.0;
/// The steps of the simplex that spaces a large picture. Later ones cost much and move little.
const QUICK_PIVOTS: usize = 400;
/// The room for a move that has no arrow.
const JUMP: Size = Size::new(24.0, 24.0);

/// The place of a box or a label.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub layer: usize,
    pub x: f64,
    pub size: Size,
}

/// An arrow, seen from the upper of its boxes to the lower.
pub(super) struct Track {
    /// Indexes into [`Layers::boxes`], equal for a loop.
    pub upper: usize,
    pub lower: usize,
    pub points_up: bool,
    /// Where it is in each layer from the upper box's to the lower's. A loop has none.
    pub xs: Vec<f64>,
    pub label: Slot,
    pub width: f64,
    pub head: Size,
}

impl Track {
    /// Whether it meets a box's top, or else its bottom.
    pub fn ends_at(&self, owner: usize, on_top: bool) -> bool {
        self.upper != self.lower && owner == if on_top { self.lower } else { self.upper }
    }

    /// The room that it needs there.
    pub fn end_width(&self, on_top: bool) -> f64 {
        if self.points_up == on_top { self.width + 6.0 } else { self.head.width + 3.0 }
    }
}

pub(super) struct Layers {
    pub boxes: Vec<Slot>,
    /// By arrow.
    pub tracks: Vec<Track>,
    pub count: usize,
}

impl Layers {
    pub fn new(scene: &Scene, sideways: bool, careful: bool) -> Self {
        let turn = |size: Size| if sideways { Size::new(size.height, size.width) } else { size };
        let mut order = Order(vec![Vec::new(); scene.boxes.len()]);
        let mut tracks: Vec<_> =
            scene.arrows.iter().map(|arrow| order.track(arrow, turn(arrow.label_size()))).collect();
        let mut graph = GraphBuilder::new();
        for (index, state) in scene.boxes.iter().enumerate() {
            let size = turn(state.size());
            graph.add_box(Size::new(size.width.max(width_for_ends(&tracks, index)), size.height));
        }
        let labels: Vec<_> = (scene.arrows.iter().zip(&tracks))
            .map(|(arrow, track)| {
                let mut weights = weights(scene, arrow);
                weights.rotate_left(usize::from(track.points_up));
                join(&mut graph, (track.upper, track.lower), track.label.size, weights)
            })
            .collect();
        for &(source, target) in &scene.jumps {
            join(&mut graph, order.place(source, target), JUMP, [1.0; 2]);
        }
        let layout = graphlay::layout(&graph.build(), &options(careful));
        let layout = layout.expect("a few hundred boxes of positive size");

        let boxes: Vec<_> = (0..scene.boxes.len()).map(|node| slot(&layout, node)).collect();
        let count = boxes.iter().map(|slot| slot.layer + 1).max().unwrap_or(0);
        let mut depths = vec![0.0; count];
        for (node, placement) in layout.nodes.iter().enumerate() {
            depths[slot(&layout, node).layer] = placement.center.y;
        }
        let mut routes = layout.edges.iter();
        let mut next_route = || routes.next().expect("a route for each edge");
        for (track, label) in tracks.iter_mut().zip(labels) {
            let (upper, lower) = (boxes[track.upper], boxes[track.lower]);
            let Some(node) = label else {
                track.label = loop_label(next_route(), upper, track.label.size);
                continue;
            };
            track.label = slot(&layout, node.index());
            for (top, bottom) in [(upper, track.label), (track.label, lower)] {
                track.xs.push(top.x);
                track.xs.extend(passes(next_route(), &depths[top.layer + 1..bottom.layer]));
            }
            track.xs.push(lower.x);
        }
        Self { boxes, tracks, count }
    }

    /// The arrows between `layer` and the next, each with where it leaves and where it arrives.
    pub fn passing(&self, layer: usize) -> impl Iterator<Item = (usize, f64, f64)> {
        self.tracks.iter().enumerate().filter_map(move |(index, track)| {
            let at = layer.checked_sub(self.boxes[track.upper].layer)?;
            Some((index, *track.xs.get(at)?, *track.xs.get(at + 1)?))
        })
    }

    /// The middle and half the width of what an arrow takes up in a layer, its ends aside.
    pub fn extent(&self, index: usize, layer: usize) -> Option<(f64, f64)> {
        let track = &self.tracks[index];
        if layer == track.label.layer {
            return Some((track.label.x, track.label.size.width / 2.0));
        }
        let at = layer.checked_sub(self.boxes[track.upper].layer).filter(|&at| at > 0)?;
        (at + 1 < track.xs.len()).then(|| (track.xs[at], track.width / 2.0 + 1.0))
    }

    /// The longest head on a box's top or bottom. Its other arrows run straight that far too.
    pub fn heads(&self, owner: usize, on_top: bool) -> f64 {
        let arrives = |track: &&Track| track.ends_at(owner, on_top) && track.points_up != on_top;
        self.tracks.iter().filter(arrives).map(|track| track.head.height).fold(0.0, f64::max)
    }

    pub fn crossings(&self) -> usize {
        let below = |layer| {
            let passing: Vec<_> = self.passing(layer).collect();
            let crossed =
                |a: &(usize, f64, f64)| passing.iter().filter(|b| a.1 < b.1 && a.2 > b.2).count();
            passing.iter().map(crossed).sum::<usize>()
        };
        (0..self.count).map(below).sum()
    }
}

fn options(careful: bool) -> LayoutOptions {
    let mut options = LayoutOptions::process_map();
    options.effort = Effort::Fast;
    (options.spacing.node_gap, options.spacing.dummy_gap) = (16.0, 14.0);
    (options.self_loops.size, options.self_loops.label_gap) = (LOOP_REACH, LOOP_GAP);
    // Its routes only tell us where an arrow passes each layer, so they are left unpolished.
    options.routing.port_sides = PortSides::FacingOnly;
    let Tuning { routing, labels, order, coords, .. } = &mut options.tuning;
    (routing.step_flatten, routing.overlap_repair_rounds, labels.rounds) = (0.0, 0, 0);
    // These passes each place the whole graph again, to do what `straighten` does at once.
    (order.chain_lane_rounds, coords.pullin_rounds, coords.flatten_room) = (0, 0, 0);
    if !careful {
        (order.balance_rounds, coords.simplex_face_rounds) = (0, 0);
        coords.simplex_max_pivots = QUICK_PIVOTS;
        options.coords.branch_style = BranchStyle::Free;
    }
    options
}

/// By box: those that must lie below it. An arrow points up only if earlier ones lead down.
struct Order(Vec<Vec<usize>>);

impl Order {
    /// An arrow's track, with nothing placed yet.
    fn track(&mut self, arrow: &Arrow, label: Size) -> Track {
        let (upper, lower) = self.place(arrow.source, arrow.target);
        Track {
            upper,
            lower,
            points_up: upper != arrow.source,
            xs: Vec::new(),
            label: Slot { layer: 0, x: 0.0, size: label },
            width: arrow.width(),
            head: arrow.head(),
        }
    }

    /// The upper of two boxes, and the lower.
    fn place(&mut self, source: usize, target: usize) -> (usize, usize) {
        let mut below_target = vec![false; self.0.len()];
        let mut waiting = vec![target];
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut below_target[node], true) {
                waiting.extend(&self.0[node]);
            }
        }
        let (upper, lower) =
            if target == 0 || below_target[source] { (target, source) } else { (source, target) };
        self.0[upper].push(lower);
        (upper, lower)
    }
}

/// How wide a box must be for the heads on its top or bottom to stay apart. A fan may bunch.
fn width_for_ends(tracks: &[Track], owner: usize) -> f64 {
    let side = |on_top: bool| {
        let ends = tracks.iter().filter(|track| track.ends_at(owner, on_top));
        let has_head = ends.clone().any(|track| track.points_up != on_top);
        if has_head { ends.map(|track| track.end_width(on_top)).sum() } else { 0.0 }
    };
    f64::max(side(true), side(false)).min(WIDEST_FOR_ENDS).round() + CORNER
}

/// Of an arrow's halves before its label and after it. The label keeps to the heavier: near the
/// box that it speaks of, but in a fan, over the box that only its arrow leads to.
fn weights(scene: &Scene, arrow: &Arrow) -> [f64; 2] {
    let weight = 1.0 + 20.0 * arrow.traffic.unwrap_or(0.0);
    let enters = |other: &&Arrow| other.target == arrow.target && other.source != other.target;
    let bias = if scene.arrows.iter().filter(enters).count() == 1 { 0.8 } else { 1.2 };
    [bias * weight, weight]
}

/// Adds two edges with a label's node between them, or one edge for a loop.
fn join(
    graph: &mut GraphBuilder,
    ends: (usize, usize),
    label: Size,
    weights: [f64; 2],
) -> Option<NodeId> {
    let (upper, lower) = (NodeId(ends.0 as u32), NodeId(ends.1 as u32));
    if upper == lower {
        graph.add_edge(Edge { label_size: Some(label), ..Edge::new(upper, lower) });
        return None;
    }
    let label = graph.add_box(label);
    graph.add_edge(Edge { weight: weights[0], ..Edge::new(upper, label) });
    graph.add_edge(Edge { weight: weights[1], ..Edge::new(label, lower) });
    Some(label)
}

fn slot(layout: &Layout, node: usize) -> Slot {
    let placement = &layout.nodes[node];
    Slot {
        layer: placement.rank.unwrap_or(0) as usize,
        x: placement.center.x,
        size: placement.size,
    }
}

/// Where a route that runs downwards is at each of some depths.
fn passes(route: &EdgeRoute, depths: &[f64]) -> impl Iterator<Item = f64> {
    depths
        .iter()
        .filter_map(|&y| route.points.iter().find(|point| point.y >= y).or(route.points.last()))
        .map(|point| point.x)
}

/// Beyond the loop, on the side where graphlay left room for both.
fn loop_label(route: &EdgeRoute, owner: Slot, size: Size) -> Slot {
    let side = route.points.first().map_or(1.0, |point| (point.x - owner.x).signum());
    let x = owner.x + side * (owner.size.width / 2.0 + LOOP_REACH + LOOP_GAP + size.width / 2.0);
    Slot { layer: owner.layer, x, size }
}
