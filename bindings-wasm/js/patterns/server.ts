// What a pattern needs of a server, through an embedded database or a Redis client.

import prelude from "#lua/prelude.lua";
import wake from "#lua/wake.lua";

import { wrongType } from "../errors.js";
import { type Command, type Driver, type Word, driverFor } from "./drivers.js";
import { nextTask, now, startBackgroundTimer, within } from "./time.js";

/** A database from `open` or `openShared`, or a client or cluster of ioredis or node-redis. */
export type PatternClient =
  | { scanIterator: unknown; bytes: unknown }
  | { duplicate: unknown; evalsha: unknown }
  | { duplicate: unknown; withTypeMapping: unknown };

interface Database {
  call(command: string, ...args: Word[]): unknown;
}

/** A wake-up is lost if the process that got it dies, so no waiter trusts in one for longer. */
const LONGEST_WAIT_MS = 5000;
/** How late a blocked command may end before its connection is given up. */
const LATENESS_MS = 1000;
const IDLE_CONNECTION_MS = 1000;
const LONGEST_TURN_MS = 5;

export class Script {
  readonly source: string;
  /** Learned from a server, since a page that is not secure has no SHA-1. */
  sha: string | undefined;

  constructor(body: string) {
    this.source = prelude + body;
  }
}

const SHA1 = "return redis.sha1hex(ARGV[1])";
const WAKE = new Script(wake);

/** The kind is inside the hash tag so that no name can leave the tag empty. */
export function keyOf(kind: string, name: string, item?: string): string {
  if (item === undefined) return `ruddle:{${kind}:${name}}`;
  return keyOf(kind, `${name.replaceAll("%", "%25").replaceAll(":", "%3A")}:${item}`);
}

export function randomId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export abstract class Server {
  /** For each list that is being blocked on, those who are next, in order. */
  readonly #turns = new Map<string, Set<() => void>>();

  abstract call(command: Command, ...args: Word[]): Promise<unknown>;
  /** Resolves to whether it got a wake-up. */
  protected abstract pop(waiters: string, ms: number): Promise<boolean>;

  /** A reply's integers may come as strings, under ioredis's `stringNumbers`. */
  async run(script: Script, keys: readonly string[], ...args: Word[]): Promise<unknown> {
    script.sha ??= String(await this.call("eval", SHA1, 0, script.source));
    try {
      return await this.call("evalsha", script.sha, keys.length, ...keys, ...args);
    } catch (error) {
      if (!(error as Error).message?.startsWith("NOSCRIPT")) throw error;
      return this.call("eval", script.source, keys.length, ...keys, ...args);
    }
  }

  /**
   * Resolves on a wake-up, and after `ms` at the latest. The waiters of one client take turns to
   * block, so that together they use one connection.
   */
  async wait(waiters: string, ms: number, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    const deadline = now() + Math.min(ms, LONGEST_WAIT_MS);
    const line = this.#turns.get(waiters) ?? new Set();
    this.#turns.set(waiters, line);
    let begin!: () => void;
    const turn = new Promise<void>((resolve) => (begin = resolve));
    line.add(begin);
    const endTurn = (): void => {
      line.delete(begin);
      const [next] = line;
      if (next) next();
      else this.#turns.delete(waiters);
    };
    let popping: Promise<boolean> | undefined;
    try {
      if (line.size > 1 && !(await within(deadline - now(), turn, signal))) return;
      // To BLPOP, 0 is for ever.
      popping = this.pop(waiters, Math.max(Math.ceil(deadline - now()), 2)).finally(endTurn);
      await within(Infinity, popping, signal);
    } catch (error) {
      // The command cannot be called back, so what it gets is handed on.
      popping?.then((popped) => popped && this.run(WAKE, [waiters], "wake")).catch(() => undefined);
      throw error;
    } finally {
      if (!popping) endTurn();
    }
  }
}

class EmbeddedServer extends Server {
  readonly #database: Database;
  #turnEnd = 0;

  constructor(database: Database) {
    super();
    this.#database = database;
  }

  override async call(command: Command, ...args: Word[]): Promise<unknown> {
    const reply = await this.#database.call(command, ...args);
    if (now() > this.#turnEnd) {
      // As on a socket, or a loop of calls would starve the timers that renew leases.
      await nextTask();
      this.#turnEnd = now() + LONGEST_TURN_MS;
    }
    return reply;
  }

  protected override async pop(waiters: string, ms: number): Promise<boolean> {
    return Boolean(await this.call("blpop", waiters, ms / 1000));
  }
}

/** A blocked command would hold up all the client's others, so it gets a connection of its own. */
class RemoteServer extends Server {
  readonly #client: Driver;
  readonly #blocked = new Set<Driver>();
  /** Each with the function that cancels its closing. */
  readonly #idle = new Map<Driver, () => void>();

  constructor(client: Driver) {
    super();
    this.#client = client;
    client.onEnd(() => {
      for (const connection of [...this.#blocked, ...this.#idle.keys()]) this.#close(connection);
    });
  }

  override call(command: Command, ...args: Word[]): Promise<unknown> {
    return this.#client.call(command, ...args);
  }

  protected override async pop(waiters: string, ms: number): Promise<boolean> {
    const [connection = this.#client.duplicate()] = this.#idle.keys();
    this.#idle.get(connection)?.();
    this.#idle.delete(connection);
    this.#blocked.add(connection);
    let isFree = false;
    try {
      const popping = connection.call("blpop", waiters, ms / 1000);
      isFree = await within(ms + LATENESS_MS, popping);
      return isFree && Boolean(await popping);
    } finally {
      if (this.#blocked.delete(connection) && isFree) {
        const cancel = startBackgroundTimer(() => this.#close(connection), IDLE_CONNECTION_MS);
        this.#idle.set(connection, cancel);
      } else {
        connection.disconnect();
      }
    }
  }

  #close(connection: Driver): void {
    this.#idle.get(connection)?.();
    this.#idle.delete(connection);
    this.#blocked.delete(connection);
    connection.disconnect();
  }
}

const servers = new WeakMap<object, Server>();

/** Gives the same `Server` for the same client. */
export function connect(client: PatternClient): Server {
  const server = servers.get(client) ?? adapt(client);
  servers.set(client, server);
  return server;
}

function adapt(client: unknown): Server {
  if (typeof client === "object" && client !== null) {
    if ("scanIterator" in client && "bytes" in client) {
      return new EmbeddedServer(client as unknown as Database);
    }
    const driver = driverFor(client);
    if (driver) return new RemoteServer(driver);
  }
  throw wrongType("client", "a Ruddle database, or a client of ioredis or node-redis", client);
}
