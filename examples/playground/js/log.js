// What the console has printed. Its style keeps the end in sight, so printing never measures it.

import { byId, html, set } from "./dom.js";

/** The oldest entries go once there are more than this many, or their text is longer than this. */
const MAX_ENTRIES = 500;
const MAX_LENGTH = 300_000;

const [screen, log] = [byId("screen"), byId("log")];
/** @type {Map<Element, number>} The length of each entry's text, in the log's order. */
const lengths = new Map();
let total = 0;

/**
 * Puts an entry at the end, which may have been printed before.
 * @param {HTMLElement} entry
 */
export function show(entry) {
  forget(entry);
  lengths.set(entry, 0);
  if (log.lastChild !== entry) log.append(entry);
  weigh(entry);
  return entry;
}

/**
 * Makes room for an entry that has grown.
 * @param {Element} entry
 */
export function weigh(entry) {
  const [before, { length }] = [lengths.get(entry), entry.textContent ?? ""];
  if (before === undefined) return;
  lengths.set(entry, length);
  total += length - before;
  for (const [oldest] of lengths) {
    if (oldest === entry || (lengths.size <= MAX_ENTRIES && total <= MAX_LENGTH)) break;
    discard(oldest);
  }
}

/** @param {Element} entry */
function forget(entry) {
  total -= lengths.get(entry) ?? 0;
  lengths.delete(entry);
}

/** @param {Element} entry */
export function discard(entry) {
  forget(entry);
  entry.remove();
}

/** @param {(Node | string)[]} children */
export function print(...children) {
  return show(html("div.entry", ...children));
}

export function clear() {
  for (const [entry] of lengths) discard(entry);
}

export function scrollToEnd() {
  screen.scrollTop = 0;
}

/** @param {import("./engine.js").Shown} printout */
export function render({ parts, isCut }) {
  const nodes = parts.map(([role, text, gloss]) => {
    if (role === "frame") return text;
    const span = html(`span.${role}`, text);
    return gloss ? set(span, { "data-gloss": gloss }) : span;
  });
  const rest = isCut ? [html("i.cut", "… The console shows only the first 64 KB of a reply.")] : [];
  return html("div.printout", ...nodes, ...rest);
}

/** @param {unknown} error */
export function renderFailure(error) {
  return html("span.error", /** @type {Error} */ (error).message);
}
