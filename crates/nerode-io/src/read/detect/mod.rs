//! Telling a file's format from the options, the model, its name and its first lines.

mod lists;
mod looks;

use std::path::PathBuf;

use super::events::csv::Header;
use super::events::log::{Pattern, access};
use super::options::Job;
use super::sequences::arrays;
use super::source::Source;
use super::stream::Content;
use super::wording::excerpt;
use super::{Format, ReadOptions, Reading, Separator};
use crate::{Error, Result};
pub use lists::unsplit;
pub use looks::format_of;

/// The file of a FLaRe folder that holds its strings.
pub const FLARE_STRINGS: &str = "main.tok";

/// An open file whose format is settled.
pub(super) struct Input {
    pub(super) path: PathBuf,
    pub(super) source: Source,
    pub(super) format: Format,
    /// It has an event a row, and not a sequence a line.
    pub(super) has_rows: bool,
    /// What it would have been taken for, had nobody said that it is plain text.
    pub(super) mistaken_for: Option<Format>,
    /// What stands between the events of plain lines, if not white space.
    pub(super) separator: Option<Separator>,
}

/// What is known about a file before its content is seen.
struct Clues<'a> {
    /// The file's name in lower case.
    name: String,
    options: &'a ReadOptions,
    remembered: &'a Reading,
}

impl Input {
    /// Opens `path`, unless it is `opened`. When `hurried`, a pipe's first line decides if it can.
    pub(super) fn open(
        path: PathBuf,
        opened: Option<Source>,
        job: Job<'_>,
        hurried: bool,
    ) -> Result<Self> {
        let strings = path.join(FLARE_STRINGS);
        let path = if strings.is_file() { strings } else { path };
        let (options, nothing) = (job.options, Reading::default());
        let remembered = job.remembered.unwrap_or(&nothing);
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let clues = Clues { name, options, remembered };

        let mut source = match opened {
            Some(source) => source,
            None => Source::open(&path, options.encoding.as_deref())?,
        };
        let hurried = hurried && !source.is_file();
        let (format, mistaken_for) = clues.format(&mut source, hurried)?;
        let has_rows = match format {
            Format::Csv | Format::Parquet | Format::Xes | Format::Log => true,
            Format::Jsonl => {
                let first = source.early_head()?.trim_start().lines().next().unwrap_or_default();
                first.starts_with('{') && (options.names_columns() || !arrays::is_example(first))
            }
            _ => false,
        };
        let separator = match format {
            Format::Lines => clues.separator(source.early_head()?),
            _ => Ok(None),
        };
        let checked =
            separator.and_then(|found| options.check_against(format, has_rows).map(|()| found));
        let separator = checked.map_err(|problem| Error::in_file(source.name(), problem))?;
        Ok(Self { path, source, format, has_rows, mistaken_for, separator })
    }
}

impl Clues<'_> {
    /// The format, and what it would have been mistaken for.
    fn format(&self, source: &mut Source, hurried: bool) -> Result<(Format, Option<Format>)> {
        Ok(match (self.options.format, source.stream.content) {
            (Some(format @ (Format::Lines | Format::Chars)), Content::Text) => {
                let head = if hurried { source.early_head()? } else { source.head()? };
                let mistake = match self.guess(head)? {
                    Format::Lines if unsplit(head).is_none() && !looks::is_spaced_table(head) => {
                        None
                    }
                    Format::Lines => Some(Format::Csv),
                    other => Some(other),
                };
                (format, mistake)
            }
            (None | Some(Format::Parquet), Content::Parquet) => (Format::Parquet, None),
            (Some(_), Content::Parquet) => {
                return Err(Error::in_file(source.name(), "this is Parquet; leave out --format"));
            }
            (Some(format), _) => (format, None),
            (None, Content::Xml) => (Format::Xes, None),
            (None, Content::Text) => {
                let early = source.early_head()?;
                let guess = match hurried.then(|| self.guess(early)).transpose()? {
                    Some(plain @ (Format::Lines | Format::Jsonl))
                        if !looks::may_begin_more(early) && !self.may_be_spaced(early) =>
                    {
                        plain
                    }
                    _ => self.guess(source.head()?)?,
                };
                match self.remembered.format {
                    Some(Format::Chars) if guess == Format::Lines => (Format::Chars, None),
                    Some(format) if self.remembered.mistaken_for == Some(guess) => {
                        (format, Some(guess))
                    }
                    _ => (guess, None),
                }
            }
        })
    }

    fn guess(&self, head: &str) -> Result<Format> {
        let content = format_of(head);
        let is_plain = content == Format::Lines;
        let header = || Header::find(head, self.options, self.remembered);
        let has_separator =
            self.options.separator.is_some() || is_plain && self.remembered.separator.is_some();
        let has_columns = self.options.names_columns();
        Ok(match self.ending() {
            _ if self.options.pattern.is_some() => Format::Log,
            _ if self.name == FLARE_STRINGS => Format::Flare,
            "xes" => Format::Xes,
            "parquet" => Format::Parquet,
            _ if self.splits_into_header(head) => Format::Csv,
            _ if has_separator
                && !has_columns
                && !header().is_some_and(|found| found.recognised) =>
            {
                Format::Lines
            }
            "csv" | "tsv" => Format::Csv,
            _ if self.fits_remembered_pattern(head, content)? => Format::Log,
            "jsonl" | "ndjson" | "json" => Format::Jsonl,
            _ if !is_plain => content,
            "pautomac" => Format::Pautomac,
            "abbadingo" => Format::Abbadingo,
            "spmf" => Format::Spmf,
            _ if looks::mostly(head, |line| access::request(line).is_some()) => Format::Log,
            _ if has_columns || has_separator => Format::Csv,
            _ if header().is_some_and(|header| looks::is_table(&header, head)) => Format::Csv,
            "log" => Format::Log,
            _ if looks::mostly(head, looks::is_log_line) && !looks::is_spaced_table(head) => {
                Format::Log
            }
            _ => Format::Lines,
        })
    }

    /// A table is never read as sequences, even if its separator is one that CSV does not take.
    fn splits_into_header(&self, head: &str) -> bool {
        let (mut names, first) = (Vec::new(), head.trim_start().lines().next().unwrap_or_default());
        if let Some(separator) = self.options.separator.as_ref().filter(|it| it.byte().is_none()) {
            separator.split(excerpt(first).as_str(), |name| names.push(name.to_owned()));
        }
        super::is_header(&names)
    }

    /// Rotated and compressed files have their ending further in: `access.log.2.gz`.
    fn ending(&self) -> &str {
        let is_wrapping = |part: &str| {
            ["gz", "gzip", "zst", "zstd"].contains(&part) || part.parse::<u64>().is_ok()
        };
        let (_, endings) = self.name.split_once('.').unwrap_or_default();
        endings.rsplit('.').find(|part| !is_wrapping(part)).unwrap_or_default()
    }

    /// A loose pattern matches anything, so sequences that are plainly such are left alone.
    fn fits_remembered_pattern(&self, head: &str, content: Format) -> Result<bool> {
        let Some(pattern) = &self.remembered.pattern else { return Ok(false) };
        let mut pattern = Pattern::new(pattern)?;
        let may_be_log = content == Format::Lines || head.trim_start().starts_with('{');
        Ok(may_be_log && head.lines().any(|line| pattern.apply(line).is_some()))
    }

    /// Lines without the model's separator may be plain sequences, or single events with spaces.
    fn may_be_spaced(&self, head: &str) -> bool {
        let known = self.remembered.separator.as_ref();
        known.is_some_and(|separator| !separator.is_in(head) && head.contains(' '))
    }

    /// The separator of plain lines. Commas that nobody has named would end up within the events.
    fn separator(&self, head: &str) -> std::result::Result<Option<Separator>, String> {
        let known = self.remembered.separator.clone().filter(|_| !self.may_be_spaced(head));
        let separator = self.options.separator.clone().or(known);
        let is_said = self.options.format.is_some() || self.remembered.mistaken_for.is_some();
        if separator.is_some() || is_said {
            Ok(separator)
        } else if looks::is_spaced_table(head) {
            Err("this seems to be a table with spaces between its cells; \
                save it with commas or tabs, or pass --format lines if each line is a sequence"
                .to_owned())
        } else {
            unsplit(head).map_or(Ok(None), Err)
        }
    }
}
