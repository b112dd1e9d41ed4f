// Node's own timers, taken before any test can replace them.

import timers from "node:timers";

export const { clearTimeout, setImmediate, setTimeout } = timers;
