// The page's end of the worker that has the database.

/**
 * @typedef {import("./worker/main.js").Service} Service
 * @typedef {import("./worker/connection.js").State} State
 * @typedef {import("./worker/connection.js").Shown} Shown
 *
 * @typedef {import("ruddle").SharedDatabase} Shared
 * @typedef {Shared["bytes"] & Pick<Shared, "exportRdb" | "importRdb" | "flush">} Client
 *   Only the methods that take and give plain data.
 *
 * @typedef {{ resolve(value: never): void, reject(error: Error): void }} Call
 * @typedef {{ createPolicy(name: string, rules: object): { createScriptURL(url: string): string } }} Trust
 */

export const PATH = "idb://playground";

// The page's policy forbids a script's address that is a plain string, in browsers that know of it.
const address = import.meta.resolve("./worker/main.js");
const WORKER =
  /** @type {{ trustedTypes?: Trust }} */ (globalThis).trustedTypes
    ?.createPolicy("worker", { createScriptURL: () => address })
    .createScriptURL("") ?? address;

export class Engine {
  /** @type {State | undefined} Of the console's connection. */
  state;
  /** @type {(state: State) => void} */
  onState = () => {};
  /** @type {(messages: Shown[], skipped: number) => void} */
  onMessages = () => {};

  /** The page's own connection. */
  db = /** @type {Client} */ (
    new Proxy({}, {
      get: (_, method) => (/** @type {unknown[]} */ ...args) => this.ask("use", String(method), args),
    })
  );

  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<unknown>} */
  #opened = Promise.resolve();
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #lastId = 0;

  constructor() {
    for (const type of ["freeze", "resume"]) {
      document.addEventListener(type, () => void this.#send("dispatch", [type]).catch(() => {}));
    }
  }

  /** The page then reads nothing unasked, which would bury what the user wants to see. */
  get isMonitored() {
    return this.state?.streams.some(({ name }) => name === "MONITOR") ?? false;
  }

  /** Starts a worker. One that is there already is ended, whatever it is doing. */
  async start() {
    this.#worker?.terminate();
    this.#fail(new Error("The engine was restarted."));
    this.#worker = new Worker(WORKER, { type: "module" });
    this.#worker.addEventListener("message", ({ data }) => this.#receive(data));
    this.#worker.addEventListener("error", ({ message }) => {
      this.#fail(new Error(message ?? "The page's worker could not be loaded."));
    });
    await (this.#opened = this.#send("open", [import.meta.resolve("ruddle"), PATH, this.state]));
  }

  /**
   * @template {keyof Service} Name
   * @param {Name} name
   * @param {Parameters<Service[Name]>} args
   * @returns {Promise<Awaited<ReturnType<Service[Name]>>>}
   */
  async ask(name, ...args) {
    await this.#opened;
    return this.#send(name, args);
  }

  /**
   * @param {keyof Service} name
   * @param {unknown[]} args
   * @returns {Promise<never>}
   */
  #send(name, args) {
    return new Promise((resolve, reject) => {
      this.#worker?.postMessage({ id: ++this.#lastId, name, args });
      this.#calls.set(this.#lastId, { resolve, reject });
    });
  }

  /** @param {import("./worker/main.js").Response} response */
  #receive(response) {
    if ("id" in response) {
      const call = this.#calls.get(response.id);
      this.#calls.delete(response.id);
      if (response.failure === undefined) call?.resolve(/** @type {never} */ (response.value));
      else call?.reject(new Error(response.failure));
    } else if ("state" in response.news) {
      this.onState((this.state = response.news.state));
    } else {
      this.onMessages(response.news.messages, response.news.skipped);
    }
  }

  /** @param {Error} error */
  #fail(error) {
    for (const { reject } of this.#calls.values()) reject(error);
    this.#calls.clear();
  }
}

/**
 * Whether a promise settles in time.
 * @param {Promise<unknown>} promise
 * @param {number} ms
 * @returns {Promise<boolean>}
 */
export function settlesWithin(promise, ms) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settle = () => (clearTimeout(timer), resolve(true));
    promise.then(settle, settle);
  });
}
