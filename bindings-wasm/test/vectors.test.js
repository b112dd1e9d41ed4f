import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "ruddle";

const NUMBERS = [0, 3, 4];

test("any array or typed array is a vector", async () => {
  const db = await open();
  const packed = new Float32Array(NUMBERS).buffer;
  const vectors = [
    NUMBERS,
    ...[Float32Array, Float64Array, Int8Array, Uint8Array].map((Kind) => new Kind(NUMBERS)),
    new Float32Array([9, ...NUMBERS, 9]).subarray(1, 4),
    packed,
    Buffer.from(packed),
  ];
  for (const vector of vectors) {
    assert.equal(db.vadd("k", vector, "a", { noquant: true }), true);
    assert.deepEqual(db.vemb("k", "a"), NUMBERS);
    assert.deepEqual(db.vsim("k", vector), ["a"]);
    assert.equal(db.vrem("k", "a"), true);
  }
  await db.close();
});

test("a bad vector changes nothing", async () => {
  const db = await open();
  db.vadd("k", NUMBERS, "a");
  const before = db.dump("k");
  assert.throws(() => db.vadd("k", [1, 2], "a"), /got 2 but set has 3/);
  assert.throws(() => db.vadd("k", new Float32Array([1, NaN, 2]), "a"), /NaN/);
  for (const wrong of ["123", [1, 2, "3"], new BigInt64Array(3), undefined]) {
    // @ts-expect-error None of these is a vector.
    assert.throws(() => db.vadd("k", wrong, "a"), /argument 2 of vadd must be an array of numbers/);
  }
  assert.deepEqual(db.dump("k"), before);
  await db.close();
});

test("options reach their places", async () => {
  const db = await open();
  db.vadd("k", [1, 0, 0], "a", { reduce: 2, bin: true, setattr: '{"n":1}' });
  db.vadd("k", [-1, 0, 0], "b", { reduce: 2, bin: true, setattr: '{"n":2}' });
  assert.deepEqual(db.vsim("k", "a", { filter: ".n > 1", filterEf: 50 }), ["b"]);
  assert.deepEqual(db.vemb("k", "a", { raw: true })?.[1], new Uint8Array([3, 0, 0, 0, 0, 0, 0, 0]));
  await db.close();
});

test("names that are numbers stay in order of rank", async () => {
  const db = await open();
  db.vadd("k", [1, 0], 1);
  db.vadd("k", [-1, 0], 2);
  const ranked = [["2", 1], ["1", 0]];
  assert.deepEqual(db.vsim("k", "2", { withscores: true }), ranked);
  assert.deepEqual(db.call("vsim", "k", "ELE", 2, "WITHSCORES"), ranked);
  assert.deepEqual(db.multi().vsim("k", "2", { withscores: true }).exec(), [ranked]);
  await db.close();
});
