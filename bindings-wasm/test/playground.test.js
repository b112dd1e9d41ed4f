// The playground's samples and key browser. UPDATE_DOCS=1 also writes docs/playground.png.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { open } from "ruddle";

import { newProfile } from "./pages.js";
import { ROOT, until } from "./support.js";
import { drop, enter, inspect, runSample, visit, whenShown } from "./visitor.js";

const MARKUP = "<img src=x onerror=alert(1)>";

test("every sample runs, and its data survives a reload", async (context) => {
  const viewport = { width: 1360, height: 800 };
  const page = await visit(await newProfile(context, { viewport, deviceScaleFactor: 1.5 }));
  const outcomes = {
    "Seat map": /3\) 1\) \(integer\) 240\n {3}2\) "dara"/,
    "JSON order": /"\[\\"pot\\"\]"/,
    Thermometer: /1767247200000\n {3}2\) 19.5\n.*1767258000000\n {3}2\) 21/,
    Percentiles: /1\) "17"\n2\) "48"/,
    "Pub/sub": /"message"\n2\) "news"\n3\) "Hello, tabs"/,
    "Job queue": /1\) "jobs"\n2\) "resize"/,
    "Book search": /"<b>Running<\/b> Water".*"A Garden by the River"/s,
    "Sign-in bitmap": /BITCOUNT visits:ann\(integer\) 9/,
    "Rate limiter": /1\) \(integer\) 0\n2\) \(integer\) 3\n3\) \(integer\) 2\n/,
    Leaderboard: /1\) "bob"\n2\) "980"\n3\) "chen"/,
    "Nearby cities": /2\) 1\) "Brussels".*3\) 1\) "London".*4\) 1\) "Amsterdam"/s,
    "Similar films": /1\) "Alien"\n2\) "Gravity".*1\) "WALL-E"/s,
  };
  assert.equal(await page.locator("#samples button").count(), Object.keys(outcomes).length);
  for (const [name, outcome] of Object.entries(outcomes)) {
    await runSample(page, name);
    await until(async () => outcome.test((await page.textContent("#log")) ?? ""));
  }
  assert.deepEqual(await page.locator(".error").allTextContents(), []);
  await page.locator(".plane", { hasText: "Hot Fuzz" }).waitFor();
  if (process.env.UPDATE_DOCS) {
    await page.fill("#command", "VGETATTR films Alien");
    await page.locator("#purpose").scrollIntoViewIfNeeded();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(ROOT, "docs/playground.png") });
  }

  await page.reload();
  await inspect(page, "cities", "Zürich");
  await inspect(page, "board", /bob980/);
  await inspect(page, "worker:1", /expires in \d+m/);
  await page.press("#command", "ArrowUp");
  assert.match(await page.inputValue("#command"), /^VSIM/);
});

test("only the steps that have run are ticked", async (context) => {
  const page = await visit(await newProfile(context));
  await page.locator("#steps button").nth(2).click();
  assert.match((await page.locator("#steps .done").allTextContents()).join("|"), /^Read the podium[^|]*$/);
  for (const step of [1, 2, 4]) await page.getByRole("button", { name: `Run step ${step}` }).click();
  assert.equal(await page.locator("#steps .done").count(), 4);
});

test("each type has its form, and markup stays text", async (context) => {
  const page = await visit(await newProfile(context));
  /** @type {[line: string, shown: string][]} */
  const cases = [
    ["SET string @", MARKUP],
    ["SET @ v", "1 byte"],
    ["RPUSH list a @", `1${MARKUP}`],
    ["HSETEX hash EX 6000 FIELDS 1 @ v", `${MARKUP}v1h`],
    ["SADD set @", MARKUP],
    ["ZADD zset inf @ -1 b", `${MARKUP}inf`],
    ["GEOADD geo 10 50 @", "50°N"],
    ["XADD stream 1-1 f @", `1-1f${MARKUP}`],
    ["PFADD sketch a b c", "≈ 3"],
    ["BF.ADD bloom a", "Capacity100"],
    ["CF.ADD cuckoo a", "Bucket size2"],
    ["CMS.INITBYDIM cms 7 2", "width7"],
    ["TOPK.RESERVE top 2", "0 leaders"],
    ["TOPK.INCRBY top @ 5", `${MARKUP}5`],
    ["TDIGEST.CREATE digest", "There is no number to draw."],
    ["TDIGEST.ADD digest 3 9", "930%100%"],
    ['SET bits "\\xff\\x01"', "9 set, of 16 bits"],
    ["SETRANGE long 5000000 x", "5,000,001 bytes, 4,096 shown"],
  ];
  for (const [line, shown] of cases) {
    await enter(page, line.replace("@", `'${MARKUP}'`));
    await whenShown(page, line.split(" ")[1]?.replace("@", MARKUP) ?? "", shown);
  }
  assert.equal(await enter(page, "GET string"), `"${MARKUP}"`);
  assert.match(await enter(page, "GET long"), /^"(\\x00){16383}… The console shows only the first 64 KB/);
  assert.equal(await page.locator("main img").count(), 0);
});

test("times in microseconds are a ranking, and places with such scores are a map", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, "ZADD events 1700000000000001 login 1700000360000002 logout");
  await whenShown(page, "events", "logout1700000360000002");
  await enter(page, "GEOADD shops -74.01 40.71 Manhattan");
  await whenShown(page, "shops", "°W");
});

test("a filter finds any key among many, and the list follows a sample", async (context) => {
  const [page, db] = [await visit(await newProfile(context)), await open()];
  db.mset(Array.from({ length: 70_000 }, (_, at) => /** @type {const} */ ([`key:${at}`, at])));
  db.mset({ "my cart[1]": 1, "/search?q=tea": 1, "a\\b*c": 1 });
  // Their order in the page's engine is not known, so some of these lie past any early stop.
  for (let at = 0; at < 40; at++) db.set(`needle:${at}`, at);
  await drop(page, await db.exportRdb());
  await page.locator("#count", { hasText: "300 listed, of 70,043" }).waitFor();
  const counts = { needle: 40, "cart[1]": 1, "search?q": 1, "\\b*": 1, "key:6999?": 10, absent: 0 };
  for (const [text, count] of Object.entries(counts)) {
    await page.fill("#filter", text);
    await page.locator("#count").getByText(`${count} of 70,043`, { exact: true }).waitFor();
    const first = count > 0 ? `#keys li:has-text(${JSON.stringify(text.replace(/\?$/, ""))})` : "text=No key found.";
    await page.locator(first).first().waitFor();
  }
  await runSample(page, "Leaderboard");
  await whenShown(page, "board", "bob980");
});

test("a dump.rdb can be dropped in and downloaded, and a bad one changes nothing", async (context) => {
  const [page, db] = [await visit(await newProfile(context)), await open()];
  db.mset({ a: "one", b: "three" });
  await drop(page, await db.exportRdb());
  await inspect(page, "b", "5 bytes");
  await drop(page, new TextEncoder().encode("not a snapshot"));
  await page.locator(".error", { hasText: "cannot import" }).waitFor();

  await enter(page, "SET added v");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  assert.equal(download.suggestedFilename(), "dump.rdb");
  await db.importRdb(readFileSync(await download.path()));
  assert.equal(db.dbsize(), 3);
});

test("Delete all deletes functions too", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, `SET k v\nFUNCTION LOAD "#!lua name=lib\nredis.register_function('f', function() end)"`);
  await page.getByText('"lib"', { exact: true }).waitFor();
  await page.click("#reset");
  await page.getByText("Deleted 1 key and 1 function library.").waitFor();
  await page.reload();
  await page.getByText("No keys yet").waitFor();
  assert.equal(await enter(page, "FUNCTION LIST"), "(empty array)");
});

for (const [width, height] of /** @type {const} */ ([[360, 740], [844, 390], [667, 375], [820, 1180]])) {
  test(`all of it is within reach at ${width}x${height}`, async (context) => {
    const phone = { viewport: { width, height }, isMobile: true, hasTouch: true };
    const page = await visit(await newProfile(context, phone));
    // Playwright can scroll what a finger cannot, so nothing may lie beyond a pane that clips.
    const overflows = () =>
      page.evaluate((widest) =>
        [...document.querySelectorAll("html, section")]
          .filter((box) => {
            const clips = getComputedStyle(box).overflowY === "hidden";
            return box.scrollWidth > Math.min(box.clientWidth, widest) || (clips && box.scrollHeight > box.clientHeight);
          })
          .map(({ id, tagName }) => id || tagName), width);
    await runSample(page, "Nearby cities");
    await whenShown(page, "cities", "Zürich");
    assert.deepEqual(await overflows(), []);
    assert.ok(((await page.locator("#lesson").boundingBox())?.height ?? 0) > 80);

    await page.fill("#command", `SET ${"k".repeat(200)} ${"v".repeat(200)}`);
    await page.tap("#send");
    await whenShown(page, "k".repeat(200), "200 bytes");
    assert.deepEqual(await overflows(), []);
  });
}
