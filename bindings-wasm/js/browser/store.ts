// The engine's storage steps, performed on IndexedDB.
//
// A command is synchronous and IndexedDB is not, so the log is written behind, as a system's cache
// writes a file. Appends are committed in order, and all that wait go in one transaction, so what
// is stored is always a prefix of the log. A commit that fails is tried again. Until it succeeds
// new appends fail, which makes the engine refuse writes. The log cannot shrink without room for its
// next version, so FLUSHALL is the exception: once no key is left, the files are removed, and the
// engine starts them anew.
//
// A page may close before a commit has had its turn. So what is still waiting at the end of a task
// is also put ahead, in a record of its own.

import { StorageError, messageOf } from "../errors.js";
import {
  type Answer,
  type FileInfo,
  LOG_LANE,
  LOG_SYNC_LANE,
  type Step,
  type Store,
} from "../storage.js";
import { type IndexedFiles, type Piece, isQuotaFull, join } from "./files.js";
import type { Term } from "./terms.js";

const RETRY_MS = 1000;
/** A task has ended, as far as can be told, after this many microtasks without a write. */
const QUIET_TICKS = 48;
/** Past this many unfinished transactions, more are put ahead only when the page is being left. */
const MAX_AHEAD = 32;

export class IndexedStore implements Store {
  readonly name: string;
  /** How many appends the log has had. */
  appends = 0;
  /** Called when commits begin to fail, or turn out to have lost their files. */
  onSetback: (() => void) | undefined;
  /** Whether the engine is open, and has no key that the files would be needed for. */
  isDispensable: (() => boolean) | undefined;
  readonly #files: IndexedFiles;
  readonly #unlock: () => void;
  /** The last appends, which are not committed yet. */
  readonly #behind: Piece[] = [];
  /** How many of all appends IndexedDB has been given, in one way or the other. */
  #handed = 0;
  #isHandOverDue = false;
  #unfinishedAhead = 0;
  readonly #onLeaving = (): void => this.#putAhead();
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
    if (!files.term) addEventListener("pagehide", this.#onLeaving);
  }

  get storedAppends(): number {
    return this.appends - this.#behind.length;
  }

  get term(): Term | undefined {
    return this.#files.term;
  }

  perform(step: Step, lane: number): Answer | Promise<Answer> {
    if (lane === LOG_LANE) {
      if (this.#failure) throw this.#failure.cause;
      // The only other step here cuts off what a failed append has left, which is nothing.
      if (step[0] !== "append") return;
      const [, file, bytes] = step;
      const offset = this.#endOf(file);
      if (offset === undefined) throw Object.assign(new Error("the log is gone"), { code: "ENOENT" });
      this.#behind.push([file, offset, bytes]);
      this.appends++;
      // A shared database acknowledges only what is committed.
      if (!this.#isHandOverDue && !this.term) void this.#handOver();
      return this.#commitSoon();
    }
    if (lane === LOG_SYNC_LANE) {
      if (step[0] === "list") return this.#listWithBehind(step[1]);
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
    this.#nextCommit ??= this.#enqueue(() => this.#quiet(QUIET_TICKS).then(() => this.#commit()));
    return this.#nextCommit;
  }

  release(): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    clearTimeout(this.#retry);
    void this.#enqueue(() => {
      removeEventListener("pagehide", this.#onLeaving);
      this.#files.close();
      this.#unlock();
    });
  }

  /** Undefined if there is no such file. */
  #endOf(file: string): number | undefined {
    const length = this.#files.lengthOf(file);
    const last = this.#behind.findLast(([name]) => name === file);
    return length !== undefined && last ? last[1] + last[2].length : length;
  }

  /** The engine looks whether its log is still there, perhaps after a sync that was hurried. */
  #listWithBehind(folder: string): FileInfo[] {
    const prefix = folder && `${folder}/`;
    return this.#files.list(folder).map(([name, , ms]) => [name, this.#endOf(prefix + name)!, ms]);
  }

  #commitSoon(): void {
    if (!this.#nextCommit) this.drain().catch(() => undefined);
  }

  #enqueue<T>(change: () => T | Promise<T>): Promise<T> {
    const done = this.#last.then(change);
    this.#last = done.catch(() => undefined);
    return done;
  }

  async #quiet(ticks: number): Promise<void> {
    for (let left = ticks, seen = this.appends; left > 0; left--) {
      await undefined;
      if (seen !== this.appends) [left, seen] = [ticks, this.appends];
    }
  }

  async #handOver(): Promise<void> {
    this.#isHandOverDue = true;
    // A commit whose turn it is comes first.
    await this.#quiet(2 * QUIET_TICKS);
    this.#isHandOverDue = false;
    if (this.#unfinishedAhead < MAX_AHEAD) this.#putAhead();
  }

  #putAhead(): void {
    const count = this.appends - this.#handed;
    if (count === 0) return;
    // The log's earlier file has to be whole, or else these would follow a gap.
    const ends = new Map<string, Piece>();
    for (const [file, offset, bytes] of this.#behind.slice(0, -count)) {
      ends.set(file, [file, offset + bytes.length, new Uint8Array(0)]);
    }
    const pieces = [...byFile(this.#behind.slice(-count))].map(
      ([file, run]): Piece => [file, run[0]![1], join(run.map(([, , bytes]) => bytes))],
    );
    this.#handed = this.appends;
    this.#unfinishedAhead++;
    void this.#files
      .putAhead([...ends.values(), ...pieces], this.appends)
      // Their commit is still to come, and will report what is wrong.
      .catch(() => undefined)
      .then(() => this.#unfinishedAhead--);
  }

  async #commit(): Promise<void> {
    this.#nextCommit = undefined;
    clearTimeout(this.#retry);
    const [appends, syncs] = [this.#behind.length, this.#syncs.length];
    const additions = new Map<string, Uint8Array[]>();
    for (const [file, run] of byFile(this.#behind)) {
      additions.set(file, run.map(([, , bytes]) => bytes));
    }
    this.#handed = this.appends;
    try {
      if (appends > 0) await this.#appendOrClear(additions);
    } catch (cause) {
      const isNew = !this.#failure;
      this.#failure = new StorageError(`cannot store ${this.name}: ${messageOf(cause)}`, { cause });
      if (isNew) this.onSetback?.();
      if (!this.#isReleased) this.#retry = setTimeout(() => this.#commitSoon(), RETRY_MS);
      throw this.#failure;
    }
    this.#failure = undefined;
    this.#behind.splice(0, appends);
    for (const resolve of this.#syncs.splice(0, syncs)) resolve();
    const isMissing = (file: string): boolean => this.#files.lengthOf(file) === undefined;
    if ([...additions.keys()].some(isMissing)) this.onSetback?.();
  }

  async #appendOrClear(additions: ReadonlyMap<string, readonly Uint8Array[]>): Promise<void> {
    try {
      await this.#files.append(additions, this.appends);
    } catch (error) {
      if (!isQuotaFull(error) || !this.isDispensable?.()) throw error;
      await this.#files.clear();
    }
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

function byFile(pieces: readonly Piece[]): Map<string, Piece[]> {
  const runs = new Map<string, Piece[]>();
  for (const piece of pieces) {
    if (!runs.get(piece[0])?.push(piece)) runs.set(piece[0], [piece]);
  }
  return runs;
}
