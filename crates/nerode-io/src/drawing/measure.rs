//! The width of text, with no font at hand. Pictures ask for Helvetica or a font of its metrics.

use unicode_width::UnicodeWidthChar;

/// Helvetica's advances from the space to the tilde, in hundredths of the font's size.
const ASCII: [u8; 95] = [
    28, 28, 36, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
    56, 56, 28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72,
    78, 67, 78, 72, 67, 61, 72, 67, 94, 67, 67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28,
    56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58,
];
/// What bold type adds to each character.
const BOLD_GAIN: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Font {
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub fn line_height(self) -> f64 {
        self.size + 2.0
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|character| self.advance(character)).sum()
    }

    fn advance(self, character: char) -> f64 {
        let plain = match character {
            ' '..='~' => f64::from(ASCII[character as usize - 32]) / 100.0,
            '›' => 0.34,
            '…' => 1.0,
            // Generous, because other scripts come from fonts that we know nothing about.
            _ => 0.68 * character.width().unwrap_or(1) as f64,
        };
        self.size * (plain + if self.bold { BOLD_GAIN } else { 0.0 })
    }

    /// `text`, with an ellipsis for as much of its middle as does not fit in `room`.
    fn shorten(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let fitting = |characters: &mut dyn Iterator<Item = char>, mut left: f64| -> usize {
            let fits = |character: &char| {
                left -= self.advance(*character);
                left >= 0.0
            };
            characters.take_while(fits).map(char::len_utf8).sum()
        };
        let room = room - self.advance('…');
        let head = fitting(&mut text.chars(), 0.55 * room);
        let tail = fitting(&mut text.chars().rev(), 0.45 * room);
        format!("{}…{}", &text[..head], &text[text.len() - tail..])
    }

    /// `text` on as few lines as it needs, up to `most`. The last two are of about equal length.
    pub fn wrap(self, text: &str, room: f64, most: usize) -> Vec<String> {
        let breaks = text.match_indices([' ', '/', '_', '-']).map(|(at, _)| at + 1);
        let breaks = breaks.filter(|&at| at < text.len() && !text[at..].starts_with('›'));
        let head = |at: usize| text[..at].trim_end();
        let longer = |&at: &usize| self.width(head(at)).max(self.width(&text[at..]));
        let even = breaks.clone().min_by(|a, b| longer(a).total_cmp(&longer(b)));
        let Some(mut at) = even.filter(|_| most > 1 && self.width(text) > room) else {
            return vec![self.shorten(text, room)];
        };
        if most > 2 && longer(&at) > room {
            at = breaks.take_while(|&at| self.width(head(at)) <= room).last().unwrap_or(at);
        }
        [vec![self.shorten(head(at), room)], self.wrap(&text[at..], room, most - 1)].concat()
    }
}
