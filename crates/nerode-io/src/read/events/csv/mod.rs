//! Tables as text: CSV and its kin.

mod cells;
mod clutter;
mod header;

use super::columns::{Column, TIME};
use super::piece::{Plan, When};
use super::time::Look;
use super::{Table, Worker};
use crate::read::limits;
use crate::read::source::{self, Block, Source};
use crate::read::wording::{count, quoted, typed, with_advice};
use crate::{Error, Result};
use cells::{Cells, Row, StrayQuote};
use clutter::{Clutter, Sieve};
pub use header::Header;

#[derive(Default)]
struct Extra {
    cells: Cells,
    /// How many rows of each kind of [`Clutter`] were skipped.
    skipped: [u64; Clutter::ALL.len()],
}

pub fn read(table: &mut Table<'_>, mut source: Source) -> Result<()> {
    let file = source.name().to_owned();
    let is_filler = |c: char| c.is_whitespace() || ",;|".contains(c);
    if source.is_all(is_filler)? {
        return Ok(());
    }
    let first_line = source.next_line();
    let head = source.head()?;
    let refuse = |offset: usize, problem: String| {
        let line = first_line + head[..offset].matches('\n').count() as u64;
        Err(Error::at_line(&file, line, problem))
    };
    let Some(header) = Header::find(head, table.job.options, table.earlier()) else {
        let start = head.len() - head.trim_start_matches(is_filler).len();
        let problem = format!(
            "{} is no header with 2 to {} columns; if it is, pass --separator\n  If each line is a sequence, pass --format lines.",
            quoted(head[start..].lines().next().unwrap_or_default()),
            limits::COLUMNS
        );
        return refuse(start, problem);
    };
    let is_date = |column: &&Column| {
        column.look.is_some_and(Look::is_date) && Look::of(&column.name).is_date()
    };
    if let Some(Column { name, .. }) = header.columns.iter().find(is_date) {
        let problem = format!(
            "this row is data, with the date {}, so the table has no header; add a line that names the columns, such as id, event and time",
            quoted(name)
        );
        return refuse(header.span.start, problem);
    }
    let title: Vec<&str> = head[..header.span.start]
        .lines()
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect();
    if let Some(first) = title.first() {
        table.notes.push(format!(
            "{file}: skipped {} above the header, from {}",
            count(title.len(), "line"),
            quoted(first)
        ));
    }
    source.skip(header.span.end);
    let plan = table.choose(&file, &header.columns).map_err(|error| match header.recognised {
        true => error,
        false => with_advice(
            error,
            &format!(
                "If each line is a sequence, pass --format lines --separator {}.",
                typed(&char::from(header.separator).to_string())
            ),
        ),
    })?;
    let sieve = Sieve::new(&header, &plan);
    let mut skipped = [0; Clutter::ALL.len()];
    table.read_blocks(
        &mut source,
        |source, block| take_rows(source, block, header.separator),
        |worker| parse(&header, &plan, &sieve, worker),
        |_, worker: &mut Worker<Extra>| {
            let more = std::mem::take(&mut worker.extra.skipped);
            skipped.iter_mut().zip(more).for_each(|(rows, more)| *rows += more);
            Ok(())
        },
    )?;
    for (kind, rows) in Clutter::ALL.into_iter().zip(skipped).filter(|&(_, rows)| rows > 0) {
        table
            .notes
            .extend(kind.noun().map(|noun| format!("{file}: skipped {}", count(rows, noun))));
    }
    Ok(())
}

/// Fills `block` with whole rows, which may have line breaks within quotes.
fn take_rows(source: &mut Source, block: &mut Block, separator: u8) -> Result<bool> {
    if !source.next_block(block)? {
        return Ok(false);
    }
    loop {
        let at = match cells::whole_rows(&block.text, separator) {
            Ok((length, None)) if length > limits::ROW_BYTES + source::BLOCK_BYTES => {
                let problem = format!(
                    "a row is longer than the limit of {} MB; leave out its large columns",
                    limits::ROW_BYTES >> 20
                );
                return Err(Error::at_line(source.name(), block.first_line, problem));
            }
            Ok((_, None)) => return Ok(true),
            Ok((0, Some(StrayQuote(at)))) => {
                // Doubling keeps the work linear in the length of the row.
                let (before, goal) =
                    (block.text.len(), limits::ROW_BYTES.min(block.text.len() * 2));
                while block.text.len() < goal && source.extend_block(block)? {}
                if block.text.len() > before {
                    continue;
                }
                at
            }
            Ok((length, Some(_))) => {
                source.put_back(block, length);
                return Ok(true);
            }
            Err(StrayQuote(at)) => at,
        };
        return Err(stray(source.name(), block.line_at(at)));
    }
}

fn stray(file: &str, line: u64) -> Error {
    let problem = format!(
        "a quote opens a cell here and does not close it (within the limit of {} MB a row), so the file is cut off or the quote is stray; within a quoted cell, write a quote as \"\"",
        limits::ROW_BYTES >> 20
    );
    Error::at_line(file, line, problem)
}

fn parse(
    header: &Header,
    plan: &Plan,
    sieve: &Sieve,
    Worker { block, piece, extra }: &mut Worker<Extra>,
) -> Result<()> {
    let cut = extra.cells.cut(&block.text, header.separator);
    cut.map_err(|StrayQuote(at)| stray(&plan.file, block.line_at(at)))?;
    let has_long_rows = extra.cells.has_quoted_line_breaks();
    for row in extra.cells.rows(&block.text) {
        let place = || format!("line {}", block.line_at(row.span().start));
        let refuse = |problem| plan.error(place(), problem);
        let fits = row.width() == header.columns.len() || fits_otherwise(header, row);
        if !fits {
            let clutter = sieve.sort(row).map_err(refuse)?;
            extra.skipped[clutter.ok_or_else(|| refuse(wrong_width(header, row)))? as usize] += 1;
            continue;
        }
        let [id, event, time] = plan.values(|at| row.cell(at)).map_err(refuse)?;
        if sieve.may_hold(&id, &event)
            && let Some(clutter) = sieve.sort(row).map_err(refuse)?
        {
            extra.skipped[clutter as usize] += 1;
            continue;
        }
        if has_long_rows && has_swallowed_rows(header, plan, row) {
            return Err(refuse("a quote opens a cell here and another closes it some rows below, which would hide those rows; put each such cell in quotes, and double each quote within it".to_owned()));
        }
        piece.push(plan, [&id, &event], When::Written(&time), place)?;
    }
    if block.unfinished && ends_in_cut_time(plan, &extra.cells, &block.text) {
        let problem = "the file stops within a time, so it is cut off; if it is whole, end it with a line break";
        return Err(Error::at_line(&plan.file, block.line_at(block.text.len() - 1), problem));
    }
    Ok(())
}

/// Some programs end the header with a separator and not the rows, or the rows and not the header.
fn fits_otherwise(header: &Header, row: Row<'_>) -> bool {
    let unnamed = header.columns.iter().skip(row.width()).all(|column| column.name.is_empty());
    row.width() == header.first_width && unnamed && row.is_blank_from(header.columns.len())
}

fn wrong_width(header: &Header, row: Row<'_>) -> String {
    let cause = if row.width() < header.columns.len() {
        "the row is cut off or is no data; complete or remove it".to_owned()
    } else {
        format!("put a cell that contains {:?} in quotes", char::from(header.separator))
    };
    format!(
        "this row has {} but the header has {}; {cause}",
        count(row.width(), "cell"),
        header.columns.len()
    )
}

/// In a file that was written without quoting, two stray quotes make one valid row of several.
/// Then each of its lines is a row in itself, with a date where that belongs or with tabs.
fn has_swallowed_rows(header: &Header, plan: &Plan, row: Row<'_>) -> bool {
    let is_row = |line: &str| {
        let cells = line.split(char::from(header.separator));
        let is_dated = |&place: &usize| {
            cells.clone().nth(place).is_some_and(|cell| Look::of(cell) >= Look::Epoch)
        };
        cells.clone().count() == row.width()
            && (header.separator == b'\t' || plan.choice.places[TIME].first().is_some_and(is_dated))
    };
    row.text().contains('\n') && row.text().lines().all(is_row)
}

/// The start of a time is often a valid time, but is shorter than those before it.
fn ends_in_cut_time(plan: &Plan, cells: &Cells, text: &str) -> bool {
    let Some(&place) = plan.choice.places[TIME].last() else { return false };
    let rows = cells.rows(text).filter(|row| row.width() == place + 1);
    let mut times: Vec<_> = rows.filter_map(|row| row.cell(place).ok()).collect();
    let Some(last) = times.pop().filter(|last| text.trim_end().ends_with(&**last)) else {
        return false;
    };
    let shape = |time: &str| time.replace(|c: char| c.is_ascii_digit(), "0");
    let longer = |time: &str| {
        time.len() >= 10 && time.len() > last.len() && shape(time).starts_with(&shape(&last))
    };
    times.len() > 1 && times.iter().all(|time| longer(time))
}
