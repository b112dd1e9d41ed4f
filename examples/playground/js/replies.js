// A reply as the console shows it.

import { html } from "./dom.js";
import { SHOWN_BYTES, counted, label, quote } from "./text.js";

/** A reply's elements beyond these are only counted. */
const MAX_ELEMENTS = 2000;

/**
 * @param {unknown} reply
 * @returns {HTMLElement}
 */
export function render(reply, budget = { left: MAX_ELEMENTS }) {
  budget.left--;
  if (reply instanceof Uint8Array) {
    const rest = reply.length - SHOWN_BYTES;
    if (rest <= 0) return html("span.string", quote(reply));
    return html("span.string", label(reply), html("i", ` and ${counted(rest, "more byte")}`));
  }
  if (reply instanceof Error) return html("span.error", reply.message);
  if (typeof reply === "string") return html("span.plain", reply);
  if (reply === null) return html("i", "(nil)");
  if (typeof reply !== "object") return html("span.number", String(reply));

  const isArray = Array.isArray(reply);
  const entries = isArray ? reply.entries() : Object.entries(reply);
  const length = isArray ? reply.length : Object.keys(reply).length;
  if (length === 0) return html("i", "(empty)");
  const rows = html("div.rows");
  let shown = 0;
  for (const [name, value] of entries) {
    if (budget.left <= 0) break;
    rows.append(html("i", isArray ? `${++shown})` : `${name}:`), renderRow(value, budget));
    if (!isArray) shown++;
  }
  if (shown < length) rows.append(html("i", "…"), html("i", `${length - shown} more`));
  return rows;
}

/**
 * A few values together, such as a member and its score, read best on one line.
 * @param {unknown} value
 * @param {{ left: number }} budget
 */
function renderRow(value, budget) {
  const isTuple = Array.isArray(value) && value.length > 0 && value.length <= 4;
  if (!isTuple || !value.every((item) => item instanceof Uint8Array || Object(item) !== item)) {
    return render(value, budget);
  }
  return html("span.tuple", ...value.flatMap((item) => [" ", render(item, budget)]).slice(1));
}
