// The package's entry point in a page or a worker.

import type { Database, Options } from "./common.js";
import { openOn } from "./open.js";
import type { Platform } from "./platform.js";

export * from "./common.js";

const browser: Platform = {
  load: (url) => fetch(url),
  startTimer(ring, delayMs) {
    const timer = setTimeout(ring, delayMs);
    return () => clearTimeout(timer);
  },
};

/** Opens a new database in memory. With a path, it rejects. */
export function open(path?: string, options?: Options): Promise<Database> {
  return openOn(browser, path, options);
}
