// Finds the keys that a filter means, a stretch of the keyspace at a time.

import { asWord, label } from "./text.js";

export const MAX_KEYS = 300;
/** One stretch looks at about this many times `SCAN_COUNT` keys. */
const SCANS_PER_STRETCH = 10;
const SCAN_COUNT = 5000;

export class Search {
  /** @type {Map<string, Uint8Array>} What the last whole pass found, by word. */
  #settled = new Map();
  /** @type {Map<string, Uint8Array>} What this pass has found so far. */
  #fresh = new Map();
  #patterns;
  #pattern = 0;
  #cursor = "0";
  /** Until a pass has ended, a key that is not found may still be there. */
  hasEnded = false;
  /** More keys match than are listed. */
  isCut = false;

  /**
   * @param {string} filter Part of a name, or a pattern. One such as `cart[1]` may be either.
   * @param {number} database
   */
  constructor(filter, database) {
    this.filter = filter;
    this.database = database;
    const part = `*${filter.replace(/[*?[\]\\]/g, "\\$&")}*`;
    this.#patterns = /[*?[]/.test(filter) ? [part, filter] : [part];
  }

  /** @param {import("./engine.js").Client} db */
  async advance(db) {
    for (let scans = 0; scans < SCANS_PER_STRETCH; scans++) {
      const match = this.#patterns[this.#pattern] ?? "*";
      const count = this.filter ? SCAN_COUNT : MAX_KEYS + 1;
      const [next, found] = await db.scan(this.#cursor, { match, count });
      for (const key of found.slice(0, MAX_KEYS + 1)) this.#fresh.set(asWord(key), key);
      this.#cursor = label(next);
      if (this.#cursor === "0") this.#pattern++;
      if (this.#pattern < this.#patterns.length && this.#fresh.size <= MAX_KEYS) continue;
      [this.hasEnded, this.isCut] = [true, this.#fresh.size > MAX_KEYS];
      [this.#settled, this.#fresh, this.#pattern, this.#cursor] = [this.#fresh, new Map(), 0, "0"];
      return;
    }
  }

  /** By word. Some may have gone since. */
  found() {
    return new Map([...new Map([...this.#settled, ...this.#fresh])].slice(0, MAX_KEYS));
  }
}
