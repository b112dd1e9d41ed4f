// Chromium, or Firefox if RUDDLE_FIREFOX names one, and a server of static files for it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after } from "node:test";

import { chromium, firefox } from "playwright-core";

import { DEADLINE_MS, ROOT } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContext} Profile */

/** @type {Record<string, string>} A .wasm file has none, as on many servers. */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** Serves a folder, with no special headers. `/blank` is an empty page. */
export async function serve(/** @type {string} */ folder) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    if (path === "/blank") return response.writeHead(200, { "content-type": "text/html" }).end();
    const body = await readFile(join(folder, path)).catch(() => undefined);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    return response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  server.on("connection", (socket) => socket.unref());
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

const { RUDDLE_CHROMIUM, RUDDLE_FIREFOX } = process.env;
assert.ok(RUDDLE_CHROMIUM ?? RUDDLE_FIREFOX, "RUDDLE_CHROMIUM or RUDDLE_FIREFOX names a browser");

/** The options of a test that sets a quota, clears storage or freezes a tab. */
export const NEEDS_DEVTOOLS = { skip: Boolean(RUDDLE_FIREFOX) && "it needs Chromium's DevTools" };

// Neither browser can look up a name.
const browser = await (RUDDLE_FIREFOX
  ? firefox.launch({
      // An ordinary Firefox, through WebDriver BiDi.
      channel: "moz-firefox",
      executablePath: RUDDLE_FIREFOX,
      firefoxUserPrefs: { "network.dns.disabled": true },
      timeout: DEADLINE_MS,
    })
  : chromium.launch({
      executablePath: RUDDLE_CHROMIUM,
      args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
      timeout: DEADLINE_MS,
    }));
after(() => browser.close());

/** The repository. */
export const ORIGIN = await serve(ROOT);
export const PACKAGE = `${ORIGIN}/bindings-wasm/dist/browser.js`;

/**
 * A browser with empty storage. An uncaught error in any of its pages fails the test.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function newProfile(test, options) {
  const profile = await browser.newContext(options);
  profile.setDefaultTimeout(DEADLINE_MS);
  /** @type {Error[]} */
  const errors = [];
  profile.on("weberror", (report) => errors.push(report.error()));
  test.after(async () => {
    await profile.close();
    assert.deepEqual(errors, []);
  });
  return profile;
}

/** Loads an empty page anew, with the package as `ruddle`. */
export async function load(/** @type {Page} */ page) {
  await page.goto(`${ORIGIN}/blank`);
  await page.evaluate(async (url) => void (window.ruddle = await import(url)), PACKAGE);
  return page;
}

export async function newTab(/** @type {Profile} */ profile) {
  return load(await profile.newPage());
}
