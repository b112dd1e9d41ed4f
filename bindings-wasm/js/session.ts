// What the methods of a database run on: one connection, and others for whatever has to wait.

import type { Host } from "../generated/ruddle_wasm.js";
import { AWAITS_STORAGE, BLOCKED, CLOSING, type Engine, type Stored } from "./engine.js";
import { ClosedError, ReplyError, StorageError } from "./errors.js";
import { type Decode, asText } from "./reply.js";
import type { Word } from "./request.js";

/** How long an export waits before it looks again whether a snapshot has ended. */
const EXPORT_RETRY_MS = 10;

const ignore: Decode<void> = () => undefined;

function connectionClosed(): ClosedError {
  return new ClosedError("the connection is closed");
}

export class Session {
  readonly #engine: Engine;
  /** Runs every command, and never stays blocked. */
  #caller = 0;
  /** QUIT or CLIENT KILL has ended the caller, and no call has been told so. */
  #hasEnded = false;
  /** For each other client, the function that ends it. */
  readonly #others = new Set<(host: Host) => void>();

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.drive((host) => this.#adopt(host.connectEmbedded(true)));
  }

  /** Returns a promise if the command has to wait. */
  run<T>(words: readonly Word[], decode: Decode<T>): T | Promise<T> {
    if (this.#hasEnded) this.#engine.drive((host) => this.#reconnect(host));
    const reply = this.#engine.exchange(this.#caller, words, decode, this.#finish);
    if (reply instanceof ReplyError) throw reply;
    return reply;
  }

  readString(key: string, isBinary: boolean): Stored | null | undefined {
    return this.#engine.readString(this.#caller, key, isBinary);
  }

  /** Runs commands between MULTI and EXEC. If one is refused, none runs. */
  transact<T>(commands: readonly (readonly Word[])[], decode: Decode<T>): T | Promise<T> {
    this.run(["MULTI"], asText);
    try {
      for (const words of commands) this.run(words, asText);
    } catch (error) {
      if (this.#engine.isOpen) this.run(["DISCARD"], asText);
      throw error;
    }
    return this.run(["EXEC"], decode);
  }

  /** Subscribes a new connection, and returns the function that ends it. */
  subscribe<T>(words: readonly Word[], decode: Decode<T>, receive: (pushes: T) => void): () => void {
    const engine = this.#engine;
    const finish = engine.drive((host) => {
      const client = host.connectLike(this.#caller);
      const end = this.#keep(client);
      engine.attach(client, {
        onOutput: () => {
          const pushes = engine.take(host, client, decode);
          queueMicrotask(() => receive(pushes));
          if (host.state(client) & CLOSING) end(host);
        },
        onEnd: () => undefined,
      });
      engine.command(host, client, words);
      this.#outwaitStorage(host, client);
      const refusal = engine.take(host, client, asText);
      if (!(refusal instanceof ReplyError)) return end;
      end(host);
      throw refusal;
    });
    return () => engine.driveIfAlive(finish);
  }

  /** Resolves once every write so far would survive a power cut. */
  async flush(): Promise<void> {
    const engine = this.#engine;
    const hasLog = engine.drive((host) => host.setting("appendonly") === "yes");
    if (!engine.storage) return;
    const { store, failureListeners } = engine.storage;
    await store.drain?.();
    await engine.drive((host) => {
      const client = host.connectLike(this.#caller);
      const { promise, fail } = this.#awaitReply(client, asText);
      failureListeners.add(fail);
      engine.command(host, client, hasLog ? ["WAITAOF", "1", "0", "0"] : ["SAVE"]);
      return promise
        .catch((cause: unknown) => {
          throw cause instanceof ReplyError ? new StorageError(cause.message, { cause }) : cause;
        })
        .finally(() => failureListeners.delete(fail));
    });
  }

  async exportRdb(): Promise<Uint8Array<ArrayBuffer>> {
    const rdb = this.#engine.drive((host) => host.exportRdb());
    if (rdb) return rdb as Uint8Array<ArrayBuffer>;
    await new Promise((resolve) => setTimeout(resolve, EXPORT_RETRY_MS));
    return this.exportRdb();
  }

  async importRdb(rdb: Uint8Array): Promise<void> {
    const cause = this.#engine.drive((host) => {
      this.#engine.stage(host, rdb);
      return host.importRdb(rdb.length);
    });
    if (cause !== undefined) throw new StorageError(`cannot import the snapshot: ${cause}`);
    await this.flush();
  }

  /** Ends all of its connections. */
  end(): void {
    this.#engine.driveIfAlive((host) => {
      for (const end of this.#others) end(host);
      this.#engine.disconnect(host, this.#caller);
    });
  }

  #adopt(caller: number): void {
    this.#caller = caller;
    this.#engine.attach(caller, {
      onOutput: (host) => {
        // Pushes, which nobody listens to here.
        this.#engine.take(host, caller, ignore);
        this.#hasEnded = (host.state(caller) & CLOSING) !== 0;
      },
      onEnd: () => undefined,
    });
  }

  #reconnect(host: Host): never {
    this.#engine.disconnect(host, this.#caller);
    this.#adopt(host.connectEmbedded(true));
    this.#hasEnded = false;
    throw connectionClosed();
  }

  /** For a command whose reply is not simply there. */
  readonly #finish = <T>(host: Host, words: readonly Word[], decode: Decode<T>): T | Promise<T> => {
    const engine = this.#engine;
    const caller = this.#caller;
    // EXEC, which CLIENT PAUSE can hold back, needs the client that has its commands.
    if (host.state(caller) & BLOCKED && String(words[0]).toUpperCase() !== "EXEC") {
      // A command that blocks has changed nothing yet, so it can start again on another client.
      host.unblock(caller);
      this.#outwaitStorage(host, caller);
      engine.take(host, caller, ignore);
      const waiter = host.connectLike(caller);
      const { promise } = this.#awaitReply(waiter, decode);
      engine.command(host, waiter, words);
      return promise;
    }
    if (this.#outwaitStorage(host, caller) && (host.state(caller) & BLOCKED) === 0) {
      const reply = engine.take(host, caller, decode);
      this.#hasEnded = (host.state(caller) & CLOSING) !== 0;
      return reply;
    }
    this.#adopt(host.connectLike(caller));
    return this.#awaitReply(caller, decode).promise;
  };

  #outwaitStorage(host: Host, client: number): boolean {
    return this.#engine.finishStorage(host, () => (host.state(client) & AWAITS_STORAGE) === 0);
  }

  /** Takes one reply from a client, which then ends. */
  #awaitReply<T>(
    client: number,
    decode: Decode<T>,
  ): { promise: Promise<T>; fail: (error: Error) => void } {
    const engine = this.#engine;
    let fail!: (error: Error) => void;
    const promise = new Promise<T>((resolve, reject) => {
      const end = this.#keep(client, () => reject(connectionClosed()));
      fail = (error) => {
        reject(error);
        queueMicrotask(() => engine.driveIfAlive(end));
      };
      engine.attach(client, {
        onOutput: (host) => {
          if (host.state(client) & (BLOCKED | AWAITS_STORAGE)) return;
          if (host.outputLength(client) > 0) {
            const reply = engine.take(host, client, decode);
            if (reply instanceof ReplyError) reject(reply);
            else resolve(reply);
          }
          end(host);
        },
        onEnd: reject,
      });
    });
    return { promise, fail };
  }

  /** Returns the function that ends the client. A second call must not reach its successor. */
  #keep(client: number, onEnd?: () => void): (host: Host) => void {
    const end = (host: Host): void => {
      if (!this.#others.delete(end)) return;
      this.#engine.disconnect(host, client);
      onEnd?.();
    };
    this.#others.add(end);
    this.#engine.waiting.add(client);
    return end;
  }
}
