// Runs lines, and keeps the log of them and of their replies.

import { byId, html } from "./dom.js";
import { render } from "./replies.js";
import { asWord, label, split } from "./text.js";

const MAX_LOG_ENTRIES = 500;
/** A command that takes longer is shown as waiting, and the next line goes ahead. */
const PATIENCE_MS = 300;

const log = byId("log");
// A long hint, or a phone's keyboard, must not hide the last reply.
new ResizeObserver(() => (log.scrollTop = log.scrollHeight)).observe(log);

/** @param {(Node | string)[]} children */
export function print(...children) {
  const entry = html("div.entry", ...children);
  log.append(entry);
  if (log.childElementCount > MAX_LOG_ENTRIES) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
  return entry;
}

export class Console {
  /** The number of the database that SELECT has chosen. */
  selected = 0;
  #db;
  #grammar;
  #onReply;
  #isInMulti = false;
  /** @type {Record<"subscribe" | "psubscribe", Map<string, import("ruddle").Subscription>>} */
  #subscriptions = { subscribe: new Map(), psubscribe: new Map() };

  /**
   * @param {import("ruddle").SharedDatabase} db
   * @param {import("./grammar.js").Grammar} grammar
   * @param {() => void} onReply
   */
  constructor(db, grammar, onReply) {
    this.#db = db.bytes;
    this.#grammar = grammar;
    this.#onReply = onReply;
  }

  /**
   * Resolves once the line has its reply, or is seen to be blocked.
   * @param {string} line
   */
  async run(line) {
    const place = html("div.reply");
    print(html("div.command", line), place);
    const show = (/** @type {unknown} */ reply) => {
      place.replaceChildren(reply instanceof Node ? reply : render(reply));
      log.scrollTop = log.scrollHeight;
    };
    const replied = this.#perform(line).then(show, show).then(this.#onReply);
    await Promise.race([replied, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    if (!place.hasChildNodes()) show(html("i.waiting", "waiting… other commands can run meanwhile"));
  }

  /** @param {string} line */
  async #perform(line) {
    const [first = new Uint8Array(), ...args] = split(line);
    const name = label(first).toLowerCase();
    switch (name) {
      case "clear":
        return log.replaceChildren();
      case "help":
        return this.#help(args.map(label));
      case "subscribe":
      case "psubscribe":
        return this.#subscribe(name, args);
      case "unsubscribe":
        return this.#unsubscribe("subscribe", args);
      case "punsubscribe":
        return this.#unsubscribe("psubscribe", args);
      case "monitor":
      case "ssubscribe":
        throw new Error(`This console cannot show what ${name.toUpperCase()} sends.`);
      default:
        return this.#call(label(first), args);
    }
  }

  /**
   * @param {string} command
   * @param {Uint8Array[]} args
   */
  async #call(command, args) {
    const name = command.toLowerCase();
    try {
      const reply = await this.#db.call(command, ...args);
      if (name === "select") this.selected = Number(args.map(label));
      if (name === "reset") this.selected = 0;
      if (name === "multi") this.#isInMulti = true;
      return reply;
    } finally {
      if (["exec", "discard", "reset"].includes(name)) this.#isInMulti = false;
      byId("sign").textContent = `${this.selected || ""}${this.#isInMulti ? "(TX)" : ""}›`;
    }
  }

  /** @param {string[]} words */
  #help(words) {
    if (words.length === 0) {
      const groups = [...this.#grammar.groups()].map(([group, names]) => [group, names.join(" ")]);
      return { ...Object.fromEntries(groups), console: "CLEAR, HELP, HELP command" };
    }
    const command = this.#grammar.describe(words);
    if (!command) throw new Error(`There is no command ${words[0]}.`);
    return `${[command.name, ...command.syntax].join(" ")}\n${command.summary}`;
  }

  /**
   * @param {"subscribe" | "psubscribe"} method
   * @param {Uint8Array[]} channels
   */
  async #subscribe(method, channels) {
    if (channels.length === 0) throw new Error("Name a channel to listen to.");
    const subscriptions = this.#subscriptions[method];
    for (const channel of channels) {
      if (subscriptions.has(asWord(channel))) continue;
      const subscription = await this.#db[method](channel, (message, source) => {
        print(html("div.message", html("b", label(source)), " ", render(message)));
      });
      subscriptions.set(asWord(channel), subscription);
    }
    return `Listening to ${[...subscriptions.keys()].join(", ")}`;
  }

  /**
   * @param {"subscribe" | "psubscribe"} method
   * @param {Uint8Array[]} channels
   */
  #unsubscribe(method, channels) {
    const subscriptions = this.#subscriptions[method];
    for (const name of channels.length > 0 ? channels.map(asWord) : subscriptions.keys()) {
      subscriptions.get(name)?.unsubscribe();
      subscriptions.delete(name);
    }
    return "OK";
  }
}
