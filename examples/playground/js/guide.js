// Walks through a sample, a step at a time.

import { byId, html, offer, onChoice, reveal, set } from "./dom.js";
import { SAMPLES } from "./samples.js";

const [samples, steps, next] = [byId("samples"), byId("steps"), byId("next")];
const NAMES = Object.keys(SAMPLES);

export class Guide {
  #run;
  #name = "";
  /** @type {Set<number>} The steps that have been run. */
  #done = new Set();
  /** The first that has not. */
  #current = 0;

  /** @param {(lines: string[]) => void} run */
  constructor(run) {
    this.#run = run;
    onChoice(samples, (name) => this.#open(name));
    onChoice(steps, (index) => this.#take(Number(index)));
    next.addEventListener("click", () => {
      if (this.#current < steps.childElementCount) this.#take(this.#current);
      else this.#open(this.#following());
    });
  }

  start() {
    this.#open(NAMES[0] ?? "");
  }

  #following() {
    return NAMES[(NAMES.indexOf(this.#name) + 1) % NAMES.length] ?? "";
  }

  /** @param {string} name */
  #open(name) {
    const { purpose = "", steps: all = [] } = SAMPLES[name] ?? {};
    this.#name = name;
    offer(samples, NAMES, name);
    // Where they are in one row that scrolls, a neighbour in sight shows that there are more.
    for (const offset of [1, -1, 0]) reveal(samples, samples.children[NAMES.indexOf(name) + offset]);
    byId("purpose").textContent = purpose;
    steps.replaceChildren(
      ...all.map(([note, ...lines], value) => {
        const button = html("button", html("span", note), ...lines.map((l) => html("code", l)));
        return html("li", set(button, { value }));
      }),
    );
    byId("lesson").scrollTop = 0;
    this.#done.clear();
    this.#mark();
  }

  /** @param {number} index */
  #take(index) {
    this.#run(SAMPLES[this.#name]?.steps[index]?.slice(1) ?? []);
    this.#done.add(index);
    this.#mark();
  }

  #mark() {
    let current = 0;
    while (this.#done.has(current)) current++;
    this.#current = current;
    [...steps.children].forEach((step, index) => {
      step.classList.toggle("done", this.#done.has(index));
      set(step, { "aria-current": index === current && "step" });
    });
    reveal(byId("lesson"), steps.children[current]);
    const isOver = current === steps.childElementCount;
    next.textContent = isOver ? `Next: ${this.#following()}` : `Run step ${current + 1}`;
  }
}
