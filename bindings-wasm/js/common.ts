// What the package exports on every platform.

/// <reference lib="esnext.disposable" preserve="true" />

export type { Client, Watcher } from "./client.js";
export type { Subscription } from "./subscription.js";
export type { IoredisOptions, ListenOptions, NodeRedisOptions } from "./clients.js";
export type { Json, JsonCommands, JsonSetOptions, JsonType } from "./commands/json.js";
export type { IndexOptions, Schema, SchemaField } from "./commands/schema.js";
export type { Found, QueryOptions, Rows, SearchCommands, SearchOptions, Steps } from "./commands/search.js";
export type { Transaction } from "./commands/transaction.js";
export { ClosedError, ReplyError, RuddleError, StorageError } from "./errors.js";
export type { Options } from "./options.js";
export type { Reply } from "./reply.js";
export type { Argument } from "./request.js";
export type { WaitOptions } from "./signals.js";
