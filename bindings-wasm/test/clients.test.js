// Real clients on an embedded database.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, describe, test } from "node:test";

import { Redis as Redis6 } from "ioredis";
import { Redis as Redis5 } from "ioredis5";
import { createClient } from "redis";
import { ClosedError, open } from "ruddle";

import { testQueues } from "../../tests/clients/bullmq/queues.js";
import { ROOT, newFolder, opened, run, runAlone, until } from "./support.js";

const [memory, stored] = await Promise.all([open(), open(newFolder())]);

describe("BullMQ on ioredis 6, in a folder", () => {
  testQueues(stored.ioredisOptions());
});

describe("BullMQ on ioredis 5", () => {
  const client = new Redis5({ ...memory.ioredisOptions(), maxRetriesPerRequest: null });
  testQueues(client);
  after(() => client.disconnect());
});

for (const [version, Redis] of Object.entries({ 5: Redis5, 6: Redis6 })) {
  test(`ioredis ${version} shares the data, subscribes, reconnects, and ends with it`, async () => {
    const db = await opened();
    const client = new /** @type {typeof Redis6} */ (Redis)(db.ioredisOptions());
    const large = Buffer.alloc(3_000_000, 0xff);
    db.set("k", large);
    assert.ok(large.equals((await client.getBuffer("k")) ?? Buffer.of()));

    const subscriber = client.duplicate();
    await subscriber.subscribe("news");
    db.publish("news", "hello");
    assert.deepEqual(await once(subscriber, "message"), ["news", "hello"]);
    await subscriber.quit();

    db.call("CLIENT", "KILL", "ID", await client.client("ID"));
    await once(client, "ready");
    assert.equal(await client.incr("n"), 1);
    await Promise.all([once(client, "end"), db.close()]);
  });
}

test("an ioredis client keeps the process alive only while it waits", () => {
  const source = `
    import { Redis } from "ioredis";
    const client = new Redis((await open()).ioredisOptions());
    await client.set("k", "v", "EX", 3600);
    process.stdout.write(String(await client.blpop("jobs", 0.05)));`;
  assert.equal(runAlone(source), "null");
});

test("a loop of ioredis's calls starves no timer", async () => {
  const db = await opened();
  const client = new Redis6(db.ioredisOptions());
  await client.ping();
  setTimeout(() => db.set("stop", 1), 5);
  let calls = 0;
  while (!(await client.get("stop"))) assert.ok(++calls < 1e6);
  await client.quit();
});

test("an ioredis client that is ended before it has connected leaves nothing", async () => {
  const db = await opened();
  const client = new Redis6(db.ioredisOptions());
  await once(client, "connecting");
  client.disconnect();
  await once(client, "end");
  assert.match(db.info("clients"), /connected_clients:1\r/);
});

test("node-redis connects with no port, through a folder that is private and goes", async () => {
  const db = await opened();
  const folder = dirname(db.nodeRedisOptions().socket.path);
  assert.equal(statSync(folder).mode & 0o777, 0o700);
  const client = await createClient(db.nodeRedisOptions()).connect();
  const subscriber = await client.duplicate().connect();
  const heard = new Promise((resolve) => subscriber.subscribe("news", resolve));
  await until(() => client.publish("news", "hello"));
  assert.equal(await heard, "hello");
  await Promise.all([subscriber.close(), client.close()]);
  await db.close();
  assert.equal(existsSync(folder), false);
  const source = "process.stdout.write((await open()).nodeRedisOptions().socket.path);";
  assert.equal(existsSync(dirname(runAlone(source))), false);
});

for (const place of ["a port", "a unix socket"]) {
  test(`node-redis connects through ${place}`, async () => {
    const db = await opened();
    const url = await db.listen(place === "a port" ? {} : { path: join(newFolder(), "socket") });
    assert.match(url, /^redis:\/\/default:\w{32,}@127\.0\.0\.1:\d+$|^unix:\/\/\//);
    const client = await createClient({ url, socket: { reconnectStrategy: false } }).connect();
    await client.hSet("user", { name: "ann" });
    assert.deepEqual(db.hgetall("user"), { name: "ann" });

    const popped = client.blPop("jobs", 0);
    await until(() => db.info("clients").includes("blocked_clients:1"));
    db.rpush("jobs", "a");
    assert.deepEqual(await popped, { key: "jobs", element: "a" });
    await Promise.all([once(client, "error"), db.close()]);
  });
}

/** @param {import("ruddle").Database} db */
async function dial(db) {
  const { hostname, port } = new URL(await db.listen());
  return connect(Number(port), hostname);
}

test("a client that has stopped sending gets its replies, and one that goes is dropped", async () => {
  const db = await opened(undefined, { protectedMode: false });
  db.set("k", "x".repeat(2_000_000));
  const replies = await text((await dial(db)).end("GET k\r\nGET k\r\nPING\r\n"));
  assert.ok(replies.length > 4_000_000 && replies.endsWith("+PONG\r\n"));
  assert.match(await text((await dial(db)).end("*1\r\n$x\r\n")), /^-ERR Protocol error/);

  const socket = await dial(db);
  socket.write("BLPOP jobs 0\r\n");
  await until(() => db.info("clients").includes("blocked_clients:1"));
  socket.resetAndDestroy();
  await until(() => db.info("clients").includes("connected_clients:1\r"));
});

test("a port admits nobody without the password in its URL", async () => {
  const db = await opened();
  assert.match(await text((await dial(db)).end("SET k v\r\n")), /^-NOAUTH/);
  const client = new Redis6(await db.listen());
  assert.equal(await client.exists("k"), 0);
  await client.quit();
});

test("each worker of a cluster listens for its own database", async () => {
  const file = join(newFolder(), "cluster.cjs");
  const source = `
    const cluster = require("node:cluster");
    if (cluster.isPrimary) {
      for (const worker of [cluster.fork(), cluster.fork()]) {
        worker.on("message", (url) => {
          console.log(new URL(url).port);
          worker.hasTold = true;
          const all = Object.values(cluster.workers);
          if (all.every((each) => each.hasTold)) all.forEach((each) => each.kill());
        });
      }
    } else {
      const { open } = require(${JSON.stringify(join(ROOT, "bindings-wasm"))});
      open().then(async (db) => process.send(await db.listen()));
    }`;
  writeFileSync(file, source);
  const ports = (await run(ROOT, process.execPath, file)).trim().split("\n");
  assert.equal(new Set(ports).size, 2);
});

/** @type {[wait: string, feed: string, read: string][]} */
const POPS = [
  ["BLPOP other q 0", "RPUSH q a b c", "LRANGE q 0 -1"],
  ["BRPOP q 0", "RPUSH q a b c", "LRANGE q 0 -1"],
  ["BLMPOP 0 2 other q LEFT COUNT 2", "RPUSH q a b c", "LRANGE q 0 -1"],
  ["BLMPOP 0 1 q RIGHT COUNT 2", "RPUSH q a b c", "LRANGE q 0 -1"],
  ["BZPOPMIN q 0", "ZADD q -inf a 0.1 b", "ZRANGE q 0 -1 WITHSCORES"],
  ["BZMPOP 0 1 q MAX COUNT 2", "ZADD q 0 a 0.1 b 1e300 c", "ZRANGE q 0 -1 WITHSCORES"],
];

for (const manner of /** @type {const} */ (["destroy", "end", "resetAndDestroy"])) {
  test(`what is popped for a socket after its ${manner} goes back`, async () => {
    const [db, model] = [await opened(undefined, { protectedMode: false }), await opened()];
    /** @param {typeof db} on @param {string} line */
    const call = (on, line) => on.call(.../** @type {[string]} */ (line.split(" ")));
    db.select(5);
    for (const [at, [wait, feed, read]] of POPS.entries()) {
      const socket = (await dial(db)).resume();
      socket.write(`HELLO ${2 + (at % 2)}\r\nSELECT 5\r\n${wait}\r\n`);
      await until(() => db.info("clients").includes("blocked_clients:1"));
      await new Promise((resolve) => setImmediate(resolve));
      socket[manner]();
      for (const each of [db, model]) call(each, feed);
      await until(() => db.info("clients").includes("connected_clients:1\r"));
      assert.deepEqual(call(db, read), call(model, read), wait);
      for (const each of [db, model]) each.del("q");
    }
  });
}

test("an ioredis client that disconnects gets its element, or leaves it", async () => {
  const db = await opened();
  for (const isPushedFirst of [false, true]) {
    const client = new Redis6(db.ioredisOptions());
    const popped = client.blpop("jobs", 0).then(() => 1, () => 0);
    await until(() => db.info("clients").includes("blocked_clients:1"));
    if (!isPushedFirst) client.disconnect();
    db.rpush("jobs", "a");
    client.disconnect();
    assert.equal((await popped) + db.del("jobs"), 1);
  }
});

test("a listener asks for a password, and holds a user to its rules", async () => {
  const db = await opened(undefined, { requirepass: "secret" });
  db.call("ACL", "SETUSER", "ann", "on", ">pw", "~ann:*", "+get");
  db.set("ann:k", "v");
  const requests = "GET ann:k\r\nAUTH ann pw\r\nGET ann:k\r\nGET k\r\n";
  const replies = await text((await dial(db)).end(requests));
  assert.match(replies, /^-NOAUTH .*\r\n\+OK\r\n\$1\r\nv\r\n-NOPERM /);
});

test("a socket's file is taken over only if its process has gone", async () => {
  const path = join(newFolder(), "socket");
  runAlone(`await (await open()).listen({ path: ${JSON.stringify(path)} }); process.exit();`);
  const db = await opened();
  assert.equal(await db.listen({ path }), `unix://${path}`);
  await assert.rejects(db.listen({ path }), /EADDRINUSE/);
  // @ts-expect-error There is no such option.
  await assert.rejects(db.listen({ prot: 1 }), /^TypeError: there is no option 'prot'/);
});

test("a port that is taken is refused, and SHUTDOWN closes the database", async () => {
  const db = await opened(undefined, { protectedMode: false });
  const port = Number(new URL(await db.listen()).port);
  await assert.rejects(db.listen({ port }), /EADDRINUSE/);
  await text(connect(port, "127.0.0.1").end("SHUTDOWN\r\n"));
  assert.throws(() => db.ping(), ClosedError);
  await assert.rejects(db.listen(), ClosedError);
});
