// The types that the generated methods are written in.

import type { Argument } from "../request.js";
import type { Transaction } from "./transaction.js";

export type { Reply } from "../reply.js";
export type { Vector } from "./vector.js";

/** Whether a method returns its reply, returns a promise, or adds its command to a transaction. */
export type Mode = "sync" | "async" | Queue<unknown, unknown[], boolean>;

/** What a transaction knows: its type for strings, its replies so far, and whether it is remote. */
export interface Queue<S, Replies extends unknown[], IsAsync extends boolean> {
  strings: S;
  replies: Replies;
  isAsync: IsAsync;
}

/** What a method returns for the reply `R`. */
export type Now<M, R> =
  M extends Queue<infer S, infer Replies, infer IsAsync>
    ? Transaction<S, [...Replies, R], IsAsync>
    : M extends "async"
      ? Promise<R>
      : R;

/** The same for a command that may block. */
export type Later<M, R> = Now<M extends "sync" ? "async" : M, R>;

export type Int = number | bigint;
/** A string can be `"+inf"`, or have more digits than a number. */
export type Float = number | bigint | string;
export type Word<W extends string> = W | Lowercase<W>;

/** One, or an array. */
export type List<T> = T | readonly T[];
/** What the object `O` must be for each of its properties to be a `Value`. */
type Fields<O, Value> = object & { readonly [Name in keyof O]: Value } & {
  readonly [Symbol.iterator]?: never;
};
export type Pairs<O> = Fields<O, Argument> | Iterable<readonly [name: Argument, value: Argument]>;
export type Scores<O> = Fields<O, Float> | Iterable<readonly [member: Argument, score: Float]>;
export type Places = Iterable<readonly [longitude: Float, latitude: Float, member: Argument]>;

/** One collection, or its words one by one, in the command's own order. */
export type Spread<Collection> = [Collection] | Argument[];
/** Arguments that options may follow. */
export type Then<Arguments extends unknown[], Options> = Arguments | [...Arguments, Options];

export type Scored<S> = [member: S, score: number];
/** An entry of a stream. Its fields and values alternate. */
export type Entry<S, Deleted = never> = [id: S, fields: S[] | Deleted];
