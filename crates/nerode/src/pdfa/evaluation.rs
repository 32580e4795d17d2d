//! How well a model fits a corpus.

use std::f64::consts::LN_2;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

use super::{Pdfa, Sampler};
use crate::sequences::Variants;
use crate::{Corpus, Error, Progress, Result, Symbol};

/// The fit of a model to data. Each end counts as an event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The number of sequences.
    pub sequences: usize,
    /// The number of events, without the ends.
    pub events: usize,
    /// How many of those are outside the model's alphabet.
    pub unknown_events: usize,
    /// The mean surprise. Lower is better. All unknown events count as one and the same.
    pub bits_per_event: f64,
    /// The same with the cost of saying which unknown event came, at their frequencies in this data.
    /// Models that know different events can be compared by it.
    pub named_bits_per_event: f64,
    /// Two to the power of `bits_per_event`: among how many equal choices the model guesses.
    pub perplexity: f64,
    /// The L1 distance, from 0 to 2, between a random half of the sequences and an equally large
    /// sample of the model. It needs two sequences at least.
    pub l1_model: Option<f64>,
    /// The same between the two halves: what a perfect model would reach.
    pub l1_halves: Option<f64>,
}

impl Pdfa {
    /// Measures the fit to `corpus`. The order of its sequences does not change the distances.
    pub fn evaluate(&self, corpus: &Corpus, progress: Progress<'_>) -> Result<Evaluation> {
        if corpus.is_empty() {
            return Err(Error::InvalidData("there are no sequences to evaluate".into()));
        }
        let steps = (corpus.events() + corpus.len()) as f64;
        let bits_per_event = -self.log_probs(corpus).iter().sum::<f64>() / LN_2 / steps;
        let unknown = self.unknown_counts(corpus);
        let unknown_events: usize = unknown.iter().sum();
        let naming = |&count: &usize| count as f64 * (unknown_events as f64 / count as f64).log2();
        let distances =
            (corpus.len() >= 2).then(|| self.l1_distances(corpus, progress)).transpose()?;
        Ok(Evaluation {
            sequences: corpus.len(),
            events: corpus.events(),
            unknown_events,
            bits_per_event,
            named_bits_per_event: bits_per_event + unknown.iter().map(naming).sum::<f64>() / steps,
            perplexity: bits_per_event.exp2(),
            l1_model: distances.map(|(model, _)| model),
            l1_halves: distances.map(|(_, halves)| halves),
        })
    }

    /// How often `corpus` has each event that the model lacks, in rising order.
    fn unknown_counts(&self, corpus: &Corpus) -> Vec<usize> {
        let known = corpus.alphabet().translation(&self.alphabet);
        let mut counts = vec![0; known.len()];
        if known.contains(&None) {
            corpus.sequences().flatten().for_each(|symbol| counts[symbol.index()] += 1);
        }
        let unknown = counts.into_iter().zip(known).filter(|&(n, known)| n > 0 && known.is_none());
        let mut counts: Vec<usize> = unknown.map(|(count, _)| count).collect();
        counts.sort_unstable();
        counts
    }

    /// Between two samples of one size, the L1 distance is twice the share that has no partner.
    fn l1_distances(&self, corpus: &Corpus, progress: Progress<'_>) -> Result<(f64, f64)> {
        let half = corpus.len() / 2;
        let ((first_half, paired_in_halves), sample) =
            rayon::join(|| self.first_half(corpus), || self.sampled(corpus, progress));
        let (sample, mut paired_with_model) = (sample?, 0);
        let mut rest = &sample[..];
        for (print, copies) in first_half {
            rest = &rest[rest.iter().take_while(|&&other| other < print).count()..];
            paired_with_model += rest.iter().take(copies).filter(|&&other| other == print).count();
        }
        let distance = |paired: usize| 2.0 * (half - paired) as f64 / half as f64;
        Ok((distance(paired_with_model), distance(paired_in_halves)))
    }

    /// The sorted fingerprints of a random half with their copies, and how many sequences have a
    /// partner in the other half. Those with an unknown event are left out: no sample equals them.
    fn first_half(&self, corpus: &Corpus) -> (Vec<(u64, usize)>, usize) {
        let variants = Variants::new(corpus);
        let known = variants.alphabet().translation(&self.alphabet);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        // Places left in the first half, in the second, and for an odd one out.
        let mut places = [corpus.len() / 2, corpus.len() / 2, corpus.len() % 2];
        let (mut first_half, mut paired) = (Vec::new(), 0);
        for index in 0..variants.len() {
            let mut dealt = [0; 3];
            for _ in 0..variants.copies(index) {
                let draw = random.random_range(0..places.iter().sum::<usize>());
                let part =
                    usize::from(draw >= places[0]) + usize::from(draw >= places[0] + places[1]);
                places[part] -= 1;
                dealt[part] += 1;
            }
            paired += dealt[0].min(dealt[1]);
            first_half.extend((dealt[0] > 0).then_some((index, dealt[0])));
        }
        let printed = |(index, copies)| {
            let events = variants.events(index).map(|symbol| known[symbol.index()]);
            events.clone().all(|event| event.is_some()).then(|| (fingerprint(events), copies))
        };
        let mut first_half: Vec<_> = first_half.into_par_iter().filter_map(printed).collect();
        first_half.par_sort_unstable();
        (first_half, paired)
    }

    /// The sorted fingerprints of a sample that is half as large as `corpus`.
    fn sampled(&self, corpus: &Corpus, progress: Progress<'_>) -> Result<Vec<u64>> {
        // A sample longer than any sequence has no partner, however it goes on.
        let longest = corpus.sequences().map(<[Symbol]>::len).max().unwrap_or(0);
        let (sampler, count) = (Sampler::new(self, 1), corpus.len() as u64 / 2);
        let done = AtomicU64::new(0);
        let draw = |numbers: Range<u64>| {
            let before = done.fetch_add(numbers.end - numbers.start, Ordering::Relaxed);
            progress.report("sampling", before, Some(count))?;
            Ok(numbers.map(|n| fingerprint(sampler.numbered(n).take(longest + 1))).collect())
        };
        let batches: Vec<_> = sampler.batches(count).collect();
        let mut sample =
            batches.into_par_iter().map(draw).collect::<Result<Vec<Vec<_>>>>()?.concat();
        sample.par_sort_unstable();
        Ok(sample)
    }
}

fn fingerprint(events: impl Iterator<Item = Option<Symbol>>) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    // No event is written as zero, so that a sequence differs from its prefixes.
    events.for_each(|event| hasher.write_u32(event.map_or(u32::MAX, |symbol| symbol.0 + 1)));
    hasher.finish()
}
