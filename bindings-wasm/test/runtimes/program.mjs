// What Bun and Deno run. It must end by itself.

import assert from "node:assert/strict";

import { Redis } from "ioredis";
import { createClient } from "redis";
import { StorageError, open, openSync } from "ruddle";
import * as lite from "ruddle/lite";
import { Lock } from "ruddle/patterns";

{
  await using first = await open("data");
  first.set("k", "é😀", { ex: 600 });
  await first.flush();
}
await using db = openSync("data");
assert.equal(db.eval("return redis.call('GET', KEYS[1])", "k"), "é😀");
assert.equal(await db.blpop("jobs", 0.01), null);
assert.equal(await new Lock(db, "job").run(async () => "ran"), "ran");
assert.throws(() => openSync("program.mjs"), StorageError);
assert.equal(lite.openSync().incr("n"), 1);

const clients = [
  new Redis(db.ioredisOptions()),
  new Redis(await db.listen()),
  await createClient(db.nodeRedisOptions()).connect(),
];
for (const client of clients) {
  assert.equal(await client.get("k"), "é😀");
  await client.quit();
}
console.log("done");
