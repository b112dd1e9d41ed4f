// The worker that has the database, so that no command can hold up the page. ../engine.js calls it.

import { Connection } from "./connection.js";

/**
 * @typedef {import("ruddle").Argument} Argument
 * @typedef {import("./connection.js").State} State
 * @typedef {import("./connection.js").News} News
 * @typedef {typeof service} Service
 * @typedef {{ id: number, name: keyof Service, args: unknown[] }} Request
 * @typedef {{ id: number, value?: unknown, failure?: string } | { news: News }} Response
 */

/** @type {Connection} */
let connection;
/** @type {import("ruddle").Cli} */
let cli;
/** @type {import("ruddle").SharedDatabase} */
let db;

const service = {
  /**
   * @param {string} packageUrl A worker has no import map.
   * @param {string} path
   * @param {State | undefined} state That of the worker before this one.
   */
  async open(packageUrl, path, state) {
    /** @type {typeof import("ruddle")} */
    const { openCli, openShared } = await import(packageUrl);
    // The console has a connection to itself, so that its MULTI queues none of the page's commands.
    const [typed, own] = await Promise.all([openShared(path), openShared(path)]);
    [db, cli] = [own, await openCli(typed)];
    connection = new Connection(cli, (news) => postMessage({ news }));
    await connection.restore(state);
  },

  /** Its answer shows that the worker is not busy. */
  echo() {},

  /** @param {string} text */
  split: (text) => cli.split(text),

  /**
   * @param {readonly Uint8Array[]} topic
   * @param {string} controls
   */
  help: (topic, controls) => cli.help(topic, controls),

  /**
   * @param {number} number By which `cancel` knows it.
   * @param {readonly (Uint8Array | string)[]} words
   */
  run: (number, words) => connection.run(number, words),

  /** @param {number} number */
  cancel: (number) => connection.cancel(number),

  /** @param {string} name */
  stopListening: (name) => connection.stopListening(name),

  /**
   * Calls a method of the page's own connection.
   * @param {string} method
   * @param {unknown[]} args
   */
  use(method, args) {
    const target = method in db.bytes ? db.bytes : db;
    return /** @type {unknown} */ (Reflect.apply(Reflect.get(target, method), target, args));
  },

  /** @param {[string, ...Argument[]][]} commands */
  async transact(commands) {
    const queued = db.bytes.multi();
    for (const command of commands) queued.call(...command);
    return /** @type {unknown[]} */ (await queued.exec());
  },

  /**
   * Only the page hears that it is being frozen. Once the package knows, another tab can lead.
   * @param {string} type
   */
  dispatch: (type) => void dispatchEvent(new Event(type)),
};

addEventListener("message", async (/** @type {MessageEvent<Request>} */ { data }) => {
  try {
    postMessage({ id: data.id, value: await Reflect.apply(service[data.name], service, data.args) });
  } catch (error) {
    postMessage({ id: data.id, failure: /** @type {Error} */ (error).message });
  }
});
