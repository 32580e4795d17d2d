//! The data that the learners walk: distinct sequences in one flat array, so that a suffix is an
//! index into it.

use crate::sequences::Variants;
use crate::{Error, Result};

/// An event or an end, with the number of copies of its sequence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub symbol: u32,
    pub weight: u32,
}

#[derive(Debug)]
pub(super) struct Sample {
    pub tokens: Vec<Token>,
    /// Where each sequence begins.
    pub starts: Vec<u32>,
    /// The symbol that marks an end: the alphabet's size.
    pub end: u32,
}

impl Sample {
    /// Takes `copies(index)` copies of each variant.
    pub fn new(variants: &Variants<'_>, copies: impl Fn(usize) -> u32) -> Result<Self> {
        let taken: Vec<(usize, u32)> = (0..variants.len())
            .map(|index| (index, copies(index)))
            .filter(|&(_, weight)| weight > 0)
            .collect();
        let size: usize = taken.iter().map(|&(index, _)| variants.events(index).len() + 1).sum();
        if size >= u32::MAX as usize {
            return Err(Error::Limit(
                "this method takes at most 4 billion events; use the default method".into(),
            ));
        }
        let end = variants.alphabet().len() as u32;
        let mut sample =
            Self { tokens: Vec::with_capacity(size), starts: Vec::with_capacity(taken.len()), end };
        for (index, weight) in taken {
            sample.starts.push(sample.tokens.len() as u32);
            sample
                .tokens
                .extend(variants.events(index).map(|symbol| Token { symbol: symbol.0, weight }));
            sample.tokens.push(Token { symbol: end, weight });
        }
        Ok(sample)
    }

    #[inline]
    pub fn at(&self, position: u32) -> Token {
        self.tokens[position as usize]
    }

    /// The share `rate` of the weight at `position`.
    #[inline]
    pub fn thinned(&self, position: u32, rate: f64) -> u32 {
        thin(self.at(position).weight, rate, position.wrapping_mul(0x9e37_79b9))
    }

    /// The number of symbols, the end among them.
    pub fn width(&self) -> usize {
        self.end as usize + 1
    }
}

/// The share `rate` of `weight`, rounded up or down by `hash` so that it is right on average.
#[inline]
pub(super) fn thin(weight: u32, rate: f64, hash: u32) -> u32 {
    (f64::from(weight) * rate + f64::from(hash) / 4_294_967_296.0) as u32
}

/// Adds up the first symbols of suffixes, reusing its memory.
pub(super) struct Histogram {
    by_symbol: Vec<u64>,
    counts: Vec<(u32, u64)>,
}

impl Histogram {
    pub fn new(sample: &Sample) -> Self {
        Self { by_symbol: vec![0; sample.width()], counts: Vec::new() }
    }

    /// Each symbol that occurs with its weight, in the symbols' order.
    pub fn of(&mut self, tokens: impl Iterator<Item = Token>) -> &[(u32, u64)] {
        self.counts.clear();
        for token in tokens {
            let count = &mut self.by_symbol[token.symbol as usize];
            if *count == 0 {
                self.counts.push((token.symbol, 0));
            }
            *count += u64::from(token.weight);
        }
        for (symbol, count) in &mut self.counts {
            *count = std::mem::take(&mut self.by_symbol[*symbol as usize]);
        }
        self.counts.sort_unstable();
        &self.counts
    }
}
