//! What comes so many events ahead, whatever comes between.
//!
//! A tree of suffixes thins out within a few free choices, so it cannot tell the third digit of a
//! fixed-width code from the fourth, or see that an early event decides a late one. This can.

use super::frontier::Frontier;
use super::marginal::ln_rising;
use super::sample::Sample;
use crate::pdfa::summed;

/// So few suffixes show only gross differences, and those are all that is looked for.
const SUFFIXES: u64 = 48;
const HORIZON: u32 = 40;
/// No test is made of a symbol that is rarer than this, or whose shares differ by under a third.
const TELLING: u64 = 8;
const GROSS: u64 = 3;
/// The log Bayes factor that tells two chances apart. It is strict, since there are many tests.
const DIFFERENT: f64 = -12.0;

/// How often each symbol comes at each distance, in the order of distance and symbol.
#[derive(Default)]
pub(super) struct Outlook(Vec<((u32, u32), u64)>);

impl Outlook {
    /// From a few of the suffixes at `positions`, whose total weight is `count`.
    pub fn new(sample: &Sample, positions: &[u32], count: u64) -> Self {
        let (rate, mut seen) = ((SUFFIXES as f64 / count as f64).min(1.0), Vec::new());
        for &position in positions {
            let weight = u64::from(sample.thinned(position, rate));
            if weight == 0 {
                continue;
            }
            for (distance, token) in (0..HORIZON).zip(&sample.tokens[position as usize..]) {
                seen.push(((distance, token.symbol), weight));
                if token.symbol == sample.end {
                    break;
                }
            }
        }
        Self(summed(seen))
    }

    /// Whether some symbol is far likelier at some distance in one than in the other.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.distances().zip(other.distances()).any(|(ours, theirs)| {
            let [our_total, their_total] =
                [ours, theirs].map(|side| side.iter().map(|&(_, count)| count).sum::<u64>());
            let differs = |&(key, _): &((u32, u32), u64)| {
                let [a, b] = [ours, theirs].map(|side| {
                    side.binary_search_by_key(&key, |&(key, _)| key).map_or(0, |at| side[at].1)
                });
                (a * their_total).abs_diff(b * our_total) * GROSS >= our_total * their_total
                    && coin(a + b, our_total + their_total)
                        - coin(a, our_total)
                        - coin(b, their_total)
                        < DIFFERENT
            };
            ours.iter().chain(theirs).filter(|&&(_, count)| count >= TELLING).any(differs)
        })
    }

    fn distances(&self) -> impl Iterator<Item = &[((u32, u32), u64)]> {
        self.0.chunk_by(|a, b| a.0.0 == b.0.0)
    }
}

/// By safe state: its outlook, and its visits when that was made.
#[derive(Default)]
pub(super) struct Outlooks(Vec<(Outlook, u64)>);

impl Outlooks {
    pub fn of(&mut self, frontier: &Frontier<'_>, state: u32) -> &Outlook {
        self.0.resize_with(frontier.graph.states.len(), Default::default);
        let (visits, (outlook, made_from)) =
            (frontier.graph.state(state).visits, &mut self.0[state as usize]);
        if *made_from < SUFFIXES && 2 * visits > 3 * *made_from {
            *outlook = Outlook::new(frontier.sample, frontier.pooled(state), visits);
            *made_from = visits;
        }
        outlook
    }
}

/// The log-likelihood of `hits` in `throws` of a coin whose chance is uniform beforehand.
fn coin(hits: u64, throws: u64) -> f64 {
    ln_rising(1.0, hits) - ln_rising((throws - hits + 1) as f64, hits + 1)
}
