//! Which sequences the default method learns its structure from, and which it holds out.
//!
//! A variant's hash places each of its copies on a line from 0 to 1, so any stretch of the line is
//! a uniform sample of the sequences, whatever their order in the input.

use super::sample::{Sample, thin};
use crate::Result;

use crate::sequences::Variants;

/// The share that is held out, of the sequences that are looked at.
const HELD_OUT: f64 = 0.1;
/// With fewer sequences or events than these, none can be spared.
const LEAST_SEQUENCES: usize = 300;
const LEAST_EVENTS: usize = 5_000;
/// Long sequences can be spared from as few as this.
const LEAST_LONG_SEQUENCES: usize = 20;
const MANY_EVENTS: usize = 50_000;

pub(super) struct Plan<'a> {
    variants: &'a Variants<'a>,
}

/// Sequences to learn from, and others to measure on.
pub(super) struct Split {
    /// The share of all sequences that the two make up.
    pub share: f64,
    /// That of `training` alone. No sample of this share or less has a sequence that is held out.
    pub training_share: f64,
    pub training: Sample,
    pub held_out: Sample,
}

impl<'a> Plan<'a> {
    pub fn new(variants: &'a Variants<'a>) -> Self {
        Self { variants }
    }

    /// The share of the sequences that has at most about `size` events in its variants.
    pub fn share_for(&self, size: usize) -> f64 {
        (size as f64 / self.variants.size() as f64)
            .max(LEAST_LONG_SEQUENCES as f64 / self.variants.len() as f64)
            .min(1.0)
    }

    pub fn symbols(&self) -> usize {
        self.variants.alphabet().len()
    }

    pub fn can_hold_out(&self) -> bool {
        let (sequences, events) = (self.variants.corpus().len(), self.variants.corpus().events());
        (sequences >= LEAST_SEQUENCES && events >= LEAST_EVENTS)
            || (sequences >= LEAST_LONG_SEQUENCES && events >= MANY_EVENTS)
    }

    /// The first `share` of the sequences.
    pub fn sample(&self, share: f64) -> Result<Sample> {
        Sample::new(self.variants, |index| self.copies(index, share))
    }

    /// The first `share` of the sequences in two parts, unless one would be empty.
    pub fn split(&self, share: f64) -> Result<Option<Split>> {
        let kept = share * (1.0 - HELD_OUT);
        let held_out = || {
            Sample::new(self.variants, |index| self.copies(index, share) - self.copies(index, kept))
        };
        let (training, held_out) = rayon::join(|| self.sample(kept), held_out);
        let split = Split { share, training_share: kept, training: training?, held_out: held_out? };
        Ok(Some(split)
            .filter(|split| !split.training.starts.is_empty() && !split.held_out.starts.is_empty()))
    }

    fn copies(&self, index: usize, share: f64) -> u32 {
        // Evenly spaced phases keep the share exact even among a few variants.
        let phase = ((index as u64) << 32) / self.variants.len() as u64;
        thin(self.variants.copies(index), share, phase as u32)
    }
}
