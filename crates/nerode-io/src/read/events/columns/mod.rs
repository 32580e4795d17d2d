//! Choosing the columns that give each row's id, event and time.

mod time;

use super::time::Look;
use crate::read::options::NONE;
use crate::read::wording::{listed, quoted, typed};
use crate::read::{ReadOptions, Reading};

/// Usual names as [`plain`] spells them. A name of an earlier line wins; two of one line are ambiguous.
const IDS: [&str; 3] = [
    "caseconceptname",
    "case caseid trace traceid session sessionid visit visitid user userid",
    "id sequence sequenceid casename casenumber caseno casekey visitor visitorid customer customerid \
     client clientid distinctid userpseudoid patientid ticketid orderid processinstanceid",
];
const EVENTS: [&str; 3] = [
    "conceptname",
    "activity activityname event eventname eventtype action actionname page pagename",
    "task taskname operation screen screenname url pageurl pagepath symbol",
];

/// Options that one message offers.
const MOST_CHOICES: usize = 40;

/// Where each role stands in [`Choice::places`], and in a row's values.
pub(super) const ID: usize = 0;
pub(super) const EVENT: usize = 1;
pub(super) const TIME: usize = 2;

/// A column of a table.
pub(super) struct Column {
    pub(super) name: String,
    /// How its first values look, if that is known.
    pub(super) look: Option<Look>,
}

/// The names of the columns that form the sequences. Several in one role are combined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// Which sequence a row belongs to.
    pub id: Vec<String>,
    /// What happened.
    pub event: Vec<String>,
    /// When; empty if the order of the rows holds.
    pub time: Vec<String>,
}

/// Where the id, event and time of a row are.
#[derive(Clone, Debug, Default)]
pub(super) struct Choice {
    pub(super) names: Columns,
    /// The places of the id's, the event's and the time's columns.
    pub(super) places: [Vec<usize>; 3],
    /// The time column has only the look of one: it may confirm the order of the rows, never change it.
    pub(super) doubtful_time: bool,
    /// The file holds whole sequences, so other files need not be ordered as it is.
    pub(super) whole_traces: bool,
}

impl Columns {
    /// The choice in words.
    pub(super) fn describe(&self) -> String {
        let [id, event, time] =
            [&self.id, &self.event, &self.time].map(|names| listed(names, " + "));
        let order = if time.is_empty() {
            "in the order of the rows".into()
        } else {
            format!("time {time}")
        };
        format!("id {id}, event {event}, {order}")
    }
}

/// A name without its case, spacing and punctuation.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `names` has a column for the id and one for the event, as a header does.
pub fn is_header(names: &[String], options: &ReadOptions, earlier: &Reading) -> bool {
    let names: Vec<String> = names.iter().map(|name| plain(name)).collect();
    let has = |usual: &[&str], given: &[String], remembered: &[String]| {
        let named = given.iter().chain(remembered).any(|name| names.contains(&plain(name)));
        named || names.iter().any(|name| usual.iter().any(|line| is_among(name, line)))
    };
    has(&IDS, &options.id, &earlier.id) && has(&EVENTS, &options.event, &earlier.event)
}

fn is_among(name: &str, line: &str) -> bool {
    !name.is_empty() && line.contains(name) && line.split(' ').any(|usual| usual == name)
}

/// Takes the columns that `options` names, else those of the `earlier` reading, else the usual ones.
pub(super) fn choose(
    columns: &[Column],
    options: &ReadOptions,
    earlier: &Reading,
) -> Result<Choice, String> {
    let mut chooser = Chooser { columns, taken: Vec::new(), problems: Vec::new() };
    let unordered =
        |names: &[String]| names == [NONE] && !columns.iter().any(|column| column.name == NONE);
    let keeps_order =
        unordered(if options.time.is_empty() { &earlier.time } else { &options.time });
    let id = chooser.named("id", &options.id, &earlier.id);
    let event = chooser.named("event", &options.event, &earlier.event);
    let time = if keeps_order {
        Some(Vec::new())
    } else {
        chooser.named("time", &options.time, &earlier.time)
    };
    let mut required = |role, named: Option<Vec<usize>>, usual| {
        named.or_else(|| chooser.usual(role, usual, |_, _| true)).unwrap_or_else(|| {
            chooser
                .problems
                .push(format!("no column has a usual name for the {role}; pass --{role} COLUMN"));
            Vec::new()
        })
    };
    let (id, event) = (required("id", id, &IDS), required("event", event, &EVENTS));
    let time = time.or_else(|| chooser.usual_time());
    let doubtful = if time.is_none() { chooser.likely_time() } else { None };
    if !chooser.problems.is_empty() {
        let all = listed(columns.iter().map(|column| &column.name), ", ");
        return Err(format!("{}\n  The columns are {all}.", chooser.problems.join("\n  Also, ")));
    }
    let doubtful_time = doubtful.is_some();
    let places = [id, event, time.or(doubtful).unwrap_or_default()];
    let [id, event, time] = places
        .each_ref()
        .map(|places| places.iter().map(|&place| columns[place].name.clone()).collect());
    Ok(Choice { names: Columns { id, event, time }, places, doubtful_time, whole_traces: false })
}

struct Chooser<'a> {
    columns: &'a [Column],
    taken: Vec<usize>,
    /// All are reported at once, so that one more try is enough.
    problems: Vec<String>,
}

impl Chooser<'_> {
    fn matching(&self, wanted: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&place| wanted(&self.columns[place])).collect()
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        let mut found = self.matching(|column| column.name == name);
        if found.is_empty() && !plain(name).is_empty() {
            found = self.matching(|column| plain(&column.name) == plain(name));
        }
        match found[..] {
            [place] => Ok(place),
            [] => Err(format!("there is no column {}", quoted(name))),
            _ => Err(format!("several columns are called {}", quoted(name))),
        }
    }

    fn named(&mut self, role: &str, given: &[String], remembered: &[String]) -> Option<Vec<usize>> {
        let names = if given.is_empty() { remembered } else { given };
        match names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>() {
            Ok(places) if places.is_empty() => None,
            Ok(places) => {
                self.taken.extend(&places);
                Some(places)
            }
            // One column may have another usual name in this file. A combination cannot.
            Err(_) if given.is_empty() && (names.len() == 1 || role == "time") => None,
            Err(problem) => {
                let whose =
                    if given.is_empty() { ", which formed the earlier sequences" } else { "" };
                self.problems.push(format!("{problem}{whose}; pass another --{role}"));
                Some(Vec::new())
            }
        }
    }

    fn usual(
        &mut self,
        role: &str,
        lines: &[&str],
        suits: impl Fn(usize, &Column) -> bool,
    ) -> Option<Vec<usize>> {
        lines.iter().enumerate().find_map(|(rank, line)| {
            let found =
                self.matching(|column| is_among(&plain(&column.name), line) && suits(rank, column));
            self.only(role, found)
        })
    }

    fn only(&mut self, role: &str, mut found: Vec<usize>) -> Option<Vec<usize>> {
        found.retain(|place| !self.taken.contains(place));
        if found.len() > 1 {
            let mut names: Vec<_> = found.iter().map(|&place| &*self.columns[place].name).collect();
            let problem = format!("{} could each be the {role}", listed(&names, " and "));
            let is_twice = names.iter().all(|name| *name == names[0]);
            names.extend((role == "time").then_some(NONE));
            let options: Vec<_> = names
                .iter()
                .take(MOST_CHOICES)
                .map(|name| format!("--{role} {}", typed(name)))
                .collect();
            let remedy = if is_twice {
                "rename one".into()
            } else {
                format!("pass {}", options.join(" or "))
            };
            self.problems.push(format!("{problem}; {remedy}"));
        }
        self.taken.extend(&found);
        (!found.is_empty()).then_some(found)
    }
}
