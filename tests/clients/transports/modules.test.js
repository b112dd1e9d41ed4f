// node-redis's JSON, search and time series, on the server at STANDALONE.

import assert from "node:assert/strict";
import { test } from "node:test";

import { createClient } from "redis";

for (const RESP of [2, 3]) {
  test(`node-redis's modules in RESP${RESP}`, async (t) => {
    const client = await createClient({ url: `redis://${process.env.STANDALONE}`, RESP }).connect();
    t.after(() => client.close());
    const name = `node${RESP}`;

    await client.ft.create(name, { "$.name": { type: "TEXT", AS: "name" } }, { ON: "JSON", PREFIX: name });
    await client.json.set(`${name}:1`, "$", { name: "Ann Lee", pets: [] });
    await client.json.arrAppend(`${name}:1`, "$.pets", "cat");
    const { total, documents } = await client.ft.search(name, "lee");
    assert.deepEqual([total, documents[0].id, documents[0].value.pets], [1, `${name}:1`, ["cat"]]);
    assert.equal(Number((await client.ft.info(name)).num_docs), 1);

    await client.ts.add(`${name}:ts`, 10, 1.5);
    assert.deepEqual(await client.ts.range(`${name}:ts`, "-", "+"), [{ timestamp: 10, value: 1.5 }]);
  });
}
