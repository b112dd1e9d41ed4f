// What the methods of a database run on: one connection, and others for whatever has to wait.

import type { Host } from "../generated/ruddle_wasm.js";
import { AWAITS_STORAGE, BLOCKED, CLOSING, type Engine, type Listener, type Stored } from "./engine.js";
import { ClosedError, ReplyError, StorageError } from "./errors.js";
import { MultiTracker } from "./multi-tracker.js";
import { type Decode, asText } from "./reply.js";
import type { Word } from "./request.js";
import { onAbort } from "./signals.js";
import type { Terms, Transport } from "./transport.js";

/** How long an export waits before it looks again whether a snapshot has ended. */
const EXPORT_RETRY_MS = 10;

/** These change their connection, so while a pause holds one back, no other client can stand in. */
const CONCERNS_ITS_CLIENT = /^(?:auth|hello|reset|select|multi|watch|client)$/i;

type Commands = readonly (readonly Word[])[];

export interface Loan<T> {
  readonly reply: T;
  settle(isReceived: boolean): void;
}

const ignore: Decode<void> = () => undefined;

/** What a command that would have to wait gives, when it is only tried. */
const WOULD_WAIT = Symbol("would wait");

/** The engine's watches are numbered across its sessions. */
let lastWatch = 0;

function connectionClosed(): ClosedError {
  return new ClosedError("the connection is closed");
}

export class Session implements Transport {
  readonly #engine: Engine;
  /** Runs every command. It stays blocked only when a pause holds back one that needs it. */
  #caller = 0;
  /** QUIT or CLIENT KILL has ended the caller, and no call has been told so. */
  #hasEnded = false;
  /** While the caller is blocked, what takes its reply. */
  #held: Listener | undefined;
  /** Meanwhile, the calls that have come since. */
  #line: Set<() => void> | undefined;
  readonly #multi = new MultiTracker();
  /** For each other client, the function that ends it. */
  readonly #others = new Set<(host: Host) => void>();
  /** From the numbers that it is given to those of the engine. */
  readonly #watches = new Map<number, number>();

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.drive((host) => this.#adopt(host.connectEmbedded(true)));
  }

  get isInMulti(): boolean {
    return this.#multi.isOpen;
  }

  /** Returns a promise if the command has to wait. */
  run<T>(words: readonly Word[], decode: Decode<T>, terms?: Terms): T | Promise<T> {
    if (terms === undefined && this.#line === undefined) {
      return this.#exchange(words, decode, this.#finish);
    }
    const { signal, watches = [] } = terms ?? {};
    signal?.throwIfAborted();
    this.#multi.note(words);
    return this.#inTurn(signal, () =>
      this.#depending(watches, () =>
        this.#exchange(words, decode, (host) => this.#finish(host, words, decode, signal)),
      ),
    );
  }

  /**
   * Runs a blocking command for a caller who may be gone before the reply reaches it. `settle` is
   * told whether it has, and if not, what the command took goes back.
   */
  lend<T>(words: readonly Word[], decode: Decode<T>, signal: AbortSignal): Promise<Loan<T>> {
    const engine = this.#engine;
    return Promise.resolve(
      this.#inTurn(signal, () =>
        engine.drive((host) => {
          const client = host.connectLike(this.#caller);
          let settle!: Loan<T>["settle"];
          const linger = (end: (host: Host) => void): void => {
            settle = (isReceived) =>
              engine.driveIfAlive(() => {
                if (!isReceived && this.#others.has(end)) host.giveBack(client);
                end(host);
              });
          };
          const replying = this.#converse(host, client, [words], decode, signal, linger);
          return replying.then((reply) => ({ reply, settle }));
        }),
      ),
    );
  }

  readString(key: string, isBinary: boolean): Stored | null | undefined {
    return this.#line ? undefined : this.#engine.readString(this.#caller, key, isBinary);
  }

  watch(number: number, words: readonly Word[], signal?: AbortSignal): void | Promise<void> {
    const keep: Decode = (...frames) => {
      const reply = asText(...frames);
      if (reply instanceof ReplyError) return reply;
      this.#watches.set(number, ++lastWatch);
      this.#engine.host.keepWatch(this.#caller, lastWatch);
      return undefined;
    };
    return this.run(words, keep, { signal }) as void | Promise<void>;
  }

  endWatch(number: number): void {
    const watch = this.#watches.get(number);
    this.#watches.delete(number);
    if (watch !== undefined) this.#engine.driveIfAlive((host) => host.endWatch(watch));
  }

  /** Runs commands between MULTI and EXEC. If one is refused, none runs. */
  transact<T>(commands: Commands, decode: Decode<T>, terms: Terms): T | Promise<T> {
    const { signal, watches = [] } = terms;
    return this.#inTurn(signal, () => {
      if (this.#tries(["MULTI"])) {
        try {
          if (commands.every((words) => this.#tries(words))) {
            const reply = this.#depending(watches, () => this.#try(["EXEC"], decode));
            if (reply !== WOULD_WAIT) return reply;
          }
        } finally {
          const isOpen = this.#engine.isOpen && this.#engine.host.isInTransaction(this.#caller);
          if (isOpen) this.#try(["DISCARD"], ignore);
        }
      }
      // A pause holds it back. All of it waits on another client, so that other calls go on.
      return this.#engine.drive((host) => {
        const client = host.connectLike(this.#caller);
        this.#impose(host, client, watches);
        return this.#converse(host, client, [["MULTI"], ...commands, ["EXEC"]], decode, signal);
      });
    });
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
      this.#engine.outwaitStorage(host, client);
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
      const failure = new AbortController();
      const fail = (error: Error): void => queueMicrotask(() => failure.abort(error));
      failureListeners.add(fail);
      const words = hasLog ? ["WAITAOF", "1", "0", "0"] : ["SAVE"];
      return this.#converse(host, client, [words], asText, failure.signal)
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
    // The data has been replaced, so this is no error of the import's. The next `flush` reports it.
    await this.flush().catch(() => undefined);
  }

  /** Ends all of its connections. */
  end(): void {
    this.#engine.driveIfAlive((host) => {
      for (const end of this.#others) end(host);
      for (const watch of this.#watches.values()) host.endWatch(watch);
      this.#watches.clear();
      this.#line?.clear();
      this.#engine.disconnect(host, this.#caller);
    });
  }

  #adopt(caller: number): void {
    this.#caller = caller;
    this.#engine.attach(caller, {
      onOutput: (host) => {
        if (this.#held) return this.#held.onOutput(host);
        // Pushes, which nobody listens to here.
        this.#engine.take(host, caller, ignore);
        this.#hasEnded = (host.state(caller) & CLOSING) !== 0;
      },
      onEnd: (reason) => this.#held?.onEnd(reason),
    });
  }

  #reconnect(host: Host): never {
    this.#engine.disconnect(host, this.#caller);
    this.#adopt(host.connectEmbedded(true));
    this.#hasEnded = false;
    this.#multi.note(["RESET"]);
    throw connectionClosed();
  }

  #exchange<T>(
    words: readonly Word[],
    decode: Decode<T>,
    finish: (host: Host, words: readonly Word[], decode: Decode<T>) => T | Promise<T>,
  ): T | Promise<T> {
    if (this.#hasEnded) this.#engine.drive((host) => this.#reconnect(host));
    const reply = this.#engine.exchange(this.#caller, words, decode, finish);
    if (reply instanceof ReplyError) throw reply;
    return reply;
  }

  /** Runs a command unless it is held back, which dooms an open transaction. */
  #try<T>(words: readonly Word[], decode: Decode<T>): T | Promise<T> | typeof WOULD_WAIT {
    return this.#exchange<T | typeof WOULD_WAIT>(words, decode, (host) => {
      if ((host.state(this.#caller) & BLOCKED) === 0) return this.#finish(host, words, decode);
      this.#takeBack(host);
      return WOULD_WAIT;
    }) as T | Promise<T> | typeof WOULD_WAIT;
  }

  #tries(words: readonly Word[]): boolean {
    return this.#try(words, asText) !== WOULD_WAIT;
  }

  /** Has the caller's EXEC, which `work` runs, depend on some watches. */
  #depending<T>(watches: readonly number[], work: () => T): T {
    if (watches.length === 0) return work();
    this.#engine.drive((host) => this.#impose(host, this.#caller, watches));
    try {
      return work();
    } finally {
      this.#engine.driveIfAlive((host) => {
        for (const number of watches) {
          if (host.endWatchIfChanged(this.#watches.get(number) ?? 0)) this.#watches.delete(number);
        }
      });
    }
  }

  #impose(host: Host, client: number, watches: readonly number[]): void {
    for (const number of watches) host.imposeWatch(client, this.#watches.get(number) ?? 0);
  }

  /** Does `work` now, or after the calls that wait for the caller. */
  #inTurn<T>(signal: AbortSignal | undefined, work: () => T | Promise<T>): T | Promise<T> {
    const line = this.#line;
    if (!line) return work();
    let leave!: () => void;
    const promise = new Promise<T>((resolve, reject) => {
      const go = (): void => resolve((async () => work())());
      leave = () => line.delete(go) && reject(signal?.reason);
      line.add(go);
    });
    return onAbort(signal, promise, leave);
  }

  /** For a command whose reply is not simply there. */
  readonly #finish = <T>(
    host: Host,
    words: readonly Word[],
    decode: Decode<T>,
    signal?: AbortSignal,
  ): T | Promise<T> => {
    const caller = this.#caller;
    const name = String(words[0]);
    // EXEC needs the client that has its commands.
    if (host.state(caller) & BLOCKED && name.toUpperCase() !== "EXEC") {
      if (host.isInTransaction(caller) || CONCERNS_ITS_CLIENT.test(name)) {
        return this.#hold(decode, signal);
      }
      // A command that blocks has changed nothing yet, so it can start again on another client.
      this.#takeBack(host);
      return this.#converse(host, host.connectLike(caller), [words], decode, signal);
    }
    if (this.#engine.outwaitStorage(host, caller) && (host.state(caller) & BLOCKED) === 0) {
      this.#hasEnded = (host.state(caller) & CLOSING) !== 0;
      // Its reply was too large to keep, which must not look like a null.
      const isCutOff = this.#hasEnded && host.outputLength(caller) === 0;
      if (isCutOff && name.toUpperCase() !== "SHUTDOWN") this.#reconnect(host);
      return this.#engine.take(host, caller, decode);
    }
    if (name.toUpperCase() === "WATCH") return this.#hold(decode, signal);
    this.#adopt(host.connectLike(caller));
    return this.#converse(host, caller, [], decode, signal);
  };

  /** Ends the caller's wait, and drops the reply that this gives. */
  #takeBack(host: Host): void {
    host.unblock(this.#caller);
    this.#engine.outwaitStorage(host, this.#caller);
    this.#engine.take(host, this.#caller, ignore);
  }

  /** Waits for the caller's own reply. As on any connection, later calls wait behind it. */
  #hold<T>(decode: Decode<T>, signal: AbortSignal | undefined): Promise<T> {
    const [engine, caller, line] = [this.#engine, this.#caller, (this.#line ??= new Set())];
    let isAborted = false;
    const promise = new Promise<T>((resolve, reject) => {
      const release = (): void => {
        this.#held = undefined;
        engine.waiting.delete(caller);
        queueMicrotask(() => {
          for (const go of line) {
            if (this.#held) return;
            line.delete(go);
            go();
          }
          if (!this.#held) this.#line = undefined;
        });
      };
      this.#held = {
        onOutput: (host) => {
          if (host.state(caller) & (BLOCKED | AWAITS_STORAGE)) return;
          this.#hasEnded = (host.state(caller) & CLOSING) !== 0;
          const hasReply = host.outputLength(caller) > 0;
          const reply = hasReply ? engine.take(host, caller, decode) : connectionClosed();
          if (reply instanceof Error) reject(isAborted ? signal?.reason : reply);
          else resolve(reply);
          release();
        },
        onEnd: (reason) => {
          reject(reason);
          release();
        },
      };
    });
    const held = this.#held;
    engine.waiting.add(caller);
    return onAbort(signal, promise, () => {
      isAborted = true;
      engine.driveIfAlive((host) => this.#held === held && host.unblock(caller));
    });
  }

  /**
   * Has a client run commands one after another, or finish the one that it is in. It gives the last
   * reply or the first error, and then ends, unless `linger` takes that upon itself after a reply.
   */
  #converse<T>(
    host: Host,
    client: number,
    commands: Commands,
    decode: Decode<T>,
    signal: AbortSignal | undefined,
    linger?: (end: (host: Host) => void) => void,
  ): Promise<T> {
    const engine = this.#engine;
    let abort!: () => void;
    const promise = new Promise<T>((resolve, reject) => {
      const end = this.#keep(client, () => reject(connectionClosed()));
      let sent = 0;
      const sendNext = (): void => {
        try {
          if (sent < commands.length) engine.command(host, client, commands[sent++]!);
        } catch (error) {
          if (!(error instanceof ReplyError || error instanceof RangeError)) throw error;
          reject(error);
          end(host);
        }
      };
      abort = () =>
        engine.driveIfAlive(() => {
          // Once it has run, its caller must get what it has taken.
          if (!this.#others.has(end) || (host.state(client) & BLOCKED) === 0) return;
          reject(signal?.reason);
          end(host);
        });
      engine.attach(client, {
        onOutput: () => {
          if (host.state(client) & (BLOCKED | AWAITS_STORAGE)) return;
          if (host.outputLength(client) > 0) {
            const isLast = sent === commands.length;
            const reply = engine.take<unknown>(host, client, isLast ? decode : asText);
            if (reply instanceof ReplyError) {
              reject(reply);
            } else {
              if (!isLast) return sendNext();
              resolve(reply as T);
              if (linger) return linger(end);
            }
          }
          end(host);
        },
        onEnd: reject,
      });
      sendNext();
    });
    return onAbort(signal, promise, abort);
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
