// The servers that the patterns are tested on. RUDDLE_REDIS_SERVER names Redis's program.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Redis } from "ioredis";
import { RESP_TYPES, createClient } from "redis";

import { DEADLINE_MS, freePort, newFolder, opened, start, until } from "../support.js";

/**
 * `client` is for the patterns, `raw` for looking behind them, and `url` for processes.
 * @typedef {object} Backend
 * @property {import("ruddle/patterns").PatternClient} client
 * @property {Redis} raw
 * @property {string} url
 * @property {() => unknown} stop
 */

/**
 * @param {string} url
 * @param {import("ioredis").RedisOptions} options
 */
export function connect(url, options = {}) {
  const client = new Redis(url, /** @type {{}} */ (options));
  client.on("error", () => undefined);
  after(() => client.disconnect());
  return client;
}

/** @returns {Promise<Backend>} */
async function startEmbedded() {
  const db = await opened();
  const url = await db.listen();
  return { client: db, raw: connect(url), url, stop: () => db.close() };
}

/** @returns {Promise<Backend>} */
async function startUnderNodeRedis() {
  const backend = await startEmbedded();
  const db = /** @type {import("ruddle").Database} */ (backend.client);
  const commandOptions = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } };
  const client = createClient({ ...db.nodeRedisOptions(), commandOptions });
  client.on("error", () => undefined);
  return { ...backend, client: await client.connect() };
}

export async function startRedis() {
  const program = process.env.RUDDLE_REDIS_SERVER;
  assert.ok(program);
  const port = String(await freePort());
  const flags = ["--bind", "127.0.0.1", "--save", "", "--hz", "100", "--dir", newFolder()];
  const server = start(program, ["--port", port, ...flags]);
  await until(() => server.printed.includes("Ready to accept"));
  const url = `redis://127.0.0.1:${port}`;
  const stop = () => (server.child.kill("SIGKILL"), server.closed);
  return { client: connect(url), raw: connect(url), url, stop, child: server.child };
}

/**
 * @param {string} name
 * @param {(backend: Backend, startAnother: () => Promise<Backend>) => Promise<void>} body
 */
export function testOnEach(name, body) {
  const backends = { embedded: startEmbedded, ioredis: startRedis, "node-redis": startUnderNodeRedis };
  for (const [kind, begin] of Object.entries(backends)) {
    test(`${name} (${kind})`, { timeout: DEADLINE_MS }, async () => body(await begin(), begin));
  }
}

/** @param {{ raw: Redis }} backend */
export async function blocked({ raw }) {
  return Number(/blocked_clients:(\d+)/.exec(await raw.info("clients"))?.[1]);
}

/**
 * Starts `count` calls at once.
 * @template T
 * @param {number} count
 * @param {(index: number) => Promise<T>} call
 */
export function together(count, call) {
  return Promise.all(Array.from({ length: count }, (_, index) => call(index)));
}
