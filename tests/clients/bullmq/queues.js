// BullMQ keeps all of its logic in Lua scripts. These tests run on a server, and on the npm package.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { FlowProducer, Queue, QueueEvents, UnrecoverableError, Worker } from "bullmq";

const cases = [];
const queueTest = (title, body) => cases.push({ title, body });

/** Gives each test a queue of its own. What it opens through `keep` is closed after it. */
export function testQueues(connection) {
  const options = { connection };
  for (const { title, body } of cases) {
    test(title, { timeout: 30_000 }, async (t) => {
      const opened = [];
      const keep = (closable) => (opened.unshift(closable), closable);
      t.after(() => Promise.all(opened.map((closable) => closable.close())));

      const queue = keep(new Queue(title.replaceAll(/\W+/g, "-"), options));
      const events = keep(new QueueEvents(queue.name, { ...options, lastEventId: "0" }));
      await events.waitUntilReady();
      await body({
        queue,
        flows: () => keep(new FlowProducer(options)),
        work: (processor) => keep(new Worker(queue.name, processor, options)),
        outcome: (job) => job.waitUntilFinished(events),
      });
    });
  }
}

queueTest("a job's data and result make the round trip", async ({ queue, work, outcome }) => {
  const data = { text: 'naïve "/\n', id: 2 ** 53 - 1, list: [], nothing: null, nested: { a: 0.1 } };
  work(async (job) => {
    await job.updateProgress({ done: 0.5 });
    await job.log("halfway");
    return job.data;
  });
  const job = await queue.add("echo", data);

  assert.deepEqual(await outcome(job), data);
  assert.deepEqual((await queue.getJob(job.id)).progress, { done: 0.5 });
  assert.deepEqual(await queue.getJobLogs(job.id), { logs: ["halfway"], count: 1 });
  assert.equal(await job.getState(), "completed");
});

queueTest("a delayed job waits for its time, or a promotion", async ({ queue, work, outcome }) => {
  const tomorrow = await queue.add("tomorrow", {}, { delay: 86_400_000 });
  const soon = await queue.add("soon", {}, { delay: 200 });
  work(async () => Date.now());

  assert.ok((await outcome(soon)) >= soon.timestamp + 200);
  assert.equal(await tomorrow.getState(), "delayed");
  await tomorrow.promote();
  await outcome(tomorrow);
  assert.deepEqual(await queue.getJobCounts("delayed", "completed"), { delayed: 0, completed: 2 });
});

queueTest("a failing job is retried with backoff", async ({ queue, work, outcome }) => {
  work(async (job) => {
    if (job.name === "fatal") throw new UnrecoverableError("no use");
    if (job.name === "hopeless" || job.attemptsMade < 2) throw new Error(`try ${job.attemptsMade}`);
    return "third time";
  });
  const opts = { attempts: 3, backoff: { type: "exponential", delay: 20 } };
  const jobs = await queue.addBulk(["flaky", "hopeless", "fatal"].map((name) => ({ name, opts })));

  const outcomes = await Promise.allSettled(jobs.map(outcome));
  assert.deepEqual(
    outcomes.map(({ value, reason }) => value ?? reason.message),
    ["third time", "try 2", "no use"],
  );
  const stored = await Promise.all(jobs.map((job) => queue.getJob(job.id)));
  assert.deepEqual(
    stored.map((job) => job.attemptsMade),
    [3, 3, 1],
  );
  assert.equal(await queue.getFailedCount(), 2);
});

queueTest("jobs run by priority, and equals in order", async ({ queue, work, outcome }) => {
  const priorities = { last: 2_000_000, b: 5, c: 5, a: 1, raised: 9, plain: 0 };
  const jobs = await queue.addBulk(
    Object.entries(priorities).map(([name, priority]) => ({ name, opts: { priority } })),
  );
  await jobs[4].changePriority({ priority: 2 });
  const order = [];
  work(async (job) => order.push(job.name));

  await Promise.all(jobs.map(outcome));
  assert.deepEqual(order, ["plain", "a", "raised", "b", "c", "last"]);
});

queueTest("a flow's parent sees its children's results", async ({ queue, flows, work, outcome }) => {
  const node = (value, ...children) => ({ name: "sum", queueName: queue.name, data: value, children });
  const flow = flows();
  const { job: root } = await flow.add(node(1, node(20, node(300), node(4000)), node(50_000)));
  assert.equal(await root.getState(), "waiting-children");
  work(async (job) => {
    const below = Object.values(await job.getChildrenValues());
    return below.reduce((sum, value) => sum + value, job.data);
  });

  assert.equal(await outcome(root), 54_321);
});

queueTest("a child can fail its parent", async ({ queue, flows, work, outcome }) => {
  const child = { name: "child", queueName: queue.name, opts: { failParentOnFailure: true } };
  const flow = flows();
  const { job } = await flow.add({ name: "parent", queueName: queue.name, children: [child] });
  work(() => Promise.reject(new Error("broken")));

  await assert.rejects(outcome(job), /child .* failed/);
});

queueTest("a duplicate is dropped, and old results are trimmed", async ({ queue, work }) => {
  const opts = { removeOnComplete: 2 };
  const first = await queue.add("once", {}, { ...opts, deduplication: { id: "same" } });
  const second = await queue.add("once", {}, { ...opts, deduplication: { id: "same" } });
  assert.equal(second.id, first.id);
  await queue.addBulk(["a", "b", "c"].map((name) => ({ name, opts })));

  await once(
    work(async () => {}),
    "drained",
  );
  assert.deepEqual(await queue.getJobCounts("waiting", "completed"), { waiting: 0, completed: 2 });
});
