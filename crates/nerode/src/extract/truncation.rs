//! Temperature, top-k, top-p and min-p, in the order and with the ties of `transformers`.

use serde::{Deserialize, Serialize};

use super::Answer;
use crate::{Error, Result, Symbol};

/// A probability this close to a threshold counts as on it, however it was rounded.
const SLACK: f64 = 1e-9;

/// The sampling settings that decide what a model can generate. The end competes like any symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct Truncation {
    /// Keep the K likeliest symbols, and any that tie with the last; 0 keeps all
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub top_k: Option<usize>,
    /// Keep the fewest symbols whose probabilities add up to P
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub top_p: Option<f64>,
    /// Keep the symbols that are at least P times as likely as the likeliest
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub min_p: Option<f64>,
    /// Divide the logits by T, before anything is cut
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub temperature: Option<f64>,
}

/// A symbol or the end (`None`), with its probability as a share of the highest.
type Weighted = (Option<Symbol>, f64);

impl Truncation {
    /// Fails if a setting is out of range.
    pub fn validate(&self) -> Result<()> {
        let problem = if self.top_p.is_some_and(|p| !(p > 0.0 && p <= 1.0)) {
            "top-p must be above 0 and at most 1"
        } else if self.min_p.is_some_and(|p| !(0.0..=1.0).contains(&p)) {
            "min-p must be from 0 to 1"
        } else if self.temperature.is_some_and(|t| !(t > 0.0 && t.is_finite())) {
            "the temperature must be above 0; for greedy decoding, set top-k to 1"
        } else {
            return Ok(());
        };
        Err(Error::InvalidOption(problem.into()))
    }

    /// Fails unless something is cut, since a neural model gives every token some probability.
    pub fn require_a_cut(&self) -> Result<()> {
        if self.most().is_some() || self.nucleus().is_some() || self.min_p.is_some_and(|p| p > 0.0)
        {
            return Ok(());
        }
        Err(Error::InvalidOption(
            "without truncation a language model can generate anything; give the --top-k, --top-p or --min-p that you sample with".into(),
        ))
    }

    /// These settings, and those of `defaults` where there are none.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            top_k: self.top_k.or(defaults.top_k),
            top_p: self.top_p.or(defaults.top_p),
            min_p: self.min_p.or(defaults.min_p),
            temperature: self.temperature.or(defaults.temperature),
        }
    }

    /// Truncates probabilities, or counts. Of equals at the edge of top-p, the first are kept.
    pub fn of_probabilities(&self, next: impl Iterator<Item = (Symbol, f64)>, end: f64) -> Answer {
        let outcomes = next.map(|(symbol, weight)| (Some(symbol), weight)).chain([(None, end)]);
        let mut outcomes: Vec<Weighted> = outcomes.filter(|&(_, weight)| weight > 0.0).collect();
        let highest = outcomes.iter().fold(0.0, |highest, &(_, weight)| weight.max(highest));
        for (_, weight) in &mut outcomes {
            *weight = (*weight / highest).powf(self.sharpness()).max(f64::MIN_POSITIVE);
        }
        self.cut(outcomes, None)
    }

    /// Truncates logits by token id, of which `ends` end the text. `None` if they are not numbers.
    ///
    /// A vocabulary is large and little of it survives, so only a shortlist is sorted.
    pub fn of_logits(&self, logits: &[f32], ends: &[u32]) -> Option<Answer> {
        let highest = highest(logits)?;
        let shortlist = |floor: f32| -> Vec<Weighted> {
            let weighted = |(id, logit): (usize, f32)| {
                let weight = ((f64::from(logit) - f64::from(highest)) * self.sharpness()).exp();
                let symbol = (!ends.contains(&(id as u32))).then(|| Symbol::new(id));
                (weight > 0.0).then_some((symbol, weight))
            };
            at_least(logits, floor).filter_map(weighted).collect()
        };
        // Top-p is a share of what top-k leaves; without top-k, of everything.
        let total = (self.most().is_none() && self.nucleus().is_some())
            .then(|| total_weight(logits, highest, self.sharpness() as f32));
        let min_p = self.min_p.filter(|_| self.most().is_none() || self.nucleus().is_none());
        let deepest = min_p.map_or(f64::INFINITY, |p| 0.01 - p.ln());
        let mut depth: f64 = 4.0;
        loop {
            let floor = f64::from(highest) - depth.min(deepest) / self.sharpness();
            let listed = shortlist((floor as f32).next_down());
            let mass = || listed.iter().map(|&(_, weight)| weight).sum::<f64>();
            if depth >= deepest.min(-f64::MIN_POSITIVE.ln())
                || self.most().is_some_and(|k| listed.len() >= k)
                || total.zip(self.nucleus()).is_some_and(|(total, p)| mass() >= p * total)
            {
                return Some(self.cut(listed, total));
            }
            depth *= 1.4;
        }
    }

    fn sharpness(&self) -> f64 {
        self.temperature.map_or(1.0, f64::recip)
    }

    fn most(&self) -> Option<usize> {
        self.top_k.filter(|&k| k > 0)
    }

    fn nucleus(&self) -> Option<f64> {
        self.top_p.filter(|&p| p < 1.0)
    }

    /// `total` is the weight of all outcomes, if `outcomes` are only the likeliest.
    fn cut(&self, mut outcomes: Vec<Weighted>, total: Option<f64>) -> Answer {
        let mass = |outcomes: &[Weighted]| outcomes.iter().map(|&(_, weight)| weight).sum::<f64>();
        outcomes.sort_by(|a, b| b.1.total_cmp(&a.1));
        if let Some(&(_, last)) = self.most().and_then(|k| outcomes.get(k - 1)) {
            outcomes.retain(|&(_, weight)| weight >= last);
        }
        if let Some(p) = self.nucleus() {
            let mut wanted = total.unwrap_or_else(|| mass(&outcomes)) * p * (1.0 - SLACK);
            outcomes.retain(|&(_, weight)| {
                let is_needed = wanted > 0.0;
                wanted -= weight;
                is_needed
            });
        }
        if let Some(p) = self.min_p {
            outcomes.retain(|&(_, weight)| weight >= p * (1.0 - SLACK));
        }
        let (kept, mut answer) = (mass(&outcomes), Answer::default());
        for (outcome, weight) in outcomes {
            match outcome {
                Some(symbol) => answer.next.push((symbol, weight / kept)),
                None => answer.end += weight / kept,
            }
        }
        answer
    }
}

/// The loops below take this many logits at a time and do not branch, so that they vectorise.
const LANES: usize = 32;

/// The highest logit, if it is finite and none is NaN.
fn highest(logits: &[f32]) -> Option<f32> {
    let (mut lanes, mut has_nan) = ([f32::NEG_INFINITY; LANES], [0u32; LANES]);
    for chunk in logits.chunks(LANES) {
        for ((lane, nan), &logit) in lanes.iter_mut().zip(&mut has_nan).zip(chunk) {
            *lane = if logit > *lane { logit } else { *lane };
            *nan |= u32::from(logit.is_nan());
        }
    }
    let highest = lanes.into_iter().fold(f32::NEG_INFINITY, f32::max);
    (highest.is_finite() && has_nan == [0; LANES]).then_some(highest)
}

fn at_least(logits: &[f32], floor: f32) -> impl Iterator<Item = (usize, f32)> {
    let has_any = move |chunk: &[f32]| chunk.iter().fold(false, |any, &x| any | (x >= floor));
    let chunks = logits.chunks(LANES).enumerate().filter(move |(_, chunk)| has_any(chunk));
    chunks
        .flat_map(|(index, chunk)| (index * LANES..).zip(chunk.iter().copied()))
        .filter(move |&(_, logit)| logit >= floor)
}

fn total_weight(logits: &[f32], highest: f32, sharpness: f32) -> f64 {
    let mut lanes = [0f64; LANES];
    for chunk in logits.chunks(LANES) {
        for (lane, &logit) in lanes.iter_mut().zip(chunk) {
            *lane += f64::from(exp((logit - highest) * sharpness));
        }
    }
    lanes.iter().sum()
}

/// eˣ for x ≤ 0, to single precision. The standard one is a call, which does not vectorise.
#[inline]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let power = if x > -80.0 { x } else { -80.0 } * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let rest = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let taylor = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = taylor.into_iter().fold(1.0 / 720.0, |sum, term| sum * rest + term);
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}
