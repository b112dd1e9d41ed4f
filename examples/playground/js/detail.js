// The value of the chosen key.

import { byId, html, offer, onChoice, update } from "./dom.js";
import { counted, duration, label } from "./text.js";
import { inspect } from "./types/index.js";

const [views, place] = [byId("views"), byId("value")];

/** @type {Record<string, string>} The view that a command of some group calls for. */
const VIEW_OF_GROUP = { geo: "Map", bitmap: "Bits" };
const MAX_REMEMBERED_VIEWS = 1000;

export class Detail {
  #engine;
  /** @type {Map<string, string>} The view that was last asked for, by the key's word. */
  #views = new Map();
  #word = "";
  /** @type {string[]} The values of the buttons that have been pressed in the drawing, in order. */
  #picks = [];

  /**
   * @param {import("./engine.js").Engine} engine
   * @param {() => void} refresh
   */
  constructor(engine, refresh) {
    this.#engine = engine;
    onChoice(views, (view) => {
      this.#prefer(this.#word, view);
      refresh();
    });
    onChoice(place, (pick) => {
      this.#picks.push(pick);
      refresh();
    });
  }

  /**
   * Places and times in microseconds can have the very same scores. A command tells which they are.
   * @param {string} word
   * @param {string} group
   */
  noteUse(word, group) {
    const view = VIEW_OF_GROUP[group];
    if (view && !this.#views.has(word)) this.#prefer(word, view);
  }

  /** @param {import("./keys.js").Row | undefined} row */
  async show(row) {
    if (!row) return;
    const { key, word, type, ttlMs } = row;
    const isNew = word !== this.#word;
    if (isNew) [this.#word, this.#picks] = [word, []];
    const value = await inspect(type, { engine: this.#engine, db: this.#engine.db, key, picks: this.#picks })
      // It may have changed since it was listed.
      .catch((/** @type {Error} */ error) => error);

    const drawings = value instanceof Error ? { Error: () => html("i", value.message) } : value.drawings;
    const names = Object.keys(drawings);
    const view = names.find((name) => name === this.#views.get(word)) ?? names[0] ?? "";
    const facts = value instanceof Error ? [] : factsOf(value);
    const expiry = ttlMs < 0 ? "no expiry" : `expires in ${duration(ttlMs)}`;
    update(byId("name"), [new Text(label(key))]);
    update(byId("facts"), [new Text([...facts, expiry].join(" · "))]);
    offer(views, names.length > 1 ? names : [], view);
    update(place, [drawings[view]?.() ?? new Text()]);
    if (isNew) place.scrollTo(0, 0);
  }

  /**
   * @param {string} word
   * @param {string} view
   */
  #prefer(word, view) {
    if (this.#views.size >= MAX_REMEMBERED_VIEWS) this.#views.clear();
    this.#views.set(word, view);
  }
}

/** @param {import("./types/index.js").Value} value */
function factsOf({ size, unit, shown = size, facts = [] }) {
  return [counted(size, ...unit) + (shown < size ? `, ${shown.toLocaleString("en")} shown` : ""), ...facts];
}
