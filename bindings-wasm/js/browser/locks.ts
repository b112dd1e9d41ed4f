// Web Locks, which the browser frees when their tab goes, however it goes.

import { StorageError } from "../errors.js";

/** Resolves to the function that frees the lock, or to undefined if `options` make it give up. */
export function holdLock(name: string, options: LockOptions): Promise<(() => void) | undefined> {
  return new Promise((resolve, reject) => {
    const hold = (lock: Lock | null): unknown =>
      lock ? new Promise<void>((free) => resolve(free)) : resolve(undefined);
    navigator.locks
      .request(name, options, hold)
      .catch((error: unknown) => (options.signal?.aborted ? resolve(undefined) : reject(error)));
  });
}

/** Calls `listener` once nobody holds the lock, unless `signal` comes first. */
export function whenFree(name: string, signal: AbortSignal, listener: () => void): void {
  navigator.locks.request(name, { mode: "shared", signal }, listener).catch(() => undefined);
}

/** The name of a path's IndexedDB database, and of its lock. */
export function storageName(path: string): string {
  const name = /^idb:\/\/(.+)$/s.exec(path)?.[1];
  if (name === undefined) {
    throw new RangeError(`in a browser a path is idb:// and a name, which '${path}' is not`);
  }
  if (!globalThis.navigator?.locks || !globalThis.indexedDB) {
    throw new StorageError(`cannot open ${path}: it needs a page served by HTTPS or from localhost`);
  }
  return `ruddle:${name}`;
}
