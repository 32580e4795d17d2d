//! Why a sequence went wrong: the small repair after which it runs normally for longest.
//!
//! A model may notice a fault an event or two late, so repairs are also tried a little before the
//! step that it flagged. Of repairs that work equally well, the likeliest wins.

use super::Events;
use super::deviation::Sight;
use super::finding::Cause;
use super::steps::Steps;
use crate::pdfa::Next;
use crate::{StateId, Symbol};

/// How many events before the flagged step a repair may begin.
const LOOK_BACK: usize = 2;
/// How many events after it a repair is followed.
const LOOK_AHEAD: usize = 8;
/// A repair is believed if the flagged step and this many more are normal, or all that there are.
const PROOF: usize = 2;
/// How far an event may have moved.
const FARTHEST_MOVE: usize = 3;

pub(super) struct Doctor<'a, IsNormal> {
    pub steps: &'a Steps<'a>,
    /// By a step's index: whether a repaired sequence may take it.
    pub is_normal: IsNormal,
}

/// Where a repaired sequence is, and how likely its way there was.
#[derive(Clone, Copy)]
struct Trail {
    state: StateId,
    chance: f32,
}

impl<IsNormal: Fn(usize) -> bool> Doctor<'_, IsNormal> {
    /// The cause of the step `at` of a sequence that took `path`.
    pub fn diagnose(&self, events: Events<'_>, path: &[Sight], at: usize, ended: bool) -> Cause {
        let (from, to) = (at.saturating_sub(LOOK_BACK), events.len().min(at + LOOK_AHEAD));
        let buffer: [_; LOOK_BACK + LOOK_AHEAD] =
            std::array::from_fn(|place| events.get(from + place).flatten());
        let window = &buffer[..to - from];
        let ends = ended && to == events.len();
        let needed = (window.len() + usize::from(ends)).min(at - from + 1 + PROOF);
        let mut search = Search { doctor: self, window, ends, needed, best: None };
        let mut chance = 1.0;
        for place in 0..=at - from {
            let trail = Trail { state: path[from + place].state, chance };
            search.try_repairs(trail, place, at == events.len());
            let taken = window.get(place).and_then(|&event| self.take(trail, event.into()));
            chance = taken.map_or(chance, |trail| trail.chance);
        }
        let unexplained = match path[at] {
            _ if at == events.len() => Cause::EarlyEnd,
            Sight { seen: true, .. } => Cause::Rare,
            _ => Cause::Unexpected,
        };
        search.best.and_then(|best| best.cause).unwrap_or(unexplained)
    }

    /// A trail taken one step further, if that step is normal.
    #[inline(always)]
    fn take(&self, trail: Trail, next: Next) -> Option<Trail> {
        let index = self.steps.pdfa.place(trail.state, next)?;
        let step = self.steps.get(index);
        (self.is_normal)(index)
            .then_some(Trail { state: step.target, chance: trail.chance * step.chance })
    }
}

struct Search<'a, IsNormal> {
    doctor: &'a Doctor<'a, IsNormal>,
    window: &'a [Option<Symbol>],
    /// Whether the sequence ends with the window.
    ends: bool,
    /// The reach that a repair must have.
    needed: usize,
    best: Option<Repair>,
}

struct Repair {
    /// How many steps of the window it explains.
    reach: usize,
    chance: f32,
    /// `None` if one event stood in for another.
    cause: Option<Cause>,
}

impl<IsNormal: Fn(usize) -> bool> Search<'_, IsNormal> {
    /// Tries each repair that begins at `place` of the window.
    fn try_repairs(&mut self, trail: Trail, place: usize, flagged_at_end: bool) {
        let (doctor, window) = (self.doctor, self.window);
        let Some(&Some(event)) = window.get(place) else { return };
        // Any event might have been the extra one, so that repair is the less likely for it.
        let stray = |trail: Trail| Trail {
            chance: trail.chance / doctor.steps.pdfa.alphabet().len() as f32,
            ..trail
        };
        for distance in 1..=FARTHEST_MOVE {
            let Some(&Some(other)) = window.get(place + distance) else { break };
            if other == event {
                continue;
            }
            let moved = &window[place..=place + distance];
            let trail = Trail { chance: trail.chance / (distance * distance) as f32, ..trail };
            let too_early = moved[1..].iter().chain(&moved[..1]);
            let cause = Cause::Order { early: event, late: other };
            self.follow(trail, too_early.copied(), place + moved.len(), Some(cause));
            if distance > 1 {
                let too_late = moved[distance..].iter().chain(&moved[..distance]);
                self.follow(trail, too_late.copied(), place + moved.len(), Some(cause));
            }
        }
        let repeated = place > 0 && window[place - 1] == Some(event);
        // Leaving out the last events would excuse any sequence that stops in a second round.
        if repeated || !flagged_at_end {
            let cause = Cause::Extra { event, repeated };
            self.follow(if repeated { trail } else { stray(trail) }, [], place + 1, Some(cause));
        }
        for &suspect in doctor.steps.likeliest(trail.state) {
            if let Some(after) =
                doctor.take(trail, Next::Event(suspect)).filter(|_| suspect != event)
            {
                self.follow(after, [], place, Some(Cause::Missing(suspect)));
                if !flagged_at_end {
                    self.follow(stray(after), [], place + 1, None);
                }
            }
        }
    }

    /// Takes the `repaired` events, then the window from `resume` for as long as it is normal.
    #[inline(always)]
    fn follow(
        &mut self,
        trail: Trail,
        repaired: impl IntoIterator<Item = Option<Symbol>>,
        resume: usize,
        cause: Option<Cause>,
    ) {
        let doctor = self.doctor;
        let Some(mut trail) =
            repaired.into_iter().try_fold(trail, |trail, event| doctor.take(trail, event.into()))
        else {
            return;
        };
        let mut reach = resume;
        while let Some(further) =
            self.window.get(reach).and_then(|&event| doctor.take(trail, event.into()))
        {
            (trail, reach) = (further, reach + 1);
        }
        if reach == self.window.len()
            && self.ends
            && let Some(ended) = doctor.take(trail, Next::End)
        {
            (trail, reach) = (ended, reach + 1);
        }
        let better = |best: &Repair| (reach, trail.chance) > (best.reach, best.chance);
        if reach >= self.needed && self.best.as_ref().is_none_or(better) {
            self.best = Some(Repair { reach, chance: trail.chance, cause });
        }
    }
}
