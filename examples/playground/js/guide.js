// Walks through a sample, a step at a time.

import { byId, html, offer, onChoice, reveal, set } from "./dom.js";
import { SAMPLES } from "./samples.js";

const [samples, steps, next] = [byId("samples"), byId("steps"), byId("next")];
const NAMES = Object.keys(SAMPLES);

export class Guide {
  #run;
  #name = "";
  /** How many steps have been run. */
  #done = 0;

  /** @param {(lines: string[], key: string | undefined) => void} run */
  constructor(run) {
    this.#run = run;
    onChoice(samples, (name) => this.#open(name));
    onChoice(steps, (index) => this.#take(Number(index)));
    next.addEventListener("click", () => {
      if (this.#done < steps.childElementCount) this.#take(this.#done);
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
    byId("purpose").textContent = purpose;
    steps.replaceChildren(
      ...all.map(([note, ...lines], value) => {
        const button = html("button", html("span", note), ...lines.map((l) => html("code", l)));
        return html("li", set(button, { value }));
      }),
    );
    this.#mark(0);
  }

  /** @param {number} index */
  #take(index) {
    const sample = SAMPLES[this.#name];
    this.#run(sample?.steps[index]?.slice(1) ?? [], sample?.key);
    this.#mark(index + 1);
  }

  /** @param {number} done */
  #mark(done) {
    this.#done = done;
    [...steps.children].forEach((step, index) => {
      step.classList.toggle("done", index < done);
      set(step, { "aria-current": index === done && "step" });
    });
    reveal(steps, steps.children[done]);
    const isOver = done === steps.childElementCount;
    next.textContent = isOver ? `Next: ${this.#following()}` : `Run step ${done + 1}`;
  }
}
