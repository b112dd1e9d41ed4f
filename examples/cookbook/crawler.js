// A crawler's seen-list. It never fetches a page twice, and may skip one in a thousand.

import { open } from "ruddle";
import { BloomFilter } from "ruddle/patterns";

const LINKS = { "/": ["/a", "/b"], "/a": ["/", "/b", "/c"], "/b": ["/a", "/c"], "/c": ["/"] };

const db = await open();
const seen = new BloomFilter(db, "seen", { capacity: 1_000_000, errorRate: 0.001 });

async function discover(urls) {
  const isNew = await seen.addMany(urls);
  for (const url of urls.filter((_, index) => isNew[index])) db.rpush("frontier", url);
}

await discover(["/"]);
for (let url; (url = db.lpop("frontier")); ) {
  console.log("fetching", url);
  await discover(LINKS[url]);
}
console.log(`a million URLs fit in ${(seen.bits / 8e6).toFixed(1)} MB`);
await db.close();

// Prints:
// fetching /
// fetching /a
// fetching /b
// fetching /c
// a million URLs fit in 1.8 MB
