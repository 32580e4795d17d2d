//! A laid-out picture as SVG markup.
//!
//! Colours are attributes that suit a light and a dark page alike: text sits on its own fill, and
//! lines are of middle brightness. The report restyles them by class.

use graphlay::{Point, Rect, Size};
use nerode::StateId;

use super::Picture;
use super::labels::{Arrow, Role, StateBox, Text};
use super::layout::Route;
use super::markup::{Escaped, put};
use super::measure::Font;

const LINE: &str = "#4c84c9";
const INK: &str = "#16202e";
const FAINT_INK: &str = "#525e70";
const PAPER: &str = "#f3f7fd";
const END_LINE: &str = "#d9822b";
const END_INK: &str = "#96480a";
const END_PAPER: &str = "#fff3e2";
const START_PAPER: &str = "#2b62a8";
const CAPTION_INK: &str = "#737d8a";
const CAPTION: Font = Font { size: 12.0, bold: false };
const CAPTION_WIDTH: f64 = 440.0;

pub(super) fn bare(picture: &Picture) -> String {
    let mut svg = open(picture.placed().bounds, r#"role="group""#, picture);
    graph(&mut svg, picture);
    svg + "</svg>"
}

/// The picture above its caption and legend, shrinking to fit a narrow page.
pub(super) fn captioned(picture: &Picture) -> String {
    let mut bounds = picture.placed().bounds;
    let spare = (CAPTION_WIDTH - bounds.width()).max(0.0) / 2.0;
    (bounds.min.x, bounds.max.x) = (bounds.min.x - spare, bounds.max.x + spare);
    let mut lines = vec![picture.caption.clone()];
    for sentence in picture.legend() {
        match lines[1..].last_mut() {
            Some(line) if CAPTION.width(line) + CAPTION.width(sentence) + 40.0 < bounds.width() => {
                put!(*line, " {sentence}");
            }
            _ => lines.push((*sentence).to_owned()),
        }
    }
    let (centre, top, leading) = (bounds.center().x, bounds.max.y, CAPTION.size + 5.0);
    bounds.max.y += leading * (lines.len() as f64 + 0.7);
    let mut svg = open(bounds, r#"role="img" style="max-width:100%;height:auto""#, picture);
    graph(&mut svg, picture);
    put!(svg, r#"<g fill="{CAPTION_INK}" font-size="{}">"#, CAPTION.size);
    for (index, line) in lines.iter().enumerate() {
        let y = top + leading * (index + 1) as f64;
        put!(svg, r#"<text x="{centre:.0}" y="{y:.0}">{}</text>"#, Escaped(line));
    }
    svg + "</g></svg>\n"
}

fn open(bounds: Rect, attributes: &str, picture: &Picture) -> String {
    let (Point { x, y }, width, height) = (bounds.min, bounds.width(), bounds.height());
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x:.0} {y:.0} {width:.0} {height:.0}" width="{width:.0}" height="{height:.0}" {attributes} aria-label="State machine. {}" font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" text-anchor="middle">"#,
        Escaped(&picture.caption)
    )
}

fn graph(svg: &mut String, picture: &Picture) {
    let (scene, layout) = (&picture.scene, picture.placed());
    let ends = |arrow: &Arrow| {
        let (source, target) = (scene.boxes[arrow.source].id, scene.boxes[arrow.target].id);
        format!(r#"data-from="{source}" data-to="{target}""#)
    };
    // Backwards, so that the busiest arrows lie on top.
    let arrows = || scene.arrows.iter().zip(&layout.routes).rev();
    for (arrow, route) in arrows() {
        line(svg, arrow, route, &ends(arrow));
    }
    for (arrow, route) in arrows() {
        put!(*svg, "\n<g class=\"nerode-label\" {}>", ends(arrow));
        put!(*svg, "<title>{}</title>", Escaped(&arrow.tooltip));
        rectangle(svg, route.label, arrow.label_size(), &format!(r#"rx="6" fill="{PAPER}""#));
        text(svg, &arrow.text, route.label, None);
        svg.push_str("</g>");
    }
    for (state, &area) in scene.boxes.iter().zip(&layout.boxes) {
        state_box(svg, state, area);
    }
    svg.push('\n');
}

fn line(svg: &mut String, arrow: &Arrow, route: &Route, ends: &str) {
    let (tip, neck, head) = (route.tip, route.curve[route.curve.len() - 1], arrow.head());
    // Half of the head's base, at right angles to its length.
    let flare = head.width / head.height / 2.0;
    let (dx, dy) = ((tip.y - neck.y) * flare, (neck.x - tip.x) * flare);
    let head = [tip, Point::new(neck.x + dx, neck.y + dy), Point::new(neck.x - dx, neck.y - dy)];
    let points: Vec<String> = route.curve.iter().copied().map(coordinates).collect();
    // The line reaches a little into the head, so that no seam shows.
    let seam = Point::new(0.1 * (tip.x - neck.x), 0.1 * (tip.y - neck.y));
    let path = format!("M{}C{}l{}", points[0], points[1..].join(" "), coordinates(seam));
    let opacity = arrow.traffic.map_or(1.0, |traffic| (0.6 + traffic).min(1.0));
    let dashes = if arrow.guessed { r#" stroke-dasharray="5 4""# } else { "" };
    put!(*svg, "\n<g class=\"nerode-arrow\" {ends} opacity=\"{opacity:.2}\">");
    put!(*svg, "<title>{}</title>", Escaped(&arrow.tooltip));
    let stroke = format!(r#"stroke="{LINE}" stroke-width="{:.1}"{dashes}"#, arrow.width());
    put!(*svg, r#"<path d="{path}" fill="none" {stroke}/>"#);
    put!(*svg, r#"<polygon points="{}" fill="{LINE}"/></g>"#, head.map(coordinates).join(" "));
}

fn state_box(svg: &mut String, state: &StateBox, area: Rect) {
    let (centre, size) = (area.center(), Size::new(area.width(), area.height()));
    let is_start = state.id == StateId::START;
    let (kind, fill, stroke) = match (is_start, state.is_final) {
        (true, false) => (" nerode-start", START_PAPER, START_PAPER),
        (true, true) => (" nerode-start nerode-final", START_PAPER, END_LINE),
        (false, true) => (" nerode-final", END_PAPER, END_LINE),
        (false, false) => ("", PAPER, LINE),
    };
    let key = if state.is_group { "group" } else { "state" };
    put!(*svg, "\n<g class=\"nerode-state{kind}\" data-{key}=\"{}\">", state.id);
    put!(*svg, "<title>{}</title>", Escaped(&state.tooltip));
    let outline = format!(r#"stroke="{stroke}" stroke-width="1.4""#);
    rectangle(svg, centre, size, &format!(r#"rx="9" fill="{fill}" {outline}"#));
    if state.is_final {
        let inner = Size::new(size.width - 6.0, size.height - 6.0);
        rectangle(svg, centre, inner, &format!(r#"rx="6" fill="none" {outline}"#));
    }
    text(svg, &state.text, centre, is_start.then_some("#fff"));
    if state.has_more {
        let (x, y) = (centre.x + size.width / 2.0 - 2.0, centre.y + size.height / 2.0 - 2.0);
        put!(*svg, r#"<circle cx="{x:.1}" cy="{y:.1}" r="6" fill="{CAPTION_INK}"/>"#);
        put!(
            *svg,
            r#"<path d="M{x:.1},{y:.1}m-3,0h6m-3,-3v6" stroke="{PAPER}" stroke-width="1.4"/>"#
        );
    }
    svg.push_str("</g>");
}

fn rectangle(svg: &mut String, centre: Point, size: Size, attributes: &str) {
    let (Point { x, y }, Size { width, height }) = (Rect::from_center(centre, size).min, size);
    put!(
        *svg,
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.0}" height="{height:.0}" {attributes}/>"#
    );
}

fn text(svg: &mut String, text: &Text, centre: Point, ink: Option<&str>) {
    let (x, mut top) = (centre.x, centre.y - text.size().height / 2.0);
    for (role, line) in &text.0 {
        let font = role.font();
        let (class, usual_ink) = match role {
            Role::Latest | Role::Event => ("name", INK),
            Role::Context | Role::Share => ("faint", FAINT_INK),
            Role::Ends => ("ends", END_INK),
        };
        let y = top + font.line_height() / 2.0 + 0.35 * font.size;
        put!(
            *svg,
            r#"<text class="nerode-{class}" x="{x:.1}" y="{y:.1}" font-size="{}"{} fill="{}">{}</text>"#,
            font.size,
            if font.bold { r#" font-weight="bold""# } else { "" },
            ink.unwrap_or(usual_ink),
            Escaped(line)
        );
        top += font.line_height();
    }
}

fn coordinates(point: Point) -> String {
    format!("{:.1},{:.1}", point.x, point.y)
}
