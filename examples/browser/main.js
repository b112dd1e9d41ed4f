// A leaderboard that the browser keeps. In the repository's root:
//   tools/build-npm.sh && npm install --prefix examples/browser
//   python3 -m http.server --bind 127.0.0.1 --directory examples/browser

import { open } from "ruddle";

const db = await open("idb://example");
db.zadd("board", { ann: 1, bob: 2.5 });
const text = `bob has ${db.zscore("board", "bob")} points, on visit ${db.incr("visits")}`;
await db.close();
document.querySelector("output")?.append(text);
