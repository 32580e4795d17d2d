//! Rows among a table's data that are no events.

use hashbrown::HashSet;

use super::Header;
use super::cells::Row;
use crate::read::events::piece::Plan;
use crate::read::events::time::Look;

/// What a spreadsheet calls its sums.
const TOTALS: [&str; 5] = ["total", "total:", "totals", "subtotal", "grand total"];

#[derive(Clone, Copy)]
pub enum Clutter {
    /// An empty row, or a line drawn with dashes.
    Blank,
    /// Files that were joined repeat their header.
    Header,
    Total,
}

impl Clutter {
    pub const ALL: [Self; 3] = [Self::Blank, Self::Header, Self::Total];

    /// What a note calls such a row, if it is worth one.
    pub fn noun(self) -> Option<&'static str> {
        [None, Some("repeated header"), Some("totals row")][self as usize]
    }
}

/// Tells one table's clutter from its events.
pub struct Sieve {
    /// The columns' names in lower case.
    names: Vec<String>,
    /// What the id of a header or a total can be, in lower case.
    ids: HashSet<String>,
    /// The [`sketch`] of each of `ids`.
    sketches: Vec<bool>,
}

impl Sieve {
    pub fn new(header: &Header, plan: &Plan) -> Self {
        let names: Vec<_> =
            header.columns.iter().map(|column| column.name.to_ascii_lowercase()).collect();
        let mut ids: HashSet<_> = names.iter().cloned().chain(TOTALS.map(String::from)).collect();
        ids.insert(plan.choice.names.id.join("+").to_ascii_lowercase());
        let mut sketches = vec![false; 1 << 15];
        ids.iter().for_each(|id| sketches[sketch(id)] = true);
        Self { names, ids, sketches }
    }

    /// A quick test that all clutter passes, and hardly any event.
    #[inline(always)]
    pub fn may_hold(&self, id: &str, event: &str) -> bool {
        event.is_empty()
            || matches!(id.as_bytes(), [] | [b'-' | b':', b'-', ..] | [b'=', b'=', ..])
            || self.sketches[sketch(id)] && self.ids.contains(&id.to_ascii_lowercase())
    }

    /// What `row` is, if it is no event. A header that changes the columns is an error.
    #[cold]
    pub fn sort(&self, row: Row<'_>) -> Result<Option<Clutter>, String> {
        let cell = |place| row.cell(place).unwrap_or_default().to_ascii_lowercase();
        let cells = || (0..row.width()).map(cell);
        let filled = || cells().filter(|cell| !cell.is_empty());
        let is_amount =
            |cell: String| !cell.contains(char::is_alphabetic) && Look::of(&cell) < Look::TimeOfDay;
        let Some(first) = filled().next().filter(|_| !row.is_rule()) else {
            return Ok((row.is_rule() || row.is_blank_from(0)).then_some(Clutter::Blank));
        };
        if cells().eq(self.names.iter().map(String::as_str)) {
            Ok(Some(Clutter::Header))
        } else if TOTALS.contains(&&*first) && filled().skip(1).all(is_amount) {
            Ok(Some(Clutter::Total))
        } else if self.ids.contains(&first) && self.are_all_names(cells().collect()) {
            Err("the header is repeated here with its columns in another order; name the files that were joined one by one".to_owned())
        } else {
            Ok(None)
        }
    }

    fn are_all_names(&self, mut cells: Vec<String>) -> bool {
        let mut names = self.names.clone();
        names.sort_unstable();
        cells.sort_unstable();
        cells == names
    }
}

/// Five bits each of the length and of the first and last byte, whatever their case.
#[inline(always)]
fn sketch(text: &str) -> usize {
    let bits = |byte: Option<u8>| usize::from(byte.unwrap_or(0) & 31);
    (text.len() & 31) << 10 | bits(text.bytes().next()) << 5 | bits(text.bytes().next_back())
}
