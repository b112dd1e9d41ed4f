// Real clients on an embedded database.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, describe, test } from "node:test";

import { Redis as Redis6 } from "ioredis";
import { Redis as Redis5 } from "ioredis5";
import { createClient } from "redis";
import { ClosedError, open } from "ruddle";

import { testQueues } from "../../tests/clients/bullmq/queues.js";
import { newFolder, opened, runAlone, until } from "./support.js";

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

for (const place of ["a port", "a unix socket"]) {
  test(`node-redis connects through ${place}`, async () => {
    const db = await opened();
    const url = await db.listen(place === "a port" ? {} : { path: join(newFolder(), "socket") });
    assert.match(url, /^redis:\/\/127\.0\.0\.1:\d+$|^unix:\/\/\//);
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
  const db = await opened();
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
  const db = await opened();
  const port = Number(new URL(await db.listen()).port);
  await assert.rejects(db.listen({ port }), /EADDRINUSE/);
  await text(connect(port, "127.0.0.1").end("SHUTDOWN\r\n"));
  assert.throws(() => db.ping(), ClosedError);
  await assert.rejects(db.listen(), ClosedError);
});
