use std::path::PathBuf;

use nerode::Comparison;
use nerode_io::Model;

use super::Outcome;
use crate::{Console, text};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The model to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  nerode diff target.json learned.json      The shortest sequences that only one DFA accepts
  nerode diff march.json april.json         What changed between two probabilistic models

Exit status: 0 if the models agree, 1 if they differ, 2 for an error.";

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    let (first, second) = (Model::load(&args.first)?, Model::load(&args.second)?);
    let comparison =
        console.with_progress(|progress| first.automaton.compare(&second.automaton, progress))?;
    if std::mem::discriminant(&first.automaton) != std::mem::discriminant(&second.automaton) {
        console.note("note: the probabilistic model stands for the DFA of the transitions that its training data took");
    }
    let [first, second] = [&args.first, &args.second].map(|path| path.to_string_lossy());
    let text = comparison.text(&text::name(&first), &text::name(&second));
    let printed = match comparison {
        _ if args.json => console.print_json(&comparison),
        // As in diff(1), standard output stays empty.
        Comparison::Languages(_) if !comparison.differs() => {
            console.note(text.trim_end());
            Ok(())
        }
        _ => console.print(|out| out.write_all(text.as_bytes())),
    };
    Outcome::of_gate(printed, comparison.differs())
}
