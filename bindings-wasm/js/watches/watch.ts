// One call of `watch`, and who has the say over it.
//
// A watch lasts in the engine for as long as anybody could use it. Until its handle is used,
// nothing tells whether it is meant for the handle or for `db.multi()`, so the database's
// `Custody` has it too, and works out which of the database's transactions depend on it.

import { toLosslessText } from "../escapes.js";
import type { Word } from "../request.js";
import type { Transport } from "../transport.js";

export type Commands = readonly (readonly Word[])[];

export interface Custody {
  add(watch: Watch): void;
  /**
   * Gives up the watches that a transaction depends on, or that UNWATCH ends. Its commands are a
   * hint, where they are known.
   */
  take(commands: Commands | undefined): Watch[];
  /** Hears that the transaction is over. */
  afterUse?(watches: readonly Watch[]): void;
  /** Hears that such a transaction gave null, which its caller is told after any promise. */
  afterConflict?(): Promise<void> | void;
}

/** What must be done when a watch ends. It does not refer to the watch, which can then be collected. */
type Ending = Set<() => void>;

function perform(ending: Ending): void {
  for (const step of ending) step();
  ending.clear();
}

const collector = new FinalizationRegistry(perform);
let lastNumber = 0;
/** Goes up before the maker of any watch goes on from an `await`. */
let turn = 0;

function toText(word: Word): string {
  return typeof word === "string" ? word : toLosslessText(word);
}

export class Watch {
  readonly number = ++lastNumber;
  readonly keys: readonly string[];
  /** Its handle has been used, or it has ended, so the database's transactions leave it alone. */
  isWithdrawn = false;
  /** Called once, when it is withdrawn or collected. So they must not refer to it. */
  readonly onWithdrawal: Ending = new Set();
  readonly #ending: Ending;
  readonly #turn = turn;

  constructor(transport: Transport, keys: readonly Word[]) {
    this.keys = keys.map(toText);
    this.#ending = endingOf(transport, this.number, this.onWithdrawal);
    collector.register(this, this.#ending);
    void Promise.resolve().then(() => turn++);
  }

  /** Whether the code that made it is still running, as far as can be told. */
  get isFresh(): boolean {
    return this.#turn === turn;
  }

  withdraw(): void {
    this.isWithdrawn = true;
    perform(this.onWithdrawal);
  }

  end(): void {
    this.isWithdrawn = true;
    perform(this.#ending);
  }
}

function endingOf(transport: Transport, number: number, withdrawal: Ending): Ending {
  return new Set([() => perform(withdrawal), () => transport.endWatch(number)]);
}

/** Longer words are taken for values, and not worth decoding. */
const MAX_KEY_BYTES = 1024;

/** Every word that may be a key of these commands. */
export function namesIn(commands: Commands): Set<string> {
  const words = commands.flatMap((command) => command.slice(1));
  return new Set(words.filter(({ length }) => length <= MAX_KEY_BYTES).map(toText));
}

/** The watches of a handle. */
export class OwnCustody implements Custody {
  readonly #watches: Watch[];

  constructor(first: Watch) {
    this.#watches = [first];
  }

  claim(): void {
    if (this.#watches[0]?.isWithdrawn === false) this.#watches[0].withdraw();
  }

  add(watch: Watch): void {
    this.claim();
    this.#watches.push(watch);
  }

  take(): Watch[] {
    this.claim();
    return this.#watches.splice(0);
  }

  afterUse(watches: readonly Watch[]): void {
    for (const watch of watches) watch.end();
  }
}
