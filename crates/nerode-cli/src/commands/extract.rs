use std::path::PathBuf;

use anyhow::Result;
use nerode::extract::{Ending, ExtractOptions, Extracted, extract};
use nerode_io::read::{Format, ReadOptions};
use nerode_io::{examples, output};

use super::Outcome;
use super::learn_dfa::save_and_describe;
use crate::teachers::TeacherArgs;
use crate::{Console, Host};

const EXAMPLES: &str = r"Examples:
  nerode extract --teacher 'python teacher.py' -o support.json    What a program can generate
  nerode extract --teacher model.json --min-p 0.1                 A saved model's usual paths
  nerode extract --model distilbert/distilgpt2 --top-k 3 \
      --prompt $'12\n7\n' --stop '\n' --cache queries.jsonl       A run that can be resumed
  nerode extract --teacher 'python teacher.py' --method passive \
      --strings mine.txt --save-examples labelled.jsonl           Label your own strings too";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Save the DFA here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Also label and learn from the sequences in this file; with --model, a text a line
    #[arg(long, value_name = "FILE")]
    strings: Vec<PathBuf>,
    /// The format of that file [default: by its name and content]
    #[arg(long, value_enum, requires = "strings", hide_possible_values = true)]
    format: Option<Format>,
    /// Save those strings and the samples, with their next-symbol labels, as JSON Lines
    #[arg(long, value_name = "FILE")]
    save_examples: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Teacher")]
    teacher: TeacherArgs,
    #[command(flatten, next_help_heading = "Learning")]
    options: ExtractOptions,
}

pub fn run(args: Args, console: &Console, host: &Host) -> Result<Outcome> {
    args.options.validate()?;
    let outputs: Vec<&PathBuf> = args.output.iter().chain(&args.save_examples).collect();
    if matches!(outputs[..], [model, examples] if model == examples) {
        anyhow::bail!("-o and --save-examples name the same file; give each its own");
    }
    outputs.iter().try_for_each(|path| output::check(path, &args.strings))?;
    let format = args.format.or(args.teacher.model.as_ref().map(|_| Format::Chars));
    let reading = ReadOptions { format, ..ReadOptions::default() };
    let strings = match args.strings.is_empty() {
        true => None,
        false => Some(console.read(&args.strings, &reading, None)?.corpus),
    };
    let truncation = &args.options.queries.truncation;
    let Extracted { dfa, examples } =
        args.teacher.consult(truncation, &outputs, (console, host), |teacher, progress| {
            extract(teacher, strings.as_ref(), &args.options, progress)
        })?;
    if let Some(path) = &args.save_examples {
        output::write(path, |out| examples::write(&examples, out))?;
    }
    save_and_describe(&dfa, args.output.as_deref(), args.json, console)?;
    match dfa.provenance.extraction.map(|extraction| extraction.ending) {
        Some(Ending::Interrupted) => Err(args.teacher.interruption()),
        _ => Ok(Outcome::Done),
    }
}
