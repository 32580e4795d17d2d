use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use nerode::Progress;
use nerode::check::{CheckOptions, Checker, Finding};
use nerode_io::Model;
use nerode_io::read::{self, ReadOptions};

use super::Outcome;
use crate::{Console, listing};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file, of either kind
    model: PathBuf,
    /// The sequences to check; - is standard input
    #[arg(required = true)]
    input: Vec<PathBuf>,
    #[command(flatten)]
    options: CheckOptions,
    /// Print a line for each flagged sequence, in place of the groups
    #[arg(long, conflicts_with = "json")]
    each: bool,
    /// Print a line of JSON for each flagged sequence
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Input")]
    read: ReadOptions,
}

const EXAMPLES: &str = "\
Examples:
  nerode check model.json today.txt                          The problems, the commonest first
  nerode check model.json today.csv --json                   Each flagged case, for a program
  nerode check model.json today.txt --false-alarm-rate 1%    Flag more
  tail -f visits.txt | nerode check model.json - --each      Follow a growing file

Exit status: 1 if anything is flagged.";

pub fn run(args: Args, console: &Console) -> Result<Outcome> {
    let model = Model::load(&args.model)?;
    let mut checker = Checker::new(&model.automaton, &args.options)?;
    let remembered = Some(&model.reading);
    if !(args.each || args.json) {
        console.with_progress(|progress| -> Result<()> {
            for batch in read::batches(&args.input, &args.read, remembered, progress) {
                let batch = batch?;
                batch.notes.iter().for_each(|note| console.note(note));
                checker.tally(&batch.corpus, Progress::NONE)?;
            }
            Ok(())
        })?;
        let summary = checker.summary();
        return Outcome::of_gate(
            console.print(|out| write!(out, "{summary}")),
            summary.flagged > 0,
        );
    }
    let line = |out: &mut Vec<u8>, finding: Finding| {
        match args.json {
            true => serde_json::to_writer(&mut *out, &finding).map_err(Into::into),
            false => write!(out, "{finding}"),
        }
        .expect("writing to memory cannot fail");
        out.push(b'\n');
    };
    // A bar would get in the way of findings that are printed as they come.
    let batches = read::batches(&args.input, &args.read, remembered, Progress::NONE);
    let printed = listing::print(batches, console, |batch| {
        Ok(checker.check_into(&batch.corpus, Progress::NONE, line)?)
    });
    let summary = checker.summary();
    if printed.is_ok() {
        console.note(summary.headline());
        summary.false_alarms.inspect(|false_alarms| console.note(false_alarms));
    }
    Outcome::of_gate(printed, summary.flagged > 0)
}
