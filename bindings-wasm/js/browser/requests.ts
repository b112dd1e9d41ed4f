// IndexedDB's events, as promises.

export function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

function ending(transaction: IDBTransaction): Promise<void> {
  return new Promise((resolve, reject) => {
    transaction.addEventListener("complete", () => resolve());
    transaction.addEventListener("abort", () => reject(transaction.error ?? new Error("aborted")));
  });
}

/** Whether a request that fails after `commit()` undoes its transaction. In Firefox the rest is kept. */
let isEarlyCommitAtomic: boolean | undefined;

/** Finds that out, once for each page, by a transaction that leaves nothing in the store. */
export async function tryEarlyCommit(database: IDBDatabase, storeName: string): Promise<void> {
  if (isEarlyCommitAtomic !== undefined) return;
  const transaction = database.transaction(storeName, "readwrite");
  const store = transaction.objectStore(storeName);
  store.put(true, "trial");
  store.add(true, "trial");
  store.delete("trial");
  transaction.commit();
  isEarlyCommitAtomic = await ending(transaction).then(
    () => false,
    () => true,
  );
}

/** Without an early commit, a transaction waits for this page once more, which may be closing. */
export function commit(transaction: IDBTransaction, hasOneRequest = false): Promise<void> {
  if (isEarlyCommitAtomic || hasOneRequest) transaction.commit();
  return ending(transaction);
}

/** The records whose keys are this word and a number, up to some number. */
export function numbered(word: string, upTo = Infinity): IDBKeyRange {
  return IDBKeyRange.bound([word, -Infinity], [word, upTo]);
}
