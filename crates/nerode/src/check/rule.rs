//! From a calibration and an accepted false-alarm rate to what counts as an alarm.
//!
//! A kind of deviation is an alarm as such unless the training data shows that normal sequences
//! have it too often. What is left of the rate goes to the most surprising steps of other kinds.

use std::fmt;

use serde::Serialize;
use statrs::distribution::{DiscreteCDF, Poisson};

use super::Calibration;
use super::deviation::{KINDS, Kind};
use super::steps::Level;
use crate::explain::words::{counted, percent};

/// A kind is excused once its count would be less likely than this at the accepted rate.
const SIGNIFICANCE: f64 = 0.05;
/// Fewer training sequences than this never excuse unknown events,
const FEW: f64 = 6.0;
/// and excuse slips only at this many times the accepted rate: a strict protocol stays strict
/// although a small log has not shown all its rare branches.
const SLIP_LEEWAY: f64 = 30.0;
/// Other new steps are what those branches look like. Once one has been seen, they are alarms only
/// while the rate to expect stays within this many times the accepted one.
const NOVEL_LEEWAY: f64 = 5.0;

/// The kinds that have a new step.
const NEW_STEPS: [Kind; 4] = [Kind::Reordered, Kind::Slip, Kind::Novel, Kind::Unknown];

/// The false alarms to expect on sequences like the training data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FalseAlarms {
    /// The rate that was asked for.
    pub accepted: f64,
    /// The rate to expect, if there was training data to estimate it from. It is above the accepted rate
    /// where the training data is too small to support that.
    pub expected: Option<f64>,
    /// The number of training sequences behind that estimate.
    pub sequences: u64,
    /// If a step that the model has not seen is not always an alarm: the share of normal sequences
    /// that have one.
    pub unseen: Option<f64>,
}

impl fmt::Display for FalseAlarms {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(expected) = self.expected else {
            return write!(
                out,
                "There is too little training data to estimate false alarms, so every unseen step is flagged."
            );
        };
        write!(out, "Expect about {} of normal sequences to be flagged", percent(expected))?;
        if expected > self.accepted {
            let sequences = counted(self.sequences, "training sequence");
            write!(out, ": {sequences} cannot support {}", percent(self.accepted))?;
        }
        write!(out, ".")?;
        self.unseen.map_or(Ok(()), |share| {
            write!(
                out,
                "\nAn unseen step is not always an alarm, since {} of normal sequences have one.",
                percent(share)
            )
        })
    }
}

pub(super) struct Rule {
    /// By [`Kind`]: whether it is an alarm whatever its level.
    always: [bool; KINDS],
    /// Any level above this is an alarm.
    pub threshold: Level,
    pub false_alarms: FalseAlarms,
}

impl Rule {
    /// `running` sequences have no final mix of events, so a new one is no mark against them.
    pub fn new(calibration: &Calibration, accepted: f64, running: bool) -> Self {
        let stride = f64::from(calibration.stride.max(1));
        let mut measured = [[0.0; 1 << Level::BITS]; KINDS];
        // Slips are told from other new steps only where normal sequences hardly have any.
        let slips = calibration.levels[Kind::Slip as usize].iter();
        let tells_slips = slips.map(|&(_, weight)| f64::from(weight)).sum::<f64>() < FEW * stride;
        for (kind, levels) in Kind::ALL.into_iter().zip(&calibration.levels) {
            let is_merged = match kind {
                Kind::Reordered => running || calibration.mixes.is_empty(),
                Kind::Novel => !tells_slips,
                _ => false,
            };
            let kind = if is_merged { Kind::Slip } else { kind };
            for &(level, weight) in levels {
                measured[kind as usize][usize::from(level)] += f64::from(weight) / stride;
            }
        }
        let sequences: f64 = measured.iter().flatten().sum();
        let mut rule = Self {
            always: Kind::ALL.map(|kind| !matches!(kind, Kind::Seen | Kind::Scarce)),
            threshold: Level::MAX,
            false_alarms: FalseAlarms {
                accepted,
                expected: None,
                sequences: sequences as u64,
                unseen: None,
            },
        };
        // Leaving one out says nothing if each sequence has events of its own, as a lone one does.
        if sequences < FEW && sequences <= measured[Kind::Unknown as usize].iter().sum() {
            return rule;
        }
        // The next sequence is as likely as any measured one to be the strangest, so it counts too.
        let allowed = accepted * (sequences + 1.0);
        let mut alarms = 0.0;
        for kind in [Kind::Unknown, Kind::Slip, Kind::Novel, Kind::Reordered, Kind::Scarce] {
            let with_kind = alarms + measured[kind as usize].iter().sum::<f64>();
            let adds_none = with_kind == alarms;
            let rare = adds_none
                || plausible(with_kind, allowed)
                || (with_kind < FEW && with_kind <= SLIP_LEEWAY * allowed);
            let affordable = adds_none || with_kind + 1.0 <= NOVEL_LEEWAY * allowed;
            rule.always[kind as usize] = match kind {
                Kind::Unknown => rare || with_kind < FEW,
                Kind::Slip => rare,
                Kind::Novel => rare && affordable && rule.always_flags(Kind::Slip),
                Kind::Reordered => rare && rule.always_flags(Kind::Slip),
                // Once is rare only where never is, and in a log large enough for the accepted rate.
                _ => {
                    rare && rule.always_flags(Kind::Novel)
                        && rule.always_flags(Kind::Unknown)
                        && allowed >= 2.0
                }
            };
            if rule.always_flags(kind) {
                alarms = with_kind;
            }
        }
        while rule.threshold > 0 {
            let others = measured.iter().zip(rule.always).filter(|&(_, always)| !always);
            let more: f64 = others.map(|(levels, _)| levels[usize::from(rule.threshold)]).sum();
            if more > 0.0 && alarms + more + 1.0 > allowed {
                break;
            }
            alarms += more;
            rule.threshold -= 1;
        }
        if !rule.flags_every_new_step() {
            let with_one: f64 = NEW_STEPS.iter().flat_map(|&kind| &measured[kind as usize]).sum();
            rule.false_alarms.unseen = Some(with_one / sequences);
        }
        rule.false_alarms.expected = Some((alarms + 1.0) / (sequences + 1.0));
        rule
    }

    pub fn flags_every_new_step(&self) -> bool {
        NEW_STEPS.iter().all(|&kind| self.always_flags(kind))
    }

    pub fn always_flags(&self, kind: Kind) -> bool {
        self.always[kind as usize]
    }
}

/// Whether `count` alarms could well come from a rate at which `mean` are expected.
fn plausible(count: f64, mean: f64) -> bool {
    let at_least = |poisson: Poisson| poisson.sf(count.ceil() as u64 - 1);
    count <= mean || Poisson::new(mean).is_ok_and(|poisson| at_least(poisson) > SIGNIFICANCE)
}
