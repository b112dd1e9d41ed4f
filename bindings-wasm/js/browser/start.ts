import { Engine } from "../engine.js";
import { StorageError, messageOf } from "../errors.js";
import { IndexedFiles } from "./files.js";
import { holdLock, storageName } from "./locks.js";
import { browser } from "./platform.js";
import { IndexedStore } from "./store.js";
import { Term } from "./terms.js";

/** On a reload, the old page may hold the lock a moment longer. */
const LOCK_GRACE_MS = 1000;
/** Each commit is a record, and many small records load slowly, so the log is rewritten early. */
const DEFAULTS: [string, string][] = [["auto-aof-rewrite-min-size", "1mb"]];

export interface Leadership {
  /** Whether to wait for a database that is in use, which is otherwise refused. */
  readonly waits: boolean;
  /** Aborted when the other tabs have given up on this one. */
  readonly loss: AbortController;
}

/** Starts an engine on IndexedDB, for this tab alone or as the leader of all. */
export async function startEngine(
  path: string,
  settings: Map<string, string>,
  leadership?: Leadership,
): Promise<Engine> {
  const name = storageName(path);
  if (settings.get("appendfsync")?.toLowerCase() === "always") {
    throw new RangeError("setting 'appendfsync': a call cannot wait for IndexedDB, but flush() can");
  }
  const onBroken = (): void => leadership?.loss.abort();
  const signal = leadership?.waits ? leadership.loss.signal : AbortSignal.timeout(LOCK_GRACE_MS);
  const unlock =
    (await holdLock(name, { ifAvailable: true }, onBroken)) ??
    (await holdLock(name, { signal }, onBroken));
  if (!unlock) {
    const advice = "Close that one, or use openShared everywhere";
    throw new StorageError(`cannot open ${path}: it is open in this or another tab. ${advice}`);
  }
  const term = leadership && new Term();
  const files = await IndexedFiles.open(name, term).catch((cause: unknown) => {
    unlock();
    throw new StorageError(`cannot open ${path}: ${messageOf(cause)}`, { cause });
  });
  const store = new IndexedStore(path, files, unlock);
  const engine = await Engine.start(browser, new Map([...DEFAULTS, ...settings]), store);
  store.onSetback = () => engine.driveIfAlive((host) => host.probeLog());
  store.isDispensable = () => engine.isOpen && engine.host.holdsNoKey();
  engine.host.allowFlushWhenFull();
  return engine;
}
