//! The section on what `check` found in the data.

use nerode::check::{Example, Group, Summary};
use nerode::explain::words::count;

use super::pieces::{Section, event, isolated, trace_button};
use super::traces::Traces;
use super::{Data, Subject};
use crate::drawing::markup::{Escaped, put};

const GROUPS: usize = 12;

pub(super) fn section(
    subject: &Subject<'_>,
    data: &Data<'_>,
    summary: &Summary,
    traces: &mut Traces<'_>,
) -> Section {
    let mut lead = format!("<strong>{}</strong>", Escaped(&summary.headline()));
    if subject.has_training_data {
        lead.push_str(" The model was learned from these, so it takes them as normal. Give it new data to find what deviates.");
    } else if let Some(false_alarms) = summary.false_alarms {
        put!(lead, " {}", Escaped(&false_alarms.to_string().replace('\n', " ")));
    }
    let mut body = String::from("<ol class=\"rows findings\">");
    for Group { reason, cause, count: cases, ids, example, .. } in
        summary.groups.iter().take(GROUPS)
    {
        let mut listed: Vec<_> = ids.iter().map(|id| isolated(id)).collect();
        listed.extend((*cases > ids.len() as u64).then(|| "…".into()));
        put!(
            body,
            "<li><b>{}</b><div><h3>{} <span class=\"reason\">{reason}</span></h3><p>{}</p><p class=\"faint\">Expected {}. In {} {}</p></div>{}</li>",
            count(*cases),
            Escaped(cause),
            context(example),
            Escaped(&example.finding.expectation()),
            if *cases == 1 { "case" } else { "cases" },
            listed.join(", "),
            trace_button(traces.feature_finding(data.corpus, &example.finding))
        );
    }
    body.push_str("</ol>");
    let rest =
        summary.flagged - summary.groups.iter().take(GROUPS).map(|group| group.count).sum::<u64>();
    if rest > 0 {
        let note = "<code>nerode check --json</code> lists every case";
        put!(body, "<p class=\"faint\">Flagged for rarer causes: {}. {note}.</p>", count(rest));
    }
    Section { id: "findings", heading: "Deviations", lead, body }
}

/// The flagged event among its neighbours.
fn context(example: &Example) -> String {
    let Example { finding, before, after, length, .. } = example;
    let flagged = finding.event.as_deref().map_or("<span class=\"event\">end</span>".into(), event);
    let mut pieces = Vec::new();
    pieces.extend((finding.position > before.len() + 1).then(|| "…".into()));
    pieces.extend(before.iter().map(|name| event(name)));
    pieces.push(format!("<mark>{flagged}</mark>"));
    pieces.extend(after.iter().map(|name| event(name)));
    pieces.extend((finding.position + after.len() < *length).then(|| "…".into()));
    pieces.join(" ")
}
