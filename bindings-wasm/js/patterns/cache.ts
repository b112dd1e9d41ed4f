// Cache-aside. The form of an entry is in cache.lua.

import source from "#lua/cache.lua";

import { wrongType } from "../errors.js";
import { BloomFilter } from "./bloom-filter.js";
import * as checks from "./checks.js";
import type { Codec, Item } from "./checks.js";
import { type PatternClient, Script, type Server, connect, keyOf, randomId } from "./server.js";
import { startBackgroundTimer } from "./time.js";

const SCRIPT = new Script(source);
const VALUE = "=";
const MISS = "-";
const DEFAULT_MISS_TTL_MS = 60_000;

type Keys = [entry: string, waiters: string];
type Entry = readonly [content: string, ttlMs: number];
type Maybe<T> = T | null | undefined;

const DELETE: Entry = ["", 0];

export interface CacheOptions<T> {
  ttlMs: number;
  /** A random share of up to this much is taken off each TTL. 0.1 by default. */
  jitter?: number;
  /** How long a load of null or undefined is remembered. By default `ttlMs`, up to a minute. */
  missTtlMs?: number;
  /** If a loading process dies, another takes over after this time. 10,000 by default. */
  leaseMs?: number;
  /** A key that it lacks is null without a load. */
  bloom?: BloomFilter;
  codec?: Codec<T>;
}

/** Keeps what a function loads. */
export class Cache<T = unknown> {
  readonly name: string;
  readonly #server: Server;
  readonly #ttlMs: number;
  readonly #jitter: number;
  readonly #missTtlMs: number;
  readonly #leaseMs: number;
  readonly #bloom: BloomFilter | undefined;
  readonly #codec: Codec<T>;

  constructor(client: PatternClient, name: string, options: CacheOptions<T>) {
    this.#server = connect(client);
    this.name = checks.name(name);
    checks.options(options, "ttlMs", "jitter", "missTtlMs", "leaseMs", "bloom", "codec");
    this.#ttlMs = checks.milliseconds("ttlMs", options.ttlMs);
    const { missTtlMs = Math.min(this.#ttlMs, DEFAULT_MISS_TTL_MS), bloom } = options;
    this.#jitter = checks.number("jitter", options.jitter ?? 0.1, 0, 1);
    this.#missTtlMs = checks.milliseconds("missTtlMs", missTtlMs, 0);
    this.#leaseMs = checks.milliseconds("leaseMs", options.leaseMs ?? 10_000);
    if (bloom !== undefined && !(bloom instanceof BloomFilter)) {
      throw wrongType("bloom", "a BloomFilter", bloom);
    }
    this.#bloom = bloom;
    this.#codec = checks.codec(options.codec);
  }

  /**
   * Resolves to the key's value. If there is none, one caller runs `load(key)` for all. `signal`
   * ends a wait for another caller's load.
   */
  async get<K extends Item>(
    key: K,
    load: (key: K) => Maybe<T> | Promise<Maybe<T>>,
    options: { signal?: AbortSignal } = {},
  ): Promise<T | null> {
    checks.callable("load", load);
    const { signal } = checks.options(options, "signal");
    const keys = this.#keys(key);
    const cached = (await this.#server.call("get", keys[0])) as string | null;
    if (cached?.startsWith(VALUE) || cached === MISS) return this.#decode(cached);
    if (this.#bloom && !(await this.#bloom.contains(key))) return null;
    const id = randomId();
    for (let hasWaited = 0; ; hasWaited = 1) {
      const reply = await this.#server.run(SCRIPT, keys, "begin", id, this.#leaseMs, hasWaited);
      const [answer, content] = reply as [unknown, string];
      const waitMs = Number(answer);
      if (waitMs < 0) return this.#decode(content);
      if (waitMs === 0) return this.#decode(await this.#load(keys, id, () => load(key)));
      await this.#server.wait(keys[1], waitMs, signal);
    }
  }

  /** Stores a value, and adds the key to `bloom`. A load that is under way is not stored. */
  async set(key: Item, value: Maybe<T>): Promise<void> {
    const keys = this.#keys(key);
    const entry = this.#encode(value);
    if (entry[0] !== MISS) await this.#bloom?.add(key);
    await this.#server.run(SCRIPT, keys, "set", ...entry);
  }

  /** Forgets a value. A load that is under way is not stored. */
  async delete(key: Item): Promise<void> {
    await this.#server.run(SCRIPT, this.#keys(key), "set", ...DELETE);
  }

  async #load(keys: Keys, id: string, load: () => Maybe<T> | Promise<Maybe<T>>): Promise<string> {
    const run = (step: string, ...args: (string | number)[]): Promise<unknown> =>
      this.#server.run(SCRIPT, keys, step, id, ...args);
    let stopRenewing!: () => void;
    const keepLease = (): void => {
      stopRenewing = startBackgroundTimer(() => {
        run("renew", this.#leaseMs).catch(() => undefined);
        keepLease();
      }, this.#leaseMs / 3);
    };
    keepLease();
    let entry: Entry;
    try {
      entry = this.#encode(await load());
    } catch (error) {
      // Lets a waiter try. If this fails too, the end of the lease will.
      await run("finish", ...DELETE).catch(() => undefined);
      throw error;
    } finally {
      stopRenewing();
    }
    await run("finish", ...entry);
    return entry[0];
  }

  #keys(key: Item): Keys {
    const entry = keyOf("cache", this.name, checks.item("key", key));
    return [entry, `${entry}:wake`];
  }

  #encode(value: Maybe<T>): Entry {
    if (value === null || value === undefined) return [MISS, this.#spread(this.#missTtlMs)];
    return [VALUE + this.#codec.stringify(value), this.#spread(this.#ttlMs)];
  }

  #decode(content: string): T | null {
    return content.startsWith(VALUE) ? this.#codec.parse(content.slice(1)) : null;
  }

  /** Only downwards, so that the TTL still bounds how stale a value can be. */
  #spread(ttlMs: number): number {
    return ttlMs - Math.floor(ttlMs * this.#jitter * Math.random());
  }
}
