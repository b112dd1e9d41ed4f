// The two signs of a holder that the kernel gives up together with it: an `flock`, and a beacon.

import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { Worker } from "node:worker_threads";

import { PRIVATE_FILE, statSocket, withFile } from "../files.js";
import { byShortPath, listenAt } from "../sockets.js";

/** A claim is "doubtful" if nothing shows either. It then counts as live. */
export type Verdict = "live" | "stale" | "doubtful";

/** Where `open` can take an `flock`, the flags that ask it to. */
const OPEN_LOCKS = /darwin|bsd/.test(process.platform) ? { shared: 0x10, exclusive: 0x20 } : undefined;
/** How `flock -n` exits when somebody else has the lock. */
const FLOCK_IS_HELD = 1;
const KNOCK_TIMEOUT_MS = 10_000;

const VERDICTS: readonly Verdict[] = ["doubtful", "live", "stale", "doubtful"];
/** Node connects only asynchronously, and a lock may be needed at once, so a thread does it. */
const KNOCKER = `
  const { path, answer } = require("node:worker_threads").workerData;
  const tell = (verdict) => (Atomics.store(answer, 0, verdict), Atomics.notify(answer, 0));
  const socket = require("node:net").connect(path, () => (tell(1), socket.destroy()));
  socket.on("error", ({ code }) => tell({ EAGAIN: 1, ECONNREFUSED: 2 }[code] ?? 3));`;

/** Node has no such call, but a lock that a child takes on our descriptor stays with us. */
function flock(descriptor: number, flags: string): number | null {
  if (process.platform !== "linux") return null;
  return spawnSync("flock", [flags, "0"], { stdio: [descriptor, "ignore", "ignore"] }).status;
}

/** Creates a file, with an exclusive `flock` if one can be had. */
export function openLocked(path: string): { descriptor: number; isLocked: boolean } {
  const { O_CREAT, O_EXCL, O_WRONLY } = fs.constants;
  const open = (lock: number) => fs.openSync(path, O_WRONLY | O_CREAT | O_EXCL | lock, PRIVATE_FILE);
  try {
    if (OPEN_LOCKS) return { descriptor: open(OPEN_LOCKS.exclusive), isLocked: true };
  } catch {
    fs.rmSync(path, { force: true });
  }
  const descriptor = open(0);
  return { descriptor, isLocked: flock(descriptor, "-x") === 0 };
}

export function testFlock(path: string): Verdict {
  try {
    if (OPEN_LOCKS) {
      fs.closeSync(fs.openSync(path, OPEN_LOCKS.shared | fs.constants.O_NONBLOCK));
      return "stale";
    }
    const status = withFile(path, (descriptor) => flock(descriptor, "-sn"));
    return status === 0 ? "stale" : status === FLOCK_IS_HELD ? "live" : "doubtful";
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === "ENOENT" ? "stale" : code === "EAGAIN" ? "live" : "doubtful";
  }
}

/** Returns the function that closes it, unless there can be no socket here. */
export function lightBeacon(path: string): (() => void) | undefined {
  try {
    return listenAt(path, (draft) => fs.chmodSync(draft, PRIVATE_FILE), (socket) => socket.destroy());
  } catch {
    return undefined;
  }
}

/** Undefined if there is no beacon. */
export function knock(path: string): Verdict | undefined {
  try {
    if (!statSocket(path)) return undefined;
    const answer = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    byShortPath(path, (short) => {
      const workerData = { path: short, answer };
      const knocker = new Worker(KNOCKER, { eval: true, workerData, execArgv: [], env: {} });
      knocker.on("error", () => undefined).unref();
      Atomics.wait(answer, 0, 0, KNOCK_TIMEOUT_MS);
    });
    return VERDICTS[Atomics.load(answer, 0)];
  } catch {
    return "doubtful";
  }
}
