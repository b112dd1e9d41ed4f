// The engine's storage steps, performed on IndexedDB.
//
// A command is synchronous and IndexedDB is not, so the log is written behind, as a system's cache
// writes a file. Appends are committed in order, and all that wait go in one transaction, so what
// is stored is always a prefix of the log. A commit that fails is tried again. Until it succeeds
// new appends fail, which makes the engine refuse writes.

import { StorageError, messageOf } from "../errors.js";
import { type Answer, LOG_LANE, LOG_SYNC_LANE, type Step, type Store } from "../storage.js";
import type { IndexedFiles } from "./files.js";

const RETRY_MS = 1000;

export class IndexedStore implements Store {
  readonly name: string;
  /** How many appends the log has had. */
  appends = 0;
  readonly #files: IndexedFiles;
  readonly #unlock: () => void;
  readonly #behind: [file: string, bytes: Uint8Array][] = [];
  /** The end of the line in which changes wait for each other. */
  #last: Promise<unknown> = Promise.resolve();
  /** The commit in that line that has not begun. */
  #nextCommit: Promise<void> | undefined;
  #failure: StorageError | undefined;
  #retry: ReturnType<typeof setTimeout> | undefined;
  /** Syncs that wait for a commit to succeed. */
  readonly #syncs: (() => void)[] = [];
  #isReleased = false;

  constructor(name: string, files: IndexedFiles, unlock: () => void) {
    this.name = name;
    this.#files = files;
    this.#unlock = unlock;
  }

  perform(step: Step, lane: number): Answer | Promise<Answer> {
    if (lane === LOG_LANE) {
      if (this.#failure) throw this.#failure.cause;
      // The only other step here cuts off what a failed append has left, which is nothing.
      if (step[0] !== "append") return;
      this.#behind.push([step[1], step[2]]);
      this.appends++;
      return this.#commitSoon();
    }
    if (lane === LOG_SYNC_LANE) {
      // A failed sync would tell the engine that the bytes are lost, and they are not.
      this.#commitSoon();
      return new Promise<void>((resolve) => this.#syncs.push(resolve));
    }
    return this.#enqueue(() => this.#performInTurn(step));
  }

  /** Before the log moves to a new file, calls wait for a sync. Order alone is enough for that. */
  hurry(_: Step, lane: number): boolean {
    return lane === LOG_SYNC_LANE;
  }

  drain(): Promise<void> {
    this.#nextCommit ??= this.#enqueue(() => this.#commit());
    return this.#nextCommit;
  }

  release(): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    clearTimeout(this.#retry);
    void this.#enqueue(() => {
      this.#files.close();
      this.#unlock();
    });
  }

  #commitSoon(): void {
    if (!this.#nextCommit) this.drain().catch(() => undefined);
  }

  #enqueue<T>(change: () => T | Promise<T>): Promise<T> {
    const done = this.#last.then(change);
    this.#last = done.catch(() => undefined);
    return done;
  }

  async #commit(): Promise<void> {
    this.#nextCommit = undefined;
    clearTimeout(this.#retry);
    const [appends, syncs] = [this.#behind.length, this.#syncs.length];
    const additions = new Map<string, Uint8Array[]>();
    for (const [file, bytes] of this.#behind) {
      // A rewrite removes a file once a snapshot holds all that was meant for it.
      if (!this.#files.has(file)) continue;
      if (!additions.has(file)) additions.set(file, []);
      additions.get(file)?.push(bytes);
    }
    try {
      if (additions.size > 0) await this.#files.append(additions);
    } catch (cause) {
      this.#failure = new StorageError(`cannot store ${this.name}: ${messageOf(cause)}`, { cause });
      if (!this.#isReleased) this.#retry = setTimeout(() => this.#commitSoon(), RETRY_MS);
      throw this.#failure;
    }
    this.#failure = undefined;
    this.#behind.splice(0, appends);
    for (const resolve of this.#syncs.splice(0, syncs)) resolve();
  }

  #performInTurn(step: Step): Answer | Promise<Answer> {
    switch (step[0]) {
      case "list":
        return this.#files.list(step[1]);
      case "read":
        return this.#files.read(step[1], step[2], step[3]);
      case "create":
        return this.#files.create(step[1]);
      case "append":
        return this.#files.append(new Map([[step[1], [step[2]]]]));
      case "truncate":
        return this.#files.truncate(step[1], step[2]);
      case "rename":
        return this.#files.rename(step[1], step[2]);
      case "remove":
        return this.#files.remove(step[1]);
      default:
        // The whole database is locked, a folder is only a name, and each change is durable.
        return undefined;
    }
  }
}
