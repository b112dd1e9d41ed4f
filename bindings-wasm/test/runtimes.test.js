// The package in Bun, Deno and Cloudflare's workerd. The programs are in runtimes/.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { build } from "esbuild";

import { BIN, newApp } from "./apps.js";
import { run } from "./support.js";

const QUIET = ["DO_NOT_TRACK=1", "DENO_NO_UPDATE_CHECK=1"];

test("Bun", async () => {
  const command = [join(BIN, "bun"), "--no-install", "program.mjs"];
  assert.equal(await run(newApp({}, "runtimes"), "env", ...QUIET, ...command), "done\n");
});

test("Deno", async () => {
  const command = [join(BIN, "deno"), "run", "--allow-all", "--cached-only", "program.mjs"];
  assert.equal(await run(newApp({}, "runtimes"), "env", ...QUIET, ...command), "done\n");
});

test("workerd", async () => {
  const app = newApp({}, "runtimes");
  mkdirSync(join(app, "built"));
  // As Wrangler does: these conditions, and each .wasm file as a module of its own.
  /** @type {import("esbuild").Plugin} */
  const modules = {
    name: "modules",
    setup: (plugin) =>
      plugin.onResolve({ filter: /\.wasm$/ }, ({ resolveDir, path }) => {
        const name = resolveDir.endsWith("lite") ? "lite.wasm" : "full.wasm";
        copyFileSync(resolve(resolveDir, path), join(app, "built", name));
        return { path: `./${name}`, external: true };
      }),
  };
  await build({
    entryPoints: [join(app, "worker.mjs")],
    outfile: join(app, "built/worker.js"),
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["node:assert"],
    plugins: [modules],
  });
  assert.match(await run(app, join(BIN, "workerd"), "test", "workerd.capnp"), /done/);
});
