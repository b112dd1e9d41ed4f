// A folder whose lock comes with a door for guests.

import { join } from "node:path";

import type { Host } from "../../../generated/ruddle_wasm.js";
import type { Engine } from "../../engine.js";
import { Folder } from "../folder.js";
import { type Lock, LockedError, takeLock } from "../lock/index.js";
import { Door } from "./door.js";
import type { Opening } from "./opening.js";

export class HeldFolder extends Folder {
  readonly door: Door;
  /** Why the lock could not be taken. The engine passes on only the text. */
  refusal: LockedError | undefined;
  isExiting = false;
  /** Settles once the guests have been told that the engine has closed. */
  farewell: Promise<void> | undefined;
  readonly #file: string;
  readonly #shares: boolean;

  constructor(
    { folder, file, isExclusive }: Opening,
    readonly legacy: string | undefined,
  ) {
    super(folder);
    this.door = new Door(file);
    this.#file = file;
    this.#shares = BUILD.hasGuests && !isExclusive;
  }

  /** False if it stores nothing, and so has taken no lock, or if the folder has been removed. */
  get isLocked(): boolean {
    return this.hasLock(this.#file);
  }

  /** Takes the lock ahead of the engine, unless another that shares the folder is there first. */
  campaign(): void {
    this.lock(this.#file, () => this.#takeSharedLock(false));
  }

  welcome(engine: Engine): void {
    if (!BUILD.hasGuests) return;
    const files = engine.host.dataFiles().map((name) => join(this.name, name));
    this.door.open(engine, files);
  }

  takeLeave(host: Host): void {
    this.release();
    this.farewell = this.door.bidFarewell(host, this.isExiting);
  }

  protected override takeLock(path: string): Lock {
    return path === this.#file ? this.#takeSharedLock(true) : takeLock(path);
  }

  #takeSharedLock(isPatient: boolean): Lock {
    try {
      const lock = takeLock(this.#file, { shares: this.#shares, isPatient });
      if (!this.#shares) return lock;
      const release = (): void => {
        this.door.shut();
        lock.release();
      };
      if (this.door.claim()) return { ...lock, release };
      release();
      return takeLock(this.#file);
    } catch (error) {
      if (error instanceof LockedError) this.refusal = error;
      throw error;
    }
  }
}
