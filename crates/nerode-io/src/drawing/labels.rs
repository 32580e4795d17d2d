//! What the boxes and arrows of a picture say, and how much room that takes.

use graphlay::Size;
use nerode::StateId;
use nerode::explain::flow::{Flow, Step, share};
use nerode::explain::names::{ETCETERA, StateName, event_label};
use nerode::explain::words::{count, counted, percent};

use super::links::{Link, Part};
use super::markup::{put, visible};
use super::measure::Font;

/// The widest line in a box, and on an arrow.
const BOX_TEXT: f64 = 180.0;
const ARROW_TEXT: f64 = 145.0;
/// The room for "+12 more".
const MORE_WIDTH: f64 = 58.0;
/// A box mentions its ends, and its hidden arrows, from this share of its traffic.
const NOTABLE_ENDS: f64 = 0.005;
const NOTABLE_HIDDEN: f64 = 0.2;
const NEARLY_ALWAYS: f64 = 0.95;
/// How many events an arrow's label lists in a PDFA and in a DFA, and how many its tooltip does.
const LABEL_EVENTS: usize = 2;
const LABEL_SYMBOLS: usize = 5;
const TOOLTIP_EVENTS: usize = 12;

/// What a line of text is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Context,
    Latest,
    Ends,
    Event,
    Share,
}

impl Role {
    pub fn font(self) -> Font {
        match self {
            Self::Latest => Font { size: 14.0, bold: true },
            Self::Event => Font { size: 13.0, bold: false },
            Self::Context | Self::Ends | Self::Share => Font { size: 12.0, bold: false },
        }
    }
}

/// Centred lines of text.
#[derive(Default)]
pub(super) struct Text(pub Vec<(Role, String)>);

impl Text {
    fn add(&mut self, role: Role, text: &str, room: f64) {
        let lines =
            role.font().wrap(&visible(text), room, if role == Role::Latest { 3 } else { 2 });
        self.0.extend(lines.into_iter().map(|line| (role, line)));
    }

    pub fn size(&self) -> Size {
        let widths = self.0.iter().map(|(role, line)| role.font().width(line));
        let height = self.0.iter().map(|(role, _)| role.font().line_height()).sum();
        Size::new(widths.fold(0.0, f64::max), height)
    }
}

pub(super) struct StateBox {
    pub id: StateId,
    /// Whether it is a group of states, and `id` is that of the group.
    pub is_group: bool,
    pub text: Text,
    pub tooltip: String,
    /// Whether it accepts, or most sequences that get here end.
    pub is_final: bool,
    /// Whether much of what leaves it is not drawn.
    pub has_more: bool,
}

impl StateBox {
    pub fn size(&self) -> Size {
        let text = self.text.size();
        Size::new((text.width + 22.0).max(52.0).ceil(), (text.height + 12.0).max(32.0))
    }
}

pub(super) struct Arrow {
    /// Indexes into [`Scene::boxes`].
    pub source: usize,
    pub target: usize,
    /// Its traffic beside the busiest arrow's, if the model has counts.
    pub traffic: Option<f64>,
    pub guessed: bool,
    pub text: Text,
    pub tooltip: String,
}

impl Arrow {
    pub fn width(&self) -> f64 {
        self.traffic.map_or(1.6, |traffic| 1.0 + 6.0 * traffic.powf(0.75))
    }

    /// The width and the length of its head.
    pub fn head(&self) -> Size {
        Size::new(6.0 + 1.5 * self.width(), 6.5 + 0.8 * self.width())
    }

    pub fn label_size(&self) -> Size {
        let text = self.text.size();
        Size::new((text.width + 8.0).ceil(), text.height + 2.0)
    }
}

/// A picture's content before it is laid out. The start is the first box.
pub(super) struct Scene {
    pub boxes: Vec<StateBox>,
    /// The most important first.
    pub arrows: Vec<Arrow>,
    /// Pairs of boxes to lay out as if an arrow joined them.
    pub jumps: Vec<(usize, usize)>,
    pub legend: Vec<&'static str>,
}

impl Scene {
    /// If the flow's states are groups, `members` has their sizes.
    pub fn new(
        flow: &Flow<'_>,
        names: &[StateName],
        members: Option<&[u64]>,
        part: &Part<'_>,
    ) -> Self {
        let implied = part.links.iter().filter(|link| is_implied(flow, link)).count();
        // Where many arrows need their event's name, all have it.
        let grouped = members.is_some();
        let terse = flow.is_counted() && !grouped && 3 * implied >= 2 * part.links.len();
        let writer = Writer { flow, names, members, part, terse };
        let boxes: Vec<_> = part.states.iter().map(|&state| writer.state_box(state)).collect();
        let arrows: Vec<_> = writer.drawn().map(|link| writer.arrow(link)).collect();
        let has_guess = part.links.iter().flat_map(|link| &link.steps).any(|step| step.guessed);
        let has_mixed = part.states.iter().any(|id| names[id.index()].latest.contains(ETCETERA));
        let legend = [
            (!grouped, "A box is a state, named by the events that lead to it."),
            (grouped, "A box is a group of states, named by the events that lead to it."),
            (
                flow.is_counted(),
                "Wider arrows are busier. Percentages are of those that reach a box.",
            ),
            (terse, "An unnamed arrow is nearly always the event in bold that it points to."),
            (
                !flow.is_counted(),
                "A double border accepts. A symbol without an arrow is not allowed.",
            ),
            (grouped, "Those that stay go on to a state of the same group."),
            (has_mixed, "With “etc.”, other events often lead there too."),
            (has_guess, "A dashed arrow or a ? marks a guess at where a symbol leads."),
            (boxes.iter().any(|state| state.has_more), "A + marks more arrows that are not drawn."),
        ];
        let legend = legend.into_iter().filter(|entry| entry.0).map(|entry| entry.1).collect();
        let jump = |&(from, to): &_| (writer.position(from), writer.position(to));
        Self { boxes, arrows, jumps: part.jumps.iter().map(jump).collect(), legend }
    }
}

/// Whether a link is, nearly always, the event that its target is named for.
fn is_implied(flow: &Flow<'_>, link: &Link) -> bool {
    let busiest = link.steps[0];
    flow.arrival(link.target).is_some_and(|arrival| arrival.symbol == busiest.symbol)
        && share(busiest.count, link.count) >= NEARLY_ALWAYS
}

struct Writer<'a> {
    flow: &'a Flow<'a>,
    names: &'a [StateName],
    members: Option<&'a [u64]>,
    part: &'a Part<'a>,
    terse: bool,
}

impl Writer<'_> {
    /// The links that get an arrow. Nearly every group has a loop, so its box tells of that.
    fn drawn(&self) -> impl Iterator<Item = &Link> {
        self.part
            .links
            .iter()
            .copied()
            .filter(|link| self.members.is_none() || link.source != link.target)
    }

    fn state_box(&self, id: StateId) -> StateBox {
        let (name, visits, ends) =
            (&self.names[id.index()], self.flow.visits(id), self.flow.ends(id));
        let leaving = self.part.links.iter().filter(|link| link.source == id);
        let hidden = visits - ends - leaving.clone().map(|link| link.count).sum::<u64>();
        let mut text = Text::default();
        if !name.context.is_empty() {
            text.add(Role::Context, &format!("{} ›", name.context), BOX_TEXT);
        }
        text.add(Role::Latest, &name.latest, BOX_TEXT);
        let is_group = self.members.is_some();
        if let Some(members) = self.members {
            if id != StateId::START {
                text.add(Role::Context, &counted(members[id.index()], "state"), BOX_TEXT);
            }
            for link in leaving.filter(|link| link.target == id) {
                text.add(
                    Role::Share,
                    &format!("{} stay", percent(share(link.count, visits))),
                    BOX_TEXT,
                );
            }
        }
        if !self.flow.is_counted() {
            let tooltip = format!("{name}{}", if ends > 0 { ": accepting" } else { "" });
            return StateBox {
                id,
                is_group,
                text,
                tooltip,
                is_final: ends > 0,
                has_more: hidden > 0,
            };
        }
        let ending = share(ends, visits);
        if ending >= NOTABLE_ENDS {
            text.add(Role::Ends, &format!("{} end", percent(ending)), BOX_TEXT);
        }
        let tooltip =
            format!("{name}: reached {}, with {}", counted(visits, "time"), counted(ends, "end"));
        let has_more = share(hidden, visits) >= NOTABLE_HIDDEN;
        StateBox { id, is_group, text, tooltip, is_final: ending > 0.5, has_more }
    }

    fn arrow(&self, link: &Link) -> Arrow {
        let busiest = self.drawn().map(|link| link.count).max().unwrap_or(0);
        let mut text = Text::default();
        let most = if self.flow.is_counted() { LABEL_EVENTS } else { LABEL_SYMBOLS };
        if self.members.is_none() && !(self.terse && is_implied(self.flow, link)) {
            text.add(Role::Event, &self.events(&link.steps, most, ARROW_TEXT), ARROW_TEXT);
        }
        let mut tooltip = self.events(&link.steps, TOOLTIP_EVENTS, f64::INFINITY);
        if self.flow.is_counted() {
            let taken = share(link.count, self.flow.visits(link.source));
            text.add(Role::Share, &percent(taken), ARROW_TEXT);
            tooltip = format!("{tooltip}: taken {}", counted(link.count, "time"));
        }
        Arrow {
            source: self.position(link.source),
            target: self.position(link.target),
            traffic: self.flow.is_counted().then(|| share(link.count, busiest)),
            guessed: link.steps[0].guessed,
            text,
            tooltip,
        }
    }

    fn position(&self, state: StateId) -> usize {
        self.part.states.iter().position(|&shown| shown == state).expect("a state of the part")
    }

    /// Up to `most` events or ranges of characters, fewer if they overflow `room`.
    fn events(&self, steps: &[Step], most: usize, room: f64) -> String {
        let name = |step: &Step| self.flow.alphabet().name(step.symbol);
        let follows = |a: &Step, b: &Step| match (name(a).parse::<char>(), name(b).parse::<char>())
        {
            (Ok(first), Ok(second)) => {
                !self.flow.is_counted()
                    && a.guessed == b.guessed
                    && first as u32 + 1 == second as u32
            }
            _ => false,
        };
        // A pair reads better as two events than as a range.
        let runs = steps.chunk_by(follows);
        let ranges = runs.flat_map(|run| run.chunks(if run.len() > 2 { run.len() } else { 1 }));
        // Among single characters, a comma would pass for one of them.
        let separator = if steps.iter().all(|step| name(step).parse::<char>().is_ok())
            && !self.flow.is_counted()
        {
            " "
        } else {
            ", "
        };
        let (mut list, mut listed) = (Vec::new(), 0);
        for range in ranges.take(most) {
            let mut item = event_label(name(&range[0])).into_owned();
            if let [_, .., last] = range {
                put!(item, "–{}", event_label(name(last)));
            }
            // An arrow of guesses alone is dashed instead.
            item.extend((range[0].guessed && !steps[0].guessed).then_some('?'));
            list.push(item);
            let rest = if listed + range.len() < steps.len() { MORE_WIDTH } else { 0.0 };
            if listed > 0 && Role::Event.font().width(&list.join(separator)) + rest > room {
                list.pop();
                break;
            }
            listed += range.len();
        }
        match steps.len() - listed {
            0 => list.join(separator),
            more => format!("{} +{} more", list.join(separator), count(more as u64)),
        }
    }
}
