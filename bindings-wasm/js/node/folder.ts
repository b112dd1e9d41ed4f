// The engine's storage steps, performed on the files of one folder.
//
// Only a sync goes to Node's threads. The other steps reach no further than the system's cache,
// in pieces of about a megabyte.

import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

import { StorageError, messageOf } from "../errors.js";
import type { Answer, FileInfo, Step, Store } from "../storage.js";
import { absolute, excuse, withFile } from "./files.js";
import { type Lock, takeLock } from "./lock/index.js";

const fdatasync = promisify(fs.fdatasync);

/** A sync uses the descriptor that did the writing, which is the one to be told of a failure. */
interface OpenFile {
  readonly descriptor: number;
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

  constructor(path: string) {
    if (path === "" || /^[a-z]+:\/\//i.test(path)) {
      throw new RangeError(`in Node a path names a folder, which '${path}' does not`);
    }
    try {
      const folder = locate(path);
      const firstMade = fs.mkdirSync(folder, { recursive: true })?.length ?? Infinity;
      // The new names must survive a power cut.
      for (let made = folder; made.length >= firstMade; made = dirname(made)) {
        syncFolder(dirname(made));
      }
      this.name = fs.realpathSync(folder);
    } catch (cause) {
      throw new StorageError(`cannot use the folder '${path}': ${messageOf(cause)}`, { cause });
    }
  }

  perform(step: Step): Answer | Promise<Answer> {
    if (step[0] === "append") return append(this.#open(step[1]).descriptor, step[2]);
    const path = join(this.name, step[1]);
    switch (step[0]) {
      case "lock":
        return void this.#locks.set(path, takeLock(path));
      case "list":
        return list(path);
      case "read":
        return read(path, step[2], step[3]);
      case "create":
        this.#close(step[1]);
        return fs.writeFileSync(path, "");
      case "sync":
        return sync(this.#open(step[1]));
      case "truncate":
        return fs.truncateSync(path, step[2]);
      case "rename":
        this.#close(step[1]);
        this.#close(step[2]);
        return fs.renameSync(path, join(this.name, step[2]));
      case "remove":
        this.#close(step[1]);
        return excuse(["ENOENT"], () => fs.unlinkSync(path));
      case "makeFolder":
        return excuse(["EEXIST"], () => fs.mkdirSync(path));
      case "syncFolder":
        return syncFolder(path);
    }
  }

  hurry([, name]: Step): boolean {
    const file = this.#open(name);
    if (file.failure) throw file.failure;
    fs.fdatasyncSync(file.descriptor);
    return true;
  }

  release(): void {
    for (const name of this.#files.keys()) this.#close(name);
    for (const lock of this.#locks.values()) lock.release();
    this.#locks.clear();
  }

  #open(name: string): OpenFile {
    let file = this.#files.get(name);
    if (!file) {
      const flags = fs.constants.O_WRONLY | fs.constants.O_APPEND;
      file = { descriptor: fs.openSync(join(this.name, name), flags), syncs: new Set() };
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

/** If a path with `~` leads to files as it is written, it stays: data must not seem to have vanished. */
function locate(path: string): string {
  const [literal, expanded] = [resolve(path), absolute(path)];
  if (literal === expanded || !excuse(["ENOENT", "ENOTDIR"], () => fs.readdirSync(literal))?.length) {
    return expanded;
  }
  const advice = `Move it to ${expanded} to find it from anywhere`;
  process.emitWarning(`the data is in ${literal}, under a folder named "~". ${advice}`, "RuddleWarning");
  return literal;
}

function append(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    written += fs.writeSync(descriptor, bytes, written);
  }
}

async function sync(file: OpenFile): Promise<void> {
  const done = fdatasync(file.descriptor);
  file.syncs.add(done);
  await done.catch((error: unknown) => (file.failure ??= error));
  file.syncs.delete(done);
  if (file.failure) throw file.failure;
}

function list(folder: string): FileInfo[] {
  return fs.readdirSync(folder).flatMap((name): FileInfo[] => {
    const path = join(folder, name);
    // A link that leads nowhere is listed, so that it is never taken for the absence of data.
    const facts =
      excuse(["ENOENT", "ELOOP", "EACCES"], () => fs.statSync(path)) ??
      excuse(["ENOENT"], () => fs.lstatSync(path));
    if (!facts || facts.isDirectory()) return [];
    return [[name, facts.size, Math.max(Math.floor(facts.mtimeMs), 0)]];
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
