//! Parquet files, of which only the chosen columns are decoded.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;

use super::time::Look;
use super::{Table, arrow};
use crate::read::source::Source;
use crate::read::stream::unreadable;
use crate::read::wording::excerpt;
use crate::{Error, Result};

pub fn read(table: &mut Table<'_>, path: &Path, source: Source) -> Result<()> {
    let name = source.name().to_owned();
    let damaged = |cause: &dyn std::fmt::Display| {
        let problem = format!(
            "this is not Parquet, or is cut off or damaged ({}); copy or export it again",
            excerpt(&cause.to_string())
        );
        Error::in_file(&name, problem)
    };
    let file = seekable(path, source).map_err(|cause| unreadable(&name, 1, cause))?;
    let metadata = metadata(&file).map_err(|cause| damaged(&cause))?;
    let batches = |places: &[usize], rows| {
        let file = file.try_clone().map_err(|cause| Error::io(&name, cause))?;
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone());
        let columns = ProjectionMask::roots(builder.parquet_schema(), places.iter().copied());
        let reader = builder.with_projection(columns).with_batch_size(rows).build();
        Ok::<_, Error>(
            reader
                .map_err(|cause| damaged(&cause))?
                .map(|batch| batch.map_err(|cause| damaged(&cause))),
        )
    };

    let rows = metadata.metadata().file_metadata().num_rows() as u64;
    table.check_room(&name, rows)?;

    let schema = metadata.schema();
    let sampled = |places: &[usize]| {
        let sample = batches(places, arrow::SAMPLE_ROWS)?.next().transpose()?;
        Ok::<_, Error>(arrow::describe(schema, sample.as_ref()))
    };
    // Looking at values decodes a page of each column, so the usual time is tried alone first.
    let time = table.time_among(&arrow::describe(schema, None));
    let mut columns = sampled(time.as_deref().unwrap_or_default())?;
    let is_exact = |time: &[usize]| matches!(time, &[place] if matches!(columns[place].look, Some(Look::Instant | Look::Epoch)));
    if table.job.options.time.is_empty() && !time.as_deref().is_some_and(is_exact) {
        let is_flat = |&place: &usize| !schema.field(place).data_type().is_nested();
        columns = sampled(&(0..columns.len()).filter(is_flat).collect::<Vec<_>>())?;
    }
    let mut plan = table.choose(&name, &columns)?;
    let mut needed = plan.choice.places.concat();
    needed.sort_unstable();
    needed.dedup();
    for place in plan.choice.places.iter_mut().flatten() {
        *place = needed.partition_point(|other| other < place);
    }
    let before = table.rows.len() as u64 + table.incomplete.rows;
    arrow::add(table, &plan, batches(&needed, arrow::PIECE_ROWS)?, Some(rows))?;
    let found = table.rows.len() as u64 + table.incomplete.rows - before;
    if found != rows {
        return Err(damaged(&format_args!("it promises {rows} rows and has {found}")));
    }
    Ok(())
}

/// Parquet's index is at its end, so a pipe or a compressed file is first copied to a nameless file.
fn seekable(path: &Path, mut source: Source) -> io::Result<File> {
    if source.is_plain_file() {
        return File::open(path);
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut source.stream, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

fn metadata(file: &File) -> parquet::errors::Result<ArrowReaderMetadata> {
    let found = ArrowReaderMetadata::load(file, ArrowReaderOptions::new())?;
    let stored = found.metadata().file_metadata().schema_descr().root_schema().get_fields();
    let fields = found.schema().fields().iter().zip(stored).map(|(field, stored)| {
        let quickest = match field.data_type() {
            // Spark's old timestamps would overflow as nanoseconds after the year 2262.
            _ if stored.is_primitive() && stored.get_physical_type() == Type::INT96 => {
                DataType::Timestamp(TimeUnit::Microsecond, None)
            }
            DataType::Dictionary(_, values) if values.is_string() => DataType::Utf8View,
            text if text.is_string() => DataType::Utf8View,
            other => other.clone(),
        };
        Field::clone(field).with_data_type(quickest)
    });
    let options =
        ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields.collect::<Vec<_>>())));
    ArrowReaderMetadata::try_new(Arc::clone(found.metadata()), options)
}
