// Prints how many times more CPU it takes to fill a database whose memory has to grow, than to fill
// it again. `javascript.py` runs it, in a new process each time.

import assert from "node:assert/strict";

import { open } from "ruddle";

const [COUNT, VALUE] = [25_000, "v".repeat(10_000)];

function fill(db, count) {
  const before = process.cpuUsage();
  for (let key = 0; key < count; key++) db.set(`key:${key}`, VALUE);
  const { user, system } = process.cpuUsage(before);
  assert.equal(db.dbsize(), count);
  db.flushall({ sync: true });
  return user + system;
}

const db = await open();
// So that neither figure has the compiler in it.
for (let round = 0; round < 200; round++) fill(db, 100);
const growing = fill(db, COUNT);
console.log(growing / fill(db, COUNT));
