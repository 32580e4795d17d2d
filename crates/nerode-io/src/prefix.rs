//! Events as a person types them, turned into a model's own.

use hashbrown::HashSet;
use nerode::Automaton;
use nerode::explain::words::list;

use crate::Model;
use crate::read::{Format, OTHER_EVENT};

/// How many of the model's events a note lists.
const EVENTS_LISTED: usize = 10;

/// The beginning of a sequence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prefix {
    /// Its events.
    pub events: Vec<String>,
    /// A note on each of them that the model does not know.
    pub notes: Vec<String>,
}

impl Model {
    /// Reads typed words as events. One that is no event is split or folded as the data was.
    ///
    /// ```
    /// let model = nerode_io::Model::new(nerode::dfa::compile("[a-c]+", None)?);
    /// let prefix = model.prefix(["ab", "é"]);
    /// assert_eq!(prefix.events, ["a", "b", "é"]);
    /// assert_eq!(prefix.notes.len(), 1);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn prefix(&self, words: impl IntoIterator<Item: AsRef<str>>) -> Prefix {
        let (mut prefix, mut noted) = (Prefix::default(), HashSet::new());
        for word in words {
            for mut event in self.split(word.as_ref()) {
                if !self.knows(&event) && self.reading.common_events.is_some() {
                    event = OTHER_EVENT.into();
                } else if !self.knows(&event) && noted.insert(event.clone()) {
                    prefix.notes.push(self.unknown(&event));
                }
                prefix.events.push(event);
            }
        }
        prefix
    }

    fn knows(&self, event: &str) -> bool {
        self.automaton.alphabet().get(event).is_some()
    }

    fn split(&self, word: &str) -> Vec<String> {
        let by_character = self.reading.format == Some(Format::Chars)
            || matches!(&self.automaton, Automaton::Dfa(dfa) if dfa.provenance.over_characters);
        let mut pieces = Vec::new();
        match &self.reading.separator {
            _ if self.knows(word) => return vec![word.into()],
            _ if by_character => return word.chars().map(String::from).collect(),
            Some(separator) => separator.split(word, |piece| pieces.push(piece.to_owned())),
            None => pieces.extend(word.split_whitespace().map(String::from)),
        }
        if pieces.iter().all(|piece| self.knows(piece)) { pieces } else { vec![word.into()] }
    }

    fn unknown(&self, event: &str) -> String {
        let (names, plain) = (|| self.automaton.alphabet().names(), event.trim().to_lowercase());
        let advice = match names().find(|name| name.trim().to_lowercase() == plain) {
            Some(alike) => format!("did you mean {alike:?}?"),
            None => format!("it knows {}", list(names(), EVENTS_LISTED)),
        };
        format!("the model does not know the event {event:?}; {advice}")
    }
}
