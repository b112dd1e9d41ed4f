const resolved = Promise.resolve();

/** Runs `work` in a microtask. Jest's fake timers would hold back `queueMicrotask`. */
export function soon(work: () => unknown): void {
  void resolved.then(work);
}
