// What workerd runs: a database for one request, and one that a Durable Object keeps between them.

import assert from "node:assert";

import { open, openSync } from "ruddle";
import * as lite from "ruddle/lite";

export class Counter {
  db = openSync();

  async fetch() {
    this.db.set("brief", "v", { px: 1 });
    await this.db.blpop("jobs", 0.01);
    return Response.json([this.db.incr("n"), this.db.get("brief")]);
  }
}

export default {
  async test(_, { counters }) {
    const db = await open();
    assert.strictEqual(db.eval("return ARGV[1]", [], ["é😀"]), "é😀");
    assert.deepStrictEqual(db.watch("n").multi().incr("n").exec(), [1]);
    assert.strictEqual(lite.openSync().incr("n"), 1);
    const counter = counters.get(counters.idFromName("one"));
    for (const count of [1, 2]) {
      assert.deepStrictEqual(await (await counter.fetch("http://counter/")).json(), [count, null]);
    }
    console.log("done");
  },
};
