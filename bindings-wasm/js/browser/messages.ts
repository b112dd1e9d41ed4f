// What tabs that share a database tell each other, over BroadcastChannels.
//
// Each tab has a random id, and so has each term of a leader. An id names a channel, on which its
// owner listens, and a Web Lock, which its owner holds, so that others can tell when it has gone.
// A request goes to one term, and is never sent again: that is why none can run twice.

import { ClosedError, ReplyError, RuddleError, StorageError, messageOf } from "../errors.js";
import type { Word } from "../request.js";

/** Tabs may run different releases. Those that differ in this do not see each other. */
const PROTOCOL = 1;

/** Without an id, the name of the channel that all listen on, and of the leader's lock. */
export function address(name: string, id = ""): string {
  return `ruddle-tabs-${PROTOCOL}:${id}:${name}`;
}

/** On the common channel: the leader's term, or null to ask for it. */
export type Announcement = string | null;

export type Request =
  | { kind: "run" | "subscribe"; words: readonly Word[] }
  | { kind: "transact"; commands: readonly (readonly Word[])[] }
  | { kind: "unsubscribe"; subscription: number }
  | { kind: "flush" | "exportRdb" }
  | { kind: "importRdb"; rdb: Uint8Array };

export type Envelope = Request & { tab: string; id: number };

export type Bytes = Uint8Array<ArrayBuffer>;
type Failure = [name: string, message: string];

/** Replies and pushes are RESP, because a `ReplyError` in an array would not survive cloning. */
export type Response = { id: number } & (
  | { kind: "result"; bytes: Bytes | void }
  | { kind: "pushes"; bytes: Bytes }
  | { kind: "failure"; failure: Failure }
);

export function toFailure(error: unknown): Failure {
  return [(error as Error).name, messageOf(error)];
}

export function toError([name, message]: Failure): Error {
  const kinds = { ClosedError, RangeError, ReplyError, StorageError };
  return new (kinds[name as keyof typeof kinds] ?? RuddleError)(message);
}

export function leaderGone(): ClosedError {
  return new ClosedError("the leading tab has closed, and this call may or may not have run");
}
