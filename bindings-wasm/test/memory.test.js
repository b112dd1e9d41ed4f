// The end of the module's 4 GB. Each test takes most of that from the machine, and gives it back.

import assert from "node:assert/strict";
import { freemem } from "node:os";
import { test } from "node:test";

import { runAlone } from "./support.js";

const options = { skip: freemem() < 6 * 2 ** 30 && "it needs 6 GB of free memory" };

const PRELUDE = `
  process.removeAllListeners("warning").on("warning", ({ message }) => console.log(message));
  const db = await open(undefined, { maxmemory: 0 });
  const MB = 2 ** 20;
  const fill = (name, bytes) => {
    for (let count = 0; ; count++) {
      try {
        db.setrange(name + count, bytes - 1, "x");
      } catch (error) {
        console.log(error.message);
        return count;
      }
    }
  };`;

test("with no maxmemory, writes get OOM and the data stays", options, () => {
  const printed = runAlone(`${PRELUDE}
    console.log(fill("k", 50 * MB) > 55);
    db.del("k0", "k1", "k2");
    try { db.set("huge", new Uint8Array(500 * MB)); } catch (error) { console.log(error.message); }
    db.set("high", "é");
    console.log(db.get("high"), db.getrange("k55", -1, -1));`);
  assert.match(printed, /^OOM .*\ntrue\nOOM the command does not fit.*\né x\n$/);
});

test("holes that cannot be used give OOM too", options, () => {
  const printed = runAlone(`${PRELUDE}
    const count = fill("small", 10 * MB);
    for (let at = 0; at < count; at += 2) db.del("small" + at);
    console.log(fill("large", 30 * MB) > 0);
    db.del("large0", "large1", "large2");
    console.log(db.set("k", "v"));`);
  assert.match(printed, /^OOM .*\nOOM .*\ntrue\nOK\n.*running out, so maxmemory is now \d+\n/);
});

test("a script that would fill the memory is undone", options, () => {
  const printed = runAlone(`${PRELUDE}
    db.configSet("busy-reply-threshold", 0);
    const endless = "local s = string.rep('x', 2^24) for i = 1, math.huge do redis.call('SET', i, s) end";
    try { db.eval(endless); } catch (error) { console.log(error.message); }
    console.log(db.dbsize(), db.set("k", "v"));`);
  assert.match(printed, /^OOM .*\n0 OK\n$/);
});

test("a reply that cannot be built ends its connection, and not the database", options, () => {
  const printed = runAlone(`${PRELUDE}
    db.setrange("k", 300 * MB, "x");
    try { db.bytes.mget(Array(9).fill("k")); } catch (error) { console.log(error.name); }
    console.log(db.dbsize());`);
  assert.equal(printed, "ClosedError\n1\n");
});
