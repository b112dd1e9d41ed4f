// Calls that take turns, in the order in which they were made.

import { onAbort } from "../../signals.js";

interface Turn {
  /** Resolves when the next may begin. */
  begin(): Promise<void>;
  reject(error: unknown): void;
}

export class Line {
  readonly #turns = new Set<Turn>();
  #isMoving = false;

  /** The turn ends with `work`, or when that calls `stepAside`. `signal` ends the wait for it. */
  join<T>(signal: AbortSignal | undefined, work: (stepAside: () => void) => Promise<T>): Promise<T> {
    let turn!: Turn;
    const outcome = new Promise<T>((resolve, reject) => {
      signal?.throwIfAborted();
      const begin = () => new Promise<void>((end) => void work(end).then(resolve, reject).then(end));
      this.#turns.add((turn = { begin, reject }));
      if (!this.#isMoving) void this.#move();
    });
    return onAbort(signal, outcome, () => this.#turns.delete(turn) && turn.reject(signal?.reason));
  }

  /** Fails those that have not begun. */
  clear(error: Error): void {
    for (const { reject } of this.#turns) reject(error);
    this.#turns.clear();
  }

  async #move(): Promise<void> {
    this.#isMoving = true;
    for (const turn of this.#turns) {
      this.#turns.delete(turn);
      await turn.begin();
    }
    this.#isMoving = false;
  }
}
