// ioredis and node-redis over one transport. test_transports.py runs this, and names the server.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Redis } from "ioredis";
import { createClient } from "redis";

const { path, port, certificates } = JSON.parse(process.env.RUDDLE_ENDPOINT);
assert.ok(path || port > 0, "RUDDLE_ENDPOINT names a socket or a port");
const address = path ? { path } : { host: "127.0.0.1", port };
const read = (name) => readFileSync(`${certificates}/${name}`);
const tls = certificates && {
  servername: "localhost",
  ca: read("ca.crt"),
  cert: read("client.crt"),
  key: read("client.key"),
};

// Larger than any socket's buffer, and than many TLS records.
const large = randomBytes(1_500_000).toString("hex");
const counts = Array.from({ length: 2000 }, (_, at) => at + 1);
const options = { timeout: 60_000 };

test("ioredis", options, async (t) => {
  const connect = () => {
    // A retry would hide a dropped connection.
    const client = new Redis({ ...address, tls, retryStrategy: () => null });
    t.after(() => client.disconnect());
    return client;
  };
  const [client, other] = [connect(), connect()];
  await client.flushall();

  await client.set("large", large);
  assert.ok((await other.get("large")) === large);
  assert.deepEqual(await Promise.all(counts.map(() => client.incr("n"))), counts);
  assert.deepEqual(await client.multi().hset("h", "f", "v").hgetall("h").exec(), [
    [null, 1],
    [null, { f: "v" }],
  ]);

  const popped = other.blpop("queue", 0);
  await client.rpush("queue", "job");
  assert.deepEqual(await popped, ["queue", "job"]);

  const heard = new Promise((resolve) => other.on("message", (_, message) => resolve(message)));
  await other.subscribe("news");
  await client.publish("news", "hello");
  assert.equal(await heard, "hello");
});

test("node-redis", options, async (t) => {
  const connect = async () => {
    const socket = { ...address, ...(tls && { tls: true, ...tls }), reconnectStrategy: false };
    const client = await createClient({ socket }).connect();
    t.after(() => client.destroy());
    return client;
  };
  const [client, other] = [await connect(), await connect()];
  await client.flushAll();

  await client.set("large", large);
  assert.ok((await other.get("large")) === large);
  assert.deepEqual(await Promise.all(counts.map(() => client.incr("n"))), counts);
  assert.deepEqual(await client.multi().hSet("h", "f", "v").hGet("h", "f").exec(), [1, "v"]);

  const popped = other.blPop("queue", 0);
  await client.rPush("queue", "job");
  assert.deepEqual(await popped, { key: "queue", element: "job" });

  let hear;
  const heard = new Promise((resolve) => (hear = resolve));
  await other.subscribe("news", hear);
  await client.publish("news", "hello");
  assert.equal(await heard, "hello");
});
