// From RESP3 to JavaScript's values.

import { ReplyError, RuddleError } from "./errors.js";

/** A command's result. A set is an array, and an error is a value only inside EXEC's array. */
export type Reply =
  | string
  | number
  | bigint
  | boolean
  | null
  | ReplyError
  | Reply[]
  | { [key: string]: Reply };

const CARRIAGE_RETURN = 0x0d;
const PUSH = 0x3e;
const VERBATIM_PREFIX = "txt:";

// By default the decoder would drop a byte order mark from the start of a value.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads the reply among some frames, or gives null if they are all pushes, as SUBSCRIBE's are. */
export function readReply(memory: Uint8Array, start: number, length: number): Reply {
  const reader = new Reader(memory, start);
  while (reader.at < start + length) {
    const isPush = memory[reader.at] === PUSH;
    const value = reader.value();
    if (!isPush) return value;
  }
  return null;
}

class Reader {
  readonly #memory: Uint8Array;
  at: number;

  constructor(memory: Uint8Array, at: number) {
    this.#memory = memory;
    this.at = at;
  }

  value(): Reply {
    const kind = this.#nextCharacter();
    switch (kind) {
      case "+":
      case "(": // A script's big number, which RESP2 gives as a string too.
        return this.#textLine();
      case "-":
        return new ReplyError(this.#textLine());
      case "_":
        this.#asciiLine();
        return null;
      case "#":
        return this.#asciiLine() === "t";
      case ":":
        return toInteger(this.#asciiLine());
      case ",":
        return Number(this.#asciiLine().replace("inf", "Infinity"));
      default:
        return this.#sizedValue(kind, Number(this.#asciiLine()));
    }
  }

  #sizedValue(kind: string, size: number): Reply {
    // RESP2's nulls, which appear after HELLO 2.
    if (size < 0) return null;
    switch (kind) {
      case "$":
        return this.#text(size);
      case "=":
        return this.#text(size).slice(VERBATIM_PREFIX.length);
      case "*":
      case "~":
      case ">":
        return Array.from({ length: size }, () => this.value());
      case "%":
        // Unlike assignment, this takes a field named __proto__ as any other.
        return Object.fromEntries(Array.from({ length: size }, () => [this.value(), this.value()]));
      default:
        throw new RuddleError(`a reply of the unknown type '${kind}'`);
    }
  }

  #nextCharacter(): string {
    return String.fromCharCode(this.#memory[this.at++] ?? 0);
  }

  #asciiLine(): string {
    let line = "";
    while (this.#memory[this.at] !== CARRIAGE_RETURN) line += this.#nextCharacter();
    this.at += 2;
    return line;
  }

  #textLine(): string {
    return this.#text(this.#memory.indexOf(CARRIAGE_RETURN, this.at) - this.at);
  }

  #text(length: number): string {
    const text = decoder.decode(this.#memory.subarray(this.at, this.at + length));
    this.at += length + 2;
    return text;
  }
}

function toInteger(digits: string): number | bigint {
  const value = Number(digits);
  return Number.isSafeInteger(value) ? value : BigInt(digits);
}
