// One writer for a data file, by the protocol of docs/persistence.md, which every host follows.

import { spawnSync } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";

import { excuse, withFile } from "./files.js";

/** Starters that see each other both withdraw, and try again after a random pause. */
const ATTEMPTS = 8;
const MAX_PAUSE_MS = 32;
/** Stands for a start or a place that the system does not reveal. */
const UNKNOWN = "x";
const HIDDEN = ["ENOENT", "ESRCH", "EACCES", "EPERM"];
/** How `flock -n` exits when somebody else has the lock. */
const FLOCK_IS_HELD = 1;

interface Claimant {
  readonly pid: number;
  /** When it started, which tells it from a later process with the same pid. */
  readonly start: string;
  /** Where the other two have a meaning, and which folder the claim was made in. */
  readonly place: string;
}

/** Returns the function that gives the lock up. While another has it, throws EWOULDBLOCK. */
export function takeLock(file: string): () => void {
  const prefix = `${file}.lock.`;
  const us = thisProcess(dirname(file));
  let rival;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const claim = `${prefix}${us.pid}.${us.start}.${us.place}.${randomBytes(8).toString("hex")}`;
    const descriptor = fs.openSync(claim, "wx");
    const withdraw = (): void => {
      remove(claim);
      fs.closeSync(descriptor);
    };
    try {
      flock(descriptor, "-x");
      rival = findRival(prefix, claim, us);
    } catch (error) {
      withdraw();
      throw error;
    }
    // Until it had its `flock`, the claim looked stale from other places.
    if (!rival && fs.existsSync(claim)) return withdraw;
    withdraw();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, randomInt(MAX_PAUSE_MS));
  }
  const isNear = rival?.place === us.place;
  const holder = rival?.pid === us.pid ? "this process" : `process ${rival?.pid}`;
  throw Object.assign(new Error(isNear ? holder : "another process"), { code: "EWOULDBLOCK" });
}

/** The maker of another live claim. Stale ones are removed on the way. */
function findRival(prefix: string, ours: string, us: Claimant): Claimant | undefined {
  const [folder, stem] = [dirname(prefix), basename(prefix)];
  for (const name of fs.readdirSync(folder)) {
    const claim = join(folder, name);
    const fields = /^(\d+)\.([^.]*)\.([^.]*)\.[^.]*$/.exec(name.slice(stem.length));
    if (!name.startsWith(stem) || !fields || claim === ours) continue;
    const [, pid, start = "", place = ""] = fields;
    const other = { pid: Number(pid), start, place };
    if (isAlive(other, claim, us)) return other;
    remove(claim);
  }
  return undefined;
}

function isAlive(other: Claimant, claim: string, us: Claimant): boolean {
  if (other.place === us.place) {
    // Without either a start or an flock, a pid that is in use has to do.
    return us.place === UNKNOWN ? exists(other.pid) : startOf(other.pid) === other.start;
  }
  try {
    return withFile(claim, (descriptor) => flock(descriptor, "-sn") === FLOCK_IS_HELD);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

/** Node has no such call, but a lock that a child takes on our descriptor stays with us. */
function flock(descriptor: number, flags: string): number | null {
  if (process.platform !== "linux") return null;
  return spawnSync("flock", [flags, "0"], { stdio: [descriptor, "ignore", "ignore"] }).status;
}

function remove(claim: string): void {
  try {
    fs.unlinkSync(claim);
  } catch {
    // A claim that stays is judged again by whoever comes next.
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function thisProcess(folder: string): Claimant {
  const { pid } = process;
  const start = startOf(pid);
  const place = start && excuse(HIDDEN, () => placeOf(folder));
  return start && place ? { pid, start, place } : { pid, start: UNKNOWN, place: UNKNOWN };
}

/** When a running process started. Undefined once it has ended, even if it is yet to be reaped. */
function startOf(pid: number): string | undefined {
  if (process.platform === "win32") return undefined;
  if (process.platform !== "linux") {
    const { stdout } = spawnSync("/bin/ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)], {
      env: { LC_ALL: "C", TZ: "UTC" },
      encoding: "utf8",
    });
    return /^\s*[^Z\s]\S* (.*)/.exec(stdout ?? "")?.[1]?.replace(/[^a-z\d]/gi, "");
  }
  const stat = excuse(HIDDEN, () => fs.readFileSync(`/proc/${pid}/stat`, "latin1"));
  // The second field is the program's name, in brackets, and may hold anything.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ") ?? [];
  const [state, threads, start] = [3, 20, 22].map((number) => fields[number - 3]);
  return (state === "Z" || state === "X") && Number(threads) <= 1 ? undefined : start;
}

function placeOf(folder: string): string {
  if (process.platform !== "linux") return String(inode(folder));
  const boot = fs.readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
  return `${boot}-${inode("/proc/self/ns/pid")}-${inode(folder)}`;
}

function inode(path: string): bigint {
  return fs.statSync(path, { bigint: true }).ino;
}
