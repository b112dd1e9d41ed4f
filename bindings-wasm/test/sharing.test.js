// A folder that several handles, threads and Node processes have open. tests/sharing has the other languages.

import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { Worker } from "node:worker_threads";

import { Redis } from "ioredis";
import { createClient } from "redis";
import { ClosedError, open, openShared, openSync } from "ruddle";
import * as lite from "ruddle/lite";

import { newFolder, opened, program, runAlone, start, until } from "./support.js";

/** @type {typeof openShared} */
async function shared(path, options) {
  const db = await openShared(path, options);
  after(() => db.close({ force: true }));
  return db;
}

/** Another process holds the folder, and runs each line of JavaScript that it is told. */
async function holder(/** @type {string} */ folder, options = {}) {
  const running = start(
    process.execPath,
    program(`
      const db = await open(${JSON.stringify(folder)}, ${JSON.stringify(options)});
      process.stdin.on("data", (line) => eval(String(line)));
      console.log("open");`),
  );
  await until(() => running.printed);
  assert.equal(running.printed, "open\n");
  return { ...running, tell: (/** @type {string} */ line) => running.child.stdin.write(line) };
}

/** The same tests for a handle in the holder's process and for one in another. */
function inBothRoles(
  /** @type {string} */ name,
  /** @type {(db: import("ruddle").SharedDatabase, folder: string) => Promise<void>} */ check,
) {
  for (const role of ["holder", "guest"]) {
    test(`${name}, as the ${role}`, async () => {
      const folder = newFolder();
      const other = role === "guest" ? await holder(folder) : undefined;
      const db = await shared(folder);
      await check(db, folder);
      await db.close();
      other?.child.kill("SIGKILL");
    });
  }
}

function untilBlocked(/** @type {import("ruddle").SharedDatabase} */ db, /** @type {number} */ count) {
  return until(async () => String(await db.call("INFO", "clients")).includes(`blocked_clients:${count}\r`));
}

test("a second open gives another handle, and the last close frees the folder", async () => {
  const folder = newFolder();
  const [first, second] = await Promise.all([opened(folder), opened(join(folder, "."))]);
  const third = openSync(folder);
  first.set("k", "v");
  second.call("SELECT", 1);
  assert.deepEqual([second.get("k"), third.get("k")], [null, "v"]);

  const ended = assert.rejects(first.blpop("jobs", 0), ClosedError);
  const kept = third.blpop("jobs", 0);
  await Promise.all([first.close(), first.close(), second.close(), ended]);
  for (const use of [() => first.get("k"), () => first.incr("n"), () => first.advance(1)]) {
    assert.throws(use, ClosedError);
  }
  third.rpush("jobs", "job");
  assert.deepEqual(await kept, ["jobs", "job"]);

  const [, again] = await Promise.all([third.close(), opened(folder)]);
  assert.equal(again.get("k"), "v");
  await again.close();
  assert.deepEqual(readdirSync(folder), ["appendonlydir"]);
});

test("so does the package when it is loaded again", async () => {
  const [folder, require] = [newFolder(), createRequire(import.meta.url)];
  const db = await opened(folder);
  delete require.cache[require.resolve("ruddle")];
  const reloaded = require("ruddle");
  assert.notEqual(reloaded.open, open);
  for (const other of [await reloaded.open(folder), await reloaded.openShared(folder)]) {
    assert.equal(await other.incr("n"), Number(db.get("n")));
    await other.close();
  }
  assert.equal(db.get("n"), "2");
});

test("require still follows links after each use of the sockets", () => {
  const [project, folder] = [newFolder(), JSON.stringify(newFolder())];
  mkdirSync(join(project, "real"));
  for (const name of ["first", "opened", "closed"]) {
    writeFileSync(join(project, "real", `${name}.js`), "");
    symlinkSync(join(project, "real"), join(project, name));
  }
  const printed = runAlone(`
    const { resolve } = (await import("node:module")).createRequire(${JSON.stringify(`${project}/`)});
    resolve("./first/first.js");
    const db = await open(${folder});
    console.log(resolve("./opened/opened.js"));
    await db.close();
    console.log(resolve("./closed/closed.js"));`);
  assert.match(printed, /real.opened\.js\n.*real.closed\.js\n$/);
});

test("a folder that has been removed is opened afresh", async () => {
  const folder = join(newFolder(), "data");
  const old = await open(folder, { appendonly: false });
  old.set("k", "v");
  rmSync(folder, { recursive: true });
  assert.equal((await opened(folder)).get("k"), null);
  await old.close({ force: true });
});

test("a setting that conflicts is refused by name", async () => {
  const [here, there] = [newFolder(), newFolder()];
  await opened(here, { maxmemory: 0, maxmemoryPolicy: "allkeys-lru" });
  await holder(there, { maxmemory: 0, maxmemoryPolicy: "allkeys-lru" });
  for (const reopen of [opened.bind(null, here), shared.bind(null, here), shared.bind(null, there)]) {
    const refusal = { name: "RangeError", message: /maxmemory-policy.*allkeys-lru/ };
    await assert.rejects(reopen({ maxmemoryPolicy: "noeviction" }), refusal);
    await reopen({ maxmemory: 0, maxmemoryPolicy: "allkeys-lru" });
    await reopen();
  }
});

test("options that make no sense are refused", async () => {
  const folder = newFolder();
  // @ts-expect-error
  await assert.rejects(openShared(folder, { readOnly: "yes" }), /readOnly must be a boolean/);
  await assert.rejects(openShared(folder, { readOnly: true, exclusive: true }), RangeError);
  await assert.rejects(openShared(folder, { username: "ann" }), /needs a password/);
  await assert.rejects(openShared(folder, { dbfilename: "../x.rdb" }), /dbfilename/);
  await assert.rejects(openShared(":memory:"), /needs a folder/);
  await assert.rejects(open(undefined, { readOnly: true }), /needs a path/);
  await assert.rejects(openShared(join(folder, "missing"), { readOnly: true }), /missing/);
  assert.deepEqual(readdirSync(folder), []);
});

inBothRoles("calls keep their order, and blocked ones hold up none", async (db) => {
  const counts = await Promise.all(Array.from({ length: 200 }, () => db.incr("n")));
  assert.deepEqual(counts, Array.from(counts.keys(), (index) => index + 1));
  await assert.rejects(db.lpush("n", "x"), { name: "ReplyError", message: /WRONGTYPE/ });

  const value = Uint8Array.of(0xff);
  const setting = [db.set("a", 1), db.set("raw", value)];
  value[0] = 0;
  await Promise.all(setting);
  assert.deepEqual(await db.bytes.get("raw"), Uint8Array.of(0xff));

  const pops = [db.blpop("jobs", 0), db.blpop("jobs", 0)];
  const own = await db.watch("n");
  pops.push(db.blpop("jobs", 0));
  assert.deepEqual(await own.multi().incr("n").exec(), [201]);
  await db.call("SELECT", 1);
  assert.equal(await db.get("n"), null);
  await db.call("SELECT", 0);
  await db.rpush("jobs", "a", "b", "c");
  assert.deepEqual((await Promise.all(pops)).map((popped) => popped?.[1]), ["a", "b", "c"]);
});

inBothRoles("tasks that watch one key lose no update", async (db) => {
  const add = async () => {
    for (;;) {
      const own = await db.watch("n");
      const next = Number(await own.get("n")) + 1;
      if (await own.multi().set("n", next).exec()) return;
    }
  };
  await Promise.all(Array.from({ length: 8 }, add));
  assert.equal(await db.get("n"), "8");
});

inBothRoles("a call that is aborted or closed has taken nothing", async (db, folder) => {
  const [stop, other] = [new AbortController(), await shared(folder)];
  const aborted = assert.rejects(db.blpop("jobs", 0, { signal: stop.signal }), { name: "AbortError" });
  const closed = assert.rejects(other.blpop("jobs", 0), ClosedError);
  await untilBlocked(db, 2);
  stop.abort();
  const last = other.incr("n");
  await Promise.all([aborted, other.close(), closed]);
  await assert.rejects(other.get("n"), ClosedError);
  assert.deepEqual([await last, await db.rpush("jobs", "job"), await db.llen("jobs")], [1, 1, 1]);
});

inBothRoles("a connection that is killed says so once", async (db, folder) => {
  await db.call("SELECT", 1);
  await db.set("k", "v");
  await (await shared(folder)).call("CLIENT", "KILL", "ID", String(await db.call("CLIENT", "ID")));
  await assert.rejects(db.get("k"), ClosedError);
  assert.equal(await db.get("k"), null);
});

inBothRoles("a subscription that is killed, or closed, has ended", async (db) => {
  const killed = await db.subscribe("news", () => {});
  assert.equal(await db.call("CLIENT", "KILL", "TYPE", "pubsub"), 1);
  assert.ok((await killed.ended) instanceof ClosedError);
  const kept = await db.subscribe("news", () => {});
  await db.close();
  assert.ok((await kept.ended) instanceof ClosedError);
});

inBothRoles("snapshots go out and come in", async (db) => {
  await db.set("kept", "v", { ex: 600 });
  await db.call("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() return 7 end)");
  await db.call("SELECT", 3);
  await db.rpush("list", "a");
  const rdb = await db.exportRdb();
  await db.set("later", 1);
  await db.call("FUNCTION", "FLUSH");
  await assert.rejects(db.importRdb(rdb.subarray(0, -12)), { name: "StorageError" });
  assert.equal(await db.get("later"), "1");
  await db.importRdb(rdb);
  await db.flush();
  assert.deepEqual([await db.keys("*"), await db.call("FCALL", "f", 0)], [["list"], 7]);
  await db.call("SELECT", 0);
  assert.ok((await db.ttl("kept")) > 0);
});

for (const [manner, line] of Object.entries({
  closes: "db.close()",
  exits: "process.exit()",
  "runs out of work": "process.stdin.destroy()",
})) {
  test(`nobody sees an error when the holder ${manner}`, async () => {
    const folder = newFolder();
    const { tell } = await holder(folder, { maxmemoryPolicy: "allkeys-lfu" });
    const db = await shared(folder);
    // More than a socket takes at once.
    const digest = await db.call("SCRIPT", "LOAD", `return 7 --${"x".repeat(1_000_000)}`);
    await db.call("SELECT", 2);
    /** @type {string[]} */
    const heard = [];
    await db.subscribe("news", (message) => heard.push(message));
    const [own, job] = [await db.watch("k"), db.blpop("jobs", 0)];
    await untilBlocked(db, 1);

    tell(line);
    let count = 0;
    await until(async () => {
      const counts = await Promise.all(Array.from({ length: 20 }, () => db.incr("n")));
      for (const each of counts) assert.equal(each, ++count);
      return String(await db.call("INFO", "server")).includes(`process_id:${process.pid}\r`);
    });
    await Promise.all([db.rpush("jobs", "job"), db.publish("news", "hello")]);
    assert.deepEqual(await job, ["jobs", "job"]);
    await until(() => heard.length);
    assert.deepEqual(heard, ["hello"]);
    assert.equal(await own.multi().set("k", 1).exec(), null);
    assert.equal(await db.call("EVALSHA", String(digest), 0), 7);
    assert.deepEqual(await db.configGet("maxmemory-policy"), { "maxmemory-policy": "allkeys-lfu" });
  });
}

test("a write that never reached a killed holder is in no doubt", async () => {
  const folder = newFolder();
  const { child } = await holder(folder);
  const db = await shared(folder);
  await db.incr("n");
  child.kill("SIGKILL");
  // This process has no turn in which to hear of it, while another takes over and leaves again.
  runAlone(`await (await (await import("ruddle")).openShared(${JSON.stringify(folder)})).incr("n")`);
  assert.equal(await db.incr("n"), 3);
});

test("a program ends once it awaits nothing, whoever else waits", async () => {
  const folder = newFolder();
  const db = await shared(folder);
  const source = `const db = await (await import("ruddle")).openShared(${JSON.stringify(folder)});
    console.log(await db.blpop("jobs", 0));`;
  const guest = start(process.execPath, program(source));
  await untilBlocked(db, 1);
  await db.rpush("jobs", "job");
  assert.deepEqual([await guest.closed, guest.printed], [[0, null], "[ 'jobs', 'job' ]\n"]);
});

test("a worker thread attaches, and its open says so", async () => {
  const folder = newFolder();
  const db = await opened(folder);
  const source = `const { open, openShared } = require("ruddle");
    const { parentPort, workerData } = require("node:worker_threads");
    open(workerData).catch(async ({ message }) => {
      await (await openShared(workerData)).set("k", "v");
      parentPort.postMessage(message);
    });`.replace('"ruddle"', JSON.stringify(createRequire(import.meta.url).resolve("ruddle")));
  const [message] = await once(new Worker(source, { eval: true, workerData: folder }), "message");
  assert.match(message, /this process.*openShared/);
  assert.equal(db.get("k"), "v");
});

test("stock clients follow a handover, also in a folder with a long path", async () => {
  process.env.HOME = newFolder();
  for (const folder of [newFolder(), join(newFolder(), "d".repeat(150))]) {
    const { tell, closed } = await holder(folder);
    const db = await shared(folder);
    const url = await db.listen();
    const ioredis = new Redis(db.ioredisOptions()).on("error", () => undefined);
    const nodeRedis = await createClient(db.nodeRedisOptions()).on("error", () => undefined).connect();
    assert.deepEqual([await ioredis.incr("n"), await nodeRedis.incr("n")], [1, 2]);
    tell("process.exit()");
    await closed;
    await until(() => nodeRedis.ping().catch(() => false));
    assert.deepEqual([await ioredis.incr("n"), await nodeRedis.incr("n"), await db.listen()], [3, 4, url]);
    ioredis.disconnect();
    nodeRedis.destroy();
  }
});

test("a subscriber that stops reading is dropped, and does not fill the holder", async () => {
  const folder = newFolder();
  const db = await opened(folder, { clientOutputBufferLimit: "pubsub 1mb 0 0" });
  const socket = connect(join(folder, "dump.rdb.sock"));
  socket.write("SUBSCRIBE news\r\n");
  await once(socket, "readable");
  await until(() => db.publish("news", "x".repeat(100_000)) === 0);
  socket.destroy();
});

test("the socket is open to those who may write the data", async () => {
  const folder = newFolder();
  const modeOfDoor = async () => {
    const db = await open(folder);
    const { mode } = statSync(join(folder, "dump.rdb.sock"));
    await db.close();
    return mode & 0o777;
  };
  assert.equal(await modeOfDoor(), 0o600);
  const manifest = join(folder, "appendonlydir/appendonly.aof.manifest");
  chmodSync(manifest, 0o644);
  assert.equal(await modeOfDoor(), 0o600);
  chmodSync(manifest, 0o660);
  assert.equal(await modeOfDoor(), 0o660);
});

test("a read-only opener has a copy until a holder comes", async () => {
  const folder = newFolder();
  const first = await open(folder);
  first.set("k", "old");
  first.call("SAVE");
  await first.close();
  const [copy, follower] = [await opened(folder, { readOnly: true }), await shared(folder, { readOnly: true })];
  assert.throws(() => copy.del("k"), /READONLY/);
  assert.throws(() => copy.call("SAVE"), /READONLY/);
  await assert.rejects(copy.importRdb(await copy.exportRdb()), /READONLY/);
  await Promise.all([copy.flush(), follower.flush()]);
  assert.equal(await follower.get("k"), "old");
  assert.deepEqual(readdirSync(folder), ["appendonlydir", "dump.rdb"]);

  const backups = join(newFolder(), "backups");
  mkdirSync(backups);
  cpSync(join(folder, "dump.rdb"), join(backups, "monday.rdb"));
  assert.equal((await opened(join(backups, "monday.rdb"), { readOnly: true })).get("k"), "old");

  (await opened(folder)).set("k", "new");
  await until(async () => (await follower.get("k")) === "new");
  await assert.rejects(follower.del("k"), /READONLY/);
  assert.equal(copy.get("k"), "old");
});

test("ruddle/lite keeps its folder to itself", async () => {
  const folder = newFolder();
  const [db, other] = [await lite.open(folder), await lite.open(folder)];
  db.set("k", "v");
  assert.equal(other.get("k"), "v");
  await assert.rejects(openShared(folder), /does not share/);
  await assert.rejects(lite.openShared(folder), /not in ruddle\/lite/);
  await Promise.all([db.close(), other.close()]);
});
