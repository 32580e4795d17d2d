//! Folding rare events into one.

use nerode::{Alphabet, Corpus, Symbol};

use super::options::Job;
use super::wording::count;
use super::{Loaded, advice};

/// The event that stands for all rare ones.
pub const OTHER_EVENT: &str = "(other)";

/// Folds as the user asks or, else, as the model did; and adds advice if a model is to be learned.
pub(super) fn fold(mut loaded: Loaded, job: Job<'_>) -> Loaded {
    if let Some(least) = job.options.fold_rare {
        let counts = event_counts(&loaded.corpus);
        let named = loaded.corpus.alphabet().names().zip(&counts);
        let mut common: Vec<String> =
            named.filter(|&(_, &seen)| seen >= least).map(|(name, _)| name.to_owned()).collect();
        common.sort_unstable();
        let (rare, events) =
            (counts.len() - common.len(), counts.iter().filter(|&&seen| seen < least).sum::<u64>());
        loaded.notes.push(format!(
            "folded {} seen fewer than {least} times into {OTHER_EVENT}, which occurs {}",
            count(rare, "event"),
            count(events, "time")
        ));
        loaded.corpus = keep_only(loaded.corpus, &common);
        loaded.reading.common_events = (rare > 0).then_some(common);
    } else if let Some(remembered) = job.remembered {
        if let Some(common) = &remembered.common_events {
            loaded.corpus = keep_only(loaded.corpus, common);
            loaded.reading.common_events = Some(common.clone());
        }
    } else {
        loaded.notes.extend(advice::about(&loaded, job.options));
    }
    loaded
}

/// How often each event occurs.
pub fn event_counts(corpus: &Corpus) -> Vec<u64> {
    let mut counts = vec![0; corpus.alphabet().len()];
    corpus.sequences().flatten().for_each(|symbol| counts[symbol.index()] += 1);
    counts
}

fn keep_only(corpus: Corpus, common: &[String]) -> Corpus {
    let (names, mut symbols, ends, ids) = corpus.into_parts();
    let (common, mut alphabet): (Alphabet, _) = (common.iter().collect(), Alphabet::default());
    let folded =
        |name| alphabet.intern(if common.get(name).is_some() { name } else { OTHER_EVENT });
    let renumbered: Vec<Symbol> = names.names().map(folded).collect();
    symbols.iter_mut().for_each(|symbol| *symbol = renumbered[symbol.index()]);
    Corpus::from_parts(alphabet, symbols, ends, ids)
}
