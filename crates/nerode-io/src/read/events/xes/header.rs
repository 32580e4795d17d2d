//! What the start of an XES log tells about the names that the user may give.

use quick_xml::events::Event;

use super::{NAME, TRACE_PREFIX, tokens};
use crate::Result;
use crate::read::events::columns::plain;
use crate::read::limits;
use crate::read::source::Source;

/// Keys that are enough to recognise a name by, and to list.
const MOST_KEYS: usize = 1000;

pub struct Classifier {
    pub name: String,
    /// As they are written.
    keys: String,
    of_traces: bool,
}

#[derive(Default)]
pub struct Header {
    pub classifiers: Vec<Classifier>,
    /// The first event is in no trace, so that events carry their case's attributes themselves.
    pub is_stream: bool,
    /// The keys that are declared, or that the first traces use; those of a trace with `case:`.
    pub keys: Vec<String>,
}

impl Header {
    /// Looks at `source` as far as its first event. What is wrong there is reported when it is read.
    pub fn peek(source: &mut Source) -> Result<Self> {
        let mut seen = 0;
        loop {
            let head = source.head()?;
            let enough = head[seen..].contains("event>") || head.len() > limits::ROW_BYTES;
            seen = head.len();
            if enough || !source.extend_head()? {
                return Ok(Self::parse(source.head()?));
            }
        }
    }

    fn parse(head: &str) -> Self {
        let (mut header, mut reader) = (Self::default(), tokens::reader(head));
        // For each open element, what the keys directly in it begin with, if they are of use.
        let mut prefixes: Vec<Option<&str>> = Vec::new();
        let mut has_traces = false;
        loop {
            let (element, opens) = match reader.read_event() {
                Ok(Event::Start(element)) => (element, true),
                Ok(Event::Empty(element)) => (element, false),
                Ok(Event::End(_)) => {
                    prefixes.pop();
                    continue;
                }
                Ok(Event::Eof) | Err(_) => return header,
                Ok(_) => continue,
            };
            let get = |name| tokens::attribute(&element, name).ok().flatten().map(String::from);
            let of_traces = || get("scope").is_some_and(|scope| scope == "trace");
            let prefix = match element.local_name().as_ref() {
                "trace" => {
                    has_traces = true;
                    Some(TRACE_PREFIX)
                }
                "global" if of_traces() => Some(TRACE_PREFIX),
                "global" => Some(""),
                "event" => {
                    header.is_stream = !has_traces;
                    Some("")
                }
                "classifier" => {
                    let found = get("name").zip(get("keys"));
                    let of_traces = of_traces();
                    header.classifiers.extend(found.map(|(name, keys)| Classifier {
                        name,
                        keys,
                        of_traces,
                    }));
                    None
                }
                _ => {
                    let key = prefixes
                        .last()
                        .copied()
                        .flatten()
                        .and_then(|prefix| Some(format!("{prefix}{}", get("key")?)));
                    let is_new =
                        |key: &String| header.keys.len() < MOST_KEYS && !header.keys.contains(key);
                    header.keys.extend(key.filter(is_new));
                    None
                }
            };
            prefixes.extend(opens.then_some(prefix));
        }
    }

    /// The keys that `name` stands for: a classifier's, or its own in the log's spelling.
    pub fn resolve(&self, name: &str) -> Vec<String> {
        let classifier = |same: &dyn Fn(&str) -> bool| {
            self.classifiers
                .iter()
                .find(|classifier| same(&classifier.name))
                .map(|classifier| self.keys_of(classifier))
                .filter(|keys| !keys.is_empty())
        };
        let key = |same: &dyn Fn(&str) -> bool| {
            let found: Vec<String> = self.keys.iter().filter(|key| same(key)).cloned().collect();
            (found.len() == 1).then_some(found)
        };
        let exactly = |known: &str| known == name;
        let loosely = |known: &str| plain(known) == plain(name);
        // "lifecycle" is lifecycle:transition, and "resource" is org:resource.
        let in_part = |known: &str| known.split(':').any(loosely);
        key(&exactly)
            .or_else(|| classifier(&exactly))
            .or_else(|| key(&loosely))
            .or_else(|| classifier(&loosely))
            .or_else(|| key(&in_part))
            .unwrap_or_else(|| vec![name.to_owned()])
    }

    /// What names the case of an event in a stream: its one classifier of traces, or the usual key.
    pub fn id_in_stream(&self) -> Vec<String> {
        let usual = format!("{TRACE_PREFIX}{NAME}");
        match self.classifiers.iter().filter(|it| it.of_traces).collect::<Vec<_>>()[..] {
            _ if !self.is_stream => Vec::new(),
            [classifier] => self.keys_of(classifier),
            [] if self.keys.contains(&usual) => vec![usual],
            _ => Vec::new(),
        }
    }

    fn keys_of(&self, classifier: &Classifier) -> Vec<String> {
        let prefix = if classifier.of_traces && !self.is_stream { TRACE_PREFIX } else { "" };
        self.split(&classifier.keys).iter().map(|key| format!("{prefix}{key}")).collect()
    }

    /// Spaces part a classifier's keys, except in single quotes or, as older logs have it, in a known key.
    fn split(&self, mut written: &str) -> Vec<String> {
        let mut keys = Vec::new();
        loop {
            written = written.trim_start();
            let whole_word = |key: &&String| {
                written
                    .strip_prefix(&**key)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            };
            let known = self
                .keys
                .iter()
                .filter(whole_word)
                .map(String::len)
                .filter(|&length| length > 0)
                .max();
            let (key, rest) = match (written.strip_prefix('\''), known) {
                _ if written.is_empty() => return keys,
                (Some(opened), _) => opened.split_once('\'').unwrap_or((opened, "")),
                (None, Some(length)) => written.split_at(length),
                (None, None) => written.split_once(' ').unwrap_or((written, "")),
            };
            keys.push(key.to_owned());
            written = rest;
        }
    }
}
