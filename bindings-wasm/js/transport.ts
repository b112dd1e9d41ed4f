// What the methods of a database run on: a `Session`, or one in another tab.

import type { Decode } from "./reply.js";
import type { Word } from "./request.js";

export interface Terms {
  /** Ends the request for as long as it has done nothing. */
  readonly signal?: AbortSignal | undefined;
  /** The watches that its EXEC depends on. One that is not known counts as changed. */
  readonly watches?: readonly number[] | undefined;
}

/** If it is remote, each method that gives anything gives a promise. */
export interface Transport {
  readonly isRemote?: true;
  /** A MULTI has been sent by `run`, and not yet ended. */
  readonly isInMulti: boolean;
  run(words: readonly Word[], decode: Decode, terms?: Terms): unknown;
  /** A shortcut for GET, which gives undefined if the command has to be run after all. */
  readString?(key: string, isBinary: boolean): unknown;
  /** Runs WATCH, and keeps the watch apart from the connection, under a number of the caller's. */
  watch(number: number, words: readonly Word[], signal?: AbortSignal): unknown;
  endWatch(number: number): void;
  transact(commands: readonly (readonly Word[])[], decode: Decode, terms: Terms): unknown;
  /** Gives the function that ends it. `onLost` follows the last pushes, if anything else does. */
  subscribe<T>(
    words: readonly Word[],
    decode: Decode<T>,
    receive: (pushes: T) => void,
    onLost: (reason: Error) => void,
  ): (() => void) | Promise<() => void>;
  flush(): Promise<void>;
  exportRdb(): Promise<Uint8Array<ArrayBuffer>>;
  importRdb(rdb: Uint8Array): Promise<void>;
}
