//! JSON Lines with a sequence a line: an array, or an object with the array under `symbols`.

use nerode::sequences::grouping::Interner;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Parsed;
use crate::read::json;

#[derive(Deserialize)]
struct Example<'a> {
    #[serde(borrow)]
    symbols: Vec<&'a RawValue>,
    accept: Option<&'a RawValue>,
}

/// Whether `line` is an object that holds a sequence, as opposed to one event.
pub fn is_example(line: &str) -> bool {
    serde_json::from_str::<Example<'_>>(line).is_ok()
}

/// Adds the sequence on `line`.
pub(super) fn parse(
    number: u64,
    line: &str,
    interner: &mut Interner,
    parsed: &mut Parsed,
) -> Result<(), String> {
    let before = parsed.events.len();
    let add = |start, end| parsed.events.push(interner.intern_within(line, start, end));
    if plain_items(line.as_bytes(), add).is_some() {
        parsed.ends.push(parsed.events.len());
        return Ok(());
    }
    parsed.events.truncate(before);
    let values = match line.trim_start().as_bytes().first() {
        None => return Ok(()),
        Some(b'{') => serde_json::from_str(line).map(|Example { symbols, accept }| {
            let verdict = accept.map(RawValue::get).filter(|text| !text.starts_with('['));
            parsed.labels.extend(verdict.map(|verdict| (interner.intern(verdict), number)));
            symbols
        }),
        Some(_) => serde_json::from_str(line),
    };
    for value in values.map_err(json::problem)? {
        if value.get() == "null" {
            return Err("an event is null; remove it, or give it a name".to_owned());
        }
        let name = json::text(value).map_err(|problem| {
            format!(
                "{problem}; JSON Lines has one sequence or event a line, as `jq -c '.[]'` writes"
            )
        })?;
        parsed.events.push(interner.intern(&name));
    }
    parsed.ends.push(parsed.events.len());
    Ok(())
}

/// Calls `each` with the bounds of the items, as long as they are whole numbers or strings without
/// escapes. Nearly every line is all such, and is read three times as fast as a parser does it.
#[inline]
fn plain_items(line: &[u8], mut each: impl FnMut(usize, usize)) -> Option<()> {
    let run = |from: usize, within: fn(u8) -> bool| {
        Some(from + line[from..].iter().position(|&byte| !within(byte))?)
    };
    let mut at = line.starts_with(b"[").then_some(1)?;
    loop {
        let (start, end, after) = match *line.get(at)? {
            b'"' => {
                let end = run(at + 1, |byte| byte != b'"' && byte != b'\\' && byte >= b' ')?;
                (line[end] == b'"').then_some((at + 1, end, end + 1))?
            }
            b'0' => (at, at + 1, at + 1),
            b'1'..=b'9' => run(at, |byte| byte.is_ascii_digit()).map(|end| (at, end, end))?,
            _ => return None,
        };
        each(start, end);
        at = match line[after..] {
            [b']'] => return Some(()),
            [b',', b' ', ..] => after + 2,
            [b',', ..] => after + 1,
            _ => return None,
        };
    }
}
