// Tells a holder that is suspended from one that is slow, and keeps Node alive for what is awaited.

import { clearTimeout, setTimeout } from "../timers.js";
import { dial } from "./dial.js";

const PERIOD_MS = 1000;
/** Probes are counted, and not time, since this process may have been stopped itself. */
const MAX_SILENT_PROBES = 10;

export class Watchdog {
  readonly #pulse: string;
  readonly #isWaiting: () => boolean;
  readonly #onSilence: () => void;
  #timer: NodeJS.Timeout | undefined;
  #isNeeded = false;
  /** Looks since the last sign of life, each of which but the first has sent a probe. */
  #looks = 0;

  /** It probes while the guest `isWaiting` for another process. */
  constructor(pulse: string, isWaiting: () => boolean, onSilence: () => void) {
    this.#pulse = pulse;
    this.#isWaiting = isWaiting;
    this.#onSilence = onSilence;
  }

  /** Says whether anything is awaited, be it only a message. */
  set isNeeded(isNeeded: boolean) {
    if (isNeeded === this.#isNeeded) return;
    this.#isNeeded = isNeeded;
    this.#looks = 0;
    if (isNeeded) (this.#timer ??= setTimeout(() => this.#look(), PERIOD_MS)).ref();
    else this.#timer?.unref();
  }

  noteSignOfLife(): void {
    this.#looks = 0;
  }

  #look(): void {
    if (this.#isNeeded) this.#timer?.refresh();
    else this.#timer = undefined;
    if (!this.#isWaiting()) return this.noteSignOfLife();
    if (this.#looks++ === 0) return;
    if (this.#looks <= MAX_SILENT_PROBES) return void this.#probe();
    this.#looks = 0;
    this.#onSilence();
  }

  async #probe(): Promise<void> {
    const socket = await dial(this.#pulse).catch(() => undefined);
    if (!socket) return;
    const timer = setTimeout(() => socket.destroy(), MAX_SILENT_PROBES * PERIOD_MS).unref();
    socket.on("data", () => this.noteSignOfLife()).on("close", () => clearTimeout(timer));
  }
}
