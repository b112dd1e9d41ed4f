// From JavaScript's vectors to the words that commands take.

import { wrongType } from "../errors.js";
import type { Word } from "../request.js";

/** Numbers in an array or any typed array. An `ArrayBuffer` or a `Buffer` holds 32-bit floats. */
export type Vector = readonly number[] | (ArrayBufferView & ArrayLike<number>) | ArrayBuffer;

const EXPECTED = "an array of numbers, a typed array or an ArrayBuffer";

/** `what` names the argument. With `mayName`, a string is an element whose vector is meant. */
export function vectorWords(value: unknown, mayName: boolean, what: () => string): [Word, Word] {
  if (mayName && typeof value === "string") return ["ELE", value];
  const bytes = packed(value);
  if (bytes === undefined) throw wrongType(what(), EXPECTED, value);
  return ["FP32", bytes];
}

/** For a search, where a vector may be of any type. A typed array keeps its own. */
export function vectorBytes(value: unknown): Uint8Array | undefined {
  return ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : packed(value);
}

/** WebAssembly runs only where typed arrays are little-endian, as the command's floats are. */
function packed(value: unknown): Uint8Array | undefined {
  // Unlike `instanceof`, this knows the arrays of another realm.
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind === "ArrayBuffer") return new Uint8Array(value as ArrayBuffer);
  if (ArrayBuffer.isView(value) && (kind === "Float32Array" || "readFloatLE" in value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  const hasNumbers = Array.isArray(value)
    ? value.every((item) => typeof item === "number")
    : ArrayBuffer.isView(value) && kind !== "DataView" && !kind.startsWith("Big");
  return hasNumbers ? new Uint8Array(new Float32Array(value as number[]).buffer) : undefined;
}
