// One of core's guests, and the stream that joins it to the present holder.

import type { Duplex } from "node:stream";

import type { Guest } from "../../../generated/ruddle_wasm.js";
import { ClosedError, ReplyError } from "../../errors.js";
import type { GuestSocket } from "./dial.js";

/** What `Guest.poll` says of a call. */
const PENDING = 0;
const BLOCKED = 1;
const REPLIED = 2;
const INTERRUPTED = 3;
const REFUSED = 5;

export interface Keeper {
  /** Something has happened to the link, which may now need a stream, or have ended its call. */
  onChange(link: Link): void;
  onInput(): void;
  interruption?(text: string): Error;
}

interface Call {
  resolve(reply: Uint8Array): void;
  reject(error: unknown): void;
  onBlocked: (() => void) | undefined;
}

export class Link {
  readonly guest: Guest;
  onPush: ((frame: Uint8Array) => void) | undefined;
  /** Told if its connection is ended for good, or it is closed for a reason. */
  onEnd: ((reason: Error) => void) | undefined;
  /** Its guest has been freed. */
  isClosed = false;
  readonly #keeper: Keeper;
  #stream: Duplex | undefined;
  #call: Call | undefined;

  constructor(guest: Guest, keeper: Keeper) {
    this.guest = guest;
    this.#keeper = keeper;
  }

  get isBusy(): boolean {
    return this.#call !== undefined;
  }

  /** Whether there is a reason to connect it. */
  get wantsStream(): boolean {
    return !this.isClosed && this.guest.needsSocket() && (this.isBusy || this.guest.listens());
  }

  adopt(stream: Duplex): void {
    this.#stream = stream;
    const lose = (): void => {
      if (this.#stream !== stream) return;
      this.guest.handleLoss();
      this.advance();
    };
    stream.on("end", lose).on("close", lose);
    stream.on("data", (bytes: Uint8Array) => {
      if (this.#stream !== stream) return;
      this.#keeper.onInput();
      this.guest.handleInput(bytes);
      this.advance();
    });
    this.guest.handleConnected();
    this.advance();
  }

  /** Resolves to the reply to the call that its guest has just begun. */
  awaitReply(onBlocked?: () => void): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      this.#call = { resolve, reject, onBlocked };
      this.advance();
    });
  }

  /** Ends its call with an error that begins with `cause`, and says whether the call may have run. */
  giveUp(cause: string): void {
    this.guest.giveUp(cause);
    this.advance();
  }

  /** To be called after any change to its guest. */
  advance(): void {
    const { guest } = this;
    if (guest.needsSocket() || guest.hasEnded()) this.#hangUp();
    this.#send();
    for (let push; (push = guest.takePush()); ) this.onPush?.(push);
    if (this.#call) this.#poll(this.#call);
    this.#keeper.onChange(this);
    if (this.onEnd && !this.isClosed && guest.hasEnded()) this.onEnd(this.failure());
  }

  /** Why a guest that has ended has done so. */
  failure(outcome = this.guest.poll()): Error {
    if (outcome === REFUSED) return new ReplyError(this.guest.text());
    const interruption = outcome === INTERRUPTED && this.#keeper.interruption?.(this.guest.text());
    return interruption || new ClosedError("the connection is closed");
  }

  close(reason?: Error): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#hangUp();
    this.#call?.reject(reason);
    this.#call = undefined;
    this.guest.free();
    this.#keeper.onChange(this);
    if (reason) this.onEnd?.(reason);
  }

  #send(): void {
    const stream = this.#stream as GuestSocket | undefined;
    const bytes = stream && !stream.isBroken && this.guest.output();
    if (!bytes) return;
    stream.write(bytes);
    // A call that has not left this process is in no doubt.
    if (!stream.isBroken) this.guest.consumeOutput(bytes.length);
  }

  #poll(call: Call): void {
    const outcome = this.guest.poll();
    if (outcome === PENDING) return;
    if (outcome === BLOCKED) return call.onBlocked?.();
    this.#call = undefined;
    if (outcome === REPLIED) call.resolve(this.guest.takeReply());
    else call.reject(this.failure(outcome));
  }

  #hangUp(): void {
    this.#stream?.destroy();
    this.#stream = undefined;
  }
}
