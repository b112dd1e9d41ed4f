import assert from "node:assert/strict";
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
