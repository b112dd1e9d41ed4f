// One opener's connections to whichever process holds a folder, this one included.

import { randomInt } from "node:crypto";

import type { Guest } from "../../../generated/ruddle_wasm.js";
import { ClosedError, StorageError, messageOf } from "../../errors.js";
import { type Instance, instantiate } from "../../instance.js";
import { findHolder } from "../lock/index.js";
import { PULSE } from "./door.js";
import { type Keeper, Link } from "./link.js";
import type { Opening } from "./opening.js";
import { Standby, pause } from "./standby.js";
import { Watchdog } from "./watchdog.js";

/** How long a subscriber waits after it has found that no holder is to be had. */
const RETRY_MS = 1000;

export class Attachment implements Keeper {
  readonly opening: Opening;
  readonly bindings: Instance["bindings"];
  readonly standby: Standby;
  /** Told when calls are given up for want of a holder. */
  onOutage: ((cause: string) => void) | undefined;
  readonly #token = randomInt(2 ** 32);
  readonly #links = new Set<Link>();
  readonly #busy = new Set<Link>();
  readonly #listening = new Set<Link>();
  readonly #connecting = new Set<Link>();
  readonly #watchdog: Watchdog;
  /** Until it has first attached. */
  #failOpening: ((error: unknown) => void) | undefined;

  static async open(opening: Opening): Promise<Attachment> {
    const { bindings } = await instantiate();
    const asked = [...opening.settings].flat();
    bindings.vetSettings(asked);
    const attachment = new Attachment(opening, bindings);
    const { standby } = attachment;
    try {
      await attachment.#attach();
      const isCopy = opening.isReadOnly && standby.share;
      if (!isCopy) bindings.checkSettings(standby.legacy, asked);
    } catch (error) {
      await standby.resign(true);
      standby.close();
      throw error;
    }
    return attachment;
  }

  private constructor(opening: Opening, bindings: Instance["bindings"]) {
    this.opening = opening;
    this.bindings = bindings;
    this.standby = new Standby(opening, () => this.#newGuest(true));
    const isWaiting = () => this.#isAwaited && this.standby.isAbroad;
    this.#watchdog = new Watchdog(opening.file + PULSE, isWaiting, () => this.#declareSilence());
  }

  /** It connects when it has a call to make. */
  newLink(guest = this.#newGuest(false)): Link {
    const link = new Link(guest, this);
    this.#links.add(link);
    return link;
  }

  interruption(text: string): ClosedError {
    return new ClosedError(`the database in ${this.opening.folder}: ${text}`);
  }

  onInput(): void {
    this.#watchdog.noteSignOfLife();
  }

  onChange(link: Link): void {
    include(this.#links, link, !link.isClosed);
    include(this.#busy, link, link.isBusy);
    include(this.#listening, link, !link.isClosed && link.onPush !== undefined && link.guest.listens());
    this.#watchdog.isNeeded = this.#isAwaited || this.#listening.size > 0;
    if (link.wantsStream && !this.#connecting.has(link)) void this.#connect(link);
  }

  close(reason: Error): void {
    this.standby.close();
    for (const link of this.#links) link.close(reason);
  }

  get #isAwaited(): boolean {
    return this.#busy.size > 0 || this.#failOpening !== undefined;
  }

  #newGuest(isStandby: boolean): Guest {
    const { isReadOnly, login } = this.opening;
    return new this.bindings.Guest(this.#token, isReadOnly, login, isStandby);
  }

  async #attach(): Promise<void> {
    try {
      await new Promise<void>((resolve, reject) => {
        this.#failOpening = reject;
        this.#watchdog.isNeeded = true;
        this.standby.whenAttached().then(resolve, reject);
      });
    } finally {
      this.#failOpening = undefined;
      this.#watchdog.isNeeded = false;
    }
  }

  async #connect(link: Link): Promise<void> {
    this.#connecting.add(link);
    const stream = await this.standby.connect().catch(async (error: unknown) => {
      if (link.isBusy) this.#giveUp([link], messageOf(error));
      else await pause(RETRY_MS);
    });
    this.#connecting.delete(link);
    if (stream && link.wantsStream) return link.adopt(stream);
    stream?.destroy();
    this.onChange(link);
  }

  #declareSilence(): void {
    const { file, folder } = this.opening;
    const holder = findHolder(file);
    const cause = `its holder${holder ? `, process ${holder.pid},` : ""} does not answer, and may be suspended`;
    this.#failOpening?.(new StorageError(`cannot open ${folder}: ${cause}`));
    this.#giveUp([...this.#busy], cause);
  }

  #giveUp(links: readonly Link[], cause: string): void {
    this.onOutage?.(cause);
    for (const link of links) link.giveUp(cause);
  }
}

function include<T>(set: Set<T>, item: T, isIncluded: boolean): void {
  if (isIncluded) set.add(item);
  else set.delete(item);
}
