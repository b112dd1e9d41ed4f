// Reads the start of a value of each type, and says how it can be drawn.

import { html } from "./dom.js";
import { bars, bits, map, table } from "./drawings.js";
import { SHOWN_BYTES, asText, duration, label, quote } from "./text.js";

/**
 * @typedef {import("ruddle").Client<Uint8Array, "async">} Client
 *
 * @typedef {object} Value
 * @property {number} size
 * @property {[one: string, many?: string]} unit
 * @property {number} [shown] How much of it has been read.
 * @property {Record<string, () => Node>} drawings By name, the likeliest first.
 *
 * @typedef {(db: Client, key: Uint8Array) => Promise<Value>} Reader
 */

const MAX_ITEMS = 200;
const MAX_BITMAP_BYTES = 128;

/** @type {Reader} */
async function string(db, key) {
  const [size, bytes] = await Promise.all([db.strlen(key), db.getrange(key, 0, SHOWN_BYTES - 1)]);
  // Any string may begin as a HyperLogLog does, and PFCOUNT would write its result into the value.
  const isSketch = label(bytes.subarray(0, 4)) === "HYLL";
  const estimate = isSketch ? await db.pfcount(key, key).catch(() => undefined) : undefined;
  if (estimate !== undefined) {
    const figure = html("b", `≈ ${estimate.toLocaleString("en")}`);
    const drawing = html("p.figure", figure, "distinct items, in a HyperLogLog");
    return { size, unit: ["byte"], drawings: { Estimate: () => drawing } };
  }
  const text = asText(bytes, bytes.length < size);
  const asBits = { Bits: () => bits(bytes.subarray(0, MAX_BITMAP_BYTES), size) };
  const asString = { Text: () => html("pre", text ?? quote(bytes)) };
  const drawings = text === undefined ? { ...asBits, ...asString } : { ...asString, ...asBits };
  return { size, unit: ["byte"], shown: bytes.length, drawings };
}

/** @type {Reader} */
async function list(db, key) {
  const [size, items] = await Promise.all([db.llen(key), db.lrange(key, 0, MAX_ITEMS - 1)]);
  const rows = items.map((item, index) => [String(index), label(item)]);
  const drawings = { List: () => table(["Index", "Element"], rows) };
  return { size, unit: ["element"], shown: items.length, drawings };
}

/** @type {Reader} */
async function hash(db, key) {
  const [size, pairs] = await Promise.all([
    db.hlen(key),
    first(db.hscanIterator(key, { count: MAX_ITEMS })),
  ]);
  const ttls = pairs.length > 0 ? await db.hpttl(key, pairs.map(([field]) => field)) : [];
  const hasTtls = ttls.some((ms) => ms >= 0);
  const rows = pairs.map((pair, at) => {
    const ms = Number(ttls[at]);
    return [...pair.map(label), ...(hasTtls ? [ms >= 0 ? duration(ms) : ""] : [])];
  });
  const drawings = { Fields: () => table(["Field", "Value", ...(hasTtls ? ["TTL"] : [])], rows) };
  return { size, unit: ["field"], shown: pairs.length, drawings };
}

/** @type {Reader} */
async function set(db, key) {
  const [size, members] = await Promise.all([
    db.scard(key),
    first(db.sscanIterator(key, { count: MAX_ITEMS })),
  ]);
  const drawings = { Members: () => html("ul.chips", ...members.map((m) => html("li", label(m)))) };
  return { size, unit: ["member"], shown: members.length, drawings };
}

/** @type {Reader} */
async function zset(db, key) {
  const [size, scored] = await Promise.all([
    db.zcard(key),
    db.zrange(key, 0, MAX_ITEMS - 1, { rev: true, withscores: true }),
  ]);
  const ranking = { Ranking: () => bars(scored.map(([member, score]) => [label(member), score])) };
  // A place is a score of 52 bits. Smaller ones, such as times in milliseconds, lie in the Pacific.
  const arePlaces = scored.every(([, s]) => Number.isInteger(s) && s >= 2 ** 44 && s < 2 ** 52);
  const members = arePlaces ? scored.map(([member]) => member) : [];
  const positions = members.length > 0 ? await db.geopos(key, members) : [];
  const places = members.flatMap((member, at) => {
    const position = positions[at];
    return position ? [{ name: label(member), longitude: position[0], latitude: position[1] }] : [];
  });
  const drawings = places.length > 0 ? { Map: () => map(places), ...ranking } : ranking;
  return { size, unit: ["member"], shown: scored.length, drawings };
}

/** @type {Reader} */
async function stream(db, key) {
  const [size, entries] = await Promise.all([
    db.xlen(key),
    db.xrevrange(key, "+", "-", { count: MAX_ITEMS }),
  ]);
  const rows = entries.map(([id, words]) => [
    label(id),
    html("span.pairs", ...words.map((word, at) => html(at % 2 ? "span" : "i", label(word)))),
  ]);
  const drawings = { Entries: () => table(["ID, newest first", "Fields"], rows) };
  return { size, unit: ["entry", "entries"], shown: entries.length, drawings };
}

/** @type {Reader} */
async function bloom(db, key) {
  const [size, info] = await Promise.all([db.bfCard(key), db.bfInfo(key)]);
  const rows = Object.entries(info ?? {}).map(([name, value]) => [name, String(value ?? "none")]);
  return { size, unit: ["item"], drawings: { Filter: () => table(["Bloom filter", ""], rows) } };
}

/**
 * @template T
 * @param {AsyncIterable<T>} source
 */
async function first(source) {
  const items = [];
  for await (const item of source) if (items.push(item) === MAX_ITEMS) break;
  return items;
}

/** @type {Record<string, Reader>} By what TYPE replies. */
const READERS = { string, list, hash, set, zset, stream, "MBbloom--": bloom };

/**
 * @param {Client} db
 * @param {Uint8Array} key
 * @param {string} type
 */
export function inspect(db, key, type) {
  return READERS[type]?.(db, key);
}
