// Files in IndexedDB. This is a stored format.
//
// The object store `files` maps a file's name to its `File`. The store `chunks` has its bytes in
// pieces, each under the file's id and the offset at which the piece ends. Each change is one
// transaction, and the caller makes one at a time.
//
// Bytes that cannot wait for their turn go to `chunks` under ["ahead", n], as `Piece`s. The append
// that has them deletes that record. If the page goes first, the next `open` makes the append.

import type { FileInfo } from "../storage.js";
import { commit, numbered, outcome, tryEarlyCommit } from "./requests.js";
import { type Term, isFenced } from "./terms.js";

interface File {
  readonly id: number;
  readonly length: number;
  readonly modifiedMs: number;
}

/** Bytes for a place in a file. A record counts only if each of its files reaches its place. */
export type Piece = [file: string, offset: number, bytes: Uint8Array];

type Files = ReadonlyMap<string, File>;
type Change = (files: Map<string, File>, chunks: IDBObjectStore) => void;

const VERSION = 1;
const MAX_CHUNK_BYTES = 256 * 1024;
const STORES = ["files", "chunks"];

function connect(name: string): Promise<IDBDatabase> {
  const request = indexedDB.open(name, VERSION);
  request.addEventListener("upgradeneeded", () => {
    for (const store of STORES) request.result.createObjectStore(store);
  });
  return outcome(request);
}

async function readFiles(database: IDBDatabase): Promise<Map<string, File>> {
  const store = database.transaction("files").objectStore("files");
  const [names, files] = await Promise.all([outcome(store.getAllKeys()), outcome(store.getAll())]);
  return new Map(names.map((key, at) => [String(key), files[at]]));
}

/** The chunks of a file that end after one offset, and no later than another. */
function chunkRange({ id }: File, after: number, upTo = Infinity): IDBKeyRange {
  return IDBKeyRange.bound([id, after], [id, upTo], true);
}

export function join(pieces: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}

export class IndexedFiles {
  /** For a shared database. */
  readonly term: Term | undefined;
  readonly #name: string;
  #database: IDBDatabase;
  /** As committed. */
  #files: Files = new Map();

  static async open(name: string, term: Term | undefined): Promise<IndexedFiles> {
    const files = new IndexedFiles(name, await connect(name), term);
    try {
      await files.#load();
    } catch (error) {
      files.close();
      throw error;
    }
    return files;
  }

  private constructor(name: string, database: IDBDatabase, term: Term | undefined) {
    this.#name = name;
    this.#database = database;
    this.term = term;
  }

  async #load(): Promise<void> {
    await tryEarlyCommit(this.#database, "chunks");
    if (this.term) {
      const transaction = this.#database.transaction("chunks", "readwrite");
      await this.term.begin(transaction.objectStore("chunks"));
      await commit(transaction).catch(excuseFullQuota);
    }
    this.#files = await readFiles(this.#database);
    const chunks = this.#database.transaction("chunks").objectStore("chunks");
    const records = await outcome<Piece[][]>(chunks.getAll(numbered("ahead")));
    if (records.length === 0) return;
    await this.append(this.#additionsIn(records), Infinity).catch((error: unknown) => {
      excuseFullQuota(error);
      // As other writes that find no room, they are lost with their page.
      return this.#commit((_, store) => store.delete(numbered("ahead")));
    });
  }

  /** What carries on from the ends of the files, without a gap. */
  #additionsIn(records: readonly Piece[][]): Map<string, Uint8Array[]> {
    const lengths = new Map(Array.from(this.#files, ([name, { length }]) => [name, length]));
    const additions = new Map<string, Uint8Array[]>();
    for (const pieces of records) {
      for (const [name, offset, bytes] of pieces) {
        const length = lengths.get(name);
        if (length === undefined || offset + bytes.length <= length) continue;
        if (offset > length) return additions;
        if (!additions.has(name)) additions.set(name, []);
        additions.get(name)?.push(bytes.subarray(length - offset));
        lengths.set(name, offset + bytes.length);
      }
    }
    return additions;
  }

  lengthOf(name: string): number | undefined {
    return this.#files.get(name)?.length;
  }

  list(folder: string): FileInfo[] {
    const prefix = folder && `${folder}/`;
    return [...this.#files]
      .filter(([name]) => name.startsWith(prefix) && !name.includes("/", prefix.length))
      .map(([name, file]) => [name.slice(prefix.length), file.length, file.modifiedMs]);
  }

  read(name: string, offset: number, length: number): Promise<Uint8Array> {
    return this.#persist(() => this.#read(name, offset, length));
  }

  async #read(name: string, offset: number, length: number): Promise<Uint8Array> {
    const file = this.#get(name);
    if (offset >= file.length) return new Uint8Array(0);
    const range = chunkRange(file, offset, Math.min(offset + length + MAX_CHUNK_BYTES, file.length));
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
    return this.#commit((files, chunks) => {
      const id = Math.max(0, ...Array.from(files.values(), (file) => file.id)) + 1;
      this.#drop(name, files, chunks);
      files.set(name, { id, length: 0, modifiedMs: Date.now() });
    });
  }

  /** Adds to several files, all or none. For the log, `count` says how many appends that makes. */
  append(additions: ReadonlyMap<string, readonly Uint8Array[]>, count?: number): Promise<void> {
    return this.#commit((files, chunks) => {
      for (const [name, pieces] of additions) {
        // A rewrite removes a file once a snapshot holds all that was meant for it.
        if (count !== undefined && !files.has(name)) continue;
        files.set(name, extend(this.#get(name), join(pieces), chunks));
      }
      if (count === undefined) return;
      chunks.delete(numbered("ahead", count));
      if (count < Infinity) this.term?.note(chunks, count);
    });
  }

  /** Hands over pieces at once, whatever change is under way. They end with append `count`. */
  async putAhead(pieces: readonly Piece[], count: number): Promise<void> {
    const transaction = this.#database.transaction("chunks", "readwrite", { durability: "relaxed" });
    transaction.objectStore("chunks").put(pieces, ["ahead", count]);
    await commit(transaction, true);
  }

  async truncate(name: string, length: number): Promise<void> {
    // The chunk that the cut goes through is written anew.
    const lastWhole = await this.#persist(() => {
      const { id } = this.#get(name);
      const store = this.#database.transaction("chunks").objectStore("chunks");
      return outcome(store.openKeyCursor(IDBKeyRange.bound([id, 0], [id, length]), "prev"));
    });
    const kept = (lastWhole?.key as [number, number] | undefined)?.[1] ?? 0;
    const rest = await this.read(name, kept, length - kept);
    await this.#commit((files, chunks) => {
      files.set(name, extend({ ...this.#get(name), length: kept }, rest, chunks));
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

  /** Removes every file. It only deletes, and so works with no room at all. */
  async clear(): Promise<void> {
    const transaction = this.#database.transaction(STORES, "readwrite", { durability: "strict" });
    const chunks = transaction.objectStore("chunks");
    await this.term?.check(chunks);
    // Numbers sort before words, so the terms stay.
    chunks.delete(IDBKeyRange.bound([0], [Infinity]));
    chunks.delete(numbered("ahead"));
    transaction.objectStore("files").clear();
    await commit(transaction);
    this.#files = new Map();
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

  /** A browser may close a connection at any time, so most failures get a new one and a second try. */
  async #persist<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const isOurs = (error as { code?: unknown }).code === "ENOENT";
      if (isOurs || isQuotaFull(error) || isFenced(error)) throw error;
    }
    await this.#reconnect();
    return work();
  }

  /** The site's storage may have been cleared meanwhile, which the engine finds by its files. */
  async #reconnect(): Promise<void> {
    this.#database.close();
    this.#database = await connect(this.#name);
    const files = await readFiles(this.#database);
    for (const [name, known] of this.#files) {
      // An append that was reported as failed will be made again, even if it was stored.
      const found = files.get(name);
      if (found?.id === known.id && found.length > known.length) files.set(name, known);
    }
    this.#files = files;
  }

  #commit(change: Change): Promise<void> {
    return this.#persist(async () => {
      const transaction = this.#database.transaction(STORES, "readwrite", { durability: "strict" });
      const [store, chunks] = [transaction.objectStore("files"), transaction.objectStore("chunks")];
      const files = new Map(this.#files);
      try {
        this.term?.guard(chunks);
        change(files, chunks);
        for (const name of this.#files.keys()) if (!files.has(name)) store.delete(name);
        for (const [name, file] of files) if (file !== this.#files.get(name)) store.put(file, name);
      } catch (error) {
        transaction.abort();
        throw error;
      }
      await commit(transaction);
      this.#files = files;
    });
  }
}

export function isQuotaFull(error: unknown): boolean {
  return (error as Error | undefined)?.name === "QuotaExceededError";
}

/** What is stored can be read even with no room to write. */
function excuseFullQuota(error: unknown): void {
  if (!isQuotaFull(error)) throw error;
}

function extend(file: File, bytes: Uint8Array, chunks: IDBObjectStore): File {
  chunks.delete(chunkRange(file, file.length));
  for (let at = 0; at < bytes.length; at += MAX_CHUNK_BYTES) {
    // A view would be stored with all of its buffer.
    const chunk = bytes.slice(at, at + MAX_CHUNK_BYTES);
    chunks.put(chunk, [file.id, file.length + at + chunk.length]);
  }
  return { id: file.id, length: file.length + bytes.length, modifiedMs: Date.now() };
}
