// A tab's calls that a leader has been sent, and what becomes of them. messages.ts has the protocol.

import {
  type Bytes,
  type Delivery,
  type Request,
  type Result,
  leaderGone,
  toError,
} from "./messages.js";
import type { Ending } from "./terms.js";

export interface Call {
  readonly request: Request;
  readonly signal: AbortSignal | undefined;
  /** It is no part of a MULTI, so it means the same to another leader. */
  readonly standsAlone: boolean;
  /** Of the leader that has it. */
  term: string;
  hasBegun?: boolean;
  /** Kept until its write is stored. */
  result?: Result | undefined;
  resolve(bytes: Bytes | void): void;
  reject(error: unknown): void;
}

export class Calls {
  readonly #byId = new Map<number, Call>();
  readonly #acknowledge: (id: number) => void;

  /** `acknowledge` tells the leader that a pop has been received. */
  constructor(acknowledge: (id: number) => void) {
    this.#acknowledge = acknowledge;
  }

  get size(): number {
    return this.#byId.size;
  }

  add(id: number, call: Call): void {
    this.#byId.set(id, call);
  }

  receive(delivery: Exclude<Delivery, { kind: "pushes" }>): void {
    if (delivery.kind === "stored") {
      for (const [id, { term, result }] of this.#byId) {
        if (term === delivery.term && result && result.appends <= delivery.appends) this.#fulfil(id);
      }
      return;
    }
    const call = this.#byId.get(delivery.id);
    if (call?.term !== delivery.term) return;
    if (delivery.kind === "begun") {
      call.hasBegun = true;
    } else if (delivery.kind === "result") {
      call.result = delivery;
      if (delivery.appends === 0) this.#fulfil(delivery.id);
    } else {
      this.#byId.delete(delivery.id);
      const isAborted = delivery.failure[0] === "AbortError";
      call.reject(isAborted ? call.signal?.reason : toError(delivery.failure));
    }
  }

  /**
   * Settles the calls of earlier terms. If it `keepsUnrun`, those that have not run and can be sent
   * again are kept, and returned.
   */
  settle(past: readonly Ending[], keepsUnrun: boolean): [id: number, Call][] {
    const stored = new Map(past);
    for (const [id, call] of this.#byId) {
      const appends = stored.get(call.term);
      if (call.result && call.result.appends <= (appends ?? 0)) {
        this.#fulfil(id);
        continue;
      }
      const hasNotRun = appends !== undefined && !call.hasBegun;
      const isAborted = hasNotRun && call.signal?.aborted;
      call.result = undefined;
      if (keepsUnrun && hasNotRun && call.standsAlone && !isAborted) continue;
      this.#byId.delete(id);
      call.reject(isAborted ? call.signal?.reason : leaderGone(hasNotRun));
    }
    return [...this.#byId];
  }

  rejectAll(reason: Error): void {
    for (const call of this.#byId.values()) call.reject(reason);
    this.#byId.clear();
  }

  #fulfil(id: number): void {
    const { result, resolve } = this.#byId.get(id)!;
    this.#byId.delete(id);
    if (result?.isLoan) this.#acknowledge(id);
    resolve(result?.bytes);
  }
}
