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
/// The word must occur once in this many events.
const SPACING: usize = 50;
const LONGEST_WORD: usize = 16;
const MEAN_LENGTH: u32 = 30;

/// Excerpts of `sample`, if its sequences are long. One more symbol opens those that follow the
/// word, so that they do not pass for beginnings.
pub(super) fn excerpts(sample: &Sample) -> Option<Sample> {
    let sequences = sample.starts.len();
    // Sequences that come in copies are no random walks, and must be seen whole.
    let copies: u64 = sample.starts.iter().map(|&start| u64::from(sample.at(start).weight)).sum();
    if sample.tokens.len() < LONG * sequences || copies >= 2 * sequences as u64 {
        return None;
    }
    let mut after_word =
        after_frequent_word(sample, sample.tokens.len() / SPACING)?.into_iter().peekable();
    let (opening, end) = (sample.end, sample.end + 1);
    let mut excerpts = Sample { tokens: Vec::new(), starts: Vec::new(), end };
    // An excerpt is as likely to stop after any event, so its end says nothing about the state.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);

    let (mut is_copying, mut is_start) = (false, true);
    for (position, &token) in (0..).zip(&sample.tokens) {
        let follows_word = after_word.next_if_eq(&position).is_some();
        if !is_copying && (is_start || follows_word) {
            excerpts.starts.push(excerpts.tokens.len() as u32);
            excerpts.tokens.extend((!is_start).then_some(Token { symbol: opening, ..token }));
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

/// The positions after a long word that occurs at least `least` times, if any event does.
fn after_frequent_word(sample: &Sample, least: usize) -> Option<Vec<u32>> {
    let mut histogram = Histogram::new(sample);
    let (mut positions, mut length): (Vec<u32>, _) = ((0..sample.tokens.len() as u32).collect(), 0);
    while length < LONGEST_WORD {
        let once = |&position: &u32| Token { weight: 1, ..sample.at(position) };
        let events =
            histogram.of(positions.iter().map(once).filter(|token| token.symbol != sample.end));
        let commonest = events.iter().max_by_key(|&&(_, count)| count);
        let Some(&(symbol, _)) = commonest.filter(|&&(_, count)| count >= least as u64) else {
            break;
        };
        positions.retain(|&position| sample.at(position).symbol == symbol);
        positions.iter_mut().for_each(|position| *position += 1);
        length += 1;
    }
    (length > 0).then_some(positions)
}
