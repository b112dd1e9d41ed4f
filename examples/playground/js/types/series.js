// A time series: its last samples, as a line and as a table.

import { html, svg } from "../dom.js";
import { MAX_ITEMS, table } from "../drawings.js";
import { label } from "../text.js";

/** @typedef {[unixMs: number | bigint, value: number]} Sample */

const [WIDTH, HEIGHT] = [400, 240];
const [LEFT, RIGHT, TOP, BOTTOM] = [14, 386, 26, 196];
const MAX_DOTS = 40;

/** @type {import("./index.js").Reader} */
export async function series({ db, key }) {
  const [info, samples] = /** @type {[{ totalSamples: number, labels: object }, Sample[]]} */ (
    await Promise.all([db.call("TS.INFO", key), db.call("TS.REVRANGE", key, "-", "+", "COUNT", MAX_ITEMS)])
  );
  const rows = samples.map(([ms, value]) => [String(ms), dateOf(Number(ms)), String(value)]);
  return {
    size: info.totalSamples,
    unit: ["sample"],
    shown: samples.length,
    facts: Object.entries(info.labels).slice(0, 8).map(([name, value]) => `${name}=${label(value)}`),
    drawings: {
      Chart: () => chart(samples.toReversed(), dateOf),
      Samples: () => table(["Time, newest first", "UTC", "Value"], rows),
    },
  };
}

/**
 * @param {Sample[]} samples From left to right.
 * @param {(place: number) => string} nameOf For the two ends of the level axis.
 */
export function chart(samples, nameOf) {
  const points = samples.filter(([, value]) => Number.isFinite(value));
  if (points.length === 0) return html("i", "There is no number to draw.");
  const [times, values] = [points.map(([ms]) => Number(ms)), points.map(([, value]) => value)];
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const places = points.map(([ms, value]) => ({
    cx: LEFT + (RIGHT - LEFT) * share(Number(ms), first, last),
    cy: BOTTOM - (BOTTOM - TOP) * share(value, low, high),
  }));
  const grid = svg(
    "g",
    { class: "grid" },
    svg("path", { d: `M0 ${TOP}H${WIDTH}M0 ${BOTTOM}H${WIDTH}` }),
    svg("text", { x: LEFT, y: TOP - 8 }, String(high)),
    svg("text", { x: LEFT, y: BOTTOM + 16 }, String(low)),
    svg("text", { x: LEFT, y: HEIGHT - 8 }, nameOf(first)),
    svg("text", { x: RIGHT, y: HEIGHT - 8, "text-anchor": "end" }, nameOf(last)),
  );
  const line = svg("polyline", { points: places.map(({ cx, cy }) => `${cx},${cy}`).join(" ") });
  const dots = places.length > MAX_DOTS ? [] : places.map((place) => svg("circle", { ...place, r: 3 }));
  return svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}` }, grid, line, ...dots);
}

/**
 * Halves are taken, since the difference of two numbers may be too large for one.
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function share(value, low, high) {
  return high / 2 > low / 2 ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
}

/** @param {number} unixMs */
function dateOf(unixMs) {
  return new Date(unixMs).toJSON()?.replace("T", " ").replace(/(\.000)?Z$/, "") ?? "";
}
