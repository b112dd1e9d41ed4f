// Files in IndexedDB. This is a stored format.
//
// The object store `files` maps a file's name to its `File`. The store `chunks` has its bytes in
// pieces, each under the file's id and the offset at which the piece ends. Each change is one
// transaction, and the caller makes one at a time.

import type { FileInfo } from "../storage.js";

interface File {
  readonly id: number;
  readonly length: number;
  readonly modifiedMs: number;
}

const VERSION = 1;
const MAX_CHUNK_BYTES = 256 * 1024;

function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

/** The chunks of a file that end after one offset, and no later than another. */
function chunkRange({ id }: File, after: number, upTo = Infinity): IDBKeyRange {
  return IDBKeyRange.bound([id, after], [id, upTo], true);
}

function join(pieces: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}

export class IndexedFiles {
  readonly #database: IDBDatabase;
  /** As committed. */
  #files: ReadonlyMap<string, File>;

  static async open(name: string): Promise<IndexedFiles> {
    const request = indexedDB.open(name, VERSION);
    request.addEventListener("upgradeneeded", () => {
      request.result.createObjectStore("files");
      request.result.createObjectStore("chunks");
    });
    const database = await outcome(request);
    const store = database.transaction("files").objectStore("files");
    const [names, files] = await Promise.all([outcome(store.getAllKeys()), outcome(store.getAll())]);
    return new IndexedFiles(database, new Map(names.map((key, at) => [String(key), files[at]])));
  }

  private constructor(database: IDBDatabase, files: ReadonlyMap<string, File>) {
    this.#database = database;
    this.#files = files;
  }

  has(name: string): boolean {
    return this.#files.has(name);
  }

  list(folder: string): FileInfo[] {
    const prefix = folder && `${folder}/`;
    return [...this.#files]
      .filter(([name]) => name.startsWith(prefix) && !name.includes("/", prefix.length))
      .map(([name, file]) => [name.slice(prefix.length), file.length, file.modifiedMs]);
  }

  async read(name: string, offset: number, length: number): Promise<Uint8Array> {
    const range = chunkRange(this.#get(name), offset, offset + length + MAX_CHUNK_BYTES);
    const store = this.#database.transaction("chunks").objectStore("chunks");
    const [key, chunks] = await Promise.all([
      outcome(store.getKey(range)),
      outcome<Uint8Array[]>(store.getAll(range)),
    ]);
    if (!chunks[0]) return new Uint8Array(0);
    const skipped = offset - ((key as [number, number])[1] - chunks[0].length);
    return join(chunks).subarray(skipped, skipped + length);
  }

  create(name: string): Promise<void> {
    const id = Math.max(0, ...Array.from(this.#files.values(), (file) => file.id)) + 1;
    return this.#commit((files, chunks) => {
      this.#drop(name, files, chunks);
      files.set(name, { id, length: 0, modifiedMs: Date.now() });
    });
  }

  /** Adds pieces to several files, all or none. */
  append(additions: ReadonlyMap<string, readonly Uint8Array[]>): Promise<void> {
    return this.#commit((files, chunks) => {
      for (const [name, pieces] of additions) {
        files.set(name, extend(this.#get(name), join(pieces), chunks));
      }
    });
  }

  async truncate(name: string, length: number): Promise<void> {
    // The chunk that the cut goes through is written anew.
    const file = this.#get(name);
    const store = this.#database.transaction("chunks").objectStore("chunks");
    const range = IDBKeyRange.bound([file.id, 0], [file.id, length]);
    const lastWhole = await outcome(store.openKeyCursor(range, "prev"));
    const kept = (lastWhole?.key as [number, number] | undefined)?.[1] ?? 0;
    const rest = await this.read(name, kept, length - kept);
    await this.#commit((files, chunks) => {
      chunks.delete(chunkRange(file, kept));
      files.set(name, extend({ ...file, length: kept }, rest, chunks));
    });
  }

  rename(from: string, to: string): Promise<void> {
    return this.#commit((files, chunks) => {
      this.#drop(to, files, chunks);
      files.set(to, this.#get(from));
      files.delete(from);
    });
  }

  remove(name: string): Promise<void> {
    return this.#commit((files, chunks) => this.#drop(name, files, chunks));
  }

  close(): void {
    this.#database.close();
  }

  #get(name: string): File {
    const file = this.#files.get(name);
    if (file) return file;
    throw Object.assign(new Error("there is no such file"), { code: "ENOENT" });
  }

  #drop(name: string, files: Map<string, File>, chunks: IDBObjectStore): void {
    const file = files.get(name);
    if (file) chunks.delete(chunkRange(file, 0));
    files.delete(name);
  }

  async #commit(change: (files: Map<string, File>, chunks: IDBObjectStore) => void): Promise<void> {
    const transaction = this.#database.transaction(["files", "chunks"], "readwrite", {
      durability: "strict",
    });
    const [files, store] = [new Map(this.#files), transaction.objectStore("files")];
    try {
      change(files, transaction.objectStore("chunks"));
      for (const name of this.#files.keys()) if (!files.has(name)) store.delete(name);
      for (const [name, file] of files) if (file !== this.#files.get(name)) store.put(file, name);
    } catch (error) {
      transaction.abort();
      throw error;
    }
    // Otherwise it would wait for this page once more, which may be closing.
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.addEventListener("complete", resolve);
      transaction.addEventListener("abort", () => reject(transaction.error ?? new Error("aborted")));
    });
    this.#files = files;
  }
}

function extend(file: File, bytes: Uint8Array, chunks: IDBObjectStore): File {
  for (let at = 0; at < bytes.length; at += MAX_CHUNK_BYTES) {
    // A view would be stored with all of its buffer.
    const chunk = bytes.slice(at, at + MAX_CHUNK_BYTES);
    chunks.put(chunk, [file.id, file.length + at + chunk.length]);
  }
  return { id: file.id, length: file.length + bytes.length, modifiedMs: Date.now() };
}
