// A claim on a data file: what its name says, and whether its maker still holds it.
//
// This is a stored format, which docs/contributing/lock.md specifies. In doubt, a claim is live.

import { unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { removeSocket } from "../files.js";
import { hasOpen, lookFor, placeOf } from "./processes.js";
import { type Verdict, knock, testFlock } from "./signs.js";

export type { Verdict };

/** Stands for a start or a place that the system does not reveal. */
const UNKNOWN = "x";
/** Begins the nonce of a claim whose holder keeps up an `flock` or a beacon. */
export const VOUCHED = "k";
/** Ends the nonce of a claim whose holder lets other processes attach. */
export const SHARED = "s";

export interface Claimant {
  readonly pid: number;
  /** When it started, which tells it from a later process with the same pid. */
  readonly start: string;
  /** Where the other two have a meaning, and which folder the claim was made in. */
  readonly place: string;
}

export function thisProcess(folder: string): Claimant {
  const { pid } = process;
  const [seen, place] = [lookFor(pid), placeOf(folder)];
  const isKnown = typeof seen === "object" && place !== undefined;
  return isKnown ? { pid, start: seen.start, place } : { pid, start: UNKNOWN, place: UNKNOWN };
}

/** Whether the pid of one means the same to the other. */
export function isNear(one: Claimant, other: Claimant): boolean {
  return one.place === other.place && one.place !== UNKNOWN;
}

/** Whether two places are known to be different folders, or in different boots. */
function areApart(...places: [string, string]): boolean {
  const [one, other] = places.map((place) => place.replace(/-.*-/, "-"));
  return one !== other && !places.includes(UNKNOWN);
}

export class Claim {
  readonly path: string;
  /** The socket that its holder listens on if it cannot take an `flock`. */
  readonly beacon: string;
  readonly maker: Claimant;
  readonly #nonce: string;

  /** Undefined unless `path` is a claim on `file`. */
  static at(path: string, file: string): Claim | undefined {
    const prefix = `${file}.lock.`;
    const fields = /^(0|[1-9]\d*)\.([^.]*)\.([^.]*)\.([^.]*)$/.exec(path.slice(prefix.length));
    if (!path.startsWith(prefix) || !fields) return undefined;
    const [, pid, start = "", place = "", nonce = ""] = fields;
    return new Claim(file, { pid: Number(pid), start, place }, nonce);
  }

  constructor(file: string, maker: Claimant, nonce: string) {
    this.path = `${file}.lock.${maker.pid}.${maker.start}.${maker.place}.${nonce}`;
    this.beacon = join(dirname(file), `lock-${nonce}.sock`);
    this.maker = maker;
    this.#nonce = nonce;
  }

  get isShared(): boolean {
    return this.#nonce.endsWith(SHARED);
  }

  judge(us: Claimant): Verdict {
    const { pid, start, place } = this.maker;
    if (!isNear(this.maker, us)) {
      // Windows has neither sign, and there a pid that nobody has must do.
      if (process.platform === "win32" && lookFor(pid) === "ended") return "stale";
      const verdict = this.#sign();
      return verdict === "doubtful" && areApart(place, us.place) ? "stale" : verdict;
    }
    const seen = lookFor(pid);
    if (seen === "ended" || (seen !== "hidden" && seen.start !== start)) return "stale";
    // It is closed by `exec`, and by the end of the worker thread that had the database.
    const isOpen = seen === "hidden" ? undefined : hasOpen(pid, basename(this.path));
    if (isOpen !== undefined) return isOpen ? "live" : "stale";
    const verdict = this.#sign();
    return verdict === "stale" && !this.#nonce.startsWith(VOUCHED) ? "doubtful" : verdict;
  }

  remove(): void {
    try {
      unlinkSync(this.path);
      removeSocket(this.beacon);
    } catch {
      // A claim that stays is judged again by whoever comes next.
    }
  }

  /** Goes by what the kernel gives up together with the holder. */
  #sign(): Verdict {
    const byFlock = testFlock(this.path);
    return byFlock === "live" ? byFlock : (knock(this.beacon) ?? byFlock);
  }
}
