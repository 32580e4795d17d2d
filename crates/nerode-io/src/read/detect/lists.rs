//! Lines whose events have something other than white space between or around them.

use super::looks::{MARKS, is_most, mostly, sample};
use crate::read::wording::quoted;

/// The longer ones come first, since they end as the last does.
const ARROWS: [&str; 6] = ["-->", "->", "=>", ">>", "→", ">"];
const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];

/// Why splitting the lines of `head` at white space would form the wrong events, and what to do.
///
/// ```
/// use nerode_io::read::unsplit;
///
/// assert!(unsplit("home -> log in\n").is_some_and(|problem| problem.contains("--separator '->'")));
/// assert_eq!(unsplit("home f(a,b) pay\n"), None);
/// ```
pub fn unsplit(head: &str) -> Option<String> {
    const OTHERWISE: &str = "--format lines to split at white space only";
    if !head.bytes().any(|byte| b",;|>\t\"'".contains(&byte)) && !head.contains('→') {
        return None;
    }
    // A line of one word has no say, unless it has a mark.
    let is_word = |line: &&str| {
        !line.contains(char::is_whitespace) && !line.contains(MARKS) && !line.contains(['>', '→'])
    };
    let lines: Vec<&str> = sample(head).into_iter().filter(|line| !is_word(line)).collect();
    let most = |such: &dyn Fn(&str) -> bool| {
        is_most(lines.iter().filter(|line| such(line)).count(), lines.len())
    };
    if most(&is_wrapped) {
        return Some(format!(
            "lines such as {} stand in brackets or quotes, which would become part of their events; remove those, write the lines as JSON ([\"a\", \"b\"]), or pass {OTHERWISE}",
            quoted(lines.iter().find(|line| is_wrapped(line))?)
        ));
    }
    let mark = MARKS.into_iter().find(|&mark| most(&|line| is_list(line, mark)));
    let arrow = || ARROWS.into_iter().find(|arrow| most(&|line| is_path(line, arrow)));
    let has_phrase = |line: &&str| line.split('\t').any(|item| item.trim().contains(' '));
    let tabs = || mostly(head, |line| line.contains('\t')) && lines.iter().any(has_phrase);
    let (seen, separator) = match mark.map(String::from).or_else(|| arrow().map(String::from)) {
        Some(mark) => (format!("'{mark}'"), format!("'{mark}'")),
        None if tabs() => ("tabs".to_owned(), "tab".to_owned()),
        None => return None,
    };
    Some(format!(
        "the events seem to have {seen} between them; pass --separator {separator} if so, or {OTHERWISE}"
    ))
}

/// `['a', 'b']`, `<a,b>` or `"a b"`, but not `[ a , b ]` or `(a,b) (c,d)`.
fn is_wrapped(line: &str) -> bool {
    let within = |open, close| line.strip_prefix(open)?.strip_suffix(close);
    let is_whole = |inner: &str, open, close| {
        inner.find(close).is_none_or(|closed| inner[..closed].contains(open))
    };
    within('"', '"').is_some_and(|inner| inner.contains(' ') && !inner.contains('"'))
        || BRACKETS.into_iter().any(|(open, close)| {
            within(open, close).is_some_and(|inner| {
                is_whole(inner, open, close) && (inner.starts_with('\'') || is_list(inner, ','))
            })
        })
}

/// `a,b,c` or `a, b c, d`, but not `f(a,b) c`, `a , b` or a sentence.
fn is_list(line: &str, mark: char) -> bool {
    let mut depth = 0_usize;
    let outside = line.chars().filter(|c| {
        depth += usize::from("([{".contains(*c));
        let is_outside = depth == 0 || ")]}".contains(*c);
        depth = depth.saturating_sub(")]}".contains(*c).into());
        is_outside
    });
    let line: String = outside.collect();
    let is_short = |item: &str| item.split_whitespace().nth(3).is_none();
    let is_tight = |item: &str| item.starts_with(|c: char| c.is_alphabetic() || c == '"');
    line.contains(mark)
        && !line.split(mark).any(|item| item.ends_with(' '))
        && (line.split(mark).all(is_short) || line.split(mark).skip(1).all(is_tight))
}

/// `a > b c` or `a->b->c`, but not `x > 1 ; y` or `a->b c->d`.
fn is_path(line: &str, arrow: &str) -> bool {
    let is_item = |item: &str| {
        item.contains(char::is_alphanumeric) && !item.contains(['<', '>', '=', ';', '{'])
    };
    let is_even = !line.contains(' ') || line.contains(&format!(" {arrow} "));
    line.contains(arrow) && is_even && line.split(arrow).all(is_item)
}
