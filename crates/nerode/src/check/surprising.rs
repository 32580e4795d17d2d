//! Judging sequences by a probabilistic automaton.

use std::cmp::Reverse;
use std::ops::Range;

use super::deviation::{self, Kind, Sight};
use super::diagnosis::Doctor;
use super::finding::{Cause, Expected, Verdict};
use super::mixes::Mixer;
use super::rule::{FalseAlarms, Rule};
use super::steps::{Level, Steps};
use super::{Calibration, CheckOptions, Events};
use crate::pdfa::{Next, Walker};
use crate::{Corpus, Pdfa, StateId, Symbol};

/// The most expectations that a finding lists.
const MOST_EXPECTED: usize = 5;

pub(super) struct Judge<'a> {
    steps: Steps<'a>,
    rule: Rule,
    /// Tells mixes of events apart, if they matter.
    mixer: Option<Mixer>,
    walker: Walker<'a>,
    usual_steps: f64,
    ended: bool,
}

impl<'a> Judge<'a> {
    pub fn new(pdfa: &'a Pdfa, options: &CheckOptions) -> Self {
        let rule = Rule::new(&pdfa.calibration, options.false_alarm_rate, options.running);
        let Calibration { mixes, free_events, .. } = &pdfa.calibration;
        let mixes_matter = !(mixes.is_empty()
            || options.running
            || rule.always_flags(Kind::Novel) && rule.always_flags(Kind::Reordered));
        let mut steps = Steps::new(pdfa);
        if rule.always_flags(Kind::Scarce) {
            steps.forget_scarce_events();
        }
        Self {
            steps,
            rule,
            mixer: mixes_matter.then(|| Mixer::new(pdfa.alphabet(), free_events)),
            walker: Walker::new(pdfa),
            usual_steps: deviation::usual_steps(pdfa),
            ended: !options.running,
        }
    }

    pub fn pdfa(&self) -> &'a Pdfa {
        self.steps.pdfa
    }

    /// The likeliest of what has been seen in `state`.
    pub fn expected(&self, state: StateId) -> Vec<Expected> {
        let pdfa = self.pdfa();
        let events = self.steps.likeliest(state).iter().take(MOST_EXPECTED);
        let events =
            events.map(|&symbol| (Some(pdfa.alphabet().name(symbol).into()), Next::Event(symbol)));
        let end = (pdfa.state(state).ends > 0).then_some((None, Next::End));
        let mut expected: Vec<Expected> = events
            .chain(end)
            .map(|(event, next)| Expected {
                event,
                probability: Some(pdfa.probability(state, next)),
            })
            .collect();
        expected.sort_by_key(|expected| Reverse(expected.probability.map(f64::to_bits)));
        expected.truncate(MOST_EXPECTED);
        expected
    }

    pub fn false_alarms(&self) -> FalseAlarms {
        self.rule.false_alarms
    }

    /// Those of some `sequences` that have a step that could be an alarm, found at a glance.
    pub fn suspects(
        &self,
        batch: &Corpus,
        sequences: Range<usize>,
        known: &[Option<Symbol>],
    ) -> Vec<usize> {
        let Self { steps, rule, .. } = self;
        let suspicion = |state, next| {
            let index = steps.index(state, next);
            let Sight { seen, level, .. } = self.sight(state, index);
            let is_unknown = match next {
                Next::Event(symbol) => steps.occurrences(Some(symbol)) == 0,
                _ => next == Next::Unknown,
            };
            let kind = if is_unknown { Kind::Unknown } else { Kind::Slip };
            let could_alarm = level > rule.threshold || !seen && rule.always_flags(kind);
            let counts = could_alarm && (self.ended || next != Next::End);
            (f64::from(u8::from(counts)), steps.after(state, next, index, seen))
        };
        let sums = self.walker.sums(batch, sequences.clone(), known, &suspicion);
        sequences.zip(sums).filter(|&(_, sum)| sum > 0.0).map(|(index, _)| index).collect()
    }

    /// `path` is room to work in.
    pub fn verdict(&self, events: Events<'_>, path: &mut Vec<Sight>) -> Option<Verdict> {
        let is_strict = self.rule.flags_every_new_step();
        path.clear();
        let look = |state, index| self.sight(state, index);
        for sight in deviation::walk(&self.steps, events, self.ended, look) {
            path.push(sight);
            if is_strict && !sight.seen {
                return Some(self.explain(events, path, path.len() - 1));
            }
        }
        let allowance = deviation::allowance(self.usual_steps, events.len());
        let threshold = self.rule.threshold.saturating_add(allowance);
        let alarming = path.iter().position(|sight| sight.level > threshold);
        let first_new = path.iter().position(|sight| !sight.seen);
        let kind = first_new.map(|at| self.kind(events, path, at));
        let kind = kind.filter(|&kind| self.rule.always_flags(kind));
        let strangest = || {
            let new = path.iter().enumerate().filter(|(_, sight)| !sight.seen);
            kind.and(new.min_by_key(|(_, sight)| Reverse(sight.level))).map(|(at, _)| at)
        };
        let culprit = match kind {
            Some(Kind::Unknown) => events.iter().position(|event| event.is_none()),
            Some(kind) if kind == Kind::Slip || self.rule.always_flags(Kind::Reordered) => {
                first_new
            }
            _ => None,
        };
        let at = culprit.or_else(|| {
            let at = alarming.or_else(strangest)?;
            // After a new step the state is a guess, so the step that follows is not to blame.
            Some(at - path[..at].iter().rev().take_while(|sight| !sight.seen).count())
        })?;
        Some(self.explain(events, path, at))
    }

    #[inline]
    fn sight(&self, state: StateId, index: usize) -> Sight {
        let step = self.steps.get(index);
        Sight { state, seen: step.count > 0, level: step.level }
    }

    /// The kind of a sequence whose first new step is `at`, as far as the rule tells kinds apart.
    fn kind(&self, events: Events<'_>, path: &[Sight], at: usize) -> Kind {
        let rarest = events.iter().map(|event| self.steps.occurrences(event)).min();
        let mixes = &self.pdfa().calibration.mixes;
        let is_known = |mixer: &Mixer| mixes.binary_search(&mixer.hash(events.iter())).is_ok();
        let slips_matter =
            self.rule.always_flags(Kind::Slip) != self.rule.always_flags(Kind::Novel);
        Kind::of(
            rarest.unwrap_or(u64::MAX),
            false,
            || self.mixer.as_ref().is_some_and(is_known),
            || slips_matter && self.diagnose(events, path, at, Level::MAX).is_slip(),
        )
    }

    fn explain(&self, events: Events<'_>, path: &[Sight], at: usize) -> Verdict {
        let cause = match events.get(at) {
            Some(None) => Cause::Unknown,
            _ => self.diagnose(events, path, at, self.rule.threshold),
        };
        Verdict { at, state: path[at].state, cause }
    }

    /// The cause of the step `at`, going by the steps whose level is at most `threshold`.
    fn diagnose(&self, events: Events<'_>, path: &[Sight], at: usize, threshold: Level) -> Cause {
        let is_normal = |index| {
            let step = self.steps.get(index);
            step.count > 0 && step.level <= threshold
        };
        Doctor { steps: &self.steps, is_normal }.diagnose(events, path, at, self.ended)
    }
}
