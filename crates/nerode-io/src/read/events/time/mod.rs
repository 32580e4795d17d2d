//! Times: each value is parsed on its own, and what only the whole column can tell is settled last.
//!
//! `03/04/2031` has two meanings and `1927663200` four units. A [`Stamp`] keeps such a value
//! undecided, [`Evidence`] gathers what the column rules out, and the result is a short list of
//! [`Clock`]s: the meanings that are left.

mod clocks;
mod look;
mod spelling;

use jiff::civil::Date;

pub use clocks::{Clock, Evidence, Gap};
pub use look::Look;
pub use spelling::parse;

use crate::Result;
use crate::read::wording::quoted;

const NANOS: i128 = 1_000_000_000;
const DAY: i64 = 86_400;

/// A time as it was written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(Rust, packed(4))]
pub struct Stamp {
    /// Except in a number, the lowest bit says that the time has no offset.
    whole: i64,
    /// Billionths, under the two bits of a [`Kind`].
    rest: u32,
}

/// What the `whole` of a [`Stamp`] counts.
#[derive(Clone, Copy)]
enum Kind {
    /// Seconds since 1970.
    Instant,
    /// An unknown unit.
    Number,
    /// The three numbers of a date in their written order, and the seconds since its midnight.
    OpenDate,
    /// Like an open date, with a month, a day and no year.
    Yearless,
}

/// What one value says about its column, as bits.
type Signs = u32;

mod sign {
    use super::Signs;

    pub const ZONED: Signs = 1;
    pub const UNZONED: Signs = 1 << 1;
    pub const DATED: Signs = 1 << 2;
    pub const YEARLESS: Signs = 1 << 3;
    pub const TIME_OF_DAY: Signs = 1 << 4;
    pub const NUMBER: Signs = 1 << 5;
    /// A number that is no plausible count of seconds, or of their thousandths, since 1970.
    pub const NOT_EPOCH: Signs = 1 << 6;
    /// A number that is no date like `20310131` or `20310131220000`.
    pub const NOT_DIGITS_OF_DATE: Signs = 1 << 7;
    pub const OPEN_DATE: Signs = 1 << 8;
    /// A number like `1.234` or `1,234`, whose mark may set off its thousands.
    pub const GROUPED: Signs = 1 << 9;
    /// The first of three bits, one for each [`Order`](super::Order) that the value rules out.
    pub const NOT_ORDER: Signs = 1 << 10;
    /// The first of twelve bits, one for each month of a date without a year.
    pub const MONTH: Signs = 1 << 13;
    /// A number whose mark can only set off a fraction.
    pub const FRACTION: Signs = 1 << 25;
    /// A number above 1 without a mark.
    pub const WHOLE: Signs = 1 << 26;
    /// A number that is no date like `31012031` or `1312031`.
    pub const NOT_YEAR_LAST: Signs = 1 << 27;
}

/// A parsed value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Time {
    pub stamp: Stamp,
    signs: Signs,
}

impl Time {
    fn new(kind: Kind, whole: i64, nanos: u32, signs: Signs) -> Self {
        let whole = match kind {
            Kind::Number => whole,
            _ => whole.saturating_mul(2) & !1 | i64::from(signs & sign::UNZONED != 0),
        };
        Self { stamp: Stamp { whole, rest: nanos | (kind as u32) << 30 }, signs }
    }

    /// A time in seconds since 1970.
    pub fn instant(seconds: i64, nanos: u32, zoned: bool) -> Self {
        let zone = if zoned { sign::ZONED } else { sign::UNZONED };
        Self::new(Kind::Instant, seconds, nanos, sign::DATED | zone)
    }

    /// A step number, or a time in a unit that is not known yet.
    pub fn number(whole: i64, nanos: u32) -> Self {
        let mut signs = sign::NUMBER;
        if epoch_unit(whole).is_none() {
            signs |= sign::NOT_EPOCH;
        }
        if date_in_digits(whole).is_none() {
            signs |= sign::NOT_DIGITS_OF_DATE;
        }
        let is_year_last = (1_010_000..31_130_000).contains(&whole)
            && (1..32).contains(&(whole / 10_000 % 100))
            && (1970..2070).contains(&(whole % 10_000));
        if !is_year_last {
            signs |= sign::NOT_YEAR_LAST;
        }
        Self::new(Kind::Number, whole, nanos, signs)
    }

    /// Like [`Time::number`], unless `value` is NaN or out of range.
    pub fn float(value: f64) -> Option<Self> {
        let billionths = (value.abs() < i64::MAX as f64).then(|| (value - value.floor()) * 1e9)?;
        Some(Self::number(value.floor() as i64, (billionths.round() as u32).min(999_999_999)))
    }
}

/// The order of the three numbers of a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Dmy,
    Mdy,
    Ymd,
}

impl Order {
    const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    /// As `--time-format` takes it.
    pub fn name(self) -> &'static str {
        ["dmy", "mdy", "ymd"][self as usize]
    }

    pub fn describe(self) -> &'static str {
        ["day, month, year", "month, day, year", "year, month, day"][self as usize]
    }

    fn ruled_out(self) -> Signs {
        sign::NOT_ORDER << self as u32
    }

    fn midnight(self, [a, b, c]: [i64; 3]) -> Option<i64> {
        match self {
            Self::Dmy => midnight(full_year(c), b, a),
            Self::Mdy => midnight(full_year(c), a, b),
            Self::Ymd => midnight(full_year(a), b, c),
        }
    }
}

/// What `--time-format` says.
#[derive(Clone, Debug)]
pub struct TimeFormat {
    spelling: Spelling,
    /// It comes from a model, and gives way to a file that is plainly written otherwise.
    remembered: bool,
}

#[derive(Clone, Debug)]
enum Spelling {
    Order(Order),
    /// Numbers count so many nanoseconds.
    Unit(i128),
    /// Times without an offset have this one, in seconds.
    Offset(i64),
    Pattern(String),
}

impl TimeFormat {
    pub fn new(text: &str, remembered: bool) -> Result<Self> {
        let order = Order::ALL.into_iter().find(|order| text.eq_ignore_ascii_case(order.name()));
        let spelling = match (order, text) {
            (Some(order), _) => Spelling::Order(order),
            (_, "days") => Spelling::Unit(i128::from(DAY) * NANOS),
            (_, "s" | "%s") => Spelling::Unit(NANOS),
            (_, "ms") => Spelling::Unit(1_000_000),
            (_, "us") => Spelling::Unit(1000),
            (_, "ns") => Spelling::Unit(1),
            // Python's %f follows a point and takes any number of digits, which jiff spells %.f.
            _ if text.contains('%') => Spelling::Pattern(text.replace(".%f", "%.f")),
            _ => Spelling::Offset(spelling::offset(text).ok_or_else(|| {
                nerode::Error::InvalidOption(format!(
                    "--time-format {} is not understood; pass dmy, mdy or ymd, a unit (days, s, ms, us, ns), an offset (utc, +01:00), or a pattern such as '%d/%m/%Y %H:%M'",
                    quoted(text)
                ))
            })?),
        };
        Ok(Self { spelling, remembered })
    }

    /// The offset of times that have none, in seconds.
    pub fn offset(&self) -> Option<i64> {
        match self.spelling {
            Spelling::Offset(seconds) => Some(seconds),
            _ => None,
        }
    }
}

/// The start of a day in seconds since 1970, if there is such a day.
#[inline]
fn midnight(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
    Some(date.ok()?.duration_since(jiff::civil::date(1970, 1, 1)).as_secs())
}

/// Two digits stand for 1969 to 2068, as in POSIX.
fn full_year(year: i64) -> i64 {
    match year {
        0..69 => year + 2000,
        69..100 => year + 1900,
        _ => year,
    }
}

/// The nanoseconds in the unit in which `number` is a time from 1979 to 3015, if there is one.
#[inline]
fn epoch_unit(number: i64) -> Option<i128> {
    match number {
        300_000_000..33_000_000_000 => Some(NANOS),
        300_000_000_000..33_000_000_000_000 => Some(1_000_000),
        300_000_000_000_000..33_000_000_000_000_000 => Some(1000),
        300_000_000_000_000_000.. => Some(1),
        _ => None,
    }
}

/// The seconds since 1970 of `20310131`, `203101312200` or `20310131220000`.
#[inline]
fn date_in_digits(number: i64) -> Option<i64> {
    let digits = match number {
        19_000_101..30_000_000 => number * 1_000_000,
        190_001_010_000..300_000_000_000 => number * 100,
        19_000_101_000_000..30_000_000_000_000 => number,
        _ => return None,
    };
    let [second, minute, hour, day, month] =
        [0, 1, 2, 3, 4].map(|pair| digits / 100_i64.pow(pair) % 100);
    let midnight = midnight(digits / 10_000_000_000, month, day)?;
    (hour < 24 && minute < 60 && second < 60)
        .then_some(midnight + hour * 3600 + minute * 60 + second)
}

/// Where the date of an undecided stamp begins, above its time of day, which an offset can make negative.
const DATE_SHIFT: u32 = 20;
const BEFORE_MIDNIGHT: i64 = 1 << 18;

fn pack([a, b, c]: [i64; 3], seconds: i64) -> i64 {
    (c << 16 | b << 8 | a) << DATE_SHIFT | (seconds + BEFORE_MIDNIGHT)
}

fn unpack(whole: i64) -> ([i64; 3], i64) {
    let date = whole >> DATE_SHIFT;
    (
        [date & 0xff, date >> 8 & 0xff, date >> 16],
        (whole & ((1 << DATE_SHIFT) - 1)) - BEFORE_MIDNIGHT,
    )
}

/// Shows a time that came as a number or an instant, and not as text.
impl std::fmt::Display for Time {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let whole = self.stamp.whole;
        match jiff::Timestamp::from_second(whole >> 1) {
            Ok(instant) if self.signs & sign::DATED != 0 => {
                instant.strftime("%F %T").fmt(formatter)
            }
            _ => whole.fmt(formatter),
        }
    }
}
