// ruddle/lite, beside the full build.

import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as full from "ruddle";
import * as lite from "ruddle/lite";

import { newFolder } from "./support.js";

const ADVICE = /ruddle\/lite.*import "ruddle"/;

/** @param {import("ruddle").Database} db */
function fillClassic(db) {
  const transaction = db.multi().set("string", 1.5).rpush("list", "a").hset("hash", { f: "v" });
  transaction.sadd("set", "m").zadd("zset", { m: 1 }).xadd("stream", "1-1", { f: "v" });
  transaction.pfadd("hll", "m").setbit("bits", 9, 1).geoadd("places", [[13, 38, "m"]]).exec();
}

/** @param {import("ruddle").Database} db */
function dumpAll(db) {
  return Object.fromEntries(db.keys("*").map((key) => [key, db.dump(key)]));
}

/** @param {string} folder */
function readAll(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const data = names.filter((name) => /\.(aof|rdb|manifest)$/.test(name));
  const files = data.filter((name) => statSync(join(folder, name)).isFile());
  assert.notEqual(files.length, 0);
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name))]));
}

test("it has the classic types, transactions, pub/sub and storage", async () => {
  const folder = newFolder();
  const db = await lite.open(folder);
  fillClassic(db);
  const heard = new Promise((resolve) => db.subscribe("news", resolve));
  db.publish("news", "hello");
  assert.deepEqual([await heard, await db.blpop("jobs", 0.001)], ["hello", null]);
  assert.match(db.info(), /used_memory:/);
  const [dumps, rdb] = [dumpAll(db), await db.exportRdb()];
  assert.equal(Object.keys(dumps).length, 9);
  await db.close();

  const [reopened, imported] = [await full.open(folder), lite.openSync()];
  await imported.importRdb(rdb);
  assert.deepEqual([dumpAll(reopened), dumpAll(imported)], [dumps, dumps]);
  await reopened.close();
});

test("whatever it lacks, it names the full build", () => {
  const [db, whole] = [lite.openSync(), full.openSync()];
  // In a transaction, a command is looked up and not run.
  db.call("MULTI");
  const names = /** @type {string[]} */ (whole.call("COMMAND", "LIST"));
  const lacking = names.filter((name) => {
    if (["exec", "discard", "reset", "quit"].includes(name)) return false;
    const [command = "", ...rest] = name.split("|");
    try {
      return !db.call(command, ...rest);
    } catch (error) {
      if (!/ERR unknown (sub)?command '/.test(String(error))) return false;
      assert.match(String(error), ADVICE);
      return true;
    }
  });
  db.call("DISCARD");
  assert.ok(["eval", "bf.add", "json.set", "client|tracking"].every((name) => lacking.includes(name)));
  assert.throws(() => db.multi().eval("return 1").exec(), ADVICE);
  assert.throws(() => db.configSet("bf-error-rate", 0.1), ADVICE);
  assert.throws(() => lite.openSync(undefined, { bfErrorRate: 0.1 }), ADVICE);
  assert.throws(() => whole.call("NOSUCH"), { message: "ERR unknown command 'NOSUCH'" });
});

const LIBRARY = "#!lua name=lib\nredis.register_function('f', function() end)";
/** @type {[command: string, ...args: string[]][]} */
const BEYOND = [
  ["BF.ADD", "k", "item"],
  ["JSON.SET", "k", "$", "{}"],
  ["VADD", "k", "VALUES", "2", "1", "0", "item"],
  ["ARSET", "k", "0", "item"],
  ["FT.CREATE", "k", "SCHEMA", "f", "TEXT"],
  ["FUNCTION", "LOAD", LIBRARY],
];

for (const request of BEYOND) {
  test(`it refuses what ${request[0]} has stored, and leaves that as it is`, async () => {
    for (const appendonly of [true, false]) {
      const [folder, copy] = [newFolder(), newFolder()];
      const writer = await full.open(folder, { appendonly });
      writer.call(...request);
      await writer.flush();
      const rdb = await writer.exportRdb();
      await writer.close();
      cpSync(folder, copy, { recursive: true });
      await assert.rejects(lite.open(folder, { appendonly }), { name: "StorageError", message: ADVICE });
      assert.deepEqual(readAll(folder), readAll(copy));

      const db = lite.openSync();
      db.set("kept", "v");
      await assert.rejects(db.importRdb(rdb), { name: "StorageError", message: ADVICE });
      assert.deepEqual(db.keys("*"), ["kept"]);
    }
  });
}
