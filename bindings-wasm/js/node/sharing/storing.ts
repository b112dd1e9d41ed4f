// `flush`, `exportRdb` and `importRdb` for a guest, whose engine is in another process.

import { readFile } from "node:fs/promises";

import { Engine } from "../../engine.js";
import { ReplyError, StorageError } from "../../errors.js";
import { asBytes } from "../../reply.js";
import { type Word, isBytes } from "../../request.js";
import { Session } from "../../session.js";
import { node } from "../platform.js";

/** A connection to the holder, which nothing else uses. */
export interface Remote {
  /** The path of the holder's snapshot. */
  readonly file: string;
  run(...words: Word[]): Promise<unknown>;
  transact(commands: Word[][]): Promise<unknown[]>;
}

/** How long a wait for a sync goes on before it asks whether the log has failed. */
const SYNC_CHECK_MS = "1000";
const SAVE_RETRY_MS = 50;

function isRefusal(error: unknown, pattern: RegExp): boolean {
  return error instanceof ReplyError && pattern.test(error.message);
}

function asStorageError(cause: unknown): never {
  throw cause instanceof ReplyError ? new StorageError(cause.message, { cause }) : cause;
}

export async function flushThrough(remote: Remote): Promise<void> {
  try {
    while (((await remote.run("WAITAOF", "1", "0", SYNC_CHECK_MS)) as number[])[0] === 0) {
      const facts = String(await remote.run("INFO", "persistence"));
      if (facts.includes("aof_last_write_status:err")) {
        throw new StorageError("the folder's holder cannot write the log");
      }
    }
  } catch (error) {
    if (!isRefusal(error, /appendonly is disabled/)) asStorageError(error);
    await save(remote);
  }
}

export async function exportThrough(remote: Remote): Promise<Uint8Array<ArrayBuffer>> {
  await save(remote);
  return new Uint8Array(await readFile(remote.file));
}

/** An engine of this process reads the snapshot, and the holder gets its keys in one transaction. */
export async function importThrough(remote: Remote, rdb: Uint8Array): Promise<void> {
  const { databases } = (await remote.run("CONFIG", "GET", "databases")) as { databases: string };
  const engine = await Engine.start(node, new Map([["databases", databases]]), undefined);
  const commands: Word[][] = [["FLUSHALL"]];
  try {
    const staged = new Session(engine);
    const read = (...words: Word[]): unknown => staged.run(words, asBytes);
    await staged.importRdb(rdb);
    for (let index = 0; index < Number(databases); index++) {
      read("SELECT", String(index));
      const keys = read("KEYS", "*") as Uint8Array[];
      if (keys.length > 0) commands.push(["SELECT", String(index)]);
      for (const key of keys) {
        const [deadline, value] = [read("PEXPIRETIME", key) as number | bigint, read("DUMP", key)];
        // It may have expired since it was listed.
        if (!isBytes(value)) continue;
        commands.push(["RESTORE", key, deadline < 0 ? "0" : String(deadline), value, "ABSTTL"]);
      }
    }
    commands.push(["FUNCTION", "RESTORE", read("FUNCTION", "DUMP") as Uint8Array, "FLUSH"]);
  } finally {
    engine.abandon();
  }
  const replies = await remote.transact(commands).catch(asStorageError);
  const refusal = replies.find((reply) => reply instanceof ReplyError);
  if (refusal) asStorageError(refusal);
  // The data has been replaced, so this is no error of the import's. The next `flush` reports it.
  await flushThrough(remote).catch(() => undefined);
}

async function save(remote: Remote): Promise<void> {
  for (;;) {
    try {
      return void (await remote.run("SAVE"));
    } catch (error) {
      if (!isRefusal(error, /already in progress/)) asStorageError(error);
    }
    await new Promise<void>((resolve) => node.startTimer(resolve, SAVE_RETRY_MS, true));
  }
}
