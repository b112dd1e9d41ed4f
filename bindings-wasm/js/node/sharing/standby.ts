// The idle connection by which a guest learns that its holder has gone, and then finds the next or
// becomes it. docs/contributing/sharing.md has the steps.

import { randomInt } from "node:crypto";
import type { Duplex } from "node:stream";

import type { Guest } from "../../../generated/ruddle_wasm.js";
import { ClosedError, StorageError, messageOf } from "../../errors.js";
import { LockedError, findHolder } from "../lock/index.js";
import { setTimeout } from "../timers.js";
import { fingerprint, loadCopy } from "./copy.js";
import { dial } from "./dial.js";
import { DOOR } from "./door.js";
import { type Share, isHeldHere, succeed } from "./holding.js";
import { Link } from "./link.js";
import type { Opening } from "./opening.js";

const MAX_PAUSE_MS = 32;
/** How often one that reads its own copy looks for a holder, and for a change to the files. */
const COPY_CHECK_MS = 200;
/** Loading a copy again and again takes no more than about a tenth of the time. */
const RESTS_PER_LOAD = 10;

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms).unref());
}

/** Random, so that those who want the lock do not keep meeting. */
function backOff(round: number): Promise<void> {
  return pause(randomInt(1, Math.min(4 << Math.min(round, 8), MAX_PAUSE_MS)));
}

export class Standby {
  /** The last holder's settings. */
  legacy: string | undefined;
  readonly #opening: Opening;
  readonly #newGuest: () => Guest;
  #link: Link;
  /** While the engine is in this thread. */
  #share: Share | undefined;
  #loading: Promise<unknown> | undefined;
  /** Resolves once the link is ready, and is forgotten when that ends. */
  #seeking: Promise<void> | undefined;
  #onSettled: (() => void) | undefined;
  #isLeaving = false;

  constructor(opening: Opening, newGuest: () => Guest) {
    this.#opening = opening;
    this.#newGuest = newGuest;
    this.#link = this.#newLink();
  }

  get share(): Share | undefined {
    return this.#share?.engine.isOpen ? this.#share : undefined;
  }

  /** Whether it depends on another process. */
  get isAbroad(): boolean {
    return !this.#share && !this.#loading;
  }

  /** Resolves once some holder has taken it in. After a failure, the next call tries again. */
  whenAttached(): Promise<void> {
    return (this.#seeking ??= this.#seek().catch((error: unknown) => {
      this.#seeking = undefined;
      throw error;
    }));
  }

  /** A stream to the holder that the standby is attached to, and so has restored the scripts of. */
  async connect(): Promise<Duplex> {
    for (let round = 0; ; await backOff(round++)) {
      const seeking = this.whenAttached();
      await seeking;
      const stream = await this.#knock();
      if (stream && seeking === this.#seeking) return stream;
      stream?.destroy();
    }
  }

  /** Gives up any share of an engine, and takes no other. After a failure nothing has changed. */
  async resign(isForced: boolean): Promise<void> {
    this.#isLeaving = true;
    try {
      await this.#loading;
      await this.#share?.release(isForced);
    } catch (error) {
      this.#isLeaving = false;
      throw error;
    }
  }

  close(): void {
    this.#link.close();
  }

  #newLink(): Link {
    return new Link(this.#newGuest(), { onChange: (link) => this.#notice(link), onInput: () => undefined });
  }

  #notice(link: Link): void {
    const { guest, isClosed } = link;
    if (!isClosed) this.legacy = guest.legacy() ?? this.legacy;
    const isLost = isClosed || guest.needsSocket() || guest.hasEnded();
    if (this.#onSettled) {
      if (isLost || guest.isReady()) this.#onSettled();
    } else if (isLost && !isClosed) {
      this.#seeking = undefined;
      // A failure is reported to the next call, which tries again.
      this.whenAttached().catch(() => undefined);
    }
  }

  async #seek(): Promise<void> {
    for (let round = 0; ; round++) {
      if (this.#link.isClosed) throw new ClosedError("the database is closed");
      const stream = this.#isLeaving ? undefined : await this.#findWayIn();
      if (stream && (await this.#attach(stream))) return;
      await backOff(round);
    }
  }

  async #findWayIn(): Promise<Duplex | undefined> {
    const opening = this.#opening;
    if (!this.share) this.#share = undefined;
    const isOurs = opening.isExclusive || (!opening.isReadOnly && isHeldHere(opening));
    if (this.#share || !(isOurs || opening.isLoneFile)) {
      const stream = await this.#knock();
      if (stream || findHolder(opening.file)?.isShared) return stream;
    }
    if (this.#isLeaving) return undefined;
    const loading = this.#load();
    this.#loading = loading.catch(() => undefined);
    await loading.finally(() => (this.#loading = undefined));
    return this.share?.enter();
  }

  async #load(): Promise<void> {
    const opening = this.#opening;
    if (opening.isReadOnly) return this.#copy();
    try {
      this.#share = await succeed(opening, this.legacy);
    } catch (cause) {
      if (!(cause instanceof LockedError)) throw cause;
      if (cause.isShared && !opening.isExclusive) return;
      const why = opening.isExclusive ? "so this one cannot have it to itself" : "which does not share it";
      const message = `another writer is using it (${cause.message}), ${why}`;
      throw new StorageError(`cannot open ${opening.folder}: ${message}`);
    }
  }

  async #copy(): Promise<void> {
    const [files, startMs] = [fingerprint(this.#opening), performance.now()];
    this.#share = await loadCopy(this.#opening);
    const restedMs = startMs + (performance.now() - startMs) * RESTS_PER_LOAD;
    if (!this.#opening.isLoneFile) void this.#dropOnceOutdated(this.#share, files, restedMs);
  }

  async #dropOnceOutdated(copy: Share, files: string, restedMs: number): Promise<void> {
    while (copy.engine.isOpen) {
      await pause(COPY_CHECK_MS);
      const stream = await dial(this.#opening.file + DOOR).catch(() => undefined);
      stream?.destroy();
      const hasChanged = performance.now() > restedMs && fingerprint(this.#opening) !== files;
      if (stream || hasChanged) await copy.release(true);
    }
  }

  async #knock(): Promise<Duplex | undefined> {
    if (this.#share) return this.share?.enter();
    try {
      return await dial(this.#opening.file + DOOR);
    } catch (cause) {
      const holder = findHolder(this.#opening.file);
      // What a killed holder has left may be closed to this user too.
      if (!holder) return undefined;
      const isForbidden = (cause as NodeJS.ErrnoException).code === "EACCES";
      const why = isForbidden ? "only users who may write its files can attach" : messageOf(cause);
      throw new StorageError(`process ${holder.pid} holds ${this.#opening.folder}: ${why}`, { cause });
    }
  }

  /** False if the holder has gone meanwhile. */
  async #attach(stream: Duplex): Promise<boolean> {
    const link = this.#link;
    if (link.isClosed) return !stream.destroy();
    await new Promise<void>((resolve) => {
      this.#onSettled = resolve;
      link.adopt(stream);
    });
    this.#onSettled = undefined;
    if (link.isClosed || !link.guest.hasEnded()) return !link.isClosed && link.guest.isReady();
    const refusal = link.failure();
    this.#link = this.#newLink();
    link.close();
    throw refusal;
  }
}
