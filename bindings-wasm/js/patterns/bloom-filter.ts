// A Bloom filter on a plain bitmap. The hashing is in bloom_filter.lua.

import source from "#lua/bloom_filter.lua";

import { wrongType } from "../errors.js";
import { isBytes } from "../request.js";
import * as checks from "./checks.js";
import { type PatternClient, Script, type Server, connect, keyOf } from "./server.js";

const SCRIPT = new Script(source);
const MAX_BITS = 2 ** 32;
/** Items in one request, so that none holds the server for long. */
const BATCH = 250;

type Item = checks.Item | Uint8Array;

export interface BloomFilterOptions {
  capacity: number;
  /** 0.01 by default. */
  errorRate?: number;
}

/** A set that never forgets an item, and claims `errorRate` of the others when at `capacity`. */
export class BloomFilter {
  readonly name: string;
  readonly bits: number;
  readonly hashes: number;
  readonly #server: Server;

  constructor(client: PatternClient, name: string, options: BloomFilterOptions) {
    this.#server = connect(client);
    this.name = checks.name(name);
    const { capacity, errorRate = 0.01 } = checks.options(options, "capacity", "errorRate");
    checks.count("capacity", capacity);
    checks.number("errorRate", errorRate, 1e-15, 0.5);
    this.hashes = Math.floor(0.5 - Math.log2(errorRate));
    // Solved for the whole number of hashes, so that rounding it does not raise the error rate.
    const bits = (-this.hashes * capacity) / Math.log(1 - errorRate ** (1 / this.hashes));
    this.bits = Math.ceil(bits / 64) * 64;
    if (this.bits > MAX_BITS) {
      throw new RangeError(`capacity needs ${this.bits} bits, and a bitmap has at most 2^32`);
    }
  }

  /** True if the item is certainly new. */
  async add(item: Item): Promise<boolean> {
    return (await this.addMany([item]))[0]!;
  }

  async addMany(items: Iterable<Item>): Promise<boolean[]> {
    return (await this.#probe("add", items)).map((wasThere) => !wasThere);
  }

  /** False if the item was certainly never added. */
  async contains(item: Item): Promise<boolean> {
    return (await this.containsMany([item]))[0]!;
  }

  containsMany(items: Iterable<Item>): Promise<boolean[]> {
    return this.#probe("contains", items);
  }

  /** Deletes the filter, whatever its capacity was. */
  async clear(): Promise<void> {
    await this.#run("clear", []);
  }

  async #probe(step: string, items: Iterable<Item>): Promise<boolean[]> {
    if (isBytes(items) || typeof items !== "object" || !items?.[Symbol.iterator]) {
      throw wrongType("items", "a collection", items);
    }
    const words = Array.from(items, (item) => (isBytes(item) ? item : checks.item("item", item)));
    const found: boolean[] = [];
    for (let start = 0; start < words.length; start += BATCH) {
      const reply = await this.#run(step, words.slice(start, start + BATCH));
      if (!Array.isArray(reply)) {
        throw new RangeError(`the filter '${this.name}' has another capacity or error rate`);
      }
      found.push(...reply.map((bit) => Number(bit) === 1));
    }
    return found;
  }

  #run(step: string, items: (string | Uint8Array)[]): Promise<unknown> {
    const bitmap = keyOf("bloom", this.name);
    const keys = [bitmap, `${bitmap}:shape`];
    return this.#server.run(SCRIPT, keys, step, this.bits, this.hashes, ...items);
  }
}
