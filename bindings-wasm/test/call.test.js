import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { ClosedError, ReplyError, RuddleError, open } from "ruddle";

test("replies follow the types of RESP3", async () => {
  const db = await open();
  assert.equal(db.call("GET", "k"), null);
  assert.equal(db.call("SET", "k", "v"), "OK");
  assert.equal(db.call("GET", "k"), "v");
  assert.equal(db.call("ZADD", "board", 1.5, "ann", -Infinity, "bob"), 2);
  assert.deepEqual(db.call("ZMSCORE", "board", "ann", "bob", "eve"), [1.5, -Infinity, null]);
  db.call("SADD", "set", "a");
  assert.deepEqual(db.call("SMEMBERS", "set"), ["a"]);
  db.call("HSET", "hash", "a", 1, "__proto__", 2);
  assert.deepEqual(db.call("HGETALL", "hash"), { a: "1", ["__proto__"]: "2" });
  assert.match(String(db.call("INFO", "server")), /^# Server/);
});

test("an integer that a number cannot hold is a bigint", async () => {
  const db = await open();
  assert.equal(db.call("INCRBY", "n", Number.MAX_SAFE_INTEGER), Number.MAX_SAFE_INTEGER);
  assert.equal(db.call("INCRBY", "n", 2n), 2n ** 53n + 1n);
});

test("any text comes back as it went in", async () => {
  const db = await open();
  const growsTheMemory = "é".repeat(4_000_000);
  for (const text of ["", "a\r\n\0", "naïve 🐑", "\ufeffmark", growsTheMemory, "small again"]) {
    assert.ok(db.call("ECHO", text) === text, text.slice(0, 20));
  }
});

test("get in quick succession is still the command", async () => {
  const db = await open();
  const stored = { "": "no name", empty: "", "naïve 🐑": "\ufeffé", ["k".repeat(30_000)]: "long" };
  db.mset(stored);
  db.rpush("list", "a");
  for (let turn = 0; turn < 100; turn++) {
    for (const [key, value] of Object.entries(stored)) {
      assert.equal(db.get(key), value);
      assert.deepEqual(db.bytes.get(key), new TextEncoder().encode(value));
    }
    assert.equal(db.get("missing"), null);
    assert.throws(() => db.get("list"), /WRONGTYPE/);
    db.set("brief", "v", { px: 1000 });
    assert.equal(db.get("brief"), "v");
    db.advance(2);
    assert.equal(db.get("brief"), null);
  }
  await db.close();
  assert.throws(() => db.get("empty"), ClosedError);
});

test("bytes are stored as they are", async () => {
  const db = await open();
  db.call("RPUSH", "list", Uint8Array.of(0xfe), Uint8Array.of(0, 0xff).subarray(1));
  assert.equal(db.call("LPOS", "list", Buffer.from([0xff])), 1);
});

test("names that are not UTF-8 stay apart, and lead back to their fields", async () => {
  const db = await open();
  // Each lead byte with each kind of second byte, whole and cut short.
  const seconds = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc2];
  const names = Array.from({ length: 128 }, (_, at) => 0x80 + at)
    .flatMap((lead) => seconds.map((second) => Uint8Array.of(lead, second, 0xbd, 0x80)))
    .flatMap((bytes) => [2, 3, 4].map((length) => bytes.subarray(0, length)));
  db.hset("hash", names.map((name, at) => /** @type {const} */ ([name, at])));
  for (const hash of [db.hgetall("hash"), db.bytes.hgetall("hash")]) {
    assert.equal(Object.keys(hash).length, names.length);
    db.del("copy");
    db.hset("copy", hash);
    assert.deepEqual(db.hmget("copy", names), names.map((_, at) => String(at)));
  }
  db.hset("mixed", Uint8Array.of(0xc3, 0xa9, 0xff), 1, "\ufffd💀", 2);
  assert.deepEqual(db.hgetall("mixed"), { "é\udcff": "1", "\ufffd💀": "2" });
});

test("no other map drops an entry", async () => {
  const db = await open();
  const streams = [Uint8Array.of(0xfe), Uint8Array.of(0xff), "__proto__"];
  for (const stream of streams) db.xadd(stream, 1, "__proto__", "a", "__proto__", "b");
  const entries = [["1-0", ["__proto__", "a", "__proto__", "b"]]];
  const expected = { "\udcfe": entries, "\udcff": entries, ["__proto__"]: entries };
  assert.deepEqual(db.multi().xread(streams, [0, 0, 0]).exec(), [expected]);
  const pairs = /** @type {unknown[]} */ (db.eval("return {map = {[1] = 'a', ['1'] = 'b'}}"));
  assert.deepEqual(pairs.toSorted(), [[1, "a"], ["1", "b"]]);
});

test("a wrong argument is named", async () => {
  const db = await open();
  for (const value of [undefined, null, true, NaN, {}, ["v"]]) {
    // @ts-expect-error These are what the types forbid.
    assert.throws(() => db.call("SET", "k", value), /^TypeError: argument 2 of SET must be/);
  }
  // @ts-expect-error The words are not passed as an array.
  assert.throws(() => db.call(["GET", "k"]), /^TypeError: the command must be a string/);
  assert.equal(db.call("DBSIZE"), 0);
});

test("an error keeps Redis's message, and is a value inside a transaction", async () => {
  const db = await open();
  const error = new ReplyError("ERR value is not an integer or out of range");
  assert.ok(error instanceof RuddleError);
  db.call("SET", "k", "v");
  assert.throws(() => db.call("INCR", "k"), error);
  db.call("MULTI");
  db.call("INCR", "k");
  db.call("GET", "k");
  assert.deepEqual(db.call("EXEC"), [error, "v"]);
});

test("a push is not taken for a reply", async () => {
  const db = await open();
  assert.equal(db.call("SUBSCRIBE", "news"), null);
  assert.equal(db.call("PUBLISH", "news", "hello"), 1);
  assert.equal(db.call("ECHO", "next"), "next");
});

test("an ended connection throws once", async () => {
  const db = await open();
  db.call("QUIT");
  assert.throws(() => db.call("PING"), ClosedError);
  assert.equal(db.call("PING"), "PONG");
});

test("a save in memory succeeds, and warns that it has written nothing", async () => {
  const [db, warned] = [await open(), once(process, "warning")];
  assert.equal(db.call("SAVE"), "OK");
  assert.match(String((await warned)[0]), /A save has written nothing/);
});

test("a short string comes back whole, whichever of its letters is not ASCII", async () => {
  const db = await open();
  for (let length = 0; length < 16; length++) {
    const plain = "abcdefghijklmnop".slice(0, length);
    const texts = [plain, ...Array.from(plain, (letter) => plain.replace(letter, "é"))];
    assert.deepEqual(texts.map((text) => db.call("ECHO", text)), texts);
  }
});
