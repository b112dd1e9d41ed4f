// `db.ft`: the search commands, with objects for schemas, options and results.

import type { Reply } from "../reply.js";
import type { Argument as A, Word } from "../request.js";
import { Form, type Shape } from "./form.js";
import { type IndexOptions, type Schema, indexWords, schemaWords } from "./schema.js";
import type { Int, List, Now } from "./types.js";
import { type Vector, vectorBytes } from "./vector.js";

export interface QueryOptions {
  /** What each `$name` stands for. A typed array gives its bytes, and an array 32-bit floats. */
  params?: Readonly<Record<string, A | Vector>>;
  /** By default 2, which has parameters and vectors. */
  dialect?: 1 | 2 | 3 | 4;
  /** In milliseconds. */
  timeout?: Int;
  /** Words match only as they are written, and not by their stems or synonyms. */
  verbatim?: boolean;
  scorer?: string;
}

export interface SearchOptions extends QueryOptions {
  /** By default the first ten. */
  limit?: readonly [offset: Int, count: Int];
  sortBy?: string | readonly [field: string, order: "ASC" | "DESC"];
  /** The fields to give, in place of the whole document. */
  return?: List<string>;
  noContent?: boolean;
  withScores?: boolean;
  /** Wraps the words that matched in `<b>` and `</b>`. */
  highlight?: boolean;
  /** Gives only the parts of each text that matched. */
  summarize?: boolean;
  inKeys?: List<A>;
  inFields?: List<string>;
  slop?: Int;
  inOrder?: boolean;
  language?: string;
}

export interface Found<T> {
  /** How many documents match, beyond the limit too. */
  total: number;
  /** A value is a hash's fields or the JSON document, with any distance that the query names. */
  documents: { id: string; score?: number; value: T }[];
}

export interface Rows<T> {
  rows: T[];
  /** After WITHCURSOR, what `cursorRead` takes. It is 0 once there are no more rows. */
  cursor?: number;
}

/** The words of each step of a pipeline, such as `["GROUPBY", 1, "@city"]`. */
export type Steps = readonly (readonly A[])[];

type Fields = Record<string, string>;
type Facts = Record<string, Reply<string>>;

/** `T` says what you expect, and is not checked. */
export interface SearchCommands<M> {
  /** Makes an index of hashes or JSON documents, which takes in those that exist. */
  create(index: A, schema: Schema, options?: IndexOptions): Now<M, "OK">;
  /** Adds fields to an index. */
  alter(index: A, schema: Schema): Now<M, "OK">;
  /** Drops an index, and with `dd` its documents. */
  dropIndex(index: A, options?: { dd?: boolean }): Now<M, "OK">;
  /** Returns the names of the indexes. */
  list(): Now<M, string[]>;
  /** Describes an index. */
  info(index: A): Now<M, Facts>;
  /** Finds the documents that match a query. */
  search<T = Fields>(index: A, query: string, options?: SearchOptions): Now<M, Found<T>>;
  /** Passes the documents that match through steps that load, compute, filter, group and sort. */
  aggregate<T = Fields>(index: A, query: string, steps: Steps, options?: QueryOptions): Now<M, Rows<T>>;
  /** Returns more rows of an aggregation. */
  cursorRead<T = Fields>(index: A, cursor: Int, options?: { count?: Int }): Now<M, Rows<T>>;
  /** Ends an aggregation early. */
  cursorDel(index: A, cursor: Int): Now<M, "OK">;
  /** Ranks by a text query and a vector at once. The clauses start with SEARCH and VSIM. */
  hybrid<T = Fields>(index: A, clauses: Steps, options?: Pick<QueryOptions, "params" | "timeout">): Now<M, Rows<T>>;
  /** Shows how a query is understood. */
  explain(index: A, query: string, options?: QueryOptions): Now<M, string>;
  /** Returns the tags that a field has. */
  tagVals(index: A, field: string): Now<M, string[]>;
  /** Gives an index another name. */
  aliasAdd(alias: A, index: A): Now<M, "OK">;
  /** The same, but takes the name from any index that has it. */
  aliasUpdate(alias: A, index: A): Now<M, "OK">;
  /** Removes an alias. */
  aliasDel(alias: A): Now<M, "OK">;
  /** Adds words to a group of synonyms. */
  synUpdate(index: A, group: A, words: List<A>): Now<M, "OK">;
  /** Returns the groups that each word is in. */
  synDump(index: A): Now<M, Record<string, string[]>>;
  /** Returns corrections for each word that no document has, best first. */
  spellCheck(
    index: A,
    query: string,
    options?: { distance?: Int; terms?: readonly (readonly [mode: "INCLUDE" | "EXCLUDE", dictionary: A])[] },
  ): Now<M, Record<string, [word: string, score: number][]>>;
  /** Adds words to a dictionary for `spellCheck`, and counts the new ones. */
  dictAdd(dictionary: A, words: List<A>): Now<M, number>;
  /** Removes words from a dictionary, and counts them. */
  dictDel(dictionary: A, words: List<A>): Now<M, number>;
  /** Returns the words of a dictionary. */
  dictDump(dictionary: A): Now<M, string[]>;
  /** Adds a suggestion, and returns how many the key has. */
  sugAdd(key: A, text: A, score: number, options?: { incr?: boolean; payload?: A }): Now<M, number>;
  /** Returns the best suggestions that start with a prefix. */
  sugGet(key: A, prefix: A, options?: { fuzzy?: boolean; max?: Int }): Now<M, string[]>;
  /** Removes a suggestion, and returns 1 if it was there. */
  sugDel(key: A, text: A): Now<M, number>;
  /** Counts the suggestions. */
  sugLen(key: A): Now<M, number>;
}

type Args = readonly unknown[];
type Options = Readonly<Record<string, unknown>>;

interface Page {
  total_results: number;
  results: { id: string; score?: number; extra_attributes?: Fields }[];
}

/** These options take a count of their words first. */
const COUNTED = ["params", "return", "inKeys", "inFields"];

function counted(options: unknown): Options {
  const given = { ...(options as Options | undefined) };
  if (given.params !== undefined) {
    const pairs = Object.entries(given.params as Options);
    given.params = pairs.length === 0 ? undefined : pairs.flatMap(([name, value]) => [name, vectorBytes(value) ?? value]);
  }
  for (const name of COUNTED.filter((each) => given[each] !== undefined)) {
    const words = [given[name]].flat();
    given[name] = [words.length, ...words];
  }
  return given;
}

function inDialect(options: unknown): Options {
  const given = counted(options);
  return { ...given, dialect: given.dialect ?? 2 };
}

const asFound: Shape = (reply) => {
  const { total_results: total, results } = reply as Page;
  const documents = results.map(({ id, score, extra_attributes: { $: json, ...fields } = {} }) => {
    const parsed: unknown = json === undefined ? fields : JSON.parse(json);
    const value = json === undefined || Object.keys(fields).length === 0 ? parsed : { ...fields, ...(parsed as object) };
    return score === undefined ? { id, value } : { id, score, value };
  });
  return { total, documents };
};

const asRows: Shape = (reply) => {
  if (Array.isArray(reply)) return { ...(asRows(reply[0]) as object), cursor: reply[1] as number };
  return { rows: (reply as Page).results.map((row) => row.extra_attributes ?? {}) };
};

const asCorrections: Shape = (reply) => {
  const words = Object.entries((reply as { results: Record<string, object[]> }).results);
  return Object.fromEntries(words.map(([word, choices]) => [word, choices.flatMap(Object.entries)]));
};

interface Row {
  readonly form: string;
  readonly prepare?: (args: Args) => Args;
  readonly shape?: Shape;
}

const QUERY = "=params =dialect =timeout -verbatim =scorer";
const PAGE = "=limit =sort~by =return -no~content -with~scores -highlight -summarize";
const MATCHING = "=in~keys =in~fields =slop -in~order =language";

const withQuery = ([index, query, options]: Args): Args => [index, query, inDialect(options)];

const ROWS: Readonly<Record<keyof SearchCommands<"sync">, Row>> = {
  create: {
    form: "CREATE . 1",
    prepare: ([index, schema, options]) => [index, [...indexWords(options), "SCHEMA", ...schemaWords(schema)]],
  },
  alter: { form: "ALTER . SCHEMA ADD 1", prepare: ([index, schema]) => [index, schemaWords(schema)] },
  dropIndex: { form: "DROPINDEX . -dd" },
  list: { form: "_LIST" },
  info: { form: "INFO ." },
  search: { form: `SEARCH . . ${QUERY} ${PAGE} ${MATCHING}`, prepare: withQuery, shape: asFound },
  aggregate: {
    form: `AGGREGATE . . ${QUERY} 1`,
    prepare: ([index, query, steps, options]) => [index, query, (steps as Steps).flat(), inDialect(options)],
    shape: asRows,
  },
  cursorRead: { form: "CURSOR READ . . =count", shape: asRows },
  cursorDel: { form: "CURSOR DEL . ." },
  hybrid: {
    form: "HYBRID . 1 =params =timeout",
    prepare: ([index, clauses, options]) => [index, (clauses as Steps).flat(), counted(options)],
    shape: (reply) => ({ rows: (reply as Page).results }),
  },
  explain: { form: `EXPLAIN . . ${QUERY}`, prepare: withQuery },
  tagVals: { form: "TAGVALS . ." },
  aliasAdd: { form: "ALIASADD . ." },
  aliasUpdate: { form: "ALIASUPDATE . ." },
  aliasDel: { form: "ALIASDEL ." },
  synUpdate: { form: "SYNUPDATE . . 1" },
  synDump: { form: "SYNDUMP ." },
  spellCheck: { form: "SPELLCHECK . . =distance +terms", shape: asCorrections },
  dictAdd: { form: "DICTADD . 1" },
  dictDel: { form: "DICTDEL . 1" },
  dictDump: { form: "DICTDUMP ." },
  sugAdd: { form: "SUGADD . . . -incr =payload" },
  sugGet: { form: "SUGGET . . -fuzzy =max" },
  sugDel: { form: "SUGDEL . ." },
  sugLen: { form: "SUGLEN ." },
};

class SearchForm extends Form {
  override readonly shape: Shape;
  readonly #row: Row;

  constructor(method: string, row: Row) {
    super(`ft.${method}`, `FT.${row.form}`);
    this.shape = row.shape ?? ((reply) => reply);
    this.#row = row;
  }

  override words(args: Args): Word[] {
    return super.words(this.#row.prepare?.(args) ?? args);
  }
}

const forms: Record<string, Form> = {};

/** Gives an object that has the methods of `SearchCommands`, and leaves the running to `run`. */
export function searchMethods(run: (form: Form, args: Args) => unknown): object {
  const method = ([name, row]: [string, Row]): [string, unknown] => [
    name,
    (...args: Args) => run((forms[name] ??= new SearchForm(name, row)), args),
  ];
  return Object.fromEntries(Object.entries(ROWS).map(method));
}
