// What the package exports on every platform, beside `open`.

export type { Database } from "./database.js";
export { ClosedError, ReplyError, RuddleError } from "./errors.js";
export type { Options } from "./options.js";
export type { Reply } from "./reply.js";
export type { Argument } from "./request.js";
