//! What the user says about the input, and what a model remembers of it.

use serde::{Deserialize, Deserializer, Serialize};

use super::Separator;

/// The layout of an input file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A sequence a line, with white space between events
    Lines,
    /// A sequence a line, each character an event
    Chars,
    /// A header of two counts, then each sequence after its length
    Pautomac,
    /// Like pautomac, with a label before each length
    Abbadingo,
    /// A sequence a line, with -1 after each event and -2 at the end
    Spmf,
    /// A JSON array for each sequence, or an object for each event
    Jsonl,
    /// A row for each event, separated by commas, semicolons, tabs or bars
    #[cfg_attr(feature = "clap", value(alias = "tsv"))]
    #[serde(alias = "tsv")]
    Csv,
    /// A Parquet table with a row for each event
    Parquet,
    /// An XES event log
    Xes,
    /// A FLaRe folder, or its main.tok, in which a blank line is the empty sequence
    Flare,
    /// An Apache or nginx access log, or any other log with --pattern
    Log,
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What the user says about the input. Whatever is left out is detected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The layout of the input, where its name and first lines mislead
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT"))]
    pub format: Option<Format>,
    /// The column that says which sequence a row belongs to; repeat to combine columns
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    #[serde(deserialize_with = "one_or_many")]
    pub id: Vec<String>,
    /// The column, XES attribute or classifier that names the event; repeat to combine
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    #[serde(deserialize_with = "one_or_many")]
    pub event: Vec<String>,
    /// The column to order events by, or none for the file's order; repeat for a date and a time
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    #[serde(deserialize_with = "one_or_many")]
    pub time: Vec<String>,
    /// How times are written: dmy, mdy or ymd; a unit (days, s, ms, us, ns); their offset (utc, +01:00); or as in '%d/%m/%Y %H:%M'
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT", allow_hyphen_values = true))]
    pub time_format: Option<String>,
    /// Start a new sequence after a longer pause, such as 30m, or none [access logs: 30m]
    #[cfg_attr(feature = "clap", arg(long, value_name = "PAUSE"))]
    pub gap: Option<String>,
    /// Leave out rows whose id, event or time is empty, and count them
    #[cfg_attr(feature = "clap", arg(long))]
    pub skip_incomplete: bool,
    /// Read a log with this regex, which has groups named id, event and optionally time
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGEX", allow_hyphen_values = true))]
    pub pattern: Option<String>,
    /// Do not mask the numbers, UUIDs and addresses in a log's events
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep_numbers: bool,
    /// Keep an access log's requests for images, styles, scripts and fonts
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep_assets: bool,
    /// Fold the events seen fewer than N times into one, called (other)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub fold_rare: Option<u64>,
    /// What stands between a line's events, if not white space, or between a table's cells
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", allow_hyphen_values = true))]
    pub separator: Option<Separator>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark, such as windows-1252
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub encoding: Option<String>,
}

impl ReadOptions {
    /// Whether a column is named, which says that the input is a table.
    pub(super) fn names_columns(&self) -> bool {
        !self.id.is_empty() || !self.event.is_empty() || self.time.iter().any(|name| name != NONE)
    }

    /// Refuses an option that would have no effect on `format`, and so would mislead.
    pub(super) fn check_against(&self, format: Format, has_rows: bool) -> Result<(), String> {
        let is_log = format == Format::Log;
        let unused = [
            ("--id", !self.id.is_empty() && (is_log || !has_rows)),
            ("--event", !self.event.is_empty() && (is_log || !has_rows)),
            ("--time", !self.time.is_empty() && (is_log && self.time != [NONE] || !has_rows)),
            ("--time-format", self.time_format.is_some() && !has_rows),
            ("--gap", self.gap.is_some() && !has_rows),
            ("--pattern", self.pattern.is_some() && !is_log),
            (
                "--separator",
                self.separator.as_ref().is_some_and(|separator| {
                    format != Format::Lines
                        && !(format == Format::Csv && separator.byte().is_some())
                }),
            ),
        ];
        match unused.iter().find(|(_, unused)| *unused) {
            Some((option, _)) => Err(format!(
                "{option} does not apply to this input, which is read as {format}; leave it out, or pass another --format"
            )),
            None => Ok(()),
        }
    }
}

/// What `--time` and `--gap` take to turn them off.
pub(super) const NONE: &str = "none";

/// How a model's events were formed, so that later input is read in the same way.
///
/// Fields without a description are those of [`ReadOptions`], as given or detected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Reading {
    /// The format that was read. With [`Format::Chars`], plain text is later split in that way too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    /// What detection took plain text for, until the user named its format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistaken_for: Option<Format>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub id: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub event: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub time: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skip_incomplete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_numbers: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_assets: bool,
    /// After rare events were folded, those that were not. Any other event is folded later too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub common_events: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<Separator>,
}

/// What a job of reading goes by.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) options: &'a ReadOptions,
    pub(super) remembered: Option<&'a Reading>,
    pub(super) progress: nerode::Progress<'a>,
}

impl Job<'_> {
    /// The settings that hold for input of `format`: the user's, or else the model's.
    pub(super) fn settings(&self, format: Option<Format>) -> Reading {
        let (given, nothing) = (self.options, Reading::default());
        let old = self.remembered.unwrap_or(&nothing);
        // The visits of a log say nothing about a table's rows, nor the reverse.
        let is_log = |format| format == Some(Format::Log);
        let alike = if is_log(format) == is_log(old.format) { old } else { &nothing };
        Reading {
            format,
            time_format: given.time_format.clone().or(alike.time_format.clone()),
            gap: given.gap.clone().or(alike.gap.clone()),
            skip_incomplete: given.skip_incomplete || alike.skip_incomplete,
            pattern: given.pattern.clone().or(alike.pattern.clone()),
            keep_numbers: given.keep_numbers || alike.keep_numbers,
            keep_assets: given.keep_assets || alike.keep_assets,
            ..Reading::default()
        }
    }
}

/// Lets Python pass `id="case"` as well as a list.
fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a column's name or a list of names")]
    enum Names {
        One(Option<String>),
        Many(Vec<String>),
    }
    Ok(match Names::deserialize(deserializer)? {
        Names::One(name) => name.into_iter().collect(),
        Names::Many(names) => names,
    })
}
