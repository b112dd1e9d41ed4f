// The lines that have been typed, in any tab.

const KEY = "ruddle-playground-history";
const MAX_LINES = 200;
const MAX_LINE_LENGTH = 4096;

/** @type {string[]} This tab's, for as long as the browser will not store them. */
let unstored = [];

/** From the oldest. Another tab may have added to them at any moment. */
export function pastLines() {
  try {
    const stored = /** @type {unknown[]} */ (JSON.parse(localStorage.getItem(KEY) ?? "[]"));
    return [...stored.filter((line) => typeof line === "string"), ...unstored];
  } catch {
    return unstored;
  }
}

/** @param {string} line */
export function remember(line) {
  const lines = pastLines();
  if (line === lines.at(-1) || line.length > MAX_LINE_LENGTH) return;
  try {
    localStorage.setItem(KEY, JSON.stringify([...lines, line].slice(-MAX_LINES)));
    unstored = [];
  } catch {
    unstored = [...unstored, line].slice(-MAX_LINES);
  }
}
