//! How far a sequence strays. Calibration and checking measure it in this one way.

use super::Events;
use super::steps::{self, Level, Steps};
use crate::pdfa::Next;
use crate::{Pdfa, StateId};

/// How many kinds there are.
pub(super) const KINDS: usize = Kind::ALL.len();

/// The kinds of deviation, in the order in which calibrations are saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Every step has been seen, if perhaps rarely.
    Seen,
    /// A step is new, but training sequences had the same mix of events.
    Reordered,
    /// An event has been seen only once, which may itself have been a fault.
    Scarce,
    /// A step is new, and so is the mix, as on a rare branch that the training data lacks.
    Novel,
    /// An event is new.
    Unknown,
    /// As `Novel`, but moving, dropping or repeating one event of a normal sequence explains the
    /// first new step, which it seldom does for a rare branch.
    Slip,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Seen, Self::Reordered, Self::Scarce, Self::Novel, Self::Unknown, Self::Slip];

    /// The kind of a sequence whose rarest event occurs `rarest` times in the training data.
    pub fn of(
        rarest: u64,
        seen: bool,
        has_known_mix: impl FnOnce() -> bool,
        is_slip: impl FnOnce() -> bool,
    ) -> Self {
        match rarest {
            0 => Self::Unknown,
            _ if !seen && !has_known_mix() => match is_slip() {
                true => Self::Slip,
                false => Self::Novel,
            },
            1 => Self::Scarce,
            _ if seen => Self::Seen,
            _ => Self::Reordered,
        }
    }
}

/// How one step looks to the model.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    /// The state before it.
    pub state: StateId,
    pub seen: bool,
    pub level: Level,
}

/// The steps of a sequence, and its end if it has `ended`, as `look` sees them from their state and
/// index. After one that does not count as seen, the walk recovers.
#[inline]
pub(super) fn walk(
    steps: &Steps<'_>,
    events: Events<'_>,
    ended: bool,
    mut look: impl FnMut(StateId, usize) -> Sight,
) -> impl Iterator<Item = Sight> {
    let mut state = StateId::START;
    (0..events.len() + usize::from(ended)).map(move |at| {
        let next = events.get(at).map_or(Next::End, Next::from);
        let index = steps.index(state, next);
        let sight = look(state, index);
        state = steps.after(state, next, index, sight.seen);
        sight
    })
}

/// What is taken off a sequence's surprise for its length: with twice the usual number of steps it
/// has twice the chances of a rare one.
pub(super) fn allowance(usual_steps: f64, events: usize) -> Level {
    let ratio = (events + 1) as f64 / usual_steps;
    if ratio > 1.0 { steps::level(ratio) } else { 0 }
}

/// The mean number of steps in a training sequence, its end included.
pub(super) fn usual_steps(pdfa: &Pdfa) -> f64 {
    1.0 + pdfa.events() as f64 / pdfa.sequences().max(1) as f64
}
