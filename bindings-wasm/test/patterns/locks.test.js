import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Lock, LockLostError, LockNotOwnedError, LockTimeoutError, Redlock } from "ruddle/patterns";

import { DEADLINE_MS, opened, runAlone, start, until } from "../support.js";
import { blocked, connect, startRedis, testOnEach, together } from "./backends.js";

const KEY = "ruddle:{lock:a}";
const LEASE_MS = 600_000;

/**
 * @param {Lock | Redlock} lock
 * @param {number} count
 * @param {(turn: number) => unknown} during
 */
async function assertExcludes(lock, count, during = () => undefined) {
  let [turns, lastToken] = [0, 0];
  await together(count, () =>
    lock.run(async ({ token }) => {
      assert.ok(token > lastToken);
      lastToken = token;
      await Promise.all([during(++turns), setTimeout(1)]);
      assert.equal(lastToken, token);
    }),
  );
  assert.equal(turns, count);
}

testOnEach("calls take turns at one lock, and wait on one connection", async (backend) => {
  await assertExcludes(new Lock(backend.client, "a"), 50, async (turn) => {
    if (turn === 1) await until(() => blocked(backend));
    assert.ok((await blocked(backend)) <= 1);
  });
});

testOnEach("a wait ends with its timeout or its signal, and strands nobody", async (backend) => {
  const lock = new Lock(backend.client, "a");
  const hold = await lock.acquire();
  assert.equal(await lock.tryAcquire(), null);
  await assert.rejects(lock.acquire({ timeoutMs: 30 }), LockTimeoutError);
  const leave = new AbortController();
  const leaving = lock.acquire({ signal: leave.signal });
  const staying = lock.acquire();
  await until(() => blocked(backend));
  leave.abort();
  await assert.rejects(leaving, { name: "AbortError" });
  await hold.release();
  await (await staying).release();
});

testOnEach("a hold is entered again, and released as often", async ({ client, raw }) => {
  const hold = await new Lock(client, "a").run(async (outer) => {
    await new Lock(client, "a", { timeoutMs: 0 }).run((inner) => assert.equal(inner, outer));
    await new Lock(client, "b").run((other) => assert.notEqual(other, outer));
    return outer.reenter();
  });
  assert.ok(hold.held);
  await hold.release();
  assert.equal(await raw.exists(KEY), 0);
  await assert.rejects(hold.release(), LockNotOwnedError);
});

testOnEach("calls within one hold take turns too", async ({ client }) => {
  const lock = new Lock(client, "a");
  let inside = 0;
  await lock.run(() =>
    together(5, () =>
      lock.run(async () => {
        assert.equal(++inside, 1);
        await lock.run(() => setTimeout(2));
        inside--;
      }),
    ),
  );
  assert.ok(await lock.tryAcquire());
});

test("a loop of calls on an embedded database lets the timers that renew leases run", async () => {
  const lock = new Lock(await opened(), "a");
  const timer = AbortSignal.timeout(1);
  const end = performance.now() + DEADLINE_MS;
  while (!timer.aborted) await lock.run(() => assert.ok(performance.now() < end));
});

testOnEach("a late release leaves the new holder alone", async ({ client }) => {
  const late = await new Lock(client, "a", { leaseMs: 50, renew: false }).acquire();
  await new Lock(client, "a").run(async (hold) => {
    assert.ok(!late.held && hold.token > late.token);
    await assert.rejects(late.extend(), LockLostError);
    await assert.rejects(late.reenter(), LockLostError);
    await assert.rejects(late.release(), LockLostError);
    await hold.extend();
  });
});

testOnEach("a lock is renewed until its holder is killed", async ({ client, raw, url }) => {
  // Its timers ring early, and a signal moves its clock on by half of the lease.
  const source = `
    import { Redis } from "ioredis";
    import { Lock } from "ruddle/patterns";
    const [later, start] = [setTimeout, performance.now()];
    globalThis.setTimeout = (ring, ms) => later(ring, ms > ${LEASE_MS / 20} ? 10 : ms);
    process.on("SIGUSR2", () => (performance.now = () => start + ${LEASE_MS / 2}));
    await new Lock(new Redis("${url}"), "a", { leaseMs: ${LEASE_MS} }).acquire();
    console.log("held");`;
  const holder = start(process.execPath, ["--input-type=module", "--eval", source]);
  await until(() => holder.printed.includes("held"));
  assert.equal(await raw.pexpire(KEY, LEASE_MS / 2), 1);
  holder.child.kill("SIGUSR2");
  await until(async () => (await raw.pttl(KEY)) > LEASE_MS / 2);
  const lock = new Lock(client, "a");
  await assert.rejects(lock.acquire({ timeoutMs: 1 }), LockTimeoutError);
  holder.child.kill("SIGKILL");
  assert.equal(await raw.pexpire(KEY, 1, "XX"), 1);
  await lock.run(() => undefined);
});

testOnEach("the holder learns of a loss, which hides no error of its own", async (backend) => {
  const lock = new Lock(backend.client, "a", { leaseMs: 900 });
  const lose = (/** @type {import("ruddle/patterns").Hold} */ hold) =>
    Promise.all([once(hold.signal, "abort"), backend.raw.del(KEY)]);
  await assert.rejects(lock.run(lose), LockLostError);
  const fail = () => backend.raw.del(KEY).then(() => Promise.reject(new SyntaxError()));
  await assert.rejects(lock.run(fail), SyntaxError);
});

test("the holder learns of a loss even if the server hangs", async () => {
  const server = await startRedis();
  const hold = await new Lock(server.client, "a", { leaseMs: 300 }).acquire();
  server.child.kill("SIGSTOP");
  await until(() => hold.signal.aborted);
  assert.ok(!hold.held);
});

test("a wait suits the options of ioredis, and ends with its client", async () => {
  const server = await startRedis();
  const options = { commandTimeout: 1000, keyPrefix: "app:", stringNumbers: true };
  const client = connect(server.url, { ...options, enableAutoPipelining: true });
  await new Lock(client, "a", { leaseMs: 1200, renew: false }).acquire();
  const lock = new Lock(client, "a");
  assert.equal(typeof (await lock.acquire()).token, "number");
  assert.equal(await server.raw.exists(`app:${KEY}`), 1);
  const waiting = lock.acquire();
  await until(() => blocked(server));
  client.disconnect();
  await assert.rejects(waiting, /Connection is closed/);
  await until(async () => (await server.raw.info("clients")).includes("connected_clients:2\r"));
});

test("a lock that is held does not keep a program alive, and can be required", () => {
  const source = `
    import { createRequire } from "node:module";
    import { Lock } from "ruddle/patterns";
    await new Lock(await open(), "a").acquire();
    console.log(createRequire(process.cwd() + "/")("ruddle/patterns").Lock === Lock);`;
  assert.equal(runAlone(source), "true\n");
});

testOnEach("a Redlock excludes while a server goes down", async (first, startAnother) => {
  const clients = [first, await startAnother(), await startAnother()].map((it) => it.client);
  const lock = new Redlock(clients, "a", { leaseMs: 10_000 });
  await assertExcludes(lock, 10, (turn) => turn === 3 && first.stop());
});

testOnEach("a Redlock undoes a partial acquisition", async (free, startAnother) => {
  const taken = await together(2, startAnother);
  await Promise.all(taken.map(({ raw }) => raw.set(KEY, "another")));
  const clients = [free, ...taken].map(({ client }) => client);
  assert.equal(await new Redlock(clients, "a", { leaseMs: 600_000 }).tryAcquire(), null);
  await until(async () => (await free.raw.exists(`${KEY}:fence`)) && !(await free.raw.exists(KEY)));
});

testOnEach("a Redlock's tokens grow, and it needs a majority", async (ahead, startAnother) => {
  const [second, third] = [await startAnother(), await startAnother()];
  const lock = new Redlock([ahead.client, second.client, third.client], "a");
  const fence = (Date.now() + 1e6) * 1000;
  await Promise.all([ahead.raw.set(`${KEY}:fence`, fence), third.raw.set(KEY, "another")]);
  assert.equal(await lock.run(({ token }) => token), fence + 1);
  await Promise.all([ahead.stop(), third.raw.del(KEY)]);
  const hold = await lock.acquire();
  assert.ok(hold.token > fence + 1);
  await second.stop();
  await assert.rejects(hold.extend(), /too few servers/);
  await hold.release();
  assert.equal(await lock.tryAcquire(), null);
});

testOnEach("the allowance for drift ends a hold before its lease", async ({ client, raw }) => {
  const options = { leaseMs: 600_000, drift: 0.999, renew: false };
  const hold = await new Redlock([client], "a", options).acquire();
  await until(() => hold.signal.aborted);
  assert.equal(await raw.exists(KEY), 1);
});

test("a server that hangs holds up no Redlock", { timeout: DEADLINE_MS }, async () => {
  const [hanging, taken, free] = [await startRedis(), await startRedis(), await startRedis()];
  const options = { leaseMs: 600_000, serverTimeoutMs: 600_000 };
  const lock = new Redlock([hanging.client, taken.client, free.client], "a", options);
  hanging.child.kill("SIGSTOP");
  await lock.run(() => undefined);
  await taken.raw.set(KEY, "another");
  assert.equal(await lock.tryAcquire(), null);
  hanging.child.kill("SIGCONT");
  const { raw } = hanging;
  await until(async () => (await raw.exists(`${KEY}:fence`)) && !(await raw.exists(KEY)));
});
