// A queue of jobs that fall due. Its layout is in delay_queue.lua.

import source from "#lua/delay_queue.lua";

import { wrongType } from "../errors.js";
import * as checks from "./checks.js";
import type { Codec, Item } from "./checks.js";
import type { WaitOptions } from "./lock.js";
import { type PatternClient, Script, type Server, connect, keyOf, randomId } from "./server.js";
import { now } from "./time.js";

const SCRIPT = new Script(source);
const PARTS = ["waiting", "claimed", "dead", "payloads", "states", "wake"];
/** Up to here the script's times are exact. */
const LATEST_TIME = Date.UTC(2200, 0);

export interface DelayQueueOptions<T> {
  /** A job that is not acknowledged in this time is given out again. 30,000 by default. */
  ackTimeoutMs?: number;
  /** After so many claims, a job that fails becomes a dead letter. 5 by default. */
  maxAttempts?: number;
  codec?: Codec<T>;
}

export interface PutOptions {
  delayMs?: number;
  /** When it is due, by the server's clock. */
  at?: Date | number;
  /** If the queue has a job of this id, nothing changes. */
  id?: Item;
}

export interface Job<T> {
  readonly id: string;
  readonly payload: T;
  /** The claims so far. */
  readonly attempts: number;
  /** Tells this claim from the others. */
  readonly receipt: string;
}

export interface JobCounts {
  readonly waiting: number;
  readonly claimed: number;
  readonly dead: number;
}

/** Jobs that each go to one worker when they are due. */
export class DelayQueue<T = unknown> {
  readonly name: string;
  readonly #server: Server;
  readonly #keys: string[];
  readonly #ackTimeoutMs: number;
  readonly #maxAttempts: number;
  readonly #codec: Codec<T>;

  constructor(client: PatternClient, name: string, options: DelayQueueOptions<T> = {}) {
    this.#server = connect(client);
    this.name = checks.name(name);
    checks.options(options, "ackTimeoutMs", "maxAttempts", "codec");
    this.#ackTimeoutMs = checks.milliseconds("ackTimeoutMs", options.ackTimeoutMs ?? 30_000);
    this.#maxAttempts = checks.count("maxAttempts", options.maxAttempts ?? 5);
    this.#codec = checks.codec(options.codec);
    this.#keys = PARTS.map((part) => `${keyOf("queue", this.name)}:${part}`);
  }

  /** Adds a job, and resolves to its id. */
  async put(payload: T, options: PutOptions = {}): Promise<string> {
    const { delayMs = 0, at, id = randomId() } = checks.options(options, "delayMs", "at", "id");
    if (at !== undefined && delayMs !== 0) throw new RangeError("give delayMs or at, not both");
    const atMs = at === undefined ? "" : checks.number("at", at?.valueOf(), 0, LATEST_TIME);
    const when = [checks.milliseconds("delayMs", delayMs, 0), atMs];
    await this.#run("put", checks.name(id, "id"), this.#codec.stringify(payload), ...when);
    return String(id);
  }

  /** Removes a job or a dead letter. False if there is none, or a worker has it. */
  async cancel(id: Item): Promise<boolean> {
    return this.#change("cancel", checks.name(id, "id"));
  }

  /** Waits for the job that is due first. Resolves to null after `timeoutMs`, which may be 0. */
  async claim(options: WaitOptions = {}): Promise<Job<T> | null> {
    const { timeoutMs, signal } = checks.options(options, "timeoutMs", "signal");
    const deadline = now() + checks.patience(timeoutMs);
    const receipt = randomId();
    for (let hasWaited = false; ; hasWaited = true) {
      signal?.throwIfAborted();
      const isLast = now() >= deadline;
      const terms = [this.#ackTimeoutMs, this.#maxAttempts, Number(isLast && hasWaited)];
      const reply = (await this.#run("claim", receipt, ...terms)) as unknown[];
      if (Number(reply[0]) > 0) return this.#job(reply, receipt);
      if (isLast) return null;
      const dueInMs = Number(reply[1]) < 0 ? Infinity : Number(reply[1]);
      await this.#server.wait(this.#keys.at(-1)!, Math.min(dueInMs, deadline - now()), signal);
    }
  }

  /** Removes a job that is done. False if it has been cancelled or claimed again since. */
  async ack(job: Job<T>): Promise<boolean> {
    return this.#change("ack", ...claimOf(job));
  }

  /** Starts the job's `ackTimeoutMs` anew. False as for `ack`. */
  async extend(job: Job<T>): Promise<boolean> {
    return this.#change("extend", ...claimOf(job), this.#ackTimeoutMs);
  }

  /** Ends this attempt as failed. False as for `ack`. */
  async retry(job: Job<T>, options: { delayMs?: number } = {}): Promise<boolean> {
    const { delayMs = 0 } = checks.options(options, "delayMs");
    return this.#change("retry", ...claimOf(job), checks.milliseconds("delayMs", delayMs, 0));
  }

  /** A page of the jobs that have run out of attempts, oldest first. */
  async deadLetters(start = 0, count = 100): Promise<Job<T>[]> {
    const last = checks.count("start", start, 0) + checks.count("count", count) - 1;
    const replies = (await this.#run("dead_letters", start, last)) as unknown[][];
    return replies.map((reply) => this.#job(reply, ""));
  }

  /** Makes a dead letter due, with all its attempts. False if there is none. */
  async revive(id: Item): Promise<boolean> {
    return this.#change("revive", checks.name(id, "id"));
  }

  async counts(): Promise<JobCounts> {
    const [waiting, claimed, dead] = ((await this.#run("counts")) as unknown[]).map(Number);
    return { waiting: waiting!, claimed: claimed!, dead: dead! };
  }

  #run(...args: (string | number)[]): Promise<unknown> {
    return this.#server.run(SCRIPT, this.#keys, ...args);
  }

  async #change(...args: (string | number)[]): Promise<boolean> {
    return Number(await this.#run(...args)) === 1;
  }

  #job([attempts, id, stored]: unknown[], receipt: string): Job<T> {
    let payload = stored as T;
    try {
      payload = this.#codec.parse(stored as string);
    } catch (cause) {
      // Such a job ends as a dead letter, and must not hide the others there.
      if (receipt) throw new TypeError(`the codec cannot read the job '${id as string}'`, { cause });
    }
    return { id: id as string, payload, attempts: Number(attempts), receipt };
  }
}

function claimOf(job: Job<unknown>): [id: string, receipt: string] {
  if (typeof job?.receipt !== "string") throw wrongType("job", "one that claim gave", job);
  return [job.id, job.receipt];
}
