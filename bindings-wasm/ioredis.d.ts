import type { RedisOptions } from "ioredis";

import type { Database } from "./node.js";

export * from "ioredis";
export { Redis as default } from "ioredis";

/**
 * The database that clients of an address share. The address is given as to `new Redis`, and is
 * localhost:6379 by default.
 */
export function database(address?: number | string | RedisOptions): Database;
export function database(port: number, host: string): Database;
