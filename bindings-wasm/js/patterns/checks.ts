// Refuses the arguments that make no sense, and names them.

import { wrongType } from "../errors.js";

/** A name, a key or an id. The integer 7 is the same as "7". */
export type Item = string | number | bigint;

/** Turns values into strings and back. `JSON` is one. */
export interface Codec<T> {
  stringify(value: T): string;
  parse(stored: string): T;
}

// The scripts count microseconds in doubles, which these keep exact.
export const MAX_MS = 100 * 365 * 86_400_000;
const MAX_COUNT = 1e12;

export function number(what: string, value: unknown, least: number, most: number): number {
  if (typeof value !== "number") throw wrongType(what, "a number", value);
  if (value >= least && value <= most) return value;
  throw new RangeError(`${what} must be from ${least} to ${most}, not ${value}`);
}

export function count(what: string, value: unknown, least = 1, most = MAX_COUNT): number {
  const checked = number(what, value, least, most);
  if (Number.isInteger(checked)) return checked;
  throw new RangeError(`${what} must be an integer, not ${checked}`);
}

export function milliseconds(what: string, value: unknown, least = 1): number {
  return Math.round(number(what, value, least, MAX_MS));
}

export function patience(timeoutMs: unknown = Infinity): number {
  return timeoutMs === Infinity ? Infinity : milliseconds("timeoutMs", timeoutMs, 0);
}

export function item(what: string, value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  throw wrongType(what, "a string or an integer", value);
}

export function name(value: unknown, what = "name"): string {
  const text = item(what, value);
  if (text === "") throw new RangeError(`${what} must not be empty`);
  return text;
}

export function callable(what: string, value: unknown): void {
  if (typeof value !== "function") throw wrongType(what, "a function", value);
}

/** A misspelt option would otherwise leave its default in force. */
export function options<T extends object>(given: T, ...known: (keyof T & string)[]): T {
  if (typeof given !== "object" || given === null) throw wrongType("options", "an object", given);
  const stray = Object.keys(given).find((option) => !(known as string[]).includes(option));
  if (stray === undefined) return given;
  throw new TypeError(`there is no option '${stray}', only ${known.join(", ")}`);
}

export function codec<T>(given: Codec<T> = JSON): Codec<T> {
  callable("codec.stringify", given?.stringify);
  callable("codec.parse", given.parse);
  return {
    parse: (stored) => given.parse(stored),
    stringify(value) {
      const stored: unknown = given.stringify(value);
      if (typeof stored === "string") return stored;
      throw new TypeError(`the codec cannot store a value of type ${typeof value}`);
    },
  };
}
