// From the arguments of a typed method to the words of its command.
//
// A method's form, in table.ts, is a list of these:
//
//   WORD    itself                          .  ?    an argument, and one that may be left out
//   1 2 3   an argument that is a list of   z       pairs of member and score, which Redis takes
//           words, pairs or triples                 the other way round
//   1?      a list that may be left out     #       the length of the next list
//   -name   an option that is a flag        =name   an option with a value, or an array of them
//   +name   an option that may repeat       &  $    the command blocks; its reply is binary
//   !name   an option for the package, which
//           the command does not get        v  e    a vector, and one that may be an element's name
//
// An option's property has a capital after each - or _ in its name, and after a ~, which is not sent.

import { wrongType } from "../errors.js";
import { isRanking } from "../reply.js";
import { type Word, isBytes, notAnArgument, toWord } from "../request.js";
import { toSignal } from "../signals.js";
import { vectorWords } from "./vector.js";

type Options = Readonly<Record<string, unknown>>;

interface Part {
  readonly kind: "word" | "value" | "vector" | "list" | "length" | "option";
  /** The word, the sign of the list or the vector, or the option's name. */
  readonly text: string;
  /** The option as the command spells it. */
  readonly keyword?: string;
  /** The option's sign, or `?` if an argument may be left out. */
  readonly mark: string;
}

const SIGNS: Readonly<Record<string, Part["kind"]>> = {
  ".": "value",
  "?": "value",
  "#": "length",
  "-": "option",
  "=": "option",
  "+": "option",
  "!": "option",
  1: "list",
  2: "list",
  3: "list",
  z: "list",
  v: "vector",
  e: "vector",
};

function toPart(token: string): Part {
  const sign = token.charAt(0);
  const kind = SIGNS[sign] ?? "word";
  if (kind === "option") {
    const text = token.slice(1).replace(/[-_~](.)/g, (_, letter: string) => letter.toUpperCase());
    return { kind, text, keyword: token.slice(1).replaceAll("~", ""), mark: sign };
  }
  return { kind, text: kind === "word" ? token : sign, mark: token.endsWith("?") ? "?" : "" };
}

export function isRecord(value: unknown): value is Options {
  return Object.prototype.toString.call(value) === "[object Object]" && !isIterable(value);
}

function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value && !isBytes(value);
}

/** Makes the result of a method from its reply, as text. */
export type Shape = (reply: unknown) => unknown;

export class Form {
  readonly shape: Shape | undefined;
  readonly isBinary: boolean;
  readonly isRanking: boolean;
  readonly #method: string;
  readonly #parts: readonly Part[];
  readonly #optionNames: readonly string[];
  readonly #blocks: boolean;
  readonly #parameters: number;
  readonly #requiredParameters: number;
  /** It has just one list, which therefore takes any surplus of arguments. */
  readonly #spreads: boolean;
  /** The command's name, if nothing but single arguments and options follow it. */
  readonly #plainName: string | undefined;

  constructor(method: string, form: string) {
    const tokens = form.split(" ");
    this.#method = method;
    this.isBinary = tokens.includes("$");
    this.isRanking = isRanking(method);
    this.#blocks = tokens.includes("&");
    this.#parts = tokens.filter((token) => token !== "$" && token !== "&").map(toPart);
    const parameters = this.#parts.filter(({ kind }) => ["value", "vector", "list"].includes(kind));
    this.#parameters = parameters.length;
    this.#requiredParameters = parameters.filter(({ mark }) => mark === "").length;
    this.#spreads = parameters.filter(({ kind }) => kind === "list").length === 1;
    this.#optionNames = this.#parts.flatMap(({ kind, text }) => (kind === "option" ? text : []));
    const [name, ...rest] = this.#parts;
    const isPlain = rest.every(({ kind }) => kind === "value" || kind === "option");
    this.#plainName = isPlain ? name?.text : undefined;
  }

  /** Whether the method returns a promise for these arguments, even if it need not wait. */
  mayBlock(args: readonly unknown[]): boolean {
    if (this.#blocks || args.length <= this.#parameters) return this.#blocks;
    return this.#optionsIn(args)?.block !== undefined;
  }

  signal(args: readonly unknown[]): AbortSignal | undefined {
    const takesOne = this.#optionNames.includes("signal");
    return takesOne ? toSignal(this.#optionsIn(args)?.signal, this.#method) : undefined;
  }

  #optionsIn(args: readonly unknown[]): Options | undefined {
    return args.findLast((value) => value !== undefined) as Options | undefined;
  }

  words(args: readonly unknown[]): Word[] {
    // The commonest calls, in a form that lets the array be allocated once.
    const name = args.length === this.#requiredParameters ? this.#plainName : undefined;
    if (name !== undefined && args.length === 1) return [name, this.#word(args[0], 1)];
    if (name !== undefined && args.length === 2) {
      return [name, this.#word(args[0], 1), this.#word(args[1], 2)];
    }
    return this.#anyWords(args);
  }

  #anyWords(args: readonly unknown[]): Word[] {
    let count = args.length;
    while (count > this.#requiredParameters && args[count - 1] === undefined) count--;
    const hasOptions = count > this.#requiredParameters && isRecord(args[count - 1]);
    const options = hasOptions ? this.#checked(args[--count] as Options) : undefined;
    while (count > this.#requiredParameters && args[count - 1] === undefined) count--;
    const surplus = Math.max(count - this.#parameters, 0);
    if (surplus > 0 && !this.#spreads) {
      const hint = this.#optionNames.length > 0 ? ", and then an object of options" : "";
      throw new TypeError(`${this.#method} takes at most ${this.#parameters} arguments${hint}`);
    }

    const words: Word[] = [];
    let at = 0;
    let lengthAt = 0;
    for (const part of this.#parts) {
      if (part.kind === "word") {
        words.push(part.text);
      } else if (part.kind === "value") {
        if (at < count || part.mark === "") words.push(this.#word(args[at], ++at));
      } else if (part.kind === "vector") {
        const place = ++at;
        words.push(...vectorWords(args[place - 1], part.text === "e", () => this.#describe(place)));
      } else if (part.kind === "option") {
        if (options) this.#addOption(words, part, options[part.text]);
      } else if (part.kind === "length") {
        lengthAt = words.push("0") - 1;
      } else {
        const isLeftOut = part.mark === "?" && (at >= count || args[at] === undefined);
        const length = isLeftOut ? 0 : this.#addList(words, part.text, args, at, surplus + 1);
        if (lengthAt > 0) words[lengthAt] = String(length);
        lengthAt = 0;
        at += surplus + 1;
      }
    }
    return words;
  }

  #word(value: unknown, place: number | string): Word {
    return toWord(value) ?? notAnArgument(this.#describe(place), value);
  }

  #describe(place: number | string): string {
    return `${typeof place === "number" ? "argument" : "option"} ${place} of ${this.#method}`;
  }

  #checked(options: Options): Options {
    for (const name in options) {
      if (this.#optionNames.includes(name)) continue;
      const known = this.#optionNames.join(", ") || "none";
      throw new TypeError(`${this.#method} has no option '${name}': it has ${known}`);
    }
    return options;
  }

  #addOption(words: Word[], { text: name, keyword = name, mark }: Part, value: unknown): void {
    if (value === undefined || mark === "!") return;
    if (mark === "-" && !Array.isArray(value)) {
      if (typeof value !== "boolean") throw wrongType(this.#describe(name), "a boolean", value);
      if (value) words.push(keyword);
      return;
    }
    for (const each of mark === "+" && Array.isArray(value) ? value : [value]) {
      words.push(keyword);
      for (const word of Array.isArray(each) ? each : [each]) words.push(this.#word(word, name));
    }
  }

  /** Adds the list that `count` arguments from `at` on make up, and returns its length. */
  #addList(
    words: Word[],
    sign: string,
    args: readonly unknown[],
    at: number,
    count: number,
  ): number {
    const width = sign === "z" ? 2 : Number(sign);
    const start = words.length;
    const first = args[at];
    const items = width === 2 && isRecord(first) ? Object.entries(first) : first;
    if (count > 1 || !isIterable(items)) {
      for (let next = at; next < at + count; next++) words.push(this.#word(args[next], next + 1));
    } else if (width === 1) {
      for (const item of items) words.push(this.#word(item, at + 1));
    } else {
      for (const item of items) {
        if (!Array.isArray(item) || item.length !== width) {
          throw wrongType(`each item of ${this.#describe(at + 1)}`, `an array of ${width}`, item);
        }
        const ordered = sign === "z" ? [item[1], item[0]] : item;
        for (const word of ordered) words.push(this.#word(word, at + 1));
      }
    }
    return Math.ceil((words.length - start) / width);
  }
}
