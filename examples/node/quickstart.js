// A leaderboard in an embedded database. In the repository's root:
//   tools/build-npm.sh && npm install --prefix examples/node && node examples/node/quickstart.js

import { open } from "ruddle";

const db = await open();
db.zadd("board", { ann: 1, bob: 2.5 });
console.log(`bob has ${db.zscore("board", "bob")} points`);
await db.close();
