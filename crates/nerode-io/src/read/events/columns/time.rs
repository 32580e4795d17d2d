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
/// Numbers under these names may give the order, and may be a rank in a list or a duration.
const COUNTERS: &str = "order sortorder ordinal position pos rank tick timestep hitnumber sequence \
    eventorder eventindex eventnumber eventno eventseq steporder stepindex stepno stepnum \
    seqno seqnum seqnr sequenceno times timesec timeseconds timems";
/// Words that say that a number of the right size is a time, and not an id.
const EPOCH_WORDS: &str = "ts at on when utc unix epoch ms millis micros nanos ns";
/// Whatever date stands beside a column of this name is its date.
const TIMES_OF_DAY: &str = "time timeofday hour clock timestamp eventtime ts";

impl Chooser<'_> {
    /// The column with a usual name, with the date's or the time of day's if that stands apart.
    pub(super) fn usual_time(&mut self) -> Option<Vec<usize>> {
        if let Some(pair) = self.date_and_time() {
            return Some(pair);
        }
        let may_be_time =
            |rank, column: &Column| rank < WEAK_TIMES || column.look != Some(Look::Words);
        let found = self.usual("time", &TIMES, may_be_time)?;
        let &[place] = &found[..] else { return Some(found) };
        let Column { name, look } = &self.columns[place];
        let rank = TIMES.iter().position(|line| is_among(&plain(name), line));
        match look {
            Some(Look::TimeOfDay) => return Some([self.parts_of_date(), found].concat()),
            // A plain number called "time" is often a duration.
            Some(Look::Number) if rank == Some(1) => self.ask_about(place, Look::is_date),
            Some(Look::Day) if rank != Some(0) => self.ask_about_finer(place),
            _ => {}
        }
        Some(found)
    }

    /// The one column that looks as if it gave the order, where none has a usual name.
    pub(super) fn likely_time(&mut self) -> Option<Vec<usize>> {
        let kinds: [fn(&Column) -> bool; 3] =
            [|column| column.look.is_some_and(Look::is_date), is_epoch, is_counter];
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
        let dates = self.free(|column| column.look.is_some_and(Look::is_date));
        let clocks = self.free(|column| column.look == Some(Look::TimeOfDay));
        let (&[date], &[clock]) = (&dates[..], &clocks[..]) else { return None };
        let [day, time] = [date, clock].map(|place| plain(&self.columns[place].name));
        let is_usual = day == "day" || TIMES.iter().any(|line| is_among(&day, line));
        let belong = day.replace("date", "time") == time || is_among(&time, TIMES_OF_DAY);
        (self.columns[date].look == Some(Look::Day) && is_usual && belong)
            .then(|| vec![date, clock])
    }

    /// The columns that give the date of a time of day.
    fn parts_of_date(&self) -> Vec<usize> {
        let names = ["date", "event date", "year", "month", "day"];
        let parts: Vec<usize> = names.iter().filter_map(|name| self.find(name).ok()).collect();
        // A date that is whole in one column needs no other.
        let whole =
            parts.iter().find(|&&place| self.columns[place].look.is_some_and(Look::is_date));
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
            None => self.ask_about(day, |look| look == Look::Instant),
        }
    }

    /// Has the user choose, if another column has a `better` look than the `chosen` one.
    fn ask_about(&mut self, chosen: usize, better: impl Fn(Look) -> bool) {
        let mut rivals = self.free(|column| column.look.is_some_and(&better) || is_epoch(column));
        rivals.insert(0, chosen);
        self.taken.retain(|&place| place != chosen);
        self.only("time", rivals);
    }
}

fn is_epoch(Column { name, look }: &Column) -> bool {
    let name = name.replace("At", " at").replace("Ts", " ts").to_lowercase();
    *look == Some(Look::Epoch)
        && (["time", "date", "stamp"].iter().any(|part| name.contains(part))
            || name.split(|c: char| !c.is_alphanumeric()).any(|word| is_among(word, EPOCH_WORDS)))
        && !name.ends_with("id")
}

fn is_counter(Column { name, look }: &Column) -> bool {
    let name = plain(name);
    *look == Some(Look::Number) && (is_among(&name, COUNTERS) || name.contains("timestamp"))
}
