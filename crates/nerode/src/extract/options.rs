use serde::{Deserialize, Serialize};

use super::Truncation;
use crate::dfa::bounds::check_fraction;
use crate::{Error, Result};

const DEFAULT_MAX_QUERIES: usize = 20_000;
const DEFAULT_MAX_LENGTH: usize = 200;
const DEFAULT_SAMPLES: usize = 300;
const DEFAULT_LISTED: usize = 100;
const QUERY_LIMIT: usize = 100_000_000;
const SAMPLE_LIMIT: usize = 10_000_000;
const LENGTH_LIMIT: usize = 100_000;

/// How a teacher is questioned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct QueryOptions {
    /// The sampling settings.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub truncation: Truncation,
    /// Ask about no prefix of more than N symbols
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT_MAX_LENGTH))]
    pub max_length: usize,
    /// Ask about at most N prefixes, those in the cache included (20,000 unless given)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_queries: Option<usize>,
    /// Sequences to draw from the teacher, as far as the budget allows
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLES))]
    pub samples: usize,
    /// The seed of the samples and the tests
    #[cfg_attr(feature = "clap", arg(long, value_name = "S", default_value_t = 0))]
    pub seed: u64,
}

impl Default for QueryOptions {
    fn default() -> Self {
        Self {
            truncation: Truncation::default(),
            max_length: DEFAULT_MAX_LENGTH,
            max_queries: None,
            samples: DEFAULT_SAMPLES,
            seed: 0,
        }
    }
}

impl QueryOptions {
    /// Fails if an option is out of range.
    pub fn validate(&self) -> Result<()> {
        self.truncation.validate()?;
        within("max-length", self.max_length, 1, LENGTH_LIMIT)?;
        within("max-queries", self.budget(), 1, QUERY_LIMIT)?;
        within("samples", self.samples, 0, SAMPLE_LIMIT)
    }

    pub(super) fn budget(&self) -> usize {
        self.max_queries.unwrap_or(DEFAULT_MAX_QUERIES)
    }
}

/// How a DFA is extracted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Choose the questions: test every edge, and mend the DFA where the teacher disagrees
    #[default]
    Active,
    /// Only sample, label every prefix, and merge states
    Passive,
}

impl Method {
    /// The name that options and model files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Passive => "passive",
        }
    }
}

/// Options of [`extract`](super::extract).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct ExtractOptions {
    /// How the DFA is found
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// How the teacher is questioned.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub queries: QueryOptions,
    /// Fresh samples on which to measure the error (as many as --samples unless given)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub test_samples: Option<usize>,
    /// δ, the chance that the bound on the error fails
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0.05))]
    pub delta: f64,
}

impl Default for ExtractOptions {
    fn default() -> Self {
        let (method, queries) = Default::default();
        Self { method, queries, test_samples: None, delta: 0.05 }
    }
}

impl ExtractOptions {
    /// Fails if an option is out of range.
    pub fn validate(&self) -> Result<()> {
        check_fraction("delta", self.delta)?;
        within("test-samples", self.test_samples.unwrap_or(0), 0, SAMPLE_LIMIT)?;
        self.queries.validate()
    }
}

/// Options of [`audit`](super::audit).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct AuditOptions {
    /// How the teacher is questioned.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub queries: QueryOptions,
    /// List at most N violations and N missing strings
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT_LISTED))]
    pub max_listed: usize,
}

impl Default for AuditOptions {
    fn default() -> Self {
        Self { queries: QueryOptions::default(), max_listed: DEFAULT_LISTED }
    }
}

impl AuditOptions {
    /// Fails if an option is out of range.
    pub fn validate(&self) -> Result<()> {
        within("max-listed", self.max_listed, 1, SAMPLE_LIMIT)?;
        self.queries.validate()
    }
}

fn within(name: &str, value: usize, lowest: usize, highest: usize) -> Result<()> {
    if (lowest..=highest).contains(&value) {
        return Ok(());
    }
    Err(Error::InvalidOption(format!("{name} must be from {lowest} to {highest}, not {value}")))
}
