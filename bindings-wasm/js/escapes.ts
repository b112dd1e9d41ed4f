// Strings for bytes that are not UTF-8, as the names of an object have to be.
//
// A byte that belongs to no character becomes the lone surrogate U+DC00 + byte, as in Python's
// "surrogateescape". No UTF-8 gives one, so different bytes give different strings, and such a
// string stands for its bytes again as an argument.

const FIRST_ESCAPE = 0xdc00;
const ESCAPE = /([\udc80-\udcff])/u;
/** Unicode's well-formed sequences beyond ASCII, and else one stray byte, in Latin-1. */
const SEQUENCE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{2}|[\x80-\xff]/g;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function toLosslessText(bytes: Uint8Array): string {
  let latin1 = "";
  for (const byte of bytes) latin1 += String.fromCharCode(byte);
  return latin1.replace(SEQUENCE, ({ length }, at: number) =>
    length > 1
      ? decoder.decode(bytes.subarray(at, at + length))
      : String.fromCharCode(FIRST_ESCAPE + latin1.charCodeAt(at)),
  );
}

export function hasEscapes(text: string): boolean {
  // Where it exists, that is much the faster test.
  return !(text as { isWellFormed?(): boolean }).isWellFormed?.() && ESCAPE.test(text);
}

/** Returns the number of bytes written. */
export function writeEscaped(text: string, room: Uint8Array): number {
  let at = 0;
  for (const [index, piece] of text.split(ESCAPE).entries()) {
    if (index % 2 === 1) room[at++] = piece.charCodeAt(0) - FIRST_ESCAPE;
    else at += encoder.encodeInto(piece, room.subarray(at)).written;
  }
  return at;
}
