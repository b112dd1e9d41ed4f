import assert from "node:assert/strict";
import { test } from "node:test";

import { ClosedError, open } from "ruddle";

test("each database has its own keys and its own seed", async () => {
  const [first, second] = await Promise.all([open(), open()]);
  first.call("SET", "k", "v");
  assert.equal(second.call("GET", "k"), null);
  const [one, other] = [first, second].map((db) => String(db.call("INFO")).match(/run_id:\w+/));
  assert.notEqual(one?.[0], other?.[0]);
});

test("options are settings", async () => {
  const options = { hashMaxListpackEntries: 1, "proto-max-bulk-len": "2mb", appendonly: false };
  const db = await open(undefined, options);
  db.call("HSET", "hash", "a", 1, "b", 2);
  assert.equal(db.call("OBJECT", "ENCODING", "hash"), "hashtable");
  assert.deepEqual(db.call("CONFIG", "GET", "proto-max*"), { "proto-max-bulk-len": "2097152" });
});

test("a bad option is named", async () => {
  await assert.rejects(open(undefined, { noSuch: 1 }), /^RangeError: setting 'no-such': unknown/);
  // @ts-expect-error An array is no setting.
  await assert.rejects(open(undefined, { databases: [] }), /^TypeError: databases must be/);
});

test("a path is refused", async () => {
  await assert.rejects(open("./data"), /^RuddleError: saving to a path is not supported/);
  // @ts-expect-error The options come second.
  await assert.rejects(open({ databases: 1 }), /^TypeError: path must be a string/);
});

test("use after close throws", async () => {
  const db = await open();
  await db.close();
  await db.close();
  assert.throws(() => db.call("PING"), ClosedError);
});
