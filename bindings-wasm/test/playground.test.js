// examples/playground, as a visitor uses it. UPDATE_DOCS=1 also writes docs/playground.png.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { open } from "ruddle";

import { ORIGIN, newProfile } from "./pages.js";
import { ROOT, until } from "./support.js";

/** @typedef {import("./pages.js").Page} Page */

async function visit(/** @type {import("./pages.js").Profile} */ profile) {
  const page = await profile.newPage();
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(`${ORIGIN}/examples/playground/`);
  await page.locator("#status", { hasText: "idb://playground" }).waitFor();
  return page;
}

/**
 * Returns the reply.
 * @param {Page} page
 * @param {string} line
 */
async function enter(page, line) {
  const replies = page.locator(".reply");
  const reply = replies.nth(await replies.count());
  await page.fill("#command", line);
  await page.press("#command", "Enter");
  await until(async () => /^(?!waiting)./s.test((await reply.textContent()) ?? ""));
  return reply.textContent();
}

/**
 * Waits until the key browser shows some text for a key.
 * @param {Page} page
 * @param {string} key
 * @param {string | RegExp} hasText
 */
async function inspect(page, key, hasText) {
  await page.locator("#keys .key").getByText(key, { exact: true }).click();
  const detail = page.locator("#detail", { has: page.getByRole("heading", { name: key, exact: true }) });
  await detail.filter({ hasText }).waitFor();
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function runSample(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  const lines = (await page.locator(".reply").count()) + (await page.locator("#steps code").count());
  for (let left = await page.locator("#steps li").count(); left > 0; left--) await page.click("#next");
  await until(async () => (await page.locator(".reply:not(:empty)").count()) === lines);
}

test("every sample runs, and its data survives a reload", async (context) => {
  const viewport = { width: 1360, height: 800 };
  const page = await visit(await newProfile(context, { viewport, deviceScaleFactor: 1.5 }));
  const outcomes = {
    "Pub/sub": /news "Hello, tabs"/,
    "Job queue": /"jobs".*"resize"/,
    "Sign-in bitmap": /BITCOUNT visits:ann9/,
    "Rate limiter": /1\)02\)33\)24\)-15\)20/,
    Leaderboard: /1\)"bob" +9802\)"chen"/,
    "Nearby cities": /2\)"Brussels".*3\)"London".*4\)"Amsterdam"/,
  };
  assert.equal(await page.locator("#samples button").count(), Object.keys(outcomes).length);
  for (const [name, outcome] of Object.entries(outcomes)) {
    await runSample(page, name);
    await until(async () => outcome.test((await page.textContent("#log")) ?? ""));
  }
  assert.deepEqual(await page.locator(".error").allTextContents(), []);
  await page.locator(".map", { hasText: "Zürich" }).waitFor();
  if (process.env.UPDATE_DOCS) {
    await page.fill("#command", "GEODIST cities London ");
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(ROOT, "docs/playground.png") });
  }

  await page.reload();
  await inspect(page, "board", /bob980/);
  await inspect(page, "worker:1", /expires in \d+m/);
  await page.press("#command", "ArrowUp");
  assert.match(await page.inputValue("#command"), /^GEO/);
});

test("each type has its form, and markup stays text", async (context) => {
  const page = await visit(await newProfile(context));
  const markup = "<img src=x onerror=alert(1)>";
  /** @type {[line: string, shown: string][]} */
  const cases = [
    ["SET string @", markup],
    ["SET @ v", "1 byte"],
    ["RPUSH list a @", `1${markup}`],
    ["HSETEX hash EX 6000 FIELDS 1 @ v", `${markup}v1h`],
    ["SADD set @", markup],
    ["ZADD zset inf @ -1 b", `${markup}Infinity`],
    ["GEOADD geo 10 50 @", "50°N"],
    ["XADD stream 1-1 f @", `1-1f${markup}`],
    ["PFADD sketch a b c", "≈ 3"],
    ["BF.ADD bloom a", "Capacity100"],
    ['SET bits "\\xff\\x01"', "9 set, of 16 bits"],
    ["SETRANGE long 5000000 x", "5,000,001 bytes, 4,096 shown"],
  ];
  for (const [line, shown] of cases) {
    await enter(page, line.replace("@", `'${markup}'`));
    await inspect(page, line.split(" ")[1]?.replace("@", markup) ?? "", shown);
  }
  assert.equal(await enter(page, "GET string"), `"${markup}"`);
  assert.match((await enter(page, "GET long")) ?? "", /and 4,995,905 more bytes$/);
  assert.equal(await page.locator("main img").count(), 0);
});

test("the console completes, hints, recalls and quotes, by keyboard", async (context) => {
  const page = await visit(await newProfile(context));
  const { keyboard } = page;
  assert.equal(await enter(page, 'SET "my key" "a\\"\\xff\\n"'), "OK");
  await inspect(page, "my key", "4 bytes");
  await page.focus("#command");
  await keyboard.type("getr");
  await keyboard.press("Tab");
  await keyboard.type('"m');
  await keyboard.press("Tab");
  assert.equal(await page.inputValue("#command"), 'GETRANGE "my key" ');
  assert.equal(await page.textContent("#hint mark"), "start");
  assert.equal(await enter(page, `${await page.inputValue("#command")}0 -1`), '"a\\"\\xff\\n"');

  await keyboard.type("config g");
  for (const key of ["ArrowDown", "Enter", "Escape"]) await keyboard.press(key);
  assert.equal(await page.inputValue("#command"), "config GET ");
  for (const key of ["ArrowUp", "ArrowUp"]) await keyboard.press(key);
  assert.match(await page.inputValue("#command"), /^SET /);
  for (const key of ["ArrowDown", "ArrowDown"]) await keyboard.press(key);
  assert.equal(await page.inputValue("#command"), "config GET ");

  assert.match((await enter(page, 'GET "open')) ?? "", /quote must be closed/);
  assert.match((await enter(page, "help getdel")) ?? "", /^GETDEL key\n/);
  await enter(page, "MULTI");
  assert.equal(await enter(page, "SET other text"), "QUEUED");
  assert.equal(await enter(page, "EXEC"), "1)OK");
  await page.locator("#keys", { hasText: "other" }).waitFor();
  for (const key of ["Tab", "Tab", "End"]) await keyboard.press(key);
  await page.locator("#value", { hasText: "text" }).waitFor();
  await enter(page, "SELECT 1");
  await page.getByText("No keys yet").waitFor();
});

test("a dump.rdb can be dropped in and downloaded, and a bad one changes nothing", async (context) => {
  const [page, db] = [await visit(await newProfile(context)), await open()];
  const drop = async (/** @type {Uint8Array<ArrayBuffer>} */ rdb) => {
    const dataTransfer = await page.evaluateHandle((bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([bytes], "dump.rdb"));
      return transfer;
    }, rdb);
    await page.dispatchEvent("main", "dragenter", { dataTransfer });
    await page.locator("#drop:visible").dispatchEvent("drop", { dataTransfer });
  };
  db.mset(Array.from({ length: 1000 }, (_, at) => /** @type {const} */ ([`key:${at}`, at])));
  await drop(await db.exportRdb());
  await page.locator("#count", { hasText: "300 listed, of 1,000" }).waitFor();
  await page.fill("#filter", ":999");
  await inspect(page, "key:999", "3 bytes");
  await drop(new TextEncoder().encode("not a snapshot"));
  await page.locator(".error", { hasText: "cannot import" }).waitFor();

  await enter(page, "SET added v");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  assert.equal(download.suggestedFilename(), "dump.rdb");
  await db.importRdb(readFileSync(await download.path()));
  assert.equal(db.dbsize(), 1001);
  await page.click("#reset");
  await page.getByText("No keys yet").waitFor();
});

test("a second tab sees keys and messages, and outlives the first", async (context) => {
  const profile = await newProfile(context);
  const [first, second] = [await visit(profile), await visit(profile)];
  await enter(second, "SUBSCRIBE news");
  await enter(first, "SET k live");
  await inspect(second, "k", "live");
  assert.equal(await enter(first, "PUBLISH news hello"), "1");
  await second.locator(".message", { hasText: 'news "hello"' }).waitFor();
  await first.close();
  await until(async () => (await enter(second, "GET k")) === '"live"');
});

test("it fits a phone", async (context) => {
  const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
  const page = await visit(await newProfile(context, phone));
  await runSample(page, "Nearby cities");
  await enter(page, `SET ${"k".repeat(200)} ${"v".repeat(200)}`);
  await inspect(page, "k".repeat(200), "200 bytes");
  const widths = await page.evaluate(() =>
    [...document.querySelectorAll("html, section")].map((box) => box.scrollWidth),
  );
  assert.ok(widths.every((width) => width <= 360), String(widths));
});
