use anyhow::Result;
use nerode::extract::{AuditOptions, audit};
use nerode_io::teachers;

use super::Outcome;
use crate::teachers::TeacherArgs;
use crate::{Console, Host};

const EXAMPLES: &str = r"Examples:
  nerode audit --teacher 'python teacher.py' --spec '(ab)*'    Any program, against a regex
  nerode audit --teacher model.json --spec allowed.json        A saved model, against a DFA
  nerode audit --model distilbert/distilgpt2 --min-p 0.05 \
      --prompt $'12\n7\n' --stop '\n' --spec '[0-9]+'          Does it only write numbers?
  nerode audit --model HuggingFaceTB/SmolLM2-135M-Instruct --min-p 0.1 --chat \
      --prompt 'Is 7 odd? Say Yes or No.' --spec '(Yes|No)\.?' Does a chat model obey?

Exit status: 1 if a violation is found.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What it may generate: a regex for the whole text, or a saved DFA whose name ends in .json
    #[arg(long, value_name = "REGEX_OR_MODEL", allow_hyphen_values = true)]
    spec: String,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Teacher")]
    teacher: TeacherArgs,
    #[command(flatten, next_help_heading = "Search")]
    options: AuditOptions,
}

pub fn run(args: Args, console: &Console, host: &Host) -> Result<Outcome> {
    args.options.validate()?;
    let spec = teachers::spec(&args.spec)?;
    let truncation = &args.options.queries.truncation;
    let found = args.teacher.consult(truncation, &[], (console, host), |teacher, progress| {
        audit(teacher, &spec, &args.options, progress)
    })?;
    let printed = match args.json {
        true => console.print_json(&found),
        false => console.print(|out| write!(out, "{found}")),
    };
    if found.interrupted {
        return Err(args.teacher.interruption());
    }
    Outcome::of_gate(printed, !found.violations.is_empty())
}
