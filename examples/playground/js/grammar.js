// Hints and completions, from the engine's own COMMAND DOCS.

import { label } from "./text.js";

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} type
 * @property {string} [token]
 * @property {string[]} [flags]
 * @property {Parameter[]} [arguments]
 *
 * @typedef {object} Doc
 * @property {string} summary
 * @property {string} group
 * @property {Parameter[]} [arguments]
 * @property {Record<string, Doc>} [subcommands]
 *
 * @typedef {{ word: string, note: string }} Completion
 * @typedef {{ key: Uint8Array, group: string }} Subject
 */

export class Grammar {
  /** @type {Map<string, Doc>} By names such as `CONFIG GET`. */
  #docs;

  /** @param {Record<string, Doc>} docs */
  constructor(docs) {
    const all = Object.entries(docs).flatMap((entry) => [
      entry,
      ...Object.entries(entry[1].subcommands ?? {}),
    ]);
    all.sort(([one], [other]) => (one < other ? -1 : 1));
    this.#docs = new Map(all.map(([name, doc]) => [name.replace("|", " ").toUpperCase(), doc]));
  }

  /** @param {import("./engine.js").Client} db */
  static async of(db) {
    return new Grammar(/** @type {Record<string, Doc>} */ (decoded(await db.call("COMMAND", "DOCS"))));
  }

  /**
   * The first key of a command, where counting finds it, and the command's group.
   * @param {readonly Uint8Array[]} words
   * @returns {Subject | undefined}
   */
  subjectOf(words) {
    const command = this.describe(words.slice(0, 2).map(label));
    if (!command) return undefined;
    const { name, group, parameters } = command;
    const at = parameters.findIndex((parameter) => leavesOf(parameter)[0]?.type === "key");
    const key = at >= 0 && locate(parameters, at) === at && words[name.split(" ").length + at];
    return key ? { key, group } : undefined;
  }

  /**
   * Describes the command that `words` begin. `current` is the parameter that the last word is
   * for, or -1 where that would take more than counting.
   * @param {string[]} words
   */
  describe(words) {
    for (const length of [2, 1]) {
      const name = words.slice(0, length).join(" ").toUpperCase();
      const doc = this.#docs.get(name);
      if (!doc) continue;
      const parameters = doc.arguments ?? [];
      const current = locate(parameters, words.length - 1 - name.split(" ").length);
      const { summary, group } = doc;
      return { name, summary, group, parameters, syntax: parameters.map(spell), current };
    }
    return undefined;
  }

  /**
   * What the last of `words` may be the start of.
   * @param {string[]} words
   * @param {string[]} keys
   * @returns {Completion[]}
   */
  complete(words, keys) {
    const start = words.at(-1) ?? "";
    const typed = words.join(" ").toUpperCase();
    const commands = [...this.#docs]
      .filter(([name]) => name.startsWith(typed) && !name.includes(" ", typed.length))
      .map(([name, { summary }]) => ({ word: name.split(" ").at(-1) ?? "", note: summary }));
    const { parameters = [], current = -1 } = this.describe(words.slice(0, -1).concat("")) ?? {};
    const possible = current < 0 ? parameters : parameters.slice(current, current + 1);
    const leaves = possible.flatMap(leavesOf);
    const keywords = new Set(leaves.flatMap(({ token }) => token ?? []));
    return [
      ...commands,
      ...[...keywords]
        .filter((word) => word.startsWith(start.toUpperCase()))
        .map((word) => ({ word, note: "option" })),
      ...(leaves.some(({ type }) => type === "key") ? keys : [])
        .filter((word) => word.startsWith(start))
        .map((word) => ({ word, note: "key" })),
    ];
  }
}

/**
 * @param {unknown} reply
 * @returns {unknown}
 */
function decoded(reply) {
  if (reply instanceof Uint8Array) return label(reply);
  if (Array.isArray(reply)) return reply.map(decoded);
  if (typeof reply !== "object" || reply === null) return reply;
  return Object.fromEntries(Object.entries(reply).map(([name, value]) => [name, decoded(value)]));
}

/**
 * @param {Parameter[]} parameters
 * @param {number} position
 */
function locate(parameters, position) {
  for (const [index, { flags = [], arguments: parts }] of parameters.entries()) {
    if (position < 0 || flags.includes("optional")) break;
    const repeatsToEnd = flags.includes("multiple") && index === parameters.length - 1;
    if (index === position || repeatsToEnd) return index;
    if (parts || flags.includes("multiple")) break;
  }
  return -1;
}

/**
 * @param {Parameter} parameter
 * @returns {Parameter[]}
 */
function leavesOf(parameter) {
  return parameter.arguments?.flatMap(leavesOf) ?? [parameter];
}

/**
 * @param {Parameter} parameter
 * @returns {string}
 */
function spell({ name, type, token, flags = [], arguments: parts }) {
  const once = parts?.map(spell).join(type === "oneof" ? "|" : " ") ?? token ?? name;
  const text = flags.includes("multiple") ? `${once} …` : once;
  if (flags.includes("optional")) return `[${text}]`;
  return type === "oneof" ? `<${text}>` : text;
}
