// One writer for a data file, by the protocol that every host follows: docs/contributing/lock.md.

import { randomBytes, randomInt } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

import { leadsTo } from "../files.js";
import { sleep } from "../sleep.js";
import { Claim, type Claimant, VOUCHED, type Verdict, isNear, thisProcess } from "./claim.js";
import { lightBeacon, openLocked } from "./signs.js";

/** Starters that see each other both withdraw, and try again after a random pause. */
const ATTEMPTS = 8;
const MAX_PAUSE_MS = 32;

export interface Lock {
  /** False once its claim has been removed or replaced, or the folder has. */
  isIntact(): boolean;
  release(): void;
}

/** While another has the lock, throws EWOULDBLOCK. */
export function takeLock(file: string): Lock {
  const us = thisProcess(dirname(file));
  let rival;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const [claim, lock] = stake(file, us, VOUCHED) ?? stake(file, us, "")!;
    try {
      rival = findRival(file, claim, us);
    } catch (error) {
      lock.release();
      throw error;
    }
    // Until it had its `flock` or beacon, the claim looked stale from other places.
    if (!rival && lock.isIntact()) return lock;
    lock.release();
    sleep(randomInt(MAX_PAUSE_MS));
  }
  throw Object.assign(new Error(describe(rival, us)), { code: "EWOULDBLOCK" });
}

/** Makes a claim, unless its `mark` promises a sign that cannot be given here. */
function stake(file: string, us: Claimant, mark: string): [Claim, Lock] | undefined {
  const claim = new Claim(file, us, mark + randomBytes(8).toString("hex"));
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
  for (const name of fs.readdirSync(dirname(file))) {
    const claim = Claim.at(join(dirname(file), name), file);
    if (!claim || claim.path === ours.path) continue;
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
