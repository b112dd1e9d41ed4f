// Sets: articles by their tags, mutual friends, and friends to suggest.

import { open } from "ruddle";

const db = await open();

const articles = { loaf: ["baking", "easy"], tart: ["baking"], soup: ["easy"] };
for (const [article, tags] of Object.entries(articles)) {
  for (const tag of tags) db.sadd(`tag:${tag}`, article);
}
console.log("baking and easy:", ...db.sinter("tag:baking", "tag:easy"));

for (const pair of ["ann bob", "ann cho", "bob cho", "bob dev", "cho dev", "cho eve"]) {
  const [one, other] = pair.split(" ");
  db.multi().sadd(`friends:${one}`, other).sadd(`friends:${other}`, one).exec();
}
console.log("ann and dev both know:", ...db.sinter("friends:ann", "friends:dev").toSorted());

// In a union of sets, a member's score is the number of them that it is in.
const friends = db.smembers("friends:ann");
const circles = friends.map((friend) => `friends:${friend}`);
const [, , suggestions] = db
  .multi()
  .zunionstore("suggestions:ann", circles)
  .zrem("suggestions:ann", "ann", ...friends)
  .zrange("suggestions:ann", 0, 4, { rev: true, withscores: true })
  .del("suggestions:ann")
  .exec();
for (const [name, mutual] of suggestions) console.log(`ann may know ${name}: ${mutual} in common`);
await db.close();

// Prints:
// baking and easy: loaf
// ann and dev both know: bob cho
// ann may know dev: 2 in common
// ann may know eve: 1 in common
