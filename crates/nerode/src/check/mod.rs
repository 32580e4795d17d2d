//! Finding the sequences that deviate from a model, and why.
//!
//! A DFA flags what it rejects. A probabilistic automaton flags what is rarer than the accepted
//! false-alarm rate allows, going by the [`Calibration`] that was measured when it was learned.

mod calibration;
mod deviation;
mod diagnosis;
mod finding;
mod flattery;
mod forbidden;
mod mixes;
mod rule;
mod steps;
mod summary;
mod surprising;

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Alphabet, Automaton, Corpus, Dfa, Error, Pdfa, Progress, Result, Symbol};
pub use calibration::{Calibration, calibrate};
pub use finding::{Expected, Finding, Reason};
use finding::{Place, Verdict};
pub use rule::FalseAlarms;
use summary::Grouping;
pub use summary::{Example, Group, Summary};

/// Sequences checked between two reports of progress.
const BLOCK: usize = 1 << 16;
/// Findings that one thread words at a time.
const PORTION: usize = 512;

/// Options of [`check`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct CheckOptions {
    /// The share of normal sequences that may be flagged, such as 0.01 or 1%
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "RATE", default_value = "0.1%", value_parser = parse_rate)
    )]
    pub false_alarm_rate: f64,
    /// Treat sequences as still running, so that a missing end is no alarm
    #[cfg_attr(feature = "clap", arg(long))]
    pub running: bool,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self { false_alarm_rate: 0.001, running: false }
    }
}

#[cfg(feature = "clap")]
fn parse_rate(text: &str) -> std::result::Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number: f64 = number.trim().parse().map_err(|_| "write a share, such as 0.01 or 1%")?;
    Ok(number / whole)
}

/// What [`check`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// One for each flagged sequence, in the input's order.
    pub findings: Vec<Finding>,
    /// The findings grouped by cause.
    pub summary: Summary,
}

/// Finds the sequences of `corpus` that deviate from `model`, and why.
///
/// ```
/// use nerode::check::{CheckOptions, Reason, check};
/// use nerode::learn::pdfa::{LearnOptions, learn};
/// use nerode::{Corpus, Progress};
///
/// let normal: Corpus = vec![["open", "read", "close"]; 100].into_iter().collect();
/// let model = learn(&normal, &LearnOptions::default(), Progress::NONE)?.into();
/// let today: Corpus = [["open", "read", "close"], ["read", "open", "close"]].into_iter().collect();
/// let report = check(&model, &today, &CheckOptions::default(), Progress::NONE)?;
/// assert_eq!(report.findings.len(), 1);
/// assert_eq!(report.findings[0].reason, Reason::WrongOrder);
/// assert_eq!(report.summary.groups[0].cause, "read came before open");
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn check(
    model: &Automaton,
    corpus: &Corpus,
    options: &CheckOptions,
    progress: Progress<'_>,
) -> Result<Report> {
    Checker::new(model, options)?.report(corpus, progress)
}

/// Checks one batch of sequences after another, in memory that does not grow with their number.
pub struct Checker<'a> {
    judge: Judge<'a>,
    checked: usize,
    grouping: Grouping,
}

enum Judge<'a> {
    Pdfa(Box<surprising::Judge<'a>>),
    Dfa(forbidden::Judge<'a>),
}

impl Judge<'_> {
    fn alphabet(&self) -> &Alphabet {
        match self {
            Self::Pdfa(judge) => judge.pdfa().alphabet(),
            Self::Dfa(judge) => judge.dfa.alphabet(),
        }
    }

    /// The verdicts on those of some `sequences` that are flagged, each with its index.
    fn verdicts(
        &self,
        batch: &Corpus,
        sequences: Range<usize>,
        known: &[Option<Symbol>],
    ) -> Vec<(usize, Verdict)> {
        let events = |index| Events { symbols: batch.sequence(index), known };
        match self {
            Self::Pdfa(judge) => judge
                .suspects(batch, sequences, known)
                .into_par_iter()
                .map_init(Vec::new, |path, index| {
                    Some((index, judge.verdict(events(index), path)?))
                })
                .flatten_iter()
                .collect(),
            Self::Dfa(judge) => sequences
                .into_par_iter()
                .filter_map(|index| Some((index, judge.verdict(events(index), batch.alphabet())?)))
                .collect(),
        }
    }

    fn finding(&self, verdict: Verdict, place: Place<'_>) -> Finding {
        let expected = match self {
            Self::Pdfa(judge) => judge.expected(verdict.state),
            Self::Dfa(judge) => judge.allowed(verdict.state),
        };
        verdict.finding(place, self.alphabet(), expected)
    }
}

impl<'a> Checker<'a> {
    /// Prepares to check against either kind of model.
    pub fn new(model: &'a Automaton, options: &CheckOptions) -> Result<Self> {
        match model {
            Automaton::Pdfa(pdfa) => Self::for_pdfa(pdfa, options),
            Automaton::Dfa(dfa) => Ok(Self::for_dfa(dfa, options)),
        }
    }

    /// Prepares to flag what a probabilistic automaton finds too rare.
    pub fn for_pdfa(pdfa: &'a Pdfa, options: &CheckOptions) -> Result<Self> {
        if !(0.0..1.0).contains(&options.false_alarm_rate) {
            return Err(Error::InvalidOption(format!(
                "the false-alarm rate is {}; give a share from 0 to below 1, such as 0.01 for 1%",
                options.false_alarm_rate
            )));
        }
        Ok(Self::with(Judge::Pdfa(Box::new(surprising::Judge::new(pdfa, options)))))
    }

    /// Prepares to flag what a DFA rejects. The false-alarm rate plays no part.
    pub fn for_dfa(dfa: &'a Dfa, options: &CheckOptions) -> Self {
        Self::with(Judge::Dfa(forbidden::Judge::new(dfa, options.running)))
    }

    fn with(judge: Judge<'a>) -> Self {
        Self { judge, checked: 0, grouping: Grouping::default() }
    }

    /// The findings of the next batch. Sequences without ids are numbered on from the last batch.
    pub fn check(&mut self, batch: &Corpus, progress: Progress<'_>) -> Result<Vec<Finding>> {
        let portions = self.check_into(batch, progress, Vec::push)?;
        Ok(portions.into_iter().flatten().collect())
    }

    /// Like [`Checker::check`], but `add` puts each finding into one of a row of portions, on any
    /// thread. Made into text there, findings cost far less time and memory.
    pub fn check_into<Portion: Default + Send>(
        &mut self,
        batch: &Corpus,
        progress: Progress<'_>,
        add: impl Fn(&mut Portion, Finding) + Sync,
    ) -> Result<Vec<Portion>> {
        let (offset, mut portions) = (self.checked, Vec::new());
        self.judge_all(batch, progress, |judge, verdicts| {
            portions.par_extend(verdicts.par_chunks(PORTION).map(|verdicts| {
                let mut portion = Portion::default();
                for &(index, verdict) in verdicts {
                    add(&mut portion, judge.finding(verdict, Place { batch, index, offset }));
                }
                portion
            }));
        })?;
        Ok(portions)
    }

    /// Adds the next batch to the summary alone, which is faster when much is flagged.
    pub fn tally(&mut self, batch: &Corpus, progress: Progress<'_>) -> Result<()> {
        self.judge_all(batch, progress, |_, _| {})
    }

    /// Everything checked so far, grouped by cause.
    pub fn summary(&self) -> Summary {
        let false_alarms = match &self.judge {
            Judge::Pdfa(judge) => Some(judge.false_alarms()),
            Judge::Dfa(_) => None,
        };
        self.grouping.summary(self.checked as u64, false_alarms)
    }

    /// Checks a whole corpus.
    pub fn report(mut self, corpus: &Corpus, progress: Progress<'_>) -> Result<Report> {
        Ok(Report { findings: self.check(corpus, progress)?, summary: self.summary() })
    }

    fn judge_all(
        &mut self,
        batch: &Corpus,
        progress: Progress<'_>,
        mut hear: impl FnMut(&Judge<'_>, &[(usize, Verdict)]) + Send,
    ) -> Result<()> {
        let Self { judge, checked, grouping } = self;
        let known = batch.alphabet().translation(judge.alphabet());
        for start in (0..batch.len()).step_by(BLOCK) {
            progress.report("checking", start as u64, Some(batch.len() as u64))?;
            let verdicts = judge.verdicts(batch, start..batch.len().min(start + BLOCK), &known);
            let group = || {
                for &(index, verdict) in &verdicts {
                    let place = Place { batch, index, offset: *checked };
                    grouping.add(verdict, place, || judge.finding(verdict, place));
                }
            };
            rayon::join(group, || hear(judge, &verdicts));
        }
        *checked += batch.len();
        Ok(())
    }
}

/// A sequence, read as symbols of the model. `None` is an unknown event.
#[derive(Clone, Copy)]
struct Events<'a> {
    symbols: &'a [Symbol],
    known: &'a [Option<Symbol>],
}

impl Events<'_> {
    fn len(self) -> usize {
        self.symbols.len()
    }

    fn iter(self) -> impl ExactSizeIterator<Item = Option<Symbol>> + Clone {
        self.symbols.iter().map(|symbol| self.known[symbol.index()])
    }

    fn get(self, at: usize) -> Option<Option<Symbol>> {
        self.symbols.get(at).map(|symbol| self.known[symbol.index()])
    }
}
