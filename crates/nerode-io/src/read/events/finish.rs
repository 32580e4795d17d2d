//! From a full table to sequences: what the times mean is settled, and the rows are grouped.

use nerode::sequences::grouping::Grouping;

use super::Table;
use super::time::{Clock, TimeFormat};
use crate::read::Loaded;
use crate::read::wording::{count, quoted, typed};
use crate::{Error, Result};

/// With fewer cases, all may have one event by chance.
const FEW_CASES: usize = 10;

impl Table<'_> {
    /// Sorts and groups the rows. `file` stands for the input in errors.
    pub fn finish(mut self, file: &str) -> Result<Loaded> {
        if let Some(first) = self.incomplete.examples.first() {
            let rows = count(self.incomplete.rows, "row");
            self.notes.push(format!(
                "left out {rows} with an empty id, event or time (the first: {first})"
            ));
        }
        let cases = self.rows.cases();
        if cases == 0 || self.rows.is_empty() && self.job.remembered.is_none() {
            let notes: String = self.notes.iter().map(|note| format!("\n  {note}")).collect();
            return Err(Error::in_file(
                file,
                format!("there are no events: the input is empty{notes}"),
            ));
        }
        let grouping = self.group()?;
        let is_split = self.gap()?.is_some();
        let corpus = self.rows.into_corpus(grouping, self.alphabet);
        if let Some(pause) = self.reading.gap.as_ref().filter(|_| is_split) {
            let (ids, visits) = (count(cases, "id"), count(corpus.len(), "visit"));
            self.notes
                .push(format!("{ids} split into {visits} at pauses longer than {pause} (--gap)"));
        }
        if self.job.remembered.is_none() && cases > FEW_CASES && cases == corpus.events() {
            let note =
                "every id has a single event; if the id only numbers the rows, pass another --id";
            self.notes.push(note.to_owned());
        }
        Ok(Loaded { corpus, reading: self.reading, notes: self.notes })
    }

    /// The sequences on which every possible meaning of the times agrees.
    fn group(&mut self) -> Result<Grouping> {
        let clocks = self.evidence.clocks(self.time_format.as_ref())?;
        self.check_doubtful_column(clocks[0])?;
        if self.evidence.lacks_dates() && self.reorders(clocks[0])? {
            return Err(self.evidence.doubt(&clocks, clocks[0]));
        }
        let gap = self.gap()?.map(|gap| self.evidence.measure(gap, clocks[0])).transpose()?;
        let grouping = self.group_by(clocks[0], gap)?;
        for &clock in &clocks[1..] {
            if self.group_by(clock, gap)? != grouping {
                return Err(self.evidence.doubt(&clocks, clock));
            }
        }
        let is_settled = |order: &_| clocks.iter().all(|clock| clock.order == Some(*order));
        if let Some(order) = clocks[0].order.filter(is_settled) {
            self.notes.push(format!("dates are read as {}", order.describe()));
            if self.time_format.as_ref().and_then(TimeFormat::offset).is_none() {
                self.reading.time_format = Some(order.name().to_owned());
            }
        }
        Ok(grouping)
    }

    fn group_by(&self, clock: Clock, gap: Option<i128>) -> Result<Grouping> {
        self.job.progress.report("sorting", 0, None)?;
        Ok(self.rows.group(|stamp| clock.instant(stamp), gap))
    }

    fn reorders(&self, clock: Clock) -> Result<bool> {
        Ok(self.group_by(clock, None)? != self.group_by(Clock::STOPPED, None)?)
    }

    /// Dates under an unknown name may be deadlines or birthdays, so they must not move a row,
    /// unless the user has asked for visits, and so for times.
    fn check_doubtful_column(&self, clock: Clock) -> Result<()> {
        match self.choices.iter().find(|(_, choice)| choice.doubtful_time) {
            Some((file, choice)) if self.gap()?.is_none() && self.reorders(clock)? => {
                let name = &choice.names.time[0];
                let problem = format!(
                    "the rows are not in the order of {}; pass --time {} to sort by it, or --time none to keep the order of the rows",
                    quoted(name),
                    typed(name)
                );
                Err(Error::in_file(file, problem))
            }
            _ => Ok(()),
        }
    }
}
