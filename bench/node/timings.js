// Times rows of `javascript.py`. Takes the number of rounds and the rows' names. Prints each row's
// best nanoseconds per call, for Ruddle and for ioredis-mock, as JSON. The loop is in both figures.

import assert from "node:assert/strict";

import { Redis } from "ioredis";
import RedisMock from "ioredis-mock";
import { open, openSync } from "ruddle";

const KEYS = Array.from({ length: 10_000 }, (_, index) => `key:${String(index).padStart(12, "0")}`);
const VALUE = "v".repeat(32);

const db = await open();
const [client, mock] = [new Redis(db.ioredisOptions()), new RedisMock()];

function directGets(keys) {
  let found;
  for (const key of keys) found = db.get(key);
  assert.equal(found, VALUE);
}

function directSets(keys) {
  for (const key of keys) db.set(key, VALUE);
}

const gets = (redis) => async (keys) => {
  let found;
  for (const key of keys) found = await redis.get(key);
  assert.equal(found, VALUE);
};

const sets = (redis) => async (keys) => {
  for (const key of keys) await redis.set(key, VALUE);
};

async function opens(keys) {
  for (const _ of keys) {
    const another = await open();
    assert.equal(another.ping(), "PONG");
    await another.close();
  }
}

function unclosedOpens(keys) {
  for (const _ of keys) assert.equal(openSync().ping(), "PONG");
}

async function mocks(keys) {
  for (const _ of keys) {
    const another = new RedisMock();
    assert.equal(await another.ping(), "PONG");
    another.disconnect();
  }
}

const ROWS = {
  "node-get": [directGets, gets(mock), 10_000],
  "node-set": [directSets, sets(mock), 10_000],
  "node-ioredis-get": [gets(client), gets(mock), 2000],
  "node-open": [opens, mocks, 10],
  "node-open-unclosed": [unclosedOpens, mocks, 10],
};

async function nanoseconds(work, keys) {
  const started = process.hrtime.bigint();
  await work(keys);
  return Number(process.hrtime.bigint() - started) / keys.length;
}

const [rounds, ...names] = process.argv.slice(2);
directSets(KEYS);
await sets(mock)(KEYS);
const best = {};
for (const name of names) {
  const [ours, theirs, calls] = ROWS[name];
  // A prime stride visits the keys out of order.
  const keys = Array.from({ length: calls }, (_, index) => KEYS[(index * 7919) % KEYS.length]);
  let [ourBest, theirBest] = [Infinity, Infinity];
  // Many short turns, so that each side gets some that nothing disturbs.
  for (let turn = 0; turn < 10 * rounds; turn++) {
    ourBest = Math.min(ourBest, await nanoseconds(ours, keys));
    theirBest = Math.min(theirBest, await nanoseconds(theirs, keys));
  }
  best[name] = [ourBest, theirBest];
}
console.log(JSON.stringify(best));
