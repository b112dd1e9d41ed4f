// SCAN and its kin as iterators.

import type { Argument } from "../request.js";

export interface ScanOptions {
  match?: Argument;
  /** How much to read in each step. */
  count?: number;
}

export type Page = [cursor: string | Uint8Array, items: unknown[]];
type Fetch<P> = (cursor: Argument) => P;
/** Makes the iterator's items of a page's words. */
export type Arrange = (words: unknown[]) => unknown[];

function toNumber(digits: unknown): number {
  const text = typeof digits === "string" ? digits : String.fromCharCode(...(digits as Uint8Array));
  return Number(text.replace("inf", "Infinity"));
}

function inPairs(convert: (second: unknown) => unknown): Arrange {
  return (words) =>
    Array.from({ length: words.length / 2 }, (_, at) => [words[2 * at], convert(words[2 * at + 1])]);
}

export const singly: Arrange = (words) => words;
export const withValues = inPairs((value) => value);
export const withScores = inPairs(toNumber);

export function* scan(fetch: Fetch<Page>, arrange: Arrange): Generator<unknown> {
  let cursor = 0;
  do {
    const [next, words] = fetch(cursor);
    yield* arrange(words);
    cursor = toNumber(next);
  } while (cursor !== 0);
}

export async function* scanAsync(
  fetch: Fetch<Promise<Page>>,
  arrange: Arrange,
): AsyncGenerator<unknown> {
  let cursor = 0;
  do {
    const [next, words] = await fetch(cursor);
    yield* arrange(words);
    cursor = toNumber(next);
  } while (cursor !== 0);
}
