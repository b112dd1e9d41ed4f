// A new leader holds back calls until each tab has subscribed again, so that no message is missed.

import { type Envelope, TAB, address } from "./messages.js";

/** A tab may be frozen, or closing. */
const PATIENCE_MS = 1000;

export class RollCall {
  readonly #name: string;
  readonly #serve: (request: Envelope) => void;
  /** By their locks, the tabs that have not said "present". */
  readonly #absent: Set<string>;
  #held: Envelope[] | undefined = [];
  readonly #timer = setTimeout(() => this.#end(), PATIENCE_MS);

  static async of(name: string, serve: (request: Envelope) => void): Promise<RollCall> {
    const { held = [] } = await navigator.locks.query();
    const frozen = held.filter((lock) => lock.name === address(name, "frozen"));
    const tabs = held
      .filter(({ clientId }) => !frozen.some((lock) => lock.clientId === clientId))
      .map((lock) => lock.name ?? "")
      .filter((lock) => lock === address(name, lock.split(":")[1]) && lock.includes(`:${TAB}`));
    return new RollCall(name, serve, tabs);
  }

  private constructor(name: string, serve: (request: Envelope) => void, tabs: readonly string[]) {
    this.#name = name;
    this.#serve = serve;
    this.#absent = new Set(tabs);
  }

  /** What a tab sends ahead of its "present" restores its connection, and is served at once. */
  admit(request: Envelope): void {
    const lock = address(this.#name, request.tab);
    if (!this.#held || this.#absent.has(lock)) this.#serve(request);
    else this.#held.push(request);
    if (request.kind === "present") this.#absent.delete(lock);
    if (this.#absent.size === 0) this.#end();
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#held = undefined;
  }

  #end(): void {
    const held = this.#held ?? [];
    this.cancel();
    for (const request of held) this.#serve(request);
  }
}
