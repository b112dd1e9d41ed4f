// One ranking from several: a comment counts as 10 views, and a share as 25.

import { open } from "ruddle";

const db = await open();
db.zadd("views", { cats: 900, tax: 300, bread: 500 });
db.zadd("comments", { cats: 2, tax: 80 });
db.zadd("shares", { tax: 4, bread: 20 });

db.zunionstore("trending", ["views", "comments", "shares"], { weights: [1, 10, 25] });
for (const [article, score] of db.zrange("trending", 0, 9, { rev: true, withscores: true })) {
  console.log(article, score);
}
await db.close();

// Prints:
// tax 1200
// bread 1000
// cats 920
