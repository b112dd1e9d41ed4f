import { type Client, type Transport, TransportClient } from "./client.js";
import type { Engine } from "./engine.js";
import { wrongType } from "./errors.js";
import { asBytes, asText } from "./reply.js";
import { isBytes } from "./request.js";
import { Session } from "./session.js";

/** What `open` and `openShared` both give. */
export interface BaseDatabase<M extends "sync" | "async"> extends Client<string, M> {
  /** The same commands on the same connection, with stored strings as `Uint8Array`s. */
  readonly bytes: Client<Uint8Array, M>;

  /** Resolves once every write so far is stored, or rejects with a `StorageError`. */
  flush(): Promise<void>;

  /** A snapshot of all the data, in the format of Redis's dump.rdb. */
  exportRdb(): Promise<Uint8Array<ArrayBuffer>>;

  /** Replaces all the data with that of a dump.rdb. If it cannot be read, nothing changes. */
  importRdb(rdb: Uint8Array): Promise<void>;

  /**
   * Stores what is left, and frees the database. Later calls throw a `ClosedError`, and blocked
   * ones reject with it. If storing fails, it rejects and the database stays open, unless `force`
   * lets go of what is not stored.
   */
  close(options?: { force?: boolean }): Promise<void>;
}

/** A database whose engine is in this thread. */
export interface LocalDatabase extends BaseDatabase<"sync"> {
  /** Moves the database's clock forward, so that keys expire and blocked commands time out. */
  advance(seconds: number): void;
}

/** A thousand years keep every deadline far within 64 bits of microseconds. */
const MAX_ADVANCE_SECONDS = 1000 * 365 * 86_400;

export abstract class TransportDatabase extends TransportClient {
  readonly bytes: TransportClient;
  readonly #transport: Transport;

  constructor(transport: Transport) {
    super(transport, asText);
    this.bytes = new TransportClient(transport, asBytes);
    this.#transport = transport;
  }

  flush(): Promise<void> {
    return this.#transport.flush();
  }

  exportRdb(): Promise<Uint8Array<ArrayBuffer>> {
    return this.#transport.exportRdb();
  }

  async importRdb(rdb: Uint8Array): Promise<void> {
    if (!isBytes(rdb)) throw wrongType("the snapshot", "a Uint8Array", rdb);
    return this.#transport.importRdb(rdb);
  }

  abstract close(options?: { force?: boolean }): Promise<void>;
}

/** @internal */
export class EngineDatabase extends TransportDatabase {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    super(new Session(engine));
    this.#engine = engine;
  }

  advance(seconds: number): void {
    if (typeof seconds !== "number") throw wrongType("seconds", "a number", seconds);
    if (!(seconds >= 0 && seconds <= MAX_ADVANCE_SECONDS)) {
      throw new RangeError(`the clock moves only forward, by up to 1000 years, not ${seconds} s`);
    }
    this.#engine.advance(seconds * 1000);
  }

  override close(options?: { force?: boolean }): Promise<void> {
    return this.#engine.close(options?.force === true);
  }
}
