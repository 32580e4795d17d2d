//! Choosing the time's columns, where the user has not named them.

use super::{Chooser, Column, is_among, plain};
use crate::read::events::time::Look;
use crate::read::wording::{quoted, typed};

/// Usual names, as for the other roles.
const TIMES: [&str; 3] = [
    "timetimestamp",
    "timestamp time datetime eventtime eventtimestamp ts",
    "date eventdate t epoch unixtime created createdat occurredat start starttime starttimestamp \
     startdate end endtime endtimestamp enddate completetime completetimestamp \
     step stepnumber seq sequencenumber",
];
/// The line of [`TIMES`] whose names also mean other things.
const WEAK_TIMES: usize = 2;
/// Numbers under these names may give the order, and may be a rank in a list.
const COUNTERS: &str = "order sortorder ordinal position pos rank tick hitnumber sequence day \
    eventorder eventindex eventnumber eventno eventseq steporder stepindex stepno stepnum \
    seqno seqnum seqnr sequenceno";
/// Words of a column's name that say that it tells when, how long, or which.
const WHEN: &str = "time timestamp timestep datetime date ts at when utc unix epoch";
const HOW_LONG: &str = "on to per spent dwell response load wait elapsed total duration zone \
    processing service lead cycle cpu run avg";
const WHICH: &str = "id no nr number code key sku phone hash";
/// Whatever date stands beside a column of this name is its date.
const TIMES_OF_DAY: &str = "time timeofday hour clock timestamp eventtime ts";
const CLOCK: [&str; 3] = ["hour", "minute", "second"];

impl Chooser<'_> {
    /// The column with a usual name, with the date's or the time of day's if that stands apart.
    pub(super) fn usual_time(&mut self) -> Option<Vec<usize>> {
        if let Some(pair) = self.date_and_time() {
            return Some(pair);
        }
        let may_be_time =
            |rank, column: &Column| rank < WEAK_TIMES || column.look != Some(Look::Words);
        let Some(found) = self.usual("time", &TIMES, may_be_time) else {
            let date = self.numbers(&["year", "month", "day"]);
            // Beside a whole time, these were taken from it and say less.
            let whole = self.free(|other| is_date(other) || is_epoch(other));
            return (date.len() == 3 && whole.is_empty())
                .then(|| [date, self.numbers(&CLOCK)].concat());
        };
        let &[place] = &found[..] else { return Some(found) };
        let Column { name, look } = &self.columns[place];
        let rank = TIMES.iter().position(|line| is_among(&plain(name), line));
        match look {
            Some(Look::TimeOfDay) => return Some([self.parts_of_date(), found].concat()),
            // A plain number called "time" is often a duration.
            Some(Look::Number) if rank == Some(1) => self.ask_about(place, |other| {
                is_date(other) || is_epoch(other) || plain(&other.name) == "date"
            }),
            Some(Look::Day) if rank != Some(0) => {
                self.ask_about_finer(place);
                return Some([found, self.numbers(&CLOCK)].concat());
            }
            _ => {}
        }
        Some(found)
    }

    /// The one column that looks as if it gave the order, where none has a usual name.
    pub(super) fn likely_time(&mut self) -> Option<Vec<usize>> {
        let kinds: [fn(&Column) -> bool; 4] = [is_date, is_epoch, is_named_so, is_of_epochs_size];
        let found = kinds.into_iter().find_map(|kind| self.only("time", self.free(kind)))?;
        if let [place] = found[..]
            && self.columns[place].look == Some(Look::Day)
        {
            self.ask_about_finer(place);
        }
        Some(found)
    }

    /// The columns of a `kind` that have no role yet, and that describe events and not cases.
    fn free(&self, kind: impl Fn(&Column) -> bool) -> Vec<usize> {
        let mut found = self.matching(|column| kind(column) && !column.name.starts_with("case:"));
        found.retain(|place| !self.taken.contains(place));
        found
    }

    /// `Date` and `Time`, or `Start date` and `Start time`, if they are the only ones of their looks.
    fn date_and_time(&self) -> Option<Vec<usize>> {
        let dates = self.free(is_date);
        let clocks = self.free(|column| column.look == Some(Look::TimeOfDay));
        let (&[date], &[clock]) = (&dates[..], &clocks[..]) else { return None };
        let [day, time] = [date, clock].map(|place| plain(&self.columns[place].name));
        let is_usual = day == "day" || TIMES.iter().any(|line| is_among(&day, line));
        let belong = day.replace("date", "time") == time || is_among(&time, TIMES_OF_DAY);
        (self.columns[date].look == Some(Look::Day) && is_usual && belong)
            .then(|| vec![date, clock])
    }

    /// The columns of plain numbers with these `names`, as far as they are all there.
    fn numbers(&self, names: &[&str]) -> Vec<usize> {
        let is_number = |place: &usize| {
            self.columns[*place].look == Some(Look::Number) && !self.taken.contains(place)
        };
        names.iter().map_while(|name| self.find(name).ok().filter(is_number)).collect()
    }

    /// The columns that give the date of a time of day.
    fn parts_of_date(&self) -> Vec<usize> {
        let names = ["date", "event date", "year", "month", "day"];
        let parts: Vec<usize> = names.iter().filter_map(|name| self.find(name).ok()).collect();
        // A date that is whole in one column needs no other.
        let whole = parts.iter().find(|&&place| is_date(&self.columns[place]));
        whole.map_or_else(|| parts.clone(), |&whole| vec![whole])
    }

    /// By dates alone, the events of one day would stay in the order of the rows.
    fn ask_about_finer(&mut self, day: usize) {
        match self.free(|column| column.look == Some(Look::TimeOfDay)).first() {
            Some(&clock) => {
                let [day, clock] = [day, clock].map(|place| &*self.columns[place].name);
                self.problems.push(format!(
                    "{} may give the time of day for {}; pass --time {2} --time {3} if it does, or --time {2}",
                    quoted(clock),
                    quoted(day),
                    typed(day),
                    typed(clock)
                ));
            }
            None => {
                self.ask_about(day, |other| other.look == Some(Look::Instant) || is_epoch(other))
            }
        }
    }

    /// Has the user choose, if another column may be `better` than the `chosen` one.
    fn ask_about(&mut self, chosen: usize, better: impl Fn(&Column) -> bool) {
        let mut rivals = self.free(better);
        rivals.insert(0, chosen);
        self.taken.retain(|&place| place != chosen);
        self.only("time", rivals);
    }
}

fn is_date(column: &Column) -> bool {
    column.look.is_some_and(Look::is_date)
}

fn is_epoch(column: &Column) -> bool {
    is_of_epochs_size(column) && has_word(&column.name, WHEN)
}

fn is_of_epochs_size(Column { name, look }: &Column) -> bool {
    *look == Some(Look::Epoch) && !has_word(name, WHICH) && !plain(name).ends_with("id")
}

/// Whether the name suggests a time or a place in the order, and the values have digits.
fn is_named_so(Column { name, look }: &Column) -> bool {
    let tells_when = has_word(name, WHEN) && !has_word(name, HOW_LONG) && !has_word(name, WHICH);
    *look == Some(Look::Number) && is_among(&plain(name), COUNTERS)
        || look.is_some_and(|look| look != Look::Words) && tells_when
}

/// Whether `name` has one of `words`, set off by punctuation or as in `sentAt`.
fn has_word(name: &str, words: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, words))
}
