// `db.json`: the JSON commands, with plain values in and out.

import { ReplyError, wrongType } from "../errors.js";
import { type Decode, asText } from "../reply.js";
import type { Argument as A, Word } from "../request.js";
import { Form, type Shape } from "./form.js";
import type { Int, Now, Word as Keyword } from "./types.js";

/** What `JSON.parse` can give. */
export type Json = null | boolean | number | string | Json[] | { [name: string]: Json };

export type JsonType = "null" | "boolean" | "integer" | "number" | "string" | "array" | "object";

/** A JSONPath gets an `Each` for every value that it finds, and a legacy path gets `One`. */
type Found<Path extends string, One, Each = One | null> = string extends Path
  ? One | Each[]
  : Path extends "$" | `$${"." | "["}${string}`
    ? Each[]
    : One;

export interface JsonSetOptions {
  /** Only if the path finds nothing. */
  nx?: boolean;
  /** Only if it finds something. */
  xx?: boolean;
  /** Rounds each array of numbers to this precision, to save memory. */
  fpha?: Keyword<"FP16" | "BF16" | "FP32" | "FP64">;
}

/**
 * Values are written by `JSON.stringify` and read by `JSON.parse`. `T` says what you expect, and is
 * not checked. Without a path, a method works on the whole document and gives one answer.
 */
export interface JsonCommands<M> {
  /** Stores a value at a path, or with `$` as a whole document. Null if nothing was stored. */
  set(key: A, path: string, value: unknown, options?: JsonSetOptions): Now<M, "OK" | null>;
  /** Stores several values, all or none. */
  mset(writes: Iterable<readonly [key: A, path: string, value: unknown]>): Now<M, "OK">;
  /** Applies a merge patch to the values at a path. A null removes a member. */
  merge(key: A, path: string, patch: unknown): Now<M, "OK" | null>;
  /** Returns the values that a JSONPath finds, or null if there is no key. */
  get<T = Json>(key: A, path: "$" | `$${"." | "["}${string}`): Now<M, T[] | null>;
  /** Returns an object that has what each path finds, under that path. */
  get<T = Json>(key: A, ...paths: [string, string, ...string[]]): Now<M, Record<string, T> | null>;
  /** Returns the document or the value at a legacy path, or null if there is no key. */
  get<T = Json>(key: A, path?: string): Now<M, T | null>;
  /** Returns what `get` would for each key. */
  mget<T = Json>(keys: readonly A[], path: "$" | `$${"." | "["}${string}`): Now<M, (T[] | null)[]>;
  mget<T = Json>(keys: readonly A[], path?: string): Now<M, (T | null)[]>;
  /** Removes the values at a path, and the key if that empties the document. Counts them. */
  del(key: A, path?: string): Now<M, number>;
  /** Empties the arrays and objects at a path, and sets the numbers there to zero. Counts them. */
  clear(key: A, path?: string): Now<M, number>;
  /** Returns the type of each value at a path. */
  type<P extends string = ".">(key: A, path?: P): Now<M, Found<P, JsonType, JsonType> | null>;
  /** Adds to each number at a path, and returns the results. */
  numIncrBy<P extends string>(key: A, path: P, by: number | bigint): Now<M, Found<P, number | null>>;
  /** Multiplies each number at a path, and returns the results. */
  numMultBy<P extends string>(key: A, path: P, by: number | bigint): Now<M, Found<P, number | null>>;
  /** Raises each number at a path to a power, and returns the results. */
  numPowBy<P extends string>(key: A, path: P, by: number | bigint): Now<M, Found<P, number | null>>;
  /** Flips each boolean at a path, and returns the results. */
  toggle<P extends string>(key: A, path: P): Now<M, Found<P, boolean>>;
  /** Appends to each string at a path, and returns their lengths in bytes. */
  strAppend<P extends string>(key: A, path: P, text: string): Now<M, Found<P, number>>;
  /** Returns the length in bytes of each string at a path. */
  strLen<P extends string = ".">(key: A, path?: P): Now<M, Found<P, number | null>>;
  /** Appends values to each array at a path, and returns their lengths. */
  arrAppend<P extends string>(key: A, path: P, ...values: unknown[]): Now<M, Found<P, number>>;
  /** Inserts values before an index of each array at a path, and returns their lengths. */
  arrInsert<P extends string>(key: A, path: P, index: Int, ...values: unknown[]): Now<M, Found<P, number>>;
  /** Finds the first index of a value in each array at a path, or gives -1. */
  arrIndex<P extends string>(key: A, path: P, value: unknown, start?: Int, stop?: Int): Now<M, Found<P, number>>;
  /** Returns the length of each array at a path. */
  arrLen<P extends string = ".">(key: A, path?: P): Now<M, Found<P, number | null>>;
  /** Removes an element from each array at a path, by default the last, and returns it. */
  arrPop<P extends string = ".">(key: A, path?: P, index?: Int): Now<M, Found<P, Json>>;
  /** Keeps only the elements from `start` to `stop` of each array at a path, and returns their lengths. */
  arrTrim<P extends string>(key: A, path: P, start: Int, stop: Int): Now<M, Found<P, number>>;
  /** Returns the names of the members of each object at a path. */
  objKeys<P extends string = ".">(key: A, path?: P): Now<M, Found<P, string[] | null>>;
  /** Counts the members of each object at a path. */
  objLen<P extends string = ".">(key: A, path?: P): Now<M, Found<P, number | null>>;
  /** Returns the bytes that each value at a path takes. */
  debugMemory<P extends string = ".">(key: A, path?: P): Now<M, Found<P, number, number>>;
}

type Args = readonly unknown[];

/** `JSON.stringify` would write null for these, and lose them silently. */
function refuseLoss(name: string, value: unknown): unknown {
  const isLost = typeof value === "number" ? !Number.isFinite(value) : value instanceof Map || value instanceof Set;
  if (isLost) throw wrongType(name === "" ? "a JSON value" : `'${name}' in a JSON value`, "plain data", value);
  return value;
}

function stringify(value: unknown): string {
  const text = JSON.stringify(value) as string | undefined;
  if (text === undefined) throw wrongType("a JSON value", "plain data", value);
  // A replacer makes it several times slower, so it looks only where something may have been lost.
  if (text.includes("null") || text.includes("{}")) JSON.stringify(value, refuseLoss);
  return text;
}

/** Writes the arguments from `start` up to `end` as JSON. */
function withValues(start: number, end = Infinity): (args: Args) => Args {
  return (args) => args.map((value, at) => (at >= start && at < end ? stringify(value) : value));
}

function withTriples([writes]: Args): Args {
  return [Array.from(writes as Iterable<Args>, withValues(2))];
}

const parse: Shape = (reply) => {
  if (Array.isArray(reply)) return reply.map(parse);
  return typeof reply === "string" ? JSON.parse(reply) : reply;
};

const asBooleans: Shape = (reply) =>
  Array.isArray(reply) ? reply.map((flag) => (flag === null ? null : flag === 1)) : reply === "true";

const asItIs: Shape = (reply) => reply;

/** RESP3 has a list even for a legacy path, whose answer is the last. */
const lastOf: Shape = (reply) => (reply as unknown[]).findLast((answer) => answer !== null) ?? null;

/** An error stays as it is. */
export function shaped(reply: unknown, shape: Shape | undefined): unknown {
  return shape && !(reply instanceof ReplyError) ? shape(reply) : reply;
}

export function asShaped(shape: Shape): Decode {
  return (frames, start, end) => shaped(asText(frames, start, end), shape);
}

class JsonForm extends Form {
  override readonly shape: Shape;
  readonly #prepare: (args: Args) => Args;

  constructor(method: string, form: string, shape: Shape, prepare: (args: Args) => Args) {
    super(`json.${method}`, `JSON.${form}`);
    this.shape = shape;
    this.#prepare = prepare;
  }

  override words(args: Args): Word[] {
    return super.words(this.#prepare(args));
  }

  /** A value with a member `block` is no object of options. */
  override mayBlock(): boolean {
    return false;
  }
}

interface Row {
  readonly form: string;
  readonly prepare?: (args: Args) => Args;
  readonly shape?: Shape;
  /** If it differs. */
  readonly legacyShape?: Shape;
}

const ROWS: Readonly<Record<keyof JsonCommands<"sync">, Row>> = {
  set: { form: "SET . . . -nx -xx =fpha", prepare: withValues(2, 3) },
  mset: { form: "MSET 3", prepare: withTriples },
  merge: { form: "MERGE . . .", prepare: withValues(2, 3) },
  get: { form: "GET . 1?", shape: parse },
  mget: { form: "MGET 1 .", prepare: ([keys, path = "."]) => [keys, path], shape: parse },
  del: { form: "DEL . ?" },
  clear: { form: "CLEAR . ?" },
  type: { form: "TYPE . ?", shape: lastOf },
  numIncrBy: { form: "NUMINCRBY . . .", legacyShape: lastOf },
  numMultBy: { form: "NUMMULTBY . . .", legacyShape: lastOf },
  numPowBy: { form: "NUMPOWBY . . .", legacyShape: lastOf },
  toggle: { form: "TOGGLE . .", shape: asBooleans },
  strAppend: { form: "STRAPPEND . . .", prepare: withValues(2, 3) },
  strLen: { form: "STRLEN . ?" },
  arrAppend: { form: "ARRAPPEND . . 1", prepare: withValues(2) },
  arrInsert: { form: "ARRINSERT . . . 1", prepare: withValues(3) },
  arrIndex: { form: "ARRINDEX . . . ? ?", prepare: withValues(2, 3) },
  arrLen: { form: "ARRLEN . ?" },
  arrPop: { form: "ARRPOP . ? ?", shape: parse },
  arrTrim: { form: "ARRTRIM . . . ." },
  objKeys: { form: "OBJKEYS . ?" },
  objLen: { form: "OBJLEN . ?" },
  debugMemory: { form: "DEBUG MEMORY . ?" },
};

/** Has the methods of `JsonCommands`, and leaves the running to `run`. */
export class JsonMethods {
  readonly #run: (form: Form, args: Args) => unknown;

  constructor(run: (form: Form, args: Args) => unknown) {
    this.#run = run;
  }

  static {
    for (const [name, { form, prepare = (args: Args) => args, shape = asItIs, legacyShape }] of Object.entries(ROWS)) {
      let usual: Form | undefined;
      let legacy: Form | undefined;
      const value = function (this: JsonMethods, ...args: unknown[]): unknown {
        return legacyShape && !/^\$(?:$|[.[])/.test(String(args[1]))
          ? this.#run((legacy ??= new JsonForm(name, form, legacyShape, prepare)), args)
          : this.#run((usual ??= new JsonForm(name, form, shape, prepare)), args);
      };
      Object.defineProperty(JsonMethods.prototype, name, { value, writable: true, configurable: true });
    }
  }
}
