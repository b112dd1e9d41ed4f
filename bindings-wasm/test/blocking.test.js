import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { ClosedError, open } from "ruddle";

/** Runs a program that has a `db`, and returns what it printed once it has ended by itself. */
function runAlone(/** @type {string} */ program) {
  const source = `import { open } from "ruddle"; const db = await open(); ${program}`;
  return execFileSync(process.execPath, ["--input-type=module", "--eval", source], {
    cwd: new URL(".", import.meta.url),
    encoding: "utf8",
    timeout: 60_000,
  });
}

test("blocked commands are served in order while other calls go on", async () => {
  const db = await open();
  const popped = [db.call("BLPOP", "jobs", 0), db.call("BLPOP", "jobs", 0)];
  assert.ok(popped[0] instanceof Promise);
  assert.equal(db.call("RPUSH", "jobs", "a", "b", "c"), 3);
  assert.deepEqual(await Promise.all(popped), [
    ["jobs", "a"],
    ["jobs", "b"],
  ]);
  assert.deepEqual(db.call("BLPOP", "jobs", 0), ["jobs", "c"]);
  assert.match(String(db.call("INFO", "clients")), /connected_clients:1\r/);
});

test("a command waits in the selected database, which stays selected", async () => {
  const db = await open();
  db.call("SELECT", 3);
  const popped = db.call("BLPOP", "jobs", 5);
  db.call("RPUSH", "jobs", "a");
  assert.deepEqual(await popped, ["jobs", "a"]);
});

test("an earlier deadline overtakes a later one, and close rejects what still waits", async () => {
  const db = await open();
  const late = db.call("BLPOP", "jobs", 1e7);
  assert.equal(await db.call("BLPOP", "jobs", 0.02), null);
  await Promise.all([assert.rejects(Promise.resolve(late), ClosedError), db.close()]);
});

test("an error after the wait rejects", async () => {
  const db = await open();
  db.call("SET", "text", "v");
  const moved = db.call("BLMOVE", "jobs", "text", "LEFT", "LEFT", 0);
  db.call("RPUSH", "jobs", "a");
  await assert.rejects(Promise.resolve(moved), /^ReplyError: WRONGTYPE/);
});

test("CLIENT KILL rejects a blocked command", async () => {
  const db = await open();
  const popped = db.call("BLPOP", "jobs", 0);
  assert.equal(db.call("CLIENT", "KILL", "TYPE", "normal"), 1);
  await assert.rejects(Promise.resolve(popped), ClosedError);
});

test("a blocked command keeps the process alive, and a key's deadline does not", () => {
  const program = `
    db.call("SET", "k", "v", "EX", 3600);
    process.stdout.write(String(await db.call("BLPOP", "jobs", 0.05)));`;
  assert.equal(runAlone(program), "null");
});
