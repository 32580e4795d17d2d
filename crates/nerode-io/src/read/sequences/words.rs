//! Splitting lines into events.

use std::borrow::Cow;

use nerode::sequences::grouping::Interner;

use super::Parsed;
use crate::read::{Separator, scan};

/// Numbers the words of `text`, with one end for every line, blank or not.
pub(super) fn split(text: &str, interner: &mut Interner, parsed: &mut Parsed) {
    let text = &*with_plain_spaces(text);
    let mut after_space = 1;
    // Where a word began that runs on into the next window.
    let mut open = None;
    for (offset, window) in scan::windows(text.as_bytes(), b' ') {
        let spaces = scan::mask(&window, |byte| byte == b' ' || (9..=13).contains(&byte));
        let follows_space = spaces << 1 | after_space;
        after_space = spaces >> 63;
        let (mut starts, mut stops) = (!spaces & follows_space, spaces & !follows_space);
        let line_ends = scan::bits(scan::mask(&window, |byte| byte == b'\n'));
        let before = parsed.events.len();
        let ended_by = |end: usize| (stops << (63 - end)).count_ones() as usize;
        parsed.ends.extend(line_ends.map(|end| before + ended_by(end)));
        if stops != 0
            && let Some(start) = open.take()
        {
            let stop = offset + stops.trailing_zeros() as usize;
            parsed.events.push(interner.intern_within(text, start, stop));
            stops &= stops - 1;
        }
        parsed.events.extend(scan::bits(stops).map(|stop| {
            let start = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            interner.intern_within(text, offset + start, offset + stop)
        }));
        if starts != 0 {
            open = Some(offset + starts.trailing_zeros() as usize);
        }
    }
}

/// Like [`split`] for events that may contain spaces.
pub(super) fn split_at(
    separator: &Separator,
    text: &str,
    interner: &mut Interner,
    parsed: &mut Parsed,
) {
    for line in text.lines() {
        separator.split(line, |event| parsed.events.push(interner.intern(event)));
        parsed.ends.push(parsed.events.len());
    }
}

/// Makes every character of `text` an event, with one end for every line that is not blank.
pub(super) fn split_characters(text: &str, interner: &mut Interner, parsed: &mut Parsed) {
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let characters = line.char_indices();
        parsed.events.extend(
            characters.map(|(start, c)| interner.intern_within(line, start, start + c.len_utf8())),
        );
        parsed.ends.push(parsed.events.len());
    }
}

/// Replaces Unicode's other spaces.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    let unusual = |c: char| !c.is_ascii() && c.is_whitespace();
    // The first two bytes of each of them, in a loop that becomes vector code.
    let begins = |(&first, &second): (&u8, &u8)| {
        (first == 0xc2) & ((second == 0x85) | (second == 0xa0))
            | (0xe1..=0xe3).contains(&first) & ((second <= 0x81) | (second == 0x9a))
    };
    let pairs = || text.as_bytes().iter().zip(&text.as_bytes()[1..]);
    if text.is_ascii()
        || !pairs().fold(false, |any, pair| any | begins(pair))
        || !text.contains(unusual)
    {
        text.into()
    } else {
        text.replace(unusual, " ").into()
    }
}
