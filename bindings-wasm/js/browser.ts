// What both builds export in a page or a worker.

import { browser } from "./browser/platform.js";
import { startEngine } from "./browser/start.js";
import { SharedTransport } from "./browser/tab.js";
import type { ClientAccess } from "./clients.js";
import {
  EngineDatabase,
  type LocalDatabase,
  type SharedDatabase,
  TransportDatabase,
} from "./database.js";
import { Engine } from "./engine.js";
import { RuddleError, wrongType } from "./errors.js";
import { type Options, toLocation, toSettings } from "./options.js";
import { CountingCustody } from "./watches/by-count.js";

export * from "./common.js";
export type { SharedDatabase };

/** A database, as `open` gives it. */
export type Database = LocalDatabase;

/**
 * Opens the database that IndexedDB keeps under a path such as `idb://app`, for this tab alone.
 * Without a path, it opens a new database in memory.
 */
export async function open(path?: string, options: Options = {}): Promise<Database> {
  const location = toLocation(path);
  const settings = toSettings(options);
  const engine = await (location === undefined
    ? Engine.start(browser, settings, undefined)
    : startEngine(location, settings));
  return new PageDatabase(engine) as unknown as Database;
}

/** As `open`, in memory. In a browser, an earlier `open` must have loaded the module. */
export function openSync(path?: string, options: Options = {}): Database {
  if (toLocation(path) !== undefined) {
    throw new RangeError(`here only open, and not openSync, can wait for '${path}'`);
  }
  const engine = Engine.startSync(browser, toSettings(options), undefined);
  return new PageDatabase(engine) as unknown as Database;
}

function needsNode(method: string): never {
  throw new RuddleError(`${method} works only in Node, Bun and Deno`);
}

const NO_CLIENT_ACCESS: ClientAccess = {
  ioredisOptions: () => needsNode("ioredisOptions"),
  nodeRedisOptions: () => needsNode("nodeRedisOptions"),
  listen: async () => needsNode("listen"),
};

class PageDatabase extends EngineDatabase {
  static {
    Object.assign(this.prototype, NO_CLIENT_ACCESS);
  }

  constructor(engine: Engine) {
    super(engine, new CountingCustody(false));
  }
}

class TabDatabase extends TransportDatabase {
  static {
    Object.assign(this.prototype, NO_CLIENT_ACCESS);
  }

  readonly #transport: SharedTransport;

  constructor(transport: SharedTransport) {
    super(transport, new CountingCustody(true));
    this.#transport = transport;
  }

  override close(options?: { force?: boolean }): Promise<void> {
    return this.#transport.close(options?.force === true);
  }
}

/**
 * Opens a database in IndexedDB together with any other tabs and workers of this origin. One of
 * them runs the engine, with its own `options`, and another takes over when that one closes.
 */
export async function openShared(path: string, options: Options = {}): Promise<SharedDatabase> {
  if (typeof path !== "string") throw wrongType("path", "a string", path);
  const transport = await SharedTransport.join(path, toSettings(options));
  return new TabDatabase(transport) as unknown as SharedDatabase;
}
