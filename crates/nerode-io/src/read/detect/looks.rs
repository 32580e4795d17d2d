//! What the first lines of a text look like.

use crate::read::events::columns::is_header;
use crate::read::events::csv::Header;
use crate::read::sequences::{counted, spmf};
use crate::read::{Format, ReadOptions, Reading};

/// Lines that get a say.
const SAMPLE: usize = 200;
/// In fewer rows, the events of a first line may fail to come again by chance.
const FEW_ROWS: usize = 10;
/// What people put between events, other than white space.
pub const MARKS: [char; 3] = [',', ';', '|'];

/// Whether most lines of `head` are `such`.
pub fn mostly(head: &str, such: impl Fn(&str) -> bool) -> bool {
    let lines = sample(head);
    is_most(lines.iter().filter(|line| such(line)).count(), lines.len())
}

/// Whether `head` is one line that looks like a plain sequence but may turn out to be a header.
pub fn may_begin_more(head: &str) -> bool {
    matches!(sample(head)[..], [line] if counted::Header::parse(line).is_some() || line.contains(MARKS))
}

/// Tabs, and separators between spaces, also occur in plain sequences: there names must help.
pub fn is_table(header: &Header, head: &str) -> bool {
    let (line, below) = (&head[header.span.clone()], &head[header.span.end..]);
    if header.separator == b'\t'
        || line.as_bytes().windows(2).any(|pair| pair == [b' ', header.separator])
    {
        match (header.recognised, header.regular) {
            (true, true) => true,
            (true, false) => is_heading(line, below),
            (false, true) => sample(below).len() > FEW_ROWS && is_heading(line, below),
            (false, false) => false,
        }
    } else {
        header.recognised || header.regular
    }
}

/// Whether `head` is a table with only spaces between its cells.
pub fn is_spaced_table(head: &str) -> bool {
    let Some((first, below)) = head.trim_start().split_once('\n') else { return false };
    let names: Vec<String> = first.split_whitespace().take(SAMPLE).map(String::from).collect();
    is_header(&names, &ReadOptions::default(), &Reading::default()) && is_heading(first, below)
}

/// The names of columns do not come again as events do.
fn is_heading(line: &str, below: &str) -> bool {
    let is_name = |word: &&str| word.contains(char::is_alphabetic);
    let names: Vec<&str> = line.split_whitespace().filter(is_name).take(SAMPLE).collect();
    let rows = sample(below);
    rows.len() > 2
        && !names.is_empty()
        && !rows.iter().flat_map(|row| row.split_whitespace()).any(|word| names.contains(&word))
}

/// Whether `line` starts as programs' messages do: with a time of day, or a level and a source.
pub fn is_log_line(line: &str) -> bool {
    let is_clock = |part: &[u8]| {
        matches!(
            part,
            [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']
        )
    };
    let start = &line.as_bytes()[..line.len().min(40)];
    let level = line.trim_start_matches('[').split([' ', ':', ']']).next().unwrap_or_default();
    start.windows(7).any(is_clock)
        || ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "CRITICAL", "FATAL"]
            .contains(&level)
            && line.contains([':', '['])
            && line.contains(' ')
}

/// The first lines that are not blank.
pub fn sample(head: &str) -> Vec<&str> {
    head.lines().map(str::trim).filter(|line| !line.is_empty()).take(SAMPLE).collect()
}

/// Which format with a sequence a line, or JSON Lines, text that starts with `head` appears to have.
pub fn format_of(head: &str) -> Format {
    let lines = sample(head);
    let Some((first, rest)) = lines.split_first() else { return Format::Lines };
    if is_json(first, rest) {
        return Format::Jsonl;
    }
    if let Some(header) = counted::Header::parse(first) {
        let fitting = |labelled| rest.iter().filter(|line| counted::fits(line, labelled)).count();
        let (plain, labelled) = (fitting(false), fitting(true));
        // Short lines of small numbers often fit by chance, but then the header is far off too.
        let by_chance =
            plain.max(labelled) < rest.len() && header.sequences < rest.len() as u64 / 2;
        if is_most(plain.max(labelled), rest.len()) && !by_chance {
            return if labelled > plain { Format::Abbadingo } else { Format::Pautomac };
        }
    }
    let data: Vec<&str> = lines.iter().copied().filter(|line| !spmf::is_comment(line)).collect();
    if first.starts_with("@CONVERTED_FROM_")
        || first.starts_with("@ITEM=")
        || is_most(data.iter().filter(|line| spmf::fits(line)).count(), data.len())
    {
        return Format::Spmf;
    }
    Format::Lines
}

/// Half is enough, so that a damaged file is refused as what it is and not read as something else.
pub fn is_most(some: usize, all: usize) -> bool {
    some > 0 && some * 2 >= all
}

/// Brackets are also events, as in `[ [ ] ]`, so one alone does not decide.
fn is_json(first: &str, rest: &[&str]) -> bool {
    let has_string = |line: &&str| {
        line.starts_with(['[', '{']) && line.trim_start_matches(['[', '{', ' ']).starts_with('"')
    };
    let is_array = |line: &&str| serde_json::from_str::<Vec<serde_json::Number>>(line).is_ok();
    let pretty = matches!(first, "[" | "{") && rest.iter().take(2).any(|line| line.contains('"'));
    let lines = || std::iter::once(&first).chain(rest);
    pretty
        || has_string(&first)
        || is_array(&first)
            && is_most(
                lines().filter(|line| is_array(line) || has_string(line)).count(),
                rest.len() + 1,
            )
}
