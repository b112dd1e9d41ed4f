// From a search index's schema and options to the words of FT.CREATE.

import { wrongType } from "../errors.js";
import type { Argument as A, Word } from "../request.js";
import { Form, isRecord } from "./form.js";
import type { Int, List } from "./types.js";

interface AnyField {
  /** A hash's field or a JSON path, if that is not the name that queries use. */
  path?: string;
  /** Lets `ismissing(@name)` find the documents that lack it. */
  indexMissing?: boolean;
}

interface PlainField extends AnyField {
  sortable?: boolean;
  /** Its sort key keeps its letter case. */
  unf?: boolean;
  noIndex?: boolean;
}

interface StringField extends PlainField {
  indexEmpty?: boolean;
  withSuffixTrie?: boolean;
}

export type SchemaField =
  | (StringField & { type: "TEXT"; weight?: number; noStem?: boolean; phonetic?: `dm:${string}` })
  | (StringField & { type: "TAG"; separator?: string; caseSensitive?: boolean })
  | (PlainField & { type: "NUMERIC" | "GEO" })
  | (AnyField & { type: "GEOSHAPE"; flat?: boolean })
  | (AnyField & {
      type: "VECTOR";
      dim: Int;
      /** By default FLAT, which is exact. */
      algorithm?: "FLAT" | "HNSW";
      /** By default FLOAT32. */
      element?: "FLOAT32" | "FLOAT64" | "FLOAT16" | "BFLOAT16" | "INT8" | "UINT8";
      /** By default COSINE. */
      metric?: "COSINE" | "L2" | "IP";
      m?: Int;
      efConstruction?: Int;
      efRuntime?: Int;
      epsilon?: number;
    });

/** The fields, by the names that queries use. A type alone stands for a field with no options. */
export type Schema = Readonly<Record<string, SchemaField | Exclude<SchemaField["type"], "VECTOR">>>;

export interface IndexOptions {
  /** By default HASH. */
  on?: "HASH" | "JSON";
  /** What the keys start with. By default the index has every key of its type. */
  prefix?: List<A>;
  /** An expression that a document must pass, such as `@age >= 18`. */
  filter?: string;
  language?: string;
  languageField?: string;
  score?: number;
  scoreField?: string;
  /** In place of the usual English ones. */
  stopWords?: readonly string[];
  /** The seconds after its last use at which it is dropped, with its documents. */
  temporary?: Int;
  skipInitialScan?: boolean;
}

const INDEX =
  "=on =prefix =filter =language =language_field =score =score_field =stop~words =temporary -skip~initial~scan";
const FIELD =
  "=weight -no~stem =phonetic =separator -case~sensitive -flat -with~suffix~trie -index~empty -index~missing " +
  "-sortable -unf -no~index";
const VECTOR = "=type =dim =distance_metric =m =ef_construction =ef_runtime =epsilon";

export function indexWords(options: unknown): Word[] {
  const { prefix, stopWords, ...rest } = (options ?? {}) as IndexOptions;
  const counted = (words: unknown): unknown => (words === undefined ? words : [[words].flat().length, words].flat());
  return new Form("ft.create", INDEX).words([{ ...rest, prefix: counted(prefix), stopWords: counted(stopWords) }]);
}

export function schemaWords(schema: unknown): unknown[] {
  if (!isRecord(schema)) throw wrongType("a schema", "an object of fields", schema);
  return Object.entries(schema).flatMap(([name, field]) => {
    const { type, path = name, ...options } = isRecord(field) ? field : { type: field, path: name };
    const words = (form: string, given: object): Word[] => new Form(`the field '${name}'`, form).words([given]);
    if (type !== "VECTOR") return [path, "AS", name, type, ...words(FIELD, options)];
    const given: Readonly<Record<string, unknown>> = options;
    const { algorithm = "FLAT", element = "FLOAT32", metric = "COSINE", indexMissing, ...rest } = given;
    const own = words(VECTOR, { type: element, distanceMetric: metric, ...rest });
    return [path, "AS", name, type, algorithm, own.length, ...own, ...words(FIELD, { indexMissing })];
  });
}
