// The list of keys. It follows the console, and detail.js shows the chosen one.

import { Detail } from "./detail.js";
import { byId, html, inputById, reveal, set, update } from "./dom.js";
import { Search } from "./search.js";
import { asWord, duration, label } from "./text.js";
import { badgeOf } from "./types/index.js";

/** @typedef {{ key: Uint8Array, word: string, type: string, ttlMs: number }} Row */

const REFRESH_MS = 1000;
/** Unasked refreshes take at most one part in this many of the engine's time. */
const REST_FACTOR = 5;

const [list, filter] = [byId("keys"), inputById("filter")];
const collator = new Intl.Collator("en", { numeric: true });

export class KeyBrowser {
  #engine;
  #detail;
  #search = new Search("", 0);
  /** @type {Row[]} */
  #rows = [];
  /** @type {Uint8Array | undefined} The key to show. It may not exist yet. */
  #wanted;
  /** @type {Row | undefined} */
  #shown;
  #isRefreshing = false;
  #isStale = false;
  #restsUntilMs = 0;

  /** @param {import("./engine.js").Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#detail = new Detail(engine, () => this.refresh());
    filter.addEventListener("input", () => this.refresh());
    list.addEventListener("click", ({ target }) => {
      const option = /** @type {Element} */ (target).closest("li");
      if (option) this.#chooseAt([...list.children].indexOf(option));
    });
    list.addEventListener("keydown", (event) => {
      const wanted = this.#wanted && asWord(this.#wanted);
      const from = Math.max(this.#rows.findIndex(({ word }) => word === wanted), 0);
      const to = { ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: this.#rows.length - 1 };
      if (!(event.key in to)) return;
      event.preventDefault();
      this.#chooseAt(to[/** @type {keyof typeof to} */ (event.key)]);
    });
    // Deadlines run down, and other tabs write too.
    setInterval(() => {
      const isDue = !document.hidden && !this.#isRefreshing && performance.now() > this.#restsUntilMs;
      if (engine.isMonitored) byId("count").textContent = "paused for MONITOR";
      else if (isDue) this.refresh();
    }, REFRESH_MS);
  }

  /** The listed keys, as words of a command. */
  words() {
    return this.#rows.map(({ word }) => word);
  }

  /**
   * Has the next refresh show the key that a command was about.
   * @param {Uint8Array} key
   * @param {string} group The command's.
   */
  follow(key, group) {
    this.#wanted = key;
    this.#detail.noteUse(asWord(key), group);
  }

  clearFilter() {
    filter.value = "";
  }

  /** Reads everything again: now, or after the reading that is under way. */
  refresh() {
    this.#isStale = true;
    if (this.#isRefreshing) return;
    [this.#isRefreshing, this.#isStale] = [true, false];
    const startMs = performance.now();
    void this.#read()
      .catch((/** @type {Error} */ error) => (byId("count").textContent = error.message))
      .finally(() => {
        this.#isRefreshing = false;
        this.#restsUntilMs = startMs + Math.min((performance.now() - startMs) * REST_FACTOR, 10_000);
        if (this.#isStale) this.refresh();
      });
  }

  /** @param {number} index */
  #chooseAt(index) {
    this.#wanted = this.#rows[index]?.key ?? this.#wanted;
    this.refresh();
  }

  async #read() {
    const { db, state } = this.#engine;
    const database = state?.database ?? 0;
    if (this.#search.filter !== filter.value || this.#search.database !== database) {
      this.#search = new Search(filter.value, database);
    }
    await Promise.all([db.select(database), db.call("CLIENT", "NO-TOUCH", "ON")]);
    await this.#search.advance(db);
    const wanted = this.#wanted && asWord(this.#wanted);
    const total = await this.#readRows();
    const find = (/** @type {string | undefined} */ word) => this.#rows.find((r) => r.word === word);
    const row = find(wanted) ?? find(this.#shown?.word) ?? this.#rows[0];
    this.#showList(row, total);
    await this.#detail.show(row);
    this.#isStale ||= !this.#search.hasEnded;
  }

  /** Returns the number of keys in the database. */
  async #readRows() {
    const keys = this.#search.found();
    // These are listed even where there are too many keys for the search to have reached them.
    const text = this.#search.filter;
    for (const key of [this.#wanted, this.#shown?.key, text && new TextEncoder().encode(text)]) {
      if (key && label(key).includes(text)) keys.set(asWord(key), key);
    }
    /** @type {[string, ...Uint8Array[]][]} */
    const commands = [["DBSIZE"]];
    for (const key of keys.values()) commands.push(["TYPE", key], ["PTTL", key]);
    const [total, ...facts] = await this.#engine.ask("transact", commands);
    this.#rows = [...keys]
      .map(([word, key], at) => {
        return { key, word, type: String(facts[2 * at]), ttlMs: Number(facts[2 * at + 1]) };
      })
      .filter(({ type }) => type !== "none")
      .toSorted((one, other) => collator.compare(one.word, other.word));
    return Number(total);
  }

  /**
   * @param {Row | undefined} chosen
   * @param {number} total
   */
  #showList(chosen, total) {
    const options = this.#rows.map((row, index) => {
      const type = badgeOf(row.type);
      const badge = set(html("span.type", type), { "data-type": type });
      const option = html("li", badge, html("span.key", label(row.key)));
      if (row.ttlMs >= 0) option.append(html("span.ttl", duration(row.ttlMs)));
      return set(option, { role: "option", id: `k${index}`, "aria-selected": row === chosen });
    });
    const listed = options.length;
    list.hidden = listed === 0;
    update(list, options);
    const option = list.querySelector("[aria-selected=true]");
    set(list, { "aria-activedescendant": option?.id ?? "" });
    // The value below takes its room from the list.
    byId("detail").hidden = !chosen;
    if (chosen?.word !== this.#shown?.word) reveal(list, option);
    this.#shown = chosen;

    const { hasEnded, isCut } = this.#search;
    const all = total.toLocaleString("en");
    const share = !hasEnded ? `${listed} so far, of ${all}` : `${listed}${isCut ? " listed," : ""} of ${all}`;
    byId("count").textContent = listed === total ? all : share;
    byId("no-keys").hidden = listed > 0;
    const absence = hasEnded ? "No key found." : "Searching…";
    byId("no-keys").textContent =
      total > 0 ? absence : "No keys yet. Run a sample, or drop a dump.rdb on the page.";
  }
}
