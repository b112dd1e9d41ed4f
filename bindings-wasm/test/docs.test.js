// Runs the manual's snippets. In them, `expression; // => value` is an assertion.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { newApp, runJest, runOffline, runVitest } from "./apps.js";
import { PACKAGE, newProfile, newTab } from "./pages.js";
import { ROOT, run } from "./support.js";

const OPENING = 'import { open } from "ruddle"; const db = await open();';

function runInNode(/** @type {string} */ source) {
  const check = 'import { deepStrictEqual as check } from "node:assert";';
  const app = newApp({ "snippet.mjs": check + source });
  return source.includes("listen(") ? run(app, process.execPath, "snippet.mjs") : runOffline(app, "snippet.mjs");
}

/**
 * @param {import("node:test").TestContext} context
 * @param {string} source
 */
async function runInPage(context, source) {
  const page = await newTab(await newProfile(context));
  const check = "export const pairs = []; const check = (...pair) => pairs.push(pair);";
  const pairs = await page.evaluate(async (text) => {
    return (await import(URL.createObjectURL(new Blob([text], { type: "text/javascript" })))).pairs;
  }, check + source.replace('"ruddle"', `"${PACKAGE}"`));
  for (const [actual, expected] of pairs) assert.deepEqual(actual, expected);
}

const PAGES = ["javascript", "json", "playground", "search", "vectors"].map((name) => `docs/${name}.md`);

for (const page of ["README.md", ...PAGES, "bindings-wasm/README.md"]) {
  const snippets = [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
  assert.notEqual(snippets.length, 0);
  for (const [index, [, snippet = ""]] of snippets.entries()) {
    test(`snippet ${index + 1} of ${page}`, async (context) => {
      if (snippet.includes("jest.")) return void (await runJest(newApp({ "a.test.js": snippet })));
      if (snippet.includes('"vitest"')) return void (await runVitest(newApp({ "a.test.mjs": snippet })));
      const checked = snippet.replace(/^(.*); \/\/ => (.*)$/gm, "check($1, $2);");
      assert.notEqual(checked, snippet);
      const source = snippet.startsWith("import") ? checked : OPENING + checked;
      await (snippet.includes("idb://") ? runInPage(context, source) : runInNode(source));
    });
  }
}
