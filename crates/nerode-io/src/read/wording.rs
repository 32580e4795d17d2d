//! Numbers and users' text as they appear in notes and errors.

/// A number with thousands separated, and its noun: `1,434 rows`.
pub(super) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    nerode::explain::words::counted(number.try_into().unwrap_or(u64::MAX), noun)
}

/// The start of a line or value, with nothing in it that a terminal would obey.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 200;
    let mut shown = String::new();
    for (index, character) in text.chars().take(SHOWN + 1).enumerate() {
        match character {
            _ if index == SHOWN => shown.push('…'),
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// An [`excerpt`] in quotes.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text))
}

/// Names in quotes, with `separator` between them; a long list is cut short.
pub(super) fn listed(names: impl IntoIterator<Item: AsRef<str>>, separator: &str) -> String {
    const SHOWN: usize = 40;
    let mut names = names.into_iter();
    let mut shown: Vec<String> =
        names.by_ref().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(separator)
}

/// A value as it must be typed after an option.
pub(super) fn typed(value: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-:.".contains(c);
    if !value.is_empty() && value.chars().all(plain) {
        return excerpt(value);
    }
    format!("'{}'", excerpt(value).replace('\'', r"'\''"))
}

/// `error` with one more line.
pub(super) fn with_advice(mut error: crate::Error, advice: &str) -> crate::Error {
    if let crate::Error::Content { problem, .. } = &mut error {
        problem.push_str("\n  ");
        problem.push_str(advice);
    }
    error
}
