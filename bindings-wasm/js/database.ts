import type { Host } from "../generated/ruddle_wasm.js";
import { Alarm } from "./alarm.js";
import { ClosedError, ReplyError, RuddleError } from "./errors.js";
import type { Platform } from "./platform.js";
import { type Reply, readReply } from "./reply.js";
import { type Argument, maxRequestLength, toWords, writeRequest } from "./request.js";

/** A database, as `open` gives it. */
export interface Database {
  /**
   * Runs any command and returns its reply, or throws a `ReplyError`.
   *
   * A command that has to wait, as BLPOP does on an empty list, returns a promise instead, and
   * other calls go on meanwhile. So `await` any command that may block.
   */
  call(command: string, ...args: Argument[]): Reply | Promise<Reply>;

  /** Frees the database. Later calls throw a `ClosedError`, and blocked ones reject with it. */
  close(): Promise<void>;
}

interface Waiter {
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

/** Lengths cross to the engine as 32 bits, and it allocates no more than half of that range. */
const MAX_REQUEST_BYTES = 2 ** 31 - 1;

export class EmbeddedDatabase implements Database {
  #host: Host | undefined;
  readonly #memory: WebAssembly.Memory;
  #view = new Uint8Array(0);
  readonly #alarm: Alarm;
  readonly #waiters = new Map<number, Waiter>();

  constructor(host: Host, memory: WebAssembly.Memory, platform: Platform) {
    this.#host = host;
    this.#memory = memory;
    this.#alarm = new Alarm(platform, () => this.#onAlarm());
  }

  call(command: string, ...args: Argument[]): Reply | Promise<Reply> {
    const words = toWords(command, args);
    return this.#drive((host) => {
      if (host.reconnectIfEnded()) throw new ClosedError("the connection is closed");
      const room = maxRequestLength(words);
      const start = room > MAX_REQUEST_BYTES ? 0 : host.reserve(room);
      if (start === 0) throw new RangeError(`the arguments of ${command} do not fit in memory`);
      const ticket = host.call(writeRequest(words, this.#bytes(), start));
      if (ticket !== 0) {
        return new Promise((resolve, reject) => this.#waiters.set(ticket, { resolve, reject }));
      }
      const reply = this.#reply(host);
      if (reply instanceof ReplyError) throw reply;
      return reply;
    });
  }

  async close(): Promise<void> {
    const host = this.#host;
    this.#abandon(new ClosedError("the database is closed"));
    host?.free();
  }

  /** Runs `work` at the present time, with the timers before it and the waking after it. */
  #drive<T>(work: (host: Host) => T): T {
    const host = this.#host;
    if (!host) throw new ClosedError("the database is closed");
    const nowMs = performance.now();
    try {
      host.tick(Date.now(), nowMs);
      return work(host);
    } catch (cause) {
      if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
      // A trap unwinds nothing, so this engine can be neither used nor freed.
      const error = new RuddleError("the engine has crashed, and its data is lost", { cause });
      this.#abandon(error);
      throw error;
    } finally {
      if (this.#host) {
        this.#answerWaiters(host);
        this.#alarm.set(nowMs, host.timeoutMs(), this.#waiters.size > 0);
      }
    }
  }

  #onAlarm(): void {
    try {
      this.#drive(() => undefined);
    } catch (error) {
      // A crash closes the database, which its callers will hear of. The program goes on.
      if (this.#host) throw error;
    }
  }

  #answerWaiters(host: Host): void {
    for (let ticket = host.nextAnswered(); ticket !== 0; ticket = host.nextAnswered()) {
      const waiter = this.#waiters.get(ticket);
      this.#waiters.delete(ticket);
      const wasKilled = host.replyLength() === 0;
      const reply = wasKilled ? new ClosedError("the connection is closed") : this.#reply(host);
      if (reply instanceof Error) waiter?.reject(reply);
      else waiter?.resolve(reply);
    }
  }

  #abandon(reason: Error): void {
    this.#host = undefined;
    this.#alarm.clear();
    for (const waiter of this.#waiters.values()) waiter.reject(reason);
    this.#waiters.clear();
  }

  #reply(host: Host): Reply {
    return readReply(this.#bytes(), host.replyAddress(), host.replyLength());
  }

  #bytes(): Uint8Array {
    // When the memory grows, its old views become empty.
    if (this.#view.length === 0) this.#view = new Uint8Array(this.#memory.buffer);
    return this.#view;
  }
}
