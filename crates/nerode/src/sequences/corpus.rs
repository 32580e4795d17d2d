use std::borrow::Cow;

use crate::{Alphabet, Symbol};

/// Sequences of events, stored flat: four bytes an event and eight a sequence.
///
/// ```
/// let corpus: nerode::Corpus = [vec!["home", "cart"], vec!["home"]].into_iter().collect();
/// assert_eq!((corpus.len(), corpus.events()), (2, 3));
/// assert_eq!(corpus.id(1), "2");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Corpus {
    alphabet: Alphabet,
    symbols: Vec<Symbol>,
    ends: Vec<usize>,
    ids: Option<Ids>,
}

impl Corpus {
    /// Takes all sequences' symbols in a row, and where in that row each sequence ends.
    ///
    /// # Panics
    /// If `ends` does not rise to the number of symbols, or `ids` has another length than `ends`.
    pub fn from_parts(
        alphabet: Alphabet,
        symbols: Vec<Symbol>,
        ends: Vec<usize>,
        ids: Option<Ids>,
    ) -> Self {
        assert!(ends.is_sorted() && ends.last().copied().unwrap_or(0) == symbols.len());
        assert!(ids.as_ref().is_none_or(|ids| ids.len() == ends.len()));
        debug_assert!(symbols.iter().all(|symbol| symbol.index() < alphabet.len()));
        Self { alphabet, symbols, ends, ids }
    }

    /// The inverse of [`Corpus::from_parts`].
    pub fn into_parts(self) -> (Alphabet, Vec<Symbol>, Vec<usize>, Option<Ids>) {
        (self.alphabet, self.symbols, self.ends, self.ids)
    }

    /// The names of the events.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no sequences.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of events, ends not counted.
    pub fn events(&self) -> usize {
        self.symbols.len()
    }

    /// The sequence at `index`.
    #[inline]
    pub fn sequence(&self, index: usize) -> &[Symbol] {
        &self.symbols[span(&self.ends, index)]
    }

    /// All sequences, in order.
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = &[Symbol]> + Clone {
        (0..self.len()).map(|index| self.sequence(index))
    }

    /// The events of some `sequences` in a row, and where in it each begins and the last ends.
    pub(crate) fn stretch(&self, sequences: std::ops::Range<usize>) -> (&[Symbol], Vec<usize>) {
        let first = span(&self.ends, sequences.start).start;
        let ends = self.ends[sequences].iter().map(|end| end - first);
        let starts: Vec<usize> = [0].into_iter().chain(ends).collect();
        (&self.symbols[first..][..starts[starts.len() - 1]], starts)
    }

    /// The user's ids, if the input had any.
    pub fn ids(&self) -> Option<&Ids> {
        self.ids.as_ref()
    }

    /// The user's id for the sequence at `index`, or else its 1-based ordinal.
    pub fn id(&self, index: usize) -> Cow<'_, str> {
        match &self.ids {
            Some(ids) => ids.get(index).into(),
            None => (index + 1).to_string().into(),
        }
    }
}

impl<S: IntoIterator<Item: AsRef<str>>> FromIterator<S> for Corpus {
    fn from_iter<I: IntoIterator<Item = S>>(sequences: I) -> Self {
        let mut corpus = Self::default();
        for sequence in sequences {
            for event in sequence {
                corpus.symbols.push(corpus.alphabet.intern(event.as_ref()));
            }
            corpus.ends.push(corpus.symbols.len());
        }
        corpus
    }
}

/// The ids of a corpus's sequences, in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ids {
    text: String,
    ends: Vec<usize>,
}

impl Ids {
    /// Adds the next sequence's id.
    pub fn push(&mut self, id: &str) {
        self.text.push_str(id);
        self.ends.push(self.text.len());
    }

    /// The id at `index`.
    pub fn get(&self, index: usize) -> &str {
        &self.text[span(&self.ends, index)]
    }

    /// The number of ids.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no ids.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}

#[inline]
fn span(ends: &[usize], index: usize) -> std::ops::Range<usize> {
    index.checked_sub(1).map_or(0, |previous| ends[previous])..ends[index]
}
