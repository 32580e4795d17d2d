// What the reader's clicks and keys do.

import { counted, make, required } from "./dom.js";
import { arrowParts, detail, light, restoreLevel, reveal, showLevel } from "./graph.js";
import { findStates, model, routeTo, statesWhere } from "./model.js";
import { describeState, describeStates, describeTrace } from "./panel.js";
import { isOdd, parseTrace, walk } from "./trace.js";
import { enablePanAndZoom, stage } from "./viewport.js";

const explorer = required("#explorer", HTMLElement);
const panel = required("#panel", HTMLElement);
const search = required("#search input", HTMLInputElement);
const typed = required("#typed input", HTMLInputElement);

/** Shows the reader's choice, again whenever the picture changes. */
let refresh = () => light();
/** @type {HTMLElement | undefined} The button further down the page that led to the graph. */
let origin;

/**
 * @param {import("./graph.js").Highlight} highlight
 * @param {() => HTMLElement[]} describe
 */
function choose(highlight, describe) {
  refresh = () => {
    const hadFocus = panel.contains(document.activeElement);
    const close = make("button", { type: "button", id: "close" }, origin ? "Back" : "Close");
    close.onclick = clear;
    light(highlight);
    panel.replaceChildren(close, ...describe());
    panel.parentElement?.scrollTo(0, 0);
    if (hadFocus) panel.focus({ preventScroll: true });
  };
  refresh();
}

function clear() {
  const returnTo = origin ?? (panel.contains(document.activeElement) ? stage : undefined);
  origin = undefined;
  search.value = typed.value = "";
  panel.replaceChildren();
  refresh = () => light();
  restoreLevel();
  refresh();
  returnTo?.focus();
}

/** @param {number} id */
function selectState(id) {
  const { states } = routeTo(id);
  const targets = model.states[id].steps.map((step) => step[1]);
  const way = states.slice(1).map((to, index) => ({ from: states[index], to }));
  reveal([], id);
  const onward = targets.filter((to) => arrowParts(id, to).length > 0);
  const moves = [...way, ...onward.map((to) => ({ from: id, to }))];
  choose({ states: [...states, ...onward], moves, focus: id }, () => describeState(id));
}

/** @param {number} group */
function selectGroup(group) {
  const states = statesWhere((id) => model.groups[id] === group);
  const heading = `${counted(states.length, "state")} in this group`;
  choose({ states, moves: [], focus: states[0] }, () => describeStates(heading, states));
}

/** @param {import("./model.js").Trace} trace */
function showTrace(trace) {
  const moves = walk(trace);
  const states = [trace.from, ...moves.map((move) => move.to)];
  const trouble = trace.flagged?.[0] ?? moves.findIndex(isOdd);
  const focus = states[trouble] ?? states[states.length - 1];
  reveal(states, focus);
  const lit = moves.map((move) => ({ ...move, odd: isOdd(move) }));
  choose({ states, moves: lit, focus, alarm: trouble >= 0 }, () => describeTrace(trace, moves));
}

/** @param {Event} event */
function follow(event) {
  const selector = "[data-state], [data-group], [data-select], [data-trace]";
  const target = event.target instanceof Element && event.target.closest(selector);
  if (!(target instanceof HTMLElement || target instanceof SVGElement)) return;
  const fromBelow = target instanceof HTMLElement && !explorer.contains(target);
  if (fromBelow) origin = target;
  const { state, group, select, trace } = target.dataset;
  if (trace) showTrace(model.traces[Number(trace)]);
  else if (group) selectGroup(Number(group));
  else selectState(Number(state ?? select));
  if (fromBelow) {
    explorer.scrollIntoView();
    panel.focus({ preventScroll: true });
  }
}

search.oninput = () => {
  const found = findStates(search.value);
  const heading = `${counted(found.length, "state")} found`;
  if (search.value) choose({ states: found, moves: [] }, () => describeStates(heading, found));
  else clear();
};
typed.oninput = () => (typed.value ? showTrace(parseTrace(typed.value)) : clear());
detail.oninput = () => {
  showLevel();
  refresh();
};
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const [best] = findStates(search.value);
  if (event.target === typed.form) showTrace(parseTrace(typed.value));
  else if (best !== undefined) selectState(best);
});
document.addEventListener("click", follow);
required("#tools", HTMLElement).addEventListener("focusin", () => {
  origin = undefined;
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clear();
  if (event.target instanceof SVGElement && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    follow(event);
  }
});
detail.disabled = detail.max === "0";
enablePanAndZoom();
showLevel();
