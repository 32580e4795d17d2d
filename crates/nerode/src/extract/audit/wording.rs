//! An audit in words.

use std::fmt;

use super::{Audit, Group, Violation};
use crate::explain::words::{count, counted, name, percent};

const GROUPS_SHOWN: usize = 10;
const VIOLATIONS_SHOWN: usize = 4;
const MISSING_SHOWN: usize = 6;
const EXPECTED_SHOWN: usize = 12;

impl Audit {
    /// The verdict, in one sentence.
    pub fn headline(&self) -> String {
        let queries = match self.queries {
            1 => "1 query".into(),
            queries => format!("{} queries", count(queries as u64)),
        };
        let [lower, upper] = [self.lower_bound, self.upper_bound];
        match (self.groups.is_empty(), self.exhaustive) {
            (true, true) => {
                format!("No violation: none possible. The search was exhaustive ({queries}).")
            }
            (true, false) if self.exhaustive_to_max_length => format!(
                "No violation within {} ({queries}). Longer sequences, which were not searched, have probability {}.",
                counted(self.max_length as u64, "symbol"),
                chance(upper, f64::ceil)
            ),
            (true, false) => format!(
                "No violation found in {queries}. That is not a proof: the sequences not followed have probability {}.",
                chance(upper, f64::ceil)
            ),
            (false, true) => format!(
                "The probability of a violation is {}. The search was exhaustive ({queries}).",
                chance(lower, f64::round)
            ),
            (false, false) => format!(
                "The probability of a violation is between {} and {} ({queries}; a larger --max-queries narrows it).",
                chance(lower, f64::floor),
                chance(upper, f64::ceil)
            ),
        }
    }

    fn shown(&self, symbols: &[String], text: &str) -> String {
        match symbols {
            _ if self.over_characters => format!("{text:?}"),
            [] => "(nothing)".into(),
            _ => symbols.iter().map(|symbol| name(symbol)).collect::<Vec<_>>().join(" "),
        }
    }

    fn write_group(&self, out: &mut fmt::Formatter<'_>, index: usize) -> fmt::Result {
        let group = &self.groups[index];
        let place = match group.after.concat() {
            text if text.is_empty() => "at the start".into(),
            text => format!("after {}", self.shown(&group.after, &text)),
        };
        let (share, ways) = (chance(group.probability, f64::round), counted(group.count, "way"));
        writeln!(out, "\n{share} {place}, where it should be {} ({ways})", self.expected(group))?;
        // The likeliest by each offending symbol come first.
        let mut seen = hashbrown::HashSet::new();
        let (mut members, repeats): (Vec<&Violation>, Vec<_>) = self
            .violations
            .iter()
            .filter(|violation| violation.group == index)
            .partition(|violation| seen.insert(violation.symbols.get(violation.position)));
        members.extend(repeats);
        members.truncate(VIOLATIONS_SHOWN);
        members.sort_by(|a, b| b.log_prob.total_cmp(&a.log_prob));
        members.iter().try_for_each(|violation| {
            let share = chance(violation.log_prob.exp(), f64::round);
            let more = if violation.finished { "" } else { " …" };
            writeln!(out, "  {share:>9}  {}{more}", self.shown(&violation.symbols, &violation.text))
        })
    }

    fn expected(&self, group: &Group) -> String {
        let mut options = match self.over_characters {
            true => ranges(&group.expected),
            false => group.expected.iter().map(|symbol| name(symbol).into_owned()).collect(),
        };
        if options.len() > EXPECTED_SHOWN {
            let others = options.split_off(EXPECTED_SHOWN - 1).len();
            options.push(counted(others as u64, "other"));
        }
        options.extend(group.end_expected.then(|| "the end".into()));
        match options.pop().unwrap_or_default() {
            last if options.is_empty() => last,
            last => format!("{} or {last}", options.join(", ")),
        }
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.headline())?;
        (0..self.groups.len().min(GROUPS_SHOWN))
            .try_for_each(|index| self.write_group(out, index))?;
        if let Some(more @ 1..) = self.groups.len().checked_sub(GROUPS_SHOWN) {
            writeln!(
                out,
                "\nThe specification is left at {}.",
                counted(more as u64, "more point")
            )?;
        }
        if !self.missing.is_empty() {
            writeln!(out, "\nValid, but impossible for the model, for example:")?;
        }
        let mut shown = self.missing.iter().take(MISSING_SHOWN);
        shown.try_for_each(|missing| {
            writeln!(out, "  {}", self.shown(&missing.symbols, &missing.text))
        })
    }
}

/// A probability to two digits, rounded as a bound must be, and never shown as zero or one.
fn chance(probability: f64, round: fn(f64) -> f64) -> String {
    let probability = probability.max(1e-300);
    let unit = 10f64.powf(probability.log10().floor() - 1.0);
    // Without the rounding inside, noise in the last place would move a whole unit.
    match round((probability / unit * 1e9).round() / 1e9) * unit {
        rounded if rounded < 1e-5 => format!("{rounded:.1e}"),
        _ if probability > 0.99 => percent(round(probability * 1e4) / 1e4),
        rounded => percent(rounded),
    }
}

/// Sorted characters, with each run of three or more as its two ends.
fn ranges(characters: &[String]) -> Vec<String> {
    let code = |character: &String| character.chars().next().map_or(0, u32::from);
    let words = |run: &[String]| match run {
        [first, _, .., last] => vec![format!("{first:?} to {last:?}")],
        [other] if !other.is_ascii() => vec!["a character outside ASCII".into()],
        _ => run.iter().map(|character| format!("{character:?}")).collect(),
    };
    characters.chunk_by(|a, b| code(a) + 1 == code(b)).flat_map(words).collect()
}
