//! The report: one HTML page that needs no network.
//!
//! Every section is written here, so the page reads and prints without its script. The script, in
//! `assets/`, adds the interaction with the graph, from the tables that `tables` embeds.

mod explorer;
mod findings;
mod header;
mod language;
mod pieces;
mod sizes;
mod tables;
mod traces;
mod traffic;

use std::path::Path;

use nerode::check::{CheckOptions, Checker};
use nerode::explain::figures::{as_read, is_training_data};
use nerode::explain::flow::Flow;
use nerode::learn::pdfa::size_curve;
use nerode::{Automaton, Corpus, Progress};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::drawing::Atlas;
use crate::drawing::markup::{Escaped, put};
use traces::Traces;

const STYLES: [&str; 3] = [
    include_str!("assets/page.css"),
    include_str!("assets/explorer.css"),
    include_str!("assets/sections.css"),
];
/// Modules, each after those that it imports. They are joined into one, without the imports.
const SCRIPTS: [&str; 7] = [
    include_str!("assets/model.js"),
    include_str!("assets/dom.js"),
    include_str!("assets/viewport.js"),
    include_str!("assets/graph.js"),
    include_str!("assets/trace.js"),
    include_str!("assets/panel.js"),
    include_str!("assets/main.js"),
];
/// The browser itself then refuses any request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'";

/// Options of [`html`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct PageOptions {
    /// The page's heading [default: the input's name, or the model's]
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT"))]
    pub title: Option<String>,
    /// Leave out size against fit, which takes as long as learning again
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_sizes: bool,
    /// How the data is checked.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub check: CheckOptions,
}

/// Sequences to show beside a model: the ones that it was learned from, or others.
#[derive(Clone, Debug)]
pub struct Data<'a> {
    corpus: &'a Corpus,
    /// Empty if the sequences came from no file.
    source: String,
}

impl<'a> Data<'a> {
    /// `files` are what was read, if anything. The page names them without their folders.
    pub fn new(corpus: &'a Corpus, files: &[impl AsRef<Path>]) -> Self {
        let name =
            |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let source = match files {
            [] => String::new(),
            [file] if file.as_ref() == Path::new("-") => String::new(),
            [file] => name(file.as_ref()),
            [first, rest @ ..] => format!("{} and {} more", name(first.as_ref()), rest.len()),
        };
        Self { corpus, source }
    }
}

/// The report on either kind of model, as a whole HTML file.
///
/// With `data` it also has example cases, the findings of `check`, and size against fit.
///
/// ```
/// use nerode::Progress;
/// use nerode_io::page::{Data, PageOptions, html};
///
/// let visits = std::iter::repeat_n(["home", "cart", "pay"], 50).collect();
/// let model = nerode::learn::pdfa::learn(&visits, &Default::default(), Progress::NONE)?.into();
/// let data = Data::new(&visits, &["visits.txt"]);
/// let page = html(&model, Some(&data), &PageOptions::default(), Progress::NONE)?;
/// assert!(page.contains("<title>visits.txt</title>") && page.contains("50 sequences"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn html(
    automaton: &Automaton,
    data: Option<&Data<'_>>,
    options: &PageOptions,
    progress: Progress<'_>,
) -> Result<String> {
    let mut checker = Checker::new(automaton, &options.check)?;
    let corpus = data.map(|data| as_read(automaton, data.corpus));
    let data = data.zip(corpus.as_deref()).map(|(data, corpus)| Data { corpus, ..data.clone() });
    let (data, flow) = (data.as_ref(), Flow::new(automaton));
    let has_training_data = matches!(
        (automaton, data), (Automaton::Pdfa(pdfa), Some(data)) if is_training_data(pdfa, data.corpus)
    );
    let subject =
        Subject { automaton, flow: &flow, atlas: Atlas::new(&flow), data, has_training_data };
    let mut traces = Traces::new(automaton);
    let mut sections = match automaton {
        Automaton::Pdfa(_) => traffic::sections(&subject, &mut traces),
        Automaton::Dfa(_) => language::sections(&subject, &mut traces),
    };
    let mut flagged = 0;
    if let Some(data) = data {
        checker.tally(data.corpus, progress)?;
        let summary = checker.summary();
        flagged = summary.flagged;
        // What went wrong in new data is what its reader came for.
        let place = if flagged > 0 && !has_training_data { 0 } else { sections.len() };
        sections.insert(place, findings::section(&subject, data, &summary, &mut traces));
    }
    if let (Automaton::Pdfa(pdfa), Some(data), false) = (automaton, data, options.no_sizes) {
        let learning =
            pdfa.training.as_ref().map(|training| training.options.clone()).unwrap_or_default();
        sections.push(sizes::section(size_curve(data.corpus, &learning, progress)?.as_ref()));
    }
    progress.report("drawing", 0, None)?;
    let levels = subject.atlas.levels(usize::MAX);
    let explorer = explorer::section(&subject, &levels, &traces);
    let tables = tables::json(&subject, &levels.groups, traces, progress)?;

    let named = data.map(|data| data.source.as_str()).filter(|source| !source.is_empty());
    let title = options.title.as_deref().or(named).unwrap_or("State machine");
    let mut page = head(title);
    put!(page, "{}\n<main>\n{explorer}\n", header::header(&subject, title, flagged, &sections));
    for section in &sections {
        put!(page, "{section}\n");
    }
    put!(page, "</main>\n{}\n", header::footer(&subject));
    put!(page, "<script type=\"application/json\" id=\"tables\">{tables}</script>\n");
    page.push_str("<script type=\"module\">\n");
    for line in SCRIPTS.iter().flat_map(|script| script.lines()) {
        if !line.starts_with("import ") {
            put!(page, "{line}\n");
        }
    }
    Ok(page + "</script>\n</body>\n</html>\n")
}

/// What the page is about.
struct Subject<'a> {
    automaton: &'a Automaton,
    flow: &'a Flow<'a>,
    atlas: Atlas<'a>,
    data: Option<&'a Data<'a>>,
    /// Whether that is what the model was learned from.
    has_training_data: bool,
}

fn head(title: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}</style>
</head>
<body>
"#,
        Escaped(title),
        STYLES.concat()
    )
}
