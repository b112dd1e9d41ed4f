// A browser cannot follow a value across `await`, so there code is within something only until then.

export interface Context<T> {
  getStore(): T | undefined;
  run<R>(store: T, work: () => R): R;
}

export function createContext<T>(): Context<T> {
  let current: T | undefined;
  return {
    getStore: () => current,
    run(store, work) {
      const outer = current;
      current = store;
      try {
        return work();
      } finally {
        current = outer;
      }
    },
  };
}
