//! Laying out results for people.

use std::io::{self, Write};

pub use nerode::explain::words::{counted, list, name, percent};

/// An integer with thousands separators.
pub fn count(number: impl TryInto<u64>) -> String {
    nerode::explain::words::count(number.try_into().unwrap_or(u64::MAX))
}

/// Writes labels and their values, aligned.
pub fn facts(out: &mut dyn Write, facts: &[(&str, String)]) -> io::Result<()> {
    let width = facts.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    facts.iter().try_for_each(|(label, value)| writeln!(out, "{label:<width$}  {value}"))
}

/// Users' text as a cell of tab-separated output. A spreadsheet takes it for text, never a formula.
pub fn cell(text: &str) -> std::borrow::Cow<'_, str> {
    let shown = name(text);
    let is_formula = text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula || shown.starts_with('"') { format!("'{shown}").into() } else { shown }
}
