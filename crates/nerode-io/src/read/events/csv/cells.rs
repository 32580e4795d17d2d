//! Cutting CSV into cells as RFC 4180 does, with any one-byte separator.
//!
//! A quote opens a cell only at its start, so one in `5" disk` is text. Unlike lenient readers, this
//! one refuses a quote that runs over lines and then ends in mid-cell, or never: it would eat rows.

use std::borrow::Cow;

use crate::read::scan;
use crate::read::wording::quoted;

/// The offset of a quote that is not closed where a cell ends.
#[derive(Debug)]
pub struct StrayQuote(pub usize);

/// Follows the quotes of a text from one window to the next.
#[derive(Default)]
struct Quotes {
    /// Where the quoted cell that is being read began.
    open: Option<usize>,
    /// The second quote of a pair that stands for one.
    escaped: Option<usize>,
}

impl Quotes {
    /// A bit for each byte of the window at `offset` that is within quotes.
    #[inline(always)]
    fn inside(
        &mut self,
        text: &[u8],
        separator: u8,
        offset: usize,
        window: &[u8; 64],
    ) -> Result<u64, StrayQuote> {
        let mut inside = if self.open.is_some() { u64::MAX } else { 0 };
        let ends_cell =
            |byte: Option<&u8>| byte.is_none_or(|&byte| byte == separator || byte == b'\n');
        for bit in scan::bits(scan::mask(window, |byte| byte == b'"')) {
            let at = offset + bit;
            match self.open {
                None if ends_cell(text[..at].iter().rfind(|&&byte| byte != b' ')) => {
                    self.open = Some(at)
                }
                None => continue,
                Some(_) if self.escaped == Some(at) => continue,
                Some(_) if text.get(at + 1) == Some(&b'"') => {
                    self.escaped = Some(at + 1);
                    continue;
                }
                Some(start) => {
                    let next = text[at + 1..].iter().find(|&&byte| byte != b' ');
                    if !ends_cell(next) && text[start..at].contains(&b'\n') {
                        return Err(StrayQuote(start));
                    }
                    self.open = None;
                }
            }
            inside ^= u64::MAX << bit;
        }
        Ok(inside)
    }
}

/// The length of the whole rows with which `text` starts, and the quote left open after them.
pub fn whole_rows(text: &str, separator: u8) -> Result<(usize, Option<StrayQuote>), StrayQuote> {
    let text = text.as_bytes();
    let Some(first_quote) = memchr::memchr(b'"', text) else { return Ok((text.len(), None)) };
    let start = memchr::memrchr(b'\n', &text[..first_quote]).map_or(0, |end| end + 1);
    let (mut quotes, mut length) = (Quotes::default(), start);
    for (offset, window) in scan::windows(&text[start..], 0) {
        let inside = quotes.inside(text, separator, start + offset, &window)?;
        let ends = scan::mask(&window, |byte| byte == b'\n') & !inside;
        if ends != 0 {
            length = start + offset + 64 - ends.leading_zeros() as usize;
        }
    }
    Ok((length, quotes.open.map(StrayQuote)))
}

/// The cells of a text of under 4 GB.
#[derive(Default)]
pub struct Cells {
    /// Where each cell starts, and then where the next would.
    starts: Vec<u32>,
    /// For each row, the place in `starts` of the next row.
    row_ends: Vec<u32>,
    /// Not zero if a line ends within quotes.
    quoted_line_ends: u64,
}

impl Cells {
    /// Finds the rows of `text`, as far as a stray quote if there is one.
    pub fn cut(&mut self, text: &str, separator: u8) -> Result<(), StrayQuote> {
        self.starts.clear();
        self.row_ends.clear();
        self.starts.push(0);
        self.quoted_line_ends = 0;
        let text = text.as_bytes();
        let mut quotes = memchr::memchr(b'"', text).map(|_| Quotes::default());
        for (offset, window) in scan::windows(text, 0) {
            let inside = quotes
                .as_mut()
                .map_or(Ok(0), |quotes| quotes.inside(text, separator, offset, &window))?;
            let line_ends = scan::mask(&window, |byte| byte == b'\n');
            let row_ends = line_ends & !inside;
            self.quoted_line_ends |= line_ends & inside;
            let cuts = scan::mask(&window, |byte| byte == separator) & !inside | row_ends;
            let before = self.starts.len() as u32 - 1;
            self.row_ends
                .extend(scan::bits(row_ends).map(|end| before + (cuts << (63 - end)).count_ones()));
            self.starts.extend(scan::bits(cuts).map(|cut| (offset + cut + 1) as u32));
        }
        Ok(())
    }

    pub fn has_quoted_line_breaks(&self) -> bool {
        self.quoted_line_ends != 0
    }

    /// The rows of the `text` that was cut.
    pub fn rows<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Row<'a>> {
        let mut first = 0;
        self.row_ends.iter().map(move |&end| {
            let starts = &self.starts[std::mem::replace(&mut first, end as usize)..=end as usize];
            Row { text, starts }
        })
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a str,
    starts: &'a [u32],
}

impl<'a> Row<'a> {
    /// The number of cells.
    pub fn width(self) -> usize {
        self.starts.len() - 1
    }

    /// Where in the text the row is, with its line end.
    pub fn span(self) -> std::ops::Range<usize> {
        self.starts[0] as usize..self.starts[self.width()] as usize
    }

    /// The row as it is written, without its line end.
    pub fn text(self) -> &'a str {
        &self.text[self.span().start..self.span().end - 1]
    }

    /// Whether the row is a line drawn under a header, as databases and Markdown have it.
    pub fn is_rule(self) -> bool {
        let text = self.text();
        text.bytes().all(|byte| b"-=+:|,; \t".contains(&byte))
            && (text.contains("---") || text.contains("==="))
    }

    /// A cell's value: what is within its quotes, or else what is within the spaces around it.
    #[inline(always)]
    pub fn cell(self, place: usize) -> Result<Cow<'a, str>, String> {
        let Some(&[start, next]) = self.starts.get(place..place + 2) else { return Ok("".into()) };
        let cell = &self.text[start as usize..next as usize - 1];
        match cell.as_bytes() {
            [b'#'..=b'~', .., b'#'..=b'~'] => Ok(cell.into()),
            [b'"', inner @ .., b'"']
                if inner.iter().fold(true, |all, &byte| all & (byte != b'"')) =>
            {
                Ok(cell[1..cell.len() - 1].into())
            }
            _ => unwrapped(cell),
        }
    }

    /// Whether no cell from `place` on has a value.
    pub fn is_blank_from(self, place: usize) -> bool {
        (place..self.width()).all(|place| self.cell(place).is_ok_and(|cell| cell.is_empty()))
    }
}

fn unwrapped(cell: &str) -> Result<Cow<'_, str>, String> {
    let cell = cell.trim();
    let Some(opened) = cell.strip_prefix('"') else { return Ok(cell.into()) };
    match opened.strip_suffix('"') {
        Some(inner) if !inner.split("\"\"").any(|part| part.contains('"')) => {
            Ok(inner.replace("\"\"", "\"").into())
        }
        _ => Err(format!(
            "the cell {} goes on after its closing quote; put the whole cell in quotes, and double each quote within it",
            quoted(cell)
        )),
    }
}
