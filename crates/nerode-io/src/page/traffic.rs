//! The sections on a probabilistic automaton: where history matters, paths and ends.

use nerode::StateId;
use nerode::explain::contrasts::{Contrast, contrasts};
use nerode::explain::figures::{commonest, endings};
use nerode::explain::flow::share;
use nerode::explain::likeliest::likeliest;
use nerode::explain::words::{counted, percent};

use super::Subject;
use super::pieces::{Section, bar, event, events, remainder, state_button, trace_button};
use super::traces::Traces;
use crate::drawing::markup::{Escaped, put};

const CONTRASTS: usize = 6;
const PATHS: usize = 8;
const ENDINGS: usize = 6;

pub(super) fn sections(subject: &Subject<'_>, traces: &mut Traces<'_>) -> Vec<Section> {
    vec![history(subject), paths(subject, traces), ends(subject)]
}

fn history(subject: &Subject<'_>) -> Section {
    let found = contrasts(subject.flow);
    let cards: String =
        found.iter().take(CONTRASTS).map(|contrast| card(subject, contrast)).collect();
    let rest = remainder(found.len(), CONTRASTS, "Events with smaller effects");
    let lead = if found.is_empty() {
        "Nowhere much: in this model, what follows an event hardly depends on what came before it."
    } else {
        "The same event can lead to different futures, depending on what came before. A diagram with one box for each event shows only the average. These are the model’s rates, with the largest effects first."
    };
    let body = format!("<ol class=\"cards\">{cards}</ol>{rest}");
    Section { id: "history", heading: "Where history matters", lead: lead.into(), body }
}

fn card(subject: &Subject<'_>, contrast: &Contrast) -> String {
    let named = |symbol| event(subject.flow.alphabet().name(symbol));
    let question = match contrast.outcome {
        None => "does the sequence end?".into(),
        Some(outcome) if outcome == contrast.event => "does it happen again at once?".into(),
        Some(outcome) => format!("does {} come next?", named(outcome)),
    };
    let mut html =
        format!("<li><h3>After {}, how often {question}</h3><ul>", named(contrast.event));
    for situation in &contrast.situations {
        put!(
            html,
            "<li class=\"situation\"><span>If it {} {} <small>({})</small></span>{}</li>",
            if situation.step.source == StateId::START { "came at the" } else { "followed" },
            state_button(subject, situation.step.source, situation.step.target),
            counted(situation.step.count, "time"),
            bar(situation.rate, 1.0)
        );
    }
    put!(
        html,
        "<li class=\"situation average\"><span>On average</span>{}</li></ul></li>",
        bar(contrast.average, 1.0)
    );
    html
}

fn paths(subject: &Subject<'_>, traces: &mut Traces<'_>) -> Section {
    let (paths, alphabet) = match subject.data {
        Some(data) => commonest(data.corpus, PATHS),
        None => (likeliest(subject.flow, PATHS), subject.flow.alphabet().clone()),
    };
    let mut body = String::from("<ol class=\"rows\">");
    for (rank, path) in paths.iter().enumerate() {
        let names: Vec<&str> = path.symbols.iter().map(|&symbol| alphabet.name(symbol)).collect();
        let button = trace_button(traces.feature(&format!("Path {}", rank + 1), &names));
        put!(
            body,
            "<li>{}<div>{}</div>{button}</li>",
            bar(path.share, paths[0].share),
            events(&names)
        );
    }
    let together = percent(paths.iter().map(|path| path.share).sum());
    let basis =
        if subject.data.is_some() { "as counted in the data" } else { "as the model estimates" };
    let lead = format!("Together these make up {} of all sequences, {basis}.", Escaped(&together));
    Section { id: "paths", heading: "Commonest paths", lead, body: body + "</ol>" }
}

fn ends(subject: &Subject<'_>) -> Section {
    let (flow, states) = (subject.flow, endings(subject.flow));
    let sequences = states.iter().map(|&state| flow.ends(state)).sum();
    let mut body = String::from("<ol class=\"rows\">");
    for &state in states.iter().take(ENDINGS) {
        put!(
            body,
            "<li>{}<div>{}</div><small>{} of those that get here</small></li>",
            bar(share(flow.ends(state), sequences), share(flow.ends(states[0]), sequences)),
            state_button(subject, state, state),
            Escaped(&percent(share(flow.ends(state), flow.visits(state))))
        );
    }
    put!(body, "</ol>{}", remainder(states.len(), ENDINGS, "States with fewer ends"));
    let lead = "The share of all the model’s sequences that stop in each state.".into();
    Section { id: "ends", heading: "Where sequences end", lead, body }
}
