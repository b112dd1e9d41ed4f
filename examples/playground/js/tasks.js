// What is still going on, above the prompt: a slow command, a blocked one, or a subscription.

import { byId, html, set } from "./dom.js";
import { duration } from "./text.js";

/** A task that ends sooner is never shown. */
const QUIET_MS = 300;
const MAX_LABEL_LENGTH = 200;

const list = byId("tasks");
/** @type {Set<Task>} */
const tasks = new Set();

export class Task {
  #item;
  #timer;

  /**
   * @param {"running" | "waiting" | "listening"} kind
   * @param {string} text
   * @param {() => void} stop
   */
  constructor(kind, text, stop) {
    this.kind = kind;
    this.stop = stop;
    const [shown, clock] = [text.slice(0, MAX_LABEL_LENGTH), html("i", kind)];
    const button = set(html("button", "Stop"), { type: "button", "aria-label": `Stop ${shown}` });
    button.addEventListener("click", stop);
    this.#item = html(`li.${kind}`, html("code", shown), clock, button);
    const startMs = performance.now();
    const tick = () => {
      if (!this.#item.isConnected) list.append(this.#item);
      if (kind === "listening") return;
      clock.textContent = `${kind} ${duration(performance.now() - startMs)}`;
      this.#timer = setTimeout(tick, 1000);
    };
    this.#timer = setTimeout(tick, kind === "running" ? QUIET_MS : 0);
    tasks.add(this);
  }

  end() {
    clearTimeout(this.#timer);
    this.#item.remove();
    tasks.delete(this);
  }
}

/** From the oldest. */
export function currentTasks() {
  return [...tasks];
}
