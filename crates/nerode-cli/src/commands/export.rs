use std::path::PathBuf;

use nerode_io::export::{ExportFormat, ExportOptions, export};
use nerode_io::{Model, output};

use super::Outcome;
use crate::Console;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file, of either kind
    model: PathBuf,
    /// The format to write [default: the one that the output's extension stands for]
    #[arg(long, value_name = "FORMAT", ignore_case = true, required_unless_present = "output")]
    to: Option<ExportFormat>,
    #[command(flatten)]
    options: ExportOptions,
    /// Write this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  nerode export model.json -o model.svg               A picture
  nerode export model.json --to dot | dot -Tpdf       The whole graph, drawn by Graphviz
  nerode export model.json --to pnml -o model.pnml    A Petri net for process mining
  nerode export dates.json --to gbnf                  A grammar for constrained decoding";

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    let file = args.output.as_ref().filter(|path| path.as_os_str() != "-");
    if let Some(path) = file {
        output::check(path, [&args.model])?;
    }
    let to = ExportFormat::choose(args.to, file.map(PathBuf::as_path))?;
    let exported = export(&Model::load(&args.model)?, to, &args.options)?;
    match file {
        Some(path) => exported.save(path)?,
        None if to == ExportFormat::Regex => {
            console.print(|out| writeln!(out, "{}", exported.text))?
        }
        None => console.print(|out| out.write_all(exported.text.as_bytes()))?,
    }
    exported.notes.iter().for_each(|note| console.note(note));
    Ok(Outcome::Done)
}
