//! XES event logs (IEEE 1849), streamed.
//!
//! A trace is a sequence, in the order of the file. Only attributes directly in a trace or an event
//! count: those nested in other attributes, and the defaults under `<global>`, never do.

mod header;
mod tokens;

use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

use super::columns::{Choice, Columns};
use super::piece::{Piece, Plan, When};
use super::{Table, Worker};
use crate::read::options::NONE;
use crate::read::source::Source;
use crate::read::wording::{count, listed, quoted, with_advice};
use crate::read::{Format, limits};
use crate::{Error, Result};
use header::Header;
use tokens::{Tag, Token, Tokens};

/// Marks a trace's attribute, as in the tables that other tools make of XES.
const TRACE_PREFIX: &str = "case:";
const NAME: &str = "concept:name";
const TIMESTAMP: &str = "time:timestamp";

pub fn read(table: &mut Table<'_>, mut source: Source) -> Result<()> {
    source.expect_markup();
    let file = source.name().to_owned();
    let header = Header::peek(&mut source)?;
    let mut names = choose(table, &header)?;
    let by_trace = names.id.is_empty();
    if by_trace {
        names.id.push(format!("{TRACE_PREFIX}{NAME}"));
    }
    // A key's place in a row is twice its place in `keys`, and one more if it is the trace's.
    let mut keys: Vec<String> = Vec::new();
    let places = [&names.id, &names.event, &names.time].map(|names| {
        let place = |name: &String| {
            let key = name
                .strip_prefix(TRACE_PREFIX)
                .filter(|_| by_trace || !header.is_stream)
                .unwrap_or(name);
            let known = keys.iter().position(|known| known == key).unwrap_or_else(|| {
                keys.push(key.to_owned());
                keys.len() - 1
            });
            2 * known + usize::from(key.len() < name.len())
        };
        names.iter().map(place).collect()
    });
    let mut description = names.describe().replace("of the rows", "of the file");
    if by_trace {
        description
            .replace_range(..description.find(", event").unwrap_or(0), "a sequence for each trace");
    }
    let plan = table.plan(
        &file,
        Choice { names, places, doubtful_time: false, whole_traces: by_trace },
        Some(description),
    )?;
    if by_trace {
        table.reading.id.clear();
    }

    let mut log = Log::new(&plan, &header, &keys, by_trace);
    table.read_blocks(
        &mut source,
        tokens::take,
        |worker: &mut Worker<Tokens>| worker.extra.scan(&file, &worker.block, &keys),
        |table, worker| log.follow(table, worker),
    )?;
    if !log.closed || !log.open.is_empty() {
        let problem =
            "the file ends before </log>, so it is cut off or is not XES; copy or export it again";
        return Err(Error::at_line(&file, source.next_line().max(2) - 1, problem));
    }
    if log.renamed > 0 {
        table.notes.push(format!(
            "{file}: {} had no name or an earlier one's, and stay apart, with their number in their id; --id {TRACE_PREFIX}{NAME} joins traces by name",
            count(log.renamed, "trace")
        ));
    }
    Ok(())
}

/// The attributes to read. No id means that each trace is a sequence.
fn choose(table: &Table<'_>, header: &Header) -> Result<Columns> {
    let (options, earlier) = (table.job.options, table.earlier());
    let from_xes = earlier.format == Some(Format::Xes);
    let names = |given: &[String], remembered: &[String], applies: bool| match given {
        [] if applies => remembered.to_vec(),
        _ => given.iter().flat_map(|name| header.resolve(name)).collect(),
    };
    // A table's one event column, such as "activity", has another name here.
    let has_event =
        earlier.event.len() > 1 || earlier.event.iter().all(|key| header.keys.contains(key));
    let mut event = names(&options.event, &earlier.event, from_xes || has_event);
    let mut time = names(&options.time, &earlier.time, from_xes);
    time.retain(|key| key != NONE);
    if event.is_empty() {
        event.push(NAME.to_owned());
    }
    if time.is_empty() && table.gap()?.is_some() {
        time.push(TIMESTAMP.to_owned());
    }
    let mut id = names(&options.id, &earlier.id, from_xes);
    if id.is_empty() {
        id = header.id_in_stream();
    }
    Ok(Columns { id, event, time })
}

/// Follows a log's tokens from block to block. A trace's events wait for its end, since its own
/// attributes may come after them.
struct Log<'a> {
    plan: &'a Plan,
    header: &'a Header,
    keys: &'a [String],
    by_trace: bool,
    open: Vec<Tag>,
    closed: bool,
    text: String,
    /// Where in `text` the trace's value for each key is.
    of_trace: Vec<Range<usize>>,
    /// The same for each of its events, one after the other.
    of_events: Vec<Range<usize>>,
    event_lines: Vec<u64>,
    traces: u64,
    renamed: u64,
}

impl<'a> Log<'a> {
    fn new(plan: &'a Plan, header: &'a Header, keys: &'a [String], by_trace: bool) -> Self {
        Self {
            plan,
            header,
            keys,
            by_trace,
            open: Vec::new(),
            closed: false,
            text: String::new(),
            of_trace: vec![0..0; keys.len()],
            of_events: Vec::new(),
            event_lines: Vec::new(),
            traces: 0,
            renamed: 0,
        }
    }

    fn follow(
        &mut self,
        table: &mut Table<'_>,
        Worker { block, piece, extra }: &mut Worker<Tokens>,
    ) -> Result<()> {
        let (mut line, mut counted) = (block.first_line, 0);
        for (token, offset) in &extra.list {
            let file = &self.plan.file;
            let refuse = |problem: &str| Err(Error::at_line(file, block.line_at(*offset), problem));
            match (token, &self.open[..]) {
                (Token::Attribute(key, value), [.., owner @ (Tag::Trace | Tag::Event)]) => {
                    let slots =
                        if *owner == Tag::Trace { &mut self.of_trace } else { &mut self.of_events };
                    let (slot, value) =
                        (slots.len() - self.keys.len() + key, &extra.values[value.clone()]);
                    if !slots[slot].is_empty() && self.text[slots[slot].clone()] != *value {
                        return refuse(&format!(
                            "{} is given twice with different values; remove one",
                            quoted(&self.keys[*key])
                        ));
                    }
                    slots[slot] = self.text.len()..self.text.len() + value.len();
                    self.text.push_str(value);
                }
                (Token::Attribute(..), _) => {}
                (Token::Open(Tag::Event), [Tag::Log]) if self.by_trace => {
                    return refuse(
                        "this event is in no trace; pass --id with the attribute or classifier that names its case",
                    );
                }
                (Token::Open(Tag::Event), [Tag::Log] | [Tag::Log, Tag::Trace]) => {
                    line += memchr::memchr_iter(b'\n', &block.text.as_bytes()[counted..*offset])
                        .count() as u64;
                    counted = *offset;
                    self.event_lines.push(line);
                    self.of_events.resize(self.of_events.len() + self.keys.len(), 0..0);
                    self.open.push(Tag::Event);
                }
                (&Token::Open(tag @ Tag::Log), [])
                | (&Token::Open(tag @ Tag::Trace), [Tag::Log]) => self.open.push(tag),
                (&Token::Open(tag @ Tag::Other(_)), [_, ..])
                    if self.open.len() < limits::NESTING =>
                {
                    self.open.push(tag)
                }
                (Token::Open(Tag::Other(_)), [_, ..]) => {
                    return refuse(&format!(
                        "elements are nested deeper than the limit of {}",
                        limits::NESTING
                    ));
                }
                (Token::Open(_), []) => {
                    return refuse(
                        "this XML is not XES, which starts with <log>; convert it, or pass another --format",
                    );
                }
                (Token::Close(tag), [.., open]) if tag == open => {
                    self.open.pop();
                    self.closed |= self.open.is_empty();
                    if matches!((tag, &self.open[..]), (Tag::Trace | Tag::Event, [Tag::Log])) {
                        self.flush(table, piece)?;
                    }
                }
                _ => {
                    return refuse(
                        "the XML is malformed: this tag does not belong here, or an earlier one is not closed",
                    );
                }
            }
        }
        Ok(())
    }

    /// Hands over the events of the trace that has ended.
    fn flush(&mut self, table: &mut Table<'_>, piece: &mut Piece) -> Result<()> {
        self.traces += 1;
        let mut own_id = String::new();
        if self.by_trace {
            own_id.push_str(&self.text[self.of_trace[0].clone()]);
            let mut renamed = false;
            while own_id.trim().is_empty() || !table.rows.open_case(&own_id) {
                let number = table.rows.cases() + 1;
                own_id = if own_id.trim().is_empty() {
                    number.to_string()
                } else {
                    format!("{own_id} ({number})")
                };
                renamed = true;
            }
            self.renamed += u64::from(renamed);
        }
        for (values, line) in self.of_events.chunks(self.keys.len()).zip(&self.event_lines) {
            let cell = |place: usize| {
                let owner = if place % 2 == 1 { &self.of_trace } else { values };
                Ok::<_, Infallible>(Cow::from(&self.text[owner[place / 2].clone()]))
            };
            let Ok([id, event, time]) = self.plan.values(cell);
            let id = if self.by_trace { &own_id } else { &*id };
            let pushed = piece
                .push(self.plan, [id, &event], When::Written(&time), || format!("line {line}"));
            pushed.map_err(|error| self.with_names(error))?;
        }
        self.text.clear();
        self.of_trace.fill(0..0);
        self.of_events.clear();
        self.event_lines.clear();
        Ok(())
    }

    /// A value that the very first trace lacks was most likely asked for by a wrong name.
    fn with_names(&self, error: Error) -> Error {
        let classifiers = self.header.classifiers.iter().map(|classifier| &classifier.name);
        let names = listed(self.header.keys.iter().chain(classifiers), ", ");
        match self.traces {
            1 => with_advice(error, &format!("--id, --event and --time may name {names}.")),
            _ => error,
        }
    }
}
