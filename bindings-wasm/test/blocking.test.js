import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";

import { ClosedError, open } from "ruddle";

import { runAlone } from "./support.js";

test("blocked commands are served in order while other calls go on", async () => {
  const db = await open();
  const popped = [db.call("BLPOP", "jobs", 0), db.call("BLPOP", "jobs", 0)];
  assert.ok(popped[0] instanceof Promise);
  assert.equal(db.call("RPUSH", "jobs", "a", "b", "c"), 3);
  assert.deepEqual(await Promise.all(popped), [
    ["jobs", "a"],
    ["jobs", "b"],
  ]);
  assert.deepEqual(db.call("BLPOP", "jobs", 0), ["jobs", "c"]);
  assert.match(String(db.call("INFO", "clients")), /connected_clients:1\r/);
});

test("a command waits in the selected database, which stays selected", async () => {
  const db = await open();
  db.call("SELECT", 3);
  const popped = db.call("BLPOP", "jobs", 5);
  db.call("RPUSH", "jobs", "a");
  assert.deepEqual(await popped, ["jobs", "a"]);
});

test("an earlier deadline overtakes a later one, and close rejects what still waits", async () => {
  const db = await open();
  const late = db.call("BLPOP", "jobs", 1e7);
  assert.equal(await db.call("BLPOP", "jobs", 0.02), null);
  await Promise.all([assert.rejects(Promise.resolve(late), ClosedError), db.close()]);
});

test("an error after the wait rejects", async () => {
  const db = await open();
  db.call("SET", "text", "v");
  const moved = db.call("BLMOVE", "jobs", "text", "LEFT", "LEFT", 0);
  db.call("RPUSH", "jobs", "a");
  await assert.rejects(Promise.resolve(moved), /^ReplyError: WRONGTYPE/);
});

test("CLIENT KILL rejects a blocked command", async () => {
  const db = await open();
  const popped = db.call("BLPOP", "jobs", 0);
  assert.equal(db.call("CLIENT", "KILL", "TYPE", "normal"), 1);
  await assert.rejects(Promise.resolve(popped), ClosedError);
});

test("a subscription tells that it has ended, and why", async () => {
  const [db, heard] = [await open(), /** @type {string[]} */ ([])];
  const killed = db.subscribe("news", (message) => heard.push(message));
  db.publish("news", "last");
  assert.equal(db.call("CLIENT", "KILL", "TYPE", "pubsub"), 1);
  assert.ok((await killed.ended) instanceof ClosedError);
  assert.deepEqual(heard, ["last"]);

  const [left, kept] = [db.subscribe("news", () => {}), db.psubscribe("*", () => {})];
  left.unsubscribe();
  assert.equal(await left.ended, undefined);
  await db.close();
  assert.match(String(await kept.ended), /the database is closed/);
});

test("a blocked command keeps the process alive, and a key's deadline does not", () => {
  const program = `
    const db = await open();
    db.call("SET", "k", "v", "EX", 3600);
    process.stdout.write(String(await db.call("BLPOP", "jobs", 0.05)));`;
  assert.equal(runAlone(program), "null");
});

test("a blocking method gives a promise even when it need not wait", async () => {
  const db = await open();
  db.rpush("jobs", "a");
  assert.deepEqual(await db.blpop(["other", "jobs"], 5).then((job) => job), ["jobs", "a"]);
  assert.equal(db.xread("events", "$"), null);
  const read = db.xread("events", "$", { block: 0 });
  db.xadd("events", "1-1", { kind: "login" });
  assert.deepEqual(await read, { events: [["1-1", ["kind", "login"]]] });
});

test("advance expires keys and ends waits", async () => {
  const db = await open();
  db.set("short", "v", { ex: 3600 });
  db.set("long", "v", { ex: 86_400 });
  const popped = db.blpop("jobs", 3000);
  db.advance(3601);
  assert.equal(db.dbsize(), 1);
  assert.equal(await popped, null);
  assert.ok(db.ttl("long") <= 86_400 - 3601);
  assert.throws(() => db.advance(-1), RangeError);
  assert.throws(() => db.advance(NaN), RangeError);
});

test("a pause holds back a write, and reads go on", async () => {
  const db = await open();
  db.call("CLIENT", "PAUSE", 3_600_000, "WRITE");
  const written = db.call("SET", "k", "v");
  assert.equal(db.get("k"), null);
  db.call("CLIENT", "UNPAUSE");
  assert.equal(await written, "OK");
});

test("an abort ends any wait, and what comes later stays", async () => {
  const [db, controller] = [await open(), new AbortController()];
  const { signal } = controller;
  db.xgroupCreate("stream", "group", "$", { mkstream: true });
  const waits = [
    db.blpop("list", 0, { signal }),
    db.brpop(["other", "list"], 0, { signal }),
    db.blmove("list", "other", "LEFT", "LEFT", 0, { signal }),
    db.brpoplpush("list", "other", 0, { signal }),
    db.blmpop(0, "list", "LEFT", { count: 2, signal }),
    db.bzpopmin("zset", 0, { signal }),
    db.bytes.bzpopmax("zset", 0, { signal }),
    db.bzmpop(0, "zset", "MIN", { signal }),
    db.xread("stream", "$", { block: 0, signal }),
    db.xreadgroup("group", "me", "stream", ">", { block: 0, signal }),
    db.call("BLPOP", "list", 0, { signal }),
    db.call("WAIT", 1, 0, { signal }),
  ];
  assert.match(db.info("clients"), /blocked_clients:12\r/);
  controller.abort("enough");
  db.multi().rpush("list", "a").zadd("zset", { a: 1 }).xadd("stream", "*", { a: 1 }).exec();
  for (const end of await Promise.allSettled(waits)) {
    assert.deepEqual(end, { status: "rejected", reason: "enough" });
  }
  assert.deepEqual([db.llen("list"), db.zcard("zset"), db.xpending("stream", "group")[0]], [1, 1, 0]);
  assert.match(db.info("clients"), /connected_clients:1\r/);
});

test("an abort that comes too late loses no element, and one that comes first takes none", async () => {
  const [db, controller] = [await open(), new AbortController()];
  const { signal } = controller;
  const popped = db.blpop("jobs", 0, { signal });
  db.rpush("jobs", "a", "b");
  controller.abort();
  assert.deepEqual(await popped, ["jobs", "a"]);
  await assert.rejects(db.blpop("jobs", 0, { signal }), { name: "AbortError" });
  assert.throws(() => db.call("LPOP", "jobs", { signal }), { name: "AbortError" });
  await assert.rejects(db.flush({ signal }), { name: "AbortError" });
  assert.equal(db.llen("jobs"), 1);
});

test("a wait that has ended leaves its signal alone, and a wrong signal is named", async () => {
  const [db, { signal }] = [await open(), new AbortController()];
  assert.equal(await db.blpop("jobs", 0.001, { signal }), null);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
  // @ts-expect-error A controller is no signal.
  const wrong = db.blpop("jobs", 0, { signal: new AbortController() });
  await assert.rejects(wrong, /^TypeError: option signal of blpop must be an AbortSignal/);
});
