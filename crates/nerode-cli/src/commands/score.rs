use std::path::PathBuf;

use nerode::{Automaton, Progress};
use nerode_io::Model;
use nerode_io::read::{self, Batch, ReadOptions};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::to_writer;

use super::Outcome;
use crate::{Console, listing, text};

const EXAMPLES: &str = "\
Examples:
  nerode score model.json visits.txt           Id, length and natural log-probability, with tabs
  nerode score model.json events.csv --json
  nerode score dfa.json strings.txt            Whether each is accepted";

/// Rows that one thread formats at a time.
const ROWS: usize = 4096;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Files of sequences or events; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print a line of JSON for each sequence
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Input")]
    reading: ReadOptions,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    let model = Model::load(&args.model)?;
    let batches = read::batches(&args.inputs, &args.reading, Some(&model.reading), Progress::NONE);
    match &model.automaton {
        Automaton::Pdfa(pdfa) => {
            let log_probs = pdfa.scorer();
            listing::print(batches, console, |batch| {
                rows(batch, args.json, "log_prob", &log_probs(&batch.corpus), six_decimals)
            })
        }
        Automaton::Dfa(dfa) => listing::print(batches, console, |batch| {
            let word = |out: &mut Vec<u8>, accepted| {
                out.extend(if accepted { "true" } else { "false" }.as_bytes());
            };
            rows(batch, args.json, "accepted", &dfa.accepts_each(&batch.corpus), word)
        }),
    }?;
    Ok(Outcome::Done)
}

// With short sequences, printing the rows costs more than scoring them, and `write!` or a serialized
// struct would take several times as long as this.

/// A row for each sequence, in pieces. `plain` writes a score where the rows are not JSON.
fn rows<Score: Copy + Serialize + Sync>(
    batch: &Batch,
    json: bool,
    column: &str,
    scores: &[Score],
    plain: impl Fn(&mut Vec<u8>, Score) + Sync,
) -> anyhow::Result<Vec<Vec<u8>>> {
    let (corpus, key) = (&batch.corpus, format!(",\"{column}\":"));
    let piece = |(piece, scores): (usize, &[Score])| {
        let mut out = Vec::with_capacity(scores.len() * if json { 64 } else { 24 });
        if piece == 0 && batch.first == 0 && !json {
            out.extend(format!("id\tlength\t{column}\n").as_bytes());
        }
        for (index, &score) in (piece * ROWS..).zip(scores) {
            let id = corpus.ids().map(|ids| ids.get(index));
            let length = corpus.sequence(index).len() as u64;
            if json {
                out.extend_from_slice(b"{\"id\":");
                if let Some(id) = id {
                    to_writer(&mut out, id)?;
                } else {
                    out.push(b'"');
                    integer(&mut out, batch.ordinal(index));
                    out.push(b'"');
                }
                out.extend_from_slice(b",\"length\":");
                integer(&mut out, length);
                out.extend_from_slice(key.as_bytes());
                to_writer(&mut out, &score)?;
                out.push(b'}');
            } else {
                match id {
                    Some(id) => out.extend(text::cell(id).as_bytes()),
                    None => integer(&mut out, batch.ordinal(index)),
                }
                out.push(b'\t');
                integer(&mut out, length);
                out.push(b'\t');
                plain(&mut out, score);
            }
            out.push(b'\n');
        }
        Ok(out)
    };
    scores.par_chunks(ROWS).enumerate().map(piece).collect()
}

#[inline(always)]
fn six_decimals(out: &mut Vec<u8>, log_prob: f64) {
    let millionths = (0.5 - log_prob * 1e6) as u64;
    out.push(b'-');
    integer(out, millionths / 1_000_000);
    out.push(b'.');
    digits_after(out, eight_digits(millionths % 1_000_000), 2);
}

/// Writes a number, with no branch on its length if that is usual.
#[inline(always)]
fn integer(out: &mut Vec<u8>, number: u64) {
    if number >= 100_000_000 {
        return out.extend(number.to_string().as_bytes());
    }
    let digits = eight_digits(number);
    digits_after(out, digits, (digits | 1 << 56).trailing_zeros() / 8);
}

/// Writes [`eight_digits`] without the first `skipped`.
#[inline(always)]
fn digits_after(out: &mut Vec<u8>, digits: u64, skipped: u32) {
    let characters = digits | u64::from_le_bytes([b'0'; 8]);
    out.extend_from_slice(&(characters >> (8 * skipped)).to_le_bytes());
    out.truncate(out.len() - skipped as usize);
}

/// The digits of a number below 10⁸, one a byte from the lowest. Each line halves every group.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let pairs = hundreds | ((fours - 100 * hundreds) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | ((pairs - 10 * tens) << 8)
}
