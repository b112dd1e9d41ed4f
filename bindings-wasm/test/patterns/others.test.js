// The scripts' own rules are tested from Python, in tests/patterns.

/* oxlint-disable no-async-endpoint-handlers -- It takes a cache's `get` for a route of Express. */

import assert from "node:assert/strict";
import { mock, test } from "node:test";

import { BloomFilter, Cache, DelayQueue, Lock, RateLimiter, Redlock } from "ruddle/patterns";

import { opened, until } from "../support.js";
import { blocked, connect, testOnEach, together } from "./backends.js";

const DAY_MS = 86_400_000;
const never = () => assert.fail("it was loaded");

testOnEach("callers get the limit between them", async ({ client, raw }) => {
  for (const algorithm of /** @type {const} */ (["fixed_window", "sliding_window", "funnel"])) {
    const limiter = new RateLimiter(client, "api", { limit: 5, periodMs: DAY_MS, algorithm });
    const first = await limiter.hit(7, { cost: 2 });
    assert.deepEqual(first, { allowed: true, remaining: 3, retryAfterMs: 0 });
    await raw.script("FLUSH");
    const decisions = await together(20, () => limiter.hit("7"));
    assert.equal(decisions.filter(({ allowed }) => allowed).length, 3);
    assert.ok((await limiter.peek(7)).retryAfterMs > DAY_MS / 6);
    await limiter.reset(7);
    assert.equal((await limiter.peek(7)).remaining, 5);
  }
});

testOnEach("each job goes to one of the workers that wait", async (backend) => {
  const clients = [backend.client, connect(backend.url)];
  const queues = clients.map((client) => new DelayQueue(client, "q"));
  const claims = Promise.all(queues.map((queue) => together(15, () => queue.claim())));
  await until(async () => (await blocked(backend)) === 2);
  const queue = new DelayQueue(backend.client, "q");
  const ids = await together(30, (index) => queue.put({ index }, { delayMs: index }));
  for (const job of (await claims).flat()) {
    assert.ok(job && (await queue.extend(job)) && (await queue.ack(job)));
    assert.deepEqual(job.payload, { index: ids.indexOf(job.id) });
  }
  assert.deepEqual(await queue.counts(), { waiting: 0, claimed: 0, dead: 0 });
});

testOnEach("a job is cancelled, returns, dies and is revived", async ({ client }) => {
  const queue = new DelayQueue(client, "q", { ackTimeoutMs: 20, maxAttempts: 2 });
  await queue.put("later", { at: new Date(Date.now() + DAY_MS), id: 1 });
  assert.equal(await queue.claim({ timeoutMs: 10 }), null);
  assert.ok(await queue.cancel(1));
  const id = await queue.put("é");
  const [late, last] = [await queue.claim(), await queue.claim()];
  assert.ok(late && last && !(await queue.ack(late)) && (await queue.retry(last)));
  assert.deepEqual(await queue.deadLetters(), [{ id, payload: "é", attempts: 2, receipt: "" }]);
  await assert.rejects(queue.claim({ signal: AbortSignal.timeout(10) }), { name: "TimeoutError" });
  assert.ok(await queue.revive(id));
  assert.equal((await queue.claim())?.attempts, 1);
});

testOnEach("a payload that cannot be read is named, and listed as stored", async ({ client }) => {
  const codec = { stringify: String, parse: String };
  await new DelayQueue(client, "q", { codec }).put("not JSON", { id: "odd" });
  const queue = new DelayQueue(client, "q", { ackTimeoutMs: 1, maxAttempts: 1 });
  await assert.rejects(queue.claim(), /cannot read the job 'odd'/);
  await until(async () => (await queue.deadLetters())[0]?.payload === "not JSON");
});

testOnEach("one caller loads, and keeps its lease, and one takes over if it fails", async (backend) => {
  // The timer that renews the lease rings at once.
  const later = globalThis.setTimeout;
  /** @type {(ring: () => void, ms: number) => unknown} */
  const hurried = (ring, ms) => later(ring, ms === DAY_MS / 3 ? 10 : ms);
  const timers = mock.method(globalThis, "setTimeout", hurried);
  let [loads, mayEnd] = [0, false];
  async function load() {
    if (++loads > 1) return { loads };
    await until(() => mayEnd);
    assert.equal(loads, 1);
    throw new SyntaxError();
  }
  const options = { ttlMs: DAY_MS, leaseMs: DAY_MS };
  const first = new Cache(backend.client, "c", options).get("k", load);
  await until(() => loads);
  const [key = ""] = await backend.raw.keys("*");
  const other = new Cache(backend.raw, "c", options);
  const others = together(20, () => other.get("k", load));
  const impatient = other.get("k", load, { signal: AbortSignal.timeout(10) });
  await assert.rejects(impatient, { name: "TimeoutError" });
  assert.equal(await backend.raw.pexpire(key, DAY_MS / 2), 1);
  await until(async () => (await backend.raw.pttl(key)) > DAY_MS / 2);
  timers.mock.restore();
  mayEnd = true;
  await assert.rejects(first, SyntaxError);
  for (const value of await others) assert.deepEqual(value, { loads: 2 });
});

testOnEach("a cache remembers misses, and drops a load that is overtaken", async (backend) => {
  const bloom = new BloomFilter(backend.client, "b", { capacity: 100, errorRate: 1e-9 });
  const cache = new Cache(backend.client, "c", { ttlMs: DAY_MS, jitter: 0.5, bloom });
  assert.equal(await cache.get("unknown", never), null);
  await bloom.add("gone");
  assert.equal(await cache.get("gone", () => undefined), null);
  assert.equal(await cache.get("gone", never), null);

  await together(50, (key) => cache.set(key, false));
  assert.equal(await cache.get(0, never), false);
  const ttls = await together(50, (key) => backend.raw.pttl(`ruddle:{cache:c:${key}}`));
  assert.ok(Math.min(...ttls) < DAY_MS * 0.75 && Math.max(...ttls) > DAY_MS * 0.75);

  await cache.delete(0);
  assert.equal(await cache.get(0, (key) => cache.delete(key).then(() => "stale")), "stale");
  assert.equal(await cache.get(0, () => "new"), "new");
});

testOnEach("a Bloom filter takes text, bytes and batches, of one shape", async ({ client }) => {
  const bloom = new BloomFilter(client, "b", { capacity: 1000, errorRate: 1e-6 });
  const items = Array.from({ length: 300 }, (_, index) => index);
  assert.ok((await bloom.addMany(new Set([...items, "é"]))).every(Boolean));
  const bytes = new TextEncoder().encode("é");
  assert.deepEqual(await bloom.containsMany(["299", 300, bytes]), [true, false, true]);
  const other = new BloomFilter(client, "b", { capacity: 10 });
  await assert.rejects(other.add(1), /another capacity/);
  await other.clear();
  assert.ok(await other.add(1));
});

test("what makes no sense is refused", async () => {
  const db = await opened();
  const rule = { limit: 5, periodMs: 1000 };
  const bad = (/** @type {unknown} */ value) => /** @type {never} */ (value);
  /** @type {[() => unknown, RegExp][]} */
  const refusals = [
    [() => new Lock(db, "a", { leaseMs: 0 }), /^RangeError: leaseMs/],
    [() => new Lock(db, "a", { leaseMs: NaN }), /^RangeError: leaseMs/],
    [() => new Lock(db, "a", { leaseMs: bad("30") }), /^TypeError: leaseMs/],
    [() => new Lock(db, "a", bad({ lease: 30 })), /^TypeError: there is no option 'lease'/],
    [() => new Lock(db, "a", { timeoutMs: -1 }), /^RangeError: timeoutMs/],
    [() => new Lock(db, ""), /^RangeError: name/],
    [() => new Lock(bad(Promise.resolve(db)), "a"), /^TypeError: client/],
    [() => new Lock(bad(undefined), "a"), /^TypeError: client/],
    [() => new Redlock([db, db], "a"), /^RangeError: clients/],
    [() => new Redlock(bad(db), "a"), /^TypeError: clients/],
    [() => new Redlock([db], "a", { leaseMs: 2 }), /^RangeError: .*drift/],
    [() => new RateLimiter(db, "a", { ...rule, limit: 0.5 }), /^RangeError: limit/],
    [() => new RateLimiter(db, "a", { ...rule, burst: 9 }), /^RangeError: burst/],
    [() => new RateLimiter(db, "a", { ...rule, algorithm: bad("x") }), /^RangeError: algorithm/],
    [() => new RateLimiter(db, "a", rule).hit("ann", { cost: 6 }), /^RangeError: cost/],
    [() => new DelayQueue(db, "a", { maxAttempts: 0 }), /^RangeError: maxAttempts/],
    [() => new DelayQueue(db, "a").put(1, { delayMs: -1 }), /^RangeError: delayMs/],
    [() => new DelayQueue(db, "a").put(1, { at: new Date("never") }), /^RangeError: at/],
    [() => new DelayQueue(db, "a").put(undefined), /^TypeError: the codec/],
    [() => new DelayQueue(db, "a").ack(bad(null)), /^TypeError: job/],
    [() => new Cache(db, "a", bad({})), /^TypeError: ttlMs/],
    [() => new Cache(db, "a", { ttlMs: 1, jitter: 2 }), /^RangeError: jitter/],
    [() => new BloomFilter(db, "a", { capacity: 1e9 }), /^RangeError: capacity/],
    [() => new BloomFilter(db, "a", { capacity: 9, errorRate: 0 }), /^RangeError: errorRate/],
    [() => new BloomFilter(db, "a", { capacity: 9 }).addMany("abc"), /^TypeError: items/],
  ];
  for (const [call, message] of refusals) await assert.rejects(async () => call(), message);
  assert.deepEqual(db.keys("*"), []);
});
