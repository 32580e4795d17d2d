// The tables that the page embeds. `tables.rs` and `traces.rs` write them.

/**
 * @typedef {object} State
 * @property {string} name
 * @property {number} visits
 * @property {number} ends In a DFA, 1 if it accepts.
 * @property {[symbol: number, target: number, count: number][]} steps A guess has a count of 0.
 * @property {number} omitted How many rare steps the page leaves out.
 * @property {[source: number, symbol: number, count: number][]} entries
 * @property {[source: number, symbol: number] | null} arrival
 * @property {number[]} cases
 */

/**
 * @typedef {object} Trace
 * @property {string} title
 * @property {number} from
 * @property {(number | string)[]} events Indexes into the events, or typed words that are none.
 * @property {[before: number, after: number]} skipped
 * @property {[index: number, why: string]} [flagged]
 */

/**
 * @typedef {object} Fallbacks
 * @property {[lists: [symbol: number, target: number][][], followed: number[]]} exceptions
 * @property {(number | null)[]} by_symbol
 * @property {number[]} by_state
 */

/**
 * @typedef {object} Model
 * @property {boolean} counted Whether it has counts, which a DFA does not.
 * @property {string[]} events
 * @property {number} known How many of the events the model knows.
 * @property {Fallbacks | null} fallbacks
 * @property {number[]} groups By state, if the page has an outline.
 * @property {State[]} states
 * @property {Trace[]} traces
 */

/** @type {Model} */
export const model = JSON.parse(document.getElementById("tables")?.textContent ?? "");

/**
 * The usual way from the start to a state.
 * @param {number} state
 */
export function routeTo(state) {
  const states = [state];
  const events = [];
  for (let step = model.states[state].arrival; step; step = model.states[step[0]].arrival) {
    states.push(step[0]);
    events.push(step[1]);
  }
  return { states: states.reverse(), events: events.reverse() };
}

/**
 * Where a step leads that the model never saw.
 * @param {number} state
 * @param {number | string} event
 */
export function fallback(state, event) {
  if (!model.fallbacks) return state;
  const { exceptions, by_symbol, by_state } = model.fallbacks;
  const exception = exceptions[0][exceptions[1][state]].find(([symbol]) => symbol === event);
  return exception?.[1] ?? (typeof event === "number" ? by_symbol[event] : null) ?? by_state[state];
}

/**
 * The states that pass a test, the busiest first.
 * @param {(id: number) => boolean} test
 */
export function statesWhere(test) {
  const found = [...model.states.keys()].filter(test);
  return model.counted
    ? found.sort((a, b) => model.states[b].visits - model.states[a].visits)
    : found;
}

/**
 * The states whose names have every word of a query.
 * @param {string} query
 */
export function findStates(query) {
  const words = query.toLowerCase().split(/\s+/);
  return statesWhere((id) =>
    words.every((word) => model.states[id].name.toLowerCase().includes(word)),
  );
}
