// Calls that CLIENT PAUSE holds back.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "ruddle";

async function paused(scope = "WRITE") {
  const db = await open();
  db.call("CLIENT", "PAUSE", 3_600_000, scope);
  return db;
}

test("a transaction waits whole, and reads go on", async () => {
  const db = await paused();
  const replies = db.multi().get("a").set("a", 1).incr("a").exec();
  assert.equal(db.get("a"), null);
  assert.deepEqual(db.multi().get("a").exec(), [null]);
  db.call("CLIENT", "UNPAUSE");
  assert.deepEqual(await replies, [null, "OK", 2]);
  assert.match(db.info("clients"), /connected_clients:1\r/);
});

test("a transaction that waits is still refused whole, and still watched", async () => {
  const db = await paused();
  const earlier = db.set("k", "v");
  const watched = db.watch("k").multi().set("a", 1).exec();
  const refused = db.multi().set("b", 1).call("NOPE").exec();
  db.call("CLIENT", "UNPAUSE");
  await assert.rejects(Promise.resolve(refused), /^ReplyError: ERR unknown command/);
  assert.deepEqual([await earlier, await watched, db.keys("*")], ["OK", null, ["k"]]);
});

test("a MULTI by name keeps its commands together", async () => {
  const db = await paused();
  const replies = [db.call("MULTI"), db.incr("n"), db.get("n"), db.call("EXEC"), db.get("n")];
  db.advance(3600);
  assert.deepEqual(await Promise.all(replies), ["OK", "QUEUED", "QUEUED", [1, "1"], "1"]);
});

test("SELECT and WATCH that wait take effect on the connection", async () => {
  const db = await paused("ALL");
  const replies = [db.select(2), db.watch("k"), db.set("k", "v"), db.multi().del("k").exec()];
  db.advance(3600);
  assert.equal((await Promise.all(replies)).at(-1), null);
  assert.match(db.info("keyspace"), /^db2:keys=1/m);
  assert.equal(db.get("k"), "v");
});

test("a subscription that waits hears only messages", async () => {
  const db = await paused("ALL");
  const heard = new Promise((resolve) => db.subscribe("news", resolve));
  db.advance(3600);
  db.publish("news", "hello");
  assert.equal(await heard, "hello");
});

test("an abort ends the wait, and nothing runs", async () => {
  for (const scope of ["WRITE", "ALL"]) {
    const [db, controller] = [await paused(scope), new AbortController()];
    const { signal } = controller;
    const calls = [db.multi().set("a", 1).exec({ signal }), db.call("SET", "b", 1, { signal })];
    if (scope === "ALL") calls.push(db.call("SELECT", 1, { signal }), db.call("INCR", "c", { signal }));
    controller.abort();
    await Promise.all(calls.map((call) => assert.rejects(Promise.resolve(call), { name: "AbortError" })));
    db.advance(3600);
    assert.doesNotMatch(await db.info("keyspace"), /keys=/);
    assert.match(String(await db.call("CLIENT", "INFO")), / db=0 /);
  }
});
