//! Sizes past which input is refused. `docs/limits.md` lists them.

/// Bytes in one line of text.
pub const LINE_BYTES: usize = 256 << 20;
/// Bytes in one event's name, or one id.
pub const NAME_BYTES: usize = 1 << 20;
/// Distinct events.
pub const DISTINCT_EVENTS: usize = 10_000_000;
/// Sequences in a corpus, and rows of a table.
pub const ROWS: usize = 2_000_000_000;
/// Bytes in one row of CSV, or one comment of XML. A quote that is never closed stops here.
pub const ROW_BYTES: usize = 32 << 20;
/// Levels of elements in XML.
pub const NESTING: usize = 1000;
/// Bytes that `--pattern` compiles to.
pub const PATTERN_BYTES: usize = 32 << 20;
/// Columns of CSV.
pub const COLUMNS: usize = 100_000;
