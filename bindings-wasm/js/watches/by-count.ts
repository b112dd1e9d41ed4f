// A browser cannot tell one task from another, so there watches on the database are counted.
//
// Watches of the same keys make a group, which is owed as many transactions as it has had watches.
// Until the last has come, any may be that of the oldest watch, so each depends on them all.

import { RuddleError } from "../errors.js";
import { type Commands, type Custody, type Watch, namesIn } from "./watch.js";

interface Member {
  readonly watch: Watch;
  readonly madeMs: number;
  /** A transaction has depended on it. */
  isTried: boolean;
  /** That one was about other watched keys, so now it concerns only those that name its own. */
  isPassedOver: boolean;
}

interface Group {
  members: Member[];
  owed: number;
  /** How many watches it had when a transaction first came after an `await`, and was not the last. */
  contenders?: number;
}

/** A task may leave without ending its watch. After this long, one that was tried is not waited for. */
const PATIENCE_MS = 10_000;
/** Tasks that retry at once keep their group from ever being paid. */
const MAX_RETRIES = 1000;

export class CountingCustody implements Custody {
  readonly #isRemote: boolean;
  readonly #groups = new Map<string, Group>();
  /** Of those who got a null. They hear of it once no group is contended, and so retry afresh. */
  #losers: (() => void)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(isRemote: boolean) {
    this.#isRemote = isRemote;
  }

  add(watch: Watch): void {
    const name = JSON.stringify(watch.keys);
    const group = this.#groups.get(name) ?? { members: [], owed: 0 };
    this.#groups.set(name, group);
    const member = { watch, madeMs: performance.now(), isTried: false, isPassedOver: false };
    group.members.push(member);
    group.owed++;
    watch.onWithdrawal.add(this.#withdraw.bind(this, name, watch.number));
  }

  take(commands: Commands | undefined): Watch[] {
    if (this.#groups.size === 0) return [];
    this.#dropAbandoned();
    const [groups, names] = [[...this.#groups], commands && namesIn(commands)];
    const isNamed = ({ members }: Group): boolean =>
      members[0]?.watch.keys.some((key) => names?.has(key)) === true;
    const namesAny = groups.some(([, group]) => isNamed(group));
    const isPrompt =
      !this.#isRemote && groups.some(([, { members }]) => members.at(-1)?.watch.isFresh);
    const watches = [];
    for (const [name, group] of groups) {
      const isAbout = isNamed(group);
      const members = group.members.filter(({ isPassedOver }) => isAbout || !isPassedOver);
      // With no `await` since `watch`, and no sign of other tasks, a tried one was left behind.
      const isAlone = isPrompt && group.contenders === undefined;
      for (const member of members) {
        if (!(isAlone && member.isTried)) watches.push(member.watch);
        member.isTried = true;
        member.isPassedOver = namesAny && !isAbout;
      }
      if (members.length === 0 || (namesAny && !isAbout)) continue;
      if (--group.owed <= 0) this.#groups.delete(name);
      else if (!isPrompt) group.contenders ??= group.members.length;
    }
    this.#releaseLosers();
    return watches;
  }

  afterConflict(): Promise<void> | void {
    if (this.#isRemote) {
      return new Promise((resolve) => {
        this.#losers.push(resolve);
        this.#releaseLosers();
      });
    }
    for (const { members, contenders } of this.#groups.values()) {
      if (members.length <= (contenders ?? Infinity) + MAX_RETRIES) continue;
      throw new RuddleError(
        "tasks that await between watch and exec keep spoiling each other's transactions: " +
          "begin each on the handle that watch returns",
      );
    }
  }

  #withdraw(name: string, number: number): void {
    this.#drop(name, ({ watch }) => watch.number === number);
    this.#releaseLosers();
  }

  #dropAbandoned(): void {
    const dueMs = performance.now() - PATIENCE_MS;
    for (const name of this.#groups.keys()) {
      this.#drop(name, ({ isTried, madeMs }) => isTried && madeMs <= dueMs);
    }
  }

  #drop(name: string, isDropped: (member: Member) => boolean): void {
    const group = this.#groups.get(name);
    if (!group) return;
    const kept = group.members.filter((member) => !isDropped(member));
    const dropped = group.members.length - kept.length;
    // Which members have had their transactions is not known, so it errs on the side of waiting.
    group.owed = dropped === 1 && !group.members.find(isDropped)?.isTried
      ? group.owed - 1
      : Math.min(group.owed, kept.length);
    group.members = kept;
    if (group.owed <= 0) this.#groups.delete(name);
  }

  #releaseLosers(): void {
    if (this.#losers.length === 0) return;
    clearTimeout(this.#timer);
    this.#dropAbandoned();
    if ([...this.#groups.values()].some(({ contenders }) => contenders !== undefined)) {
      this.#timer = setTimeout(() => this.#releaseLosers(), PATIENCE_MS / 10);
    } else {
      for (const resolve of this.#losers.splice(0)) resolve();
    }
  }
}
