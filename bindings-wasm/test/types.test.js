// The package's types, as a strict project sees them.

import { join } from "node:path";
import { test } from "node:test";

import { newApp } from "./apps.js";
import { ROOT, run } from "./support.js";

const PROGRAM = `
  import { type Database, open, openSync } from "ruddle";
  import { openSync as openLite } from "ruddle/lite";

  interface User { name: string; visits: number; photo?: Uint8Array }
  interface Board { ann: number }

  export async function use(user: User, board: Board): Promise<void> {
    await using db: Database = await open(undefined, { maxmemory: "1mb", "hash-max-listpack-value": 9 });
    using news = db.subscribe("news", () => {});
    const sum: number = db.incr("n") + db.incrby("n", 2) + db.hincrby("h", "f", 1) + openLite().decr("n");
    // @ts-expect-error Whoever adds a bigint may get one.
    const large: number = db.incrby("n", 2n ** 60n);
    db.hset("u", user);
    db.multi().hset("u", user).xadd("s", "*", user, { nomkstream: true }).zadd("z", board, { nx: true });
    db.hset("u", new Map([["name", "Ann"]]));
    db.hset("u", [["name", "Ann"]]);
    db.hset("u", "name", "Ann");
    db.mset({} as Record<string, string>);
    // @ts-expect-error A field holds no object.
    db.hset("u", { user });
    // @ts-expect-error An array must have pairs.
    db.hset("u", ["name", "Ann"]);
    // @ts-expect-error
    db.get();
    const url: string = await db.listen();
    db.ioredisOptions().retryStrategy();
    // @ts-expect-error
    openSync(undefined, { maxmemroy: 1 });
  }`;

const CLIENTS = `
  import { createClient } from "redis";
  import { openSync } from "ruddle";
  import Redis, { Cluster, database } from "ruddle/ioredis";
  import { Lock } from "ruddle/patterns";

  const value: Promise<string | null> = new Redis(database(7000).ioredisOptions()).get("k");
  new Lock(createClient(openSync().nodeRedisOptions()), "job");
  new Lock(new Cluster([]), "job");`;

/** @type {(files: Record<string, string>, ...flags: string[]) => Promise<string>} */
function check(files, ...flags) {
  const tsc = join(ROOT, "bindings-wasm/node_modules/.bin/tsc");
  return run(newApp(files), tsc, "--noEmit", "--strict", "--target", "es2022", ...flags, ...Object.keys(files));
}

test("under Node's resolution, by import and by require", async () => {
  await check({ "a.mts": PROGRAM, "b.cts": PROGRAM }, "--module", "nodenext");
});

test("under a bundler's resolution", async () => {
  const page = 'import { openShared } from "ruddle"; (await openShared("idb://app")).get("k").then();';
  await check({ "a.ts": PROGRAM, "b.ts": page }, "--module", "preserve", "--moduleResolution", "bundler");
});

test("with ioredis and node-redis", async () => {
  const types = ["--typeRoots", join(ROOT, "bindings-wasm/node_modules/@types"), "--types", "node"];
  await check({ "a.mts": CLIENTS }, "--module", "nodenext", "--skipLibCheck", ...types);
});
