//! Numbers and users' names as they appear in sentences.

use std::borrow::Cow;

/// An integer with thousands separators.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count with a noun whose plural takes an s: `1 sequence`, `1,200 sequences`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A share as a short percentage that reads 0% or 100% only if it is.
///
/// ```
/// use nerode::explain::words::percent;
/// assert_eq!([0.614, 0.05, 0.00031, 0.9993].map(percent), ["61%", "5%", "0.031%", "99.93%"]);
/// ```
pub fn percent(share: f64) -> String {
    let value = share * 100.0;
    let decimals = match value {
        _ if value <= 0.0 || value >= 100.0 => 0.0,
        ..0.0001 => return "<0.0001%".into(),
        99.99.. => return ">99.99%".into(),
        99.0.. => -(100.0 - value).log10().floor(),
        _ => 1.0 - value.log10().floor(),
    } as usize;
    let text = format!("{value:.decimals$}");
    format!(
        "{}%",
        if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text }
    )
}

/// An event's name or an id on one line: quoted and escaped if it is empty, has space at an end,
/// or holds a character that a terminal would act on.
pub fn name(text: &str) -> Cow<'_, str> {
    if text.is_empty() || text.trim() != text || text.contains(is_unprintable) {
        format!("{text:?}").into()
    } else {
        text.into()
    }
}

/// Names separated by commas, with a count in place of those after the first `limit`.
pub fn list<'a>(names: impl ExactSizeIterator<Item = &'a str>, limit: usize) -> String {
    let more = names.len().saturating_sub(limit) as u64;
    let more = (more > 0).then(|| format!("and {} more", count(more)).into());
    names.take(limit).map(name).chain(more).collect::<Vec<_>>().join(", ")
}

/// Whether a character is a control, breaks a line or changes the direction of the text after it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}
