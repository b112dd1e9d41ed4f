// Reads the start of a value of any type, and says how it can be drawn.

import { array } from "./array.js";
import { hash, list, set, stream, string, zset } from "./classic.js";
import { json } from "./json.js";
import { series } from "./series.js";
import { bloom, countMin, cuckoo, digest, topK } from "./sketches.js";
import { vectorSet } from "./vector-set.js";

/**
 * @typedef {object} Source
 * @property {import("../engine.js").Engine} engine
 * @property {import("../engine.js").Client} db
 * @property {Uint8Array} key
 * @property {readonly string[]} picks The values of the buttons pressed in its drawings, in order.
 *
 * @typedef {object} Value
 * @property {number} size
 * @property {[one: string, many?: string]} unit
 * @property {number} [shown] How much of it has been read.
 * @property {string[]} [facts]
 * @property {Record<string, () => Node>} drawings By name, the likeliest first.
 *
 * @typedef {(source: Source) => Promise<Value>} Reader
 */

/** @type {Record<string, [badge: string, read: Reader]>} By what TYPE replies. */
const TYPES = {
  string: ["string", string],
  list: ["list", list],
  hash: ["hash", hash],
  set: ["set", set],
  zset: ["zset", zset],
  stream: ["stream", stream],
  array: ["array", array],
  vectorset: ["vector", vectorSet],
  "ReJSON-RL": ["json", json],
  "TSDB-TYPE": ["series", series],
  "MBbloom--": ["bloom", bloom],
  MBbloomCF: ["cuckoo", cuckoo],
  "CMSk-TYPE": ["cms", countMin],
  "TopK-TYPE": ["top-k", topK],
  "TDIS-TYPE": ["digest", digest],
};

/** @param {string} type */
export function badgeOf(type) {
  return TYPES[type]?.[0] ?? type;
}

/**
 * @param {string} type
 * @param {Source} source
 */
export async function inspect(type, source) {
  const read = TYPES[type]?.[1];
  if (!read) throw new Error(`This page has no view of a ${type}.`);
  return read(source);
}
