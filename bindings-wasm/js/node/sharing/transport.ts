// What the methods of `openShared` run on. To its user it is one connection, whose calls keep their
// order. While one is blocked, the others go on through a stand-in.

import { ClosedError, ReplyError } from "../../errors.js";
import { MultiTracker } from "../../multi-tracker.js";
import { type Decode, asText, decodeAll } from "../../reply.js";
import { type Word, maxRequestLength, writeRequest } from "../../request.js";
import { Session } from "../../session.js";
import { onAbort } from "../../signals.js";
import { soon } from "../../soon.js";
import type { Terms, Transport } from "../../transport.js";
import type { Attachment } from "./attachment.js";
import { Line } from "./line.js";
import type { Link } from "./link.js";
import { type Remote, exportThrough, flushThrough, importThrough } from "./storing.js";

type Commands = readonly (readonly Word[])[];
type Storing = Pick<Transport, "flush" | "exportRdb" | "importRdb">;

/** What `Guest.patience` says of a command. */
const NEVER_WAITS = 0;
const TAKES = 2;

const MAX_IDLE_STAND_INS = 16;
/** The guest's memory holds a request three times over. */
const MAX_REQUEST_BYTES = 2 ** 30;

interface Request {
  readonly bytes: Uint8Array;
  /** How many of the words each command has. */
  readonly counts: Uint32Array;
}

/** Copies the words, which may have changed by the time that their turn comes. */
function encode(commands: Commands): Request {
  const words = commands.flat();
  const room = Buffer.allocUnsafe(maxRequestLength(words));
  const length = writeRequest(words, room, 0);
  if (length > MAX_REQUEST_BYTES) throw new RangeError("the arguments do not fit in memory");
  return { bytes: room.subarray(0, length), counts: Uint32Array.from(commands, (each) => each.length) };
}

function closed(): ClosedError {
  return new ClosedError("the database is closed");
}

function toValue<T>(frame: Uint8Array, decode: Decode<T>): T {
  const reply = decodeAll(frame, decode);
  if (reply instanceof ReplyError) throw reply;
  return reply;
}

/** Whether a reply that has followed a cancellation shows that the call has taken nothing. */
function isFruitless(frame: Uint8Array, patience: number): boolean {
  const start = String.fromCharCode(...frame.subarray(0, 10));
  if (start === "-UNBLOCKED") return true;
  return patience === TAKES ? /^(?:_|[*$]-1)/.test(start) : patience !== NEVER_WAITS;
}

export class GuestTransport implements Transport {
  readonly isRemote = true;
  readonly #attachment: Attachment;
  readonly #line = new Line();
  readonly #multi = new MultiTracker();
  #main: Link;
  readonly #idle: Link[] = [];
  /** The link that keeps each watch, by its number. */
  readonly #watchers = new Map<number, Link>();
  /** The calls that have stepped aside, each with the function that cancels it. */
  readonly #blocked = new Map<Promise<unknown>, (reason: unknown) => void>();
  /** Cancels a blocked call that keeps its turn, as under CLIENT TRACKING, which has no stand-in. */
  #cancelStuck: ((reason: unknown) => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor(attachment: Attachment) {
    this.#attachment = attachment;
    this.#main = attachment.newLink();
    attachment.onOutage = (cause) =>
      this.#line.clear(attachment.interruption(`${cause}, and this call has changed nothing`));
  }

  get isInMulti(): boolean {
    return this.#multi.isOpen;
  }

  get isOpen(): boolean {
    return this.#closing === undefined;
  }

  async run(words: readonly Word[], decode: Decode, terms: Terms = {}): Promise<unknown> {
    terms.signal?.throwIfAborted();
    const request = encode([words]);
    this.#multi.note(words);
    const call = (link: Link, stepAside: () => void): Promise<Uint8Array> => {
      link.guest.start(request.bytes);
      return this.#await(link, words[0], terms.signal, stepAside);
    };
    return toValue(await this.#call(request, terms, call), decode);
  }

  async watch(number: number, words: readonly Word[], signal?: AbortSignal): Promise<void> {
    const { bytes } = encode([words]);
    // It is kept apart from the connection, so any will do.
    await this.#call(encode([]), { signal }, async (link) => {
      link.guest.start(bytes);
      toValue(await this.#await(link, undefined, signal), asText);
      this.#watchers.set(number, link);
      link.guest.keepWatch(number);
      link.advance();
    });
  }

  endWatch(number: number): void {
    const link = this.#watchers.get(number);
    this.#watchers.delete(number);
    if (!link || link.isClosed) return;
    link.guest.endWatch(number);
    link.advance();
  }

  async transact(commands: Commands, decode: Decode, terms: Terms): Promise<unknown> {
    const request = encode(commands);
    const call = (link: Link): Promise<Uint8Array> => {
      link.guest.startTransaction(request.bytes, request.counts);
      return this.#await(link, undefined, terms.signal);
    };
    return toValue(await this.#call(request, terms, call), decode);
  }

  async subscribe<T>(
    words: readonly Word[],
    decode: Decode<T>,
    receive: (pushes: T) => void,
    onLost: (reason: Error) => void,
  ): Promise<() => void> {
    const { bytes } = encode([words]);
    return this.#inTurn(undefined, async () => {
      const link = this.#attachment.newLink(this.#main.guest.standIn());
      link.onPush = (frame) => soon(() => receive(decodeAll(frame, decode)));
      link.onEnd = (reason) => {
        link.close();
        soon(() => onLost(reason));
      };
      try {
        link.guest.start(bytes);
        toValue(await link.awaitReply(), asText);
      } catch (error) {
        link.close();
        throw error;
      }
      return () => link.close();
    });
  }

  flush(): Promise<void> {
    const { isReadOnly } = this.#attachment.opening;
    return this.#store(true, async (storing) => (isReadOnly ? undefined : storing.flush()));
  }

  exportRdb(): Promise<Uint8Array<ArrayBuffer>> {
    return this.#store(true, (storing) => storing.exportRdb());
  }

  importRdb(rdb: Uint8Array): Promise<void> {
    return this.#store(false, (storing) => storing.importRdb(rdb));
  }

  /** Calls that were made before it get their replies, unless they are blocked or it is forced. */
  close(isForced: boolean): Promise<void> {
    if (isForced) return (this.#closing = this.#end(true));
    this.#cancelStuck?.(closed());
    return (this.#closing ??= this.#line
      .join(undefined, async () => undefined)
      .catch(() => undefined)
      .then(() => this.#end(false))
      .catch((error: unknown) => {
        this.#closing = undefined;
        throw error;
      }));
  }

  async #end(isForced: boolean): Promise<void> {
    const reason = closed();
    await this.#attachment.standby.resign(isForced);
    // Only the holder knows whether an element is on its way, which the caller must then get.
    for (const cancel of this.#blocked.values()) cancel(reason);
    if (!isForced) await Promise.allSettled(this.#blocked.keys());
    this.#line.clear(reason);
    this.#attachment.close(reason);
  }

  #inTurn<T>(signal: AbortSignal | undefined, work: (stepAside: () => void) => Promise<T>): Promise<T> {
    if (this.#closing) return Promise.reject(closed());
    return this.#line.join(signal, work);
  }

  #call<T>(
    request: Request,
    { signal, watches = [] }: Terms,
    call: (link: Link, stepAside: () => void) => Promise<T>,
  ): Promise<T> {
    return this.#inTurn(signal, async (stepAside) => {
      const link = this.#main.isBusy ? this.#standIn(request) : this.#main;
      try {
        // A guest that is not connected takes every watch for changed.
        if (watches.length > 0 && link !== this.#main) await ask(link, ["PING"]);
        for (const number of watches) link.guest.imposeWatch(number);
        return await call(link, stepAside);
      } catch (error) {
        if (link === this.#main && !link.isClosed && link.guest.hasEnded()) this.#startAfresh();
        throw error;
      } finally {
        if (link !== this.#main) this.#retire(link);
      }
    });
  }

  /** Waits for the reply to a call that has been started. `name` is that of its only command. */
  async #await(
    link: Link,
    name: Word | undefined,
    signal: AbortSignal | undefined,
    stepAside?: () => void,
  ): Promise<Uint8Array> {
    const patience = () => this.#attachment.bindings.Guest.patience(String(name));
    let cancellation: { reason: unknown } | undefined;
    let isOver = false;
    const cancel = (reason: unknown): void => {
      if (cancellation || isOver || !link.isBusy) return;
      cancellation = { reason };
      if (!link.guest.isReady()) return link.giveUp("its caller has stopped waiting");
      link.guest.cancel();
      link.advance();
    };
    const replying: Promise<Uint8Array> = link.awaitReply(() => {
      // A command that is only paused keeps its turn. A closing holder pauses every write, and
      // writes on several sockets would reach the next in any order.
      if (this.#blocked.has(replying) || patience() === NEVER_WAITS) return;
      this.#blocked.set(replying, cancel);
      const standIn = link.guest.standIn();
      standIn?.free();
      if (standIn) return stepAside?.();
      this.#cancelStuck = cancel;
      if (this.#closing) cancel(closed());
    });
    try {
      if (signal?.aborted) cancel(signal.reason);
      const frame = await onAbort(signal, replying, () => cancel(signal?.reason));
      if (cancellation && isFruitless(frame, patience())) throw cancellation.reason;
      return frame;
    } catch (error) {
      const hasNotRun = error instanceof ClosedError && error.message.endsWith("has changed nothing");
      throw cancellation && hasNotRun ? cancellation.reason : error;
    } finally {
      isOver = true;
      this.#blocked.delete(replying);
    }
  }

  /** A command that changes its connection makes the stand-in the main one from then on. */
  #standIn({ bytes, counts }: Request): Link {
    const guest = this.#main.guest.standIn()!;
    const mayDelegate = guest.mayDelegate(bytes, counts);
    const at = this.#idle.findIndex((idle) => idle.guest.isReady() && idle.guest.isLike(guest));
    const [kept] = at < 0 ? [] : this.#idle.splice(at, 1);
    if (kept) guest.free();
    const link = kept ?? this.#attachment.newLink(guest);
    if (!mayDelegate) this.#main = link;
    return link;
  }

  /** It is kept for a while, also because its watches end with it. */
  #retire(link: Link): void {
    if (link.isClosed) return;
    if (this.#idle.unshift(link) > MAX_IDLE_STAND_INS) this.#idle.pop()?.close();
  }

  /** After QUIT or CLIENT KILL. */
  #startAfresh(): void {
    this.#main = this.#attachment.newLink();
    this.#multi.note(["RESET"]);
  }

  /** On the engine if that is here, and otherwise by commands on a connection of their own. */
  #store<T>(letsOthersPass: boolean, work: (storing: Storing) => Promise<T>): Promise<T> {
    return this.#inTurn(undefined, async (stepAside) => {
      const { standby, opening } = this.#attachment;
      if (letsOthersPass) stepAside();
      if (standby.share) {
        const session = new Session(standby.share.engine);
        return work(session).finally(() => session.end());
      }
      const link = this.#attachment.newLink(this.#main.guest.standIn());
      const remote: Remote = {
        file: opening.file,
        run: (...words) => ask(link, words),
        async transact(commands) {
          const { bytes, counts } = encode(commands);
          link.guest.startTransaction(bytes, counts);
          return toValue(await link.awaitReply(), asText) as unknown[];
        },
      };
      const storing: Storing = {
        flush: () => flushThrough(remote),
        exportRdb: () => exportThrough(remote),
        importRdb: (rdb) => importThrough(remote, rdb),
      };
      return work(storing).finally(() => link.close());
    });
  }
}

async function ask(link: Link, words: readonly Word[]): Promise<unknown> {
  link.guest.start(encode([words]).bytes);
  return toValue(await link.awaitReply(), asText);
}
