// The list of keys, and the value of the chosen one.

import { byId, html, inputById, offer, onChoice, reveal, set, update } from "./dom.js";
import { asWord, counted, duration, label } from "./text.js";
import { inspect } from "./values.js";

/** @typedef {{ key: Uint8Array, word: string, type: string, ttlMs: number }} Row */

const MAX_KEYS = 300;
/** A refresh looks at about this many times `SCAN_COUNT` keys, so that it stays quick. */
const MAX_SCANS = 50;
const SCAN_COUNT = 1000;
const REFRESH_MS = 1000;

const [list, filter, views] = [byId("keys"), inputById("filter"), byId("views")];
const collator = new Intl.Collator("en", { numeric: true });

export class KeyBrowser {
  #db;
  #selected;
  /** @type {Row[]} */
  #rows = [];
  /** The key to show, as a word of a command. It may not exist yet. */
  #wanted = "";
  /** @type {Row | undefined} */
  #shown;
  #view = "";
  #isRefreshing = false;
  #isStale = false;

  /**
   * @param {import("ruddle").SharedDatabase} db A connection that nobody else uses.
   * @param {() => number} selected The number of the database to show.
   */
  constructor(db, selected) {
    this.#db = db.bytes;
    this.#selected = selected;
    filter.addEventListener("input", () => this.refresh());
    list.addEventListener("click", ({ target }) => {
      const option = /** @type {Element} */ (target).closest("li");
      if (option) this.#chooseAt([...list.children].indexOf(option));
    });
    list.addEventListener("keydown", (event) => {
      const at = this.#rows.findIndex(({ word }) => word === this.#wanted);
      const from = Math.max(at, 0);
      const to = { ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: this.#rows.length - 1 };
      if (!(event.key in to)) return;
      event.preventDefault();
      this.#chooseAt(to[/** @type {keyof typeof to} */ (event.key)]);
    });
    onChoice(views, (view) => {
      this.#view = view;
      this.refresh();
    });
    // Deadlines run down, and other tabs write too.
    setInterval(() => document.hidden || this.refresh(), REFRESH_MS);
    this.refresh();
  }

  /** The listed keys, as words of a command. */
  words() {
    return this.#rows.map(({ word }) => word);
  }

  /** @param {string} word */
  choose(word) {
    if (word !== this.#wanted) this.#view = "";
    this.#wanted = word;
    this.refresh();
  }

  /** Reads everything again: now, or after the reading that is under way. */
  refresh() {
    this.#isStale = true;
    if (this.#isRefreshing) return;
    this.#isRefreshing = true;
    this.#isStale = false;
    void this.#read()
      .catch((/** @type {Error} */ error) => (byId("count").textContent = error.message))
      .finally(() => {
        this.#isRefreshing = false;
        if (this.#isStale) this.refresh();
      });
  }

  /** @param {number} index */
  #chooseAt(index) {
    const row = this.#rows[index];
    if (row) this.choose(row.word);
  }

  async #read() {
    const db = this.#db;
    await Promise.all([db.select(this.#selected()), db.call("CLIENT", "NO-TOUCH", "ON")]);
    const [total, { keys, isComplete }] = await Promise.all([db.dbsize(), this.#scan()]);
    const queued = db.multi();
    for (const key of keys) queued.type(key).pttl(key);
    const facts = /** @type {unknown[]} */ (await queued.exec());
    this.#rows = keys
      .map((key, at) => {
        const [type, ttlMs] = [String(facts[2 * at]), Number(facts[2 * at + 1])];
        return { key, word: asWord(key), type, ttlMs };
      })
      .filter(({ type }) => type !== "none")
      .toSorted((one, other) => collator.compare(one.word, other.word));

    const find = (/** @type {string | undefined} */ word) => this.#rows.find((r) => r.word === word);
    const row = find(this.#wanted) ?? find(this.#shown?.word) ?? this.#rows[0];
    const value = row && (await inspect(db, row.key, row.type));
    this.#showList(row, total, isComplete);
    byId("detail").hidden = !row;
    if (row && value) this.#showValue(row, value);
  }

  async #scan() {
    const match = /[*?[]/.test(filter.value) ? filter.value : `*${filter.value}*`;
    const keys = [];
    let cursor = "0";
    for (let scans = 0; scans < MAX_SCANS && keys.length <= MAX_KEYS; scans++) {
      const [next, found] = await this.#db.scan(cursor, { match, count: SCAN_COUNT });
      keys.push(...found);
      cursor = label(next);
      if (cursor === "0") break;
    }
    return { keys: keys.slice(0, MAX_KEYS), isComplete: cursor === "0" && keys.length <= MAX_KEYS };
  }

  /**
   * @param {Row | undefined} chosen
   * @param {number} total
   * @param {boolean} isComplete
   */
  #showList(chosen, total, isComplete) {
    const rows = this.#rows;
    const options = rows.map((row, index) => {
      const type = row.type === "MBbloom--" ? "bloom" : row.type;
      const option = html("li", html(`span.type.${type}`, type), html("span.key", label(row.key)));
      if (row.ttlMs >= 0) option.append(html("span.ttl", duration(row.ttlMs)));
      return set(option, { role: "option", id: `k${index}`, "aria-selected": row === chosen });
    });
    update(list, options);
    const option = list.querySelector("[aria-selected=true]");
    set(list, { "aria-activedescendant": option?.id ?? "" });
    if (chosen?.word !== this.#shown?.word) reveal(list, option);
    this.#shown = chosen;

    const [all, listed] = [total.toLocaleString("en"), rows.length];
    const share = isComplete ? `${listed} of ${all}` : `${listed} listed, of ${all}`;
    byId("count").textContent = listed === total ? all : share;
    list.hidden = listed === 0;
    byId("no-keys").hidden = listed > 0;
    byId("no-keys").textContent =
      total > 0 ? "No key found." : "No keys yet. Run a sample, or drop a dump.rdb on the page.";
  }

  /**
   * @param {Row} row
   * @param {import("./values.js").Value} value
   */
  #showValue({ key, ttlMs }, { size, unit, shown = size, drawings }) {
    const names = Object.keys(drawings);
    const view = names.includes(this.#view) ? this.#view : (names[0] ?? "");
    const facts = [
      counted(size, ...unit) + (shown < size ? `, ${shown.toLocaleString("en")} shown` : ""),
      ttlMs < 0 ? "no expiry" : `expires in ${duration(ttlMs)}`,
    ];
    update(byId("name"), [new Text(label(key))]);
    byId("facts").textContent = facts.join(" · ");
    offer(views, names.length > 1 ? names : [], view);
    update(byId("value"), [drawings[view]?.() ?? new Text()]);
  }
}
