//! Learning from a Dask frame: each worker's sequences, a sample of them all, and their counts.

use std::collections::HashMap;
use std::sync::Arc;

use nerode::learn::pdfa::{self, Tally};
use nerode::sequences::Variants;
use nerode::{Alphabet, Corpus, Symbol};
use nerode_io::read::{self, ReadOptions, Reading};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::data::Data;
use crate::errors::Result;
use crate::json::{from_text, to_text};
use crate::keywords::Keywords;
use crate::model::Model;
use crate::partitions::stable_hash;
use crate::work::Job;

/// Each sequence draws one of 2¹⁴ lots by its id. A sample is the sequences of the first lots.
const LOT_BITS: u32 = 14;

/// Whole sequences without their ids, in four bytes an event. It pickles, so Dask can spill it.
#[pyclass(frozen, from_py_object, module = "nerode._native")]
#[derive(Clone)]
pub struct Shard {
    corpus: Arc<Corpus>,
    lots: Arc<[u32]>,
    reading: Reading,
}

/// The arguments of [`Shard::new`].
type Pickled = (Vec<String>, Vec<u8>, Vec<u8>, Vec<u8>, String);

#[pymethods]
impl Shard {
    #[new]
    fn new(
        names: Vec<String>,
        symbols: PyBackedBytes,
        ends: PyBackedBytes,
        lots: PyBackedBytes,
        reading: &str,
    ) -> PyResult<Self> {
        let symbols = unpack(&symbols).map(Symbol).collect();
        let ends = unpack(&ends).map(|end| end as usize).collect();
        let corpus = Corpus::from_parts(names.into_iter().collect(), symbols, ends, None);
        Ok(Self {
            corpus: corpus.into(),
            lots: unpack(&lots).collect(),
            reading: from_text(reading)?,
        })
    }

    fn __getnewargs__(&self) -> Pickled {
        let ends = self.corpus.sequences().scan(0, |end, sequence| {
            *end += sequence.len() as u32;
            Some(*end)
        });
        (
            self.corpus.alphabet().names().map(String::from).collect(),
            pack(self.corpus.sequences().flatten().map(|symbol| symbol.0)),
            pack(ends),
            pack(self.lots.iter().copied()),
            to_text(&self.reading),
        )
    }

    fn __sizeof__(&self) -> usize {
        let names: usize = self.corpus.alphabet().names().map(str::len).sum();
        4 * self.corpus.events() + 12 * self.corpus.len() + names
    }

    #[staticmethod]
    fn of(py: Python<'_>, data: Data) -> Self {
        py.detach(|| {
            let corpus = &data.loaded.corpus;
            // Seeded apart from the hash that routes cases to workers.
            let lot =
                |index| (stable_hash(1, corpus.id(index).as_bytes()) >> (64 - LOT_BITS)) as u32;
            let lots = (0..corpus.len()).map(lot).collect();
            Self {
                corpus: join([(corpus, 0..corpus.len())]).into(),
                lots,
                reading: data.loaded.reading.clone(),
            }
        })
    }

    /// The events in each lot, ends included.
    fn lot_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; 1 << LOT_BITS];
        for (&lot, sequence) in self.lots.iter().zip(self.corpus.sequences()) {
            sizes[lot as usize] += sequence.len() + 1;
        }
        sizes
    }

    fn event_counts(&self) -> HashMap<&str, u64> {
        self.corpus.alphabet().names().zip(read::event_counts(&self.corpus)).collect()
    }

    /// The same sequences, with every event but the `common` ones folded into one.
    fn fold(&self, py: Python<'_>, common: Vec<String>) -> Self {
        let reading = Reading { common_events: Some(common), ..self.reading.clone() };
        let folded = py.detach(|| {
            read::read_corpus((*self.corpus).clone(), &ReadOptions::default(), Some(&reading))
        });
        Self { corpus: folded.corpus.into(), lots: self.lots.clone(), reading }
    }

    /// The sequences of the first `lots` lots.
    fn sample(&self, py: Python<'_>, lots: u32) -> Self {
        let drawn = (0..self.lots.len()).filter(|&index| self.lots[index] < lots);
        let corpus = py.detach(|| join([(&*self.corpus, drawn.clone())])).into();
        Self {
            corpus,
            lots: drawn.map(|index| self.lots[index]).collect(),
            reading: self.reading.clone(),
        }
    }

    #[staticmethod]
    fn join(py: Python<'_>, shards: Vec<Self>) -> Self {
        let corpus =
            py.detach(|| join(shards.iter().map(|shard| (&*shard.corpus, 0..shard.corpus.len()))));
        // A shard without rows has not settled its times.
        let settled = shards.iter().find(|shard| !shard.corpus.is_empty());
        Self {
            corpus: corpus.into(),
            lots: shards.iter().flat_map(|shard| shard.lots.iter().copied()).collect(),
            reading: settled.map(|shard| shard.reading.clone()).unwrap_or_default(),
        }
    }

    fn learn(&self, options: Keywords<'_>, job: Job<'_>) -> Result<Model> {
        let (options, Self { corpus, reading, .. }) = (options.finish()?, self.clone());
        job.run(move |progress| {
            Ok(nerode_io::Model {
                automaton: pdfa::learn(&corpus, &options, progress)?.into(),
                reading,
            }
            .into())
        })
    }

    /// How often these sequences take each step of `model`, as JSON.
    fn tally(&self, model: Model, job: Job<'_>) -> Result<String> {
        let corpus = self.corpus.clone();
        job.run(move |_| Ok(to_text(&Tally::new(model.pdfa()?, &corpus))))
    }

    /// `model`, which was learned from this sample, with the counts of all the data.
    fn recount(&self, model: Model, tally: &str, job: Job<'_>) -> Result<Model> {
        let (tally, sample): (Tally, _) = (from_text(tally)?, self.corpus.clone());
        job.run(move |_| {
            let mut counted = tally.apply(model.pdfa()?)?;
            counted.calibration = nerode::check::calibrate(&counted, &Variants::new(&sample));
            Ok(model.with(counted))
        })
    }

    #[staticmethod]
    fn add_tallies(tallies: Vec<String>) -> PyResult<String> {
        let add = |sum: Tally, tally: &String| from_text(tally).map(|tally| sum.merge(tally));
        Ok(to_text(&tallies.iter().try_fold(Tally::default(), add)?))
    }
}

/// Some sequences of each corpus, with only the events that occur in them.
fn join<'a>(parts: impl IntoIterator<Item = (&'a Corpus, impl Iterator<Item = usize>)>) -> Corpus {
    let (mut alphabet, mut symbols, mut ends) = (Alphabet::default(), Vec::new(), Vec::new());
    for (corpus, indexes) in parts {
        let mut known = vec![None; corpus.alphabet().len()];
        for index in indexes {
            symbols.extend(corpus.sequence(index).iter().map(|&symbol| {
                *known[symbol.index()]
                    .get_or_insert_with(|| alphabet.intern(corpus.alphabet().name(symbol)))
            }));
            ends.push(symbols.len());
        }
    }
    Corpus::from_parts(alphabet, symbols, ends, None)
}

fn pack(numbers: impl Iterator<Item = u32>) -> Vec<u8> {
    numbers.flat_map(u32::to_le_bytes).collect()
}

fn unpack(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number))
}
