//! A neural language model as a teacher: logits by token id become answers.

use rayon::prelude::*;

use super::{Answer, Teacher, Vocabulary, printed};
use crate::extract::Truncation;
use crate::{Error, Progress, Result, Symbol};

/// A batch's logits are kept to about this many numbers.
const BATCH_LOGITS: usize = 6_500_000;

/// The part of a language model that runs outside this crate.
pub trait Network {
    /// Hands `read` the logits after each prefix of token ids: a row a prefix, a column a token.
    fn logits(&mut self, prefixes: Vec<Vec<u32>>, read: &mut dyn FnMut(&[f32])) -> Result<()>;

    /// The token ids of `text`.
    fn encode(&mut self, text: &str) -> Result<Vec<u32>>;
}

/// A teacher whose symbols are a [`Network`]'s tokens.
///
/// A token is named by its text. If that is taken, empty or part of a character, the name is the
/// text and then the id, as in `\xc3<#127>`.
pub struct LanguageModel<N> {
    /// The settings that apply where a run gives none.
    pub defaults: Truncation,
    name: String,
    network: N,
    /// A token's id is its symbol's number.
    vocabulary: Vocabulary,
    tokens: usize,
    ends: Vec<u32>,
}

impl<N: Network> LanguageModel<N> {
    /// The model called `name`, given each token's bytes by id, and the ids that end a text.
    pub fn new(name: impl Into<String>, network: N, tokens: &[Vec<u8>], ends: Vec<u32>) -> Self {
        let mut vocabulary = Vocabulary::default();
        for (id, text) in tokens.iter().enumerate() {
            let mut name = printed(text);
            let mut is_plain = !text.is_empty() && name.as_bytes() == text;
            while !is_plain || vocabulary.names.get(&name).is_some() {
                (name, is_plain) = (format!("{name}<#{id}>"), true);
            }
            vocabulary.intern_spelled(&name, text);
        }
        let defaults = Truncation::default();
        Self { defaults, name: name.into(), network, vocabulary, tokens: tokens.len(), ends }
    }
}

impl<N: Network> Teacher for LanguageModel<N> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn vocabulary_mut(&mut self) -> &mut Vocabulary {
        &mut self.vocabulary
    }

    fn answer(
        &mut self,
        prefixes: &[Vec<Symbol>],
        truncation: &Truncation,
        _: Progress<'_>,
    ) -> Result<Vec<Answer>> {
        let ids = prefixes.iter().map(|prefix| prefix.iter().map(|symbol| symbol.0).collect());
        let (tokens, ends, truncation) = (self.tokens, &self.ends, truncation.or(self.defaults));
        let mut answers: Vec<Option<Answer>> = Vec::new();
        self.network.logits(ids.collect(), &mut |logits| {
            let rows = logits.par_chunks_exact(tokens);
            answers = rows.map(|row| truncation.of_logits(row, ends)).collect();
        })?;
        if answers.len() != prefixes.len() {
            return Err(Error::Teacher(format!(
                "the model did not give {tokens} logits for each prefix"
            )));
        }
        let checked = |(answer, prefix): (Option<Answer>, &Vec<Symbol>)| {
            answer.ok_or_else(|| {
                let prefix = self.vocabulary.named(prefix);
                Error::Teacher(format!("after {prefix:?}, the model's logits are NaN or infinite"))
            })
        };
        answers.into_iter().zip(prefixes).map(checked).collect()
    }

    fn batch_size(&self) -> usize {
        BATCH_LOGITS / self.tokens.max(1)
    }

    fn tokenize(&mut self, events: Vec<String>) -> Result<Vec<String>> {
        let ids = self.network.encode(&events.concat())?;
        if ids.iter().any(|&id| id as usize >= self.tokens) {
            return Err(Error::Teacher("the tokenizer gave a token that the model lacks".into()));
        }
        Ok(ids.into_iter().map(|id| self.vocabulary.names.name(Symbol(id)).to_owned()).collect())
    }
}
