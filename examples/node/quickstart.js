// A leaderboard in an embedded database. bindings-wasm/README.md says how to run it.

import { open } from "ruddle";

const db = await open();
db.call("ZADD", "board", 1, "ann", 2.5, "bob");
const score = db.call("ZSCORE", "board", "bob");
console.log(`bob has ${score} points`);
await db.close();
