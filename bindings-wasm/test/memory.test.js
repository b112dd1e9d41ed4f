// The end of the module's 4 GB. The tests share one database, so that those pages are touched once.

import assert from "node:assert/strict";
import { once } from "node:events";
import { freemem } from "node:os";
import { beforeEach, describe, test } from "node:test";

import { createClient } from "redis";
import { ClosedError, open } from "ruddle";

const MB = 2 ** 20;
const db = await open(undefined, { busyReplyThreshold: 0 });

/**
 * Adds strings until there is no room, and returns how many.
 * @param {string} prefix
 * @param {number} bytes
 */
function fill(prefix, bytes) {
  let count = 0;
  assert.throws(() => {
    for (; ; count++) db.setrange(prefix + count, bytes - 1, "x");
  }, /^ReplyError: OOM/);
  return count;
}

describe("with no maxmemory", { skip: freemem() < 6 * 2 ** 30 && "it needs 6 GB" }, () => {
  beforeEach(() => void db.multi().flushall({ sync: true }).configSet("maxmemory", 0).exec());

  test("writes get OOM, and the data stays", () => {
    const count = fill("k", 50 * MB);
    assert.ok(count >= 60);
    db.del("k0", "k1", "k2");
    assert.throws(() => db.set("huge", new Uint8Array(500 * MB)), /^ReplyError: OOM .* does not fit/);
    db.set("high", "é");
    assert.deepEqual([db.get("high"), db.getrange(`k${count - 1}`, -1, -1)], ["é", "x"]);
    assert.deepEqual(db.configGet("maxmemory"), { maxmemory: String(3072 * MB) });
  });

  test("a script that would fill the memory is undone", () => {
    const endless = "local s = ('x'):rep(2^24) for i = 1, math.huge do redis.call('SET', i, s) end";
    assert.throws(() => db.eval(endless), /^ReplyError: OOM/);
    assert.deepEqual([db.dbsize(), db.set("k", "v")], [0, "OK"]);
  });

  test("a reply that cannot be built ends its connection, and not the database", () => {
    db.setrange("k", 300 * MB, "x");
    assert.throws(() => db.bytes.mget(Array(9).fill("k")), ClosedError);
    assert.equal(db.dbsize(), 1);
  });

  test("nor does that of a listener's client end the database", async () => {
    db.setrange("k", 300 * MB, "x");
    const client = createClient(db.nodeRedisOptions());
    const failed = once(client, "error");
    await client.connect();
    await assert.rejects(client.mGet(Array(9).fill("k")), /Socket closed/);
    await failed;
    client.destroy();
    assert.equal(db.dbsize(), 1);
  });

  test("a copy or a union that does not fit gets OOM", () => {
    const member = new Uint8Array(50 * MB);
    for (member[0] = 0; member[0] < 22; member[0]++) db.sadd("set", member);
    db.sadd("small", "m");
    db.copy("set", "twin");
    const count = fill("k", 50 * MB);
    db.del("k0", "k1");
    const requests = ["COPY set new", "SUNIONSTORE new set", "ZUNIONSTORE new 1 set", "SDIFFSTORE new set small"];
    for (const [command = "", ...args] of requests.map((request) => request.split(" "))) {
      assert.throws(() => db.call(command, ...args), /^ReplyError: OOM not enough memory/, command);
    }
    assert.deepEqual([db.sinterstore("new", "set", "small"), db.copy("small", "copy")], [0, 1]);
    assert.equal(db.dbsize(), count + 2);
  });

  test("holes that cannot be used give OOM too", async () => {
    const count = fill("small", 10 * MB);
    for (let at = 0; at < count; at += 2) db.del(`small${at}`);
    const warned = once(process, "warning");
    assert.ok(fill("large", 30 * MB) >= 3);
    db.del("large0", "large1", "large2");
    assert.equal(db.set("k", "v"), "OK");
    assert.match(String(await warned), /running out, so maxmemory is now \d+/);
  });
});
