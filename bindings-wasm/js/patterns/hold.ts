// One holding of a lock, from its acquisition to its release.

import type { Ballot, Terms, Verdict } from "./ballot.js";
import { LockError, LockLostError, LockNotOwnedError } from "./errors.js";
import { now, startBackgroundTimer } from "./time.js";

/** Whoever has this object holds the lock. */
export interface Hold {
  /** The fencing token, which is greater than that of every earlier holder. */
  readonly token: number;
  /** Turns false on the last release, or as soon as the lease may have ended. */
  readonly held: boolean;
  /** Aborted with a `LockLostError` if the lease ends before the release. */
  readonly signal: AbortSignal;
  /** Enters once more, so that it takes one more `release`. */
  reenter(): Promise<Hold>;
  /** Starts the lease anew, or rejects with a `LockLostError`. */
  extend(): Promise<void>;
  /** Rejects with a `LockNotOwnedError` unless the lock was held all along. */
  release(): Promise<void>;
}

/** Re-entry is counted here and not on the server, so a request that is sent twice is harmless. */
export class LeasedHold implements Hold {
  readonly #terms: Terms;
  readonly #ballot: Ballot;
  readonly #loss = new AbortController();
  #validUntil: number;
  #depth = 1;
  #isRenewing = false;
  #cancelTimer: (() => void) | undefined;

  constructor(terms: Terms, ballot: Ballot, validUntil: number) {
    this.#terms = terms;
    this.#ballot = ballot;
    this.#validUntil = validUntil;
    this.#watch();
  }

  get token(): number {
    return this.#ballot.token;
  }

  get held(): boolean {
    return this.#depth > 0 && !this.signal.aborted && now() < this.#validUntil;
  }

  get signal(): AbortSignal {
    return this.#loss.signal;
  }

  get isReleased(): boolean {
    return this.#depth === 0;
  }

  async reenter(): Promise<Hold> {
    this.#checkOwned();
    // Counted first, or a release meanwhile would be taken for the last.
    this.#depth++;
    try {
      await this.#renew();
    } catch (error) {
      await this.release().catch(() => undefined);
      throw error;
    }
    return this;
  }

  async extend(): Promise<void> {
    if (await this.#renew()) return;
    throw new LockError(`too few servers answered to extend the lock '${this.#terms.name}'`);
  }

  async #renew(): Promise<Verdict> {
    this.#checkOwned();
    const asked = now();
    const verdict = this.held && (await this.#ballot.renew());
    this.#checkOwned();
    if (verdict === false || !this.held) throw this.#lose();
    if (verdict) this.#validUntil = Math.max(this.#validUntil, asked + this.#terms.validityMs);
    return verdict;
  }

  async release(): Promise<void> {
    this.#checkOwned();
    const wasHeld = this.held;
    if (--this.#depth > 0) {
      if (wasHeld) return;
      throw this.#lose();
    }
    this.#cancelTimer?.();
    const verdict = await this.#ballot.drop().catch((error: unknown) => {
      if (wasHeld) throw error;
      return false;
    });
    if (!(verdict ?? wasHeld) || this.signal.aborted) throw this.#lose();
  }

  #checkOwned(): void {
    if (this.isReleased) throw new LockNotOwnedError(`the lock '${this.#terms.name}' is released`);
  }

  #lose(): unknown {
    const message = `the lock '${this.#terms.name}' was lost, and another may have held it since`;
    this.#cancelTimer?.();
    this.#loss.abort(new LockLostError(message));
    return this.signal.reason;
  }

  /** The timer goes on during a renewal, so that the holder is told in time even if that hangs. */
  #watch(): void {
    const { renews, validityMs } = this.#terms;
    const left = this.#validUntil - now();
    const renewalIn = (): number => this.#validUntil - now() - (validityMs * 2) / 3;
    const pause = renews ? Math.min(Math.max(renewalIn(), validityMs / 10), left) : left;
    this.#cancelTimer = startBackgroundTimer(() => {
      if (!this.held) return void this.#lose();
      this.#watch();
      if (!renews || this.#isRenewing || renewalIn() > 0) return;
      this.#isRenewing = true;
      // Two thirds of the lease are left for tries that fail.
      this.#renew()
        .catch(() => undefined)
        .finally(() => (this.#isRenewing = false));
    }, pause);
  }
}
