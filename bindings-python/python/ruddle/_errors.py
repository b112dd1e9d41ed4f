"""The package's exceptions."""


class Error(Exception):
    """The base of Ruddle's own exceptions."""


class ResponseError(Error):
    """A command failed. The message is Redis's, from its code on."""

    @property
    def code(self) -> str:
        """The message's first word, such as ERR or BUSYGROUP."""
        return str(self).partition(" ")[0]


class WrongTypeError(ResponseError):
    """The key holds another type than the command works on."""


class OutOfMemoryError(ResponseError):
    """The write would go past maxmemory."""


class NoScriptError(ResponseError):
    """No cached script has that SHA-1."""


class WatchError(Error):
    """A watched key changed, so the transaction did not run."""


class ClosedError(Error):
    """The database or the connection is closed."""


class OfflineError(ClosedError, ConnectionError):
    """A test has taken the database offline, by setting its `connected` to False."""


class InterruptedCallError(Error):
    """The process that holds the folder was killed, or is suspended.

    The message says whether the call may have run. Later calls can succeed.
    """


class ForkedError(Error):
    """The database is in the memory of the process that this one was forked from, out of reach."""


class PanicError(Error):
    """The engine has met a bug of its own, and this database is unusable."""


class StorageError(Error):
    """The folder could not be read or written."""


class LockedError(StorageError):
    """Another process has the folder, and cannot share it."""


class DamagedError(StorageError):
    """A file in the folder is not as it was written."""
