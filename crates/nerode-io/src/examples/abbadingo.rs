//! Abbadingo files: a header of two counts, then each string after its label and its length.

use nerode::sequences::examples::{Examples, Label};
use nerode::{Progress, Symbol};

use super::{not_a_verdict, verdict};
use crate::read::source::Source;
use crate::{Error, Result};

pub(super) fn read(source: Source, examples: &mut Examples, progress: Progress<'_>) -> Result<()> {
    let file = source.name().to_owned();
    let (mut symbols, mut labels) = (Vec::new(), Vec::new());
    crate::read::abbadingo(source, progress, |corpus, words| {
        let verdicts: Vec<_> = words.names.names().map(verdict).collect();
        let known: Vec<Symbol> =
            corpus.alphabet().names().map(|name| examples.intern(name)).collect();
        for (sequence, &(word, line)) in corpus.sequences().zip(&words.of_sequence) {
            let accepted = verdicts[word.index()].ok_or_else(|| {
                Error::at_line(&file, line, not_a_verdict(words.names.name(word)))
            })?;
            symbols.clear();
            symbols.extend(sequence.iter().map(|symbol| known[symbol.index()]));
            labels.clear();
            labels.resize(symbols.len(), Label::UNKNOWN);
            labels.push(Label::verdict(accepted));
            examples.push(&symbols, &labels)?;
            examples.locate_last(&file, line);
        }
        Ok(())
    })
}
