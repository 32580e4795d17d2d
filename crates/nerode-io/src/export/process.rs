//! The formats of process mining: PNML, and Ebi's stochastic automata.

use nerode::StateId;
use nerode::explain::flow::Flow;
use nerode::explain::names::names;
use nerode::explain::words::name;
use quick_xml::escape::escape;

use super::{reached, refusal};
use crate::Result;

/// A workflow net with a place for each state, and silent transitions to its sink.
pub fn pnml(flow: &Flow<'_>) -> Result<String> {
    if let Some(event) = flow.alphabet().names().find(|event| !event.chars().all(fits_xml)) {
        return Err(refusal(format!(
            "XML cannot hold the control character in the event {}; rename it, or export as sdfa or dot",
            name(event)
        )));
    }
    let mut net = Net { out: String::new(), transitions: 0, weighted: flow.is_counted() };
    put!(net.out, r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    put!(net.out, r#"<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">"#);
    put!(net.out, r#"<net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">"#);
    put!(net.out, "<name><text>nerode</text></name>\n<page id=\"page\">");
    let place = |state: StateId| format!("s{state}");
    // Nothing may lead back into a workflow net's source.
    let returns = flow.all_steps().iter().any(|step| step.target == StateId::START);
    let (states, names) = (reached(flow), names(flow));
    for &state in &states {
        net.place(
            &place(state),
            &names[state.index()].to_string(),
            state == StateId::START && !returns,
        );
    }
    net.place("sink", "end", false);
    if returns {
        net.place("source", "source", true);
        net.transition("source", None, &place(StateId::START), 1);
    }
    for state in states {
        for step in flow.steps(state) {
            net.transition(
                &place(state),
                Some(flow.alphabet().name(step.symbol)),
                &place(step.target),
                step.count,
            );
        }
        if flow.ends(state) > 0 {
            net.transition(&place(state), None, "sink", flow.ends(state));
        }
    }
    put!(net.out, "</page>");
    put!(
        net.out,
        r#"<finalmarkings><marking><place idref="sink"><text>1</text></place></marking></finalmarkings>"#
    );
    put!(net.out, "</net>\n</pnml>");
    Ok(net.out)
}

struct Net {
    out: String,
    transitions: usize,
    weighted: bool,
}

impl Net {
    fn place(&mut self, id: &str, name: &str, marked: bool) {
        let marking = if marked { "<initialMarking><text>1</text></initialMarking>" } else { "" };
        put!(
            self.out,
            r#"<place id="{id}"><name><text>{}</text></name>{marking}</place>"#,
            xml(name)
        );
    }

    /// Weights and silence are marked in the ways that ProM introduced and pm4py reads.
    fn transition(&mut self, source: &str, event: Option<&str>, target: &str, count: u64) {
        let id = format!("t{}", self.transitions);
        self.transitions += 1;
        let mut out = &mut self.out;
        put!(
            out,
            r#"<transition id="{id}"><name><text>{}</text></name>"#,
            xml(event.unwrap_or(&id))
        );
        if event.is_none() {
            put!(
                out,
                r#"  <toolspecific tool="ProM" version="6.4" activity="$invisible$" localNodeID="{id}"/>"#
            );
        }
        if self.weighted {
            put!(out, r#"  <toolspecific tool="StochasticPetriNet" version="0.2">"#);
            let (silent, count) = (event.is_none().to_string(), count.to_string());
            let properties = [
                ("distributionType", "IMMEDIATE"),
                ("priority", "1"),
                ("invisible", &silent),
                ("weight", &count),
            ];
            for (key, value) in properties {
                put!(out, r#"    <property key="{key}">{value}</property>"#);
            }
            put!(out, "  </toolspecific>");
        }
        put!(out, "</transition>");
        put!(out, r#"<arc id="{id}in" source="{source}" target="{id}"/>"#);
        put!(out, r#"<arc id="{id}out" source="{id}" target="{target}"/>"#);
    }
}

fn fits_xml(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// A parser would turn a bare carriage return into a line feed.
fn xml(text: &str) -> String {
    escape(text).replace('\r', "&#13;")
}

/// Ebi takes the probability of ending to be what a state's transitions leave over.
pub fn sdfa(flow: &Flow<'_>) -> String {
    let steps = reached(flow).into_iter().flat_map(|state| flow.steps(state));
    let transitions: Vec<String> = steps
        .map(|step| {
            format!(
                r#"    {{"from": {}, "to": {}, "label": {}, "prob": "{}/{}"}}"#,
                step.source,
                step.target,
                serde_json::Value::from(flow.alphabet().name(step.symbol)),
                step.count,
                flow.visits(step.source),
            )
        })
        .collect();
    format!(
        "{{\n  \"initialState\": 0,\n  \"transitions\": [\n{}\n  ]\n}}\n",
        transitions.join(",\n")
    )
}
