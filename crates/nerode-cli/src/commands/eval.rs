use std::path::PathBuf;

use nerode::pdfa::Evaluation;
use nerode::{Automaton, Dfa, Pdfa};
use nerode_io::read::{ReadOptions, Reading};
use nerode_io::{Model, examples};

use super::Outcome;
use crate::{Console, text};

const EXAMPLES: &str = "\
Examples:
  nerode eval model.json held-out.txt
  nerode eval model.json held-out.txt --json
  nerode eval dfa.json labelled.jsonl      The share of examples with any wrong label";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Data that the model was not learned from; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// For a DFA: δ, the chance that the bound on its error fails
    #[arg(long, default_value_t = 0.05)]
    delta: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Input")]
    reading: ReadOptions,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    let model = Model::load(&args.model)?;
    match &model.automaton {
        Automaton::Pdfa(pdfa) => eval_pdfa(pdfa, &model.reading, &args, console)?,
        Automaton::Dfa(dfa) => eval_dfa(dfa, &model.reading, &args, console)?,
    }
    Ok(Outcome::Done)
}

fn eval_dfa(dfa: &Dfa, remembered: &Reading, args: &Args, console: &Console) -> anyhow::Result<()> {
    let loaded = console.with_progress(|progress| {
        examples::read_or_assume_accepted(&args.inputs, &args.reading, Some(remembered), progress)
    })?;
    loaded.notes.iter().for_each(|note| console.note(note));
    let evaluation = dfa.evaluate(&loaded.examples, args.delta)?;
    if args.json {
        console.print_json(&evaluation)
    } else {
        console.print(|out| writeln!(out, "{evaluation}"))
    }
}

fn eval_pdfa(
    pdfa: &Pdfa,
    remembered: &Reading,
    args: &Args,
    console: &Console,
) -> anyhow::Result<()> {
    let loaded = console.read(&args.inputs, &args.reading, Some(remembered))?;
    let evaluation = console.with_progress(|progress| pdfa.evaluate(&loaded.corpus, progress))?;
    if args.json {
        console.print_json(&evaluation)
    } else {
        console.print(|out| text::facts(out, &pdfa_facts(&evaluation)))
    }
}

fn pdfa_facts(evaluation: &Evaluation) -> Vec<(&'static str, String)> {
    let mut read = format!(
        "{}, {}",
        text::counted(evaluation.sequences as u64, "sequence"),
        text::counted(evaluation.events as u64, "event")
    );
    if evaluation.unknown_events > 0 {
        read +=
            &format!(", {} of them unknown to the model", text::count(evaluation.unknown_events));
    }
    let mut facts = vec![
        ("Read", read),
        (
            "Bits per event",
            format!("{:.4}, each end counted as an event", evaluation.bits_per_event),
        ),
        ("Perplexity", format!("{:.3}", evaluation.perplexity)),
    ];
    if evaluation.unknown_events > 0 {
        let named = evaluation.named_bits_per_event;
        let text = format!(
            "counted as one event above; told apart, they make it {named:.4} bits per event"
        );
        facts.push(("Unknown events", text));
    }
    if let (Some(model), Some(halves)) = (evaluation.l1_model, evaluation.l1_halves) {
        facts.push(("L1 distance", format!("{model:.3} from half of the data to a sample of the model; {halves:.3} to the other half")));
    }
    facts
}
