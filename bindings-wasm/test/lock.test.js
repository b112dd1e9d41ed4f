// One writer for a folder, however its holder ends, and whatever the system shows of it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";

import { open } from "ruddle";

import { ROOT, newFolder, opened, program, runAlone, start, until } from "./support.js";

const LINUX = { skip: process.platform !== "linux" };
const WITHOUT_FLOCK = `process.env.PATH = ${JSON.stringify(newFolder())};`;
const WITHOUT_PROC = `
  import fs from "node:fs";
  for (const name of ["readFileSync", "readdirSync", "readlinkSync"]) {
    const real = fs[name];
    fs[name] = (path, ...rest) => {
      if (!/^\\/proc\\/\\d/.test(path)) return real(path, ...rest);
      throw Object.assign(new Error("hidden"), { code: "EACCES" });
    };
  }`;

/**
 * @param {string} folder
 * @param {string} prelude
 */
async function hold(folder, prelude) {
  const source = `${prelude} await open(${JSON.stringify(folder)}); console.log("held"); process.stdin.resume();`;
  const holder = start(process.execPath, program(source));
  await until(() => holder.printed);
  assert.equal(holder.printed, "held\n");
  return holder;
}

/**
 * @param {string} folder
 * @param {string} prelude
 */
function attempt(folder, prelude) {
  return runAlone(`${prelude} console.log(await open(${JSON.stringify(folder)}).then(() => "opened", String));`);
}

test("the lock ends with the worker that had it", LINUX, async () => {
  const folder = newFolder();
  const source = `
    const { parentPort } = require("node:worker_threads");
    require(${JSON.stringify(join(ROOT, "bindings-wasm"))}).open(${JSON.stringify(folder)}).then((db) => {
      parentPort.on("message", () => undefined).postMessage(db.incr("n"));
    });`;
  for (const [at, env] of [process.env, { PATH: newFolder() }].entries()) {
    const worker = new Worker(source, { eval: true, env });
    assert.deepEqual(await once(worker, "message"), [at + 1]);
    await assert.rejects(open(folder), /using it \(this process\)/);
    await worker.terminate();
  }
  assert.equal(attempt(folder, ""), "opened\n");
  assert.deepEqual(readdirSync(folder).filter((name) => name.includes("lock")), []);
});

const HANDICAPS = {
  "no /proc": [WITHOUT_PROC, WITHOUT_PROC],
  "no /proc for the second": ["", WITHOUT_PROC],
  "no flock and no /proc": [WITHOUT_FLOCK + WITHOUT_PROC, WITHOUT_FLOCK + WITHOUT_PROC],
  "no flock for the first and no /proc for the second": [WITHOUT_FLOCK, WITHOUT_PROC],
};

for (const [name, [first = "", second = ""]] of Object.entries(HANDICAPS)) {
  test(`with ${name}, there is one writer, until it is killed`, LINUX, async () => {
    // Too long for the address of a socket.
    const folder = join(newFolder(), "d".repeat(100));
    const holder = await hold(folder, first);
    assert.match(attempt(folder, second), /another writer is using it \(another process\)/);
    holder.child.kill("SIGKILL");
    await holder.closed;
    assert.equal(attempt(folder, second), "opened\n");
  });
}

test("a claim of which nothing can be seen keeps the folder, and is named", LINUX, async () => {
  const folder = join(newFolder(), "data");
  mkdirSync(folder);
  const claim = join(folder, "dump.rdb.lock.1.x.x.k1");
  writeFileSync(claim, "");
  assert.ok(attempt(folder, WITHOUT_FLOCK).includes(`if it has ended, remove "${claim}"`));
  renameSync(claim, join(folder, "gone"));
  assert.equal((await opened(folder)).dbsize(), 0);
});
