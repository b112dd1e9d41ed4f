import assert from "node:assert/strict";
import { test } from "node:test";

import { ORIGIN, newProfile, newTab } from "../pages.js";

test("tabs that share a database take turns at a lock, and drain one queue", async (context) => {
  const profile = await newProfile(context);
  const tabs = [await newTab(profile), await newTab(profile)];
  for (const tab of tabs) {
    await tab.evaluate(async () => void (window.shared = await ruddle.openShared("idb://app")));
  }

  async function work(/** @type {string} */ url) {
    /** @type {typeof import("ruddle/patterns")} */
    const { DelayQueue, Lock } = await import(url);
    const queue = new DelayQueue(shared, "q");
    const claimed = [];
    for (let turn = 0; turn < 5; turn++) {
      await new Lock(shared, "a").run(async () => {
        const number = Number(await shared.get("n")) + 1;
        await queue.put(number, { delayMs: 10 });
        await shared.set("n", number);
      });
      claimed.push(Number((await queue.claim())?.payload));
    }
    return claimed;
  }
  const url = `${ORIGIN}/bindings-wasm/dist/patterns-browser.js`;
  const shares = await Promise.all(tabs.map((tab) => tab.evaluate(work, url)));
  assert.deepEqual(new Set(shares.flat()), new Set([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]));
});

test("in a page, a run that is called straight from another enters its hold", async (context) => {
  const page = await newTab(await newProfile(context));
  const isSameHold = await page.evaluate(async (url) => {
    /** @type {typeof import("ruddle/patterns")} */
    const { Lock } = await import(url);
    const lock = new Lock(await ruddle.open(), "a", { timeoutMs: 0 });
    return lock.run((outer) => lock.run((inner) => inner.token === outer.token));
  }, `${ORIGIN}/bindings-wasm/dist/patterns-browser.js`);
  assert.equal(isSameHold, true);
});
