//! A model as an SVG picture.
//!
//! `links` merges steps into arrows and ranks them, `labels` words the boxes and the arrows,
//! `layout` places them and `paint` writes the markup. A picture has no ids, style sheet, script or
//! background, so any number can share a page, light or dark.

mod labels;
mod layout;
mod links;
pub(crate) mod markup;
mod measure;
mod paint;

use std::sync::OnceLock;

use nerode::explain::flow::{Flow, share};
use nerode::explain::groups::{GROUPS, Groups};
use nerode::explain::names::{StateName, names};
use nerode::explain::words::{count, counted, percent};
use nerode::{Automaton, StateId};

use labels::Scene;
use layout::Placed;
use links::{Links, Part};

/// The most arrows in one picture. Beyond this nobody can read it, and layout takes seconds.
pub const MAX_ARROWS: usize = 400;
/// The numbers of arrows at which a model is drawn: its levels of detail.
const LEVELS: [usize; 13] = [6, 9, 12, 16, 20, 24, 29, 35, 42, 52, 80, 125, 200];
/// A picture does not open with more arrows than this.
const OPENING_ARROWS: usize = 42;
/// A picture does not open with more detail than it takes to show this share of the events,
const OPENING_COVERAGE: f64 = 0.95;
/// unless the whole model has no more arrows than this.
const SMALL_MODEL: usize = 20;
/// The least scale at which text is still easy to read.
const LEGIBLE_SCALE: f64 = 0.78;
/// If no legible picture of states carries this share of the events, the states are grouped.
const LEAST_COVERAGE: f64 = 0.5;
/// Nearly all groups lead to each other, so their picture stops at this share.
const OUTLINE_COVERAGE: f64 = 2.0 / 3.0;

/// Draws either kind of model as one `<svg>` element, which is also a whole SVG file.
///
/// It has the busiest `arrows`, up to [`MAX_ARROWS`], or by default as many as are easy to read. If
/// those would carry little of the traffic, the states are drawn in groups. The caption says which.
///
/// ```
/// use nerode::learn::pdfa::learn;
///
/// let visits = std::iter::repeat_n(["home", "cart", "pay"], 50).collect();
/// let model = learn(&visits, &Default::default(), nerode::Progress::NONE)?;
/// let picture = nerode_io::drawing::svg(&model.into(), None);
/// assert!(picture.starts_with("<svg") && picture.contains(">cart<"));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn svg(automaton: &Automaton, arrows: Option<usize>) -> String {
    let flow = Flow::new(automaton);
    let atlas = Atlas::new(&flow);
    if let Some(arrows) = arrows {
        return paint::captioned(&atlas.picture(arrows.min(MAX_ARROWS), &[]));
    }
    let levels = atlas.levels(OPENING_ARROWS);
    paint::captioned(&levels.pictures[levels.opening])
}

/// What all pictures of one model share.
pub(crate) struct Atlas<'a> {
    flow: &'a Flow<'a>,
    pub(crate) names: Vec<StateName>,
    links: Links,
    /// If the flow's states are groups: how many of the model's each holds.
    members: Option<Vec<u64>>,
}

/// Pictures with ever more detail.
pub(crate) struct Levels {
    pub(crate) pictures: Vec<Picture>,
    /// The one to show first.
    pub(crate) opening: usize,
    /// If the first picture is one of groups: by state, its group. Otherwise empty.
    pub(crate) groups: Vec<StateId>,
}

/// A part of a model. It is laid out when that is first needed, which takes most of the time.
pub(crate) struct Picture {
    scene: Scene,
    placed: OnceLock<Placed>,
    /// How much of the model it shows, in a sentence.
    pub(crate) caption: String,
    /// The share of the events on its arrows, if the model has counts.
    coverage: Option<f64>,
    whole: bool,
    /// Whether it is one of the levels that a picture may open with.
    may_open: bool,
}

impl<'a> Atlas<'a> {
    pub(crate) fn new(flow: &'a Flow<'a>) -> Self {
        Self { flow, names: names(flow), links: Links::new(flow, MAX_ARROWS), members: None }
    }

    /// The levels of detail, up to `most` arrows.
    pub(crate) fn levels(&self, most: usize) -> Levels {
        let mut pictures = self.pictures(most);
        // A long path is better shown by its beginning: groups would scramble its order.
        let may_group = self.flow.states().len() > 2 * GROUPS && !self.links.is_a_path();
        let is_glimpse = |picture: &Picture| {
            may_group && picture.coverage.is_some_and(|coverage| coverage < LEAST_COVERAGE)
        };
        let openers = pictures.iter().take_while(|picture| picture.may_open);
        if !openers.clone().all(is_glimpse) {
            let opening = opening(&pictures, OPENING_COVERAGE);
            if !is_glimpse(&pictures[opening]) {
                return Levels { pictures, opening, groups: Vec::new() };
            }
        }
        // Beside the outline, a few states would show nothing more.
        let few =
            openers.skip(1).filter(|picture| picture.scene.arrows.len() <= SMALL_MODEL).count();
        let groups = Groups::new(self.flow);
        pictures.splice(..few, [outline(&groups)]);
        Levels { pictures, opening: 0, groups: groups.of_state }
    }

    fn pictures(&self, most: usize) -> Vec<Picture> {
        let (least, all) = (self.links.least(), self.links.len());
        let level = |arrows: usize| if all <= reach(arrows) { all } else { arrows.max(least) };
        let mut sizes: Vec<_> = LEVELS.into_iter().filter(|&n| n <= most).map(level).collect();
        sizes.dedup();
        sizes.into_iter().map(|arrows| self.picture(arrows, &[])).collect()
    }

    /// The busiest `arrows`, and any more that it takes to follow `path` from state to state.
    pub(crate) fn picture(&self, arrows: usize, path: &[StateId]) -> Picture {
        let part = self.links.part(self.flow, arrows, path);
        let whole =
            part.links.len() == self.links.len() && part.states.len() == self.flow.states().len();
        let shown = part.links.iter().map(|link| link.count).sum();
        let coverage = self.flow.is_counted().then(|| share(shown, self.links.traffic()));
        Picture {
            scene: Scene::new(self.flow, &self.names, self.members.as_deref(), &part),
            placed: OnceLock::new(),
            caption: self.caption(&part, whole, coverage),
            coverage,
            whole,
            may_open: arrows <= reach(OPENING_ARROWS),
        }
    }

    fn caption(&self, part: &Part<'_>, whole: bool, coverage: Option<f64>) -> String {
        let states = counted(self.flow.states().len() as u64, "state");
        let arrows = counted(self.links.len() as u64, "arrow");
        let (shown_states, shown_arrows) = (part.states.len() as u64, part.links.len() as u64);
        let amount =
            format!("{} of {states} and {} of {arrows}", count(shown_states), count(shown_arrows));
        match (&self.members, coverage.map(percent)) {
            (Some(members), Some(coverage)) => {
                let (states, groups) =
                    (counted(members.iter().sum(), "state"), counted(shown_states, "group"));
                format!("An outline: {states} in {groups}. It shows {coverage} of all events.")
            }
            _ if whole => format!("The whole model: {states} and {arrows}."),
            (_, Some(coverage)) => format!("{amount}, which carry {coverage} of all events."),
            (_, None) => format!("{amount}, from the start outwards."),
        }
    }
}

impl Picture {
    fn placed(&self) -> &Placed {
        self.placed.get_or_init(|| layout::place(&self.scene))
    }

    /// The picture alone, for a page that has its own caption and legend.
    pub(crate) fn bare(&self) -> String {
        paint::bare(self)
    }

    /// Whether one of its boxes is `state`.
    pub(crate) fn shows(&self, state: StateId) -> bool {
        self.scene.boxes.iter().any(|shown| shown.id == state && !shown.is_group)
    }

    /// How to read it, in short sentences.
    pub(crate) fn legend(&self) -> &[&'static str] {
        &self.scene.legend
    }
}

/// All the groups, with the busiest arrows between them.
fn outline(groups: &Groups<'_>) -> Picture {
    let mut members = vec![0; groups.names.len()];
    groups.of_state.iter().for_each(|group| members[group.index()] += 1);
    let name = |name: &String| StateName { context: String::new(), latest: name.clone() };
    let atlas = Atlas {
        flow: &groups.flow,
        names: groups.names.iter().map(name).collect(),
        links: Links::spanning(&groups.flow, MAX_ARROWS),
        members: Some(members),
    };
    let mut pictures = atlas.pictures(OPENING_ARROWS);
    pictures.swap_remove(opening(&pictures, OUTLINE_COVERAGE))
}

/// A level gives way to the whole model if that has no more arrows than this.
fn reach(level: usize) -> usize {
    if level == LEVELS[LEVELS.len() - 1] { level * 3 / 2 } else { level * 11 / 10 }
}

/// Which of some pictures to show first: the most detailed that is still easy to read, or the
/// first to cover `enough` of the events.
fn opening(levels: &[Picture], enough: f64) -> usize {
    let legible = |level: &Picture| {
        // Where even the least detail does not fit a screen, more is welcome if it costs little room.
        let fits = |scale: f64| scale >= LEGIBLE_SCALE || scale >= 0.9 * levels[0].placed().scale();
        level.may_open && !level.placed().is_tangled() && fits(level.placed().scale())
    };
    let small = |level: &Picture| {
        level.whole
            && (level.scene.arrows.len() <= SMALL_MODEL
                || level.coverage.is_none() && legible(level))
    };
    let enough = |level: &Picture| level.coverage >= Some(enough) && legible(level);
    (levels.iter().position(small))
        .or_else(|| levels.iter().position(enough))
        .or_else(|| levels.iter().rposition(legible))
        .unwrap_or(0)
}
