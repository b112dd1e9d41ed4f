// Tabs that share a database, in Chromium. The first to open it leads.

import assert from "node:assert/strict";
import { test } from "node:test";

import { NEEDS_DEVTOOLS, ORIGIN, PACKAGE, newProfile, newTab } from "./pages.js";
import { until } from "./support.js";

/** @typedef {import("./pages.js").Page} Page */

async function join(/** @type {import("./pages.js").Profile} */ profile) {
  const page = await newTab(profile);
  await page.evaluate(async () => {
    window.shared = await ruddle.openShared("idb://app");
    window.heard = [];
  });
  return page;
}

/** @returns {Promise<[leader: Page, follower: Page]>} */
async function twoTabs(/** @type {import("node:test").TestContext} */ context) {
  const profile = await newProfile(context);
  return [await join(profile), await join(profile)];
}

/** Waits for a leader to answer. */
function whenLed(/** @type {Page} */ page) {
  return until(() => page.evaluate(() => shared.ping().catch(() => false)));
}

/**
 * @param {Page} page
 * @param {number} count
 */
function whenBlocked(page, count) {
  const line = `blocked_clients:${count}\r`;
  return until(async () => (await page.evaluate(() => shared.info("clients"))).includes(line));
}

test("tabs share data, errors, transactions and waits", async (context) => {
  const [leader, follower] = await twoTabs(context);
  await leader.evaluate(() => shared.mset({ k: "v", big: 2n ** 62n }));
  const replies = await follower.evaluate(async () => {
    const keys = [];
    for await (const key of shared.scanIterator({ match: "k" })) keys.push(key);
    const [big, refusal] = (await shared.multi().incr("big").lpop("k").exec()) ?? [];
    const thrown = await shared.lpop("k").catch((error) => error);
    const areTyped = [refusal, thrown].map((error) => error instanceof ruddle.ReplyError);
    return [keys, big, areTyped, [...((await shared.bytes.get("k")) ?? [])]];
  });
  assert.deepEqual(replies, [["k"], 2n ** 62n + 1n, [true, true], [0x76]]);

  const popped = follower.evaluate(() => shared.blpop("jobs", 0));
  await whenBlocked(leader, 1);
  await leader.evaluate(() => shared.rpush("jobs", "a"));
  assert.deepEqual(await popped, ["jobs", "a"]);
  await assert.rejects(follower.evaluate(() => ruddle.open("idb://app")), /use openShared/);
});

test("a tab that goes leaves no wait and no subscription", async (context) => {
  const [leader, follower] = await twoTabs(context);
  await follower.evaluate(async () => {
    await shared.subscribe("news", () => undefined);
    void shared.blpop("jobs", 0);
  });
  await whenBlocked(leader, 1);
  await follower.close();
  await whenBlocked(leader, 0);
  assert.equal(await leader.evaluate(() => shared.publish("news", "anyone?")), 0);
});

/** @type {Record<string, (page: Page) => Promise<unknown>>} */
const ENDS = {
  "closes its tab": (page) => page.close(),
  "closes its database": (page) => page.evaluate(() => shared.close()),
  reloads: (page) => page.reload(),
};

for (const [manner, end] of Object.entries(ENDS)) {
  test(`when the leader ${manner}, another takes over`, async (context) => {
    const [leader, follower] = await twoTabs(context);
    await follower.evaluate(async () => {
      await shared.subscribe("news", (message) => heard.push(message));
      await shared.select(3);
      await shared.set("k", "v");
      await shared.watch("k");
    });
    await leader.evaluate(() => shared.publish("news", "before"));
    const popped = follower.evaluate(() => shared.blpop("jobs", 0).catch(String));
    await whenBlocked(leader, 1);
    await end(leader);
    assert.match(String(await popped), /^ClosedError: the leading tab has closed, .* has not run/);

    // The new leader cannot know whether a watched key has changed.
    assert.equal(await follower.evaluate(() => shared.multi().del("k").exec()), null);
    assert.equal(await follower.evaluate(() => shared.get("k")), "v");
    const newcomer = await join(follower.context());
    assert.equal(await newcomer.evaluate(() => shared.publish("news", "after")), 1);
    await follower.waitForFunction(() => heard.length === 2);
    assert.deepEqual(await follower.evaluate(() => heard), ["before", "after"]);
  });
}

test("across changes of leader, a call has run once if it resolves, and else not at all", async (context) => {
  const profile = await newProfile(context);
  const leaders = [await join(profile), await join(profile), await join(profile)];
  const writer = await join(profile);
  const writing = writer.evaluate(async () => {
    let next = 0;
    const write = async () => {
      while (!("isOver" in window)) {
        const number = next++;
        await shared.rpush("log", number).then(
          () => heard.push(String(number)),
          (error) => (error instanceof ruddle.ClosedError ? undefined : Promise.reject(error)),
        );
      }
    };
    await Promise.all(Array.from({ length: 8 }, write));
    return next;
  });
  for (const leader of [...leaders, undefined]) {
    const before = await writer.evaluate(() => heard.length);
    await writer.waitForFunction((least) => heard.length > least, before + 40, { polling: 10 });
    await leader?.close();
  }
  await whenLed(writer);
  await writer.evaluate(() => void Object.assign(window, { isOver: true }));
  const sent = await writing;

  const acknowledged = await writer.evaluate(() => heard.map(String));
  const log = await writer.evaluate(() => shared.lrange("log", 0, -1));
  assert.ok(acknowledged.length < sent, "some calls were in flight");
  assert.deepEqual(log, acknowledged.toSorted((one, other) => Number(one) - Number(other)));
});

test("use after close rejects, and the others go on", async (context) => {
  const [leader, follower] = await twoTabs(context);
  const last = await follower.evaluate(() => Promise.all([shared.incr("n"), shared.close()]));
  assert.equal(last[0], 1);
  await assert.rejects(follower.evaluate(() => shared.ping()), /ClosedError: the database is closed/);
  assert.equal(await leader.evaluate(() => shared.get("n")), "1");
});

test("an abort in one tab leaves the element for another", async (context) => {
  const [leader, follower] = await twoTabs(context);
  const ends = await follower.evaluate(async () => {
    const [early, late] = [new AbortController(), new AbortController()];
    const aborted = shared.blpop("jobs", 0, { signal: early.signal }).catch(String);
    early.abort("enough");
    const served = shared.blpop("jobs", 0, { signal: late.signal });
    void shared.rpush("jobs", "a", "b");
    late.abort();
    return [await aborted, await served];
  });
  assert.deepEqual(ends, ["enough", ["jobs", "a"]]);
  assert.deepEqual(await leader.evaluate(() => shared.lrange("jobs", 0, -1)), ["b"]);
});

/**
 * Stops a page as a browser does one in the background, and returns the function that wakes it.
 * @param {Page} page
 */
async function freeze(page) {
  const session = await page.context().newCDPSession(page);
  // Under automation a page counts as visible, and is not really frozen. A debugger stops it as well.
  await session.send("Debugger.enable");
  const isPaused = new Promise((resolve) => session.once("Debugger.paused", resolve));
  await page.evaluate(() => void document.dispatchEvent(new Event("freeze")));
  await session.send("Runtime.evaluate", { expression: "setTimeout(() => { debugger; })" });
  await isPaused;
  return async () => {
    await session.send("Debugger.resume");
    await page.evaluate(() => document.dispatchEvent(new Event("resume")));
  };
}

test("what a tab closes without having received goes back, and nothing else does", NEEDS_DEVTOOLS, async (context) => {
  const [leader, follower] = await twoTabs(context);
  await leader.evaluate(() => shared.rpush("jobs", "received"));
  await follower.evaluate(async () => {
    await shared.lpop("jobs");
    void shared.blpop("jobs", 0);
    void shared.blpop("jobs", 0);
  });
  await whenBlocked(leader, 2);
  // From here on it gets no reply.
  await follower.evaluate(() => {
    const read = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data")?.get;
    Object.defineProperty(MessageEvent.prototype, "data", {
      get() {
        const data = read?.call(this);
        return data.kind === "result" ? { kind: "pushes" } : data;
      },
    });
  });
  assert.equal(await leader.evaluate(() => shared.rpush("jobs", "a", "b", "c")), 3);
  assert.equal(await leader.evaluate(() => shared.llen("jobs")), 1);
  await follower.close();
  await until(() => leader.evaluate(async () => (await shared.llen("jobs")) > 1));
  assert.deepEqual(await leader.evaluate(() => shared.lrange("jobs", 0, -1)), ["a", "b", "c"]);
});

test("a frozen leader is replaced, and follows when it wakes", NEEDS_DEVTOOLS, async (context) => {
  const [leader, follower] = await twoTabs(context);
  await leader.evaluate(() => shared.incr("n"));
  await leader.evaluate(() => shared.subscribe("news", (message) => heard.push(message)));
  const popped = follower.evaluate(() => shared.blpop("jobs", 0));
  await whenBlocked(leader, 1);
  const wake = await freeze(leader);
  assert.equal(await follower.evaluate(() => shared.incr("n")), 2);
  await wake();
  assert.equal(await leader.evaluate(() => shared.incr("n")), 3);
  await leader.evaluate(() => shared.rpush("jobs", "a"));
  assert.deepEqual(await popped, ["jobs", "a"]);
  assert.equal(await follower.evaluate(() => shared.publish("news", "awake")), 1);
  await follower.close();
  await whenLed(leader);
  assert.deepEqual(await leader.evaluate(async () => [await shared.get("n"), heard]), ["3", ["awake"]]);
});

test("a leader that stops without a word is replaced, and can store nothing more", async (context) => {
  const page = await newTab(await newProfile(context));
  // It never hears that its locks are broken, so only IndexedDB can stop it.
  const source = `
    import { openShared } from "${PACKAGE}";
    const request = navigator.locks.request.bind(navigator.locks);
    navigator.locks.request = (...args) => request(...args).catch(() => new Promise(() => {}));
    const db = await openShared("idb://app");
    await db.incr("n");
    onmessage = async () => {
      const gate = new XMLHttpRequest();
      gate.open("GET", "${ORIGIN}/gate", false);
      gate.send();
      postMessage("awake");
    };
    postMessage("leading");`;
  let isStopped = false;
  let openGate = () => {};
  const gate = new Promise((resolve) => (openGate = () => resolve(undefined)));
  await page.context().route("**/gate", async (route) => {
    isStopped = true;
    await gate;
    await route.fulfill({ status: 200, contentType: "text/plain" });
  });
  await page.evaluate(async (text) => {
    const url = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
    const worker = new Worker(url, { type: "module" });
    window.heard = [];
    worker.addEventListener("message", ({ data }) => heard.push(data));
    await new Promise((resolve) => worker.addEventListener("message", resolve));
    window.shared = await ruddle.openShared("idb://app");
    worker.postMessage("stop");
  }, source);
  await until(() => isStopped);
  assert.equal(await page.evaluate(() => shared.incrby("n", 10)), 11);
  await page.evaluate(() => shared.set("after", "v"));
  openGate();
  await page.waitForFunction(() => heard.includes("awake"));
  // It has given up its term: what is left are the locks of two tabs, and the leader's three.
  await until(() => page.evaluate(async () => (await navigator.locks.query()).held?.length === 5));
  await page.reload();
  const newcomer = await join(page.context());
  assert.deepEqual(await newcomer.evaluate(() => shared.mget("n", "after")), ["11", "v"]);
});

test("a write that finds the quota full gets its reply, and the next is refused", NEEDS_DEVTOOLS, async (context) => {
  const page = await newTab(await newProfile(context));
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: ORIGIN, quotaSize: 1_000_000 });
  const outcomes = await page.evaluate(async () => {
    const full = await ruddle.openShared("idb://app");
    const noise = () => crypto.getRandomValues(new Uint8Array(60_000));
    const pushed = await full.rpush("large", Array.from({ length: 30 }, noise));
    const flushed = await full.flush().catch((error) => error.name);
    const pops = [await full.lpop("large").catch(() => null), await full.lpop("large").catch(() => null)];
    return [pushed, flushed, pops.at(-1), (await full.llen("large")) + pops.filter(Boolean).length];
  });
  assert.deepEqual(outcomes, [30, "StorageError", null, 30]);
});

test("a new leader delivers its first message to a tab that is slow to follow", async (context) => {
  const [leader, heir] = await twoTabs(context);
  const slow = await join(leader.context());
  await slow.evaluate(async () => {
    await shared.subscribe("news", (message) => heard.push(message));
    // Whatever it sends from now on is a little late.
    const { postMessage } = BroadcastChannel.prototype;
    BroadcastChannel.prototype.postMessage = function (message) {
      setTimeout(() => postMessage.call(this, message), 20);
    };
  });
  const publishing = heir.evaluate(async () => {
    await shared.blpop("jobs", 0).catch(() => undefined);
    return shared.publish("news", "first");
  });
  await whenBlocked(leader, 1);
  await leader.close();
  assert.equal(await publishing, 1);
});
