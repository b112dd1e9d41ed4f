// The package under Jest and Vitest. The cases are in runners/.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { newApp, runJest, runOffline, runVitest } from "./apps.js";
import { ROOT } from "./support.js";

for (const environment of ["node", "jsdom"]) {
  test(`Jest, in its ${environment} environment`, async () => {
    await runJest(newApp({}, "runners"), `--env=${environment}`, "--testRegex=jest.spec.cjs");
  });

  test(`Vitest, in its ${environment} environment`, async () => {
    await runVitest(newApp({}, "runners"), `--environment=${environment}`, "vitest.spec");
  });
}

test("Jest's moduleNameMapper puts ruddle/ioredis on ioredis 5", async () => {
  const spec = `
    const Redis = require("ioredis");
    test("works", async () => {
      expect(await new Redis({ password: "secret" }).incr("n")).toBe(1);
      expect(Redis.database().call("CLIENT", "LIST")).toMatch("lib-ver=5.");
    });`;
  const ioredis5 = join(ROOT, "bindings-wasm/test/node_modules/ioredis5");
  const moduleNameMapper = { "^ioredis$": "ruddle/ioredis", "^ioredis/(.*)": `${ioredis5}/$1` };
  await runJest(newApp({ "a.test.js": spec, "jest.config.json": JSON.stringify({ moduleNameMapper }) }));
});

test("ruddle/ioredis has each export of ioredis, however it is loaded", async () => {
  const source = `
    import { createRequire } from "node:module";
    import * as imported from "ruddle/ioredis";
    const require = createRequire(import.meta.url);
    const [real, required] = [require("ioredis"), require("ruddle/ioredis")];
    const names = Object.keys(await import("ioredis")).filter((name) => !name.startsWith("_") && real[name]);
    console.log(names.length > 9, names.filter((name) => !imported[name] || imported[name] !== required[name]));`;
  assert.equal(await runOffline(newApp({ "a.mjs": source }), "a.mjs"), "true []\n");
});
