use std::sync::Arc;

use arrow_array::{
    ArrayRef, Float64Array, Int64Array, RecordBatch, RecordBatchIterator, StringArray,
};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};
use nerode_io::read::read_arrow;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use super::*;

const EXPECTED: &str = "7=home,pay; 8=home";

fn texts(values: [Option<&str>; 3]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

/// A frame whose three columns are cast to these types.
pub fn frame([id, event, time]: [&DataType; 3]) -> RecordBatch {
    let ticks = cast(&Int64Array::from(vec![100, 5, 9]), time).unwrap();
    RecordBatch::try_from_iter([
        ("time", ticks),
        ("unused", texts([None; 3])),
        ("event", cast(&texts(["pay", "home", "home"].map(Some)), event).unwrap()),
        ("case", cast(&Int64Array::from(vec![7, 8, 7]), id).unwrap()),
    ])
    .unwrap()
}

pub fn parquet(frame: &RecordBatch) -> Vec<u8> {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), frame.schema(), Some(properties)).unwrap();
    writer.write(frame).unwrap();
    writer.into_inner().unwrap()
}

fn read_frame(frame: &RecordBatch) -> Result<String, String> {
    let parts = [frame.slice(0, 0), frame.slice(0, 1), frame.slice(1, frame.num_rows() - 1)];
    let batches = RecordBatchIterator::new(parts.map(Ok), frame.schema());
    let loaded = read_arrow("frame", batches, &ReadOptions::default(), None, Progress::NONE);
    loaded.map(|loaded| show(&loaded.corpus)).map_err(|error| error.to_string())
}

#[test]
fn every_column_type_reads_alike_in_memory_and_from_parquet() {
    use DataType::*;
    let categories = |values| Dictionary(Box::new(Int8), Box::new(values));
    let types = [
        [Int64, Utf8, Int64],
        [UInt8, LargeUtf8, Timestamp(TimeUnit::Nanosecond, Some("Europe/Amsterdam".into()))],
        [Utf8View, Utf8View, Timestamp(TimeUnit::Second, None)],
        [categories(Int32), categories(LargeUtf8), Date32],
        [categories(Utf8), Binary, Duration(TimeUnit::Millisecond)],
        [Decimal128(9, 0), Utf8, Float64],
        [Float64, Utf8, Float32],
        [Utf8, Utf8, Utf8],
    ];
    for types in types {
        let frame = frame(types.each_ref());
        assert_eq!(read_frame(&frame).as_deref(), Ok(EXPECTED), "{types:?}");
        assert_eq!(file("nameless", parquet(&frame)).shown(), EXPECTED, "{types:?}");
        assert_eq!(file("a.parquet.gz", gzip(parquet(&frame))).shown(), EXPECTED, "{types:?}");
    }
}

#[test]
fn nulls_are_refused_with_their_row() {
    let full = texts([Some("a"); 3]);
    let holes = [
        texts([Some("1"), Some("1"), None]),
        Arc::new(Float64Array::from(vec![1.0, 1.0, f64::NAN])),
    ];
    for id in holes {
        let frame = RecordBatch::try_from_iter([("id", id), ("event", full.clone())]).unwrap();
        assert!(read_frame(&frame).unwrap_err().starts_with("frame, row 3: the id"));
        file("a.parquet", parquet(&frame)).fails(&["row 3", "--skip-incomplete"]);
    }
}

#[test]
fn a_time_under_an_unusual_name_is_seen_in_any_type() {
    let seconds = Int64Array::from(vec![1_927_663_300, 1_927_663_200, 1_927_663_201]);
    let kinds = [DataType::Int64, DataType::Float64, DataType::Timestamp(TimeUnit::Second, None)];
    for kind in kinds {
        let frame = RecordBatch::try_from_iter([
            ("id", texts([Some("1"); 3])),
            ("event", texts(["c", "a", "b"].map(Some))),
            ("sent_at", cast(&seconds, &kind).unwrap()),
        ])
        .unwrap();
        assert!(read_frame(&frame).unwrap_err().contains("--time sent_at"), "{kind}");
        file("a.parquet", parquet(&frame)).fails(&["--time sent_at"]);
    }
}

#[test]
fn parquet_that_is_cut_off_is_refused() {
    let whole = parquet(&frame([&DataType::Utf8; 3]));
    file("a.parquet", &whole[..whole.len() - 9]).fails(&["cut off"]);
    file("a.parquet", "id,event\n1,a\n").fails(&["not Parquet"]);
}
