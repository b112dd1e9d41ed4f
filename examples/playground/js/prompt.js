// Where commands are typed or pasted, with a hint and completions. Nothing runs before Enter.

import { byId, html, reveal, set } from "./dom.js";
import { pastLines, remember } from "./history.js";

/** A longer text gets no hint, which would be worked out again at each key. */
const MAX_ASSISTED_LENGTH = 10_000;

const input = /** @type {HTMLTextAreaElement} */ (byId("command"));
const [list, hint] = [byId("completions"), byId("hint")];

export class Prompt {
  #grammar;
  #terminal;
  #keys;
  /** @type {string[]} The history as it was when the walk through it began. */
  #history = [];
  /** How many lines back the history has been walked, and what was being typed before that. */
  #depth = 0;
  #draft = "";
  /** @type {import("./grammar.js").Completion[]} */
  #completions = [];
  /** The completion that the arrows have chosen, or -1. */
  #chosen = -1;

  /**
   * @param {import("./grammar.js").Grammar} grammar
   * @param {import("./console.js").Console} terminal
   * @param {() => string[]} keys
   */
  constructor(grammar, terminal, keys) {
    this.#grammar = grammar;
    this.#terminal = terminal;
    this.#keys = keys;
    byId("prompt").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#submit();
    });
    // A press on the button must not take a phone's keyboard away.
    byId("send").addEventListener("mousedown", (event) => event.preventDefault());
    input.addEventListener("input", (event) => {
      this.#assist(/** @type {InputEvent} */ (event).inputType !== "insertFromPaste");
    });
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

  focus() {
    input.focus({ preventScroll: true });
  }

  async #submit() {
    const text = input.value;
    this.#depth = 0;
    this.#show("");
    if (/^[ \t\r\n]*$/.test(text)) return;
    remember(text);
    // A text that could not be split comes back, to be mended.
    if (!(await this.#terminal.submit(text)) && input.value === "") this.#show(text);
  }

  /**
   * Says whether it has used the key. Tab leaves the input unless there is something to complete.
   * @param {KeyboardEvent} event
   */
  #press({ key, shiftKey, ctrlKey, isComposing }) {
    const count = this.#completions.length;
    if (isComposing) return false;
    const { value, selectionStart, selectionEnd } = input;
    if (key === "Enter" && !shiftKey) {
      if (this.#chosen >= 0) this.#accept(this.#chosen);
      else void this.#submit();
    } else if (key === "c" && ctrlKey && selectionStart === selectionEnd) {
      if (value === "") this.#terminal.interrupt();
      else this.#show("");
    } else if ((key === "ArrowUp" || key === "ArrowDown") && !shiftKey) {
      const step = key === "ArrowUp" ? -1 : 1;
      const beyond = step < 0 ? value.slice(0, selectionStart) : value.slice(selectionEnd);
      if (count === 0 && beyond.includes("\n")) return false;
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
    if (this.#depth === 0) [this.#draft, this.#history] = [input.value, pastLines()];
    if (depth < 0 || depth > this.#history.length) return;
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

  /** The words of the last line, as they are typed. The last may be unfinished, or empty. */
  #words() {
    if (input.value.length > MAX_ASSISTED_LENGTH) return [""];
    const all = input.value.match(/\n|(?:[^ \t\n"']|"(?:\\[^]?|[^"\\])*"?|'(?:\\'|[^'])*'?)+/g) ?? [];
    const words = all.slice(all.findLastIndex((word) => word === "\n") + 1);
    return input.value.endsWith(words.at(-1) ?? "\0") ? words : [...words, ""];
  }

  /** @param {boolean} completes */
  #assist(completes) {
    const words = this.#words();
    const command = this.#grammar.describe(words);
    this.#fit();
    if (command) {
      const { name, summary, syntax, current } = command;
      const parts = syntax.flatMap((part, at) => [" ", at === current ? html("mark", part) : part]);
      hint.replaceChildren(html("code", html("b", name), ...parts), summary);
    } else if (input.value.includes("\n")) {
      hint.replaceChildren("Enter runs all of these lines, and Shift+Enter adds one.");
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

  /** The input grows with its text, up to the height that its style allows. */
  #fit() {
    input.style.height = "";
    if (input.value !== "") input.style.height = `${input.scrollHeight}px`;
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = index;
    [...list.children].forEach((option, at) => set(option, { "aria-selected": at === index }));
    set(input, { "aria-activedescendant": list.children[index]?.id ?? "" });
    reveal(list, list.children[index]);
  }
}
