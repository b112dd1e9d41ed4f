// Loads many rows over a socket: a round trip for each 1,000, and never more than that in memory.

import { Redis } from "ioredis";
import { open } from "ruddle";

const ROWS = 5000;
const BATCH = 1000;

const db = await open();
const client = new Redis(await db.listen());

for (let first = 0; first < ROWS; first += BATCH) {
  const pipeline = client.pipeline();
  for (let id = first; id < Math.min(first + BATCH, ROWS); id++) {
    pipeline.hset(`product:${id}`, { name: `Product ${id}`, cents: 100 + id });
  }
  // A pipeline does not reject when one of its commands fails.
  for (const [error] of await pipeline.exec()) if (error) throw error;
}
console.log(await client.dbsize(), "rows, ending in", await client.hget("product:4999", "name"));

await client.quit();
await db.close();

// Prints:
// 5000 rows, ending in Product 4999
