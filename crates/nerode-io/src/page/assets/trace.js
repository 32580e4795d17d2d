// From typed text to events, and from events to moves through the model.

import { fallback, model } from "./model.js";

/**
 * @typedef {object} Move
 * @property {string} event
 * @property {number} from
 * @property {number} to
 * @property {number} count
 * @property {"seen" | "guessed" | "unseen" | "unknown" | "omitted"} kind
 */

const SEPARATOR = /[\s,;›>→]/;
const knownEvents = model.events.slice(0, model.known);
/** Events by name, and by their name in small letters where that is no other's. */
const symbols = new Map([
  ...knownEvents.map((name, symbol) => /** @type {const} */ ([name.toLowerCase(), symbol])),
  ...knownEvents.map((name, symbol) => /** @type {const} */ ([name, symbol])),
]);
const longestName = knownEvents.reduce((most, name) => Math.max(most, name.length), 0);
const byCharacter = knownEvents.every((name) => /^(.|\\.)$/u.test(name));

/**
 * The longest known event at the start of some text, and its length.
 * @param {string} text
 */
function leadingEvent(text) {
  for (let length = Math.min(longestName, text.length); length > 0; length--) {
    if (!byCharacter && length < text.length && !SEPARATOR.test(text[length])) continue;
    const word = text.slice(0, length);
    const symbol = symbols.get(word);
    // Letter case is all that tells some characters apart, so only words may differ in it.
    const exact = symbol !== undefined && model.events[symbol] === word;
    const event = exact ? symbol : byCharacter ? undefined : symbols.get(word.toLowerCase());
    if (event !== undefined) return { event, length };
  }
  return undefined;
}

/**
 * Reads events that are separated by spaces, commas or arrows, and may contain those too.
 * @param {string} text
 * @returns {import("./model.js").Trace}
 */
export function parseTrace(text) {
  const unknownWord = byCharacter ? /^./su : /[,;›→]/.test(text) ? /^[^,;›→]+/ : /^\S+/;
  // Among single characters, a space or comma separates only if one follows each of them.
  const separated = !byCharacter || /^\S([\s,;›>→]+\S)*[\s,;›>→]*$/u.test(text);
  const events = [];
  for (let rest = text; rest; ) {
    const skips = separated && SEPARATOR.test(rest[0]);
    const known = leadingEvent(rest);
    const word = known || skips ? undefined : rest.match(unknownWord)?.[0];
    if (known) events.push(known.event);
    if (word) events.push(word.trim() || word);
    rest = rest.slice(known?.length ?? word?.length ?? 1);
  }
  return { title: "Your sequence", from: 0, events, skipped: [0, 0] };
}

/**
 * @param {number} from
 * @param {number | string} event
 * @returns {Move}
 */
function moveFrom(from, event) {
  const name = typeof event === "string" ? event : model.events[event];
  const move = { event: name, from, to: fallback(from, event), count: 0 };
  if (typeof event === "string" || event >= model.known) return { ...move, kind: "unknown" };
  const state = model.states[from];
  const step = state.steps.find(([symbol]) => symbol === event);
  if (step) return { ...move, to: step[1], count: step[2], kind: step[2] ? "seen" : "guessed" };
  if (state.omitted) return { ...move, to: from, kind: "omitted" };
  return { ...move, kind: "unseen" };
}

/** @param {Move} move */
export function isOdd(move) {
  return move.kind !== "seen" && move.kind !== "guessed";
}

/**
 * The moves of a trace, as far as a DFA allows it or the page can follow it.
 * @param {import("./model.js").Trace} trace
 */
export function walk(trace) {
  const moves = [];
  let state = trace.from;
  for (const event of trace.events) {
    const move = moveFrom(state, event);
    moves.push(move);
    if (model.counted ? move.kind === "omitted" : isOdd(move)) break;
    state = move.to;
  }
  return moves;
}
