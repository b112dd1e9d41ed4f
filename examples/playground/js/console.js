// Runs what is typed, a line at a time.

import { byId, html } from "./dom.js";
import { settlesWithin } from "./engine.js";
import { clear, discard, print, render, renderFailure, scrollToEnd, show, weigh } from "./log.js";
import { Task, currentTasks } from "./tasks.js";
import { SHOWN_BYTES, counted } from "./text.js";

/** A command that takes longer, while the engine answers others, is blocked. */
const PATIENCE_MS = 300;
/** A worker that takes longer to hear of a stop is deep in a command. */
const STOP_MS = 1500;
/** A write is answered once it is stored, so the lines of a long paste are sent this many at a time. */
const PIPELINE = 100;

const CONTROLS = `\
Tab completes a word, ↑ and ↓ recall lines, and Shift+Enter adds a line.
Ctrl+C stops a wait, a subscription or a long command.`;

/**
 * @typedef {object} Hooks
 * @property {(subject: import("./grammar.js").Subject) => void} onUse
 * @property {() => void} onChange
 * @property {() => Promise<void>} restart
 */

export class Console {
  #engine;
  #grammar;
  #hooks;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #lastNumber = 0;
  /** @type {Map<string, Task>} */
  #streams = new Map();

  /**
   * @param {import("./engine.js").Engine} engine
   * @param {import("./grammar.js").Grammar} grammar
   * @param {Hooks} hooks
   */
  constructor(engine, grammar, hooks) {
    this.#grammar = grammar;
    this.#engine = engine;
    this.#hooks = hooks;
    engine.onState = (state) => this.#showState(state);
    engine.onMessages = (messages, skipped) => {
      if (skipped > 0) print(html("i", `${counted(skipped, "message")} came too fast to be shown.`));
      for (const message of messages) print(html("div.message", render(message)));
    };
  }

  /**
   * Runs the lines of a text after all earlier ones. If any is badly quoted, none runs, and it
   * resolves to false.
   * @param {string} text
   */
  submit(text) {
    const echo = print(command(text.trim()), pendingReply());
    scrollToEnd();
    return (this.#last = this.#last.then(() => this.#runText(text, echo)));
  }

  /** Stops the command that is running, or else the newest wait or subscription. */
  interrupt() {
    const tasks = currentTasks();
    (tasks.find(({ kind }) => kind === "running") ?? tasks.at(-1))?.stop();
  }

  /**
   * @param {string} text
   * @param {HTMLElement} echo
   */
  async #runText(text, echo) {
    const stopping = new AbortController();
    const task = new Task("running", text, async () => {
      if (stopping.signal.aborted) return;
      stopping.abort();
      if (!(await settlesWithin(this.#engine.ask("echo"), STOP_MS))) await this.#hooks.restart();
    });
    try {
      const lines = await this.#engine.ask("split", text);
      discard(echo);
      await this.#runLines(lines, stopping.signal);
      return true;
    } catch (error) {
      echo.lastElementChild?.replaceChildren(renderFailure(error));
      show(echo);
      return false;
    } finally {
      task.end();
      this.#hooks.onChange();
    }
  }

  /**
   * Only a command about a key goes ahead of earlier replies, since others may change the connection.
   * @param {import("ruddle").CliLine[]} lines
   * @param {AbortSignal} signal
   */
  async #runLines(lines, signal) {
    /** @type {Promise<void>[]} */
    const sent = [];
    for (const [at, line] of lines.entries()) {
      const subject = line.intent === "run" ? this.#grammar.subjectOf(line.words) : undefined;
      if (!subject || line.times !== 1 || sent.length === PIPELINE) await Promise.all(sent.splice(0));
      if (signal.aborted) {
        print(html("i", `Stopped, with ${counted(lines.length - at, "line")} not run.`));
        return;
      }
      if (subject) this.#hooks.onUse(subject);
      sent.push(this.#runLine(line, signal));
      if (!subject || line.times !== 1) await sent.pop();
    }
    await Promise.all(sent);
  }

  /**
   * @param {import("ruddle").CliLine} line
   * @param {AbortSignal} signal
   */
  async #runLine({ text, intent, words, times }, signal) {
    if (intent === "clear") {
      // With its line gone, nothing would say what took the next element.
      for (const task of currentTasks()) if (task.kind === "waiting") task.stop();
      clear();
    } else if (intent === "help") {
      const place = pendingReply();
      const entry = print(command(text), place);
      const help = await this.#engine.ask("help", words, CONTROLS);
      place.replaceChildren(html("span.text", help.replace(/^\n|\n$/g, "")));
      weigh(entry);
    } else if (intent === "quit") {
      print(command(text), html("div.reply", html("i", "To leave, close the tab.")));
    } else {
      for (let done = 0; done < times && !signal.aborted; done++) {
        await this.#runCommand(text, words, signal, done === 0);
      }
    }
  }

  /**
   * Resolves once the command has its reply, or is seen to be blocked.
   * @param {string} text
   * @param {readonly Uint8Array[]} words
   * @param {AbortSignal} signal
   * @param {boolean} isEchoed
   */
  async #runCommand(text, words, signal, isEchoed) {
    const [engine, number] = [this.#engine, ++this.#lastNumber];
    const place = pendingReply();
    const entry = isEchoed ? print(command(text), place) : show(html("div.entry.again", place));
    const replied = engine
      .ask("run", number, words)
      .then((replies) => replies?.map(render), (error) => [renderFailure(error)])
      .then((nodes) => {
        place.replaceChildren(...(nodes ?? [html("i", "Stopped.")]));
        weigh(entry);
        return nodes !== undefined;
      });

    const cancel = () => void engine.ask("cancel", number).catch(() => {});
    signal.addEventListener("abort", cancel);
    const isAnswered = await this.#awaitOutcome(replied);
    signal.removeEventListener("abort", cancel);
    if (isAnswered) return;
    place.replaceChildren(html("i.pending", "waiting… other commands can run meanwhile"));
    const task = new Task("waiting", text, cancel);
    void replied.then((hasReply) => {
      task.end();
      // A late reply comes down to where the user is reading.
      if (hasReply) show(entry);
      this.#hooks.onChange();
    });
  }

  /**
   * False if the command is blocked, which shows in the engine's answering another connection.
   * @param {Promise<boolean>} replied
   */
  async #awaitOutcome(replied) {
    if (await settlesWithin(replied, PATIENCE_MS)) return true;
    await Promise.race([replied, this.#engine.db.ping().catch(() => {})]);
    return settlesWithin(replied, PATIENCE_MS / 3);
  }

  /** @param {import("./engine.js").State} state */
  #showState({ database, isInMulti, streams }) {
    byId("sign").textContent = `${database ? `[${database}]` : ""}${isInMulti ? "(TX)" : ""}›`;
    const names = new Set(streams.map(({ name }) => name));
    for (const [name, task] of this.#streams) {
      if (!names.delete(name) && this.#streams.delete(name)) task.end();
    }
    for (const name of names) {
      const stop = () => void this.#engine.ask("stopListening", name).catch(() => {});
      this.#streams.set(name, new Task("listening", name, stop));
    }
  }
}

function pendingReply() {
  return html("div.reply", html("i.pending", "…"));
}

/** @param {string} text */
function command(text) {
  return html("div.command", text.length > SHOWN_BYTES ? `${text.slice(0, SHOWN_BYTES)}…` : text);
}
