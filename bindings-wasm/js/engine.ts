// One engine in an instance of its own, with its clock, timer and storage.

import type { Host } from "../generated/ruddle_wasm.js";
import { Alarm } from "./alarm.js";
import { Clock } from "./clock.js";
import { ClosedError, ReplyError, RuddleError, StorageError } from "./errors.js";
import { type Instance, instantiate, instantiateSync, recycle } from "./instance.js";
import type { Platform } from "./platform.js";
import type { Decode, Frames } from "./reply.js";
import { type Word, maxRequestLength, maxWordLength, writeRequest, writeText, writeWord } from "./request.js";
import { Storage, type Store } from "./storage.js";
import { quickerWhenShort } from "./text.js";

/** The bits of `Host.state`. */
export const BLOCKED = 1;
export const AWAITS_STORAGE = 2;
export const CLOSING = 4;

/** What `Host.poll` says of a call. Any other number means that it is blocked. */
export const REPLIED = 0;
export const STORING = 2;
export const CLOSED = 3;

/** What `Host.lendString` gives for a key that is not there. */
const MISSING = -1;
const ADDRESS_BYTES = 4;

export type Stored = string | Uint8Array;
type Memory = Frames & { readonly view: DataView };

/** The owner of a client. It is called within the engine, so it must run no code of the user's. */
export interface Listener {
  /** The client has output, or is closing. */
  onOutput(host: Host): void;
  /** The engine has gone. */
  onEnd(reason: Error): void;
}

type Notice = [kind: "warning" | "opened" | "closed", text: string | undefined];

/** Lengths cross to the engine as 32 bits, and it allocates no more than half of that range. */
const MAX_REQUEST_BYTES = 2 ** 31 - 1;
const MIN_BUFFER_BYTES = 2 ** 16;
/** A buffer that has grown past this is freed before the next small request. */
const MAX_IDLE_BUFFER_BYTES = 2 ** 20;
/** Long work, such as loading, yields to the program this often. */
const SLICE_MS = 4;

export class Engine {
  readonly storage: Storage | undefined;
  /** While any client is in here, the timer keeps Node alive. */
  readonly waiting = new Set<number>();
  /** Each is called once the engine has gone. */
  readonly endListeners = new Set<() => void>();
  #host: Host | undefined;
  #instance: Instance | undefined;
  #frames: Memory;
  readonly #platform: Platform;
  readonly #clock: Clock;
  readonly #alarm: Alarm;
  readonly #listeners = new Map<number, Listener>();
  #bufferAddress = 0;
  #bufferLength = 0;
  /** Whoever waits for the end of opening or closing. */
  #transition: { resolve(): void; reject(error: Error): void } | undefined;
  #closing: Promise<void> | undefined;
  #crash: Error | undefined;

  /** Resolves once `store` has been loaded. After a failure it has been released. */
  static async start(
    platform: Platform,
    settings: Map<string, string>,
    store: Store | undefined,
  ): Promise<Engine> {
    const engine = new Engine(platform, store);
    try {
      engine.#moveInto(await instantiate(), settings);
      if (store) await engine.#transit(() => undefined);
      return engine;
    } catch (error) {
      engine.abandon();
      throw error;
    }
  }

  /** As `start`, for a store that can be hurried through each step. */
  static startSync(
    platform: Platform,
    settings: Map<string, string>,
    store: Store | undefined,
  ): Engine {
    const engine = new Engine(platform, store);
    try {
      engine.#moveInto(instantiateSync(), settings);
      if (store) engine.#loadAtOnce();
      return engine;
    } catch (error) {
      engine.abandon();
      throw error;
    }
  }

  private constructor(platform: Platform, store: Store | undefined) {
    this.#platform = platform;
    this.#frames = this.#view(new ArrayBuffer(0));
    this.#clock = new Clock(platform);
    this.#alarm = new Alarm(platform, this.#clock, () => this.#resume(() => undefined));
    this.storage = store && new Storage(store, (work) => this.#resume(work));
  }

  #moveInto(instance: Instance, settings: Map<string, string>): void {
    const [high = 0n, low = 0n] = crypto.getRandomValues(new BigUint64Array(2));
    const { dateMs, monotonicMs } = this.#clock;
    const words = [...settings].flat();
    const { Host } = instance.bindings;
    this.#instance = instance;
    const [store, seed] = [this.storage?.store, (high << 64n) | low];
    this.#host = new Host(words, store?.legacy, store !== undefined, seed, dateMs, monotonicMs);
  }

  #loadAtOnce(): void {
    let failure: Error | undefined;
    this.#transition = { resolve: () => undefined, reject: (error) => (failure ??= error) };
    for (;;) {
      this.drive((host) => this.finishStorage(host, () => false));
      if (failure) throw failure;
      if (!this.#transition) return;
      if (!this.#sleepUntilDue(this.host)) throw new StorageError("this store needs an await to open");
    }
  }

  /** False if nothing is due, or if the thread may not be held up. */
  #sleepUntilDue(host: Host): boolean {
    const delayMs = host.timeoutMs();
    if (!this.#platform.sleep || delayMs === Infinity) return false;
    const dueMs = this.#clock.monotonicMs + delayMs;
    this.#platform.sleep(delayMs);
    this.#clock.reach(dueMs);
    this.#tick(host);
    return true;
  }

  /** Waits in real time. */
  delay(ms: number): Promise<void> {
    return new Promise((resolve) => this.#platform.startTimer(resolve, ms, true));
  }

  get isOpen(): boolean {
    return this.#host !== undefined && this.#closing === undefined;
  }

  /** For a look, or a change, that gives no client output and needs no timer. */
  get host(): Host {
    return this.#openHost();
  }

  /** Runs a user's `work` at the present time, after the timers and before storage and waking. */
  drive<T>(work: (host: Host) => T): T {
    return this.#enter(this.#openHost(), work);
  }

  /**
   * Runs a command and takes its reply, as within `drive`, but runs the timers
   * only once a millisecond. A reply that is not simply there is left to `finish`.
   */
  exchange<T>(
    client: number,
    words: readonly Word[],
    decode: Decode<T>,
    finish: (host: Host, decode: Decode<T>) => T | Promise<T>,
  ): T | Promise<T> {
    const host = this.#openHost();
    let isSettled = false;
    try {
      const isStale = this.#clock.isStale;
      if (isStale) this.#tick(host);
      const outcome = host.exchange(client, this.write(host, words));
      if (outcome >= 0) {
        isSettled = (outcome & 1) === 1 && !isStale && this.storage === undefined;
        const start = this.#bufferAddress;
        return decode(this.#current(), start, start + (outcome >>> 1));
      }
      this.#tick(host);
      this.storage?.advance(host, this.#clock.monotonicMs);
      return finish(host, decode);
    } catch (cause) {
      throw this.#diagnose(host, cause);
    } finally {
      if (!isSettled && this.#host) this.#settle(host);
    }
  }

  /** A shortcut for GET. Undefined means that nothing was done, and that the command must be run. */
  readString(client: number, key: string, isBinary: boolean): Stored | null | undefined {
    const host = this.#openHost();
    if (this.#clock.isStale) return undefined;
    try {
      const at = this.#reserve(host, ADDRESS_BYTES + maxWordLength(key));
      const { bytes, text, view } = this.#current();
      const length = host.lendString(client, writeWord(key, bytes, at));
      if (length < 0) return length === MISSING ? null : undefined;
      const start = view.getUint32(at, true);
      return isBinary ? bytes.slice(start, start + length) : text(start, start + length);
    } catch (cause) {
      throw this.#diagnose(host, cause);
    }
  }

  #openHost(): Host {
    if (!this.isOpen) throw this.#crash ?? new ClosedError("the database is closed");
    return this.#host as Host;
  }

  /**
   * As `drive`, for work that nobody waits for, and which needs no doing once the engine is gone. If
   * it `isFrequent`, the timers run only once a millisecond.
   */
  driveIfAlive(work: (host: Host) => void, isFrequent = false): void {
    try {
      if (this.#host) this.#enter(this.#host, work, isFrequent);
    } catch (error) {
      // A crash closes the database, which its callers will hear of. The program goes on.
      if (!this.#crash) throw error;
    }
  }

  #enter<T>(host: Host, work: (host: Host) => T, isFrequent = false): T {
    try {
      if (!isFrequent || this.#clock.isStale) this.#tick(host);
      return work(host);
    } catch (cause) {
      throw this.#diagnose(host, cause);
    } finally {
      if (this.#host) this.#settle(host);
    }
  }

  #tick(host: Host): void {
    const clock = this.#clock;
    clock.read();
    host.tick(clock.dateMs, clock.monotonicMs);
    const warning = host.keepHeadroom();
    if (warning !== undefined) this.#warn(warning);
  }

  #warn(line: string): void {
    this.#platform.warn(this.storage ? `${this.storage.store.name}: ${line}` : line);
  }

  #settle(host: Host): void {
    try {
      // What a listener does may give the log more to take.
      do this.storage?.advance(host, this.#clock.monotonicMs);
      while (this.#wakeClients(host));
      this.#takeNotices(host);
      const isAwaited = this.waiting.size > 0 || this.#transition !== undefined;
      if (this.#host) this.#alarm.set(host.timeoutMs(), isAwaited);
    } catch (cause) {
      throw this.#diagnose(host, cause);
    }
  }

  #wakeClients(host: Host): boolean {
    let hasWoken = false;
    for (let client; (client = host.nextClient()) >= 0; hasWoken = true) {
      this.#listeners.get(client)?.onOutput(host);
    }
    return hasWoken;
  }

  #takeNotices(host: Host): void {
    for (let notice; this.#host && (notice = host.nextNotice() as Notice | undefined); ) {
      const [kind, text] = notice;
      if (kind === "warning") {
        this.#warn(String(text));
        continue;
      }
      const transition = this.#transition;
      this.#transition = undefined;
      if (text !== undefined) {
        const verb = kind === "opened" ? "open" : "close";
        transition?.reject(new StorageError(`cannot ${verb} ${this.storage?.store.name}: ${text}`));
        continue;
      }
      if (kind === "closed") {
        this.storage?.store.takeLeave?.(host);
        this.abandon();
      }
      transition?.resolve();
    }
  }

  /** A trap, or a stack overflow, unwinds nothing: the engine stays borrowed, and is lost. */
  #diagnose(host: Host, cause: unknown): unknown {
    try {
      host.timeoutMs();
      if (!(cause instanceof WebAssembly.RuntimeError)) return cause;
    } catch {
      // That is the sign.
    }
    this.#crash ??= new RuddleError("the engine has crashed, and what was not stored is lost", {
      cause,
    });
    this.abandon();
    return this.#crash;
  }

  /** Enters from a timer or a promise, and goes on for a while with any long work. */
  #resume(work: (host: Host) => void): void {
    this.driveIfAlive((host) => {
      work(host);
      const platform = this.#platform;
      const endMs = platform.monotonicMs() + SLICE_MS;
      for (; platform.monotonicMs() < endMs; this.#tick(host)) {
        this.storage?.advance(host, this.#clock.monotonicMs);
        if (host.timeoutMs() > 0) break;
      }
    });
  }

  #transit(begin: (host: Host) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#transition = { resolve, reject };
      this.#resume(begin);
    });
  }

  advance(seconds: number): void {
    this.drive((host) => {
      const refusal = host.advance(seconds);
      if (refusal !== undefined) throw new StorageError(refusal);
      do {
        this.#tick(host);
        this.storage?.advance(host, this.#clock.monotonicMs);
      } while (host.timeoutMs() === 0);
    });
  }

  attach(client: number, listener: Listener): void {
    this.#listeners.set(client, listener);
  }

  detach(client: number): void {
    this.#listeners.delete(client);
    this.waiting.delete(client);
  }

  disconnect(host: Host, client: number): void {
    this.detach(client);
    host.disconnect(client);
  }

  /** Puts words in the engine's buffer, and returns their length. */
  write(host: Host, words: readonly Word[]): number {
    const start = this.#reserve(host, maxRequestLength(words));
    const length = writeRequest(words, this.#current().bytes, start);
    if (length > MAX_IDLE_BUFFER_BYTES && !host.hasRoomForRequest(length)) {
      throw new ReplyError("OOM the command does not fit in what is left of WebAssembly's memory");
    }
    return length;
  }

  /** Puts bytes, or text as a socket would send it, in the engine's buffer. Returns their length. */
  stage(host: Host, data: Word): number {
    const start = this.#reserve(host, maxWordLength(data));
    const { bytes } = this.#current();
    return typeof data === "string" ? writeText(data, bytes, start) : writeWord(data, bytes, start);
  }

  /** Takes all of a client's output. */
  take<T>(host: Host, client: number, decode: Decode<T>): T {
    const start = host.outputAddress(client);
    const length = host.outputLength(client);
    try {
      return decode(this.#current(), start, start + length);
    } finally {
      host.consumeOutput(client, length);
    }
  }

  /** Takes the reply to a session's call, and drops any pushes after it. */
  takeReply<T>(host: Host, client: number, decode: Decode<T>): T {
    const start = host.replyAddress(client);
    const length = host.replyLength(client);
    try {
      return decode(this.#current(), start, start + length);
    } finally {
      host.consumeOutput(client, length);
    }
  }

  /** Does storage, without yielding, until `isDone`. False if the store cannot be waited for. */
  finishStorage(host: Host, isDone: () => boolean): boolean {
    this.storage?.advance(host, this.#clock.monotonicMs);
    while (!isDone()) {
      if (!this.storage?.hurry(host) && host.timeoutMs() > 0) return false;
      this.#tick(host);
      this.storage?.advance(host, this.#clock.monotonicMs);
    }
    return true;
  }

  /** As `Host.poll`, but waits for storage where that can be done without yielding. */
  pollThroughStorage(host: Host, client: number): number {
    for (;;) {
      const progress = host.poll(client);
      if (progress !== STORING || !this.#outwaitStorage(host, client)) return progress;
    }
  }

  /** Waits for a reply that storage holds back, even through a failure. False if it cannot. */
  #outwaitStorage(host: Host, client: number): boolean {
    const isDone = (): boolean => (host.state(client) & AWAITS_STORAGE) === 0;
    while (!this.finishStorage(host, isDone)) {
      // Under `appendfsync always`, a write that has run returns only once a retry has stored it.
      if (!this.#sleepUntilDue(host)) return false;
    }
    return true;
  }

  /** Stores everything, and abandons the engine. After a failure it stays open, unless forced. */
  async close(isForced: boolean): Promise<void> {
    try {
      await (this.#closing ??= this.#shutDown().finally(() => (this.#closing = undefined)));
    } catch (error) {
      if (!isForced) throw error;
      this.abandon();
    }
  }

  async #shutDown(): Promise<void> {
    if (!this.storage) return this.abandon();
    if (this.#host && this.storage.store.drain) await this.storage.store.drain();
    if (this.#host) await this.#transit((host) => host.shutDown());
  }

  /** As `close`, for a process that is exiting. */
  closeAtOnce(): void {
    this.driveIfAlive((host) => {
      host.shutDown();
      this.finishStorage(host, () => false);
    });
    this.abandon();
  }

  /** Gives up the store as it is, and ends every wait. The instance goes to the next, or is collected. */
  abandon(): void {
    const reason = this.#crash ?? new ClosedError("the database is closed");
    if (this.#instance && this.#host && !this.#crash) recycle(this.#instance, this.#host);
    this.#host = this.#instance = undefined;
    this.#frames = this.#view(new ArrayBuffer(0));
    this.#alarm.clear();
    this.storage?.store.release();
    this.#transition?.reject(reason);
    for (const listener of this.#listeners.values()) listener.onEnd(reason);
    for (const listener of this.endListeners) listener();
    this.#listeners.clear();
    this.endListeners.clear();
  }

  #reserve(host: Host, length: number): number {
    const isOversized = this.#bufferLength > MAX_IDLE_BUFFER_BYTES && this.#bufferLength > length;
    if (length > this.#bufferLength || isOversized) {
      this.#bufferLength = Math.max(length, MIN_BUFFER_BYTES);
      this.#bufferAddress = length > MAX_REQUEST_BYTES ? 0 : host.reserve(this.#bufferLength);
      if (this.#bufferAddress === 0) {
        this.#bufferLength = 0;
        throw new RangeError("the arguments do not fit in memory");
      }
    }
    return this.#bufferAddress;
  }

  #current(): Memory {
    // When the memory grows, its old views become empty.
    if (this.#frames.bytes.length === 0 && this.#instance) {
      this.#frames = this.#view(this.#instance.memory.buffer);
    }
    return this.#frames;
  }

  #view(buffer: ArrayBuffer): Memory {
    const bytes = new Uint8Array(buffer);
    const text = quickerWhenShort(bytes, this.#platform.textReader(buffer));
    return { bytes, text, view: new DataView(buffer) };
  }
}
