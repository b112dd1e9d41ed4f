// IndexedDB's events, as promises.

export function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

/** Otherwise a transaction would wait for this page once more, which may be closing. */
export function commit(transaction: IDBTransaction): Promise<void> {
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.addEventListener("complete", () => resolve());
    transaction.addEventListener("abort", () => reject(transaction.error ?? new Error("aborted")));
  });
}

/** The records whose keys are this word and a number, up to some number. */
export function numbered(word: string, upTo = Infinity): IDBKeyRange {
  return IDBKeyRange.bound([word, -Infinity], [word, upTo]);
}
