import type { Platform } from "../platform.js";
import { sleep } from "./sleep.js";
import { clearTimeout, setTimeout } from "./timers.js";

export const node: Platform = {
  startTimer(ring, delayMs, keepsProcessAlive) {
    const timer = setTimeout(ring, delayMs);
    if (!keepsProcessAlive) timer.unref();
    return () => clearTimeout(timer);
  },
  sleep,
  monotonicMs: () => performance.now(),
  textReader(buffer) {
    const bytes = Buffer.from(buffer);
    return (start, end) => bytes.toString(undefined, start, end);
  },
  warn: (line) => process.emitWarning(line, "RuddleWarning"),
};
