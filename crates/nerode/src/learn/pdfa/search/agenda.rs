//! Which edges or states are worth another look.
//!
//! After the first rounds, most are far from any gain, and little has changed around them.

/// Nats by which changes elsewhere may move a gain in a round,
const DRIFT: f32 = 1.0;
/// and by which one suffix may. Suffixes pull either way, so their effect grows as a square root.
const SWAY: f32 = 2.0;

#[derive(Default)]
pub(super) struct Agenda {
    entries: Vec<Entry>,
    round: u32,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Nats by which the best change fell short at the last look.
    shortfall: f32,
    /// The weight of the suffixes that have come or gone since.
    churn: f32,
    looked_at: u32,
}

impl Agenda {
    /// Starts a round, and lists those numbers below `count` that are due.
    pub fn due(&mut self, count: usize) -> Vec<u32> {
        self.entries.resize(count, Entry::default());
        self.round += 1;
        let is_due = |entry: &Entry| {
            let rested = (self.round - entry.looked_at) as f32;
            entry.shortfall <= DRIFT * rested + SWAY * entry.churn.sqrt()
        };
        (0..).zip(&self.entries).filter(|(_, entry)| is_due(entry)).map(|(id, _)| id).collect()
    }

    /// Notes the best `gain` that a look found.
    pub fn looked_at(&mut self, id: u32, gain: f64) {
        self.entries[id as usize] =
            Entry { shortfall: -gain as f32, churn: 0.0, looked_at: self.round };
    }

    /// Notes that suffixes of this `weight` have come or gone.
    pub fn stir(&mut self, id: u32, weight: u64) {
        if let Some(entry) = self.entries.get_mut(id as usize) {
            entry.churn += weight as f32;
        }
    }
}
