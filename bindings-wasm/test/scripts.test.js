// The scripts in tests/scripts give here the replies that the native engine gives.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";

import { ReplyError, open } from "ruddle";

import { newFolder, opened } from "./support.js";

const FOLDER = new URL("../../tests/scripts/", import.meta.url);
const KEYS_AND_ARGUMENTS = '2 first second 2.5 -3 text {"a":[1,null]} abc >hd'.split(" ");

/** @param {string} text */
function cases(text) {
  const found = text.replaceAll(/^(-- .*)?\n/gm, "").matchAll(/(.*?)\n--> ([^\n]*)\n/gs);
  return Array.from(found, ([, script = "", reply = ""]) => ({ script, reply: JSON.parse(reply) }));
}

/**
 * A reply, or the error in its place, as it is recorded.
 * @param {() => unknown} call
 */
function recorded(call) {
  let outcome;
  try {
    outcome = call();
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    outcome = error;
  }
  const json = JSON.stringify(outcome, (_, value) => {
    if (value instanceof ReplyError) return { error: value.message };
    if (typeof value === "bigint") return Number(value);
    return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  });
  return JSON.parse(json);
}

for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".txt"))) {
  test(`the scripts in ${file} give their recorded replies`, async () => {
    const db = await open(undefined, { busyReplyThreshold: 600_000 });
    const text = readFileSync(new URL(file, FOLDER), "utf8");
    const settings = /^-- CONFIG SET (.*)/.exec(text)?.[1];
    if (settings) db.call("CONFIG", "SET", ...settings.split(" "));
    const all = cases(text);
    assert.ok(all.length > 0);
    const differences = all.flatMap(({ script, reply: expected }) => {
      db.call("FLUSHALL");
      const actual = recorded(() => db.call("EVAL", script, ...KEYS_AND_ARGUMENTS));
      return isDeepStrictEqual(actual, expected) ? [] : JSON.stringify({ script, actual, expected });
    });
    assert.ok(differences.length === 0, differences.join("\n"));
  });
}

test("a script that runs out of time leaves none of its writes", async () => {
  const folder = newFolder();
  const db = await open(folder, { busyReplyThreshold: 20 });
  db.set("a", 100);
  const transfer = "redis.call('DECRBY', 'a', 100) while true do end redis.call('INCRBY', 'b', 100)";
  assert.throws(() => db.eval(transfer), /^ReplyError: ERR Script ran for longer/);
  assert.deepEqual(db.mget("a", "b"), ["100", null]);
  await db.close();
  assert.deepEqual((await opened(folder)).mget("a", "b"), ["100", null]);
});
