//! What a whole column of times can mean.

use jiff::{Span, SpanRelativeTo};

use super::{
    DAY, Kind, NANOS, Order, Signs, Spelling, Stamp, Time, TimeFormat, date_in_digits, epoch_unit,
    midnight, sign, unpack,
};
use crate::read::options::NONE;
use crate::read::wording::quoted;
use crate::{Error, Result};

/// The offsets of the first and the last place to see a day.
const FURTHEST_OFFSETS: [i64; 2] = [14 * 3600, -12 * 3600];

/// The signs that a column's values have shown, each with the first value to show it.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Evidence {
    signs: Signs,
    witnesses: Vec<Witness>,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Witness {
    signs: Signs,
    file: String,
    place: String,
    value: String,
}

/// One meaning of a column: it turns stamps into nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The order of dates that are all numbers, if there are any.
    pub order: Option<Order>,
    numbers: Numbers,
    /// Months before this one belong to the next year, where dates have none.
    first_month: i64,
    /// The offset of times that have none, in seconds.
    offset: i64,
    /// All times tie, so that the order of the rows holds.
    stopped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Numbers {
    Steps,
    Epoch,
    DigitsOfDate,
    Unit(i128),
}

/// The pause that `--gap` names, in billionths of a second or of a step.
#[derive(Clone, Copy)]
pub struct Gap {
    length: i128,
    has_unit: bool,
}

impl Gap {
    pub fn new(text: &str) -> Result<Option<Self>> {
        let duration =
            || text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
        let gap = match text.parse::<f64>() {
            _ if text == NONE => return Ok(None),
            Ok(steps) if steps.is_finite() => {
                Some(Self { length: (steps * 1e9).round() as i128, has_unit: false })
            }
            _ => duration().map(|pause| Self { length: pause.as_nanos(), has_unit: true }),
        };
        let problem =
            || format!("--gap {} is no pause; write one like 90s, 30m, 2h or 1d", quoted(text));
        let gap = gap.filter(|gap| gap.length >= 0);
        Ok(Some(gap.ok_or_else(|| nerode::Error::InvalidOption(problem()))?))
    }
}

impl Clock {
    /// Leaves rows in their order.
    pub const STOPPED: Self =
        Self { order: None, numbers: Numbers::Steps, first_month: 1, offset: 0, stopped: true };

    #[inline]
    pub fn instant(self, Stamp { whole, rest }: Stamp) -> i128 {
        const INSTANT: u32 = Kind::Instant as u32;
        const NUMBER: u32 = Kind::Number as u32;
        const OPEN_DATE: u32 = Kind::OpenDate as u32;
        let nanos = i128::from(rest & ((1 << 30) - 1));
        let in_unit = |unit: i128| {
            let fraction = if nanos == 0 { 0 } else { nanos * unit / NANOS };
            (i128::from(whole) * unit + fraction).clamp(-1 << 94, 1 << 94)
        };
        let (whole, offset) = match rest >> 30 {
            NUMBER => (whole, 0),
            _ => (whole >> 1, (whole & 1) * self.offset),
        };
        let seconds = match (rest >> 30, self.numbers) {
            _ if self.stopped => return 0,
            (INSTANT, _) | (NUMBER, Numbers::Steps) => Some(whole),
            (NUMBER, Numbers::Epoch) => return in_unit(epoch_unit(whole).unwrap_or(NANOS)),
            (NUMBER, Numbers::Unit(unit)) => return in_unit(unit),
            (NUMBER, Numbers::DigitsOfDate) => date_in_digits(whole),
            (OPEN_DATE, _) => {
                let (date, seconds) = unpack(whole);
                self.order.and_then(|order| order.midnight(date)).map(|start| start + seconds)
            }
            _ => {
                let ([month, day, _], seconds) = unpack(whole);
                let later = if month < self.first_month { 366 * DAY } else { 0 };
                midnight(2000, month, day).map(|start| start + later + seconds)
            }
        };
        i128::from(seconds.expect("the evidence allows this clock") - offset) * NANOS + nanos
    }
}

impl Evidence {
    /// Notes what `time` shows. `found` gives its file, place and text, and is seldom called.
    #[inline]
    pub fn add(&mut self, time: Time, found: impl FnOnce() -> [String; 3]) {
        if time.signs & !self.signs != 0 {
            let [file, place, value] = found();
            self.hear(Witness { signs: time.signs, file, place, value });
        }
    }

    /// Adds the evidence of later rows.
    pub fn merge(&mut self, later: &Self) {
        for witness in &later.witnesses {
            if witness.signs & !self.signs != 0 {
                self.hear(witness.clone());
            }
        }
    }

    fn hear(&mut self, witness: Witness) {
        self.signs |= witness.signs;
        self.witnesses.push(witness);
    }

    fn has(&self, signs: Signs) -> bool {
        self.signs & signs != 0
    }

    fn witness(&self, signs: Signs) -> &Witness {
        self.witnesses
            .iter()
            .find(|witness| witness.signs & signs != 0)
            .expect("a sign that was seen")
    }

    /// The meanings that no value rules out. If they give different sequences, see [`Self::doubt`].
    pub fn clocks(&self, format: Option<&TimeFormat>) -> Result<Vec<Clock>> {
        if self.has(sign::GROUPED)
            && self.has(sign::WHOLE)
            && !self.has(sign::FRACTION)
            && format.is_none()
        {
            return Err(self.witness(sign::GROUPED).error("may have a decimal mark or a thousands separator; pass --time-format s for the first, or else remove the separators"));
        }
        let numbers = match format.map(|format| (&format.spelling, format.remembered)) {
            Some((&Spelling::Unit(unit), remembered))
                if !remembered || self.has(sign::NOT_EPOCH) =>
            {
                Numbers::Unit(unit)
            }
            _ if !self.has(sign::NOT_DIGITS_OF_DATE) => Numbers::DigitsOfDate,
            _ if !self.has(sign::NOT_EPOCH) => Numbers::Epoch,
            None if !self.has(sign::NOT_YEAR_LAST) => {
                return Err(self.witness(sign::NUMBER).error("seems to be a date with its year last; pass --time-format '%d%m%Y' or '%m%d%Y', or --time-format s if it is a plain number"));
            }
            _ => Numbers::Steps,
        };
        let steps = if numbers == Numbers::Steps { sign::NOT_EPOCH } else { 0 };
        let dates = sign::DATED | if numbers == Numbers::Steps { 0 } else { sign::NUMBER };
        let kinds = [dates, sign::YEARLESS, sign::TIME_OF_DAY, steps];
        if let [one, other, ..] =
            kinds.into_iter().filter(|&kind| self.has(kind)).collect::<Vec<_>>()[..]
        {
            return Err(self.conflict(one, other, "cannot be compared with"));
        }
        let clock = Clock { numbers, stopped: false, ..Clock::STOPPED };
        let calendars: Vec<Clock> = if self.has(sign::OPEN_DATE) {
            let orders = self.orders(format)?.into_iter();
            orders.map(|order| Clock { order: Some(order), ..clock }).collect()
        } else if self.has(sign::YEARLESS) {
            self.first_months().map(|first_month| Clock { first_month, ..clock }).collect()
        } else {
            vec![clock]
        };
        // What holds for the two furthest offsets holds for those between them.
        let is_mixed = self.has(sign::UNZONED)
            && (self.has(sign::ZONED) || numbers == Numbers::Epoch && self.has(sign::NUMBER));
        let offsets = match format.and_then(TimeFormat::offset) {
            None if is_mixed => FURTHEST_OFFSETS.into(),
            known => vec![known.unwrap_or(0)],
        };
        let at = |offset| calendars.iter().map(move |&clock| Clock { offset, ..clock });
        Ok(offsets.into_iter().flat_map(at).collect())
    }

    fn orders(&self, format: Option<&TimeFormat>) -> Result<Vec<Order>> {
        let possible = |order: &Order| !self.has(order.ruled_out());
        match format {
            Some(TimeFormat { spelling: Spelling::Order(order), .. }) if possible(order) => {
                Ok(vec![*order])
            }
            Some(TimeFormat { spelling: Spelling::Order(order), remembered: false }) => {
                let problem = format!(
                    "is no date in the order {}; correct it or --time-format",
                    order.name()
                );
                Err(self.witness(order.ruled_out()).error(&problem))
            }
            _ if Order::ALL.iter().any(possible) => {
                Ok(Order::ALL.into_iter().filter(possible).collect())
            }
            _ => {
                let [day, month] = [Order::Dmy, Order::Mdy].map(Order::ruled_out);
                Err(self.conflict(day, month, "has its day and month in another order than"))
            }
        }
    }

    /// Dates without a year begin after the longest run of months in which nothing happened.
    fn first_months(&self) -> impl Iterator<Item = i64> {
        let seen = |month: i64| self.has(sign::MONTH << (month - 1).rem_euclid(12));
        let quiet_before = move |month: i64| (1..12).take_while(|back| !seen(month - back)).count();
        let months = (1..=12).filter(move |&month| seen(month));
        let longest = months.clone().map(quiet_before).max();
        months.filter(move |&month| Some(quiet_before(month)) == longest)
    }

    fn conflict(&self, one: Signs, other: Signs, relation: &str) -> Error {
        let position = |signs| self.witnesses.iter().position(|witness| witness.signs & signs != 0);
        let (earlier, later) =
            if position(one) < position(other) { (one, other) } else { (other, one) };
        let Witness { value, file, place, .. } = self.witness(earlier);
        let problem = format!(
            "{relation} {} ({file}, {place}); write all times in one way, or pass --time none to keep the order of the rows",
            quoted(value)
        );
        self.witness(later).error(&problem)
    }

    /// The error for a column whose `clocks` leave a doubt, as the first and this `other` one do.
    pub fn doubt(&self, clocks: &[Clock], other: Clock) -> Error {
        if other.offset != clocks[0].offset {
            self.witness(sign::UNZONED).error("has no offset, but other times have one, and the sequences depend on it; pass --time-format utc, or the offset as in --time-format '+01:00'")
        } else if self.has(sign::OPEN_DATE) {
            let orders: Vec<_> = (clocks.iter().filter(|clock| clock.offset == other.offset))
                .filter_map(|clock| Some(clock.order?.name()))
                .collect();
            self.witness(sign::OPEN_DATE).error(&format!(
                "is ambiguous: no date in the column tells the day from the month or year, and the sequences depend on it; pass --time-format {}",
                orders.join(" or --time-format ")
            ))
        } else if self.has(sign::YEARLESS) {
            self.witness(sign::YEARLESS).error("has no year, and the sequences depend on where the year turns; pass --time none to keep the order of the rows")
        } else {
            self.witness(sign::TIME_OF_DAY).error("has no date, and the rows are not in the order of their times; add the date's column with a second --time, pass --time-format '%H:%M:%S' if all is on one day, or --time none to keep the order of the rows")
        }
    }

    /// The length of `gap` as `clock` measures it.
    pub fn measure(&self, gap: Gap, clock: Clock) -> Result<i128> {
        let counts_steps = self.has(sign::NUMBER) && clock.numbers == Numbers::Steps;
        match (gap.has_unit, counts_steps) {
            (true, false) | (false, true) => Ok(gap.length),
            (true, true) => Err(self.witness(sign::NOT_EPOCH).error("has no unit, which --gap needs; pass --time-format with s, ms, us, ns or days, or give --gap as a plain number")),
            (false, false) if gap.length == 0 => Ok(0),
            (false, false) => Err(nerode::Error::InvalidOption("--gap needs a unit, as in 90s, 30m, 2h or 1d".into()).into()),
        }
    }

    /// Whether the values are times of day, which cannot tell one day from the next.
    pub fn lacks_dates(&self) -> bool {
        self.has(sign::TIME_OF_DAY)
    }
}

impl Witness {
    fn error(&self, problem: &str) -> Error {
        let problem = format!("the time {} {problem}", quoted(&self.value));
        Error::Content { file: self.file.clone(), place: Some(self.place.clone()), problem }
    }
}
