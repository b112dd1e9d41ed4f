// Tabs that share a database, in Chromium. The first to open it leads.

import assert from "node:assert/strict";
import { test } from "node:test";

import { newProfile, newTab } from "./pages.js";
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
    assert.match(String(await popped), /^ClosedError: the leading tab has closed/);

    // The new leader cannot know whether a watched key has changed.
    assert.equal(await follower.evaluate(() => shared.multi().del("k").exec()), null);
    assert.equal(await follower.evaluate(() => shared.get("k")), "v");
    const newcomer = await join(follower.context());
    assert.equal(await newcomer.evaluate(() => shared.publish("news", "after")), 1);
    await follower.waitForFunction(() => heard.length === 2);
    assert.deepEqual(await follower.evaluate(() => heard), ["before", "after"]);
  });
}

test("across changes of leader, no call runs twice and no acknowledged one is lost", async (context) => {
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
  assert.deepEqual(log, [...new Set(log)].toSorted((one, other) => Number(one) - Number(other)));
  assert.deepEqual(acknowledged.filter((number) => !log.includes(number)), []);
});

test("use after close rejects, and the others go on", async (context) => {
  const [leader, follower] = await twoTabs(context);
  const last = await follower.evaluate(() => Promise.all([shared.incr("n"), shared.close()]));
  assert.equal(last[0], 1);
  await assert.rejects(follower.evaluate(() => shared.ping()), /ClosedError: the database is closed/);
  assert.equal(await leader.evaluate(() => shared.get("n")), "1");
});
