import type { Clock } from "./clock.js";
import type { Platform } from "./platform.js";

/** `setTimeout` takes a longer delay for 1 ms. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/**
 * A timer for the engine's next deadline. Unless a call waits for it, it may ring early, so that it
 * is seldom restarted.
 *
 * Under fake timers, a deadline that is waited for has one of those as well. The real one stays,
 * since storage must go on in a test that moves no clock.
 */
export class Alarm {
  readonly #platform: Platform;
  readonly #clock: Clock;
  readonly #ring: () => void;
  #cancelReal: (() => void) | undefined;
  #cancelFake: (() => void) | undefined;
  #dueMs = Infinity;
  #isAwaited = false;
  /** The program's `setTimeout` when it was set. */
  #timers: unknown;

  constructor(platform: Platform, clock: Clock, ring: () => void) {
    this.#platform = platform;
    this.#clock = clock;
    this.#ring = () => {
      this.clear();
      ring();
    };
  }

  /** While it `isAwaited`, it keeps the process alive. */
  set(delayMs: number, isAwaited: boolean): void {
    if (delayMs === Infinity) return this.clear();
    const nowMs = this.#clock.monotonicMs;
    // Deadlines are whole milliseconds of another clock, so the same one wavers by up to 1 ms.
    const earlyByMs = nowMs + delayMs - this.#dueMs;
    const serves = !isAwaited || (earlyByMs <= 1 && this.#timers === globalThis.setTimeout);
    if (earlyByMs >= -1 && serves && isAwaited === this.#isAwaited) return;
    this.clear();
    this.#dueMs = nowMs + delayMs;
    this.#isAwaited = isAwaited;
    this.#timers = globalThis.setTimeout;
    const timerMs = Math.min(Math.ceil(delayMs), MAX_DELAY_MS);
    if (isAwaited && this.#clock.isFaked) this.#setFake(timerMs, nowMs + timerMs);
    this.#cancelReal = this.#platform.startTimer(this.#ring, timerMs, isAwaited);
  }

  #setFake(timerMs: number, dueMs: number): void {
    const { setTimeout, clearTimeout } = globalThis;
    const timer = setTimeout(() => {
      this.#clock.reach(dueMs);
      this.#ring();
    }, timerMs);
    this.#cancelFake = () => clearTimeout(timer);
  }

  clear(): void {
    if (this.#dueMs === Infinity) return;
    this.#cancelReal?.();
    this.#cancelFake?.();
    this.#cancelReal = this.#cancelFake = undefined;
    this.#dueMs = Infinity;
  }
}
