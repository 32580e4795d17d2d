//! The graph with its controls, and every picture that the script may switch to.

use nerode::StateId;
use rayon::prelude::*;

use super::Subject;
use super::traces::Traces;
use crate::drawing::markup::Escaped;
use crate::drawing::{Levels, Picture};

/// The busiest arrows that a featured trace's own picture has, for orientation.
const BACKDROP_ARROWS: usize = 6;

const ADVICE: &str = "<p class=\"faint\">This model is too large to draw whole, so it opens in outline. Raise the detail to see its busiest states. For a model that fits a page, learn again with <code>--max-states 20</code>.</p>";

pub(super) fn section(subject: &Subject<'_>, levels: &Levels, traces: &Traces<'_>) -> String {
    let Levels { pictures, opening, groups } = levels;
    let first = &pictures[*opening];
    let is_hidden = |path: &&Vec<StateId>| !path.iter().all(|&state| first.shows(state));
    let extra = |path: &Vec<StateId>| subject.atlas.picture(BACKDROP_ARROWS, path);
    let extras: Vec<Picture> = traces.featured.iter().filter(is_hidden).map(extra).collect();
    let template = |picture: &Picture| {
        let (caption, legend) = (Escaped(&picture.caption), legend(picture));
        format!("<template>{}<p>{caption}</p><ul>{legend}</ul></template>\n", picture.bare())
    };
    let templates: String =
        pictures.par_iter().chain(&extras).with_max_len(1).map(template).collect();
    format!(
        include_str!("assets/explorer.html"),
        last = pictures.len() - 1,
        opening = opening,
        picture = first.bare(),
        caption = Escaped(&first.caption),
        legend = legend(first),
        advice = if groups.is_empty() { "" } else { ADVICE },
    ) + &templates
}

fn legend(picture: &Picture) -> String {
    picture.legend().iter().map(|sentence| format!("<li>{sentence}</li>")).collect()
}
