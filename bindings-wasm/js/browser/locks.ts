// Web Locks, which the browser frees when their tab goes, however it goes.

import { StorageError } from "../errors.js";

/**
 * Resolves to the function that frees the lock, or to undefined if `options` make it give up.
 * `onBroken` is called if another tab takes it away.
 */
export function holdLock(
  name: string,
  options: LockOptions,
  onBroken?: () => void,
): Promise<(() => void) | undefined> {
  return new Promise((resolve, reject) => {
    let isHeld = false;
    const hold = (lock: Lock | null): unknown => {
      isHeld = lock !== null;
      return lock ? new Promise<void>((free) => resolve(free)) : resolve(undefined);
    };
    navigator.locks.request(name, options, hold).catch((error: unknown) => {
      if (isHeld) onBroken?.();
      else if (options.signal?.aborted) resolve(undefined);
      else reject(error);
    });
  });
}

/** Takes a lock from its holder, and leaves it to the next in line. */
export async function breakLock(name: string): Promise<void> {
  // Another tab may break it too, just then.
  await navigator.locks.request(name, { steal: true }, () => undefined).catch(() => undefined);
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
