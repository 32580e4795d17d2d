use std::path::{Path, PathBuf};

use nerode::Dfa;
use nerode::learn::dfa::{LearnDfaOptions, learn};
use nerode_io::read::{Format, ReadOptions};
use nerode_io::{Model, examples, output};

use super::Outcome;
use crate::{Console, text};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Next-symbol JSON Lines, JSON Lines of accepted and rejected strings, Abbadingo files or
    /// FLaRe folders; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Save the model here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: LearnDfaOptions,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// The layout of the input: jsonl, abbadingo or flare [default: from its first lines]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true, help_heading = "Input")]
    format: Option<Format>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    encoding: Option<String>,
}

const EXAMPLES: &str = r#"An example is a line such as
  {"symbols": ["a", "b"], "next": [["a", "b"], ["b"], []], "accept": [true, false, true]}
with an entry for each prefix, the empty one first, or else
  {"symbols": ["a", "b"], "accept": true}

Examples:
  nerode learn-dfa train.jsonl -o model.json      Learn a DFA and print a summary
  nerode learn-dfa train.jsonl --holdout 0.2      Measure the error on a fifth of the examples
  nerode learn-dfa strings.txt --method exact     Find the smallest DFA, with a proof"#;

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    args.options.validate()?;
    if let Some(path) = &args.output {
        output::check(path, &args.inputs)?;
    }
    let reading =
        ReadOptions { format: args.format, encoding: args.encoding, ..Default::default() };
    let loaded =
        console.with_progress(|progress| examples::read(&args.inputs, &reading, progress))?;
    loaded.notes.iter().for_each(|note| console.note(note));
    let dfa = console.with_progress(|progress| learn(&loaded.examples, &args.options, progress))?;
    save_and_describe(&dfa, args.output.as_deref(), args.json, console)
}

pub(super) fn save_and_describe(
    dfa: &Dfa,
    output: Option<&Path>,
    json: bool,
    console: &Console,
) -> anyhow::Result<Outcome> {
    if let Some(path) = output {
        Model::new(dfa.clone()).save(path)?;
    }
    if json {
        console.print_json(&dfa.summary())?;
    } else {
        let mut facts = dfa.summary().rows();
        facts.extend(output.map(|path| ("Saved", path.display().to_string())));
        console.print(|out| text::facts(out, &facts))?;
    }
    Ok(Outcome::Done)
}
