// The folders that this thread holds. Each has one engine, however often it is opened.

import type { Duplex } from "node:stream";

import { Engine } from "../../engine.js";
import { StorageError, messageOf } from "../../errors.js";
import { node } from "../platform.js";
import { HeldFolder } from "./held-folder.js";
import type { Opening } from "./opening.js";

/** One opener's part in an engine, which is closed with the last. */
export interface Share {
  readonly engine: Engine;
  /** A connection for a guest in this thread. */
  enter(): Duplex;
  /**
   * If others keep the engine open, it calls `flush` instead of closing that. After a failure the
   * share is kept, unless it is forced.
   */
  release(isForced: boolean, flush?: () => Promise<void>): Promise<void>;
}

/**
 * By the path of their snapshots. It outlasts this module, which a development server loads again at
 * each edit, and a framework once for each of its bundles.
 */
const holdings = ((globalThis as Record<symbol, Map<string, Holding> | undefined>)[
  Symbol.for(`ruddle.holdings ${BUILD.name}`)
] ??= new Map<string, Holding>());

/** What closes each engine when the process exits. */
const closers = new Set<() => void>();

function closeAll(): void {
  for (const close of closers) close();
}

class Holding {
  readonly folder: HeldFolder;
  /** While it loads or closes. */
  transition: Promise<unknown> | undefined;
  readonly #opening: Opening;
  #engine: Engine | undefined;
  #shares = 0;

  constructor(opening: Opening, legacy?: string) {
    this.#opening = opening;
    this.folder = new HeldFolder(opening, legacy);
  }

  get #settings(): Map<string, string> {
    return new Map(this.#opening.settings).set("dir", this.folder.name);
  }

  load(): Promise<Share> {
    holdings.set(this.#opening.file, this);
    const starting = Engine.start(node, this.#settings, this.folder);
    const adopting = starting.then((engine) => this.#adopt(engine));
    return this.#during(adopting.catch((error: unknown) => this.#fail(error)));
  }

  loadSync(): Share {
    try {
      holdings.set(this.#opening.file, this);
      return this.#adopt(Engine.startSync(node, this.#settings, this.folder));
    } catch (error) {
      return this.#fail(error);
    }
  }

  /** For another opener. */
  admit({ settings, isExclusive, folder }: Opening, checksSettings: boolean): Share {
    if (isExclusive && !this.#opening.isExclusive) {
      throw new StorageError(`cannot have ${folder} exclusively: this process has it open, and shares it`);
    }
    if (checksSettings) this.#engine!.host.checkSettings([...settings].flat());
    return this.#share();
  }

  /** Ends its transition now. */
  hurry(): void {
    if (!this.#engine) {
      throw new StorageError(`cannot open ${this.folder.name} at once: await the open that is loading it`);
    }
    this.#engine.closeAtOnce();
  }

  #adopt(engine: Engine): Share {
    const close = (): void => {
      this.folder.isExiting = true;
      engine.closeAtOnce();
    };
    if (closers.size === 0) process.on("exit", closeAll);
    closers.add(close);
    engine.endListeners.add(() => {
      this.#forget();
      closers.delete(close);
      if (closers.size === 0) process.off("exit", closeAll);
    });
    this.#engine = engine;
    try {
      this.folder.welcome(engine);
    } catch (cause) {
      engine.abandon();
      throw new StorageError(`cannot share ${this.folder.name}: ${messageOf(cause)}`, { cause });
    }
    return this.#share();
  }

  #fail(error: unknown): never {
    this.#forget();
    const { refusal, name } = this.folder;
    if (!refusal?.isShared || this.#opening.isExclusive) throw error;
    const advice = `To share the folder with it, use openShared${BUILD.hasGuests ? "" : ' from "ruddle"'}`;
    throw new StorageError(`cannot open ${name}: another writer is using it (${refusal.message}). ${advice}`);
  }

  #forget(): void {
    if (holdings.get(this.#opening.file) === this) holdings.delete(this.#opening.file);
  }

  #during<T>(work: Promise<T>): Promise<T> {
    const done = work.finally(() => (this.transition = undefined));
    this.transition = done.catch(() => undefined);
    return done;
  }

  #share(): Share {
    const engine = this.#engine!;
    let isKept = true;
    this.#shares++;
    const release: Share["release"] = async (isForced, flush) => {
      if (isKept && this.#shares > 1 && engine.isOpen && !isForced) await flush?.();
      if (!isKept) return;
      if (this.#shares === 1) await this.#during(engine.close(isForced));
      if (isKept) this.#shares--;
      isKept = false;
      await this.folder.farewell;
    };
    return { engine, enter: () => this.folder.door.enter(), release };
  }
}

/** One without the lock is not the folder's holder, and is nobody else's concern. */
function holdingOf({ file }: Opening): Holding | undefined {
  const holding = holdings.get(file);
  return holding?.transition || holding?.folder.isLocked ? holding : undefined;
}

export function isHeldHere(opening: Opening): boolean {
  return holdingOf(opening) !== undefined;
}

/** For `open`. */
export function hold(opening: Opening): Promise<Share> {
  return shareOr(opening, true, () => new Holding(opening).load());
}

export function holdSync(opening: Opening): Share {
  if (holdingOf(opening)?.transition) holdingOf(opening)?.hurry();
  return holdingOf(opening)?.admit(opening, true) ?? new Holding(opening).loadSync();
}

/**
 * For a guest that has found no holder, and would go on with the last one's settings. It throws a
 * `LockedError` at once if another that shares the folder is there first.
 */
export function succeed(opening: Opening, legacy: string | undefined): Promise<Share> {
  return shareOr(opening, false, () => {
    const holding = new Holding(opening, legacy);
    holding.folder.campaign();
    return holding.load();
  });
}

async function shareOr(
  opening: Opening,
  checksSettings: boolean,
  load: () => Promise<Share>,
): Promise<Share> {
  for (let holding; (holding = holdingOf(opening)); await holding.transition) {
    if (!holding.transition) return holding.admit(opening, checksSettings);
  }
  return load();
}
