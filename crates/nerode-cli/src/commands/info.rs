use std::cmp::Reverse;
use std::path::PathBuf;

use nerode::pdfa::Distinguishability;
use nerode::{Automaton, Pdfa};
use nerode_io::Model;

use super::Outcome;
use crate::{Console, overview, text};

const EXAMPLES: &str = "\
Examples:
  nerode info model.json
  nerode info model.json --json";

const EVENTS_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    match Model::load(&args.model)?.automaton {
        Automaton::Pdfa(pdfa) if args.json => console.print_json(&pdfa.summary())?,
        Automaton::Pdfa(pdfa) => print_pdfa(&pdfa, console)?,
        Automaton::Dfa(dfa) if args.json => console.print_json(&dfa.summary())?,
        Automaton::Dfa(dfa) => console.print(|out| writeln!(out, "{}", dfa.summary()))?,
    }
    Ok(Outcome::Done)
}

fn print_pdfa(pdfa: &Pdfa, console: &Console) -> anyhow::Result<()> {
    let summary = pdfa.summary();
    let mut facts = vec![
        ("Probabilistic automaton", overview::size(pdfa)),
        ("Events, commonest first", commonest_events(pdfa)),
        ("Learned from", overview::data(pdfa)),
    ];
    let options =
        pdfa.training.as_ref().map(|training| training.options.clone()).unwrap_or_default();
    if let Some(training) = &pdfa.training {
        let limit = options
            .max_states
            .map(|limit| format!(", at most {}", text::counted(limit as u64, "state")));
        facts.push((
            "Method",
            format!(
                "{}{}{}",
                options.method,
                limit.unwrap_or_default(),
                if options.acyclic { ", acyclic" } else { "" }
            ),
        ));
        facts.extend(overview::training(training));
    }
    facts.push(("Expected length", format!("{:.2} events", summary.expected_length)));
    facts.push((
        "Entropy",
        format!(
            "{:.3} bits per sequence, {:.3} per event{}",
            summary.entropy_per_sequence,
            summary.entropy_per_event,
            if summary.entropy_exact { "" } else { " (estimated)" }
        ),
    ));
    if let (Some(strings), Some(prefixes)) =
        (summary.linf_distinguishability, summary.prefix_linf_distinguishability)
    {
        facts.push((
            "Distinguishability",
            format!("L∞ {}, prefix-L∞ {}", distance(strings), distance(prefixes)),
        ));
        let size = |size: Option<f64>, mu: Distinguishability| match size {
            Some(size) => format!("{}{size:.1e}", if mu.exact { "" } else { "at least " }),
            None => "unbounded".into(),
        };
        let (first, second) = (
            size(summary.clark_thollard_sample_size, strings),
            size(summary.castro_gavalda_sample_size, prefixes),
        );
        facts.push((
            "PAC sample sizes",
            format!(
                "Clark-Thollard {first}, Castro-Gavaldà {second} (ε = {}, δ = {})",
                options.epsilon, options.delta
            ),
        ));
    }
    console.print(|out| {
        text::facts(out, &facts)?;
        overview::busiest_states(out, pdfa)
    })
}

fn commonest_events(pdfa: &Pdfa) -> String {
    let mut events: Vec<_> = pdfa.alphabet().names().map(|name| (name, 0)).collect();
    for edge in pdfa.states().iter().flat_map(|state| &state.edges) {
        events[edge.symbol.index()].1 += edge.count;
    }
    events.sort_by_key(|&(_, count)| Reverse(count));
    text::list(events.into_iter().map(|(name, _)| name), EVENTS_SHOWN)
}

fn distance(Distinguishability { value, exact }: Distinguishability) -> String {
    let number = if value < 0.001 { format!("{value:.1e}") } else { format!("{value:.4}") };
    format!("{number} ({})", if exact { "exact" } else { "upper bound" })
}
