import type { Platform } from "./platform.js";

/** `setTimeout` takes a longer delay for 1 ms. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** One timer for the engine's next deadline. It may ring early, so that it is seldom restarted. */
export class Alarm {
  readonly #platform: Platform;
  readonly #ring: () => void;
  #cancel: (() => void) | undefined;
  #dueMs = Infinity;
  #keepsProcessAlive = false;

  constructor(platform: Platform, ring: () => void) {
    this.#platform = platform;
    this.#ring = ring;
  }

  set(nowMs: number, delayMs: number, keepsProcessAlive: boolean): void {
    if (delayMs === Infinity) return this.clear();
    // Deadlines are whole milliseconds of another clock, so the same one wavers by up to 1 ms.
    const ringsInTime = this.#dueMs <= nowMs + delayMs + 1;
    if (ringsInTime && keepsProcessAlive === this.#keepsProcessAlive) return;
    this.clear();
    this.#dueMs = nowMs + delayMs;
    this.#keepsProcessAlive = keepsProcessAlive;
    const ring = () => {
      this.clear();
      this.#ring();
    };
    const timerMs = Math.min(Math.ceil(delayMs), MAX_DELAY_MS);
    this.#cancel = this.#platform.startTimer(ring, timerMs, keepsProcessAlive);
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    this.#dueMs = Infinity;
  }
}
