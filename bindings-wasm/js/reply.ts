// From RESP3 to JavaScript's values.

import { ReplyError, RuddleError } from "./errors.js";
import { toLosslessText } from "./escapes.js";
import type { TextReader } from "./platform.js";

/**
 * A command's result, in which a stored string is an `S`. A set is an array, and an error is a
 * value only inside an array.
 */
export type Reply<S = string> =
  | S
  | string
  | number
  | bigint
  | boolean
  | null
  | ReplyError
  | Reply<S>[]
  | { [key: string]: Reply<S> };

type Value = Reply<Uint8Array>;

/** Bytes that hold RESP, and a way to read text from them. */
export interface Frames {
  readonly bytes: Uint8Array;
  readonly text: TextReader;
}

/** Makes something of the whole frames between two offsets. */
export type Decode<T = unknown> = (frames: Frames, start: number, end: number) => T;

const CARRIAGE_RETURN = 0x0d;
const MINUS = 0x2d;
const ZERO = 0x30;
const BULK = 0x24;
const ARRAY = 0x2a;
const MAP = 0x25;
const VERBATIM_PREFIX = "txt:";

/** The reply that some frames begin with. */
function replyAs(isBinary: boolean): Decode<Value> {
  return (frames, start) => new Reader(frames, start).value(isBinary);
}

export const asText = replyAs(false);
export const asBytes = replyAs(true);

export const asRaw: Decode<Uint8Array<ArrayBuffer>> = ({ bytes }, start, end) =>
  bytes.slice(start, end);

/** Whether the command's map is in order of rank. An object would sort names that are numbers. */
export function isRanking(command: string): boolean {
  return command.length === 4 && command.toUpperCase() === "VSIM";
}

/** As `asText` or `asBytes`, but a map becomes an array of pairs. */
export function asRanking(isBinary: boolean): Decode<Value> {
  return (frames, start) => new Reader(frames, start).ranking(isBinary);
}

export interface Style {
  readonly isBinary: boolean;
  readonly isRanking: boolean;
}

/** For EXEC, each of whose commands has said how it wants its reply. */
export function asResults(styles: readonly Style[]): Decode<Value> {
  return (frames, start) => new Reader(frames, start).results(styles);
}

// By default the decoder would drop a byte order mark from the start of a value.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Decodes what `asRaw` has given. */
export function decodeAll<T>(bytes: Uint8Array, decode: Decode<T>): T {
  const text: TextReader = (start, end) => decoder.decode(bytes.subarray(start, end));
  return decode({ bytes, text }, 0, bytes.length);
}

export function asPushes(isBinary: boolean): Decode<Value[]> {
  return (frames, start, end) => {
    const reader = new Reader(frames, start);
    const pushes = [];
    while (reader.at < end) pushes.push(reader.value(isBinary));
    return pushes;
  };
}

class Reader {
  declare readonly frames: Frames;
  declare at: number;

  constructor(frames: Frames, at: number) {
    this.frames = frames;
    this.at = at;
  }

  results(styles: readonly Style[]): Value {
    if (this.frames.bytes[this.at] !== ARRAY) return this.value(false);
    this.at++;
    if (this.integer() < 0) return null;
    return styles.map((it) => (it.isRanking ? this.ranking(it.isBinary) : this.value(it.isBinary)));
  }

  ranking(isBinary: boolean): Value {
    if (this.frames.bytes[this.at] !== MAP) return this.value(isBinary);
    this.at++;
    const pair = (): Value => [this.value(isBinary), this.value(isBinary)];
    return Array.from({ length: this.integer() }, pair);
  }

  value(isBinary: boolean): Value {
    const kind = String.fromCharCode(this.frames.bytes[this.at++] ?? 0);
    switch (kind) {
      case "$":
        return this.bulk(isBinary);
      case "+":
      case "(": // A script's big number, which RESP2 gives as a string too.
        return this.line();
      case ":":
        return this.exactInteger();
      case "_":
        this.at += 2;
        return null;
      case "-":
        return new ReplyError(this.line());
      case "#":
        return this.line() === "t";
      case ",":
        return Number(this.line().replace("inf", "Infinity"));
      case "=":
        return (this.bulk(false) as string).slice(VERBATIM_PREFIX.length);
      case "*":
      case "~":
      case ">":
        return this.array(isBinary);
      case "%":
        return this.map(isBinary);
      default:
        throw new RuddleError(`a reply of the unknown type '${kind}'`);
    }
  }

  private bulk(isBinary: boolean): string | Uint8Array | null {
    const length = this.integer();
    // RESP2's nulls appear after HELLO 2.
    if (length < 0) return null;
    const start = this.at;
    this.at += length + 2;
    if (isBinary) return this.frames.bytes.slice(start, start + length);
    return this.frames.text(start, start + length);
  }

  private array(isBinary: boolean): Value[] | null {
    const length = this.integer();
    if (length < 0) return null;
    const values = [];
    while (values.length < length) values.push(this.value(isBinary));
    return values;
  }

  private map(isBinary: boolean): Value {
    const entries: [Value, Value][] = [];
    for (let left = this.integer(); left > 0; left--) {
      entries.push([this.name(), this.value(isBinary)]);
    }
    // Unlike assignment, this takes a field named __proto__ as any other.
    const object = Object.fromEntries(entries);
    // A script's map may have both 1 and "1", and XREAD may be given one stream twice.
    return Object.keys(object).length === entries.length ? object : entries;
  }

  /** A name that no other bytes would give. */
  private name(): Value {
    const start = this.at;
    const name = this.value(false);
    if (this.frames.bytes[start] !== BULK || !(name as string).includes("\ufffd")) return name;
    this.at = start;
    return toLosslessText(this.value(true) as Uint8Array);
  }

  private exactInteger(): number | bigint {
    const start = this.at;
    const value = this.integer();
    return Number.isSafeInteger(value) ? value : BigInt(this.frames.text(start, this.at - 2));
  }

  private integer(): number {
    const { bytes } = this.frames;
    const isNegative = bytes[this.at] === MINUS;
    let at = isNegative ? this.at + 1 : this.at;
    let value = 0;
    for (let byte; (byte = bytes[at++] ?? CARRIAGE_RETURN) !== CARRIAGE_RETURN; ) {
      value = value * 10 + (byte - ZERO);
    }
    this.at = at + 1;
    return isNegative ? -value : value;
  }

  private line(): string {
    const { bytes } = this.frames;
    const start = this.at;
    const isOk = bytes[start] === 0x4f && bytes[start + 1] === 0x4b;
    if (isOk && bytes[start + 2] === CARRIAGE_RETURN) {
      this.at += 4;
      return "OK";
    }
    this.at = bytes.indexOf(CARRIAGE_RETURN, start) + 2;
    return this.frames.text(start, this.at - 2);
  }
}
