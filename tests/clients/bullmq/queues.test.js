// test_scripts.py runs this, and names the port.

import assert from "node:assert/strict";

import { testQueues } from "./queues.js";

const port = Number(process.env.RUDDLE_PORT);
assert.ok(port > 0, "RUDDLE_PORT names the server's port");
// A retry would hide a dropped connection.
testQueues({ host: "127.0.0.1", port, retryStrategy: () => null });
