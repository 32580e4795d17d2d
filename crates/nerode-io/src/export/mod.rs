//! Models in other tools' formats.

/// Appends a line to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {
        $crate::drawing::markup::append(&mut $out, format_args!("{}\n", format_args!($($format)*)))
    };
}

mod chances;
mod grammars;
mod graphs;
mod language;
mod openfst;
mod prism;
mod process;
mod regex;

use std::path::Path;

use nerode::Automaton;
use nerode::explain::flow::Flow;
use serde::{Deserialize, Serialize};

use crate::{Error, Model, Result, drawing, output};
use chances::Chances;
use language::Language;

/// What a model can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ExportFormat {
    /// A picture
    Svg,
    /// A Graphviz graph. AALpy loads a DFA's
    Dot,
    /// A Mermaid flowchart
    Mermaid,
    /// A Petri net for pm4py and ProM
    Pnml,
    /// Ebi's stochastic automaton, with exact fractions
    Sdfa,
    /// A Markov chain for PRISM and Storm
    Prism,
    /// A right-linear grammar for llama.cpp
    Gbnf,
    /// A left-linear grammar for llguidance
    Lark,
    /// A regular expression
    Regex,
    /// OpenFst's text form, for fstcompile
    #[cfg_attr(feature = "clap", value(alias = "fst"))]
    #[serde(alias = "fst")]
    Openfst,
    /// The symbol table that goes with openfst
    OpenfstSymbols,
}

impl ExportFormat {
    /// The format that was asked for, or else the one that the output's extension stands for.
    pub fn choose(asked: Option<Self>, output: Option<&Path>) -> Result<Self> {
        asked.or_else(|| Self::of_path(output?)).ok_or_else(|| {
            refusal("the output's name does not tell the format; pass --to svg, or another format")
        })
    }

    fn of_path(path: &Path) -> Option<Self> {
        Some(match &*path.extension()?.to_str()?.to_lowercase() {
            "svg" => Self::Svg,
            "dot" | "gv" => Self::Dot,
            "mmd" | "mermaid" => Self::Mermaid,
            "pnml" => Self::Pnml,
            "sdfa" => Self::Sdfa,
            "pm" | "prism" => Self::Prism,
            "gbnf" => Self::Gbnf,
            "lark" => Self::Lark,
            _ => return None,
        })
    }
}

/// Options of [`export`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct ExportOptions {
    /// For prism and openfst: only the observed transitions, normalised, without the smoothing
    #[cfg_attr(feature = "clap", arg(long))]
    pub observed: bool,
    /// For gbnf, lark and regex: the text between two events [default: none between characters or
    /// a language model's tokens, otherwise a space]
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT"))]
    pub separator: Option<String>,
    /// For regex: the most bytes that it may have [default: 100000]
    #[cfg_attr(feature = "clap", arg(long, value_name = "BYTES"))]
    pub max_size: Option<usize>,
    /// For svg: draw the N busiest arrows, up to 400 [default: as many as are easy to read]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub arrows: Option<usize>,
}

/// A model in another format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Exported {
    /// The file's content. A regex has no line end, which would be taken for a part of it.
    pub text: String,
    /// What the format could not hold and what was chosen, for the user to see.
    pub notes: Vec<String>,
}

impl Exported {
    /// Writes the text, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        output::write(path, |writer| writer.write_all(self.text.as_bytes()))
    }
}

/// Writes `model` in another tool's format, or refuses if the format cannot hold it.
///
/// ```
/// use nerode_io::export::{ExportFormat, export};
///
/// let corpus = vec![["open", "close"]; 50].into_iter().collect();
/// let pdfa = nerode::learn::pdfa::learn(&corpus, &Default::default(), Default::default())?;
/// let exported = export(&nerode_io::Model::new(pdfa), ExportFormat::Regex, &Default::default())?;
/// assert_eq!(exported.text, "open close");
/// # Ok::<(), nerode_io::Error>(())
/// ```
pub fn export(model: &Model, to: ExportFormat, options: &ExportOptions) -> Result<Exported> {
    use ExportFormat::*;
    let flow = Flow::new(&model.automaton);
    let mut notes = Vec::new();
    let smoothed = match (&model.automaton, to) {
        (Automaton::Pdfa(pdfa), Prism | Openfst) if !options.observed => Some(&**pdfa),
        (Automaton::Pdfa(_), Svg | Prism | Openfst | OpenfstSymbols) => None,
        (Automaton::Pdfa(_), Gbnf | Lark | Regex) => {
            notes.push("This format has no probabilities: it allows the observed transitions and no others.".into());
            None
        }
        (Automaton::Pdfa(_), _) => {
            notes.push("This format cannot hold the smoothing: it has the observed transitions, normalised.".into());
            None
        }
        (Automaton::Dfa(_), Prism | Sdfa) => {
            return Err(refusal(
                "this format needs probabilities, and a DFA has none; export it as dot, pnml or openfst, or make a probabilistic model with `nerode learn`",
            ));
        }
        (Automaton::Dfa(_), _) => None,
    };
    let mut language = || Language::new(model, &flow, options.separator.as_deref(), &mut notes);
    let text = match to {
        Svg => drawing::svg(&model.automaton, options.arrows),
        Dot => graphs::dot(&flow),
        Mermaid => graphs::mermaid(&flow, &mut notes),
        Pnml => process::pnml(&flow)?,
        Sdfa => process::sdfa(&flow),
        Prism => prism::chain(&Chances::new(&flow, smoothed)?),
        Gbnf => grammars::gbnf(&language()?),
        Lark => grammars::lark(&language()?),
        Regex => regex::regex(&language()?, options.max_size.unwrap_or(regex::MAX_SIZE))?,
        Openfst => openfst::arcs(&Chances::new(&flow, smoothed)?, &mut notes),
        OpenfstSymbols => openfst::symbols(flow.alphabet()),
    };
    Ok(Exported { text, notes })
}

/// The model cannot be written in the format.
fn refusal(reason: impl Into<String>) -> Error {
    nerode::Error::InvalidOption(reason.into()).into()
}

/// The model is too large for the format.
fn too_large(reason: String) -> Error {
    nerode::Error::Limit(reason).into()
}

/// The states that a walk from the start can reach, in order.
fn reached(flow: &Flow<'_>) -> Vec<nerode::StateId> {
    let mut states = flow.reached().to_vec();
    states.sort_unstable();
    states
}
