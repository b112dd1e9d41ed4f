// A JSON document as a tree. A small one is read whole. Of a large one, only what is open is read.

import { html, set } from "../dom.js";
import { SHOWN_BYTES, counted, label } from "../text.js";

/**
 * @typedef {object} Leaf
 * @property {string} text As JSON, unless it is only a note.
 * @property {boolean} [isNote]
 *
 * @typedef {object} Branch
 * @property {boolean} isArray
 * @property {number} length
 * @property {(count: number) => Promise<[name: string, Part][]>} read Its first members.
 *
 * @typedef {Leaf | Branch} Part
 * @typedef {string | Parsed[] | { [name: string]: Parsed }} Parsed
 * @typedef {import("./index.js").Source} Source
 */

const MAX_WHOLE_BYTES = 128 * 1024;
/** A branch shows this many members, and as many again at each press of "more". */
const PAGE = 50;
/** Branches open by themselves while the tree has fewer rows. */
const ROWS_OPENED = 60;
/** JSON.OBJKEYS gives all the names or none. */
const MAX_NAMES = 100_000;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @type {import("./index.js").Reader} */
export async function json(source) {
  const { db, key, picks } = source;
  const bytes = Number(await db.call("MEMORY", "USAGE", key));
  const [root = { text: "null" }] =
    bytes <= MAX_WHOLE_BYTES
      ? [toPart(parse(/** @type {Uint8Array} */ (await db.call("JSON.GET", key))))]
      : await readParts(source, ["$"]);
  const tree = html("ul.tree", await grow(root, picks));
  const [size, unit] = "text" in root ? [1, "value"] : [root.length, unitOf(root)];
  return { size, unit: [unit], drawings: { Tree: () => tree } };
}

/**
 * Each name and scalar becomes a string of its own JSON text. `JSON.parse` alone would round large
 * integers, lose the point of `1.0`, and move names that are numbers to the front.
 * @param {Uint8Array} bytes
 * @returns {Parsed}
 */
function parse(bytes) {
  const scalars = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s,:[\]{}]+/g;
  return JSON.parse(decoder.decode(bytes).replace(scalars, (text) => JSON.stringify(text)));
}

/**
 * @param {Parsed} parsed
 * @returns {Part}
 */
function toPart(parsed) {
  if (typeof parsed === "string") return { text: parsed };
  const [isArray, members] = [Array.isArray(parsed), Object.entries(parsed)];
  return {
    isArray,
    length: members.length,
    read: async (count) =>
      members.slice(0, count).map(([name, value]) => [isArray ? name : JSON.parse(name), toPart(value)]),
  };
}

/**
 * Reads the parts at some paths, in a time that does not depend on what lies below them.
 * @param {Source} source
 * @param {string[]} paths
 * @returns {Promise<Part[]>}
 */
async function readParts(source, paths) {
  const { engine, key } = source;
  /** @param {(at: number) => string} commandAt */
  const ask = async (commandAt) => {
    const replies = await engine.ask("transact", paths.map((path, at) => [commandAt(at), key, path]));
    return replies.map((reply) => [reply].flat(2)[0]);
  };
  const types = (await ask(() => "JSON.TYPE")).map((type) => (type instanceof Uint8Array ? label(type) : ""));
  /** @type {Record<string, string>} */
  const measures = { object: "JSON.OBJLEN", array: "JSON.ARRLEN" };
  const lengths = (await ask((at) => measures[types[at] ?? ""] ?? "JSON.STRLEN")).map(Number);
  const isShort = (/** @type {number} */ at) =>
    !measures[types[at] ?? ""] && !(Number(lengths[at]) > MAX_WHOLE_BYTES);
  const texts = await ask((at) => (isShort(at) ? "JSON.GET" : "JSON.TYPE"));

  return paths.map((path, at) => {
    const [type = "", length = 0] = [types[at], lengths[at]];
    if (!type) return { text: "No path can name this member.", isNote: true };
    if (isShort(at)) return { text: decoder.decode(/** @type {Uint8Array} */ (texts[at])).slice(1, -1) };
    if (type === "string") return { text: `A string of ${counted(length, "byte")}.`, isNote: true };
    if (type === "object" && length > MAX_NAMES) {
      return { text: `An object of ${counted(length, "member")}, too many to list.`, isNote: true };
    }
    const isArray = type === "array";
    /** @type {Branch["read"]} */
    const read = async (count) => {
      const names = isArray
        ? Array.from({ length: Math.min(count, length) }, (_, index) => String(index))
        : await readNames(source, path, count);
      const parts = await readParts(source, names.map((name) => path + step(name, isArray)));
      return parts.map((part, index) => [names[index] ?? "", part]);
    };
    return { isArray, length, read };
  });
}

/**
 * @param {Source} source
 * @param {string} path
 * @param {number} count
 */
async function readNames({ db, key }, path, count) {
  const [names] = /** @type {(Uint8Array[] | null)[]} */ (await db.call("JSON.OBJKEYS", key, path));
  return (names ?? []).slice(0, count).map((name) => decoder.decode(name));
}

/**
 * @param {string} name
 * @param {boolean} isIndex
 */
function step(name, isIndex) {
  if (isIndex) return `[${name}]`;
  if (/^[a-z_]\w*$/i.test(name)) return `.${name}`;
  const quote = name.includes('"') ? "'" : '"';
  return `[${quote}${name.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`)}${quote}]`;
}

/** @param {Branch} branch */
function unitOf({ isArray }) {
  return isArray ? "element" : "member";
}

/**
 * Draws level by level, so that the upper branches are the ones that open by themselves. Only they
 * count towards the limit, so that a press on one branch never opens or closes another.
 * @param {Part} root
 * @param {readonly string[]} picks
 */
async function grow(root, picks) {
  const presses = (/** @type {string} */ value) => picks.filter((pick) => pick === value).length;
  const top = html("li");
  const queue = [{ item: top, path: "$", name: "$", part: root, mayOpen: true }];
  let rows = 0;
  for (const { item, path, name, part, mayOpen } of queue) {
    const title = set(html("span.name", cut(name) || '""'), { title: cut(path) });
    if ("text" in part || part.length === 0) {
      item.append(title, "text" in part ? drawLeaf(part) : html("i", part.isArray ? "[]" : "{}"));
      continue;
    }
    const opensItself = mayOpen && rows + Math.min(part.length, PAGE) <= ROWS_OPENED;
    if (opensItself) rows += Math.min(part.length, PAGE);
    const isOpen = opensItself !== (presses(path) % 2 === 1);
    const size = counted(part.length, unitOf(part));
    const summary = html("i", part.isArray ? `[${size}]` : `{${size}}`);
    item.append(set(html("button", title, summary), { value: path, "aria-expanded": isOpen }));
    if (!isOpen && !opensItself) continue;

    const members = await part.read(PAGE * (1 + presses(`more ${path}`)));
    const list = html("ul");
    for (const [at, [childName, child]] of members.entries()) {
      queue.push({
        item: list.appendChild(html("li")),
        path: path + step(childName, part.isArray),
        name: childName,
        part: child,
        mayOpen: opensItself && at < PAGE,
      });
    }
    const rest = part.length - members.length;
    const more = set(html("button.more", `${rest.toLocaleString("en")} more`), { value: `more ${path}` });
    if (rest > 0) list.append(html("li", more));
    if (isOpen) item.append(list);
  }
  return top;
}

/** @param {Leaf} leaf */
function drawLeaf({ text, isNote }) {
  if (isNote) return html("i", text);
  return html(`span.${text.startsWith('"') ? "quoted" : /^[-\d]/.test(text) ? "number" : "word"}`, cut(text));
}

/** @param {string} text */
function cut(text) {
  return text.length > SHOWN_BYTES ? `${text.slice(0, SHOWN_BYTES)}…` : text;
}
