use std::io;
use std::ops::Range;
use std::path::PathBuf;

use nerode::pdfa::Sampler;
use nerode::{Automaton, Dfa, Pdfa, dfa};
use nerode_io::{Model, examples};
use rayon::prelude::*;

use super::Outcome;
use crate::Console;

const EXAMPLES: &str = "\
Examples:
  nerode sample model.json -n 5
  nerode sample model.json -n 1000 --seed 7 --observed > sample.jsonl
  nerode sample dfa.json -n 1000 --labels > train.jsonl";

/// Labelled examples that are held in memory at a time.
const BATCH: u64 = 1024;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// How many sequences
    #[arg(short, long = "count", value_name = "N", default_value_t = 10)]
    n: u64,
    /// The same seed gives the same sequences
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Take only transitions that the training data took
    #[arg(long)]
    observed: bool,
    /// Label each prefix with what may follow and whether it is accepted. A probabilistic model
    /// then stands for the DFA of the transitions that its training data took
    #[arg(long)]
    labels: bool,
    /// For a DFA: the longest sequence [default: 40, or more if the DFA is deep]
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// The output is always JSON Lines
    #[arg(long, hide = true)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    match Model::load(&args.model)?.automaton {
        Automaton::Pdfa(pdfa) if args.labels => sample_dfa(&Dfa::observed(&pdfa), &args, console)?,
        Automaton::Pdfa(_) if args.max_length.is_some() => {
            anyhow::bail!("--max-length is for a DFA; a probabilistic model has lengths of its own")
        }
        Automaton::Pdfa(pdfa) => sample_pdfa(&pdfa, &args, console)?,
        Automaton::Dfa(dfa) => sample_dfa(&dfa, &args, console)?,
    }
    Ok(Outcome::Done)
}

fn sample_pdfa(pdfa: &Pdfa, args: &Args, console: &Console) -> anyhow::Result<()> {
    let sampler = if args.observed {
        Sampler::observed(pdfa, args.seed)?
    } else {
        Sampler::new(pdfa, args.seed)
    };
    let items = items(pdfa.alphabet().names().chain([&*pdfa.unknown_name()]))?;
    let fill = |(text, numbers): (&mut Vec<u8>, Range<u64>)| {
        text.clear();
        for number in numbers {
            text.push(b'[');
            sampler.draw(number, |event| items[event].write(text))?;
            close(text);
        }
        nerode::Result::Ok(())
    };
    let mut batches = sampler.batches(args.n).peekable();
    let mut texts = vec![Vec::new(); 4 * rayon::current_num_threads()];
    console.print(|out| {
        while batches.peek().is_some() {
            let round: Vec<_> = batches.by_ref().take(texts.len()).collect();
            let filled: Vec<_> = texts.par_iter_mut().zip(round).map(fill).collect();
            for (text, filled) in texts.iter().zip(filled) {
                filled.map_err(io::Error::other)?;
                out.write_all(text)?;
            }
        }
        Ok(())
    })
}

fn sample_dfa(dfa: &Dfa, args: &Args, console: &Console) -> anyhow::Result<()> {
    let mut sampler = dfa::Sampler::new(dfa, args.max_length, args.seed)?;
    let (items, mut text) = (items(dfa.alphabet().names())?, Vec::new());
    console.print(|out| {
        if args.labels {
            let mut counts =
                (0..args.n).step_by(BATCH as usize).map(|done| BATCH.min(args.n - done));
            return counts
                .try_for_each(|count| examples::write(&sampler.examples(count as usize), out));
        }
        (0..args.n).zip(sampler).try_for_each(|(_, symbols)| {
            text.clear();
            text.push(b'[');
            symbols.iter().for_each(|symbol| items[symbol.index()].write(&mut text));
            close(&mut text);
            out.write_all(&text)
        })
    })
}

/// An event as JSON, with the comma after it. It is padded, since a copy of fixed size is quicker.
struct Item {
    padded: Vec<u8>,
    length: usize,
}

impl Item {
    const LEAST: usize = 32;

    #[inline]
    fn write(&self, text: &mut Vec<u8>) {
        let end = text.len() + self.length;
        match self.padded.len() {
            Self::LEAST => text.extend_from_slice(&self.padded[..Self::LEAST]),
            _ => text.extend(&self.padded),
        }
        text.truncate(end);
    }
}

fn items<'a>(names: impl Iterator<Item = &'a str>) -> serde_json::Result<Vec<Item>> {
    let item = |name| {
        let mut padded = (serde_json::to_string(name)? + ", ").into_bytes();
        let length = padded.len();
        padded.resize(length.max(Item::LEAST), 0);
        Ok(Item { padded, length })
    };
    names.map(item).collect()
}

/// Ends an array, without the comma after its last item.
fn close(text: &mut Vec<u8>) {
    text.truncate(text.strip_suffix(b", ").unwrap_or(text).len());
    text.extend_from_slice(b"]\n");
}
