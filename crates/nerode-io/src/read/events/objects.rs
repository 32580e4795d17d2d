//! JSON Lines with an object for each event. A key within a nested object is called `outer.inner`.

use std::borrow::Cow;

use nerode::Alphabet;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::columns::Column;
use super::piece::When;
use super::time::Look;
use super::{Table, Worker};
use crate::read::source::Source;
use crate::read::{json, limits};
use crate::{Error, Result};

/// Levels of objects whose keys are columns.
const DEPTH: usize = 4;
/// Lines whose keys are the columns.
const SAMPLE_LINES: usize = 200;
/// An object under a longer key has no columns, which would each repeat that key.
const LONGEST_PREFIX: usize = 1000;

pub fn read(table: &mut Table<'_>, mut source: Source) -> Result<()> {
    let file = source.name().to_owned();
    let mut samples = Samples::default();
    for (number, line) in (1..).zip(source.head()?.lines()).take(SAMPLE_LINES) {
        let found = add_samples(line, "", DEPTH, &mut samples);
        found.map_err(|cause| Error::at_line(&file, number, json::problem(cause)))?;
    }
    let column = |(name, values): (&str, Vec<&RawValue>)| {
        let texts = values.into_iter().filter_map(|value| json::text(value).ok());
        Column { name: name.to_owned(), look: Look::of_column(texts) }
    };
    let columns: Vec<Column> = samples.keys.names().zip(samples.values).map(column).collect();
    let plan = table.choose(&file, &columns)?;
    let needed = plan.choice.places.iter().flatten();
    let wanted: Vec<(usize, &str)> = needed.map(|&place| (place, &*columns[place].name)).collect();
    let parse = |Worker { block, piece, .. }: &mut Worker<()>| {
        let mut values = vec![None; columns.len()];
        for (number, line) in block.lines() {
            let place = || format!("line {number}");
            if line.trim().is_empty() {
                continue;
            }
            wanted.iter().for_each(|&(place, _)| values[place] = None);
            pick(line, &wanted, &mut values)
                .map_err(|cause| plan.error(place(), json::problem(cause)))?;
            let cells = plan.values(|place| values[place].map_or(Ok("".into()), json::text));
            let [id, event, time] = cells.map_err(|problem| plan.error(place(), problem))?;
            piece.push(&plan, [&id, &event], When::Written(&time), place)?;
        }
        Ok(())
    };
    table.read_blocks(&mut source, Source::next_block, parse, |_, _| Ok(()))
}

/// The keys of the first lines, and the values of each.
#[derive(Default)]
struct Samples<'a> {
    keys: Alphabet,
    values: Vec<Vec<&'a RawValue>>,
}

fn add_samples<'a>(
    object: &'a str,
    prefix: &str,
    depth: usize,
    samples: &mut Samples<'a>,
) -> serde_json::Result<()> {
    if object.trim().is_empty() {
        return Ok(());
    }
    entries(object, |key, value| {
        if depth > 1 && value.get().starts_with('{') && prefix.len() + key.len() < LONGEST_PREFIX {
            return add_samples(value.get(), &format!("{prefix}{key}."), depth - 1, samples);
        } else if samples.keys.len() < limits::COLUMNS {
            let place = samples.keys.intern(&format!("{prefix}{key}")).index();
            samples.values.resize_with(samples.keys.len(), Vec::new);
            samples.values[place].push(value);
        }
        Ok(())
    })
}

/// Puts the value of each `wanted` key at its place in `values`.
fn pick<'a>(
    object: &'a str,
    wanted: &[(usize, &str)],
    values: &mut [Option<&'a RawValue>],
) -> serde_json::Result<()> {
    entries(object, |key, value| {
        // The first byte turns most keys away without a call.
        for &(place, name) in
            wanted.iter().filter(|(_, name)| name.bytes().next() == key.bytes().next())
        {
            match name.strip_prefix(key) {
                Some("") if values[place].is_some_and(|old| old.get() != value.get()) => {
                    let problem = format!("the key {name:?} has two values");
                    return Err(serde::de::Error::custom(problem));
                }
                Some("") => values[place] = Some(value),
                Some(inner) if inner.starts_with('.') && value.get().starts_with('{') => {
                    pick(value.get(), &[(place, &inner[1..])], values)?;
                }
                _ => {}
            }
        }
        Ok(())
    })
}

/// Calls `each` with the keys and values of `object`, building nothing.
fn entries<'a>(
    object: &'a str,
    each: impl FnMut(&str, &'a RawValue) -> serde_json::Result<()>,
) -> serde_json::Result<()> {
    let mut deserializer = serde_json::Deserializer::from_str(object);
    deserializer.deserialize_map(Entries(each))?;
    deserializer.end()
}

struct Entries<Each>(Each);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a, Each: FnMut(&str, &'a RawValue) -> serde_json::Result<()>> Visitor<'a> for Entries<Each> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'a>>(
        mut self,
        mut map: Map,
    ) -> std::result::Result<(), Map::Error> {
        while let Some((Key(key), value)) = map.next_entry()? {
            (self.0)(&key, value).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}
