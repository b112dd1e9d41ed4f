// What IndexedDB keeps of the leaders of a shared database. This is a stored format.
//
// In the store `chunks`, ["term", n] has the id of the nth term and how many appends of its log
// were stored, which tells the tabs which of their last calls have run. ["fence", n] says that the
// term is over. Each change of a leader's adds and deletes that key, and so fails once it is there.

import { numbered, outcome } from "./requests.js";

export type Ending = [term: string, storedAppends: number];

/** A leader that sleeps through more terms than this is stopped only by the loss of its lock. */
const TERMS_KEPT = 256;

export class Term {
  readonly id = crypto.randomUUID();
  /** The earlier terms, of which the latest is last. */
  past: Ending[] = [];
  #number = 0;

  /** Ends the term before this one. */
  async begin(chunks: IDBObjectStore): Promise<void> {
    const [keys, past] = await Promise.all([
      outcome(chunks.getAllKeys(numbered("term"))),
      outcome<Ending[]>(chunks.getAll(numbered("term"))),
    ]);
    const last = (keys.at(-1) as [string, number] | undefined)?.[1] ?? 0;
    [this.past, this.#number] = [past, last + 1];
    chunks.put(true, ["fence", last]);
    for (const word of ["term", "fence"]) chunks.delete(numbered(word, last - TERMS_KEPT));
    this.note(chunks, 0);
  }

  note(chunks: IDBObjectStore, storedAppends: number): void {
    chunks.put([this.id, storedAppends] satisfies Ending, ["term", this.#number]);
  }

  /** As `guard`, for a transaction that must take no room. */
  async check(chunks: IDBObjectStore): Promise<void> {
    const isOver = (await outcome(chunks.count(["fence", this.#number]))) > 0;
    if (isOver) throw new DOMException("another tab has taken over", "ConstraintError");
  }

  /** Makes the transaction fail with a ConstraintError if the term is over. */
  guard(chunks: IDBObjectStore): void {
    chunks.add(true, ["fence", this.#number]);
    chunks.delete(["fence", this.#number]);
  }
}

export function isFenced(error: unknown): boolean {
  return (error as Error | undefined)?.name === "ConstraintError";
}
