// The typed methods. `make lint` checks this file against their declarations.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ReplyError, open } from "ruddle";

import { until } from "./support.js";

test("options become keywords", async () => {
  const db = await open();
  assert.equal(db.set("k", "v", { ex: 600, nx: true, xx: false, px: undefined }), "OK");
  assert.equal(db.set("k", "w", { nx: true }), null);
  assert.equal(db.set("k", "w", { get: true, keepttl: true })?.toUpperCase(), "V");
  assert.ok(db.ttl("k") > 0);
  db.rpush("ids", 3, 1, 2);
  db.mset({ "name:1": "ann", "name:2": "bob" });
  assert.deepEqual(db.sort("ids", { limit: [0, 2], get: ["#", "name:*"] }), ["1", "ann", "2", "bob"]);
  assert.deepEqual(db.bitfieldRo("k", { get: [["u8", 0]] }), [119]);
});

test("a list is an array, or its words one by one", async () => {
  const db = await open();
  assert.equal(db.sadd("set", "a") + db.sadd("set", "b", "c") + db.sadd("set", ["d", "e"]), 5);
  assert.equal(db.sintercard(["set", "set"], { limit: 2 }), 2);
  assert.equal(db.sintercard("set", "set"), 5);
  db.rpush("list", "a", "b", "c");
  assert.deepEqual(db.lmpop(["none", "list"], "left", { count: 2 }), ["list", ["a", "b"]]);
  assert.deepEqual(db.lpop("list", 5), ["c"]);
  assert.deepEqual(db.eval("return {#KEYS, #ARGV}"), [0, 0]);
  assert.deepEqual(db.eval("return {#KEYS, #ARGV}", ["a", "b"], "c"), [2, 1]);
  assert.deepEqual(db.evalsha(db.scriptLoad("return {#KEYS, #ARGV}"), undefined, [1, 2]), [0, 2]);
});

test("pairs are an object, entries or words", async () => {
  const db = await open();
  db.hset("hash", { a: 1 });
  db.hset("hash", new Map([["b", 2]]));
  db.hset("hash", "c", 3, "d", 4);
  assert.equal(db.hsetex("hash", { e: 5, f: 6 }, { ex: 60 }), 1);
  assert.deepEqual(db.hgetall("hash"), { a: "1", b: "2", c: "3", d: "4", e: "5", f: "6" });
  assert.deepEqual(db.hpersist("hash", ["a", "e"]), [-1, 1]);

  db.zadd("board", { ann: 1 });
  db.zadd("board", 2, "bob");
  assert.equal(db.zadd("board", [["eve", Infinity]], { ch: true }), 1);
  assert.equal(db.zadd("board", 0.5, "ann", { incr: true }), 1.5);
  const scored = db.zrange("board", "(1", "+inf", { byscore: true, withscores: true });
  assert.deepEqual(Object.fromEntries(scored), { ann: 1.5, bob: 2, eve: Infinity });
  assert.deepEqual(db.zpopmin("board"), ["ann", 1.5]);
  assert.deepEqual(db.zpopmin("board", 1), [["bob", 2]]);
  assert.deepEqual(db.zrank("board", "eve", { withscore: true }), [0, Infinity]);
});

test("streams, places and filters", async () => {
  const db = await open();
  db.xgroupCreate("log", "group", "$", { mkstream: true });
  for (const id of [1, 2, 3]) db.xadd("log", id, { n: id }, { maxlen: ["=", 2] });
  assert.deepEqual(db.xreadgroup("group", "me", "log", ">", { count: 1 }), {
    log: [["2-0", ["n", "2"]]],
  });
  assert.equal(db.xpending("log", "group", "-", "+", 9, undefined, { idle: 0 }).length, 1);
  assert.equal(db.xinfoStream("log", { full: ["COUNT", 1] }).length, 2);

  db.geoadd("cities", [
    [2.35, 48.86, "Paris"],
    [4.35, 50.85, "Brussels"],
  ]);
  assert.deepEqual(db.geosearch("cities", { fromlonlat: [2, 49], byradius: [50, "km"] }), ["Paris"]);
  assert.equal(Math.round(Number(db.geodist("cities", "Paris", "Brussels", "km"))), 264);
  assert.equal(db.bfAdd("seen", "a"), true);
  assert.deepEqual(db.bfMexists("seen", "a", "b"), [true, false]);
});

test("arrays, bounded increments and retries in streams", async () => {
  const db = await open();
  assert.equal(db.arset("log", 3, "error: disk", "503 busy") + db.armset("log", { 9: "fine" }), 3);
  assert.deepEqual(db.argetrange("log", 2, 3), [null, "error: disk"]);
  assert.deepEqual(db.arscan("log", 99, 0, { limit: 1 }), [[9, "fine"]]);
  assert.deepEqual(db.argrep("log", "-", "+", ["MATCH", "ERROR", "RE", "^5\\d\\d "], { nocase: true }), [3, 4]);
  assert.equal(db.ardelrange("log", [[0, 3]]), 1);
  assert.equal(db.arring("ring", 2, 5, 6, 7), 0);
  assert.equal(db.arop("ring", 0, 1, { sum: true }), "13");
  assert.deepEqual(db.increx("n", { byint: 9, ubound: 5, saturate: true, ex: 60 }), [5, 5]);

  db.xgroupCreate("s", "g", "$", { mkstream: true });
  assert.equal(db.xcfgset("s", { idmpDuration: 600 }), "OK");
  const id = String(db.xadd("s", "*", { n: 1 }, { idmp: ["p", "m"] }));
  assert.equal(db.xadd("s", "*", { n: 2 }, { idmp: ["p", "m"] }), id);
  assert.deepEqual(db.xreadgroup("g", "me", "s", ">", { claim: 9 }), { s: [[id, ["n", "1"], 0, 0]] });
  assert.equal(db.xnack("s", "g", "FAIL", id), 1);
});

test("a wrong argument or option is named, and nothing runs", async () => {
  const db = await open();
  // @ts-expect-error The value is missing.
  assert.throws(() => db.set("k"), /^TypeError: argument 2 of set must be .*, not undefined/);
  // @ts-expect-error An object is no value.
  assert.throws(() => db.set("k", {}), /^TypeError: argument 2 of set must be/);
  // @ts-expect-error Keywords are options.
  assert.throws(() => db.set("k", "v", "EX", 9), /^TypeError: set takes at most 2 .* options/);
  // @ts-expect-error Options are in lower case.
  assert.throws(() => db.set("k", "v", { EX: 9 }), /^TypeError: set has no option 'EX': it has nx/);
  // @ts-expect-error A flag is a boolean.
  assert.throws(() => db.set("k", "v", { nx: 1 }), /^TypeError: option nx of set must be a boolean/);
  // @ts-expect-error A value is not.
  assert.throws(() => db.set("k", "v", { ex: true }), /^TypeError: option ex of set must be/);
  // @ts-expect-error Entries are pairs.
  assert.throws(() => db.hset("h", [["a"]]), /^TypeError: each item of argument 2 of hset/);
  // @ts-expect-error Null is no value.
  assert.throws(() => db.hset("h", { a: null }), /^TypeError: argument 2 of hset must be/);
  assert.throws(() => db.bitcount("k", undefined, 1), /^TypeError: argument 2 of bitcount/);
  // @ts-expect-error A blocking method rejects.
  await assert.rejects(db.blpop(null, 0), TypeError);
  assert.equal(db.dbsize(), 0);
});

test("bytes come back unchanged on request, and DUMP's always", async () => {
  const db = await open();
  const bytes = Uint8Array.of(0, 0xff, 0xfe);
  assert.equal(db.bytes.set(bytes, bytes), "OK");
  const read = db.bytes.get(bytes);
  db.set(bytes, "xyz");
  assert.deepEqual(read, bytes);
  assert.deepEqual([...db.bytes.scanIterator()], [bytes]);
  db.restore("copy", 0, db.dump(bytes) ?? "");
  const [text, dump] = db.multi().get("copy").dump("copy").exec() ?? [];
  assert.equal(text, "xyz");
  assert.ok(dump instanceof Uint8Array);
});

test("a transaction runs whole, or not at all", async () => {
  const db = await open();
  const queued = db.multi().set("k", "v").incr("k").call("APPEND", "k", "!").blpop("none", 0);
  assert.equal(db.exists("k"), 0);
  const failure = new ReplyError("ERR value is not an integer or out of range");
  assert.deepEqual(queued.exec(), ["OK", failure, 2, null]);

  assert.throws(() => db.multi().del("k").call("NOPE").exec(), /^ReplyError: ERR unknown command/);
  db.watch("k");
  db.append("k", "?");
  assert.equal(db.multi().del("k").exec(), null);
  assert.equal(db.get("k"), "v!?");

  const reused = Buffer.from("a");
  const both = db.multi().set("first", reused);
  both.set("second", reused.fill("b")).exec();
  assert.deepEqual(db.mget("first", "second"), ["a", "b"]);
});

test("iterators visit everything", async () => {
  const db = await open();
  const names = Array.from({ length: 600 }, (_, at) => `n${at}`);
  const numbered = Object.fromEntries(names.map((name, at) => [name, at]));
  db.mset(numbered);
  db.hset("hash", numbered);
  db.sadd("set", names);
  db.zadd("board", { ...numbered, last: Infinity });
  assert.deepEqual(new Set(db.scanIterator({ type: "string" })), new Set(names));
  assert.deepEqual(new Set(db.sscanIterator("set", { count: 50 })), new Set(names));
  assert.deepEqual([...db.hscanIterator("hash", { match: "n599" })], [["n599", "599"]]);
  assert.deepEqual(Object.fromEntries(db.zscanIterator("board")), { ...numbered, last: Infinity });
});

test("a subscription hears messages in order, outside commands, until it ends", async () => {
  const db = await open(undefined, { notifyKeyspaceEvents: "Ex" });
  /** @type {string[]} */
  const heard = [];
  const news = db.subscribe(["a", "b"], (message, channel) => heard.push(`${channel}:${message}`));
  db.psubscribe("__keyevent@*", (key) => heard.push(`${key} ${db.exists(key)}`));
  db.multi().publish("a", 1).publish("b", 2).exec();
  assert.equal(heard.length, 0);
  db.set("brief", "v", { px: 1 });
  await until(() => heard.length === 3);
  assert.deepEqual(heard, ["a:1", "b:2", "brief 0"]);

  news.unsubscribe();
  const other = db.subscribe("a", () => undefined);
  news.unsubscribe();
  assert.equal(db.publish("a", 3), 1);
  other.unsubscribe();
  assert.equal(db.publish("a", 4), 0);
  assert.throws(() => db.subscribe([], () => undefined), /^ReplyError: ERR wrong number/);
});

test("a snapshot carries keys, deadlines and functions to another database", async () => {
  const [source, target] = await Promise.all([open(), open()]);
  source.set("k", "v", { ex: 600 });
  source.hsetex("hash", { a: 1 }, { ex: 600 });
  source.functionLoad("#!lua name=lib\nredis.register_function('one', function() return 1 end)");
  source.select(2);
  source.bfAdd("seen", "a");
  source.rpush("jobs", "first");
  const rdb = await source.exportRdb();

  target.set("old", "v");
  for (const bad of [rdb.slice(0, -3), rdb.map((byte, at) => (at === 40 ? ~byte : byte)), rdb.slice(0, 0)]) {
    await assert.rejects(target.importRdb(bad), /^StorageError: cannot import the snapshot/);
  }
  assert.deepEqual(target.keys("*"), ["old"]);

  target.select(2);
  const popped = target.blpop("jobs", 0);
  await target.importRdb(rdb);
  assert.deepEqual(await popped, ["jobs", "first"]);
  assert.equal(target.bfExists("seen", "a"), true);
  target.select(0);
  assert.deepEqual(new Set(target.keys("*")), new Set(["hash", "k"]));
  assert.ok(target.ttl("k") > 0 && (target.httl("hash", "a")[0] ?? 0) > 0);
  assert.equal(target.fcall("one"), 1);
});

test("a snapshot beyond maxmemory is refused", async () => {
  const [source, target] = await Promise.all([open(), open(undefined, { maxmemory: "1mb" })]);
  source.setrange("big", 2_000_000, "x");
  await assert.rejects(target.importRdb(await source.exportRdb()), /more than 1048576 bytes/);
});
