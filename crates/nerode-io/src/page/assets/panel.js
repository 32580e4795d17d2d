// What the side panel says about a state, a trace or a list of states.

import { counted, make, percent } from "./dom.js";
import { isDrawn } from "./graph.js";
import { model, routeTo } from "./model.js";
import { isOdd } from "./trace.js";

/** @typedef {import("./model.js").Trace} Trace */
/** @typedef {import("./trace.js").Move} Move */

/** The longest list, and the longest route. */
const [LISTED, ROUTE_EVENTS] = [8, 12];
const FOUND_LISTED = 30;

/** @param {(Node | string)[]} children */
const faint = (...children) => make("p", { class: "faint" }, ...children);

/** @param {string} name */
const eventChip = (name) => make("span", { class: "event" }, make("bdi", {}, name));

/** @param {number} id */
function stateLink(id) {
  const name = make("bdi", {}, model.states[id].name);
  return make("button", { type: "button", class: "link", "data-select": String(id) }, name);
}

/**
 * An event that opens the state it leads to. A DFA has no shares to show, so it has room to name it.
 * @param {string} name
 * @param {number} target
 * @param {boolean} guessed
 */
function stepTo(name, target, guessed) {
  if (!model.counted)
    return [eventChip(name), guessed ? " is guessed to lead to " : " to ", stateLink(target)];
  const title = `Leads to ${model.states[target].name}`;
  const attributes = { type: "button", class: "event", title, "data-select": String(target) };
  return [make("button", attributes, make("bdi", {}, name))];
}

/**
 * A line of a list, with a share and its bar if the model has counts.
 * @param {number} share
 * @param {(Node | string)[]} children
 */
function line(share, ...children) {
  const item = make("li", {}, make("span", {}, ...children));
  if (model.counted) {
    item.append(make("b", {}, percent(share)));
    item.style.setProperty("--share", `${100 * share}%`);
  }
  return item;
}

/**
 * @param {string} heading
 * @param {HTMLElement[]} items
 */
function titledList(heading, items) {
  return items.length ? [make("h3", {}, heading), make("ul", { class: "shares" }, ...items)] : [];
}

/** @param {number} id */
function whatComesNext(id) {
  const { steps, ends, visits, omitted } = model.states[id];
  const lines = steps
    .slice(0, LISTED)
    .map(([symbol, target, count]) =>
      line(count / visits, ...stepTo(model.events[symbol], target, count === 0)),
    );
  if (model.counted && ends > 0) {
    const place = steps.filter((step) => step[2] > ends).length;
    lines.splice(place, 0, line(ends / visits, make("em", { class: "ending" }, "the end")));
  }
  const more = Math.max(steps.length - LISTED, 0) + omitted;
  return [
    ...titledList(model.counted ? "What comes next" : "What is allowed next", lines),
    ...(more ? [faint(`And ${counted(more, "more event")}.`)] : []),
  ];
}

/** @param {number} id */
export function describeState(id) {
  const state = model.states[id];
  const { events } = routeTo(id);
  const chips = events
    .slice(-ROUTE_EVENTS)
    .flatMap((symbol) => [eventChip(model.events[symbol]), " "]);
  const entries = state.entries.map(([source, symbol, count]) =>
    line(count / state.visits, stateLink(source), " then ", eventChip(model.events[symbol])),
  );
  const cases = state.cases.map((index) => {
    const title = make("bdi", {}, model.traces[index].title);
    return make(
      "li",
      {},
      make("button", { type: "button", class: "link", "data-trace": String(index) }, title),
    );
  });
  const acceptance = state.ends ? "Accepting." : "Not accepting.";
  const summary = model.counted ? `Reached ${counted(state.visits, "time")}.` : acceptance;
  return [
    make("h2", {}, make("bdi", {}, state.name)),
    faint(summary, isDrawn(id) ? "" : " It is not in this picture."),
    ...(chips.length
      ? [
          make("h3", {}, "A usual way here"),
          make("p", {}, events.length > ROUTE_EVENTS ? "… " : "", ...chips),
        ]
      : []),
    ...whatComesNext(id),
    ...titledList("Where it is reached from", entries),
    ...titledList("Example cases", cases),
  ];
}

/** @param {Move} move */
function oddity(move) {
  if (move.kind === "unknown") return "is not an event of the model";
  if (move.kind === "omitted") return "is not among the steps that this page holds";
  return model.counted ? "was never seen here" : "is not allowed here";
}

/**
 * @param {Trace} trace
 * @param {Move[]} moves
 * @param {number} last The state that they lead to.
 * @returns {[text: string, sound: boolean]}
 */
function verdict(trace, moves, last) {
  if (trace.flagged) return [`Flagged: ${trace.flagged[1]}.`, false];
  const odd = moves.findIndex(isOdd);
  if (odd >= 0) return [`Event ${trace.skipped[0] + odd + 1} ${oddity(moves[odd])}.`, false];
  if (trace.skipped[1]) return ["The model knows every step shown.", true];
  const ends = model.states[last].ends > 0;
  if (!model.counted) return [ends ? "Accepted." : "Rejected: it stops too early.", ends];
  return [`The model knows every step${ends ? "" : ", but no sequence ended here"}.`, true];
}

/**
 * @param {Trace} trace
 * @param {Move[]} moves
 */
export function describeTrace(trace, moves) {
  const [before, after] = trace.skipped;
  const last = moves.at(-1)?.to ?? trace.from;
  const lines = moves.map((move) => {
    const step = isOdd(move)
      ? [eventChip(move.event), ` ${oddity(move)}`]
      : stepTo(move.event, move.to, move.kind === "guessed");
    const item = line(move.count / (model.states[move.from].visits || 1), ...step);
    item.classList.toggle("odd", isOdd(move));
    item.dataset.to = String(move.to);
    return item;
  });
  const complete = moves.length === trace.events.length && !after;
  const isTyped = !model.traces.includes(trace);
  if (complete && model.counted && !isTyped) {
    const { ends, visits } = model.states[last];
    lines.push(line(ends / (visits || 1), make("em", { class: "ending" }, "the end")));
  }
  if (trace.flagged) lines[trace.flagged[0]]?.classList.add("odd");
  const [text, sound] = verdict(trace, moves, last);
  const hidden = moves.filter((move) => !isDrawn(move.to)).length;
  const unlisted = trace.events.length - moves.length + after;
  return [
    make("h2", {}, make("bdi", {}, trace.title)),
    make("p", { class: sound ? "verdict" : "verdict odd" }, text),
    ...(hidden ? [faint(`The picture leaves out ${counted(hidden, "step")} of these.`)] : []),
    ...(before ? [faint(`After ${counted(before, "earlier event")}:`)] : []),
    make("ol", { class: "shares" }, ...lines),
    ...(unlisted ? [faint(`And ${counted(unlisted, "more event")}.`)] : []),
    // Someone who is typing wants to know what could follow.
    ...(complete && isTyped && (model.counted || !moves.some(isOdd)) ? whatComesNext(last) : []),
  ];
}

/**
 * @param {string} heading
 * @param {number[]} found
 */
export function describeStates(heading, found) {
  const items = found.slice(0, FOUND_LISTED).map((id) => {
    const visits = model.counted ? counted(model.states[id].visits, "time") : "";
    return make("li", {}, stateLink(id), make("small", {}, visits));
  });
  return [
    make("h2", {}, heading),
    make("ul", { class: "shares" }, ...items),
    ...(found.length > items.length ? [faint(`The first ${items.length} are listed.`)] : []),
  ];
}
