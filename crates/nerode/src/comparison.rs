//! Comparing two models of either kind.

use std::borrow::Cow;

use serde::Serialize;

use crate::{Automaton, Dfa, Pdfa, Progress, Result, dfa, explain};

/// How two models differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Comparison {
    /// Two probabilistic automata, as distributions.
    Distributions(explain::difference::Difference),
    /// Any other pair, as sets of sequences.
    Languages(dfa::Difference),
}

impl Automaton {
    /// Compares two models. Beside a DFA, a probabilistic automaton stands for [`Dfa::observed`].
    ///
    /// ```
    /// use nerode::{Automaton, Progress, dfa::compile};
    /// let [some, any] = [compile("a+", None)?, compile("a*", None)?].map(Automaton::from);
    /// assert!(some.compare(&any, Progress::NONE)?.differs());
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn compare(&self, other: &Self, progress: Progress<'_>) -> Result<Comparison> {
        if let (Self::Pdfa(first), Self::Pdfa(second)) = (self, other) {
            return explain::difference::difference(first, second, progress)
                .map(Comparison::Distributions);
        }
        self.language().difference(&other.language()).map(Comparison::Languages)
    }

    fn language(&self) -> Cow<'_, Dfa> {
        match self {
            Self::Pdfa(pdfa) => Cow::Owned(Dfa::observed(pdfa)),
            Self::Dfa(dfa) => Cow::Borrowed(dfa),
        }
    }
}

impl Comparison {
    /// Whether there is a finding.
    pub fn differs(&self) -> bool {
        match self {
            Self::Distributions(difference) => difference.differs,
            Self::Languages(difference) => !difference.equal,
        }
    }

    /// The findings as whole lines, given what to call the two models.
    pub fn text(&self, first: &str, second: &str) -> String {
        match self {
            Self::Distributions(difference) => difference.to_string(),
            Self::Languages(difference) if difference.equal => {
                "The two accept the same sequences.\n".into()
            }
            Self::Languages(difference) => {
                difference.lines(first, second).into_iter().map(|line| line + "\n").collect()
            }
        }
    }
}

impl Dfa {
    /// The sequences that take only the transitions and ends that a model's training data took.
    pub fn observed(pdfa: &Pdfa) -> Self {
        let states = pdfa.states().iter().map(|state| dfa::State {
            accepting: state.ends > 0,
            edges: (state.edges.iter())
                .map(|edge| dfa::Edge { symbol: edge.symbol, target: edge.target, guessed: false })
                .collect(),
        });
        Self::from_sound_parts(pdfa.alphabet().clone(), states.collect())
    }
}
