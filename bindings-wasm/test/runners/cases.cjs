// What holds under both Jest and Vitest, once they have put ruddle/ioredis in the place of ioredis.

const { mkdtempSync } = require("node:fs");

module.exports = ({ test, expect, afterEach, timers, ioredis, ruddle, bullmq, redis }) => {
  const { default: Redis, Cluster, database } = ioredis;
  const client = new Redis();

  afterEach(() => {
    timers.useRealTimers();
    database().flushall();
  });

  test("a client that is made at the top of a module works", async () => {
    expect(await client.set("k", "é")).toBe("OK");
    expect(await client.multi().incr("n").get("k").exec()).toEqual([[null, 1], [null, "é"]]);
    expect([...(await client.getBuffer("k"))]).toEqual([0xc3, 0xa9]);
    await expect(client.incr("k")).rejects.toBeInstanceOf(ioredis.ReplyError);
    expect(client).toBeInstanceOf(ioredis.Redis);
  });

  test("clients of one address share a database", async () => {
    database().set("who", "local");
    database("redis://cache.invalid:7000").set("who", "cache");
    const expected = [
      ["local", new Redis(6379, "127.0.0.1")],
      ["local", new Redis("redis://localhost", { lazyConnect: true })],
      ["local", client.duplicate()],
      ["local", Redis.createClient()],
      ["cache", new Redis(7000, "cache.invalid", {})],
      ["cache", new Redis("rediss://ann:secret@cache.invalid:7000")],
      ["cache", new Redis({ host: "cache.invalid", port: "7000", password: "secret" })],
      ["cache", new Cluster([{ host: "cache.invalid", port: 7000 }]).duplicate()],
      ["cache", new Redis.Cluster(["redis://cache.invalid:7000"])],
      [null, new Redis({ db: 1 })],
      [null, client.duplicate({ port: 7000 })],
      [null, new Redis("/nowhere/redis.sock")],
      [null, new Redis({ sentinels: [{ host: "cache.invalid", port: 7000 }], name: "primary" })],
    ];
    for (const [who, other] of expected) {
      expect(await other.get("who")).toBe(who);
      await other.quit();
    }
  });

  test("a client finds a new database where one was closed", async () => {
    const other = new Redis(7001);
    await other.set("k", "v");
    await Promise.all([new Promise((resolve) => other.once("close", resolve)), database(7001).close()]);
    expect(await other.get("k")).toBe(null);
  });

  test("the package opens, at once or not", async () => {
    for (const db of [ruddle.openSync(), await ruddle.open()]) {
      db.hset("user", { name: "Zoë 😀".repeat(20) });
      expect(db.hgetall("user")).toEqual({ name: "Zoë 😀".repeat(20) });
    }
  });

  test("fake timers move expiry and timeouts alike", async () => {
    timers.useFakeTimers();
    const [db, other] = [database(), new Redis()];
    db.set("k", "v", { ex: 4 });
    await other.ping();
    const ended = [];
    db.blpop("q", 5).then((reply) => ended.push(reply));
    const popped = other.blpop("q", 7);
    await timers.advanceTimersByTimeAsync(4990);
    expect([db.get("k"), ended]).toEqual([null, []]);
    await timers.advanceTimersByTimeAsync(10);
    expect(ended).toEqual([null]);
    timers.advanceTimersByTime(2000);
    expect(await popped).toBe(null);
  });

  test("an idle database leaves fake timers nothing to run", () => {
    timers.useFakeTimers();
    database().set("k", "v", { ex: 4 });
    timers.runAllTimers();
    expect(database().ttl("k")).toBe(4);
  });

  test("a wait outlives the fake timers that it began under", async () => {
    timers.useFakeTimers();
    const popped = database().blpop("q", 0.02);
    timers.useRealTimers();
    expect(await popped).toBe(null);
  });

  test("storage, messages and the limit on scripts need no clock to be moved", async () => {
    timers.useFakeTimers();
    const folder = mkdtempSync("data-");
    const db = await ruddle.open(folder, { busyReplyThreshold: 20 });
    const heard = new Promise((resolve) => db.subscribe("news", resolve));
    db.publish("news", "hello");
    expect(await heard).toBe("hello");
    expect(() => db.eval("while true do end")).toThrow(ruddle.ReplyError);
    for (let round = 0; round < 2; round++) {
      db.incr("n");
      await db.flush();
    }
    await db.close();
    const again = await ruddle.open(folder);
    expect(again.get("n")).toBe("2");
    await again.close();
  });

  if (!bullmq) return;

  test("node-redis connects", async () => {
    const db = ruddle.openSync();
    const other = await redis.createClient(db.nodeRedisOptions()).connect();
    await other.set("k", "v");
    expect(db.get("k")).toBe("v");
    await other.close();
    await db.close();
  });

  test("fake timers release a delayed job of BullMQ, which makes its own clients", async () => {
    timers.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"], doNotFake: ["nextTick"] });
    const connection = { host: "queues.invalid" };
    const queue = new bullmq.Queue("mail", { connection });
    const worker = new bullmq.Worker("mail", async () => Date.now(), { connection });
    const done = new Promise((resolve) => worker.once("completed", (_, at) => resolve(at)));
    const dueAt = (await queue.add("remind", {}, { delay: 3_600_000 })).timestamp + 3_600_000;
    await timers.advanceTimersByTimeAsync(3_599_000);
    expect(await queue.getDelayedCount()).toBe(1);
    await timers.advanceTimersByTimeAsync(1000);
    expect(await done).toBe(dueAt);
    await Promise.all([worker.close(), queue.close()]);
  });
};
