import { Engine } from "../engine.js";
import { StorageError, messageOf } from "../errors.js";
import { IndexedFiles } from "./files.js";
import { holdLock, storageName } from "./locks.js";
import { browser } from "./platform.js";
import { IndexedStore } from "./store.js";

/** On a reload, the old page may hold the lock a moment longer. */
const LOCK_GRACE_MS = 1000;
/** Each commit is a record, and many small records load slowly, so the log is rewritten early. */
const DEFAULTS: [string, string][] = [["auto-aof-rewrite-min-size", "1mb"]];

/** Starts an engine on IndexedDB. Unless it `waits`, it refuses a database that is in use. */
export async function startEngine(
  path: string,
  settings: Map<string, string>,
  waits: boolean,
): Promise<Engine> {
  const name = storageName(path);
  if (settings.get("appendfsync")?.toLowerCase() === "always") {
    throw new RangeError("setting 'appendfsync': a call cannot wait for IndexedDB, but flush() can");
  }
  const unlock =
    (await holdLock(name, { ifAvailable: true })) ??
    (await holdLock(name, waits ? {} : { signal: AbortSignal.timeout(LOCK_GRACE_MS) }));
  if (!unlock) {
    const advice = "Close that one, or use openShared everywhere";
    throw new StorageError(`cannot open ${path}: it is open in this or another tab. ${advice}`);
  }
  const files = await IndexedFiles.open(name).catch((cause: unknown) => {
    unlock();
    throw new StorageError(`cannot open ${path}: ${messageOf(cause)}`, { cause });
  });
  const store = new IndexedStore(path, files, unlock);
  return Engine.start(browser, new Map([...DEFAULTS, ...settings]), store);
}
