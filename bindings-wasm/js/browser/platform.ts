import type { Platform } from "../platform.js";

// By default the decoder would drop a byte order mark from the start of a value.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const browser: Platform = {
  startTimer(ring, delayMs) {
    const timer = setTimeout(ring, delayMs);
    return () => clearTimeout(timer);
  },
  monotonicMs: () => performance.now(),
  textReader: (buffer) => (start, end) =>
    decoder.decode(new Uint8Array(buffer, start, end - start)),
  warn: (line) => console.warn(line),
};
