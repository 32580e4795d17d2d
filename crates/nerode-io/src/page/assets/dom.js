// Building elements. Strings only ever become text nodes, so users' text stays text.

/**
 * An element of the page that must be there.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} within
 */
export function required(selector, kind, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`The page has no ${selector}`);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${value.toLocaleString("en")} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * Reads 100% only if it is, with the digits of `percent` in `words.rs`.
 * @param {number} share
 */
export function percent(share) {
  const value = 100 * share;
  if (value > 0 && value < 0.0001) return "<0.0001%";
  if (value >= 99.99 && value < 100) return ">99.99%";
  const digits = value >= 99 && value < 100 ? 2 - Math.floor(Math.log10(100 - value)) : 2;
  return `${value.toLocaleString("en", { maximumSignificantDigits: digits })}%`;
}
