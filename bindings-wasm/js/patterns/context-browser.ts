// A browser cannot follow a value across `await`, so there code is never within anything.

export interface Context<T> {
  getStore(): T | undefined;
  run<R>(store: T, work: () => R): R;
}

export function createContext<T>(): Context<T> {
  return { getStore: () => undefined, run: (_store, work) => work() };
}
