import type { TextReader } from "./platform.js";

/** From 13 characters on, V8 joins two strings as a tree, which their user would have to flatten. */
const MAX_SHORT = 12;

const { fromCharCode } = String;

/** A call of the platform's decoder costs as much as a few dozen characters. */
export function quickerWhenShort(bytes: Uint8Array, decode: TextReader): TextReader {
  return (start, end) => {
    if (end - start > MAX_SHORT) return decode(start, end);
    let text = "";
    let allBits = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const a = bytes[at]!, b = bytes[at + 1]!, c = bytes[at + 2]!, d = bytes[at + 3]!;
      allBits |= a | b | c | d;
      text += fromCharCode(a, b, c, d);
    }
    for (; at < end; at++) {
      allBits |= bytes[at]!;
      text += fromCharCode(bytes[at]!);
    }
    return allBits <= 0x7f ? text : decode(start, end);
  };
}
