// One writer for a data file, by the protocol that every host follows: docs/contributing/lock.md.

import { randomBytes, randomInt } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

import { excuse, leadsTo } from "../files.js";
import { sleep } from "../sleep.js";
import { Claim, type Claimant, SHARED, VOUCHED, type Verdict, isNear, thisProcess } from "./claim.js";
import { lightBeacon, openLocked } from "./signs.js";

/** Starters that see each other both withdraw, and try again after a random pause. */
const ATTEMPTS = 8;
const MAX_PAUSE_MS = 32;

export interface Lock {
  /** False once its claim has been removed or replaced, or the folder has. */
  isIntact(): boolean;
  release(): void;
}

/** Whoever has a lock. */
export interface Holder {
  readonly pid: number;
  /** It lets other processes attach. */
  readonly isShared: boolean;
}

/** Its message names the holder. */
export class LockedError extends Error {
  readonly code = "EWOULDBLOCK";
  readonly isShared: boolean;

  constructor(holder: string, isShared: boolean) {
    super(holder);
    this.isShared = isShared;
  }
}

/**
 * Throws a `LockedError` while another has the lock. A caller that is not patient pauses and tries
 * again by itself if the other shares, so that is thrown at once.
 */
export function takeLock(file: string, { shares = false, isPatient = true } = {}): Lock {
  const us = thisProcess(dirname(file));
  const ending = shares ? SHARED : "";
  let rival;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const [claim, lock] = stake(file, us, VOUCHED, ending) ?? stake(file, us, "", ending)!;
    try {
      rival = findRival(file, claim, us);
    } catch (error) {
      lock.release();
      throw error;
    }
    // Until it had its `flock` or beacon, the claim looked stale from other places.
    if (!rival && lock.isIntact()) return lock;
    lock.release();
    if (!isPatient && rival?.[0].isShared) break;
    sleep(randomInt(MAX_PAUSE_MS));
  }
  throw new LockedError(describe(rival, us), rival?.[0].isShared ?? false);
}

/** Looks, and changes nothing. */
export function findHolder(file: string): Holder | undefined {
  const us = thisProcess(dirname(file));
  const claim = excuse(["ENOENT"], () => claimsOn(file))?.find((each) => each.judge(us) !== "stale");
  return claim && { pid: claim.maker.pid, isShared: claim.isShared };
}

function claimsOn(file: string): Claim[] {
  const folder = dirname(file);
  return fs.readdirSync(folder).flatMap((name) => Claim.at(join(folder, name), file) ?? []);
}

/** Makes a claim, unless its `mark` promises a sign that cannot be given here. */
function stake(file: string, us: Claimant, mark: string, ending: string): [Claim, Lock] | undefined {
  const claim = new Claim(file, us, mark + randomBytes(8).toString("hex") + ending);
  const { descriptor, isLocked } = openLocked(claim.path);
  const putOut = isLocked || !mark ? undefined : lightBeacon(claim.beacon);
  const identity = fs.fstatSync(descriptor);
  let isHeld = true;
  const release = (): void => {
    if (!isHeld) return;
    isHeld = false;
    claim.remove();
    putOut?.();
    fs.closeSync(descriptor);
  };
  if (mark && !isLocked && !putOut) return void release();
  return [claim, { isIntact: () => isHeld && leadsTo(claim.path, identity), release }];
}

/** Another claim that is not stale. Stale ones are removed on the way. */
function findRival(file: string, ours: Claim, us: Claimant): [Claim, Verdict] | undefined {
  for (const claim of claimsOn(file)) {
    if (claim.path === ours.path) continue;
    const verdict = claim.judge(us);
    if (verdict !== "stale") return [claim, verdict];
    claim.remove();
  }
  return undefined;
}

function describe(rival: [Claim, Verdict] | undefined, us: Claimant): string {
  if (!rival) return "another process";
  const [{ maker, path }, verdict] = rival;
  const known = maker.pid === us.pid ? "this process" : `process ${maker.pid}`;
  const holder = isNear(maker, us) ? known : "another process";
  if (verdict === "live") return holder;
  return `${holder}, which cannot be seen from here: if it has ended, remove "${path}"`;
}
