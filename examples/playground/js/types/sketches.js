// Bloom and cuckoo filters, count-min, top-k and t-digest.

import { MAX_ITEMS, bars, table } from "../drawings.js";
import { label } from "../text.js";
import { chart } from "./series.js";

/** @typedef {import("./index.js").Reader} Reader */

const EVERY_PERCENT = Array.from({ length: 101 }, (_, percent) => percent);
const NOTABLE_PERCENTS = [0, 1, 10, 25, 50, 75, 90, 95, 99, 100];

/**
 * A sketch that shows only what its INFO command says.
 * @param {string} command
 * @param {string} noun
 * @param {string} counted The field that has the number of items.
 * @returns {Reader}
 */
function described(command, noun, counted) {
  return async ({ db, key }) => {
    const info = /** @type {Record<string, number | null>} */ (await db.call(command, key));
    const rows = Object.entries(info).map(([name, value]) => [name, String(value ?? "none")]);
    return { size: Number(info[counted]), unit: ["item"], drawings: { Sketch: () => table([noun, ""], rows) } };
  };
}

export const bloom = described("BF.INFO", "Bloom filter", "Number of items inserted");
export const cuckoo = described("CF.INFO", "Cuckoo filter", "Number of items inserted");
export const countMin = described("CMS.INFO", "Count-min sketch", "count");

/** @type {Reader} */
export async function topK({ db, key }) {
  const listed = /** @type {Uint8Array[]} */ (await db.call("TOPK.LIST", key, "WITHCOUNT"));
  /** @type {[name: string, count: number][]} */
  const ranking = Array.from({ length: Math.min(listed.length / 2, MAX_ITEMS) }, (_, at) => [
    label(listed[2 * at] ?? new Uint8Array()),
    Number(listed[2 * at + 1]),
  ]);
  const drawings = { Ranking: () => bars(ranking) };
  return { size: listed.length / 2, unit: ["leader"], shown: ranking.length, drawings };
}

/** @type {Reader} */
export async function digest({ db, key }) {
  const shares = EVERY_PERCENT.map((percent) => percent / 100);
  const [info, values] = /** @type {[{ Observations: number }, number[]]} */ (
    await Promise.all([db.call("TDIGEST.INFO", key), db.call("TDIGEST.QUANTILE", key, ...shares)])
  );
  const rows = NOTABLE_PERCENTS.map((percent) => [`${percent}%`, String(values[percent])]);
  return {
    size: Number(info.Observations),
    unit: ["value"],
    drawings: {
      Chart: () => chart([...values.entries()], (percent) => `${percent}%`),
      Percentiles: () => table(["Share of the values", "Lies below"], rows),
    },
  };
}
