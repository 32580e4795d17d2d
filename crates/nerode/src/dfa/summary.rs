//! DFAs and what is computed from them, in words and figures.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::{Dfa, Difference, Evaluation, Extraction, Prediction};
use crate::explain::words::{count, counted, name, percent};
use crate::learn::dfa::{LearnDfaOptions, Method, Training};

/// The most symbols that a list in a sentence shows.
const LISTED: usize = 20;

/// What there is to say about a DFA. It prints as a short table.
#[derive(Clone, Debug, Serialize)]
pub struct Summary<'a> {
    /// Always `dfa`.
    pub kind: &'static str,
    /// The number of states, without the dead one.
    pub states: usize,
    /// How many of them accept.
    pub accepting: usize,
    /// The size of the alphabet.
    pub symbols: usize,
    /// The symbols' names.
    pub alphabet: Vec<&'a str>,
    /// The number of edges.
    pub edges: usize,
    /// How many of them are known to be allowed, but not where they lead.
    pub guessed_edges: usize,
    /// Whether it is proved that no smaller DFA fits the labels, or the regex.
    pub proved_minimal: bool,
    /// Whether it reads the characters of a sequence's joined text.
    pub over_characters: bool,
    /// The regex that it was compiled from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regex: Option<&'a str>,
    /// With `lower_bound`, the range of the smallest size that fits the labels: this DFA's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper_bound: Option<usize>,
    /// Why a DFA that fits every label is probably not the one that was wanted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caution: Option<&'static str>,
    /// How it was learned from labelled examples.
    #[serde(flatten)]
    pub training: Option<&'a Training>,
    /// How it was extracted from a language model.
    #[serde(flatten)]
    pub extraction: Option<&'a Extraction>,
}

impl Dfa {
    /// Its size, where it came from, and what can be promised of it.
    pub fn summary(&self) -> Summary<'_> {
        Summary {
            kind: "dfa",
            states: self.learned_states(),
            accepting: self.states.iter().filter(|state| state.accepting).count(),
            symbols: self.alphabet.len(),
            alphabet: self.alphabet.names().collect(),
            edges: self.edges().count(),
            guessed_edges: self.edges().filter(|edge| edge.guessed).count(),
            proved_minimal: self.provenance.proved_minimal,
            over_characters: self.provenance.over_characters,
            regex: self.provenance.regex.as_deref(),
            upper_bound: self.provenance.training.as_ref().map(|_| self.learned_states()),
            caution: self.caution(),
            training: self.provenance.training.as_ref(),
            extraction: self.provenance.extraction.as_ref(),
        }
    }

    fn caution(&self) -> Option<&'static str> {
        let training =
            self.provenance.training.as_ref().filter(|_| self.provenance.extraction.is_none())?;
        if self.learned_states() == 0 {
            Some("it accepts nothing, since no example is accepted")
        } else if self.states.len() == 1 && self.edges().count() == self.alphabet.len() {
            Some(
                "it accepts every sequence of these symbols; if that is wrong, add rejected strings, or use `nerode learn`, which needs none",
            )
        } else {
            training.doubtful.then_some(
                "many merges were guesses, so it is probably wrong; the examples are too few, or some labels are mistaken",
            )
        }
    }
}

impl Summary<'_> {
    /// The table's rows: a heading and a sentence each.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let guesses = match self.guessed_edges {
            0 if self.regex.is_some() => String::new(),
            0 => ", none guessed".into(),
            guessed => format!(", {} guessed (allowed, but never taken)", count(guessed as u64)),
        };
        let mut rows = vec![
            (
                "States",
                format!(
                    "{} ({} accepting)",
                    count(self.states as u64),
                    count(self.accepting as u64)
                ),
            ),
            ("Edges", format!("{}{guesses}", count(self.edges as u64))),
            ("Symbols", format!("{}: {}", count(self.symbols as u64), list(&self.alphabet))),
        ];
        rows.extend(self.extraction.is_none().then(|| ("Minimal", self.minimality())));
        rows.extend(self.regex.map(|regex| ("Regex", name(regex).into_owned())));
        if let Some(extraction) = self.extraction {
            rows.extend(extraction_rows(extraction));
        } else if let Some(training) = self.training {
            rows.extend(training_rows(training));
            rows.extend(self.caution.map(|caution| ("Caution", caution.into())));
        }
        rows
    }

    fn minimality(&self) -> String {
        match self.training {
            Some(_) if self.proved_minimal => "proved: no smaller DFA fits these labels".into(),
            None if self.proved_minimal => "proved".into(),
            None => "not proved".into(),
            Some(training) => {
                let remedy = match (training.options.method, training.out_of_budget) {
                    (Method::Exact, _) => "; the budget ran out, so raise --budget",
                    (_, true) => "; the search was cut short, as the labels show little pattern",
                    (_, false) => "",
                };
                let [lower, upper] =
                    [training.lower_bound, self.states].map(|size| count(size as u64));
                format!("not proved: the smallest that fits has {lower} to {upper} states{remedy}")
            }
        }
    }
}

fn training_rows(training: &Training) -> Vec<(&'static str, String)> {
    let LearnDfaOptions { method, delta, .. } = training.options;
    let (examples, symbols) =
        (counted(training.sequences, "example"), counted(training.events, "symbol"));
    let occam = match training.occam_bound {
        1.0.. => "says nothing with so few examples; --holdout 0.2 measures the error".into(),
        bound => format!("error on new examples {}", at_most(bound, delta)),
    };
    let mut rows = vec![
        ("Learned", format!("by {} from {examples} ({symbols}); it fits them all", method.name())),
        ("Occam bound", occam),
    ];
    rows.extend(training.holdout.as_ref().map(|holdout| ("Held out", holdout.to_string())));
    rows
}

fn extraction_rows(extraction: &Extraction) -> Vec<(&'static str, String)> {
    let Extraction { teacher, method, queries, samples, truncated, .. } = extraction;
    let mut rows = vec![
        ("Extracted", format!("from {} ({method})", name(teacher))),
        ("Queries", count(*queries)),
        ("Samples", format!("{}, {} cut at the length limit", count(*samples), count(*truncated))),
        ("Complete", extraction.ending.to_string()),
    ];
    if let (Some(error), Some(bound)) = (extraction.error, extraction.error_bound) {
        let (fresh, bound) =
            (counted(extraction.test_samples, "fresh sample"), at_most(bound, extraction.delta));
        rows.push(("Error", format!("{} on {fresh}; {bound}", percent(error))));
    }
    rows
}

fn at_most(bound: f64, delta: f64) -> String {
    // A bound is rounded up, to the two digits that are shown.
    let unit = 10f64.powf(bound.log10().floor() - 1.0);
    let bound = if bound > 0.0 { ((bound / unit).ceil() * unit).min(1.0) } else { 0.0 };
    format!("at most {}, with {} confidence", percent(bound), percent(1.0 - delta))
}

/// Names with spaces between them, and an ellipsis for those past [`LISTED`].
fn list(names: &[impl AsRef<str>]) -> String {
    let shown = sequence(&names[..names.len().min(LISTED)]);
    match names.len() {
        0 => "none".into(),
        1..=LISTED => shown,
        _ => format!("{shown} …"),
    }
}

/// Symbols with spaces between them, in quotes where that would be ambiguous.
fn sequence(names: &[impl AsRef<str>]) -> String {
    if names.is_empty() {
        return "(the empty sequence)".into();
    }
    let word =
        |text: &str| if text.contains(' ') { format!("{text:?}") } else { name(text).into() };
    names.iter().map(|text| word(text.as_ref())).collect::<Vec<_>>().join(" ")
}

fn table(formatter: &mut Formatter<'_>, rows: &[(&str, String)]) -> fmt::Result {
    let width = rows.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
    let lines: Vec<String> =
        rows.iter().map(|(heading, text)| format!("{heading:width$}  {text}")).collect();
    formatter.write_str(&lines.join("\n"))
}

impl Display for Summary<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        table(formatter, &self.rows())
    }
}

impl Display for Evaluation {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} of {} wrong ({}); the true error is {}",
            count(self.wrong),
            counted(self.examples, "example"),
            percent(self.nsp_error),
            at_most(self.error_bound, self.delta)
        )
    }
}

impl Display for Prediction {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Some(completion) = &self.completion else {
            return formatter.write_str("No accepted sequence starts like this.");
        };
        let next = if self.next.is_empty() { "nothing".into() } else { sequence(&self.next) };
        let accepted = match self.accepted {
            true => "yes".into(),
            false => format!("no; the shortest completion is {}", sequence(completion)),
        };
        table(formatter, &[("Next", next), ("Accepted", accepted)])
    }
}

impl Difference {
    /// A line for each direction, with the two automata's names. There are none if they are equal.
    pub fn lines(&self, first: &str, second: &str) -> Vec<String> {
        let line = |(witness, one, other): (&Option<Vec<String>>, &str, &str)| match witness {
            Some(witness) => format!("Only {one} accepts: {}", sequence(witness)),
            None => format!("{other} accepts everything that {one} does"),
        };
        let directions = [(&self.only_first, first, second), (&self.only_second, second, first)];
        if self.equal { Vec::new() } else { directions.map(line).into() }
    }
}
