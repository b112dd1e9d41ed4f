// From JavaScript's values to the words of a command, each after its length.

import { wrongType } from "./errors.js";
import { hasEscapes, writeEscaped } from "./escapes.js";

/** A word of a command. A string is sent as UTF-8. */
export type Argument = string | number | bigint | Uint8Array;

export type Word = string | Uint8Array;

const LENGTH_BYTES = 4;
const MAX_UTF8_BYTES_PER_UNIT = 3;
/** Up to this length, a loop copies ASCII faster than a call to the encoder. */
const SHORT_STRING = 48;

const encoder = new TextEncoder();

/** Unlike `instanceof`, it knows the arrays of another realm, such as Node's buffers under Jest. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
}

/** Gives undefined for a value that is no `Argument`. */
export function toWord(value: unknown): Word | undefined {
  if (typeof value === "string") return value;
  if (typeof value === "number") return Number.isNaN(value) ? undefined : String(value);
  if (typeof value === "bigint") return String(value);
  return isBytes(value) ? value : undefined;
}

export function notAnArgument(what: string, value: unknown): never {
  throw wrongType(what, "a string, number, bigint or Uint8Array", value);
}

export function toWords(command: unknown, args: readonly unknown[]): Word[] {
  if (typeof command !== "string") throw wrongType("the command", "a string", command);
  const words: Word[] = [command];
  for (const value of args) {
    words.push(toWord(value) ?? notAnArgument(`argument ${words.length} of ${command}`, value));
  }
  return words;
}

export function maxWordLength(word: Word): number {
  return word.length * (typeof word === "string" ? MAX_UTF8_BYTES_PER_UNIT : 1);
}

export function maxRequestLength(words: readonly Word[]): number {
  let length = 0;
  for (const word of words) length += LENGTH_BYTES + maxWordLength(word);
  return length;
}

/** Returns the number of bytes written. */
export function writeRequest(words: readonly Word[], memory: Uint8Array, start: number): number {
  let at = start;
  for (const word of words) {
    const length = writeWord(word, memory, at + LENGTH_BYTES);
    memory[at] = length;
    memory[at + 1] = length >>> 8;
    memory[at + 2] = length >>> 16;
    memory[at + 3] = length >>> 24;
    at += LENGTH_BYTES + length;
  }
  return at - start;
}

/** Returns the number of bytes written. */
export function writeWord(word: Word, memory: Uint8Array, start: number): number {
  if (typeof word !== "string") {
    memory.set(word, start);
    return word.length;
  }
  const written = writeText(word, memory, start);
  if (written === word.length || !hasEscapes(word)) return written;
  return writeEscaped(word, memory.subarray(start, start + maxWordLength(word)));
}

/** As `writeWord`, but a lone surrogate stands for no byte, and becomes U+FFFD. */
export function writeText(text: string, memory: Uint8Array, start: number): number {
  if (text.length <= SHORT_STRING && copyAscii(text, memory, start)) return text.length;
  return encoder.encodeInto(text, memory.subarray(start, start + maxWordLength(text))).written;
}

function copyAscii(text: string, memory: Uint8Array, start: number): boolean {
  let allBits = 0;
  for (let index = 0, { length } = text; index < length; index++) {
    allBits |= memory[start + index] = text.charCodeAt(index);
  }
  return allBits <= 0x7f;
}
