use std::path::PathBuf;

use nerode::explain::names::pdfa_state_names;
use nerode::{Automaton, Pdfa, StateId};
use nerode_io::{Model, Prefix};

use super::Outcome;
use crate::{Console, text};

const EXAMPLES: &str = "\
Examples:
  nerode predict model.json                     How sequences begin
  nerode predict model.json home search         What follows these two events
  nerode predict model.json home --json         The whole distribution";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// The prefix, an event a word; for a model of characters, any text
    #[arg(value_name = "EVENT", allow_negative_numbers = true)]
    events: Vec<String>,
    /// Show this many outcomes; JSON always has all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    let model = Model::load(&args.model)?;
    let Prefix { events, notes } = model.prefix(&args.events);
    notes.iter().for_each(|note| console.note(format!("note: {note}")));
    match &model.automaton {
        Automaton::Pdfa(pdfa) if args.json => console.print_json(&pdfa.predict(&events))?,
        Automaton::Pdfa(pdfa) => print_pdfa(pdfa, &events, args.top, console)?,
        Automaton::Dfa(dfa) if args.json => console.print_json(&dfa.predict(&events))?,
        Automaton::Dfa(dfa) => console.print(|out| writeln!(out, "{}", dfa.predict(&events)))?,
    }
    Ok(Outcome::Done)
}

fn print_pdfa(pdfa: &Pdfa, events: &[String], top: usize, console: &Console) -> anyhow::Result<()> {
    let prediction = pdfa.predict(events);
    let state = pdfa.state(prediction.state);
    let next =
        prediction.next.iter().map(|next| (next.probability, next.count, text::name(next.event)));
    let mut outcomes: Vec<_> = next.chain([(prediction.end, state.ends, "(end)".into())]).collect();
    outcomes.sort_by(|a, b| b.0.total_cmp(&a.0));
    // What never came here and is not expected either would only bury the answer.
    let matters = |&&(probability, count, _): &&(f64, u64, _)| count > 0 || probability >= 0.001;
    let (shown, rest) = outcomes.split_at(outcomes.iter().take(top).take_while(matters).count());
    let rest = prediction.unknown + rest.iter().map(|outcome| outcome.0).sum::<f64>();
    let rows = shown.iter().map(|(probability, _, name)| (*probability, &**name));
    let rows: Vec<_> = rows
        .chain([(rest, "(anything else)")])
        .map(|(share, name)| (text::percent(share), name))
        .collect();
    let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let place = match prediction.state {
        StateId::START if events.is_empty() => "At the start".into(),
        id => format!("In the state “{}”", pdfa_state_names(pdfa)[id.index()]),
    };
    if let Some(event) = first_unseen(pdfa, events) {
        console.note(format!(
            "note: the training data never had {event:?} at that point, so this rests on the latest events alone"
        ));
    }
    console.print(|out| {
        writeln!(out, "{place}, reached {}:", text::counted(state.visits(), "time"))?;
        rows.iter().try_for_each(|(share, name)| writeln!(out, "  {share:>width$}  {name}"))
    })
}

/// The first known event that takes a step which the training data never took.
fn first_unseen<'a>(pdfa: &Pdfa, events: &'a [String]) -> Option<&'a String> {
    let mut state = StateId::START;
    events.iter().find(|event| {
        let symbol = pdfa.alphabet().get(event);
        let is_unseen = symbol.is_some_and(|symbol| pdfa.state(state).edge(symbol).is_none());
        state = pdfa.step(state, symbol);
        is_unseen
    })
}
