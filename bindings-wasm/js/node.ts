// The package's entry point in Node.

import { readFile } from "node:fs/promises";

import type { Database, Options } from "./common.js";
import { openOn } from "./open.js";
import type { Platform } from "./platform.js";

export * from "./common.js";

const node: Platform = {
  load: (url) => readFile(url),
  startTimer(ring, delayMs, keepsProcessAlive) {
    const timer = setTimeout(ring, delayMs);
    if (!keepsProcessAlive) timer.unref();
    return () => clearTimeout(timer);
  },
};

/** Opens a new database in memory. With a path, it rejects. */
export function open(path?: string, options?: Options): Promise<Database> {
  return openOn(node, path, options);
}
