// A vector set: one element's nearest neighbours, among the first few others.

import { html, set } from "../dom.js";
import { MAX_ITEMS, bars, table } from "../drawings.js";
import { scatter } from "../scatter.js";
import { asWord, counted, label } from "../text.js";

const NEIGHBOURS = 10;
/** Fewer vectors are read where they are long, but always an element and its neighbours. */
const MAX_NUMBERS = 30_000;
const MAX_CELLS = 24;

/** @type {WeakMap<object, Map<string, Uint8Array>>} The elements that were drawn, by the key's picks. */
const drawn = new WeakMap();

/** @type {import("./index.js").Reader} */
export async function vectorSet({ engine, db, key, picks }) {
  const info = /** @type {Record<string, unknown>} */ (await db.call("VINFO", key));
  const dimensions = Number(info["vector-dim"]);
  const count = Math.max(Math.min(Math.floor(MAX_NUMBERS / dimensions), MAX_ITEMS), 1);
  const firsts = /** @type {Uint8Array[]} */ (await db.call("VRANGE", key, "-", "+", count));
  const picked = drawn.get(picks)?.get(picks.at(-1) ?? "");
  const isThere = picked && (await db.call("VISMEMBER", key, picked));
  const centre = (isThere ? picked : firsts[0]) ?? new Uint8Array();

  const ranking = await db.call("VSIM", key, "ELE", centre, "COUNT", NEIGHBOURS + 1, "WITHSCORES");
  const nearest = /** @type {[name: Uint8Array, score: number][]} */ (ranking);
  const all = [...firsts, centre, ...nearest.map(([name]) => name)];
  const names = new Map(all.map((name) => [asWord(name), name]));
  drawn.set(picks, names);
  /** @type {[string, ...Uint8Array[]][]} */
  const commands = [];
  for (const name of names.values()) commands.push(["VEMB", key, name], ["VGETATTR", key, name]);
  const replies = await engine.ask("transact", commands);
  const elements = [...names].map(([word, name], at) => ({
    word,
    name: label(name),
    vector: /** @type {number[] | null} */ (replies[2 * at]) ?? [],
    attributes: textOf(replies[2 * at + 1]),
  }));
  const neighbours = nearest
    .map(([name, score]) => ({ word: asWord(name), name: label(name), score: Number(score.toFixed(4)) }))
    .filter(({ word }) => word !== asWord(centre))
    .slice(0, NEIGHBOURS);

  const drawings = {
    Space: () => scatter(elements, asWord(centre), neighbours.slice(0, 3).map(({ word }) => word)),
    Nearest: () =>
      html(
        "figure",
        html("figcaption", `Most like ${label(centre)}, where 1 is the same direction`),
        bars(neighbours.map(({ name, score }) => [name, score])),
      ),
    Vectors: () =>
      table(
        ["Element", "Vector", "Attributes"],
        elements.map(({ name, vector, attributes }) => [name, strip(vector), attributes]),
      ),
  };
  const facts = [counted(dimensions, "dimension"), textOf(info["quant-type"])];
  return { size: Number(info.size), unit: ["vector"], shown: elements.length, facts, drawings };
}

/** @param {unknown} reply */
function textOf(reply) {
  return reply instanceof Uint8Array ? label(reply) : String(reply ?? "");
}

/**
 * The first components, as one gradient: warm above zero and cool below.
 * @param {number[]} vector
 */
function strip(vector) {
  const first = vector.slice(0, MAX_CELLS);
  const peak = Math.max(...first.map(Math.abs)) || 1;
  const stops = first.map((value, at) => {
    const [hue, share] = [value < 0 ? "--cool" : "--accent", Math.round((100 * Math.abs(value)) / peak)];
    const colour = `color-mix(in srgb, var(${hue}) ${share}%, var(--page))`;
    return `${colour} 0 ${((100 * (at + 1)) / first.length).toFixed(1)}%`;
  });
  const numbers = first.map((value) => Number(value.toPrecision(3))).join(", ");
  const title = vector.length > MAX_CELLS ? `${numbers}, …` : numbers;
  const cells = set(html("span.strip"), { role: "img", title });
  cells.style.background = `linear-gradient(to right, ${stops})`;
  return cells;
}
