import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { mock, test } from "node:test";
import { fileURLToPath } from "node:url";

import { ClosedError, open, openSync } from "ruddle";

import { newFolder } from "./support.js";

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
  // @ts-expect-error There is no such setting.
  await assert.rejects(open(undefined, { noSuch: 1 }), /^RangeError: setting 'no-such': unknown/);
  // @ts-expect-error Only a server has it.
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

test("openSync opens memory and folders, and fails as open does", async () => {
  assert.equal(openSync().incr("n"), 1);
  const folder = newFolder();
  for (const appendonly of [true, true, false, true]) {
    const db = openSync(folder, { appendonly });
    db.rpush("opens", "x".repeat(2_000_000));
    await db[Symbol.asyncDispose]();
    assert.throws(() => db.ping(), ClosedError);
  }
  const db = openSync(folder);
  assert.equal(db.llen("opens"), 4);
  await db.close();
  const damaged = newFolder();
  writeFileSync(join(damaged, "dump.rdb"), "REDIS0011 and then nonsense");
  assert.throws(() => openSync(damaged), /^StorageError: cannot open/);
  assert.throws(() => openSync(undefined, { databases: 0 }), /^RangeError: setting 'databases'/);
});

test("a database has nothing of the one that was closed before it", async () => {
  const first = openSync(undefined, { maxmemory: "2mb" });
  first.multi().set("k", "v").scriptLoad("return 1").call("ACL", "SETUSER", "ann").exec();
  const [news, handle] = [first.subscribe("news", assert.fail), first.watch("k")];
  await first.close();
  const second = openSync();
  const [sha, watcher] = ["e0e1f9fabfc9d4800c877a703b823ac0578ff8db", second.watch("k")];
  news.unsubscribe();
  assert.throws(() => handle.unwatch(), ClosedError);
  assert.throws(() => first.set("k", "late"), ClosedError);
  assert.deepEqual(watcher.multi().dbsize().scriptExists(sha).configGet("maxmemory").call("ACL", "USERS").exec(), [
    0,
    [0],
    { maxmemory: String(2 ** 30) },
    ["default"],
  ]);
});

test("memory grows in few steps", () => {
  const [db, value] = [openSync(), "v".repeat(10_000)];
  // Each step leaves the old views of the memory empty, so the package makes new ones.
  const views = mock.method(Buffer, "from");
  for (let key = 0; key < 5000; key++) db.set(key, value);
  const steps = views.mock.callCount();
  views.mock.restore();
  assert.ok(steps > 0 && steps < 30, `${steps} steps`);
});

test("node:test's mock timers move expiry and timeouts alike", async (context) => {
  context.mock.timers.enable({ apis: ["Date", "setTimeout"], now: Date.now() });
  const db = openSync();
  db.set("k", "v", { ex: 7 });
  context.mock.timers.tick(2000);
  const popped = db.blpop("jobs", 5);
  context.mock.timers.tick(4990);
  assert.deepEqual([db.get("k"), db.info("clients").includes("blocked_clients:1")], ["v", true]);
  context.mock.timers.tick(20);
  assert.deepEqual([await popped, db.get("k")], [null, null]);
});

test("a wait ends although a test holds the date still", async (context) => {
  context.mock.method(Date, "now", () => 1e12);
  assert.equal(await openSync().blpop("jobs", 0.02), null);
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
