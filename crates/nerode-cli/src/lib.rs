//! The `nerode` command line, as a library, so that the Python package can run the same one.

mod commands;
mod console;
mod listing;
mod overview;
mod teachers;
mod text;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;

use commands::{Command, Outcome};
use console::Console;
pub use teachers::{Host, ModelOptions};

/// Learns small, readable state machines from sequences.
#[derive(Parser)]
#[command(name = "nerode", bin_name = "nerode", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; results do not depend on it [default: one a core]
    #[arg(long, global = true, value_name = "N", display_order = 900, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const EXAMPLES: &str = "\
Examples:
  nerode learn visits.txt -o model.json     Learn a model and print a summary
  nerode predict model.json home search     What comes after these events?
  nerode check model.json today.txt         Which sequences deviate, and why?

Exit status: 0 when done, 1 for a finding (check, diff, audit), 2 for an error.";

/// Runs the command line on `args`, the program's name first, and returns its exit status.
pub fn run(args: impl IntoIterator<Item: Into<OsString> + Clone>, host: Host) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) => {
            // With the pipe closed there is nobody left to tell.
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    match execute(cli, &host) {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::Finding) => 1,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            2
        }
    }
}

fn execute(cli: Cli, host: &Host) -> anyhow::Result<Outcome> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build()?;
    pool.install(|| cli.command.run(&Console::new(), host))
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
