// The console's connection. It speaks RESP2, as redis-cli does, but goes on while it listens.

import { asText, asWord, label } from "../text.js";

/**
 * @typedef {import("ruddle").Printout} Printout
 *
 * @typedef {object} Shown A printout, ready for the page.
 * @property {[role: string, text: string, gloss?: string | undefined][]} parts
 * @property {boolean} isCut
 *
 * @typedef {object} State
 * @property {number} database
 * @property {string} protocol
 * @property {boolean} isInMulti
 * @property {{ name: string, words: Uint8Array[] }[]} streams Its subscriptions, and MONITOR.
 *
 * @typedef {{ state: State } | { messages: Shown[], skipped: number }} News
 */

/** Messages are handed over this often, and only the last of a flood. */
const BATCH_MS = 50;
const MAX_BATCH = 500;
const MAX_GLOSSED_LENGTH = 2000;

const encoder = new TextEncoder();

export class Connection {
  #cli;
  #tell;
  #database = 0;
  #protocol = "2";
  #isInMulti = false;
  /** @type {Map<string, { words: Uint8Array[], subscription: import("ruddle").Subscription }>} */
  #streams = new Map();
  /** @type {Map<number, AbortController>} */
  #running = new Map();
  /** @type {Printout[]} */
  #messages = [];
  #skipped = 0;

  /**
   * @param {import("ruddle").Cli} cli
   * @param {(news: News) => void} tell
   */
  constructor(cli, tell) {
    this.#cli = cli;
    this.#tell = tell;
  }

  /** @param {Omit<State, "isInMulti">} [state] By default, that of a new connection. */
  async restore({ database, protocol, streams } = { database: 0, protocol: "2", streams: [] }) {
    [this.#database, this.#protocol, this.#isInMulti] = [database, protocol, false];
    await Promise.all([this.#cli.run(["HELLO", protocol]), this.#cli.run(["SELECT", database])]);
    for (const { words } of streams) await this.#listen(words);
    this.#report();
  }

  /**
   * Gives undefined if it is cancelled.
   * @param {number} number
   * @param {readonly (Uint8Array | string)[]} given
   * @returns {Promise<Shown[] | undefined>}
   */
  async run(number, given) {
    const words = given.map((word) => (typeof word === "string" ? encoder.encode(word) : word));
    const controller = new AbortController();
    this.#running.set(number, controller);
    try {
      return (await this.#perform(words, controller.signal)).map((reply) => this.#prepare(reply));
    } catch (error) {
      const { name, message } = /** @type {Error} */ (error);
      if (name === "AbortError") return undefined;
      if (name === "ReplyError") return this.#print(`-${message}\r\n`).map((r) => this.#prepare(r));
      // CLIENT KILL leaves a new connection, which has the package's defaults.
      if (name === "ClosedError" && !this.#isInMulti) await this.restore({ ...this.#state(), streams: [] });
      throw error;
    } finally {
      this.#running.delete(number);
      this.#handOver();
      this.#report();
    }
  }

  /** @param {number} number */
  cancel(number) {
    this.#running.get(number)?.abort();
  }

  /** @param {string} name */
  stopListening(name) {
    this.#streams.get(name)?.subscription.unsubscribe();
    this.#streams.delete(name);
    this.#report();
  }

  /**
   * @param {Uint8Array[]} words
   * @param {AbortSignal} signal
   */
  async #perform(words, signal) {
    const [name = "", first = ""] = words.slice(0, 2).map((word) => label(word).toLowerCase());
    const [, family, ends] = /^([ps]?)(un)?subscribe$/.exec(name) ?? [];
    if (!this.#isInMulti) {
      if (name === "monitor" && !first) return this.#listen(words).then(() => this.#print("+OK\r\n"));
      if (ends) return this.#unsubscribe(`${family}subscribe`, name, words.slice(1));
      if (family !== undefined && first) return this.#subscribe(name, words.slice(1));
    } else if (family !== undefined || name === "hello") {
      throw new Error(`This console takes ${name.toUpperCase()} only outside a transaction.`);
    }
    const reply = await this.#cli.run(words, { signal });
    if (name === "exec" || name === "discard") this.#isInMulti = false;
    if (reply.isError) return [reply];
    if (name === "multi") this.#isInMulti = true;
    if (name === "select") this.#database = Number(first);
    if (name === "hello" && first) this.#protocol = first;
    if (name === "reset") {
      for (const stream of this.#streams.keys()) this.stopListening(stream);
      await this.restore();
    }
    return [reply];
  }

  /**
   * @param {string} command
   * @param {Uint8Array[]} channels
   */
  async #subscribe(command, channels) {
    const confirmations = [];
    for (const channel of channels) {
      await this.#listen([encoder.encode(command), channel]);
      confirmations.push(...this.#confirm(command, channel));
    }
    return confirmations;
  }

  /**
   * @param {string} begun The command that this one undoes.
   * @param {string} command
   * @param {Uint8Array[]} channels
   */
  #unsubscribe(begun, command, channels) {
    const streams = [...this.#streams].filter(([name]) => name.startsWith(`${begun.toUpperCase()} `));
    const meant = channels.length > 0 ? channels : streams.flatMap(([, { words }]) => words.slice(1));
    if (meant.length === 0) return this.#confirm(command, undefined);
    return meant.flatMap((channel) => {
      this.stopListening(nameOf([encoder.encode(begun), channel]));
      return this.#confirm(command, channel);
    });
  }

  /**
   * What one connection with all of these subscriptions would be told. Here each has its own.
   * @param {string} command
   * @param {Uint8Array | undefined} channel
   */
  #confirm(command, channel) {
    const kind = /^s(un)?subscribe$/.test(command) ? /^SSUBSCRIBE / : /^P?SUBSCRIBE /;
    const count = [...this.#streams.keys()].filter((name) => kind.test(name)).length;
    const subject = channel ? [`$${channel.length}\r\n`, channel, "\r\n"] : ["_\r\n"];
    return this.#print(`*3\r\n$${command.length}\r\n${command}\r\n`, ...subject, `:${count}\r\n`);
  }

  /** @param {(string | Uint8Array)[]} pieces Of RESP. */
  #print(...pieces) {
    const bytes = pieces.flatMap((piece) => [...(typeof piece === "string" ? encoder.encode(piece) : piece)]);
    return this.#cli.print(Uint8Array.from(bytes));
  }

  /** @param {Uint8Array[]} words */
  async #listen(words) {
    const name = nameOf(words);
    this.#streams.get(name)?.subscription.unsubscribe();
    const subscription = await this.#cli.listen(words, (message) => {
      if (this.#messages.push(message) === 1) setTimeout(() => this.#handOver(), BATCH_MS);
      if (this.#messages.length === 2 * MAX_BATCH) {
        this.#skipped += this.#messages.splice(0, MAX_BATCH).length;
      }
    });
    this.#streams.set(name, { words, subscription });
    void subscription.ended.then((reason) => {
      if (reason && this.#streams.get(name)?.subscription === subscription) this.stopListening(name);
    });
  }

  #handOver() {
    const all = this.#messages.splice(0);
    if (all.length === 0) return;
    const messages = all.slice(-MAX_BATCH).map((message) => this.#prepare(message));
    this.#tell({ messages, skipped: this.#skipped + all.length - messages.length });
    this.#skipped = 0;
  }

  /**
   * redis-cli writes `é` as `\xc3\xa9`, so such a string gets its letters beside it.
   * @param {Printout} printout
   * @returns {Shown}
   */
  #prepare({ parts, isCut }) {
    const shown = parts.map(([role, text], at) => {
      const isWhole = role === "quoted" && !(isCut && at === parts.length - 1);
      const hasLetters = isWhole && text.length <= MAX_GLOSSED_LENGTH && /\\x[c-f]/.test(text);
      const [bytes] = hasLetters ? (this.#cli.split(text)[0]?.words ?? []) : [];
      return /** @type {Shown["parts"][number]} */ ([role, text, bytes && asText(bytes)]);
    });
    return { parts: shown, isCut };
  }

  /** @returns {State} */
  #state() {
    const streams = [...this.#streams].map(([name, { words }]) => ({ name, words }));
    return { database: this.#database, protocol: this.#protocol, isInMulti: this.#isInMulti, streams };
  }

  #report() {
    this.#tell({ state: this.#state() });
  }
}

/** @param {Uint8Array[]} words */
function nameOf(words) {
  return words.map((word, at) => (at === 0 ? label(word).toUpperCase() : asWord(word))).join(" ");
}
