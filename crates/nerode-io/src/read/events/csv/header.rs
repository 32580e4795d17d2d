//! Finding a table's separator and header, under any title.

use super::cells::{Cells, Row, StrayQuote};
use crate::read::events::columns::{self, Column};
use crate::read::events::time::Look;
use crate::read::{ReadOptions, Reading, Separator, limits};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Rows that are looked at: a title's, the header and some data.
const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: usize = 16 << 10;

pub struct Header {
    pub separator: u8,
    /// Where in the text it is.
    pub span: std::ops::Range<usize>,
    /// It names an id and an event.
    pub recognised: bool,
    /// It has several cells, and every row under it as many.
    pub regular: bool,
    pub(super) columns: Vec<Column>,
    /// The cells in the first row of data.
    pub(super) first_width: usize,
}

impl Header {
    /// The likeliest header in `head`; `None` if it has no separator or only blank rows.
    pub fn find(head: &str, options: &ReadOptions, earlier: &Reading) -> Option<Self> {
        let given = options.separator.as_ref().and_then(Separator::byte);
        let occurring =
            SEPARATORS.into_iter().filter(|&byte| memchr::memchr(byte, head.as_bytes()).is_some());
        let separators: Vec<u8> =
            given.map_or_else(|| occurring.rev().collect(), |given| vec![given]);
        let found = separators
            .into_iter()
            .filter_map(|separator| Self::with(separator, head, options, earlier));
        found.max_by_key(|header| (header.recognised, header.regular, header.columns.len()))
    }

    fn with(separator: u8, head: &str, options: &ReadOptions, earlier: &Reading) -> Option<Self> {
        let mut cells = Cells::default();
        let mut cut = |bytes: usize| {
            let end = memchr::memrchr(b'\n', &head.as_bytes()[..head.len().min(bytes)])
                .map_or(0, |end| end + 1);
            // A stray quote is reported when its row is read. The rows before it are enough here.
            if let Err(StrayQuote(at)) = cells.cut(&head[..end], separator) {
                let _ = cells.cut(&head[..at], separator);
            }
            cells.rows(head).filter(|row| !row.is_blank_from(0)).take(SAMPLE_ROWS).count()
        };
        if cut(SAMPLE_BYTES) < SAMPLE_ROWS {
            cut(limits::ROW_BYTES);
        }
        let rows: Vec<Row<'_>> = cells
            .rows(head)
            .take_while(|row| row.width() <= limits::COLUMNS)
            .filter(|row| !row.is_blank_from(0) && !row.is_rule())
            .take(SAMPLE_ROWS)
            .collect();
        let filled = |row: &Row<'_>| texts(*row).iter().filter(|text| !text.is_empty()).count();
        let named = rows
            .iter()
            .position(|&row| row.width() > 1 && columns::is_header(&texts(row), options, earlier));
        // Under a row that is as full, or with a number, it is data that happens to say "user" and "page".
        let named = named.filter(|&at| {
            let as_full = |above: &Row<'_>| {
                above.width() == rows[at].width() && filled(above) >= filled(&rows[at])
            };
            let all_words = || texts(rows[at]).iter().all(|text| !Look::of(text).is_time());
            at == 0 || !rows[..at].iter().any(as_full) && all_words()
        });
        let usual_width = rows.get(rows.len() / 2)?.width();
        let first_full = rows.iter().position(|row| row.width() == usual_width && filled(row) > 1);
        let at = named.or(first_full).unwrap_or(0);
        let (header, data) = (rows[at], &rows[at + 1..]);
        let look = |place| Look::of_column(data.iter().filter_map(|row| row.cell(place).ok()));
        let names = texts(header).into_iter().enumerate();
        Some(Self {
            separator,
            span: header.span(),
            recognised: named.is_some(),
            regular: header.width() > 1
                && !data.is_empty()
                && data.iter().all(|row| row.width() == header.width()),
            columns: names.map(|(place, name)| Column { name, look: look(place) }).collect(),
            first_width: data.first().unwrap_or(&header).width(),
        })
    }
}

fn texts(row: Row<'_>) -> Vec<String> {
    (0..row.width()).map(|place| row.cell(place).unwrap_or_default().into_owned()).collect()
}
