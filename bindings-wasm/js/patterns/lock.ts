// Lock and Redlock: how a hold is waited for, and how nested blocks find it.

import { createContext } from "#context";

import { wrongType } from "../errors.js";
import { type Ballot, MajorityBallot, SingleBallot, type Terms } from "./ballot.js";
import * as checks from "./checks.js";
import { LockTimeoutError } from "./errors.js";
import { type Hold, LeasedHold } from "./hold.js";
import { type PatternClient, connect } from "./server.js";
import { now, within } from "./time.js";

export interface LockOptions {
  /** How long the lock outlives a holder that has crashed. 30,000 by default. */
  leaseMs?: number;
  /** How long to wait for it. By default for ever. */
  timeoutMs?: number;
  /** Whether the lease is renewed for as long as the lock is held, as it is by default. */
  renew?: boolean;
}

export interface RedlockOptions extends LockOptions {
  /** The share of the lease by which the servers' clocks may run fast. 0.01 by default. */
  drift?: number;
  /** A server that has not answered in this time counts as down. 1,000 by default. */
  serverTimeoutMs?: number;
}

export interface WaitOptions {
  timeoutMs?: number;
  /** Ends the wait with a rejection. */
  signal?: AbortSignal;
}

/** Servers expire keys to the millisecond, whatever their clocks' drift. */
const EXPIRY_PRECISION_MS = 2;

/** One call of `run`. */
interface Block {
  readonly terms: Terms;
  readonly hold: LeasedHold;
  /** Timers and promises that its work began stay in its context afterwards. */
  isOver: boolean;
  /** The end of all the calls so far that are directly within it, on the same lock. */
  inner: Promise<unknown>;
}

/** Those that the running code is within, the innermost last. */
const blocks = createContext<readonly Block[]>();

function termsOf(clients: readonly PatternClient[], name: string, options: LockOptions): Terms {
  const { leaseMs: lease = 30_000, renew: renews = true } = options;
  if (typeof renews !== "boolean") throw wrongType("renew", "a boolean", renews);
  const leaseMs = checks.milliseconds("leaseMs", lease);
  return {
    servers: clients.map(connect),
    name: checks.name(name),
    leaseMs,
    validityMs: leaseMs,
    renews,
    serverTimeoutMs: Infinity,
  };
}

function isSameLock(left: Terms, right: Terms): boolean {
  return (
    left.name === right.name &&
    left.servers.length === right.servers.length &&
    left.servers.every((server) => right.servers.includes(server))
  );
}

export abstract class BaseLock {
  readonly name: string;
  readonly #terms: Terms;
  readonly #timeoutMs: number;
  readonly #Ballot: new (terms: Terms) => Ballot;

  protected constructor(terms: Terms, kind: new (terms: Terms) => Ballot, timeoutMs?: number) {
    this.name = terms.name;
    this.#terms = terms;
    this.#timeoutMs = checks.patience(timeoutMs);
    this.#Ballot = kind;
  }

  /** Tries once, and resolves to null if another holds the lock. */
  tryAcquire(): Promise<Hold | null> {
    return this.#take(0);
  }

  /** Waits for the lock, or rejects with a `LockTimeoutError`. Each call is another contender. */
  acquire(options: WaitOptions = {}): Promise<Hold> {
    return this.#acquire(options);
  }

  /**
   * Holds the lock while `work` runs. Calls of `run` within `work` enter the same hold, one at a
   * time, but in a browser only those before its first `await`.
   */
  async run<T>(work: (hold: Hold) => T | Promise<T>, options: WaitOptions = {}): Promise<T> {
    checks.callable("work", work);
    const terms = this.#terms;
    const outer = (blocks.getStore() ?? []).filter((it) => !it.isOver && !it.hold.isReleased);
    const parent = outer.findLast((it) => isSameLock(it.terms, terms));
    let end!: () => void;
    const ended = new Promise<void>((resolve) => (end = resolve));
    try {
      const hold = await (parent ? this.#enter(parent, ended, options) : this.#acquire(options));
      const block = { terms, hold, isOver: false, inner: Promise.resolve() };
      let result: T;
      try {
        result = await blocks.run([...outer, block], () => work(hold));
      } catch (error) {
        block.isOver = true;
        // The work's own error must not be replaced.
        await hold.release().catch(() => undefined);
        throw error;
      }
      block.isOver = true;
      await hold.release();
      return result;
    } finally {
      end();
    }
  }

  async #enter(parent: Block, ended: Promise<void>, options: WaitOptions): Promise<LeasedHold> {
    const { timeoutMs, signal } = this.#patience(options);
    const { hold, inner: earlier } = parent;
    parent.inner = earlier.then(() => ended);
    await hold.reenter();
    try {
      if (await within(timeoutMs, earlier, signal)) return hold;
      throw this.#timeout(timeoutMs);
    } catch (error) {
      await hold.release().catch(() => undefined);
      throw error;
    }
  }

  async #acquire(options: WaitOptions): Promise<LeasedHold> {
    const { timeoutMs, signal } = this.#patience(options);
    const hold = await this.#take(timeoutMs, signal);
    if (hold) return hold;
    throw this.#timeout(timeoutMs);
  }

  #patience(options: WaitOptions): WaitOptions & { timeoutMs: number } {
    const { timeoutMs = this.#timeoutMs } = checks.options(options, "timeoutMs", "signal");
    return { ...options, timeoutMs: checks.patience(timeoutMs) };
  }

  #timeout(ms: number): LockTimeoutError {
    return new LockTimeoutError(`could not get the lock '${this.name}' in ${ms} ms`);
  }

  async #take(patienceMs: number, signal?: AbortSignal): Promise<LeasedHold | null> {
    const deadline = now() + patienceMs;
    for (let tries = 1; ; tries++) {
      signal?.throwIfAborted();
      const ballot = new this.#Ballot(this.#terms);
      const validUntil = now() + this.#terms.validityMs;
      if (await ballot.take(validUntil)) return new LeasedHold(this.#terms, ballot, validUntil);
      if (now() >= deadline) return null;
      await ballot.waitToRetry(deadline - now(), tries, signal);
    }
  }
}

/** A lock that has one holder at a time, among all processes. */
export class Lock extends BaseLock {
  constructor(client: PatternClient, name: string, options: LockOptions = {}) {
    checks.options(options, "leaseMs", "timeoutMs", "renew");
    super(termsOf([client], name, options), SingleBallot, options.timeoutMs);
  }
}

/** A `Lock` that is held on a majority of independent servers. */
export class Redlock extends BaseLock {
  constructor(clients: readonly PatternClient[], name: string, options: RedlockOptions = {}) {
    checks.options(options, "leaseMs", "timeoutMs", "renew", "drift", "serverTimeoutMs");
    if (!Array.isArray(clients)) throw wrongType("clients", "an array", clients);
    if (clients.length === 0 || new Set(clients).size < clients.length) {
      throw new RangeError("clients must have one client for each server");
    }
    const terms = termsOf(clients, name, options);
    const { drift = 0.01, serverTimeoutMs: timeout = 1000 } = options;
    const serverTimeoutMs = checks.milliseconds("serverTimeoutMs", timeout);
    const driftMs = terms.leaseMs * checks.number("drift", drift, 0, 1) + EXPIRY_PRECISION_MS;
    const validityMs = terms.leaseMs - driftMs;
    if (validityMs <= 0) throw new RangeError("leaseMs must exceed the allowance for drift");
    super({ ...terms, validityMs, serverTimeoutMs }, MajorityBallot, options.timeoutMs);
  }
}
