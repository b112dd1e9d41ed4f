// The errors of the locks. Those of a client pass through unchanged.

/** The base of the locks' errors. */
export class LockError extends Error {
  override name = "LockError";
}

/** The lock could not be had in time. */
export class LockTimeoutError extends LockError {
  override name = "LockTimeoutError";
}

/** The caller does not hold the lock. */
export class LockNotOwnedError extends LockError {
  override name = "LockNotOwnedError";
}

/** The caller held the lock, but its lease ended, so another may have held it since. */
export class LockLostError extends LockNotOwnedError {
  override name = "LockLostError";
}
