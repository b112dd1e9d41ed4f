// The forms that values are shown in.

import { html, set, svg } from "./dom.js";
import { counted } from "./text.js";

/** No drawing has more elements of a value than this. */
export const MAX_ITEMS = 200;

/**
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
export function table(headings, rows) {
  const head = html("thead", html("tr", ...headings.map((heading) => html("th", heading))));
  const body = rows.map((cells) => html("tr", ...cells.map((cell) => html("td", cell))));
  return html("table", head, html("tbody", ...body));
}

/** @param {[name: string, score: number][]} ranking Highest first. */
export function bars(ranking) {
  const finite = ranking.map(([, score]) => score).filter(Number.isFinite);
  const [low, high] = [Math.min(0, ...finite), Math.max(0, ...finite)];
  const items = ranking.map(([name, score]) => {
    const share = Math.min(Math.max((score - low) / (high - low || 1), 0), 1);
    const item = html("li", html("span", name), html("b", String(score).replace("Infinity", "inf")));
    item.style.setProperty("--share", `${(100 * share).toFixed(1)}%`);
    return item;
  });
  return html("ol.bars", ...items);
}

/**
 * Rows of 16 bits, after the offset of the first.
 * @param {Uint8Array} bytes The start of a string.
 * @param {number} size The length of all of it.
 */
export function bits(bytes, size) {
  const values = [...bytes].flatMap((byte) => [7, 6, 5, 4, 3, 2, 1, 0].map((n) => (byte >> n) & 1));
  const cells = values.map((bit, offset) => html(bit ? "b" : "span", String(offset)));
  const ones = values.flatMap((bit, offset) => (bit ? [offset] : []));
  const scope = `${size > bytes.length ? "the first " : ""}${counted(values.length, "bit")}`;
  const grid = set(html("div.bits", ...cells), { role: "img", "aria-label": `Set: ${ones}` });
  return html("figure", grid, html("figcaption", `${ones.length} set, of ${scope}`));
}

const [WIDTH, HEIGHT, MARGIN] = [400, 320, 36];
const MAX_NAMED_PLACES = 30;
const GRID_DEGREES = [0.001, 0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 90];

/** @param {{ name: string, longitude: number, latitude: number }[]} places */
export function map(places) {
  const [east, width] = extent(places.map(({ longitude }) => longitude));
  const [north, height] = extent(places.map(({ latitude }) => latitude));
  // A degree of longitude is shorter away from the equator.
  const squeeze = Math.cos((north * Math.PI) / 180);
  const scale = Math.min((WIDTH - 3 * MARGIN) / (width * squeeze), (HEIGHT - 2 * MARGIN) / height);
  const toX = (/** @type {number} */ degrees) => WIDTH / 2 + (degrees - east) * scale * squeeze;
  const toY = (/** @type {number} */ degrees) => HEIGHT / 2 - (degrees - north) * scale;

  const step = GRID_DEGREES.find((degrees) => degrees * scale * squeeze >= 48) ?? 90;
  const ticks = (/** @type {number} */ middle, /** @type {number} */ limit) =>
    Array.from({ length: 13 }, (_, at) => (Math.round(middle / step) + at - 6) * step)
      .map((degrees) => Number(degrees.toFixed(3)))
      .filter((degrees) => Math.abs(degrees) <= limit);
  const meridians = ticks(east, 180).flatMap((degrees) => [
    svg("path", { d: `M${toX(degrees)} 0V${HEIGHT}` }),
    svg("text", { x: toX(degrees) + 3, y: HEIGHT - 5 }, bearing(degrees, "E", "W")),
  ]);
  const parallels = ticks(north, 90).flatMap((degrees) => [
    svg("path", { d: `M0 ${toY(degrees)}H${WIDTH}` }),
    svg("text", { x: 4, y: toY(degrees) - 4 }, bearing(degrees, "N", "S")),
  ]);
  const marks = places.flatMap(({ name, longitude, latitude }) => {
    const [x, y] = [toX(longitude), toY(latitude)];
    const dot = svg("circle", { cx: x, cy: y, r: 4.5 }, svg("title", {}, name));
    return places.length > MAX_NAMED_PLACES ? [dot] : [dot, svg("text", { x, y: y - 10 }, name)];
  });
  const grid = svg("g", { class: "grid", "aria-hidden": true }, ...meridians, ...parallels);
  const viewBox = `0 0 ${WIDTH} ${HEIGHT}`;
  return svg("svg", { class: "map", viewBox }, grid, svg("g", { class: "places" }, ...marks));
}

/**
 * @param {number[]} degrees
 * @returns {[middle: number, span: number]}
 */
function extent(degrees) {
  const [low, high] = [Math.min(...degrees), Math.max(...degrees)];
  return [(low + high) / 2, Math.max(high - low, 0.01)];
}

/**
 * @param {number} degrees
 * @param {string} positive
 * @param {string} negative
 */
function bearing(degrees, positive, negative) {
  return `${Math.abs(degrees)}°${degrees > 0 ? positive : degrees < 0 ? negative : ""}`;
}
