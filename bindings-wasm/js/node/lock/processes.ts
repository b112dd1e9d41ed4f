// What tells one process from every other, in the words that native hosts use.

import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename } from "node:path";

import { excuse } from "../files.js";

/** A pid is "hidden" if it may be in use, but nothing more can be read. */
export type Sighting = "ended" | "hidden" | { start: string };

const IS_LINUX = process.platform === "linux";

/** Whatever keeps a fact from being read, that proves nothing. */
function ifShown<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function lookFor(pid: number): Sighting {
  if (ifShown(() => excuse(["ESRCH"], () => process.kill(pid, 0)) ?? false) === false) return "ended";
  if (process.platform === "win32") return "hidden";
  return ifShown(() => (IS_LINUX ? readStat(pid) : askPs(pid))) ?? "hidden";
}

function readStat(pid: number): Sighting {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, "latin1");
  // The second field is the program's name, in brackets, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, threads, start] = [3, 20, 22].map((number) => fields[number - 3]);
  if (start === undefined) return "hidden";
  return (state === "Z" || state === "X") && Number(threads) <= 1 ? "ended" : { start };
}

function askPs(pid: number): Sighting {
  const { stdout } = spawnSync("/bin/ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)], {
    env: { LC_ALL: "C", TZ: "UTC" },
    encoding: "utf8",
  });
  const [, state, start] = /^\s*(\S+) (.*)/.exec(stdout) ?? [];
  if (start === undefined) return "hidden";
  return state?.startsWith("Z") ? "ended" : { start: start.replace(/[^a-z\d]/gi, "") };
}

/** Whether a process has a file of this name open. Undefined if that cannot be seen. */
export function hasOpen(pid: number, name: string): boolean | undefined {
  if (!IS_LINUX) return undefined;
  return ifShown(() => {
    const folder = `/proc/${pid}/fd`;
    const target = (entry: string) => excuse(["ENOENT"], () => fs.readlinkSync(`${folder}/${entry}`));
    if (fs.readdirSync(folder).some((entry) => basename(target(entry) ?? "") === name)) return true;
    // Once the first thread has exited this link is gone, and so is the list, though others run on.
    fs.readlinkSync(`/proc/${pid}/cwd`);
    return false;
  });
}

/** Names a folder together with the range in which pids and starts can be compared. */
export function placeOf(folder: string): string | undefined {
  return ifShown(() => {
    if (!IS_LINUX) return String(inode(folder));
    // A /proc that was mounted for another namespace gives our pids to other processes.
    if (fs.readlinkSync("/proc/self") !== String(process.pid)) return undefined;
    const boot = fs.readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
    return `${boot}-${inode("/proc/self/ns/pid")}-${inode(folder)}`;
  });
}

function inode(path: string): bigint {
  return fs.statSync(path, { bigint: true }).ino;
}
