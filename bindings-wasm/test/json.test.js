// `db.json`. `make lint` checks this file against its declarations.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ReplyError, open } from "ruddle";

const USER = { name: "Åse", age: 30, admin: false, tags: ["a", { block: 1 }], note: null };

async function withUser() {
  const db = await open();
  assert.equal(db.json.set("u", "$", USER), "OK");
  return db;
}

test("values come back as they went in", async () => {
  const db = await withUser();
  assert.deepEqual(db.json.get("u"), USER);
  assert.deepEqual(db.bytes.json.get("u", "$.tags[*]"), USER.tags);
  assert.deepEqual(db.json.get("u", "$.age", "$.nope"), { "$.age": [30], "$.nope": [] });
  assert.equal(db.json.get("missing"), null);
  assert.equal(db.json.set("u", "$.age", { nx: true }, { nx: true }), null);
  assert.equal(db.json.set("v", "$", [0.1234567], { fpha: "fp16" }), "OK");
  db.json.mset([
    ["u", "$.age", [31]],
    ["w", "$", "text"],
  ]);
  db.json.merge("u", "$", { name: null, tags: null, note: null });
  assert.deepEqual(db.json.mget(["u", "v", "w", "x"]), [{ admin: false, age: [31] }, [0.1235], "text", null]);
});

test("a JSONPath gets a list, and a legacy path one answer", async () => {
  const { json } = await withUser();
  assert.deepEqual(json.numIncrBy("u", "$['age','name']", 1), [31, null]);
  assert.equal(json.numMultBy("u", "age", 0.5), 15.5);
  assert.equal(json.numPowBy("u", ".age", 0), 1);
  assert.deepEqual(json.toggle("u", "$['admin','age']"), [true, null]);
  assert.equal(json.toggle("u", "admin"), false);
  assert.equal(json.strAppend("u", "name", '"') + 0, 5);
  assert.deepEqual(json.strLen("u", "$.name"), [5]);
  assert.deepEqual(json.arrAppend("u", "$.tags", [1], { block: 2 }), [4]);
  assert.equal(json.arrInsert("u", "tags", 0, null), 5);
  assert.equal(json.arrIndex("u", "tags", { block: 1 }), 2);
  assert.deepEqual(json.arrPop("u", "$.tags"), [{ block: 2 }]);
  assert.deepEqual(json.arrPop("u", "tags"), [1]);
  assert.equal(json.arrTrim("u", "tags", 1, 1), 1);
  assert.equal(json.arrLen("u", "tags"), 1);
  assert.deepEqual(json.objKeys("u"), Object.keys(USER));
  assert.deepEqual(json.objLen("u", "$"), [5]);
  assert.deepEqual([json.type("u"), json.type("u", "$.note"), json.type("x")], ["object", ["null"], null]);
  assert.equal(json.debugMemory("u", "note"), 1);
  assert.deepEqual([json.clear("u", "$.tags"), json.del("u", "$.*"), json.del("u")], [1, 5, 0]);
});

test("a transaction has the methods, and gives values too", async () => {
  const db = await withUser();
  const replies = db.multi().json.get("u", "$.tags").incr("n").json.toggle("u", "age").json.get("u", "age").exec();
  assert.ok(replies && /** @type {unknown} */ (replies[2]) instanceof ReplyError);
  assert.deepEqual([replies[0], replies[1], replies[3]], [[USER.tags], 1, 30]);
});

test("what JSON would lose is refused", async () => {
  const db = await open();
  for (const value of [undefined, () => {}, [NaN], { far: Infinity }, new Map([[1, 2]]), { tags: new Set([1]) }]) {
    assert.throws(() => db.json.set("k", "$", value), TypeError);
  }
  assert.equal(db.dbsize(), 0);
});

test("the deepest document does not exhaust the module's stack", async () => {
  const db = await open();
  const text = `[${`"${"x".repeat(2000)}",`.repeat(40)}`.repeat(127) + "0" + "]".repeat(127);
  db.call("JSON.SET", "k", "$", text);
  assert.deepEqual(db.json.numIncrBy("k", "$..[?(@ == 0)]", 1), [1]);
  assert.equal(db.call("JSON.GET", "k"), text.replace(",0]", ",1]"));
  const restarts = `$${"[-1:]".repeat(126)}[?`.repeat(31) + "1" + "]".repeat(31);
  assert.throws(() => db.json.get("k", restarts), /too much work/);
  assert.equal(db.json.del("k"), 1);
});
