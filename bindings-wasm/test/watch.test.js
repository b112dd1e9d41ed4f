import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { open } from "ruddle";

import { newProfile, newTab } from "./pages.js";
import { program, start } from "./support.js";
import { SCENES, retryTogether, sellAfterEarlyReturns } from "./watching.js";

/** @typedef {(db: import("ruddle").Database) => Promise<unknown>} Scene */
/** @typedef {(context: import("node:test").TestContext, scene: Scene) => Promise<unknown>} Stage */

/** @returns {Stage} */
function inPage(/** @type {string} */ opening) {
  return async (context, scene) => {
    const page = await newTab(await newProfile(context));
    return page.evaluate(`ruddle.${opening}.then(${scene})`);
  };
}

/** @satisfies {Record<string, Stage>} */
const STAGES = {
  Node: async (_, scene) => scene(await open()),
  "a page": inPage("open()"),
  "a shared database": inPage("openShared('idb://app')"),
};

for (const [place, play] of Object.entries(STAGES)) {
  describe(`in ${place}`, () => {
    for (const [name, [scene, expected]] of Object.entries(SCENES)) {
      test(name, async (context) => assert.deepEqual(await play(context, scene), expected));
    }
  });
}

test("tasks that retry on the database all finish, or are told to use handles", async (context) => {
  for (const play of [STAGES.Node, STAGES["a shared database"]]) {
    assert.deepEqual(await play(context, retryTogether), { count: 10, errors: [] });
  }
  const played = await STAGES["a page"](context, retryTogether);
  const { count, errors } = /** @type {Awaited<ReturnType<typeof retryTogether>>} */ (played);
  assert.equal(count + errors.length, 10);
  assert.match(String(errors[0]), /^RuddleError: .* the handle that watch returns/);
});

test("watches that were never ended cost one null, as on any connection", async (context) => {
  for (const play of [STAGES.Node, STAGES["a page"]]) {
    assert.deepEqual(await play(context, sellAfterEarlyReturns), [3, [null, [4], [3]]]);
  }
});

test("a transaction beside a waiting task does not end that task's watch", async () => {
  const db = await open();
  const waiting = (async () => {
    db.watch("n");
    const seen = Number(db.get("n"));
    await setTimeout(1);
    return db.multi().set("n", seen + 1).exec();
  })();
  assert.deepEqual(db.multi().incrby("n", 10).exec(), [10]);
  assert.equal(await waiting, null);
});

test("tasks with keys of their own do not disturb each other", async () => {
  const db = await open();
  const increment = async (/** @type {string} */ key) => {
    db.watch(key);
    const seen = Number(await db.get(key));
    return db.multi().set(key, seen + 1).exec();
  };
  assert.deepEqual(await Promise.all(["a", "b", "c"].map(increment)), [["OK"], ["OK"], ["OK"]]);
});

test("a watch sees a key expire, and belongs to the database that was selected", async () => {
  const db = await open();
  db.set("brief", "v", { ex: 60 });
  const [brief, first] = [db.watch("brief"), db.watch("k")];
  db.advance(60);
  db.select(1);
  db.set("k", "v");
  assert.deepEqual([brief.multi().exec(), first.multi().exec()], [null, []]);
});

test("a handle that is dropped stops watching", async () => {
  const source = `
    const db = await open();
    for (let key = 0; key < 1000; key++) db.watch(key).get(key);
    const count = () => Number(/total_watched_keys:(\\d+)/.exec(db.info("clients"))[1]);
    console.log(count());
    while (count() > 1) await new Promise((resolve) => setTimeout(resolve, 1, gc()));`;
  const child = start(process.execPath, ["--expose-gc", ...program(source)]);
  assert.deepEqual([await child.closed, child.printed], [[0, null], "1000\n"]);
});
