// The classic types.

import { html } from "../dom.js";
import { MAX_ITEMS, bars, bits, map, table } from "../drawings.js";
import { SHOWN_BYTES, asText, duration, label, quote } from "../text.js";

/** @typedef {import("./index.js").Reader} Reader */

const MAX_BITMAP_BYTES = 128;
const YEAR_MS = 365 * 86_400_000;

/** @type {Reader} */
export async function string({ db, key }) {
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
export async function list({ db, key }) {
  const [size, items] = await Promise.all([db.llen(key), db.lrange(key, 0, MAX_ITEMS - 1)]);
  const rows = items.map((item, index) => [String(index), label(item)]);
  const drawings = { List: () => table(["Index", "Element"], rows) };
  return { size, unit: ["element"], shown: items.length, drawings };
}

/** @type {Reader} */
export async function hash({ db, key }) {
  const [size, words] = await Promise.all([db.hlen(key), first(db, "HSCAN", key, 2 * MAX_ITEMS)]);
  const pairs = words.flatMap((field, at) => (at % 2 ? [] : [{ field, value: words[at + 1] ?? field }]));
  const ttls = pairs.length > 0 ? await db.hpttl(key, pairs.map(({ field }) => field)) : [];
  const hasTtls = ttls.some((ms) => ms >= 0);
  const rows = pairs.map(({ field, value }, at) => {
    const ms = Number(ttls[at]);
    return [label(field), label(value), ...(hasTtls ? [ms >= 0 ? duration(ms) : ""] : [])];
  });
  const drawings = { Fields: () => table(["Field", "Value", ...(hasTtls ? ["TTL"] : [])], rows) };
  return { size, unit: ["field"], shown: pairs.length, drawings };
}

/** @type {Reader} */
export async function set({ db, key }) {
  const [size, members] = await Promise.all([db.scard(key), first(db, "SSCAN", key, MAX_ITEMS)]);
  const drawings = { Members: () => html("ul.chips", ...members.map((m) => html("li", label(m)))) };
  return { size, unit: ["member"], shown: members.length, drawings };
}

/** @type {Reader} */
export async function zset({ db, key }) {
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
  /** @type {Record<string, () => Node>} */
  const atlas = places.length > 0 ? { Map: () => map(places) } : {};
  const areTimes = scored.every(([, score]) => isLikelyTime(score));
  const drawings = areTimes ? { ...ranking, ...atlas } : { ...atlas, ...ranking };
  return { size, unit: ["member"], shown: scored.length, drawings };
}

/**
 * In microseconds, from 1990 until ten years from now.
 * @param {number} score
 */
function isLikelyTime(score) {
  return score / 1000 > 20 * YEAR_MS && score / 1000 < Date.now() + 10 * YEAR_MS;
}

/** @type {Reader} */
export async function stream({ db, key }) {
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

/**
 * The first words that a scan of a key gives.
 * @param {import("../engine.js").Client} db
 * @param {string} command
 * @param {Uint8Array} key
 * @param {number} count
 */
async function first(db, command, key, count) {
  /** @type {Uint8Array[]} */
  let words = [];
  let cursor = "0";
  do {
    const page = await db.call(command, key, cursor, "COUNT", MAX_ITEMS);
    const [next, found] = /** @type {[Uint8Array, Uint8Array[]]} */ (page);
    [cursor, words] = [label(next), words.concat(found)];
  } while (cursor !== "0" && words.length < count);
  return words.slice(0, count);
}
