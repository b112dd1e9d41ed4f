// One page at a time, in a browser.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { open } from "ruddle";

import { NEEDS_DEVTOOLS, ORIGIN, PACKAGE, load, newProfile, newTab } from "./pages.js";
import { until } from "./support.js";

/**
 * @param {import("./pages.js").Page} page
 * @param {import("ruddle").Options} [settings]
 */
function openApp(page, settings) {
  return page.evaluate(async (given) => void (window.db = await ruddle.open("idb://app", given)), settings);
}

test("a page runs commands, scripts and timers", async (context) => {
  const page = await newTab(await newProfile(context));
  const replies = await page.evaluate(async () => {
    const memory = await ruddle.open();
    memory.set("k", "\ufeffé😀");
    const echoed = memory.eval("return redis.call('GET', KEYS[1])", "k");
    return [crossOriginIsolated, echoed, await memory.blpop("jobs", 0.01)];
  });
  assert.deepEqual(replies, [false, "\ufeffé😀", null]);
});

test("what a worker stores, a page finds", async (context) => {
  const page = await newTab(await newProfile(context));
  const source = `
    import { open } from "${PACKAGE}";
    const db = await open("idb://app");
    db.rpush("hosts", "worker");
    await db.close();
    postMessage("closed");`;
  await page.evaluate((text) => {
    const url = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
    return new Promise((resolve) => {
      new Worker(url, { type: "module" }).addEventListener("message", () => resolve(undefined));
    });
  }, source);
  await openApp(page);
  assert.deepEqual(await page.evaluate(() => db.lrange("hosts", 0, -1)), ["worker"]);
});

for (const settings of [{}, { appendonly: false }, { autoAofRewriteMinSize: 1000 }]) {
  test(`flushed writes survive a reload, with ${JSON.stringify(settings)}`, async (context) => {
    const page = await newTab(await newProfile(context));
    await openApp(page, settings);
    await page.evaluate(async () => {
      db.set("large", Uint8Array.from({ length: 700_000 }, (_, at) => at ** 2 % 251), { ex: 6000 });
      for (let count = 1; count <= 300; count++) {
        db.incr("n");
        if (count % 30 === 0) await new Promise((resolve) => setTimeout(resolve));
      }
      await db.flush();
    });
    await openApp(await load(page), settings);
    const found = await page.evaluate(() => {
      const large = db.bytes.get("large");
      const isIntact = large?.every((byte, at) => byte === at ** 2 % 251);
      return [db.get("n"), large?.length, isIntact, db.ttl("large") > 0];
    });
    assert.deepEqual(found, ["300", 700_000, true, true]);
  });
}

test("a page that goes in the midst of writing keeps whole transactions", async (context) => {
  const page = await newTab(await newProfile(context));
  let acknowledged = 0;
  for (let round = 0; round < 3; round++) {
    await openApp(await load(page), { autoAofRewriteMinSize: 2000 });
    const [count, length] = await page.evaluate(() => [Number(db.get("n")), db.llen("log")]);
    assert.equal(count, length);
    assert.ok(length !== undefined && length >= acknowledged);
    acknowledged = await page.evaluate(async (least) => {
      const write = () => db.multi().incr("n").rpush("log", "x".repeat(200)).exec();
      setInterval(write);
      while (db.llen("log") < least) await db.flush().then(write);
      const written = db.llen("log");
      await db.flush();
      return written;
    }, acknowledged + 30);
  }
});

for (const manner of /** @type {const} */ (["close", "reload"])) {
  test(`writes that are not flushed survive a ${manner} of the tab`, async (context) => {
    const profile = await newProfile(context);
    for (let round = 0; round < 5; round++) {
      const page = await newTab(profile);
      await openApp(page);
      assert.equal(await page.evaluate(() => db.llen("log")), 3 * round);
      await page.evaluate(async () => {
        // This page hears of no commit, as if it had gone before the first one ended.
        IDBTransaction.prototype.addEventListener = () => undefined;
        for (const value of ["x".repeat(300_000), "b", "c"]) {
          await new Promise((resolve) => setTimeout(resolve));
          db.rpush("log", value);
        }
      });
      await page[manner]();
    }
  });
}

/** Has a page keep each connection to IndexedDB in `heard`. */
function keepConnections() {
  window.heard = [];
  const connect = indexedDB.open.bind(indexedDB);
  indexedDB.open = (...args) => {
    const request = connect(...args);
    request.addEventListener("success", () => heard.push(request.result));
    return request;
  };
}

for (const opening of /** @type {const} */ (["open", "openShared"])) {
  test(`${opening} outlives its connection to IndexedDB`, async (context) => {
    const page = await newTab(await newProfile(context));
    await page.evaluate(keepConnections);
    await page.evaluate(async (name) => {
      const app = await ruddle[name]("idb://app");
      for (let round = 0; round < 3; round++) {
        /** @type {IDBDatabase} */ (heard.at(-1)).close();
        await app.incr("n");
        await app.flush();
      }
    }, opening);
    await openApp(await load(page));
    assert.equal(await page.evaluate(() => db.get("n")), "3");
  });

  test(`${opening} stores everything again when the browser has cleared its storage`, NEEDS_DEVTOOLS, async (context) => {
    const page = await newTab(await newProfile(context));
    await page.evaluate(async (name) => {
      window.shared = /** @type {typeof shared} */ (await ruddle[name]("idb://app"));
      await shared.set("before", "v");
      await shared.flush();
    }, opening);
    const session = await page.context().newCDPSession(page);
    await session.send("Storage.clearDataForOrigin", { origin: ORIGIN, storageTypes: "indexeddb" });
    await page.evaluate(() => shared.set("after", "v"));
    await page.evaluate(() => shared.flush());
    await openApp(await load(page));
    assert.deepEqual(await page.evaluate(() => db.mget("before", "after")), ["v", "v"]);
  });
}

test("a second open is refused until the first has closed", async (context) => {
  const profile = await newProfile(context);
  const [first, second] = [await newTab(profile), await newTab(profile)];
  await openApp(first);
  await first.evaluate(() => db.set("k", "v"));
  const refusal = /StorageError: cannot open idb:\/\/app: it is open in this or another tab/;
  await assert.rejects(openApp(second), refusal);
  await assert.rejects(second.evaluate(() => ruddle.openShared("idb://app")), refusal);
  await first.evaluate(() => db.close());
  await openApp(second);
  assert.equal(await second.evaluate(() => db.get("k")), "v");
});

test("a bad path or setting is named, and holds no lock", async (context) => {
  const page = await newTab(await newProfile(context));
  await assert.rejects(page.evaluate(() => ruddle.open("./data")), /RangeError: .* idb:\/\/ and a name/);
  await assert.rejects(openApp(page, { appendfsync: "always" }), /flush\(\) can/);
  // @ts-expect-error There is no such setting.
  await assert.rejects(openApp(page, { noSuch: 1 }), /RangeError: setting 'no-such'/);
  await openApp(page);
});

/**
 * @param {import("./pages.js").Page} page
 * @returns {Promise<(quotaSize: number) => Promise<unknown>>}
 */
async function quotaOf(page) {
  const session = await page.context().newCDPSession(page);
  return (quotaSize) => session.send("Storage.overrideQuotaForOrigin", { origin: ORIGIN, quotaSize });
}

/** Stores a key, and then one that is too large for the quota. */
async function overfill(/** @type {import("./pages.js").Page} */ page) {
  await openApp(page);
  await page.evaluate(async () => {
    db.set("small", "v");
    await db.flush();
    const noise = () => crypto.getRandomValues(new Uint8Array(60_000));
    db.rpush("large", Array.from({ length: 30 }, noise));
  });
  await assert.rejects(page.evaluate(() => db.flush()), /StorageError: cannot store .*quota/i);
}

test("a full quota refuses writes, and loses nothing stored", NEEDS_DEVTOOLS, async (context) => {
  const page = await newTab(await newProfile(context));
  await (await quotaOf(page))(1_000_000);
  await overfill(page);
  await assert.rejects(page.evaluate(() => db.set("more", "v")), /ReplyError: MISCONF/);
  await assert.rejects(page.evaluate(() => db.close()), /StorageError/);
  assert.equal(await page.evaluate(() => db.get("small")), "v");
  await openApp(await load(page));
  assert.deepEqual(await page.evaluate(() => db.keys("*")), ["small"]);
});

test("what a full quota held back is stored once there is room", NEEDS_DEVTOOLS, async (context) => {
  const page = await newTab(await newProfile(context));
  const setQuota = await quotaOf(page);
  await setQuota(1_000_000);
  await overfill(page);
  await setQuota(100_000_000);
  await until(() => page.evaluate(() => db.set("more", "v")).catch(() => false));
  await page.evaluate(() => db.flush());
  await openApp(await load(page));
  assert.deepEqual(await page.evaluate(() => [db.llen("large"), db.get("more")]), [30, "v"]);
});

for (const size of [2_000, 60_000]) {
  test(`FLUSHALL empties a quota that writes of ${size} bytes have filled`, NEEDS_DEVTOOLS, async (context) => {
    const page = await newTab(await newProfile(context));
    await (await quotaOf(page))(size * 20 + 100_000);
    await openApp(page);
    const filling = page.evaluate(async (bytes) => {
      for (let key = 0; key < 200; key++) {
        db.set(key, crypto.getRandomValues(new Uint8Array(bytes)));
        await db.flush();
      }
    }, size);
    await assert.rejects(filling, /StorageError: cannot store .*quota/i);
    await assert.rejects(page.evaluate(() => db.del(0)), /ReplyError: MISCONF/);
    await page.evaluate(async (bytes) => {
      db.flushall();
      await db.flush();
      for (let key = 0; key < 10; key++) db.set(`new ${key}`, crypto.getRandomValues(new Uint8Array(bytes)));
      await db.flush();
    }, size);
    await openApp(await load(page));
    assert.deepEqual(await page.evaluate(() => [db.dbsize(), db.keys("new *").length]), [10, 10]);
  });
}

test("a snapshot goes from Node to a page, is kept, and comes back", async (context) => {
  const [page, node] = [await newTab(await newProfile(context)), await open()];
  node.zadd("board", { ann: 1 });
  await openApp(page);
  await page.evaluate((rdb) => db.importRdb(rdb), await node.exportRdb());
  await openApp(await load(page));
  await node.importRdb(await page.evaluate(() => (db.zincrby("board", 1, "ann"), db.exportRdb())));
  assert.equal(node.zscore("board", "ann"), 2);
});

const FIXTURES = new URL("fixtures/", import.meta.url);

for (const name of readdirSync(FIXTURES)) {
  test(`the records of ${name} still open`, async (context) => {
    const page = await newTab(await newProfile(context));
    await page.evaluate(async (text) => {
      const { version, files, chunks, ahead = [], terms = [] } = JSON.parse(text);
      const decode = (/** @type {string} */ base64) =>
        Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
      const request = indexedDB.open("ruddle:app", version);
      request.addEventListener("upgradeneeded", () => {
        const fileStore = request.result.createObjectStore("files");
        for (const [key, file] of files) fileStore.put(file, key);
        const chunkStore = request.result.createObjectStore("chunks");
        for (const [key, base64] of chunks) chunkStore.put(decode(base64), key);
        for (const [key, record] of terms) chunkStore.put(record, key);
        for (const [key, pieces] of ahead) {
          for (const piece of pieces) piece[2] = decode(piece[2]);
          chunkStore.put(pieces, key);
        }
      });
      await new Promise((resolve) => request.addEventListener("success", resolve));
      request.result.close();
    }, readFileSync(new URL(name, FIXTURES), "utf8"));
    await openApp(page);
    const found = await page.evaluate(() => [db.hgetall("user"), db.lrange("places", 0, -1)]);
    assert.deepEqual(found, [{ name: "ann" }, ["snapshot", "log", "next chunk"]]);
  });
}
