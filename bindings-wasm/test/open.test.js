import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { ClosedError, open } from "ruddle";

test("each database has its own keys and its own seed", async () => {
  const [first, second] = await Promise.all([open(":memory:"), open(":memory:")]);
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
  await assert.rejects(open(undefined, { port: 1 }), /^RangeError: setting 'port': use listen/);
  // @ts-expect-error An array is no setting.
  await assert.rejects(open(undefined, { databases: [] }), /^TypeError: databases must be/);
});

test("a setting that cannot be honoured is refused", async () => {
  const refused = { aclfile: "users.acl", logfile: "log", appendonly: true, dir: "." };
  for (const [name, value] of Object.entries({ ...refused, replicaof: "primary.invalid 1" })) {
    await assert.rejects(open(undefined, { [name]: value }), RegExp(`^RangeError: setting '${name}'`));
  }
  const db = await open();
  assert.throws(() => db.configSet("loglevel", "debug"), /only the server program/);
});

test("a path that is no folder is refused", async () => {
  await assert.rejects(open("idb://app"), /^RangeError: in Node a path names a folder/);
  await assert.rejects(open(fileURLToPath(import.meta.url)), /^StorageError: cannot use the folder/);
  // @ts-expect-error The options come second.
  await assert.rejects(open({ databases: 1 }), /^TypeError: path must be a string/);
});

test("use after close throws", async () => {
  const db = await open();
  await db.close();
  await db.close();
  assert.throws(() => db.call("PING"), ClosedError);
});

test("require and import give the same classes", () => {
  assert.equal(createRequire(import.meta.url)("ruddle").ClosedError, ClosedError);
});

test("a full database refuses writes, and by default before the module's memory ends", async () => {
  assert.deepEqual((await open()).configGet("maxmemory"), { maxmemory: String(2 ** 30) });
  const db = await open(undefined, { maxmemory: "2mb" });
  const fill = () => {
    for (let key = 0; key < 100; key++) db.setrange(key, 100_000, "x");
  };
  assert.throws(fill, /^ReplyError: OOM command not allowed/);
  db.flushall();
  assert.equal(db.set("k", "v"), "OK");
});

test("a size that the module cannot have is refused", async () => {
  const db = await open(undefined, { maxmemory: 0 });
  assert.deepEqual(db.configGet("maxmemory"), { maxmemory: String(3 * 2 ** 30) });
  const sizes = [
    ["maxmemory", "8gb"],
    ["maxmemory", "3100mb"],
    ["maxmemory-clients", "4gb"],
    ["proto-max-bulk-len", "5gb"],
    ["client-output-buffer-limit", "normal 5gb 0 0"],
    ["slowlog-max-len", "5000000000"],
  ];
  for (const [name = "", size = ""] of sizes) {
    await assert.rejects(open(undefined, { [name]: size }), RegExp(`^RangeError: setting '${name}'`));
    assert.throws(() => db.configSet(name, size), /^ReplyError: ERR CONFIG SET failed/);
  }
});

test("a crash takes only its own database", async (context) => {
  const [doomed, other] = await Promise.all([open(), open()]);
  const popped = doomed.blpop("jobs", 0);
  // A long script reads the clock, and an exception from there cuts through the engine as a trap does.
  const clock = context.mock.method(performance, "now");
  clock.mock.mockImplementationOnce(() => assert.fail("trap"), 1);
  assert.throws(() => doomed.eval("while true do end"), /^RuddleError: the engine has crashed/);
  await assert.rejects(popped, /crashed/);
  assert.throws(() => doomed.ping(), /crashed/);
  assert.equal(other.ping(), "PONG");
});
