// Ending a wait with an AbortSignal.

import { wrongType } from "./errors.js";

export interface WaitOptions {
  /** Ends the wait, which then rejects with the signal's reason. */
  signal: AbortSignal | undefined;
}

/** Takes a signal of any realm. */
export function toSignal(value: unknown, method: string): AbortSignal | undefined {
  if (value === undefined || (value as AbortSignal | null)?.throwIfAborted) {
    return value as AbortSignal | undefined;
  }
  throw wrongType(`option signal of ${method}`, "an AbortSignal", value);
}

/** For a method that has no other option. */
export function signalIn(options: unknown, method: string): AbortSignal | undefined {
  if (options === undefined) return undefined;
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    throw wrongType(`the options of ${method}`, "an object such as { signal }", options);
  }
  const { signal, ...others } = options as WaitOptions;
  const [stray] = Object.keys(others);
  if (stray) throw new TypeError(`${method} has no option '${stray}': it has signal`);
  return toSignal(signal, method);
}

/** A signal gets one listener for all its waits, since Node warns of a leak at the eleventh. */
const waitsOf = new WeakMap<AbortSignal, Set<() => void>>();

function endWaits(this: AbortSignal): void {
  for (const end of waitsOf.get(this) ?? []) end();
}

/** Calls `listener` if the signal is aborted before the promise settles, and returns the promise. */
export function onAbort<T>(
  signal: AbortSignal | undefined,
  promise: Promise<T>,
  listener: () => void,
): Promise<T> {
  if (!signal) return promise;
  const waits = waitsOf.get(signal) ?? new Set();
  waitsOf.set(signal, waits.add(listener));
  signal.addEventListener("abort", endWaits);
  const forget = (): void => {
    waits.delete(listener);
    if (waits.size === 0) signal.removeEventListener("abort", endWaits);
  };
  promise.then(forget, forget);
  return promise;
}

/** For work that takes nothing away, and so may go on with nobody waiting for it. */
export function unlessAborted<T>(
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    onAbort(signal, work(), () => reject(signal?.reason)).then(resolve, reject);
  });
}
