//! Where the boxes and arrows go.
//!
//! `layers` has graphlay put the boxes and labels in layers, `straighten` pulls the arrows taut,
//! `columns` folds a long run of layers, and `curves` draws the lines. All work from top to bottom;
//! a picture that reads from left to right is the same with its axes swapped. This file tries the
//! variants and keeps the clearest.

mod columns;
mod curves;
mod layers;
mod straighten;

use graphlay::{Point, Rect, Size};

use super::labels::Scene;
use columns::Columns;
use layers::{Layers, Slot};

/// The room that a picture has on a laptop's screen.
const FRAME: Size = Size::new(1000.0, 664.0);
/// Larger pictures fit no screen, so they are laid out once, and quickly.
const CAREFUL_ARROWS: usize = 50;
/// A picture that is smaller than this on a screen will be scrolled anyway.
const LEAST_SCALE: f64 = 0.45;
const MOST_COLUMNS: usize = 4;
/// The room for an arrow to swerve in: tight, and easier on the eye where it still fits.
const SWERVE_ROOM: [f64; 3] = [1.9, 3.0, 4.5];
const MARGIN: f64 = 14.0;

/// An arrow's way: cubic Bézier curves from `curve[0]`, then the head, as far as `tip`.
pub(super) struct Route {
    pub curve: Vec<Point>,
    pub tip: Point,
    pub label: Point,
}

pub(super) struct Placed {
    pub boxes: Vec<Rect>,
    pub routes: Vec<Route>,
    /// Everything drawn, with a margin.
    pub bounds: Rect,
    crossings: usize,
    /// How often an arrow has to go round to the next column.
    folded: usize,
}

impl Placed {
    /// The scale at which it fits a laptop's screen, at most 1.
    pub fn scale(&self) -> f64 {
        (FRAME.width / self.bounds.width()).min(FRAME.height / self.bounds.height()).min(1.0)
    }

    pub fn is_tangled(&self) -> bool {
        self.crossings > 2 + self.routes.len() / 4
    }

    fn merit(&self) -> f64 {
        let folding = if self.folded > 0 { 0.1 + 0.02 * self.folded as f64 } else { 0.0 };
        self.scale().max(LEAST_SCALE) - 0.01 * self.crossings as f64 - folding
    }
}

pub(super) fn place(scene: &Scene) -> Placed {
    let careful = scene.arrows.len() <= CAREFUL_ARROWS;
    let rooms = if careful { &SWERVE_ROOM[..] } else { &SWERVE_ROOM[..1] };
    let variants = |sideways: bool, most_columns: usize| {
        let mut layers = Layers::new(scene, sideways, careful);
        straighten::straighten(&mut layers);
        let shapes =
            (1..=most_columns).flat_map(|count| rooms.iter().map(move |&room| (count, room)));
        let columns = shapes.filter_map(|(count, room)| Columns::new(&layers, count, room));
        let crossings = layers.crossings();
        columns
            .map(|columns| finish(scene, &layers, &columns, sideways, crossings))
            .collect::<Vec<_>>()
    };
    let (upright, sideways) = match careful {
        true => rayon::join(|| variants(false, MOST_COLUMNS), || variants(true, 1)),
        false => (variants(false, 1), Vec::new()),
    };
    // Of equals the last wins: a wide picture suits a screen, a notebook and a README.
    let best = upright.into_iter().chain(sideways).max_by(|a, b| a.merit().total_cmp(&b.merit()));
    best.expect("one column is always possible")
}

fn finish(
    scene: &Scene,
    layers: &Layers,
    columns: &Columns,
    sideways: bool,
    crossings: usize,
) -> Placed {
    let turn = |point: Point| if sideways { Point::new(point.y, point.x) } else { point };
    let area = |slot: &Slot| {
        let Rect { min, max } = Rect::from_center(columns.centre(slot), slot.size);
        Rect { min: turn(min), max: turn(max) }
    };
    let boxes: Vec<_> = layers.boxes.iter().map(area).collect();
    let route = |Route { curve, tip, label }| Route {
        curve: curve.into_iter().map(turn).collect(),
        tip: turn(tip),
        label: turn(label),
    };
    let routes: Vec<_> = curves::routes(layers, columns).into_iter().map(route).collect();

    let labels = routes.iter().zip(&scene.arrows).map(|(route, arrow)| {
        let label = Rect::from_center(route.label, arrow.label_size());
        route.curve.iter().fold(label, |all, &point| all.extend(point))
    });
    let all =
        boxes.iter().copied().chain(labels).reduce(Rect::union).expect("the start is always drawn");
    let padded = Size::new(all.width() + 2.0 * MARGIN, all.height() + 2.0 * MARGIN);
    let bounds = Rect::from_center(all.center(), padded);
    Placed { boxes, routes, bounds, crossings, folded: columns.folded() }
}
