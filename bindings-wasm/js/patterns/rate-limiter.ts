// Rate limiters. The algorithms are in rate_limiter.lua.

import source from "#lua/rate_limiter.lua";

import * as checks from "./checks.js";
import type { Item } from "./checks.js";
import { type PatternClient, Script, type Server, connect, keyOf } from "./server.js";

const SCRIPT = new Script(source);
const ALGORITHMS = ["sliding_window", "fixed_window", "funnel"] as const;

export interface RateLimiterOptions {
  limit: number;
  periodMs: number;
  /**
   * `sliding_window`, the default, holds for every span of that length. `fixed_window` counts from
   * a first call until the period is over. `funnel` refills at an even rate.
   */
  algorithm?: (typeof ALGORITHMS)[number];
  /** How many calls a funnel allows at once. By default, `limit`. */
  burst?: number;
}

export interface Decision {
  readonly allowed: boolean;
  readonly remaining: number;
  /** When a call that is refused would be allowed. */
  readonly retryAfterMs: number;
}

/** Allows each subject `limit` calls in `periodMs`. */
export class RateLimiter {
  readonly name: string;
  readonly #server: Server;
  readonly #rule: [algorithm: string, limit: number, periodMs: number, burst: number];

  constructor(client: PatternClient, name: string, options: RateLimiterOptions) {
    this.#server = connect(client);
    this.name = checks.name(name);
    checks.options(options, "limit", "periodMs", "algorithm", "burst");
    const { algorithm = "sliding_window" } = options;
    if (!ALGORITHMS.includes(algorithm)) {
      throw new RangeError(`algorithm must be one of ${ALGORITHMS.join(", ")}, not ${algorithm}`);
    }
    if (options.burst !== undefined && algorithm !== "funnel") {
      throw new RangeError("burst needs the algorithm funnel");
    }
    const limit = checks.count("limit", options.limit);
    const periodMs = checks.milliseconds("periodMs", options.periodMs);
    const burst = checks.count("burst", options.burst ?? limit);
    if ((burst / limit) * periodMs > checks.MAX_MS) {
      throw new RangeError("burst must drain within 100 years");
    }
    this.#rule = [algorithm, limit, periodMs, burst];
  }

  /** Counts a call as `cost` calls, if it is allowed. */
  hit(subject: Item = "", options: { cost?: number } = {}): Promise<Decision> {
    return this.#decide(subject, options, true);
  }

  /** Says whether a call would be allowed, and counts nothing. */
  peek(subject: Item = "", options: { cost?: number } = {}): Promise<Decision> {
    return this.#decide(subject, options, false);
  }

  /** Forgets the subject's calls. */
  async reset(subject: Item = ""): Promise<void> {
    await this.#server.call("unlink", this.#key(subject));
  }

  #key(subject: Item): string {
    const [algorithm, , periodMs] = this.#rule;
    return `${keyOf("rate", this.name, checks.item("subject", subject))}:${algorithm}:${periodMs}`;
  }

  async #decide(subject: Item, options: { cost?: number }, spends: boolean): Promise<Decision> {
    const { cost = 1 } = checks.options(options, "cost");
    const request = [checks.count("cost", cost, 1, this.#rule[3]), Number(spends)];
    const reply = await this.#server.run(SCRIPT, [this.#key(subject)], ...this.#rule, ...request);
    const [allowed, remaining, retryAfterMs] = (reply as unknown[]).map(Number);
    return { allowed: allowed === 1, remaining: remaining!, retryAfterMs: retryAfterMs! };
  }
}
