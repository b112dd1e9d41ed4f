// The Node side of `vectors/timings.py`. Takes a folder of vectors, and answers each line of JSON
// with one. Times are the process's CPU seconds.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { open } from "ruddle";

const DIMENSIONS = 784;

const read = (name) => readFileSync(join(process.argv[2], name));

function vectors(name) {
  const floats = new Float32Array(new Uint8Array(read(name)).buffer);
  const row = (_, at) => floats.subarray(at * DIMENSIONS, (at + 1) * DIMENSIONS);
  return Array.from({ length: floats.length / DIMENSIONS }, row);
}

function timed(work) {
  const started = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(started);
  return [result, (user + system) / 1e6];
}

const db = await open();
const [data, queries] = [vectors("data"), vectors("queries")];
db.restore("floats", 0, read("floats"));

const requests = {
  fill: (key) => timed(() => data.forEach((vector, at) => db.vadd(key, vector, at)))[1],

  search(key, count, ef) {
    const options = ef === null ? { truth: true } : { ef };
    const search = (query) => db.vsim(key, query, options);
    const [found, seconds] = timed(() => queries.slice(0, count).map(search));
    return [found.map((names) => names.map(Number)), seconds];
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...args] = JSON.parse(line);
  console.log(JSON.stringify(requests[name](...args)));
}
await db.close();
