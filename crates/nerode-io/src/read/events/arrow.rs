//! Arrow record batches: Parquet's, and those of data frames.

use std::borrow::Cow;
use std::convert::Infallible;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, LargeStringArray, RecordBatch, StringArray,
    StringViewArray,
};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};

use super::Table;
use super::columns::Column;
use super::piece::{Piece, Plan, When};
use super::time::{Look, Time};
use crate::read::pipeline;
use crate::read::wording::{excerpt, quoted};
use crate::{Error, Result};

/// Rows that a thread takes at a time.
pub(super) const PIECE_ROWS: usize = 32_768;
/// Rows in which a column's first values are looked for.
pub(super) const SAMPLE_ROWS: usize = 100;

#[derive(Default)]
struct Worker {
    batch: Option<RecordBatch>,
    first_row: u64,
    piece: Piece,
}

/// The columns of `schema`, with the look of those that `sample` has.
pub(super) fn describe(schema: &Schema, sample: Option<&RecordBatch>) -> Vec<Column> {
    let look = |field: &Field| {
        let values = sample?.column_by_name(field.name())?;
        let rows = values.len().min(SAMPLE_ROWS);
        let texts = Texts::new(&values.slice(0, rows)).ok()?;
        Look::of_column((0..rows).map(|row| texts.get(row)))
    };
    let column = |field: &Arc<Field>| Column { name: field.name().clone(), look: look(field) };
    schema.fields().iter().map(column).collect()
}

/// Reads a data frame.
pub fn read(
    table: &mut Table<'_>,
    name: &str,
    schema: &Schema,
    batches: impl Iterator<Item = std::result::Result<RecordBatch, ArrowError>> + Send,
) -> Result<()> {
    let mut batches =
        batches.filter(|batch| !matches!(batch, Ok(batch) if batch.num_rows() == 0)).peekable();
    let sample = batches.peek().and_then(|batch| batch.as_ref().ok());
    let plan = table.choose(name, &describe(schema, sample))?;
    let batches =
        batches.map(|batch| batch.map_err(|cause| Error::in_file(name, cause.to_string())));
    add(table, &plan, batches, None)
}

/// Adds the rows of `batches`, which have their columns at the places that `plan` gives.
pub(super) fn add(
    table: &mut Table<'_>,
    plan: &Plan,
    mut batches: impl Iterator<Item = Result<RecordBatch>> + Send,
    total_rows: Option<u64>,
) -> Result<()> {
    let (progress, mut taken, mut rest) = (table.job.progress, 0, None);
    let take = |worker: &mut Worker| {
        progress.report("reading", taken, total_rows)?;
        let Some(batch) = rest.take().map(Ok).or_else(|| batches.next()).transpose()? else {
            return Ok(false);
        };
        let rows = batch.num_rows().min(PIECE_ROWS);
        rest = (rows < batch.num_rows()).then(|| batch.slice(rows, batch.num_rows() - rows));
        (worker.batch, worker.first_row) = (Some(batch.slice(0, rows)), taken + 1);
        taken += rows as u64;
        Ok(true)
    };
    pipeline::run(
        take,
        |worker| parse(plan, worker),
        |worker| table.add(&plan.file, &mut worker.piece),
    )
}

fn parse(plan: &Plan, Worker { batch, first_row, piece }: &mut Worker) -> Result<()> {
    let Some(batch) = batch.take() else { return Ok(()) };
    let unusable = |place: usize, cause: ArrowError| {
        let field = batch.schema_ref().field(place);
        let remedy = match field.data_type() {
            DataType::List(_) | DataType::LargeList(_) => "explode it into a row for each item",
            DataType::Struct(_) => "unnest it",
            _ => "convert it to text",
        };
        let problem = format!(
            "the column {} cannot be used ({}); choose another, or {remedy}",
            quoted(field.name()),
            excerpt(&cause.to_string())
        );
        Error::in_file(&plan.file, problem)
    };
    let [id, event, time] = &plan.choice.places;
    let typed = match time[..] {
        [place] => Times::new(batch.column(place)).map_err(|cause| unusable(place, cause))?,
        _ => None,
    };
    let mut texts: Vec<Option<Texts>> = batch.columns().iter().map(|_| None).collect();
    for &place in id.iter().chain(event).chain(time.iter().filter(|_| typed.is_none())) {
        texts[place] =
            Some(Texts::new(batch.column(place)).map_err(|cause| unusable(place, cause))?);
    }
    for row in 0..batch.num_rows() {
        let cell = |place: usize| {
            Ok::<_, Infallible>(Cow::from(texts[place].as_ref().map_or("", |texts| texts.get(row))))
        };
        let Ok([id, event, time]) = plan.values(cell);
        let place = || format!("row {}", *first_row + row as u64);
        match typed.as_ref().and_then(|times| times.get(row)) {
            Some(time) => piece.push(plan, [&id, &event], When::Known(time), place)?,
            None => piece.push(plan, [&id, &event], When::Written(&time), place)?,
        }
    }
    Ok(())
}

/// Fails where a value does not convert, which by default would become a null.
fn cast(array: &dyn Array, to: &DataType) -> std::result::Result<ArrayRef, ArrowError> {
    cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })
}

/// The values themselves, of a categorical column too.
fn unpacked(array: &ArrayRef) -> std::result::Result<ArrayRef, ArrowError> {
    match array.data_type() {
        DataType::Dictionary(_, values) => cast(array, values),
        DataType::RunEndEncoded(_, values) => cast(array, values.data_type()),
        _ => Ok(Arc::clone(array)),
    }
}

/// A column as text, in which a null is empty.
enum Texts {
    Small(StringArray),
    Large(LargeStringArray),
    Views(StringViewArray),
}

impl Texts {
    fn new(array: &ArrayRef) -> std::result::Result<Self, ArrowError> {
        let array = unpacked(array)?;
        Ok(match array.data_type() {
            DataType::LargeUtf8 => Self::Large(array.as_string().clone()),
            DataType::Utf8View => Self::Views(array.as_string_view().clone()),
            DataType::FixedSizeBinary(_) => Self::Small(
                array.as_fixed_size_binary().iter().map(|bytes| bytes.map(hex)).collect(),
            ),
            nested if nested.is_nested() => {
                return Err(ArrowError::CastError(format!("it holds {nested}")));
            }
            DataType::Timestamp(unit, Some(_)) => {
                return Self::new(&cast(
                    &cast(&array, &DataType::Int64)?,
                    &DataType::Timestamp(*unit, None),
                )?);
            }
            DataType::Duration(_) => return Self::new(&cast(&array, &DataType::Int64)?),
            other if other.is_floating() => {
                // pandas spells a missing number as NaN, and turns the integers beside it into floats.
                let texts = cast(&array, &DataType::Utf8)?;
                Self::Small(
                    texts
                        .as_string::<i32>()
                        .iter()
                        .map(|text| text.filter(|&text| text != "NaN"))
                        .map(|text| text.map(|text| text.strip_suffix(".0").unwrap_or(text)))
                        .collect(),
                )
            }
            _ => Self::Small(cast(&array, &DataType::Utf8)?.as_string().clone()),
        })
    }

    #[inline(always)]
    fn get(&self, row: usize) -> &str {
        match self {
            Self::Small(texts) if texts.is_valid(row) => texts.value(row),
            Self::Large(texts) if texts.is_valid(row) => texts.value(row),
            Self::Views(texts) if texts.is_valid(row) => texts.value(row),
            _ => "",
        }
    }
}

/// Bytes as hexadecimal digits; 16 of them as a UUID.
fn hex(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(2 * bytes.len() + 4);
    for (index, byte) in bytes.iter().enumerate() {
        text.extend((bytes.len() == 16 && matches!(index, 4 | 6 | 8 | 10)).then_some('-'));
        text.extend(
            [byte >> 4, byte & 15].map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])),
        );
    }
    text
}

/// A column of times that needs no parsing.
enum Times {
    /// Without a unit they are plain numbers.
    Ticks {
        ticks: Int64Array,
        unit: Option<TimeUnit>,
        zoned: bool,
    },
    Numbers(Float64Array),
}

impl Times {
    fn new(array: &ArrayRef) -> std::result::Result<Option<Self>, ArrowError> {
        let array = unpacked(array)?;
        let (array, unit, zoned) = match *array.data_type() {
            DataType::Timestamp(unit, ref zone) => (Arc::clone(&array), Some(unit), zone.is_some()),
            DataType::Duration(unit) => (array, Some(unit), false),
            DataType::Date32 | DataType::Date64 => {
                (cast(&array, &DataType::Date64)?, Some(TimeUnit::Millisecond), false)
            }
            ref other if other.is_integer() => (array, None, false),
            DataType::Float32 | DataType::Float64 => {
                return Ok(Some(Self::Numbers(
                    cast(&array, &DataType::Float64)?.as_primitive().clone(),
                )));
            }
            _ => return Ok(None),
        };
        let ticks = cast(&array, &DataType::Int64)?.as_primitive::<Int64Type>().clone();
        Ok(Some(Self::Ticks { ticks, unit, zoned }))
    }

    #[inline(always)]
    fn get(&self, row: usize) -> Option<Time> {
        let (ticks, unit, zoned) = match *self {
            Self::Ticks { ref ticks, unit, zoned } => {
                (ticks.is_valid(row).then(|| ticks.value(row))?, unit, zoned)
            }
            Self::Numbers(ref numbers) => {
                return numbers.is_valid(row).then(|| Time::float(numbers.value(row)))?;
            }
        };
        let instant = |per_second: i64| {
            let nanos = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
            Time::instant(ticks.div_euclid(per_second), nanos as u32, zoned)
        };
        Some(match unit {
            None => Time::number(ticks, 0),
            Some(TimeUnit::Second) => instant(1),
            Some(TimeUnit::Millisecond) => instant(1000),
            Some(TimeUnit::Microsecond) => instant(1_000_000),
            Some(TimeUnit::Nanosecond) => instant(1_000_000_000),
        })
    }
}
