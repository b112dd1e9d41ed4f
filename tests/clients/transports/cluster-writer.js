// Adds numbers to lists through ioredis's cluster client until its input ends, and prints each number
// that is acknowledged. test_cluster.py runs this, and names the nodes and the lists.

import { Cluster } from "ioredis";

const { ports, keys } = JSON.parse(process.argv[2]);
const seeds = ports.map((port) => ({ host: "127.0.0.1", port }));
const cluster = new Cluster(seeds, { maxRedirections: 2000, slotsRefreshTimeout: 60_000 });
process.stdin.resume();

for (let number = 0; !process.stdin.readableEnded && number < 1_000_000; number++) {
  await cluster.rpush(keys[number % keys.length], number);
  console.log(number);
  await new Promise((resolve) => setTimeout(resolve, 2));
}
cluster.disconnect();
