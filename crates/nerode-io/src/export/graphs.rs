//! Graphs for other programs to draw: Graphviz's DOT and Mermaid.

use nerode::StateId;
use nerode::explain::flow::{Flow, Step, share};
use nerode::explain::names::names;
use nerode::explain::words::{count, percent};

use super::reached;
use crate::drawing::markup::visible;

/// Mermaid's default `maxEdges` and `maxTextSize`.
const MERMAID_LIMITS: (usize, usize) = (500, 50_000);

/// A DFA follows the layout that AALpy reads: a statement a line, an edge for each symbol, and an
/// arrow from `__start0`.
pub fn dot(flow: &Flow<'_>) -> String {
    let mut out = String::from("digraph nerode {\nrankdir=LR;\n");
    let states = reached(flow);
    if flow.is_counted() {
        put!(out, "node [shape=box, style=rounded];");
        let names = names(flow);
        for &state in &states {
            let name = dot_text(&names[state.index()].to_string());
            match ending(flow, state) {
                Some(ending) => put!(out, r#"s{state} [label="{name}\n{ending}", peripheries=2];"#),
                None => put!(out, r#"s{state} [label="{name}"];"#),
            }
        }
    } else {
        for &state in &states {
            let shape = if flow.ends(state) > 0 { "doublecircle" } else { "circle" };
            put!(out, r#"s{state} [label="s{state}", shape={shape}];"#);
        }
    }
    let busiest = flow.all_steps().iter().map(|step| step.count).max().unwrap_or(1);
    for step in states.iter().flat_map(|&state| flow.steps(state)) {
        let style = if flow.is_counted() {
            format!(", penwidth={:.2}", 0.5 + 4.0 * (step.count as f64 / busiest as f64).sqrt())
        } else {
            if step.guessed { ", style=dashed" } else { "" }.into()
        };
        put!(
            out,
            r#"s{} -> s{} [label="{}"{style}];"#,
            step.source,
            step.target,
            caption(flow, step, dot_text)
        );
    }
    put!(out, "__start0 [label=\"\", shape=none];\n__start0 -> s0;\n}}");
    out
}

pub fn mermaid(flow: &Flow<'_>, notes: &mut Vec<String>) -> String {
    let mut out = String::from("flowchart LR\n");
    let (states, names) = (reached(flow), names(flow));
    let mut edges = 0;
    for &state in &states {
        let name = mermaid_text(&names[state.index()].to_string());
        match ending(flow, state) {
            Some(ending) => put!(out, r#"  s{state}(["{name}<br>{ending}"])"#),
            None => put!(out, r#"  s{state}["{name}"]"#),
        }
    }
    for &state in &states {
        let mut steps: Vec<&Step> = flow.steps(state).iter().collect();
        steps.sort_by_key(|step| (step.target, step.guessed));
        for parallel in steps.chunk_by(|a, b| (a.target, a.guessed) == (b.target, b.guessed)) {
            let captions: Vec<String> =
                parallel.iter().map(|step| caption(flow, step, mermaid_text)).collect();
            let label = captions.join(if flow.is_counted() { "<br>" } else { ", " });
            let arrow = if parallel[0].guessed { "-.->" } else { "-->" };
            put!(out, r#"  s{state} {arrow}|"{label}"| s{}"#, parallel[0].target);
            edges += 1;
        }
    }
    if edges > MERMAID_LIMITS.0 || out.len() > MERMAID_LIMITS.1 {
        notes.push(format!(
            "With {} edges in {} bytes, this is more than Mermaid draws unless its maxEdges and maxTextSize are raised. Export svg, or learn with --max-states.",
            count(edges as u64),
            count(out.len() as u64),
        ));
    }
    out
}

fn caption(flow: &Flow<'_>, step: &Step, escape: fn(&str) -> String) -> String {
    let event = escape(flow.alphabet().name(step.symbol));
    if flow.is_counted() {
        format!("{event} {}", figure(step.count, flow.visits(step.source)))
    } else {
        event
    }
}

/// What is written under a state in which sequences may end.
fn ending(flow: &Flow<'_>, state: StateId) -> Option<String> {
    let words = if flow.is_counted() {
        format!("ends {}", figure(flow.ends(state), flow.visits(state)))
    } else {
        "accepts".into()
    };
    (flow.ends(state) > 0).then_some(words)
}

/// A percentage without the angle brackets that Mermaid would take for HTML.
fn figure(part: u64, whole: u64) -> String {
    percent(share(part, whole)).replace('<', "≤").replace('>', "≥")
}

/// Graphviz reads backslash escapes and HTML entities in a label. A quote is written as an entity
/// because AALpy ends a label at any quote.
fn dot_text(text: &str) -> String {
    let text = visible(text).replace('\\', r"\\");
    let text = if text.contains(';') { text.replace('&', "&amp;") } else { text };
    text.replace('"', "&quot;")
}

/// Mermaid reads HTML, Markdown, formulas and directives in a label, but none of them in entities.
fn mermaid_text(text: &str) -> String {
    let text = if text.trim().is_empty() { format!("{text:?}") } else { visible(text) };
    let mut escaped = String::new();
    for character in text.chars() {
        // Mermaid itself uses ﬂ and ¶ to mark entities while it parses.
        if (character.is_ascii_punctuation() && character != ',') || "ﬂ¶".contains(character) {
            escaped += &format!("#{};", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
