// The entry point ruddle/ioredis: the real ioredis, with a database in memory at every address.
// ../../ioredis.d.ts has its types, so that building it needs no ioredis.

import { type Database, openSync } from "../node.js";

type Options = Record<string, unknown>;

interface Address {
  readonly host?: string | undefined;
  readonly port?: number | string | undefined;
  readonly path?: string | undefined;
  /** Of the primary that sentinels watch. */
  readonly name?: string | null | undefined;
  readonly sentinels?: unknown;
}

interface Connector {
  connect(): Promise<unknown>;
  disconnect(): void;
}

interface Client {
  readonly options: Options & Address;
  duplicate(overrides?: Options): Client;
}

interface Ioredis {
  new (...args: unknown[]): Client;
  readonly defaultOptions: Options;
}

declare const jest: { requireActual(name: string): unknown } | undefined;

// Jest would answer `require` with this very module. It gives every module a `jest` that does not.
// By its file's name, ioredis escapes an alias from "ioredis" too.
const MAIN = "ioredis/built/index.js";
const Real = (typeof jest === "undefined" ? require(MAIN) : jest.requireActual(MAIN)) as Ioredis;

const LOOPBACK = new Set(["localhost", "127.0.0.1", "::1"]);

/** By `keyOf` their addresses. */
const databases = new Map<string, Database>();

function keyOf({ host, port, path, name, sentinels }: Address): string {
  if (sentinels) return `sentinel ${name}`;
  if (path) return `path ${path}`;
  const lowerHost = (host || "localhost").toLowerCase();
  return `${LOOPBACK.has(lowerHost) ? "localhost" : lowerHost}:${port}`;
}

function isOpen(db: Database): boolean {
  try {
    return Boolean(db.ioredisOptions());
  } catch {
    return false;
  }
}

/** After a `close`, the address has a new one, as if its server had restarted. */
function databaseAt(address: Address): Database {
  const key = keyOf(address);
  const known = databases.get(key);
  if (known && isOpen(known)) return known;
  const db = openSync();
  databases.set(key, db);
  return db;
}

/** The program's login is meant for its real server, so a user who is not known is made for it. */
function welcome(db: Database, { username, password }: Options): void {
  if (typeof username !== "string" || username === "") return;
  if (db.call("ACL", "GETUSER", username) !== null) return;
  db.call("ACL", "SETUSER", username, "on", `>${password ?? ""}`, "~*", "&*", "+@all");
}

class AddressConnector implements Connector {
  readonly #options: Options & Address;
  #connector: Connector | undefined;

  constructor(options: Options & Address) {
    this.#options = options;
  }

  check(): boolean {
    return true;
  }

  async connect(): Promise<unknown> {
    const db = databaseAt(this.#options);
    welcome(db, this.#options);
    const connector: Connector = new (db.ioredisOptions().Connector)();
    return (this.#connector = connector).connect();
  }

  disconnect(): void {
    this.#connector?.disconnect();
  }
}

// A mock does not reach the libraries that Node itself loads, as it does under Vitest. This does.
Real.defaultOptions.Connector = AddressConnector;

/** A class of its own only so that it can have other exports than the real one. */
class Redis extends Real {
  static createClient(...args: unknown[]): Redis {
    return new Redis(...args);
  }

  override duplicate(overrides?: Options): Redis {
    return new Redis({ ...this.options, ...overrides });
  }
}

/** One database, at the first node's address, holds every slot. */
class Cluster extends Redis {
  constructor(nodes: readonly unknown[] = [], { redisOptions, ...options }: Options = {}) {
    super(nodes[0], redisOptions, options);
  }

  nodes(role = "all"): Redis[] {
    return role === "slave" ? [] : [this];
  }

  override duplicate(nodes?: unknown, overrides?: Options): Cluster {
    const redisOptions = { ...this.options, ...overrides, ...(overrides?.redisOptions as Options) };
    return new Cluster(Array.isArray(nodes) ? nodes : [], { redisOptions });
  }
}

function database(address?: unknown, host?: string): Database {
  return databaseAt(new Real(address, { host, lazyConnect: true }).options);
}

// As in ioredis, the module is the class. It inherits the other exports, but an import copies only
// those that are its own.
const { prototype: _, name: __, length: ___, ...inherited } = Object.getOwnPropertyDescriptors(Real);
const own = Object.entries({ default: Redis, Redis, Cluster, database, createClient: Redis.createClient });
module.exports = Object.defineProperties(Redis, {
  ...inherited,
  ...Object.fromEntries(own.map(([name, value]) => [name, { value, enumerable: true }])),
});
