// What the methods of a database run on: a session of the engine's, whose waits become promises.
//
// The rules are in core/src/session/. Here are only listeners, signals and the line of later calls.

import type { Host } from "../generated/ruddle_wasm.js";
import { CLOSED, CLOSING, type Engine, type Listener, REPLIED, type Stored } from "./engine.js";
import { ClosedError, ReplyError, StorageError } from "./errors.js";
import { MultiTracker } from "./multi-tracker.js";
import { type Decode, asText } from "./reply.js";
import type { Word } from "./request.js";
import { onAbort } from "./signals.js";
import { soon } from "./soon.js";
import type { Terms, Transport } from "./transport.js";

/** How long an export waits before it looks again whether a snapshot has ended. */
const EXPORT_RETRY_MS = 10;

type Commands = readonly (readonly Word[])[];

export interface Loan<T> {
  readonly reply: T;
  settle(isReceived: boolean): void;
}

/** Begins a call on a session. It is given the length of the words in the engine's buffer. */
type Start = (host: Host, length: number) => void;

const ignore: Decode<void> = () => undefined;

function connectionClosed(): ClosedError {
  return new ClosedError("the connection is closed");
}

function unlessRefused<T>(reply: T): T {
  if (reply instanceof ReplyError) throw reply;
  return reply;
}

export class Session implements Transport {
  readonly #engine: Engine;
  /** Begins every call. One that has to wait steps aside, unless it needs this very client. */
  #caller = 0;
  /** While such a call waits, what takes its reply. */
  #held: Listener | undefined;
  /** Meanwhile, the calls that have come since. */
  #line: Set<() => void> | undefined;
  readonly #multi = new MultiTracker();
  /** For each other client, the function that ends it. */
  readonly #others = new Set<(host: Host) => void>();
  /** After `end`, the caller's number may be another session's. */
  #hasEnded = false;
  #takingCommands: Set<string> | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.drive((host) => this.#adopt(host.openSession()));
  }

  /** For a new call. Other sessions may keep the engine open after this one has ended. */
  get engine(): Engine {
    if (this.#hasEnded) throw new ClosedError("the database is closed");
    return this.#engine;
  }

  get isInMulti(): boolean {
    return this.#multi.isOpen;
  }

  /** Returns a promise if the command has to wait. */
  run<T>(words: readonly Word[], decode: Decode<T>, terms?: Terms): T | Promise<T> {
    if (terms === undefined && this.#line === undefined) {
      return unlessRefused(this.engine.exchange(this.#caller, words, decode, this.#finish));
    }
    const { signal, watches = [] } = terms ?? {};
    signal?.throwIfAborted();
    this.#multi.note(words);
    return this.#call(words, decode, signal, (host, length) => {
      if (watches.length === 0) host.start(this.#caller, length);
      else host.startExec(this.#caller, length, Float64Array.from(watches));
    });
  }

  /** Whether a command may take something that `lend` could put back. */
  mayLend(words: readonly Word[]): boolean {
    this.#takingCommands ??= new Set(this.#engine.host.takingCommands().split(" "));
    return this.#takingCommands.has(String(words[0]).toLowerCase()) && !this.isInMulti;
  }

  /**
   * Runs a blocking command for a caller who may be gone before the reply reaches it. `settle` is
   * told whether it has, and if not, what the command took goes back.
   */
  lend<T>(words: readonly Word[], decode: Decode<T>, signal: AbortSignal): Promise<Loan<T>> {
    const engine = this.#engine;
    return Promise.resolve(
      this.#inTurn(signal, () =>
        this.engine.drive((host) => {
          const client = this.#startAside(host, words);
          let settle!: Loan<T>["settle"];
          const linger = (end: (host: Host) => void): void => {
            settle = (isReceived) =>
              engine.driveIfAlive(() => {
                if (!isReceived && this.#others.has(end)) host.giveBack(client);
                end(host);
              });
          };
          const replying = this.#awaitOther(client, decode, signal, linger);
          return replying.then((reply) => ({ reply, settle }));
        }),
      ),
    );
  }

  readString(key: string, isBinary: boolean): Stored | null | undefined {
    return this.#line ? undefined : this.engine.readString(this.#caller, key, isBinary);
  }

  watch(number: number, words: readonly Word[], signal?: AbortSignal): void | Promise<void> {
    signal?.throwIfAborted();
    const start: Start = (host, length) => host.startWatch(this.#caller, length, number);
    const reply = this.#call(words, asText, signal, start);
    return reply instanceof Promise ? reply.then(() => undefined) : undefined;
  }

  endWatch(number: number): void {
    if (!this.#hasEnded) this.#engine.driveIfAlive((host) => host.endWatch(this.#caller, number));
  }

  /** Runs commands between MULTI and EXEC. If one is refused, none runs. */
  transact<T>(commands: Commands, decode: Decode<T>, terms: Terms): T | Promise<T> {
    const { signal, watches = [] } = terms;
    const counts = Uint32Array.from(commands, (words) => words.length);
    return this.#call(commands.flat(), decode, signal, (host, length) =>
      host.startTransaction(this.#caller, length, counts, Float64Array.from(watches)),
    );
  }

  /** Subscribes a new connection, and returns the function that ends it. */
  subscribe<T>(
    words: readonly Word[],
    decode: Decode<T>,
    receive: (pushes: T) => void,
    onLost: (reason: Error) => void,
  ): () => void {
    const { engine } = this;
    const lose = (reason: Error): void => soon(() => onLost(reason));
    const finish = engine.drive((host) => {
      const client = this.#startAside(host, words);
      const end = this.#keep(client, () => lose(connectionClosed()));
      engine.attach(client, {
        onOutput: () => {
          const pushes = engine.take(host, client, decode);
          soon(() => receive(pushes));
          if (host.state(client) & CLOSING) end(host);
        },
        onEnd: lose,
      });
      if (engine.pollThroughStorage(host, client) !== REPLIED) return end;
      const refusal = engine.takeReply(host, client, asText);
      if (!(refusal instanceof ReplyError)) return end;
      end(host);
      throw refusal;
    });
    return () => engine.driveIfAlive(finish);
  }

  /** Resolves once every write so far would survive a power cut. */
  async flush(): Promise<void> {
    const { engine } = this;
    const hasLog = engine.drive((host) => host.setting("appendonly") === "yes");
    if (!engine.storage) return;
    const { store, failureListeners } = engine.storage;
    await store.drain?.();
    await this.engine.drive((host) => {
      const client = this.#startAside(host, hasLog ? ["WAITAOF", "1", "0", "0"] : ["SAVE"]);
      const failure = new AbortController();
      const fail = (error: Error): void => soon(() => failure.abort(error));
      failureListeners.add(fail);
      return this.#awaitOther(client, asText, failure.signal)
        .catch((cause: unknown) => {
          throw cause instanceof ReplyError ? new StorageError(cause.message, { cause }) : cause;
        })
        .finally(() => failureListeners.delete(fail));
    });
  }

  async exportRdb(): Promise<Uint8Array<ArrayBuffer>> {
    const rdb = this.engine.drive((host) => host.exportRdb());
    if (rdb) return rdb as Uint8Array<ArrayBuffer>;
    await this.#engine.delay(EXPORT_RETRY_MS);
    return this.exportRdb();
  }

  async importRdb(rdb: Uint8Array): Promise<void> {
    const cause = this.engine.drive((host) => host.importRdb(this.#engine.stage(host, rdb)));
    if (cause !== undefined) throw new StorageError(`cannot import the snapshot: ${cause}`);
    // The data has been replaced, so this is no error of the import's. The next `flush` reports it.
    await this.flush().catch(() => undefined);
  }

  /** Ends all of its connections. */
  end(): void {
    if (this.#hasEnded) return;
    this.#engine.driveIfAlive((host) => {
      for (const end of this.#others) end(host);
      this.#held?.onEnd(connectionClosed());
      this.#hasEnded = true;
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
      },
      onEnd: (reason) => this.#held?.onEnd(reason),
    });
  }

  /** Makes a call on the caller, in its turn. */
  #call<T>(
    words: readonly Word[],
    decode: Decode<T>,
    signal: AbortSignal | undefined,
    start: Start,
  ): T | Promise<T> {
    const engine = this.#engine;
    const work = (host: Host): T | Promise<T> => {
      start(host, engine.write(host, words));
      return this.#finish(host, decode, signal);
    };
    return this.#inTurn(signal, () => unlessRefused(this.engine.drive(work)));
  }

  /** Begins a call on a new client like the caller, and returns that. */
  #startAside(host: Host, words: readonly Word[]): number {
    const client = host.startAside(this.#caller, this.#engine.write(host, words));
    if (client === undefined) throw connectionClosed();
    return client;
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

  /** Gives the reply to the call that the caller has begun, or a promise of it. */
  readonly #finish = <T>(host: Host, decode: Decode<T>, signal?: AbortSignal): T | Promise<T> => {
    const [engine, before] = [this.#engine, this.#caller];
    const progress = engine.pollThroughStorage(host, before);
    if (progress === REPLIED) return engine.takeReply(host, before, decode);
    if (progress === CLOSED) {
      engine.detach(before);
      this.#adopt(host.reconnect(before));
      this.#multi.note(["RESET"]);
      throw connectionClosed();
    }
    const clients = host.stepAside(before);
    if (clients.length === 0) return this.#awaitCaller(decode, signal);
    this.#adopt(clients[0]!);
    return this.#awaitOther(clients[1]!, decode, signal);
  };

  /** As on any connection, later calls wait behind this one. */
  #awaitCaller<T>(decode: Decode<T>, signal: AbortSignal | undefined): Promise<T> {
    const [engine, caller, line] = [this.#engine, this.#caller, (this.#line ??= new Set())];
    const [promise, listener] = this.#listen(caller, decode, signal, () => {
      this.#held = undefined;
      engine.waiting.delete(caller);
      soon(() => {
        for (const go of line) {
          if (this.#held) return;
          line.delete(go);
          go();
        }
        if (!this.#held) this.#line = undefined;
      });
    });
    this.#held = listener;
    engine.waiting.add(caller);
    return promise;
  }

  /** The client then ends, unless `linger` takes that upon itself after a reply. */
  #awaitOther<T>(
    client: number,
    decode: Decode<T>,
    signal: AbortSignal | undefined,
    linger?: (end: (host: Host) => void) => void,
  ): Promise<T> {
    const end = this.#keep(client, () => listener.onEnd(connectionClosed()));
    const [promise, listener] = this.#listen(client, decode, signal, (host, isFulfilled) => {
      if (isFulfilled && linger) linger(end);
      else if (host) end(host);
    });
    this.#engine.attach(client, listener);
    return promise;
  }

  /**
   * A promise of the reply to a client's call, and the listener that settles it. `onOver` is called
   * once, with no host if the client has gone.
   */
  #listen<T>(
    client: number,
    decode: Decode<T>,
    signal: AbortSignal | undefined,
    onOver: (host: Host | undefined, isFulfilled: boolean) => void,
  ): [Promise<T>, Listener] {
    const engine = this.#engine;
    let [isOver, isCancelled] = [false, false];
    let listener!: Listener;
    let cancel!: (host: Host) => void;
    const promise = new Promise<T>((resolve, reject) => {
      listener = {
        onOutput: (host) => {
          if (isOver) return;
          const progress = host.poll(client);
          if (progress !== REPLIED && progress !== CLOSED) return;
          isOver = true;
          const reply =
            progress === REPLIED ? engine.takeReply(host, client, decode) : connectionClosed();
          if (reply instanceof Error) reject(reply);
          else resolve(reply);
          onOver(host, !isCancelled && !(reply instanceof Error));
        },
        onEnd: (reason) => {
          if (isOver) return;
          isOver = true;
          reject(reason);
          onOver(undefined, false);
        },
      };
      cancel = (host) => {
        // Once it has run, its caller must get what it has taken.
        if (isOver || !host.cancel(client)) return;
        isCancelled = true;
        reject(signal?.reason);
        listener.onOutput(host);
      };
    });
    return [onAbort(signal, promise, () => engine.driveIfAlive(cancel)), listener];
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
