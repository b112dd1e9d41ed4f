// The browser's entry point, on Node's implementation of the web's interfaces.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { open } from "../dist/browser.js";

test("the module is fetched, and again after a failure", async (context) => {
  let isOnline = false;
  context.mock.method(globalThis, "fetch", async (/** @type {URL} */ url) => {
    if (!isOnline) throw new Error("offline");
    const body = new Uint8Array(await readFile(url));
    return new Response(body, { headers: { "Content-Type": "application/wasm" } });
  });
  await assert.rejects(open(), /offline/);

  isOnline = true;
  const db = await open();
  assert.equal(db.call("PING"), "PONG");
  assert.equal(await db.call("BLPOP", "jobs", 0.01), null);
});
