import type { Platform } from "./platform.js";

function isBuiltIn(reader: () => number): boolean {
  return Function.prototype.toString.call(reader).includes("[native code]");
}

/**
 * The engine's two times. Keys expire by the date, and timeouts follow a clock that never goes back.
 *
 * A test that replaces `Date.now` has taken charge of time, and then both follow the date. Not every
 * library of fake timers replaces `performance.now`, but all replace that.
 */
export class Clock {
  dateMs = 0;
  monotonicMs = 0;
  isFaked = false;
  readonly #platform: Platform;
  #dateReader: (() => number) | undefined;
  #lastReadingMs = 0;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.read();
  }

  /** False for the rest of the millisecond in which it was read, which is quicker to find out. */
  get isStale(): boolean {
    return Date.now() !== this.dateMs || Date.now !== this.#dateReader;
  }

  read(): void {
    const isNewReader = Date.now !== this.#dateReader;
    if (isNewReader) this.isFaked = !isBuiltIn((this.#dateReader = Date.now));
    this.dateMs = Date.now();
    const readingMs = this.isFaked ? this.dateMs : this.#platform.monotonicMs();
    if (!isNewReader) this.monotonicMs += Math.max(readingMs - this.#lastReadingMs, 0);
    this.#lastReadingMs = readingMs;
  }

  /** Says that a wait for this moment has ended, which a date that is held still would not show. */
  reach(monotonicMs: number): void {
    this.read();
    this.monotonicMs = Math.max(this.monotonicMs, monotonicMs);
  }
}
