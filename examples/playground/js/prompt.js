// The line that commands are typed on, with its history, hint and completions.

import { byId, html, inputById, reveal, set } from "./dom.js";

const HISTORY_KEY = "ruddle-playground-history";
const MAX_HISTORY = 200;
const MAX_REMEMBERED_LENGTH = 4096;

const [input, list, hint] = [inputById("command"), byId("completions"), byId("hint")];

export class Prompt {
  #grammar;
  #keys;
  /** @type {string[]} */
  #history = JSON.parse(localStorage.getItem(HISTORY_KEY) ?? "[]");
  /** How many lines back the history has been walked, and what was being typed before that. */
  #depth = 0;
  #draft = "";
  /** @type {import("./grammar.js").Completion[]} */
  #completions = [];
  /** The completion that the arrows have chosen, or -1. */
  #chosen = -1;

  /**
   * @param {import("./grammar.js").Grammar} grammar
   * @param {() => string[]} keys
   * @param {(lines: string[]) => void} run
   */
  constructor(grammar, keys, run) {
    this.#grammar = grammar;
    this.#keys = keys;
    byId("prompt").addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#chosen >= 0) return this.#accept(this.#chosen);
      run([input.value]);
      this.#show("");
    });
    // An input would join the lines into one command.
    input.addEventListener("paste", (event) => {
      const lines = event.clipboardData?.getData("text").trim().split(/\r\n?|\n/) ?? [];
      if (lines.length < 2) return;
      event.preventDefault();
      run(lines);
    });
    input.addEventListener("input", () => this.#assist(true));
    input.addEventListener("blur", () => this.#assist(false));
    input.addEventListener("keydown", (event) => this.#press(event) && event.preventDefault());
    list.addEventListener("mousedown", (event) => {
      // The input keeps the focus.
      event.preventDefault();
      const option = /** @type {Element} */ (event.target).closest("li");
      if (option) this.#accept([...list.children].indexOf(option));
    });
    input.disabled = false;
    this.#assist(false);
  }

  /** @param {string} line */
  remember(line) {
    this.#depth = 0;
    if (line === this.#history.at(-1) || line.length > MAX_REMEMBERED_LENGTH) return;
    this.#history = [...this.#history, line].slice(-MAX_HISTORY);
    localStorage.setItem(HISTORY_KEY, JSON.stringify(this.#history));
  }

  /**
   * Says whether it has used the key. Tab leaves the input unless there is something to complete.
   * @param {KeyboardEvent} event
   */
  #press({ key, shiftKey, isComposing }) {
    const count = this.#completions.length;
    if (isComposing) return false;
    if (key === "ArrowUp" || key === "ArrowDown") {
      const step = key === "ArrowUp" ? -1 : 1;
      if (count === 0) this.#recall(this.#depth - step);
      else this.#choose((Math.max(this.#chosen + step, -1) + count) % count);
    } else if (key === "Tab" && !shiftKey && count > 0) {
      this.#accept(Math.max(this.#chosen, 0));
    } else if (key === "Escape") {
      this.#assist(false);
    } else {
      return false;
    }
    return true;
  }

  /** @param {number} depth */
  #recall(depth) {
    if (depth < 0 || depth > this.#history.length) return;
    if (this.#depth === 0) this.#draft = input.value;
    this.#depth = depth;
    this.#show(depth === 0 ? this.#draft : (this.#history.at(-depth) ?? ""));
  }

  /** @param {number} index */
  #accept(index) {
    const start = input.value.length - (this.#words().at(-1)?.length ?? 0);
    this.#show(`${input.value.slice(0, start)}${this.#completions[index]?.word} `);
    this.#assist(true);
  }

  /** @param {string} line */
  #show(line) {
    input.value = line;
    this.#assist(false);
  }

  /** The words as they are typed. The last may be unfinished, or empty. */
  #words() {
    const words = input.value.match(/"(?:\\.?|[^"\\])*"?|'[^']*'?|\S+/g) ?? [];
    return input.value.endsWith(words.at(-1) ?? " ") ? [...words] : [...words, ""];
  }

  /** @param {boolean} completes */
  #assist(completes) {
    const words = this.#words();
    const command = this.#grammar.describe(words);
    if (command) {
      const { name, summary, syntax, current } = command;
      const parts = syntax.flatMap((part, at) => [" ", at === current ? html("mark", part) : part]);
      hint.replaceChildren(html("code", html("b", name), ...parts), summary);
    } else {
      hint.replaceChildren("Tab completes, ↑ and ↓ recall, and HELP lists the commands.");
    }

    // Before the first letter of a word, only a parameter that must come next is worth a list.
    const hasClue = words.at(-1) !== "" || (command?.current ?? -1) >= 0;
    const isWanted = completes && hasClue && input.selectionStart === input.value.length;
    this.#completions = isWanted ? this.#grammar.complete(words, this.#keys()) : [];
    list.replaceChildren(
      ...this.#completions.map(({ word, note }, index) =>
        set(html("li", html("b", word), html("span", note)), { role: "option", id: `c${index}` }),
      ),
    );
    list.hidden = this.#completions.length === 0;
    set(input, { "aria-expanded": !list.hidden });
    this.#choose(-1);
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = index;
    [...list.children].forEach((option, at) => set(option, { "aria-selected": at === index }));
    set(input, { "aria-activedescendant": list.children[index]?.id ?? "" });
    reveal(list, list.children[index]);
  }
}
