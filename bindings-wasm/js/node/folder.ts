// The engine's storage steps, performed on the files of one folder.
//
// Only a sync goes to Node's threads. The other steps reach no further than the system's cache,
// in pieces of about a megabyte.

import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { performance } from "node:perf_hooks";
import { promisify } from "node:util";

import { StorageError, messageOf } from "../errors.js";
import type { Answer, FileInfo, Step, Store } from "../storage.js";
import { PRIVATE_FILE, PRIVATE_FOLDER, absolute, excuse, leadsTo, withFile } from "./files.js";
import { type Lock, takeLock } from "./lock/index.js";

const fdatasync = promisify(fs.fdatasync);

/** Appends this close together are a tight loop, which looks for its file only now and then. */
const TIGHT_LOOP_MS = 0.05;
const MAX_UNCHECKED_MS = 5;

/** A sync uses the descriptor that did the writing, which is the one to be told of a failure. */
interface OpenFile {
  readonly descriptor: number;
  readonly path: string;
  readonly identity: fs.Stats;
  /** When the last append ended, and when its name was last seen to lead to it. */
  appendedMs: number;
  checkedMs: number;
  /** The descriptor must outlive these. */
  readonly syncs: Set<Promise<void>>;
  /** The system reports a failure once, perhaps to a sync that nobody waits for any more. */
  failure?: unknown;
}

export class Folder implements Store {
  /** A path that stays good when the program changes its working directory. */
  readonly name: string;
  readonly #files = new Map<string, OpenFile>();
  /** By the path of their file. */
  readonly #locks = new Map<string, Lock>();

  /** Takes what `findFolder` has given. */
  constructor(name: string) {
    this.name = name;
  }

  perform(step: Step): Answer | Promise<Answer> {
    if (step[0] === "append") return append(this.#open(step[1]), step[2]);
    const path = join(this.name, step[1]);
    switch (step[0]) {
      case "lock":
        return this.lock(path, () => this.takeLock(path));
      case "reclaim":
        return this.#reclaim(path);
      case "list":
        return list(path);
      case "read":
        return read(path, step[2], step[3]);
      case "create":
        this.#close(step[1]);
        return fs.writeFileSync(path, "", { mode: PRIVATE_FILE });
      case "sync":
        return sync(this.#open(step[1]));
      case "truncate":
        return fs.truncateSync(path, step[2]);
      case "rename":
        this.#close(step[1]);
        this.#close(step[2]);
        copyMode(join(this.name, step[2]), path);
        return fs.renameSync(path, join(this.name, step[2]));
      case "copyMode":
        return copyMode(path, join(this.name, step[2]));
      case "remove":
        this.#close(step[1]);
        return excuse(["ENOENT"], () => fs.unlinkSync(path));
      case "makeFolder":
        return excuse(["EEXIST"], () => fs.mkdirSync(path, PRIVATE_FOLDER));
      case "syncFolder":
        return syncFolder(path);
    }
  }

  hurry([, name]: Step): boolean {
    const file = this.#open(name);
    if (file.failure) throw file.failure;
    fs.fdatasyncSync(file.descriptor);
    checkPresence(file);
    return true;
  }

  release(): void {
    for (const name of this.#files.keys()) this.#close(name);
    for (const lock of this.#locks.values()) lock.release();
    this.#locks.clear();
  }

  protected lock(path: string, take: () => Lock): void {
    if (!this.#locks.has(path)) this.#locks.set(path, take());
  }

  protected hasLock(path: string): boolean {
    return this.#locks.get(path)?.isIntact() ?? false;
  }

  protected takeLock(path: string): Lock {
    return takeLock(path);
  }

  /** Takes a lock anew if its folder has been deleted. */
  #reclaim(path: string): void {
    const lost = this.#locks.get(path);
    if (!lost || lost.isIntact()) return;
    // A copy of the folder that stands in its place has a copy of the claim.
    lost.release();
    makeFolder(dirname(path));
    this.#locks.set(path, this.takeLock(path));
  }

  #open(name: string): OpenFile {
    let file = this.#files.get(name);
    if (!file) {
      const path = join(this.name, name);
      const descriptor = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_APPEND);
      const identity = fs.fstatSync(descriptor);
      file = { descriptor, path, identity, appendedMs: 0, checkedMs: 0, syncs: new Set() };
      this.#files.set(name, file);
    }
    return file;
  }

  #close(name: string): void {
    const file = this.#files.get(name);
    if (!file) return;
    this.#files.delete(name);
    // Whatever mattered has been synced, so a failure to close tells nothing.
    const close = (): void => fs.close(file.descriptor, () => undefined);
    void Promise.allSettled(file.syncs).then(close);
  }
}

/** Gives the real path. One that is not to be made may be that of a file. */
export function findFolder(path: string, makes: boolean): string {
  if (path === "" || /^[a-z]+:\/\//i.test(path)) {
    throw new RangeError(`in Node a path names a folder, which '${path}' does not`);
  }
  try {
    const folder = locate(path);
    if (makes) makeFolder(folder);
    return fs.realpathSync(folder);
  } catch (cause) {
    throw new StorageError(`cannot use the folder '${path}': ${messageOf(cause)}`, { cause });
  }
}

/** A path with `~` that leads to files as it is written stays: data must not seem to vanish. */
function locate(path: string): string {
  const [literal, expanded] = [resolve(path), absolute(path)];
  const names = () => excuse(["ENOENT", "ENOTDIR"], () => fs.readdirSync(literal));
  if (literal === expanded || !names()?.length) return expanded;
  const warning = `the data is in ${literal}, under a folder named "~"`;
  process.emitWarning(`${warning}. Move it to ${expanded} to find it from anywhere`, "RuddleWarning");
  return literal;
}

function makeFolder(folder: string): void {
  const options = { recursive: true, mode: PRIVATE_FOLDER } as const;
  const firstMade = fs.mkdirSync(folder, options)?.length ?? Infinity;
  // The new names must survive a power cut.
  for (let made = folder; made.length >= firstMade; made = dirname(made)) syncFolder(dirname(made));
}

/** The system takes writes to a file that has been deleted, and keeps none. */
function checkPresence({ path, identity }: OpenFile): void {
  if (leadsTo(path, identity)) return;
  throw Object.assign(new Error("the file has been removed"), { code: "ENOENT" });
}

function append(file: OpenFile, bytes: Uint8Array): void {
  const nowMs = performance.now();
  if (nowMs - file.appendedMs > TIGHT_LOOP_MS || nowMs - file.checkedMs > MAX_UNCHECKED_MS) {
    checkPresence(file);
    file.checkedMs = nowMs;
  }
  for (let written = 0; written < bytes.length; ) {
    written += fs.writeSync(file.descriptor, bytes, written);
  }
  file.appendedMs = nowMs;
}

/** Gives one file the mode of another, and its owner where that is allowed. */
function copyMode(from: string, to: string): void {
  try {
    const { mode, uid, gid } = fs.statSync(from);
    excuse(["EPERM"], () => fs.chownSync(to, uid, gid));
    fs.chmodSync(to, mode & 0o777);
  } catch {
    // Then it stays private.
  }
}

async function sync(file: OpenFile): Promise<void> {
  const done = fdatasync(file.descriptor);
  file.syncs.add(done);
  await done.catch((error: unknown) => (file.failure ??= error));
  file.syncs.delete(done);
  if (file.failure) throw file.failure;
  checkPresence(file);
}

function list(folder: string): FileInfo[] {
  // Sockets hold no data, and only `statSocket` may look at one.
  const entries = fs.readdirSync(folder, { withFileTypes: true }).filter((entry) => !entry.isSocket());
  return entries.flatMap(({ name }): FileInfo[] => {
    const path = join(folder, name);
    // A link that leads nowhere is listed, so that it is never taken for the absence of data.
    const facts =
      excuse(["ENOENT", "ELOOP", "EACCES"], () => fs.statSync(path)) ??
      excuse(["ENOENT"], () => fs.lstatSync(path));
    if (!facts) return [];
    const whole = (ms: number): number => Math.max(Math.floor(ms), 0);
    const shown = facts.isDirectory() ? `${name}/` : name;
    const created = whole(facts.birthtimeMs) || undefined;
    return [[shown, facts.size, whole(facts.mtimeMs), whole(facts.ctimeMs), created]];
  });
}

function read(path: string, offset: number, length: number): Uint8Array {
  return withFile(path, (descriptor) => {
    const bytes = new Uint8Array(length);
    let filled = 0;
    for (let count = 1; count > 0 && filled < length; filled += count) {
      count = fs.readSync(descriptor, bytes, filled, length - filled, offset + filled);
    }
    return bytes.subarray(0, filled);
  });
}

/** Windows and some network file systems have no such call, and need none. */
function syncFolder(path: string): void {
  if (process.platform !== "win32") excuse(["EINVAL"], () => withFile(path, fs.fsyncSync));
}
