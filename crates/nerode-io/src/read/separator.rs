//! What stands between the events of a line, where that is not white space.

use serde::{Deserialize, Serialize};

/// What `--separator` names: any text, or the word `tab`.
///
/// ```
/// let comma: nerode_io::read::Separator = ",".parse()?;
/// let mut events = Vec::new();
/// comma.split(r#"log in, "pay, or not",,"#, |event| events.push(event.to_owned()));
/// assert_eq!(events, ["log in", "pay, or not"]);
/// # Ok::<(), &str>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Separator(String);

impl Separator {
    /// Calls `each` with the events of `line`. As in a spreadsheet's row, an event may stand in
    /// quotes, and empty cells are no events.
    pub fn split(&self, mut line: &str, mut each: impl FnMut(&str)) {
        while !line.is_empty() {
            if let Some((event, rest)) = self.quoted(line) {
                if !event.is_empty() {
                    each(&event.replace("\"\"", "\""));
                }
                line = rest;
                continue;
            }
            let (event, rest) = self.cut(line);
            if !event.is_empty() {
                each(event);
            }
            line = rest;
        }
    }

    /// The separator as CSV needs it.
    pub(super) fn byte(&self) -> Option<u8> {
        (self.0.len() == 1).then(|| self.0.as_bytes()[0])
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        text.contains(&self.0)
    }

    /// The first cell of `line` without the spaces around it, and the cells after it.
    #[inline]
    fn cut<'a>(&self, line: &'a str) -> (&'a str, &'a str) {
        let (text, mark) = (line.as_bytes(), self.0.as_bytes());
        match (0..text.len()).find(|&at| text[at] == mark[0] && text[at..].starts_with(mark)) {
            Some(at) => (line[..at].trim(), &line[at + mark.len()..]),
            None => (line.trim(), ""),
        }
    }

    /// Like [`Self::cut`], if the first cell stands in quotes.
    #[inline]
    fn quoted<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let opened = line.trim_start_matches(' ').strip_prefix('"')?;
        let mut end = opened.find('"')?;
        while opened[end..].starts_with("\"\"") {
            end += 2 + opened[end + 2..].find('"')?;
        }
        let (stray, rest) = self.cut(&opened[end + 1..]);
        stray.is_empty().then_some((&opened[..end], rest))
    }
}

impl std::str::FromStr for Separator {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "tab" | r"\t" => Ok(Self("\t".to_owned())),
            _ if text.is_empty() || text.contains(['"', '\n', '\r']) => {
                Err("a separator is text without quotes or line breaks, or the word tab")
            }
            _ => Ok(Self(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Separator {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
