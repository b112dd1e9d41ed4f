"""The exceptions of the locks. Those of a client pass through unchanged."""

from ruddle._errors import Error


class LockError(Error):
    """The base of the locks' exceptions."""


class LockTimeoutError(LockError, TimeoutError):
    """A `with` block could not get its lock in time."""


class LockNotOwnedError(LockError):
    """The caller does not hold the lock."""


class LockLostError(LockNotOwnedError):
    """The caller held the lock, but its lease ended, so another may have held it since."""
