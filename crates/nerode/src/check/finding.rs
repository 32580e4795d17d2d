//! What is said about one flagged sequence.

use std::fmt;

use serde::Serialize;

use crate::explain::words::{name, percent};
use crate::{Alphabet, Corpus, StateId, Symbol};

/// How many expectations a sentence lists.
const LISTED: usize = 3;

/// The kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&'static str")]
pub enum Reason {
    /// The model has never seen the event.
    UnknownEvent,
    /// Moving an event by up to three places repairs the sequence.
    WrongOrder,
    /// Adding an event repairs it.
    MissingEvent,
    /// Removing an event repairs it.
    ExtraEvent,
    /// It ends where sequences do not.
    EarlyEnd,
    /// The event does not come here, and none of the above explains it.
    UnexpectedEvent,
    /// The event comes here very rarely, and none of the above explains it.
    RareEvent,
    /// A DFA does not allow the event here.
    ForbiddenEvent,
}

impl From<Reason> for &'static str {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::UnknownEvent => "unknown event",
            Reason::WrongOrder => "wrong order",
            Reason::MissingEvent => "missing event",
            Reason::ExtraEvent => "extra event",
            Reason::EarlyEnd => "early end",
            Reason::UnexpectedEvent => "unexpected event",
            Reason::RareEvent => "rare event",
            Reason::ForbiddenEvent => "forbidden event",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad((*self).into())
    }
}

/// Something that the model expected.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Expected {
    /// The event, or `None` for the end.
    pub event: Option<String>,
    /// Its probability. A DFA gives none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
}

/// A flagged sequence. It displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The user's id for the sequence, or else its 1-based ordinal.
    pub id: String,
    /// The 1-based position of the flagged event. The end is one past the last event.
    pub position: usize,
    /// The flagged event, or `None` for the end.
    pub event: Option<String>,
    /// The kind of fault.
    pub reason: Reason,
    /// What the model expected there: the five likeliest, or the first hundred that a DFA allows.
    pub expected: Vec<Expected>,
    /// The fault in words. Findings are grouped by it.
    pub cause: String,
    /// The model's state before the flagged event.
    pub state: StateId,
    /// The sequence's 0-based place in the input.
    #[serde(skip)]
    pub index: usize,
}

impl Finding {
    /// What was expected, in words: `pay (61%), cart (30%) or the end (9%)`.
    pub fn expectation(&self) -> String {
        let phrase = |expected: &Expected| {
            let event = expected.event.as_deref().map_or("the end".into(), name);
            match expected.probability {
                Some(probability) => format!("{event} ({})", percent(probability)),
                None => event.into_owned(),
            }
        };
        let listed = if self.expected.iter().all(|expected| expected.probability.is_none()) {
            3 * LISTED
        } else {
            LISTED
        };
        let mut phrases: Vec<String> = self.expected.iter().take(listed).map(phrase).collect();
        if self.expected.len() > listed {
            phrases.push("others".into());
        }
        match phrases.split_last() {
            None => "nothing".into(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, position, cause, .. } = self;
        write!(out, "{}, event {position}: {cause}; expected {}", name(id), self.expectation())
    }
}

/// A judge's word on a sequence, before names are looked up.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// The 0-based position of the flagged step.
    pub at: usize,
    pub state: StateId,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    Unknown,
    Order { early: Symbol, late: Symbol },
    Missing(Symbol),
    Extra { event: Symbol, repeated: bool },
    EarlyEnd,
    Unexpected,
    Rare,
    Forbidden,
}

impl Cause {
    /// Whether one event of a normal sequence was moved, dropped or repeated.
    pub fn is_slip(self) -> bool {
        use Cause::{EarlyEnd, Extra, Missing, Order};
        matches!(self, Order { .. } | Missing(_) | EarlyEnd | Extra { repeated: true, .. })
    }
}

/// Where a sequence is: at `index` of a batch that follows `offset` sequences.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub batch: &'a Corpus,
    pub index: usize,
    pub offset: usize,
}

impl<'a> Place<'a> {
    pub fn id(self) -> String {
        match self.batch.ids() {
            Some(ids) => ids.get(self.index).into(),
            None => (self.offset + self.index + 1).to_string(),
        }
    }

    pub fn len(self) -> usize {
        self.batch.sequence(self.index).len()
    }

    /// The name of the event at a 0-based position.
    pub fn event(self, at: usize) -> Option<&'a str> {
        self.batch.sequence(self.index).get(at).map(|&symbol| self.batch.alphabet().name(symbol))
    }
}

impl Verdict {
    pub fn reason(self) -> Reason {
        match self.cause {
            Cause::Unknown => Reason::UnknownEvent,
            Cause::Order { .. } => Reason::WrongOrder,
            Cause::Missing(_) => Reason::MissingEvent,
            Cause::Extra { .. } => Reason::ExtraEvent,
            Cause::EarlyEnd => Reason::EarlyEnd,
            Cause::Unexpected => Reason::UnexpectedEvent,
            Cause::Rare => Reason::RareEvent,
            Cause::Forbidden => Reason::ForbiddenEvent,
        }
    }

    /// The event of the sequence that the cause's words name, beside those in the cause itself.
    pub fn subject(self, place: Place<'_>) -> Option<&str> {
        match self.cause {
            Cause::Order { .. } | Cause::Missing(_) | Cause::Extra { .. } => None,
            Cause::EarlyEnd => place.event(self.at.checked_sub(1)?),
            _ => place.event(self.at),
        }
    }

    pub fn finding(
        self,
        place: Place<'_>,
        alphabet: &Alphabet,
        expected: Vec<Expected>,
    ) -> Finding {
        let known = |symbol| name(alphabet.name(symbol));
        let cause = match (self.cause, self.subject(place).map(name)) {
            (Cause::Order { early, late }, _) => {
                format!("{} came before {}", known(early), known(late))
            }
            (Cause::Missing(event), _) => format!("{} is missing", known(event)),
            (Cause::Extra { event, repeated: true }, _) => format!("{} is repeated", known(event)),
            (Cause::Extra { event, repeated: false }, _) => format!("{} is extra", known(event)),
            (_, None) => "it is empty".into(),
            (Cause::EarlyEnd, Some(last)) => format!("it ends after {last}"),
            (Cause::Unknown, Some(event)) => format!("{event} is new"),
            (Cause::Unexpected, Some(event)) => format!("{event} is out of place"),
            (Cause::Rare, Some(event)) => format!("{event} is rare there"),
            (Cause::Forbidden, Some(event)) => format!("{event} is not allowed there"),
        };
        Finding {
            id: place.id(),
            position: self.at + 1,
            event: place.event(self.at).map(String::from),
            reason: self.reason(),
            expected,
            cause,
            state: self.state,
            index: place.offset + place.index,
        }
    }
}
