// Deposes a leader that has stopped running but keeps its locks, as a frozen tab does.
//
// A page that is told of its freezing says so, by a lock. A worker is not told, and neither is a page
// in every browser, so a long silence counts too. terms.ts keeps a deposed leader from writing.

import { breakLock, holdLock } from "./locks.js";
import { address } from "./messages.js";

const PERIOD_MS = 250;
/** Longer than a script may run by default. */
const MAX_SILENCE_MS = 8000;
/** This tab may have been stopped itself, so the leader must also have missed this many questions. */
const MIN_QUESTIONS = 4;

export class Watchdog {
  readonly #name: string;
  readonly #isWaiting: () => boolean;
  readonly #ask: () => void;
  #isAwake = false;
  #silence: { readonly holder: unknown; readonly sinceMs: number; questions: number } | undefined;

  /** It watches while the tab `isWaiting` for another, and calls `ask` for a sign of life. */
  constructor(name: string, life: AbortSignal, isWaiting: () => boolean, ask: () => void) {
    this.#name = name;
    this.#isWaiting = () => !life.aborted && isWaiting();
    this.#ask = ask;
    this.#declareFreezes(life);
  }

  /** To be called when the tab begins to wait. */
  wake(): void {
    if (!this.#isAwake) setTimeout(() => void this.#look(), PERIOD_MS);
    this.#isAwake = true;
  }

  noteSignOfLife(): void {
    this.#silence = undefined;
  }

  async #look(): Promise<void> {
    // The query fails in a page that is being left.
    const { held = [] } = await navigator.locks.query().catch((): LockManagerSnapshot => ({}));
    this.#isAwake = false;
    if (!this.#isWaiting()) return this.noteSignOfLife();
    this.wake();
    const holder = held.find(({ name }) => name === address(this.#name))?.clientId;
    const holds = (lock: string): boolean =>
      held.some(({ name, clientId }) => name === lock && clientId === holder);
    if (!this.#silence || this.#silence.holder !== holder) {
      this.#silence = { holder, sinceMs: performance.now(), questions: 0 };
    }
    const { sinceMs, questions } = this.#silence;
    const isSilent = questions >= MIN_QUESTIONS && performance.now() - sinceMs > MAX_SILENCE_MS;
    if (holder !== undefined && (isSilent || holds(address(this.#name, "frozen")))) {
      this.#silence = undefined;
      await Promise.all([this.#name, address(this.#name)].filter(holds).map(breakLock));
    } else {
      this.#silence.questions++;
      this.#ask();
    }
  }

  #declareFreezes(life: AbortSignal): void {
    let declared: Promise<(() => void) | undefined> | undefined;
    const retract = (): void => void declared?.then((free) => free?.());
    const declare = (): void => {
      declared = holdLock(address(this.#name, "frozen"), { mode: "shared" }).catch(() => undefined);
    };
    // A worker's page may pass these events on to it.
    const target: EventTarget = globalThis.document ?? globalThis;
    target.addEventListener("freeze", declare, { signal: life });
    target.addEventListener("resume", retract, { signal: life });
    life.addEventListener("abort", retract);
  }
}
