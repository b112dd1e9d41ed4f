// `db.ft`. `make lint` checks this file against its declarations.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "ruddle";

async function withFilms() {
  const db = await open();
  const made = db.ft.create(
    "films",
    {
      title: { type: "TEXT", path: "$.title", weight: 2, sortable: true },
      genre: { type: "TAG", path: "$.genre", caseSensitive: true, indexMissing: true },
      mood: { type: "VECTOR", path: "$.mood", dim: 2, algorithm: "HNSW", metric: "L2", efRuntime: 20 },
    },
    { on: "JSON", prefix: "film:", stopWords: [] },
  );
  assert.equal(made, "OK");
  db.json.set("film:1", "$", { title: "The Alien", genre: "Space", mood: [1, 0] });
  db.json.set("film:2", "$", { title: "Aliens", genre: "Space", mood: [3, 0] });
  db.json.set("film:3", "$", { title: "Amelie", mood: [0, 2] });
  return db;
}

test("a search gives documents as values", async () => {
  const db = await withFilms();
  assert.deepEqual(db.ft.search("films", "alien", { sortBy: ["title", "ASC"], limit: [0, 1], return: "title" }), {
    total: 2,
    documents: [{ id: "film:2", value: { title: "Aliens" } }],
  });
  const [amelie] = db.ft.search("films", "ismissing(@genre)").documents;
  assert.deepEqual(amelie, { id: "film:3", value: { title: "Amelie", mood: [0, 2] } });
  const [scored] = db.ft.search("films", "the", { noContent: true, withScores: true }).documents;
  assert.ok(scored?.id === "film:1" && Number(scored.score) > 0);
  for (const near of [[0, 0], new Float32Array(2)]) {
    const found = db.ft.search("films", "@genre:{Space}=>[KNN 1 @mood $near AS d]", { params: { near } });
    assert.deepEqual(found.documents[0]?.value, { d: "1", title: "The Alien", genre: "Space", mood: [1, 0] });
  }
  const [, within] = db.multi().del("film:1").ft.search("films", "alien").exec() ?? [];
  assert.equal(within?.total, 1);
});

test("an aggregation gives rows, at once or by a cursor", async () => {
  const db = await withFilms();
  const steps = [["GROUPBY", 1, "@genre"], ["REDUCE", "COUNT", 0, "AS", "n"]];
  assert.deepEqual(db.ft.aggregate("films", "$word", steps, { params: { word: "alien" } }), {
    rows: [{ genre: "Space", n: "2" }],
  });
  const first = db.ft.aggregate("films", "*", [["LOAD", 1, "@__key"], ["WITHCURSOR", "COUNT", 2]]);
  assert.deepEqual(db.ft.cursorRead("films", first.cursor ?? 0), { rows: [{ __key: "film:3" }], cursor: 0 });
  const clauses = [["SEARCH", "amelie"], ["VSIM", "@mood", "$near"]];
  assert.equal(db.ft.hybrid("films", clauses, { params: { near: [0, 2] } }).rows[0]?.["__key"], "film:3");
});

test("indexes, words and suggestions are managed by name", async () => {
  const db = await open();
  db.hset("k", { note: "green tea", kind: "drink" });
  db.ft.create("notes", { note: "TEXT" });
  db.ft.alter("notes", { kind: "TAG" });
  db.ft.aliasAdd("all", "notes");
  db.ft.synUpdate("notes", "g", ["tea", "chai"]);
  assert.deepEqual(db.ft.search("all", "chai").documents, [{ id: "k", value: { note: "green tea", kind: "drink" } }]);
  assert.deepEqual([db.ft.list(), db.ft.tagVals("all", "kind"), db.ft.info("all").num_docs], [["notes"], ["drink"], 1]);
  assert.equal(db.ft.dictAdd("words", ["greek"]), 1);
  const corrections = db.ft.spellCheck("notes", "greem", { terms: [["INCLUDE", "words"]] });
  assert.deepEqual(corrections, { greem: [["green", 1], ["greek", 0]] });
  db.ft.sugAdd("names", "green", 1);
  assert.deepEqual(db.ft.sugGet("names", "gre", { max: 1 }), ["green"]);
  assert.deepEqual([db.ft.dropIndex("notes", { dd: true }), db.exists("k")], ["OK", 0]);
});

test("a misspelled option is refused by name", async () => {
  const db = await withFilms();
  // @ts-expect-error
  assert.throws(() => db.ft.search("films", "*", { sortby: "title" }), /ft.search has no option 'sortby'.*sortBy/);
  // @ts-expect-error
  assert.throws(() => db.ft.create("x", { a: { type: "TAG", sort: true } }), /the field 'a' has no option 'sort'/);
});

test("an option whose keyword has an underscore is in camel case, as its type says", async () => {
  const db = await open();
  db.tsAdd("t", 1, 2, { duplicatePolicy: "SUM" });
  db.tsAdd("t", 1, 3);
  assert.deepEqual(db.tsGet("t"), [1, 5]);
});
