import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { open } from "ruddle";

export const DEADLINE_MS = 120_000;
const HERE = new URL(".", import.meta.url);
export const ROOT = fileURLToPath(new URL("../..", HERE));

const scratch = mkdtempSync(join(tmpdir(), "ruddle-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function newFolder() {
  return mkdtempSync(join(scratch, "t"));
}

/**
 * A database that is closed after the test.
 * @type {typeof open}
 */
export async function opened(path, options) {
  const db = await open(path, options);
  after(() => db.close({ force: true }));
  return db;
}

/** @param {() => unknown} condition */
export async function until(condition) {
  for (const end = Date.now() + DEADLINE_MS; !(await condition()); await setTimeout(5)) {
    assert.ok(Date.now() < end, `never: ${condition}`);
  }
}

/** Node's arguments for a program that has `open`. */
export function program(/** @type {string} */ source) {
  return ["--input-type=module", "--eval", `import { open } from "ruddle"; ${source}`];
}

/** Returns what a program printed, once it has ended by itself. */
export function runAlone(/** @type {string} */ source) {
  return execFileSync(process.execPath, program(source), {
    cwd: HERE,
    encoding: "utf8",
    timeout: DEADLINE_MS,
  });
}

/**
 * Runs a program to its end, and returns what it printed.
 * @param {string} cwd
 * @param {string} command
 * @param {string[]} args
 */
export async function run(cwd, command, ...args) {
  const running = promisify(execFile)(command, args, { cwd, timeout: DEADLINE_MS });
  return (await running.catch((error) => assert.fail(`${error.message}${error.stdout}`))).stdout;
}

/**
 * Starts a process that is killed after the test, and gathers what it prints.
 * @param {string} command
 * @param {string[]} args
 */
export function start(command, args) {
  const child = spawn(command, args, { cwd: HERE });
  const running = { child, printed: "", closed: once(child, "close") };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => (running.printed += text));
  }
  after(() => child.kill("SIGKILL"));
  return running;
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}
