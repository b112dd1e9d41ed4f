// A year's report, split into date ranges that worker processes claim. One is killed midway.
//
// A queue gives each range out at least once. It is counted exactly once because a result is stored
// under its range's name, where a second attempt would overwrite it, and not added to a total.

import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { Redis } from "ioredis";
import { open } from "ruddle";
import { DelayQueue } from "ruddle/patterns";

const DAY_MS = 86_400_000;
const ACK_TIMEOUT_SECONDS = 600;

function queueOn(client) {
  return new DelayQueue(client, "ranges", { ackTimeoutMs: ACK_TIMEOUT_SECONDS * 1000 });
}

/** Stands for a slow query. There are ten sales a day. */
const countSales = ({ from, to }) => ((Date.parse(to) - Date.parse(from)) / DAY_MS) * 10;

async function work(url, role) {
  process.on("disconnect", () => process.exit());
  const client = new Redis(url);
  const ranges = queueOn(client);
  for (;;) {
    const job = await ranges.claim();
    if (job.attempts > 1) await client.sadd("repeated", job.id);
    await client.hset("sales", job.id, countSales(job.payload));
    // The worst moment to die: the result is stored, and the queue does not know.
    if (role === "doomed") return process.send(job.id);
    await ranges.ack(job);
  }
}

async function coordinate() {
  const db = await open();
  const url = await db.listen();
  const ranges = queueOn(db);
  const firstOf = (month) => new Date(Date.UTC(2030, month)).toISOString().slice(0, 10);
  for (let month = 0; month < 12; month++) {
    await ranges.put({ from: firstOf(month), to: firstOf(month + 1) }, { id: firstOf(month) });
  }
  const start = (role) => fork(fileURLToPath(import.meta.url), [url, role]);
  async function untilLeft(count) {
    for (;;) {
      const { waiting, claimed } = await ranges.counts();
      if (waiting + claimed <= count) return;
      await setTimeout(20);
    }
  }

  const doomed = start("doomed");
  const [range] = await once(doomed, "message");
  const workers = [start("sound"), start("sound")];
  doomed.kill("SIGKILL");
  console.log(`the worker that has ${range} is killed`);

  await untilLeft(1);
  db.advance(ACK_TIMEOUT_SECONDS);
  await untilLeft(0);
  for (const worker of workers) worker.kill();

  console.log("done twice:", ...db.smembers("repeated"));
  const results = db.hvals("sales").map(Number);
  console.log(`${results.length} ranges, ${results.reduce((sum, sales) => sum + sales)} sales`);
  await db.close();
}

await (process.argv.length > 2 ? work(...process.argv.slice(2)) : coordinate());

// Prints:
// the worker that has 2030-01-01 is killed
// done twice: 2030-01-01
// 12 ranges, 3650 sales
