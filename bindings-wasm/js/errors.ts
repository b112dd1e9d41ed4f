/** The base of Ruddle's own errors. It is thrown itself if the engine has crashed. */
export class RuddleError extends Error {
  override name = "RuddleError";
}

/** A command failed. The message is Redis's, and starts with a code such as `WRONGTYPE`. */
export class ReplyError extends RuddleError {
  override name = "ReplyError";
}

/** The database or the connection is closed. */
export class ClosedError extends RuddleError {
  override name = "ClosedError";
}

/** Data could not be loaded or stored: it is damaged, has another writer, or finds no room. */
export class StorageError extends RuddleError {
  override name = "StorageError";
}

export function wrongType(what: string, expected: string, value: unknown): TypeError {
  const found = value === null ? "null" : Number.isNaN(value) ? "NaN" : typeof value;
  return new TypeError(`${what} must be ${expected}, not ${found}`);
}

export function messageOf(error: unknown): string {
  const { name, message } = error as Error;
  return message || name;
}
