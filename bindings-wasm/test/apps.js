// Programs outside the checkout, with the package in their node_modules as an install leaves it.

import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { ROOT, newFolder, run } from "./support.js";

const HERE = join(ROOT, "bindings-wasm/test");
export const BIN = join(HERE, "node_modules/.bin");
const LIBRARIES = ["bullmq", "ioredis", "jest-environment-jsdom", "jsdom", "redis", "vitest"];

// A copy, since test runners transform a package that is only linked.
const home = newFolder();
for (const name of ["package.json", "dist"]) {
  cpSync(join(HERE, "..", name), join(home, "node_modules/ruddle", name), { recursive: true });
}
for (const name of LIBRARIES) {
  symlinkSync(join(HERE, "node_modules", name), join(home, "node_modules", name));
}

let count = 0;

/**
 * Makes a project's folder.
 * @param {Record<string, string>} files Their texts, by name.
 * @param {string} [template] A folder of the tests to start from.
 */
export function newApp(files, template) {
  const app = join(home, `app${count++}`);
  mkdirSync(app);
  if (template) cpSync(join(HERE, template), app, { recursive: true });
  for (const [name, text] of Object.entries({ "package.json": "{}", ...files })) {
    writeFileSync(join(app, name), text);
  }
  return app;
}

/**
 * Runs Node on a machine with no network, as far as the program can tell.
 * @param {string} app
 * @param {string[]} args
 */
export function runOffline(app, ...args) {
  const guard = `NODE_OPTIONS=--require=${JSON.stringify(join(HERE, "offline.cjs"))}`;
  return run(app, "env", guard, process.execPath, ...args);
}

/** @type {(app: string, ...args: string[]) => Promise<string>} */
export const runJest = (app, ...args) =>
  runOffline(app, join(BIN, "jest"), "--runInBand", "--no-watchman", "--testTimeout=60000", ...args);

/** @type {(app: string, ...args: string[]) => Promise<string>} */
export const runVitest = (app, ...args) =>
  runOffline(app, join(BIN, "vitest"), "run", "--testTimeout=60000", ...args);
