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
