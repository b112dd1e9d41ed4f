// Scenes in which tasks watch keys, for a database of any kind. Each is sent whole to a page too, so
// it uses nothing from outside itself.

/** @typedef {import("ruddle").Database} Database */

/** @type {Record<string, [scene: (db: Database) => Promise<unknown>, expected: unknown]>} */
export const SCENES = {
  "of two handles on one key, the second to finish gets null": [
    async (db) => {
      const increment = async () => {
        const own = await db.watch("n");
        const seen = Number(await db.get("n"));
        return own.multi().set("n", seen + 1).exec();
      };
      return [await Promise.all([increment(), increment()]), await db.get("n")];
    },
    [[["OK"], null], "1"],
  ],
  "handles that retry lose no update": [
    async (db) => {
      const increment = async (/** @type {unknown} */ _, /** @type {number} */ task) => {
        for (let done; !done; ) {
          const own = await db.watch("n");
          const seen = Number(await own.get("n"));
          await new Promise((resolve) => setTimeout(resolve, task % 4));
          done = await own.multi().set("n", seen + 1).exec();
        }
      };
      await Promise.all(Array.from({ length: 12 }, increment));
      return db.get("n");
    },
    "12",
  ],
  "nobody else ends a handle's watch, or is held to it": [
    async (db) => {
      const [changed, steady] = [await db.watch("a"), await db.watch("b")];
      await Promise.all([changed.get("a"), steady.bytes.get("b")]);
      await db.set("a", 1);
      const other = await db.multi().incr("a").exec();
      await db.unwatch();
      return [other, await changed.multi().del("a").exec(), await steady.multi().incr("b").exec()];
    },
    [[2], null, [1]],
  ],
  "a handle outlives the database's transaction": [
    async (db) => {
      const [changed, steady] = [await db.watch("a"), await db.watch("b")];
      await db.multi().set("a", 1).exec();
      return [await changed.multi().del("a").exec(), await steady.multi().incr("b").exec()];
    },
    [null, [1]],
  ],
  "a handle watches more keys, and ends its watch": [
    async (db) => {
      const own = await db.watch("a");
      const isSame = (await own.watch("b")) === own;
      await db.set("b", 1);
      const first = await own.multi().incr("n").exec();
      await own.watch("b");
      await own.unwatch();
      await db.set("b", 2);
      const second = await own.multi().incr("n").exec();
      return [isSame, first, second, /total_watched_keys:\d+/.exec(await db.info("clients"))?.[0]];
    },
    [true, null, [1], "total_watched_keys:0"],
  ],
  "two tasks that watch on the database lose no update": [
    async (db) => {
      const increment = async () => {
        db.watch("n");
        const seen = Number(await db.get("n"));
        return db.multi().set("n", seen + 1).exec();
      };
      const replies = await Promise.all([increment(), increment()]);
      return [replies, await db.multi().incr("n").exec()];
    },
    [[["OK"], null], [2]],
  ],
  "nor do many, in whatever order they go on": [
    async (db) => {
      let successes = 0;
      const increment = async (/** @type {unknown} */ _, /** @type {number} */ task) => {
        for (let round = 0; round < 6; round++) {
          await (task % 2 ? db.watch("n") : db.call("WATCH", "n"));
          const seen = Number(await db.get("n"));
          await new Promise((resolve) => setTimeout(resolve, (task * 7 + round * 3) % 5));
          if (await db.multi().set("n", seen + 1).exec()) successes++;
        }
      };
      await Promise.all(Array.from({ length: 8 }, increment));
      return [successes > 0, successes - Number(await db.get("n"))];
    },
    [true, 0],
  ],
  "one transaction ends several watches, and the next is free": [
    async (db) => {
      db.watch("a");
      db.watch("b");
      const first = await db.multi().incr("a").incr("b").exec();
      const second = await db.multi().incr("a").incr("b").exec();
      db.watch("a");
      db.unwatch();
      await db.incr("a");
      return [first, second, await db.multi().incr("a").exec()];
    },
    [[1, 1], [2, 2], [4]],
  ],
  "a watch holds for MULTI and EXEC by name": [
    async (db) => {
      const attempt = async (/** @type {boolean} */ isDisturbed) => {
        await db.watch("k");
        if (isDisturbed) await db.set("k", "v");
        await db.call("MULTI");
        await db.call("INCR", "n");
        return db.call("EXEC");
      };
      return [await attempt(true), await attempt(false)];
    },
    [null, [1]],
  ],
  "a watch holds after the function that made it has returned": [
    async (db) => {
      const prepare = async () => {
        await db.ping();
        await db.watch("k");
      };
      await prepare();
      await db.set("k", "v");
      return [await db.multi().del("k").exec(), await db.multi().del("k").exec()];
    },
    [null, [1]],
  ],
};

/** Tasks that watch on the database, and retry at once. @param {Database} db */
export async function retryTogether(db) {
  const increment = async () => {
    for (let done; !done; ) {
      db.watch("n");
      const seen = Number(await db.get("n"));
      done = db.multi().set("n", seen + 1).exec();
      if (done instanceof Promise) done = await done;
    }
  };
  const ends = await Promise.allSettled(Array.from({ length: 10 }, increment));
  const errors = ends.flatMap((end) => (end.status === "rejected" ? String(end.reason) : []));
  return { count: Number(await db.get("n")), errors };
}

/** Watches with no `await`, after some that were never ended. @param {Database} db */
export async function sellAfterEarlyReturns(db) {
  const sell = () => {
    db.watch("stock");
    return Number(db.get("stock")) > 0 ? db.multi().decr("stock").exec() : "sold out";
  };
  const refusals = [sell(), sell(), sell()];
  await db.set("stock", 5);
  const sales = [];
  for (let turn = 0; turn < 3; turn++) sales.push(await sell());
  return [refusals.length, sales];
}
