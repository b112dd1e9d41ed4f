// The entry point ruddle/patterns. It loads no engine, so a program on ioredis pays for none.

export { BloomFilter, type BloomFilterOptions } from "./bloom-filter.js";
export { Cache, type CacheOptions } from "./cache.js";
export type { Codec, Item } from "./checks.js";
export {
  DelayQueue,
  type DelayQueueOptions,
  type Job,
  type JobCounts,
  type PutOptions,
} from "./delay-queue.js";
export { LockError, LockLostError, LockNotOwnedError, LockTimeoutError } from "./errors.js";
export type { Hold } from "./hold.js";
export { Lock, type LockOptions, Redlock, type RedlockOptions, type WaitOptions } from "./lock.js";
export { type Decision, RateLimiter, type RateLimiterOptions } from "./rate-limiter.js";
export type { PatternClient } from "./server.js";
