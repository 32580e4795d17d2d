//! The top of the page, in plain words, and its foot.

use nerode::explain::words::{count, counted, percent};
use nerode::learn::pdfa::Fit;
use nerode::{Automaton, Dfa, Pdfa};

use super::Subject;
use super::pieces::{Section, isolated};
use crate::drawing::markup::{Escaped, put};

/// A difference in fit below this share is none.
const NOTABLE_GAIN: f64 = 0.005;

pub(super) fn header(
    subject: &Subject<'_>,
    title: &str,
    flagged: u64,
    sections: &[Section],
) -> String {
    let (mut words, mut tiles) = match subject.automaton {
        Automaton::Pdfa(pdfa) => about_pdfa(pdfa),
        Automaton::Dfa(dfa) => about_dfa(dfa),
    };
    if let Some(data) = subject.data {
        let source =
            if data.source.is_empty() { "the data given".into() } else { isolated(&data.source) };
        if !subject.has_training_data {
            let checked = counted(data.corpus.len() as u64, "sequence");
            put!(words, " It is set against {source}, with {checked}.");
            // Under the data's name, a count of the training sequences would pass for the data's.
            tiles.retain(|tile| tile.0 != "sequences");
            tiles.insert(0, (format!("flagged<br>of {checked}"), count(flagged)));
        } else if !data.source.is_empty() && title != data.source {
            put!(words, " The data was read from {source}.");
        }
    }
    let mut html = format!("<header><div><h1>{}</h1><p>{words}</p></div><dl>", isolated(title));
    for (term, value) in tiles {
        put!(html, "<div><dt>{term}</dt><dd>{value}</dd></div>");
    }
    html.push_str("</dl><nav aria-label=\"Contents\">");
    for Section { id, heading, .. } in sections {
        put!(html, "<a href=\"#{id}\">{heading}</a>");
    }
    html + "</nav></header>"
}

type Tiles = Vec<(String, String)>;

fn about_pdfa(pdfa: &Pdfa) -> (String, Tiles) {
    let states = pdfa.learned_states() as u64;
    let mut words = format!(
        "This model sums up {}, with {} of {}, in <strong>{}</strong>.",
        counted(pdfa.sequences(), "sequence"),
        counted(pdfa.events(), "event"),
        counted(pdfa.alphabet().len() as u64, "kind"),
        counted(states, "state"),
    );
    let mut tiles =
        vec![("sequences".into(), count(pdfa.sequences())), ("states".into(), count(states))];
    if let Some(training) = &pdfa.training {
        let Fit { estimate, bits_per_event, chain_bits_per_event, .. } = &training.fit;
        let gain =
            (chain_bits_per_event - bits_per_event) / chain_bits_per_event.max(f64::MIN_POSITIVE);
        let comparison = match gain {
            NOTABLE_GAIN.. => {
                format!("<strong>{} less surprised</strong> by the next event than", percent(gain))
            }
            _ if gain <= -NOTABLE_GAIN => {
                "<strong>more surprised</strong> by the next event than".into()
            }
            _ => "<strong>about as surprised</strong> by the next event as".into(),
        };
        put!(
            words,
            " On unseen sequences it is {comparison} a first-order Markov chain, which remembers only the last event ({} estimate).",
            Escaped(estimate)
        );
        let term =
            format!("bits of surprise per event<br>first-order chain: {chain_bits_per_event:.2}");
        tiles.push((term, format!("{bits_per_event:.2}")));
    }
    (words, tiles)
}

fn about_dfa(dfa: &Dfa) -> (String, Tiles) {
    let summary = dfa.summary();
    let mut words = format!(
        "This model tells valid sequences from invalid ones, with <strong>{}</strong> and {}. A sequence is valid if it follows the arrows from the start and stops in an accepting state.",
        counted(summary.states as u64, "state"),
        counted(summary.symbols as u64, "symbol"),
    );
    let tiles =
        [("States", summary.states), ("Accepting", summary.accepting), ("Edges", summary.edges)];
    for (heading, fact) in summary.rows() {
        // A teacher's command may hold a key or a private path, and the page is made to be sent.
        let fact = if heading == "Extracted" { "from a language model".into() } else { fact };
        if heading != "Symbols" && tiles.iter().all(|tile| tile.0 != heading) {
            put!(words, "<br><small><b>{heading}:</b> {}</small>", Escaped(&fact));
        }
    }
    (words, tiles.map(|(term, value)| (term.to_lowercase(), count(value as u64))).into())
}

pub(super) fn footer(subject: &Subject<'_>) -> String {
    let holds = match subject.data {
        Some(_) => {
            "event names, counts, and the ids and events of some cases, but no other column of the data"
        }
        None => "event names and counts, but no case ids and no other column of the data",
    };
    format!(
        "<footer>This page holds {holds}. It makes no network request. Written by nerode {}.</footer>",
        env!("CARGO_PKG_VERSION")
    )
}
