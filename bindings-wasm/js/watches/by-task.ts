// In Node, a watch on the database follows the task that made it, across each `await`.
//
// A task's context holds its latest watch, which links to the earlier ones. Whatever is started
// from that context inherits them, and may get a null that it did not need.

import { AsyncLocalStorage } from "node:async_hooks";

import { type Commands, type Custody, type Watch, namesIn } from "./watch.js";

interface Link {
  readonly watch: Watch;
  readonly earlier: Link | undefined;
  /** Its task has come back from an `await` and ended it, and with it the earlier ones. */
  isSpent: boolean;
}

/** How many watches `#untried` remembers, since a task may leave without ending its own. */
const MAX_UNTRIED = 10_000;

export class TaskCustody implements Custody {
  readonly #context = new AsyncLocalStorage<Link | undefined>();
  /** The watches that some context may need. With none, no promise pays for keeping contexts. */
  readonly #needed = new Set<number>();
  /**
   * Those that no transaction has depended on yet. A context is not handed back by a function that
   * is awaited, so a transaction that finds no watch in its own takes those of the keys it names.
   */
  readonly #untried = new Map<number, Watch>();

  add(watch: Watch): void {
    let earlier = this.#context.getStore();
    while (earlier?.watch.isWithdrawn && !earlier.isSpent) earlier = earlier.earlier;
    this.#context.enterWith({ watch, earlier: earlier?.isSpent ? undefined : earlier, isSpent: false });
    this.#needed.add(watch.number);
    this.#untried.set(watch.number, watch);
    if (this.#untried.size > MAX_UNTRIED) this.#untried.delete(this.#untried.keys().next().value!);
    watch.onWithdrawal.add(this.#forget.bind(this, watch.number));
  }

  take(commands: Commands | undefined): Watch[] {
    const latest = this.#context.getStore();
    if (latest) this.#context.enterWith(undefined);
    const watches = [];
    for (let link = latest?.isSpent ? undefined : latest; link; link = link.earlier) {
      if (!link.watch.isWithdrawn) watches.push(link.watch);
    }
    if (watches.length === 0 && this.#untried.size > 0) {
      const names = commands && namesIn(commands);
      for (const watch of this.#untried.values()) {
        if (!names || watch.keys.some((key) => names.has(key))) watches.push(watch);
      }
    }
    for (const { number } of watches) this.#untried.delete(number);
    // A fresh one may be that of a task which has just been started from here, and now waits.
    if (latest && !latest.watch.isFresh && !latest.watch.isWithdrawn) {
      latest.isSpent = true;
      latest.watch.withdraw();
    }
    return watches;
  }

  close(): void {
    this.#needed.clear();
    this.#untried.clear();
    this.#context.disable();
  }

  #forget(number: number): void {
    this.#untried.delete(number);
    if (this.#needed.delete(number) && this.#needed.size === 0) this.#context.disable();
  }
}
