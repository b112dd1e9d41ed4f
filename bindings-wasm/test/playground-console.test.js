// The playground's console, and what it says when the engine or its storage is in trouble.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";

import { ORIGIN, newProfile } from "./pages.js";
import { until } from "./support.js";
import { enter, inspect, send, visit, whenShown } from "./visitor.js";

/** @typedef {import("./pages.js").Page} Page */

/**
 * @param {Page} page
 * @param {string} text
 */
async function paste(page, text) {
  await page.context().grantPermissions(["clipboard-write"]);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.press("#command", "ControlOrMeta+V");
}

test("lines are split, and replies printed, as by redis-cli", async (context) => {
  const page = await visit(await newProfile(context));
  const transcript = {
    "ZADD z inf a": "(integer) 1",
    "ZSCORE z a": '"inf"',
    "INCR z": "(error) WRONGTYPE Operation against a key holding the wrong kind of value",
    'EVAL "return {{1}, {}, {2, {3}}}" 0':
      "1) 1) (integer) 1\n2) (empty array)\n3) 1) (integer) 2\n   2) 1) (integer) 3",
    'HSET h 2 b 1 a "\\xff" x "\\xfe" y': "(integer) 4",
    "HGETALL h": '1) "2"\n2) "b"\n3) "1"\n4) "a"\n5) "\\xff"\n6) "x"\n7) "\\xfe"\n8) "y"',
    'SET q a"b c"': "OK",
    "GET q": '"ab c"',
    "SET zh 你好　世界": "OK",
    "GETRANGE zh 0 5": '"\\xe4\\xbd\\xa0\\xe5\\xa5\\xbd"',
    RESET: "RESET",
    "zscore z a": '"inf"',
    "UNSUBSCRIBE nothing": '1) "unsubscribe"\n2) "nothing"\n3) (integer) 0',
  };
  for (const [line, reply] of Object.entries(transcript)) assert.equal(await enter(page, line), reply);
  assert.equal(await page.getAttribute("[data-gloss]", "data-gloss"), "你好");
  await inspect(page, "zh", "你好　世界");
  await send(page, "3 INCR n");
  await page.locator(".again", { hasText: "(integer) 3" }).waitFor();
  await enter(page, "HELLO 3");
  assert.equal(await enter(page, "ZSCORE z a"), "(double) inf");
});

test("the console completes, hints and recalls, by keyboard", async (context) => {
  const page = await visit(await newProfile(context));
  const { keyboard } = page;
  assert.equal(await enter(page, `SET "my'key" "a\\"\\xff\\n"`), "OK");
  await whenShown(page, "my'key", "4 bytes");
  await keyboard.type("getr");
  await keyboard.press("Tab");
  await keyboard.type('"m');
  await keyboard.press("Tab");
  assert.equal(await page.inputValue("#command"), `GETRANGE "my'key" `);
  assert.equal(await page.textContent("#hint mark"), "start");
  assert.equal(await enter(page, `${await page.inputValue("#command")}0 -1`), '"a\\"\\xff\\n"');

  await keyboard.type("config g");
  for (const key of ["ArrowDown", "Enter", "Escape"]) await keyboard.press(key);
  assert.equal(await page.inputValue("#command"), "config GET ");
  for (const key of ["ArrowUp", "ArrowUp"]) await keyboard.press(key);
  assert.match(await page.inputValue("#command"), /^SET /);
  for (const key of ["ArrowDown", "ArrowDown"]) await keyboard.press(key);
  assert.equal(await page.inputValue("#command"), "config GET ");

  assert.match(await enter(page, "help getdel"), /^ {2}GETDEL key\n/);
  await enter(page, "MULTI");
  assert.equal(await enter(page, "SET other text"), "QUEUED");
  assert.equal(await page.textContent("#sign"), "(TX)›");
  assert.equal(await enter(page, "EXEC"), "1) OK");
  await page.locator("#keys", { hasText: "other" }).waitFor();
  for (const key of ["Tab", "Tab", "Tab", "Home"]) await keyboard.press(key);
  await whenShown(page, "my'key", "4 bytes");
  await enter(page, "SELECT 1");
  await page.getByText("No keys yet").waitFor();
});

test("a paste runs nothing, and Enter then runs each line that is outside quotes", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, "SET greeting hello");
  await page.keyboard.type("SET doc '");
  await paste(page, "first\ndel greeting\nlast");
  assert.match(await enter(page, await page.inputValue("#command")), /opens on line 1 is never closed/);
  await until(async () => (await page.inputValue("#command")) !== "");
  await page.keyboard.type("'\n");
  await whenShown(page, "doc", "first del greeting last");

  await paste(page, `EVAL "local n = 6\r\n-- a comment\r\nreturn n * 7" 0\r\n\r\nGET greeting\r\n`);
  assert.equal(await page.locator(".command", { hasText: "EVAL" }).count(), 0);
  await page.keyboard.press("Enter");
  await page.locator("#log", { hasText: /\(integer\) 42GET greeting"hello"$/ }).waitFor();
});

test("the lines of a long paste run in order, past one that blocks", async (context) => {
  const page = await visit(await newProfile(context));
  const pushes = Array.from({ length: 250 }, (_, at) => `RPUSH list ${at}`);
  await paste(page, ["BLPOP jobs 0", ...pushes, "MULTI", "LINDEX list -1", "EXEC", "LPUSH jobs a"].join("\n"));
  await page.keyboard.press("Enter");
  await page.locator(".entry", { hasText: /^BLPOP jobs 01\) "jobs"/ }).waitFor();
  const replies = await page.locator(".reply").allTextContents();
  assert.deepEqual(replies.slice(0, 253), [...pushes.map((_, at) => `(integer) ${at + 1}`), "OK", "QUEUED", '1) "249"']);
});

test("a blocked command ends by its button, Ctrl+C or CLEAR, and takes nothing after", async (context) => {
  const page = await visit(await newProfile(context));
  const ways = [
    () => page.getByRole("button", { name: "Stop BLPOP jobs 0" }).click(),
    () => page.press("#command", "Control+c"),
    () => send(page, "CLEAR"),
  ];
  for (const stop of ways) {
    await send(page, "BLPOP jobs 0");
    await page.locator("#tasks .waiting").waitFor();
    await stop();
    await page.locator("#tasks .waiting").waitFor({ state: "detached" });
    await enter(page, "RPUSH jobs a");
    assert.equal(await enter(page, "LPOP jobs"), '"a"');
  }
});

test("a long script is shown as running, and can be stopped", async (context) => {
  const page = await visit(await newProfile(context));
  for (const line of ["SELECT 2", "SET k old", "SUBSCRIBE news", "CONFIG SET busy-reply-threshold 0"]) {
    await enter(page, line);
  }
  await send(page, `EVAL "redis.call('SET', 'k', 'new') while true do end" 0\nSET k later`);
  await page.locator("#tasks .running", { hasText: /running [2-9]s/ }).getByRole("button").click();
  await page.getByText("The engine has started again").waitFor();
  await page.getByText("Stopped, with 1 line not run.").waitFor();
  assert.equal(await enter(page, "GET k"), '"old"');
  assert.equal(await enter(page, "PUBLISH news again"), "(integer) 1");
});

test("a flood of messages leaves the last of them, and MONITOR is shown", async (context) => {
  const page = await visit(await newProfile(context));
  assert.equal(await enter(page, "PSUBSCRIBE n*"), '1) "psubscribe"\n2) "n*"\n3) (integer) 1');
  await enter(page, `EVAL "for i = 1, 3000 do redis.call('PUBLISH', 'news', i) end" 0`);
  await page.locator(".message", { hasText: '4) "3000"' }).waitFor();
  assert.ok((await page.locator(".entry").count()) <= 500);
  await page.getByRole("button", { name: "Stop PSUBSCRIBE n*" }).click();
  assert.equal(await enter(page, "PUBLISH news unheard"), "(integer) 0");

  assert.equal(await enter(page, "MONITOR"), "OK");
  await enter(page, "SET watched v");
  await page.locator(".message", { hasText: '"SET" "watched" "v"' }).waitFor();
});

test("tabs share keys, messages and history, and the second outlives the first", async (context) => {
  const profile = await newProfile(context);
  const [first, second] = [await visit(profile), await visit(profile)];
  await enter(first, "ZADD k inf live");
  await inspect(second, "k", "live");
  await enter(second, "SUBSCRIBE news");
  assert.equal(await enter(first, "PUBLISH news hello"), "(integer) 1");
  await second.locator(".message", { hasText: '3) "hello"' }).waitFor();
  for (const line of ["PUBLISH news hello", "SUBSCRIBE news", "ZADD k inf live"]) {
    await first.press("#command", "ArrowUp");
    assert.equal(await first.inputValue("#command"), line);
  }
  await first.close();
  let reply = "";
  await until(async () => (reply = await enter(second, "ZSCORE k live")).includes("inf"));
  assert.equal(reply, '"inf"');
});

test("a tab says that it waits for a frozen one, and then takes over", async (context) => {
  const profile = await newProfile(context);
  const [frozen, other] = [await visit(profile), await visit(profile)];
  await enter(frozen, "INCR n");
  // Under automation no page is really frozen. A request that is not answered stops its worker as well.
  /** @type {Promise<import("playwright-core").Route>} */
  const held = new Promise((resolve) => void profile.route("**/frozen", resolve));
  const woken = frozen.workers()[0]?.evaluate(() => {
    const request = new XMLHttpRequest();
    request.open("GET", "/frozen", false);
    request.send();
  });
  await held;
  await other.locator("#notice", { hasText: "Waiting for the engine" }).waitFor();
  assert.equal(await enter(other, "INCR n"), "(integer) 2");
  await other.locator("#notice").waitFor({ state: "hidden" });
  await (await held).fulfill();
  await woken;
  assert.equal(await enter(frozen, "INCR n"), "(integer) 3");
});

test("a page tells its worker of being frozen, so that no tab has to wait", async (context) => {
  const page = await visit(await newProfile(context));
  const isDeclared = () =>
    page.evaluate(async () => (await navigator.locks.query()).held?.some(({ name }) => name?.includes(":frozen:")));
  await page.evaluate(() => document.dispatchEvent(new Event("freeze")));
  await until(isDeclared);
  await page.evaluate(() => document.dispatchEvent(new Event("resume")));
  await until(async () => !(await isDeclared()));
});

test("it says when the log is off, and turns it on again", async (context) => {
  const page = await visit(await newProfile(context));
  await page.getByText("Saved in this browser").waitFor();
  await enter(page, "CONFIG SET appendonly no");
  await enter(page, "SET k v");
  await page.getByText("Not being saved", { exact: true }).waitFor();
  await page.getByRole("button", { name: "Turn it on" }).click();
  await page.getByText("Saved in this browser").waitFor();
  await page.reload();
  await whenShown(page, "k", "1 byte");
});

test("a subscription that is killed is no longer shown", async (context) => {
  const page = await visit(await newProfile(context));
  await enter(page, "SUBSCRIBE news");
  await page.locator(".listening").waitFor();
  assert.equal(await enter(page, "CLIENT KILL TYPE pubsub"), "(integer) 1");
  await page.locator(".listening").waitFor({ state: "detached" });
});

test("it says when the quota is full, and Delete all makes room", async (context) => {
  const profile = await newProfile(context);
  const session = await profile.newCDPSession(await profile.newPage());
  await session.send("Storage.overrideQuotaForOrigin", { origin: ORIGIN, quotaSize: 300_000 });
  const [leader, page] = [await visit(profile), await visit(profile)];
  await enter(page, "SET small v");
  await enter(page, `SET large ${randomBytes(400_000).toString("base64")}`);
  await page.locator("#notice", { hasText: "The browser will store no more" }).waitFor();
  assert.match(await enter(page, "SET more v"), /^\(error\) MISCONF/);
  assert.equal(await enter(page, "GET small"), '"v"');

  await page.click("#reset");
  await page.getByText("Saved in this browser").waitFor();
  assert.equal(await enter(page, "SET more v"), "OK");
  await whenShown(leader, "more", "1 byte");
  await leader.close();
  await page.reload();
  await whenShown(page, "more", "1 byte");
  assert.equal(await enter(page, "DBSIZE"), "(integer) 1");
});

test("it works where the history is damaged and cannot be stored", async (context) => {
  const profile = await newProfile(context);
  await profile.addInitScript(() => {
    if (location.protocol !== "http:") return;
    localStorage.setItem("ruddle-playground-history", "{");
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  const page = await visit(profile);
  assert.equal(await enter(page, "PING"), "PONG");
  await page.press("#command", "ArrowUp");
  assert.equal(await page.inputValue("#command"), "PING");
});
