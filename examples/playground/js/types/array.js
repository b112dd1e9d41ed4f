// An array, whose indexes may lie far apart.

import { html } from "../dom.js";
import { MAX_ITEMS, table } from "../drawings.js";
import { counted, label } from "../text.js";

const LAST_INDEX = 2n ** 64n - 2n;

/** @typedef {number | bigint | string} Index One of 63 bits or more comes as text. */

/** @type {import("./index.js").Reader} */
export async function array({ db, key }) {
  const [size, length, items] = /** @type {[Index, Index, [Index, Uint8Array][]]} */ (
    await Promise.all([
      db.call("ARCOUNT", key),
      db.call("ARLEN", key),
      db.call("ARSCAN", key, 0, LAST_INDEX, "LIMIT", MAX_ITEMS),
    ])
  );
  let next = 0n;
  const rows = items.flatMap(([given, value]) => {
    const [index, gap] = [BigInt(given), BigInt(given) - next];
    next = index + 1n;
    const row = [String(index), label(value)];
    return gap > 0n ? [["⋮", html("i", counted(gap, "empty slot"))], row] : [row];
  });
  return {
    size: Number(size),
    unit: ["element"],
    shown: items.length,
    facts: [`length ${BigInt(length).toLocaleString("en")}`],
    drawings: { Elements: () => table(["Index", "Element"], rows) },
  };
}
