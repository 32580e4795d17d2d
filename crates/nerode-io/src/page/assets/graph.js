// Which of the page's pictures is on the stage, and what is lit in it.

import { required } from "./dom.js";
import { model } from "./model.js";
import { centre, currentSvg, fitLegibly, stage } from "./viewport.js";

/**
 * @typedef {object} Highlight
 * @property {number[]} states
 * @property {{from: number, to: number, odd?: boolean}[]} moves Odd ones were never seen.
 * @property {number} [focus] The state that matters most.
 * @property {boolean} [alarm] Whether something went wrong in that state.
 */

export const detail = required("#detail", HTMLInputElement);
/** The levels of detail, then the pictures that were made for one trace each. */
const pictures = [...document.querySelectorAll("template")].map(({ content }) => ({
  content,
  isOutline: content.querySelector("[data-group]") !== null,
  states: new Set([...boxesIn(content)].flatMap((box) => box.dataset.state ?? []).map(Number)),
}));
let shown = pictures[detail.valueAsNumber];

/**
 * @param {ParentNode} within
 * @returns {NodeListOf<SVGGElement>}
 */
function boxesIn(within) {
  return within.querySelectorAll(".nerode-state");
}

/**
 * The number by which the present picture knows a state: its own, or its group's.
 * @param {number | undefined} state
 */
function numberOf(state) {
  return shown.isOutline && state !== undefined ? model.groups[state] : state;
}

/**
 * @param {number | undefined} state
 * @returns {SVGGElement | null}
 */
function boxOf(state) {
  return stage.querySelector(`[data-${shown.isOutline ? "group" : "state"}="${numberOf(state)}"]`);
}

/**
 * The line and the label of the arrow between two states, if the picture has it.
 * @param {number} from
 * @param {number} to
 */
export function arrowParts(from, to) {
  return stage.querySelectorAll(`[data-from="${numberOf(from)}"][data-to="${numberOf(to)}"]`);
}

/** @param {typeof shown} picture */
function display(picture) {
  shown = picture;
  const [svg, caption, legend] = document.importNode(picture.content, true).children;
  stage.replaceChildren(svg);
  required("#caption", HTMLElement).replaceChildren(...caption.childNodes);
  required("#legend", HTMLElement).replaceChildren(...legend.childNodes);
  for (const box of boxesIn(svg)) {
    box.setAttribute("tabindex", "0");
    box.setAttribute("role", "button");
  }
  fitLegibly();
  centre(boxOf(0) ?? svg);
}

/** Shows the level of detail that the reader chose. */
export function showLevel() {
  display(pictures[detail.valueAsNumber]);
}

/** Goes back to that level from a picture that was shown for a trace. */
export function restoreLevel() {
  if (shown !== pictures[detail.valueAsNumber]) showLevel();
}

/**
 * Switches to the simplest picture that has one state and the most of some others, unless the
 * chosen level or the present picture is as good.
 * @param {number[]} states
 * @param {number} focus
 */
export function reveal(states, focus) {
  const wanted = [...new Set([focus, ...states])];
  /** @param {typeof shown} picture */
  const merit = ({ states }) =>
    states.has(focus) ? wanted.filter((id) => states.has(id)).length : 0;
  const simplestFirst = pictures.toSorted((a, b) => a.states.size - b.states.size);
  const candidates = [pictures[detail.valueAsNumber], shown, ...simplestFirst];
  const best = candidates.reduce((kept, other) => (merit(other) > merit(kept) ? other : kept));
  if (best !== shown) display(best);
  const box = boxOf(focus);
  if (box && !box.matches(":hover, :focus")) centre(box);
}

/** @param {number} state */
export function isDrawn(state) {
  return shown.states.has(state);
}

/**
 * Lights some states and moves and dims the rest. With nothing given, all is as it was.
 * @param {Highlight} [highlight]
 */
export function light(highlight) {
  const svg = currentSvg();
  svg.classList.toggle("dimmed", highlight !== undefined);
  for (const element of svg.querySelectorAll(".lit, .focus, .alarm"))
    element.classList.remove("lit", "focus", "alarm");
  for (const detour of svg.querySelectorAll(".detour")) detour.remove();
  if (!highlight) return;
  for (const state of highlight.states) boxOf(state)?.classList.add("lit");
  boxOf(highlight.focus)?.classList.add(highlight.alarm ? "alarm" : "focus");
  for (const { from, to, odd } of highlight.moves) {
    const parts = odd ? [] : arrowParts(from, to);
    for (const part of parts) part.classList.add("lit");
    if (parts.length === 0) addDetour(boxOf(from), boxOf(to), odd);
  }
}

/**
 * A dotted curve for a move that has no arrow in the picture.
 * @param {SVGGElement | null} from
 * @param {SVGGElement | null} to
 * @param {boolean} [odd]
 */
function addDetour(from, to, odd) {
  if (!from || !to || from === to) return;
  const [[x1, y1], [x2, y2]] = [from.getBBox(), to.getBBox()].map((box) => [
    box.x + box.width / 2,
    box.y + box.height / 2,
  ]);
  const bend = `${(x1 + x2) / 2 + (y2 - y1) / 5},${(y1 + y2) / 2 - (x2 - x1) / 5}`;
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("class", odd ? "detour odd" : "detour");
  path.setAttribute("d", `M${x1},${y1}Q${bend} ${x2},${y2}`);
  boxesIn(currentSvg())[0].before(path);
}
