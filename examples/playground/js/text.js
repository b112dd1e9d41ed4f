// The bytes of keys and values as labels. Replies are printed, and lines split, by the package.

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** @type {Record<string, string>} */
const ESCAPED = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };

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
 * A form that can be typed back in. Unlike a reply, it keeps the letters of any language.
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
  return text && /^[^\s"']+$/.test(text) ? text : quote(bytes);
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
 * @param {number | bigint} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${Number(count) === 1 ? one : many}`;
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.ceil(ms / 1000);
  const [minutes = 0, hours = 0, days = 0] = [60, 3600, 86_400].map((n) => Math.floor(seconds / n));
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}
