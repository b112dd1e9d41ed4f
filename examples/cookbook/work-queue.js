// A work queue on a list. Workers block until there is a job, and keep it in a list of their own
// until it is done, so that one which restarts finds what it had left.

import { open } from "ruddle";

const db = await open();

async function work(name) {
  const inHand = `in-hand:${name}`;
  for (;;) {
    const job = db.lindex(inHand, 0) ?? (await db.blmove("jobs", inHand, "LEFT", "RIGHT", 0));
    if (job === "stop") return db.del(inHand);
    db.multi().sadd("resized", job).del(inHand).exec();
  }
}

db.rpush("in-hand:one", "left-by-a-crash.png");
const workers = [work("one"), work("two")];
db.rpush("jobs", "a.png", "b.png", "c.png", "stop", "stop");
await Promise.all(workers);
console.log(...db.smembers("resized").toSorted());
await db.close();

// Prints:
// a.png b.png c.png left-by-a-crash.png
