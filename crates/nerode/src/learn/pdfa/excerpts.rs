//! Many short sequences, cut from a few long ones.
//!
//! The frontier loop knows a state only by the sequences that have reached it, and a few sequences
//! tell it little. But wherever one frequent word has just been read, the machine is likely to be
//! in one state, so what follows can stand for a sequence that starts there.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::sample::{Histogram, Sample, Token};

/// Sequences are long from this mean length on.
const LONG: usize = 200;
/// A word must occur once in this many events.
const SPACING: usize = 50;
const LONGEST_WORD: usize = 16;
/// A stretch of this many events without a word is a phase that needs a word of its own.
const GAP: u32 = 500;
const MOST_WORDS: u32 = 8;
const MEAN_LENGTH: u32 = 30;

/// Excerpts of `sample`, if its sequences are long. For each word, one more symbol opens those that
/// follow it, so that they do not pass for beginnings.
pub(super) fn excerpts(sample: &Sample) -> Option<Sample> {
    let sequences = sample.starts.len();
    // Sequences that come in copies are no random walks, and must be seen whole.
    let copies: u64 = sample.starts.iter().map(|&start| u64::from(sample.at(start).weight)).sum();
    if sample.tokens.len() < LONG * sequences || copies >= 2 * sequences as u64 {
        return None;
    }
    let mut openings = openings(sample).into_iter().peekable();
    openings.peek()?;
    let end = sample.end + MOST_WORDS;
    let mut excerpts = Sample { tokens: Vec::new(), starts: Vec::new(), end };
    // An excerpt is as likely to stop after any event, so its end says nothing about the state.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let (mut is_copying, mut is_start) = (false, true);
    for (position, &token) in (0..).zip(&sample.tokens) {
        let opening = openings
            .next_if(|&(at, _)| at == position)
            .map(|(_, symbol)| Token { symbol, ..token });
        if !is_copying && (is_start || opening.is_some()) {
            excerpts.starts.push(excerpts.tokens.len() as u32);
            excerpts.tokens.extend(opening);
            is_copying = true;
        }
        is_start = token.symbol == sample.end;
        if is_copying {
            is_copying = !is_start && !random.random_ratio(1, MEAN_LENGTH);
            excerpts.tokens.push(if is_copying { token } else { Token { symbol: end, ..token } });
        }
    }
    Some(excerpts)
}

/// The ascending positions that follow a word, each with that word's symbol.
fn openings(sample: &Sample) -> Vec<(u32, u32)> {
    let mut openings: Vec<(u32, u32)> = Vec::new();
    for symbol in sample.end..sample.end + MOST_WORDS {
        let bounds = || openings.iter().map(|&(at, _)| at);
        let stretches =
            [0].into_iter().chain(bounds()).zip(bounds().chain([sample.tokens.len() as u32]));
        let uncovered =
            stretches.filter(|(from, to)| to - from > GAP).flat_map(|(from, to)| from..to);
        let Some(positions) = after_frequent_word(sample, uncovered.collect()) else { break };
        openings.extend(positions.into_iter().map(|at| (at, symbol)));
        openings.sort_unstable();
        openings.dedup_by_key(|&mut (at, _)| at);
    }
    openings
}

/// The positions after a long word that is frequent at `positions`, if any event is.
fn after_frequent_word(sample: &Sample, mut positions: Vec<u32>) -> Option<Vec<u32>> {
    let least = (positions.len() / SPACING).max(SPACING) as u64;
    let (mut histogram, mut length) = (Histogram::new(sample), 0);
    while length < LONGEST_WORD {
        let once = |&position: &u32| Token { weight: 1, ..sample.at(position) };
        let events = positions.iter().map(once).filter(|token| token.symbol != sample.end);
        let commonest = histogram.of(events).iter().max_by_key(|&&(_, count)| count);
        let Some(&(symbol, _)) = commonest.filter(|&&(_, count)| count >= least) else { break };
        positions.retain(|&position| sample.at(position).symbol == symbol);
        positions.iter_mut().for_each(|position| *position += 1);
        length += 1;
    }
    (length > 0).then_some(positions)
}
