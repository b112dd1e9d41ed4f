"""Lua scripts that are sent by their SHA-1."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import Any

from ruddle._errors import NoScriptError
from ruddle._methods import Methods
from ruddle._native import encode
from ruddle._pipeline import Pipeline
from ruddle._types import Key, Value
from ruddle._words import counted, many


class Script:
    """A Lua script as a function: `script(keys=[...], args=[...])`."""

    def __init__(self, database: Methods[Any], script: Key) -> None:
        self._database = database
        self._source = encode("EVAL", script)[1]
        self.sha = hashlib.sha1(self._source, usedforsecurity=False).hexdigest()

    def __call__(
        self,
        keys: Iterable[Key] | None = None,
        args: Iterable[Value] | None = None,
        client: Methods[Any] | Pipeline | None = None,
    ) -> Any:
        """Runs it on its own database, or on `client`, which may be a pipeline."""
        client = self._database if client is None else client
        words = *counted(many(keys or ()), 1), *many(args or ())
        # A pipeline would learn too late that the script is not cached.
        if not isinstance(client, Pipeline):
            try:
                return client._run(None, "EVALSHA", self.sha, *words)
            except NoScriptError:
                pass
        return client._run(None, "EVAL", self._source, *words)
