// Vectors as points on a plane, along the two directions in which they differ most.

import { html, set, svg } from "./dom.js";

/** Beyond this, only the chosen point and its neighbours are named. */
const MAX_NAMED = 24;
const ROUNDS = 30;
/** In percent of the drawing. */
const [MARGIN_X, MARGIN_Y] = [12, 10];

/**
 * @param {{ word: string, name: string, vector: number[] }[]} elements
 * @param {string} chosen
 * @param {string[]} neighbours
 */
export function scatter(elements, chosen, neighbours) {
  const [xs = [], ys = []] = project(elements.map(({ vector }) => vector));
  const [lefts, tops] = [spread(xs, MARGIN_X), spread(ys, MARGIN_Y)];
  const placed = elements.map((element, at) => ({ ...element, x: lefts[at] ?? 50, y: tops[at] ?? 50 }));
  const { x = 0, y = 0 } = placed.find(({ word }) => word === chosen) ?? {};
  const lines = placed
    .filter(({ word }) => neighbours.includes(word))
    .map((end) => svg("line", { x1: `${x}%`, y1: `${y}%`, x2: `${end.x}%`, y2: `${end.y}%` }));
  const points = placed.map((point) => {
    const isNear = neighbours.includes(point.word);
    const isNamed = isNear || point.word === chosen || elements.length <= MAX_NAMED;
    const isCovered = placed.some((other) => {
      return Math.abs(other.x - point.x) < 15 && other.y < point.y && other.y > point.y - 12;
    });
    const name = html(isCovered ? "span.below" : "span", point.name);
    const button = html(isNear ? "button.near" : "button", isNamed ? name : "");
    Object.assign(button.style, { left: `${point.x}%`, top: `${point.y}%` });
    return set(button, { value: point.word, title: point.name, "aria-pressed": point.word === chosen });
  });
  const caption = "Flattened to two dimensions. Choose a point to see its nearest.";
  const plane = html("div.plane", svg("svg", { "aria-hidden": true }, ...lines), ...points);
  return html("figure.space", plane, html("figcaption", caption));
}

/**
 * The first two principal components, by power iteration. VSIM compares directions, so lengths
 * are dropped first.
 * @param {number[][]} vectors
 */
function project(vectors) {
  const units = vectors.map(normalised);
  const mean = combine(units, units.map(() => 1 / units.length));
  let rows = units.map((unit) => combine([unit, mean], [1, -1]));
  return [0, 1].map(() => {
    let axis = mean.map((_, at) => Math.sin(at + 1));
    const along = () => rows.map((row) => dot(row, axis));
    for (let round = 0; round < ROUNDS; round++) axis = normalised(combine(rows, along()));
    const places = along();
    rows = rows.map((row, at) => combine([row, axis], [1, -(places[at] ?? 0)]));
    return places;
  });
}

/**
 * @param {number[]} one
 * @param {number[]} other
 */
function dot(one, other) {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += Number(one[at]) * (other[at] ?? 0);
  return sum;
}

/** @param {number[]} vector */
function normalised(vector) {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

/**
 * The weighted sum of some vectors.
 * @param {number[][]} vectors
 * @param {number[]} weights
 */
function combine(vectors, weights) {
  const sum = Array.from({ length: Math.max(...vectors.map(({ length }) => length)) }, () => 0);
  for (const [row, vector] of vectors.entries()) {
    const weight = weights[row] ?? 0;
    for (let at = 0; at < vector.length; at++) sum[at] = Number(sum[at]) + Number(vector[at]) * weight;
  }
  return sum;
}

/**
 * @param {number[]} values
 * @param {number} margin
 */
function spread(values, margin) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const share = (/** @type {number} */ value) => (high - low > 1e-6 ? (value - low) / (high - low) : 0.5);
  return values.map((value) => Number((margin + share(value) * (100 - 2 * margin)).toFixed(1)));
}
