// Between what people type or read, and the bytes of keys and values. Quoting is redis-cli's.

const encoder = new TextEncoder();
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", r: "\r", t: "\t", b: "\b", a: "\x07" };
/** @type {Record<string, string>} */
const ESCAPED = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };
const WORD = /\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\'|[^'])*)'|([^\s"']\S*))(?=\s|$)/gy;

/**
 * The words of a line.
 * @param {string} line
 */
export function split(line) {
  const matches = [...line.matchAll(WORD)];
  const length = matches.reduce((sum, [whole]) => sum + whole.length, 0);
  if (line.slice(length).trim() !== "") {
    throw new SyntaxError("A quote must be closed, and then be followed by a space.");
  }
  return matches.map(([, double, single, bare]) =>
    double === undefined ? encoder.encode(bare ?? single?.replaceAll("\\'", "'")) : unescape(double),
  );
}

/** @param {string} quoted */
function unescape(quoted) {
  const pieces = [...quoted.matchAll(/\\x([\da-fA-F]{2})|\\(.)|[^\\]+/gu)];
  return Uint8Array.from(
    pieces.flatMap(([plain, hex, sign]) =>
      hex ? [parseInt(hex, 16)] : [...encoder.encode(sign ? (ESCAPES[sign] ?? sign) : plain)],
    ),
  );
}

/**
 * Undefined unless the bytes are UTF-8, with no control characters but tabs and line ends.
 * @param {Uint8Array} bytes
 * @param {boolean} [isCut] They may end within a character.
 */
export function asText(bytes, isCut = false) {
  try {
    const decoder = isCut ? new TextDecoder("utf-8", { fatal: true }) : strictDecoder;
    const text = decoder.decode(bytes, { stream: isCut });
    return /[^\P{Cc}\t\r\n]/u.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

/**
 * A form that `split` reads back as the same bytes.
 * @param {Uint8Array} bytes
 */
export function quote(bytes) {
  const escape = (/** @type {string} */ sign) =>
    ESCAPED[sign] ?? `\\x${sign.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const text = asText(bytes)?.replace(/["\\\t\r\n]/g, escape);
  const latin1 = () => Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return `"${text ?? latin1().replace(/[^ -~]|["\\]/g, escape)}"`;
}

/**
 * The same, without quotes where none are needed.
 * @param {Uint8Array} bytes
 */
export function asWord(bytes) {
  const text = asText(bytes);
  return text && /^[^\s"']\S*$/.test(text) ? text : quote(bytes);
}

/** A page has no use for more of one string than this. */
export const SHOWN_BYTES = 4096;

/**
 * For reading: text as it is, and other bytes in quotes.
 * @param {Uint8Array} bytes
 */
export function label(bytes) {
  const shown = bytes.subarray(0, SHOWN_BYTES);
  const isCut = shown.length < bytes.length;
  return (asText(shown, isCut) || quote(shown)) + (isCut ? "…" : "");
}

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.ceil(ms / 1000);
  const [minutes = 0, hours = 0, days = 0] = [60, 3600, 86_400].map((n) => Math.floor(seconds / n));
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}
