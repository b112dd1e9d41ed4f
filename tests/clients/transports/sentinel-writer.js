// Adds each line of its input to a set, through one ioredis client that sentinels direct. It then
// prints the port of the server that took it. test_sentinel.py runs this, and names the sentinels.

import { createInterface } from "node:readline";

import { Redis } from "ioredis";

const sentinels = JSON.parse(process.argv[2]).map((port) => ({ host: "127.0.0.1", port }));
// A frozen primary closes no connection, so the client has to listen for the sentinels' event.
const failover = { failoverDetector: true, disconnectTimeout: 100, maxRetriesPerRequest: null };
const client = new Redis({ sentinels, name: "m", ...failover });
client.on("error", (error) => console.error(error.message));

for await (const line of createInterface({ input: process.stdin })) {
  await client.sadd("ioredis", line);
  console.log(client.stream.remotePort);
}
client.disconnect();
