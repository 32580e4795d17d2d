use serde::{Deserialize, Serialize};

use crate::Result;
use crate::dfa::bounds::check_fraction;

/// How states are merged. Every method's result fits every training label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The best-supported merges first. Needs the least data
    #[default]
    Evidence,
    /// The first merge that fits, shortest prefix first (Bhattamishra, Blunsom and Kanade)
    StateMerge,
    /// For languages whose sequences all have one length (the same authors)
    Acyclic,
    /// Search for the smallest DFA, and prove it so
    Exact,
}

impl Method {
    /// The name that options and model files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Evidence => "evidence",
            Self::StateMerge => "state-merge",
            Self::Acyclic => "acyclic",
            Self::Exact => "exact",
        }
    }
}

const DEFAULT_BUDGET: u64 = 2500;

/// Options of [`learn`](super::learn). The defaults need no tuning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct LearnDfaOptions {
    /// How states are merged
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// Millions of steps that the exact method may search; about 100 take a second
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET))]
    pub budget: u64,
    /// Keep this share of the examples out of training, and report the error on them
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub holdout: Option<f64>,
    /// δ, the chance that a reported bound on the error fails
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0.05))]
    pub delta: f64,
}

impl Default for LearnDfaOptions {
    fn default() -> Self {
        Self { method: Method::default(), budget: DEFAULT_BUDGET, holdout: None, delta: 0.05 }
    }
}

impl LearnDfaOptions {
    /// Fails if an option is out of range.
    pub fn validate(&self) -> Result<()> {
        check_fraction("delta", self.delta)?;
        self.holdout.map_or(Ok(()), |share| check_fraction("holdout", share))
    }
}
