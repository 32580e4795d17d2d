//! The look of a column's first values, by which a column of times is known.

use super::{parse, sign};

/// Values that get a say.
const SAMPLE: usize = 9;

/// Later kinds say more about when something happened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// No digit at all.
    Words,
    /// Digits in no known spelling.
    Unknown,
    /// A number that may count steps, or anything else.
    Number,
    /// A number of the size of a time since 1970, or like `20310131`.
    Epoch,
    TimeOfDay,
    /// A date without a time of day, or at midnight.
    Day,
    Instant,
}

impl Look {
    pub fn of(value: &str) -> Self {
        let Some(time) = parse(value, None) else {
            return if value.contains(char::is_numeric) { Self::Unknown } else { Self::Words };
        };
        let has = |signs| time.signs & signs == signs;
        if has(sign::NUMBER) {
            if has(sign::NOT_EPOCH | sign::NOT_DIGITS_OF_DATE) { Self::Number } else { Self::Epoch }
        } else if has(sign::TIME_OF_DAY) {
            Self::TimeOfDay
        } else if value.contains(':') && !value.ends_with("00:00:00") {
            Self::Instant
        } else {
            Self::Day
        }
    }

    /// The look of a column, which a stray `n/a` does not spoil. Empty values have none.
    pub fn of_column(values: impl Iterator<Item: AsRef<str>>) -> Option<Self> {
        let filled = values.filter(|value| !value.as_ref().trim().is_empty()).take(SAMPLE);
        let mut looks: Vec<Self> = filled.map(|value| Self::of(value.as_ref())).collect();
        looks.sort_unstable();
        let middle = *looks.get(looks.len() / 2)?;
        Some(if middle == Self::Day { looks[looks.len() - 1] } else { middle })
    }

    pub fn is_date(self) -> bool {
        self >= Self::Day
    }

    /// Whether the value can be read as a time.
    pub fn is_time(self) -> bool {
        self >= Self::Number
    }
}
