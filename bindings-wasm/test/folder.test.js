import assert from "node:assert/strict";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  linkSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Redis } from "ioredis";
import { open } from "ruddle";

import { freePort, newFolder, opened, program, runAlone, start, until } from "./support.js";

const LOCKED = /another writer is using it/;

async function startServer(/** @type {string} */ folder) {
  const binary = process.env.RUDDLE_SERVER;
  assert.ok(binary, "RUDDLE_SERVER names a ruddle-server");
  const port = await freePort();
  const flags = ["--port", String(port), "--bind", "127.0.0.1", "--appendonly", "yes"];
  const server = start(binary, [...flags, "--dir", folder]);
  await until(() => /ready/i.test(server.printed) || server.child.exitCode !== null);
  return Object.assign(server, { port });
}

function claims(/** @type {string} */ folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.includes(".lock."));
}

function lastLog(/** @type {string} */ folder) {
  const logs = join(folder, "appendonlydir");
  return join(logs, readdirSync(logs).find((name) => name.endsWith(".incr.aof")) ?? "");
}

for (const options of [{}, { appendfsync: "always" }, { appendonly: false }]) {
  test(`calls are synchronous, and data is kept, with ${JSON.stringify(options)}`, async () => {
    const folder = join(newFolder(), "made", "here");
    const db = await opened(folder, options);
    db.set("gone", "v");
    assert.equal(db.flushall(), "OK");
    for (let count = 1; count <= 20; count++) {
      if (count === 5) db.call("BGREWRITEAOF");
      if (count === 15) assert.equal(db.call("SAVE"), "OK");
      assert.equal(db.incr("n"), count);
    }
    const popped = db.blpop("jobs", 0);
    db.rpush("jobs", "a", "b");
    assert.deepEqual(await popped, ["jobs", "a"]);
    await db.flush();
    await db.close();
    assert.deepEqual(claims(folder), []);

    const again = await opened(folder, options);
    assert.deepEqual(again.mget("n", "gone"), ["20", null]);
    assert.deepEqual(again.lrange("jobs", 0, -1), ["b"]);
  });
}

test("~ is the home folder, unless one of that name has the data", async () => {
  const [home, here] = [newFolder(), newFolder()];
  const source = `
    process.env.HOME = ${JSON.stringify(home)};
    process.chdir(${JSON.stringify(here)});
    process.removeAllListeners("warning").on("warning", ({ message }) => console.log(message));
    const old = await open("./~/old");
    old.set("k", "v");
    await old.close();
    await open("~/cache");
    console.log((await open("~/old")).get("k"));`;
  assert.match(runAlone(source), /^(?=.*^v$)(?=.*Move it to)/ms);
  assert.deepEqual([readdirSync(home), readdirSync(join(here, "~"))], [["cache"], ["old"]]);
});

test("an idle database lets the process end, which saves it and frees the folder", async () => {
  const folder = newFolder();
  const opening = `const db = await open(${JSON.stringify(folder)}, { appendonly: false });`;
  runAlone(`${opening} db.set("k", "v", { ex: 3600 });`);
  assert.deepEqual(readdirSync(folder), ["dump.rdb"]);
  assert.equal((await opened(folder)).get("k"), "v");
});

test("a killed process loses no write that returned, and leaves no lock", async () => {
  const folder = newFolder();
  const source = `
    const db = await open(${JSON.stringify(folder)}, { autoAofRewriteMinSize: 1000 });
    for (let count = 0; count < 500; count++) db.incr("n");
    process.kill(process.pid, "SIGKILL");`;
  await start(process.execPath, program(source)).closed;
  assert.equal(claims(folder).length, 2);
  assert.equal((await opened(folder)).get("n"), "500");
});

test("on a full disk a write that has run gets its reply, and later ones do not run", async () => {
  const folder = newFolder();
  const source = `
    process.on("SIGXFSZ", () => {});
    const db = await open(${JSON.stringify(folder)});
    db.set("small", "v");
    console.log(db.rpush("big", "x".repeat(1e6)));
    try { db.lpop("big"); } catch (error) { console.log(error.message, db.llen("big")); }
    await db.flush().catch((error) => console.log(error.name, db.get("small")));
    await db.close().catch((error) => console.log("close:", error.name));`;
  const limited = ["-c", 'ulimit -f 100 && exec "$@"', "sh", process.execPath, ...program(source)];
  const writer = start("sh", limited);
  await writer.closed;
  assert.match(writer.printed, /^1$/m);
  assert.match(writer.printed, /^MISCONF .*EFBIG.* 1$/m);
  assert.match(writer.printed, /^close: StorageError$/m);
  assert.match(writer.printed, /^StorageError v$/m);
  assert.deepEqual((await opened(folder)).keys("*"), ["small"]);
});

test("under appendfsync always, a write returns only once it is stored", () => {
  const source = `
    import fs from "node:fs";
    const db = await open(${JSON.stringify(newFolder())}, { appendfsync: "always" });
    const { writeSync } = fs;
    fs.writeSync = (...args) => (globalThis.failures-- > 0 ? full() : writeSync(...args));
    globalThis.failures = 3;
    const reply = db.incr("n");
    console.log(reply, globalThis.failures < 0);
    function full() {
      throw Object.assign(new Error("no space"), { code: "ENOSPC" });
    }`;
  assert.equal(runAlone(source), "1 true\n");
});

test("advance leaves a folder on real time", async () => {
  const folder = newFolder();
  const db = await open(folder);
  db.set("day", 1, { ex: 86_400 });
  db.advance(86_400);
  db.set("otp", 1, { ex: 600 });
  await db.close();
  const again = await opened(folder);
  assert.deepEqual([again.keys("*"), again.ttl("otp") <= 600], [["otp"], true]);
});

for (const options of [{}, { appendonly: false }]) {
  test(`a folder that is deleted is stored again, with ${JSON.stringify(options)}`, async () => {
    const folder = join(newFolder(), "data");
    const db = await opened(folder, options);
    db.set("before", "v");
    await db.flush();
    rmSync(folder, { recursive: true });
    db.set("after", "v");
    await db.flush();
    assert.match(runAlone(`await open(${JSON.stringify(folder)}).catch(console.log)`), LOCKED);
    rmSync(folder, { recursive: true });
    await db.close();
    assert.deepEqual((await opened(folder, options)).mget("before", "after"), ["v", "v"]);
  });
}

test("what it makes is private, and a file keeps the mode that it was given", {
  skip: process.platform === "win32",
}, async () => {
  const folder = join(newFolder(), "data");
  const db = await opened(folder);
  db.set("k", "v");
  db.call("SAVE");
  const mode = (/** @type {string} */ name) => statSync(join(folder, name)).mode & 0o777;
  const names = [".", ...readdirSync(folder, { recursive: true, encoding: "utf8" })];
  assert.deepEqual(names.filter((name) => mode(name) & 0o077), ["dump.rdb.pulse"]);
  chmodSync(join(folder, "dump.rdb"), 0o640);
  db.call("SAVE");
  assert.equal(mode("dump.rdb"), 0o640);
});

test("a backup that is copied into a folder wins over the log there", async () => {
  const [folder, backup] = [newFolder(), newFolder()];
  for (const [path, value] of /** @type {const} */ ([[backup, "backup"], [folder, "log"]])) {
    const db = await open(path, { appendonly: path === folder });
    db.set("k", value);
    await db.close();
  }
  await setTimeout(20);
  cpSync(join(backup, "dump.rdb"), join(folder, "dump.rdb"));
  assert.equal((await opened(folder)).get("k"), "backup");
  assert.ok(readdirSync(folder).some((name) => name.includes("aside")));
});

test("a torn tail is dropped with a warning, and damage is refused", async () => {
  const folder = newFolder();
  const db = await open(folder);
  db.set("k", "value");
  await db.close();
  appendFileSync(lastLog(folder), "*3\r\n$3\r\nSET");
  const warned = new Promise((resolve) => process.once("warning", resolve));
  await (await open(folder)).close();
  assert.match(String(await warned), /torn tail/);

  writeFileSync(lastLog(folder), readFileSync(lastLog(folder), "latin1").replace("value", "valuX"));
  await assert.rejects(open(folder), /^StorageError: cannot open .*incr\.aof' at offset/);
  assert.deepEqual(claims(folder), []);
});

test("an import is kept, and an export waits for a rewrite", async () => {
  const [folder, source] = [newFolder(), await open()];
  source.set("new", "v");
  const db = await opened(folder);
  db.set("old", "v");
  db.call("BGREWRITEAOF");
  const before = await db.exportRdb();
  await db.importRdb(await source.exportRdb());
  await db.close();
  assert.deepEqual((await opened(folder)).keys("*"), ["new"]);
  await source.importRdb(before);
  assert.deepEqual(source.keys("*"), ["old"]);
});

test("Node and the server exclude each other, and read each other's data", async () => {
  const folder = newFolder();
  const db = await opened(folder);
  db.rpush("hosts", "node");
  const refused = await startServer(folder);
  await refused.closed;
  assert.match(refused.printed, LOCKED);
  assert.ok(refused.printed.includes(`process ${process.pid}`));
  await db.close();

  const server = await startServer(folder);
  const client = new Redis({ host: "127.0.0.1", port: server.port, retryStrategy: () => null });
  assert.equal(await client.rpush("hosts", "server"), 2);
  await client.quit();
  await assert.rejects(open(folder), new RegExp(`using it \\(process ${server.child.pid}\\)`));
  server.child.kill("SIGKILL");
  await server.closed;
  assert.deepEqual((await opened(folder)).lrange("hosts", 0, -1), ["node", "server"]);
});

test("a claim from another container lasts as long as its flock", {
  skip: process.platform !== "linux",
}, async () => {
  // To a folder that has a link to a claim, that claim is from another place.
  const mirror = (/** @type {string} */ folder) => {
    const other = newFolder();
    const name = claims(folder).find((claim) => claim.startsWith("dump.rdb")) ?? "";
    linkSync(join(folder, name), join(other, name));
    return other;
  };
  const [ours, theirs] = [newFolder(), newFolder()];
  await opened(ours);
  const refused = await startServer(mirror(ours));
  await refused.closed;
  assert.match(refused.printed, /another process/);

  const server = await startServer(theirs);
  const seen = mirror(theirs);
  await assert.rejects(open(seen), /another process/);
  server.child.kill("SIGKILL");
  await server.closed;
  assert.equal((await opened(seen)).dbsize(), 0);
});
