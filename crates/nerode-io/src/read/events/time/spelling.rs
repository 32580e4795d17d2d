//! The ways in which people and programs write one time.

use jiff::fmt::strtime::BrokenDownTime;

use super::{DAY, Kind, Order, Spelling, Time, TimeFormat, full_year, midnight, pack, sign};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Hours east of Greenwich.
const ZONES: [(&str, i64); 20] = [
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("wet", 0),
    ("west", 1),
    ("bst", 1),
    ("cet", 1),
    ("cest", 2),
    ("eet", 2),
    ("eest", 3),
    ("jst", 9),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

/// Parses `text` as `format` says, or else in whichever known way it is written.
#[inline]
pub fn parse(text: &str, format: Option<&TimeFormat>) -> Option<Time> {
    if let Some(TimeFormat { spelling: Spelling::Pattern(pattern), remembered }) = format {
        let time = by_pattern(text.trim(), pattern);
        if time.is_some() || !remembered {
            return time;
        }
    }
    iso(text.as_bytes()).or_else(|| {
        let text = text.trim();
        number(text).or_else(|| Parts::scan(text)?.time())
    })
}

/// `2031-01-31 22:00:00` with any fraction and offset: nearly all times, so it has a path of its own.
#[inline]
fn iso(text: &[u8]) -> Option<Time> {
    let (head, rest) = text.split_first_chunk::<19>()?;
    let &[_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _, b':', _, _] = head
    else {
        return None;
    };
    let mut all_digits = true;
    let mut pair = |at: usize| {
        let (tens, ones) = (head[at].wrapping_sub(b'0'), head[at + 1].wrapping_sub(b'0'));
        all_digits &= (tens < 10) & (ones < 10);
        i64::from(tens) * 10 + i64::from(ones)
    };
    let seconds = midnight(pair(0) * 100 + pair(2), pair(5), pair(8))?
        + time_of_day(pair(11), pair(14), pair(17))?;
    let mut cursor = Cursor(rest);
    let nanos = cursor.fraction();
    let offset = match cursor.0 {
        [] => None,
        b"Z" => Some(0),
        _ => Some(cursor.offset().filter(|_| cursor.0.is_empty())?),
    };

    all_digits.then(|| Time::instant(seconds - offset.unwrap_or(0), nanos, offset.is_some()))
}

/// Leap seconds and the midnight that ends a day are allowed.
#[inline]
fn time_of_day(hour: i64, minute: i64, second: i64) -> Option<i64> {
    let seconds = hour * 3600 + minute * 60 + second;
    (minute < 60 && second <= 60 && seconds <= DAY).then_some(seconds)
}

/// The seconds of `utc` or `+01:00`.
pub(super) fn offset(text: &str) -> Option<i64> {
    let mut cursor = Cursor(text.as_bytes());
    let seconds = cursor.offset().filter(|_| cursor.0.is_empty());
    seconds.or(text.eq_ignore_ascii_case("utc").then_some(0))
}

fn number(text: &str) -> Option<Time> {
    let mut cursor = Cursor(text.as_bytes());
    let negative = cursor.eat(b"-");
    let (whole, _) = cursor.digits()?;
    let mark = match (whole, cursor.0.len()) {
        (..=1, 0) => 0,
        (_, 0) => sign::WHOLE,
        (1..1000, 4) => sign::GROUPED,
        _ => sign::FRACTION,
    };
    let nanos = cursor.fraction();
    let time = match cursor.0 {
        [] if negative && nanos > 0 => Time::number(-whole - 1, 1_000_000_000 - nanos),
        [] => Time::number(if negative { -whole } else { whole }, nanos),
        [b'e' | b'E', ..] => Time::float(text.parse().ok()?)?,
        _ => return None,
    };
    Some(Time { signs: time.signs | mark, ..time })
}

fn by_pattern(text: &str, pattern: &str) -> Option<Time> {
    // Python's %z takes +01:00 as well as +0100.
    let parse = |pattern: &str| BrokenDownTime::parse(pattern, text).ok();
    let parsed = parse(pattern).or_else(|| parse(&pattern.replace("%z", "%:z")))?;
    let time = if parsed.hour().is_some() { parsed.to_time().ok()? } else { Default::default() };
    let offset = parsed.offset().map(|offset| i64::from(offset.seconds()));
    let seconds = time_of_day(time.hour().into(), time.minute().into(), time.second().into())?;
    let mut parts = Parts {
        clock: Some((seconds, time.subsec_nanosecond() as u32)),
        offset,
        ..Parts::default()
    };
    let date = match (parsed.to_date(), parsed.year(), parsed.month(), parsed.day()) {
        (Ok(date), ..) => midnight(date.year().into(), date.month().into(), date.day().into())?,
        (_, None, Some(month), Some(day)) => {
            (parts.month, parts.numbers[0], parts.count) = (Some(month.into()), (day.into(), 2), 1);
            return parts.time();
        }
        (_, Some(year), Some(month), None) => midnight(year.into(), month.into(), 1)?,
        (_, None, None, None) => 0,
        _ => return None,
    };
    Some(parts.on(date))
}

/// The pieces of a time, whatever their order and punctuation.
#[derive(Default)]
struct Parts {
    /// The numbers of the date, each with how many digits it has.
    numbers: [(i64, usize); 3],
    count: usize,
    dotted: bool,
    month: Option<i64>,
    /// Seconds since midnight, and nanoseconds.
    clock: Option<(i64, u32)>,
    offset: Option<i64>,
}

impl Parts {
    fn scan(text: &str) -> Option<Self> {
        let (mut parts, mut cursor) = (Self::default(), Cursor(text.as_bytes()));
        while let Some(&next) = cursor.0.first() {
            let after_clock = parts.clock.is_some();
            match next {
                b'0'..=b'9' => parts.scan_number(&mut cursor)?,
                b'a'..=b'z' | b'A'..=b'Z' => parts.scan_word(&mut cursor)?,
                b'+' | b'-' if after_clock && (parts.count == 0 || parts.has_day()) => {
                    // An offset may follow GMT, but no other zone.
                    parts.offset.unwrap_or(0).eq(&0).then_some(())?;
                    parts.offset = Some(cursor.offset()?);
                }
                // The zone's name after its offset, as Java and JavaScript write it.
                b'[' | b'(' if parts.offset.is_some() => break,
                b' ' | b',' | b'/' | b'-' | b':' | b'_' | b'.' => {
                    parts.dotted |= next == b'.';
                    cursor.0 = &cursor.0[1..];
                }
                // Newer systems put a narrow space before AM and PM.
                _ => (cursor.skip("\u{202f}") || cursor.skip("\u{a0}")).then_some(())?,
            }
        }
        Some(parts)
    }

    fn has_day(&self) -> bool {
        self.count == 3 || self.month.is_some() && self.count > 0
    }

    fn scan_number(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        let (value, digits) = cursor.digits()?;
        let has_date = self.count + usize::from(self.month.is_some()) == 3;
        let starts_clock =
            self.clock.is_none() && (has_date || digits <= 2 && cursor.0.starts_with(b":"));
        if starts_clock {
            let (hour, minute, second) = match digits {
                6 => (value / 10_000, value / 100 % 100, value % 100),
                4 => (value / 100, value % 100, 0),
                // Numbers from columns of their own.
                1 | 2 if has_date && matches!(cursor.0, [b' ', b'0'..=b'9', ..]) => {
                    let mut next = || {
                        if cursor.skip(" ") {
                            cursor.digits().map(|(value, _)| value.min(100))
                        } else {
                            Some(0)
                        }
                    };
                    (value, next()?, next()?)
                }
                1 | 2 => (value, cursor.sixtieths()?, cursor.sixtieths()?),
                _ => return None,
            };
            self.clock = Some((time_of_day(hour, minute, second)?, cursor.fraction()));
        } else if digits == 8 && self.count == 0 {
            self.numbers = [(value / 10_000, 4), (value / 100 % 100, 2), (value % 100, 2)];
            self.count = 3;
        } else {
            *self.numbers.get_mut(self.count).filter(|_| digits <= 4)? = (value, digits);
            self.count += 1;
        }
        Some(())
    }

    fn scan_word(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        let word = cursor.word();
        let is = |known: &str| word.eq_ignore_ascii_case(known.as_bytes());
        let abbreviates = |name: &&str| word.len() >= 3 && name.get(..word.len()).is_some_and(is);
        if let Some(month) = MONTHS.iter().position(abbreviates) {
            self.month.replace(month as i64 + 1).is_none().then_some(())?;
        } else if ["am", "pm"].into_iter().any(is)
            || (is("a") || is("p")) && (cursor.skip(".m") || cursor.skip(".M"))
        {
            let (seconds, _) = self.clock.as_mut().filter(|(seconds, _)| *seconds < 13 * 3600)?;
            *seconds = *seconds % (DAY / 2) + if word[0] | 0x20 == b'p' { DAY / 2 } else { 0 };
        } else if let Some((_, hours)) = ZONES.iter().find(|(zone, _)| is(zone)) {
            self.offset.get_or_insert(hours * 3600);
        } else if !["t", "at", "of", "st", "nd", "rd", "th"].into_iter().any(is) {
            WEEKDAYS.iter().any(abbreviates).then_some(())?;
        }
        Some(())
    }

    fn time(&self) -> Option<Time> {
        let (seconds, nanos) = self.clock.unwrap_or_default();
        let seconds = seconds - self.offset.unwrap_or(0);
        let zone = if self.offset.is_some() { sign::ZONED } else { sign::UNZONED };
        let date = match (self.month, &self.numbers[..self.count]) {
            (None, &[(year, 4), (month, ..=2), (day, ..=2)])
            | (Some(month), &[(year, 4), (day, ..=2)] | &[(day, ..=2), (year, 4)]) => {
                midnight(year, month, day)?
            }
            (Some(month), &[(day, ..=2), (year, 2)]) => midnight(full_year(year), month, day)?,
            (None, &[(year, 4), (month, 2)]) if self.clock.is_none() => midnight(year, month, 1)?,
            (None, &[(a, a_digits @ ..=2), (b, b_digits @ ..=2), (c, c_digits @ (2 | 4))]) => {
                // A short year comes first only in dates like 31-01-31 and 31/01/31.
                let padded = [a_digits, b_digits, c_digits] == [2; 3] && !self.dotted;
                let impossible = |order: &Order| {
                    *order == Order::Ymd && !padded || order.midnight([a, b, c]).is_none()
                };
                let ruled_out = Order::ALL.into_iter().filter(impossible).map(Order::ruled_out);
                let ruled_out: u32 = ruled_out.sum();
                let signs = sign::DATED | sign::OPEN_DATE | zone | ruled_out;
                let time = Time::new(Kind::OpenDate, pack([a, b, c], seconds), nanos, signs);
                return (ruled_out.count_ones() < 3).then_some(time);
            }
            (Some(month), &[(day, ..=2)]) => {
                midnight(2000, month, day)?;
                let signs = sign::YEARLESS | zone | sign::MONTH << (month - 1);
                return Some(Time::new(
                    Kind::Yearless,
                    pack([month, day, 0], seconds),
                    nanos,
                    signs,
                ));
            }
            (None, []) if self.clock.is_some() => {
                return Some(Time::new(Kind::Instant, seconds, nanos, sign::TIME_OF_DAY | zone));
            }
            _ => return None,
        };
        Some(self.on(date))
    }

    /// This time of day on the day that starts at `midnight`.
    fn on(&self, midnight: i64) -> Time {
        let (seconds, nanos) = self.clock.unwrap_or_default();
        Time::instant(midnight + seconds - self.offset.unwrap_or(0), nanos, self.offset.is_some())
    }
}

/// Text that is still to be read.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    /// Takes the next byte if it is one of `bytes`.
    #[inline]
    fn eat(&mut self, bytes: &[u8]) -> bool {
        self.0.first().is_some_and(|next| bytes.contains(next))
            && self.0.split_off_first().is_some()
    }

    fn skip(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    #[inline]
    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let length = self.0.iter().position(|byte| !wanted(byte)).unwrap_or(self.0.len());
        self.0.split_off(..length).unwrap_or_default()
    }

    fn word(&mut self) -> &'a [u8] {
        self.take_while(u8::is_ascii_alphabetic)
    }

    /// A whole number, and how many digits it has.
    #[inline]
    fn digits(&mut self) -> Option<(i64, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let add =
            |value: i64, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
        Some((digits.iter().try_fold(0, add)?, digits.len())).filter(|_| !digits.is_empty())
    }

    /// Minutes or seconds after their separator; zero if there are none.
    fn sixtieths(&mut self) -> Option<i64> {
        if !matches!(self.0, [b':' | b'.', b'0'..=b'9', ..]) {
            return Some(0);
        }
        self.0 = &self.0[1..];
        self.digits().filter(|&(_, digits)| digits == 2).map(|(value, _)| value)
    }

    /// The nanoseconds of a decimal fraction; zero if there is none.
    #[inline]
    fn fraction(&mut self) -> u32 {
        const SCALES: [u32; 9] =
            [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
        if !matches!(self.0, [b'.' | b',', b'0'..=b'9', ..]) {
            return 0;
        }
        self.0 = &self.0[1..];
        let digits = self.take_while(u8::is_ascii_digit);
        let kept = &digits[..digits.len().min(9)];
        kept.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'))
            * SCALES[kept.len() - 1]
    }

    /// The seconds of `+01:00`, `-0700` or `+1`.
    #[inline]
    fn offset(&mut self) -> Option<i64> {
        let sign = if self.eat(b"-") { -1 } else { self.eat(b"+").then_some(1)? };
        let (hours, minutes) = match self.digits()? {
            (both, 4) => (both / 100, both % 100),
            (hours, 1 | 2) => (hours, self.sixtieths()?),
            _ => return None,
        };
        Some(sign * time_of_day(hours, minutes, 0)?)
    }
}
