//! One thread's rows, on their way from any format into the table.

use std::borrow::Cow;

use super::columns::{Choice, EVENT, ID, TIME};
use super::time::{self, Evidence, Stamp, Time, TimeFormat};
use crate::read::names::{Names, check_length};
use crate::read::wording::{listed, quoted, typed};
use crate::{Error, Result};

/// How one file's rows become events.
pub(super) struct Plan {
    pub(super) file: String,
    pub(super) choice: Choice,
    pub(super) time_format: Option<TimeFormat>,
    pub(super) skip_incomplete: bool,
}

/// A row's time.
#[derive(Clone, Copy)]
pub(super) enum When<'a> {
    Written(&'a str),
    Known(Time),
}

/// Rows that were left out for one reason.
#[derive(Default)]
pub(super) struct LeftOut {
    pub(super) rows: u64,
    /// Descriptions of the first few.
    pub(super) examples: Vec<String>,
}

impl LeftOut {
    const EXAMPLES: usize = 3;

    pub(super) fn add(&mut self, describe: impl FnOnce() -> String) {
        self.rows += 1;
        if self.examples.len() < Self::EXAMPLES {
            self.examples.push(describe());
        }
    }

    /// Takes over those of `later`.
    pub(super) fn merge(&mut self, later: &mut Self) {
        self.rows += std::mem::take(&mut later.rows);
        self.examples.append(&mut later.examples);
        self.examples.truncate(Self::EXAMPLES);
    }
}

#[derive(Default)]
pub(super) struct Piece {
    pub(super) ids: String,
    pub(super) id_ends: Vec<usize>,
    pub(super) events: Vec<u32>,
    pub(super) stamps: Vec<Stamp>,
    pub(super) names: Names,
    pub(super) evidence: Evidence,
    pub(super) incomplete: LeftOut,
}

impl Plan {
    /// The id, event and time of a row whose `cell`s are asked for by place.
    #[inline(always)]
    pub(super) fn values<'a, E>(
        &self,
        cell: impl Fn(usize) -> std::result::Result<Cow<'a, str>, E>,
    ) -> std::result::Result<[Cow<'a, str>; 3], E> {
        Ok([self.value(ID, &cell)?, self.value(EVENT, &cell)?, self.value(TIME, &cell)?])
    }

    #[inline(always)]
    fn value<'a, E>(
        &self,
        role: usize,
        cell: impl Fn(usize) -> std::result::Result<Cow<'a, str>, E>,
    ) -> std::result::Result<Cow<'a, str>, E> {
        match self.choice.places[role][..] {
            [] => Ok("".into()),
            [place] => cell(place),
            ref places => combine(places.iter().map(|&place| cell(place)), role == TIME),
        }
    }

    pub(super) fn error(&self, place: String, problem: impl Into<String>) -> Error {
        Error::Content { file: self.file.clone(), place: Some(place), problem: problem.into() }
    }
}

/// Joins the parts of a time by spaces, and others by `+`, escaped so that no two joins are alike.
/// The whole is empty if a part is.
fn combine<'a, E>(
    parts: impl Iterator<Item = std::result::Result<Cow<'a, str>, E>>,
    is_time: bool,
) -> std::result::Result<Cow<'a, str>, E> {
    let mut whole = String::with_capacity(64);
    for part in parts {
        let part = part?;
        if is_blank(&part) {
            return Ok("".into());
        }
        if !is_time && part.contains(['+', '\\']) {
            whole.push_str(&part.replace('\\', r"\\").replace('+', r"\+"));
        } else {
            // A date is often written with a time of midnight, which another column replaces.
            let date = || part.trim_end_matches("T00:00:00").trim_end_matches(" 00:00:00");
            whole.push_str(if is_time { date() } else { &part });
        }
        whole.push(if is_time { ' ' } else { '+' });
    }
    whole.pop();
    Ok(whole.into())
}

#[inline(always)]
fn is_blank(value: &str) -> bool {
    !value.as_bytes().first().is_some_and(u8::is_ascii_graphic) && value.trim().is_empty()
}

impl Piece {
    /// Adds a row. `place` says where in the file it is.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        plan: &Plan,
        [id, event]: [&str; 2],
        when: When<'_>,
        place: impl Fn() -> String,
    ) -> Result<()> {
        if is_blank(id) || is_blank(event) {
            return self.leave_out(plan, if is_blank(id) { ID } else { EVENT }, &place);
        }
        check_length(id).map_err(|problem| plan.error(place(), problem))?;
        let time = match when {
            When::Known(time) => time,
            When::Written(_) if plan.choice.places[TIME].is_empty() => Time::default(),
            When::Written(text) => match time::parse(text, plan.time_format.as_ref()) {
                Some(time) => time,
                None if plan.choice.doubtful_time => {
                    return Err(plan.error(place(), may_be_no_time(plan, text)));
                }
                None if is_blank(text) => return self.leave_out(plan, TIME, &place),
                None => return Err(plan.error(place(), not_a_time(plan, text))),
            },
        };
        self.evidence.add(time, move || {
            let text = match when {
                When::Written(text) => text.to_owned(),
                When::Known(time) => time.to_string(),
            };
            [plan.file.clone(), place(), text]
        });
        self.ids.push_str(id);
        self.id_ends.push(self.ids.len());
        self.events.push(self.names.interner.intern(event));
        self.stamps.push(time.stamp);
        Ok(())
    }

    #[cold]
    fn leave_out(&mut self, plan: &Plan, role: usize, place: &dyn Fn() -> String) -> Result<()> {
        if plan.skip_incomplete {
            self.incomplete.add(|| format!("{}, {}", plan.file, place()));
            return Ok(());
        }
        let names = &plan.choice.names;
        let (role, names) =
            [("id", &names.id), ("event", &names.event), ("time", &names.time)][role];
        let or_unordered =
            if role == "time" { ", or --time none to keep the order of the rows" } else { "" };
        let problem = format!(
            "the {role} ({}) is empty; fill it in, or pass --skip-incomplete to leave such rows out{or_unordered}",
            listed(names, " or ")
        );
        Err(plan.error(place(), problem))
    }

    pub(super) fn clear(&mut self) {
        self.ids.clear();
        self.id_ends.clear();
        self.events.clear();
        self.stamps.clear();
    }
}

fn not_a_time(plan: &Plan, text: &str) -> String {
    let spelling =
        if plan.time_format.is_some() { "that fits --time-format" } else { "in a known spelling" };
    format!(
        "{} in {} is no valid time {spelling}; correct it, describe it as in --time-format '%d/%m/%Y %H:%M', \
         or pass another --time, or --time none to keep the order of the rows",
        quoted(text),
        listed(&plan.choice.names.time, " + ")
    )
}

fn may_be_no_time(plan: &Plan, text: &str) -> String {
    let name = &plan.choice.names.time[0];
    format!(
        "{} seems to give the order of the rows, but has {} here; pass --time {} if it does, or --time none to keep the order of the rows",
        quoted(name),
        quoted(text),
        typed(name)
    )
}
