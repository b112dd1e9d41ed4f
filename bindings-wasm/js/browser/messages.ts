// What tabs that share a database tell each other, over BroadcastChannels.
//
// Each tab has a random id, and so has each term of a leader. An id names a channel, on which its
// owner listens, and a Web Lock, which its owner holds, so that others can tell when it has gone.
//
// The reply to a write is sent before the write is stored, and its tab keeps it until it hears that
// it has been. If the leader goes first, the next one tells how much was stored. So a tab knows of
// each call whether it has run, and none runs twice.

import { ClosedError, ReplyError, RuddleError, StorageError, messageOf } from "../errors.js";
import type { Word } from "../request.js";
import type { Ending } from "./terms.js";

/** Tabs may run different releases. Those that differ in this do not see each other. */
const PROTOCOL = 2;

/** Without an id, the name of the channel that all listen on, and of the leader's lock. */
export function address(name: string, id = ""): string {
  return `ruddle-tabs-${PROTOCOL}:${id}:${name}`;
}

/** Begins the id of a tab, so that its lock can be told from the others. */
export const TAB = "tab-";

export interface Reign {
  readonly term: string;
  /** The last few terms before it. */
  readonly past: readonly Ending[];
}

/** On the common channel. A tab asks who leads, and the one that has the leader's lock answers. */
export type Announcement = "who leads?" | "preparing" | Reign;

interface Conditions {
  watches?: readonly number[] | undefined;
  /** A "cancel" may follow. */
  hasSignal?: boolean;
}

export type Request =
  | ({ kind: "run"; words: readonly Word[] } & Conditions)
  | ({ kind: "transact"; commands: readonly (readonly Word[])[] } & Conditions)
  | ({ kind: "watch"; number: number; words: readonly Word[] } & Conditions)
  | { kind: "endWatch"; number: number }
  | { kind: "subscribe"; words: readonly Word[] }
  | { kind: "unsubscribe" | "cancel" | "received"; request: number }
  | { kind: "present" | "flush" | "exportRdb" }
  | { kind: "importRdb"; rdb: Uint8Array };

export type Envelope = Request & { tab: string; id: number };

export type Bytes = Uint8Array<ArrayBuffer>;
type Failure = [name: string, message: string];

/** Replies and pushes are RESP, because a `ReplyError` in an array would not survive cloning. */
export interface Result {
  kind: "result";
  bytes: Bytes | void;
  /** It stands once this many appends of the term are stored. */
  appends: number;
  /** What it has taken goes back, unless the tab says that it has been received. */
  isLoan: boolean;
}

export type Response =
  | Result
  | { kind: "pushes"; bytes: Bytes }
  // It also ends a subscription.
  | { kind: "failure"; failure: Failure }
  | { kind: "stored"; appends: number }
  // It has changed data, and its result is still to come.
  | { kind: "begun" };

export type Delivery = Response & { term: string; id: number };

export function toFailure(error: unknown): Failure {
  return [(error as Error).name, messageOf(error)];
}

export function toError([name, message]: Failure): Error {
  const kinds = { ClosedError, RangeError, ReplyError, StorageError };
  return new (kinds[name as keyof typeof kinds] ?? RuddleError)(message);
}

export function leaderGone(isCertain: boolean): ClosedError {
  const outcome = isCertain ? "has not run" : "may or may not have run";
  return new ClosedError(`the leading tab has closed, and this call ${outcome}`);
}
