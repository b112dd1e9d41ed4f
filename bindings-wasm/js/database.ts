import { type Client, TransportClient } from "./client.js";
import type { ClientAccess, SharedClientAccess } from "./clients.js";
import { ASYNC_DISPOSE } from "./disposal.js";
import type { Engine } from "./engine.js";
import { wrongType } from "./errors.js";
import { asBytes, asText } from "./reply.js";
import { isBytes } from "./request.js";
import { Session } from "./session.js";
import { type WaitOptions, signalIn, unlessAborted } from "./signals.js";
import type { Transport } from "./transport.js";
import type { Custody } from "./watches/watch.js";

/** What `open` and `openShared` both give. */
export interface BaseDatabase<M extends "sync" | "async"> extends Client<string, M> {
  /** The same commands on the same connection, with stored strings as `Uint8Array`s. */
  readonly bytes: Client<Uint8Array, M>;

  /** Resolves once every write so far is stored, or rejects with a `StorageError`. */
  flush(options?: WaitOptions): Promise<void>;

  /** A snapshot of all the data, in the format of Redis's dump.rdb. */
  exportRdb(options?: WaitOptions): Promise<Uint8Array<ArrayBuffer>>;

  /** Replaces all the data with that of a dump.rdb. If it cannot be read, nothing changes. */
  importRdb(rdb: Uint8Array): Promise<void>;

  /**
   * Stores what is left, and frees the database. Later calls throw a `ClosedError`, and blocked
   * ones reject with it. If storing fails, it rejects and the database stays open, unless `force`
   * lets go of what is not stored.
   */
  close(options?: { force?: boolean }): Promise<void>;

  /** Closes it, for `await using`. */
  [Symbol.asyncDispose](): Promise<void>;
}

/** A database whose engine is in this thread. */
export interface LocalDatabase extends BaseDatabase<"sync">, ClientAccess {
  /** Moves the database's clock forward, so that keys expire and blocked commands time out. */
  advance(seconds: number): void;
}

/** A database that tabs or processes share, as `openShared` gives it. Every command returns a promise. */
export interface SharedDatabase extends BaseDatabase<"async">, SharedClientAccess {}

export abstract class TransportDatabase extends TransportClient {
  readonly bytes: TransportClient;
  readonly #transport: Transport;

  constructor(transport: Transport, custody: Custody) {
    super(transport, asText, custody);
    this.bytes = new TransportClient(transport, asBytes, custody);
    this.#transport = transport;
  }

  /** @internal */
  static transportOf(db: TransportDatabase): Transport {
    return db.#transport;
  }

  async flush(options?: WaitOptions): Promise<void> {
    return unlessAborted(signalIn(options, "flush"), () => this.#transport.flush());
  }

  async exportRdb(options?: WaitOptions): Promise<Uint8Array<ArrayBuffer>> {
    return unlessAborted(signalIn(options, "exportRdb"), () => this.#transport.exportRdb());
  }

  async importRdb(rdb: Uint8Array): Promise<void> {
    if (!isBytes(rdb)) throw wrongType("the snapshot", "a Uint8Array", rdb);
    return this.#transport.importRdb(rdb);
  }

  abstract close(options?: { force?: boolean }): Promise<void>;

  /** @internal */
  [ASYNC_DISPOSE](): Promise<void> {
    return this.close();
  }
}

/** @internal */
export class EngineDatabase extends TransportDatabase {
  readonly #engine: Engine;
  readonly #session: Session;

  constructor(engine: Engine, custody: Custody, session = new Session(engine)) {
    super(session, custody);
    this.#engine = engine;
    this.#session = session;
  }

  advance(seconds: number): void {
    if (typeof seconds !== "number") throw wrongType("seconds", "a number", seconds);
    if (!(seconds >= 0)) throw new RangeError(`the clock moves only forward, not by ${seconds} s`);
    this.#session.engine.advance(seconds);
  }

  override close(options?: { force?: boolean }): Promise<void> {
    return this.#engine.close(options?.force === true);
  }
}
