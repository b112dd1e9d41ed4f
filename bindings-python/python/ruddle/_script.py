"""Lua scripts that are sent by their SHA-1."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import Any

from ruddle._errors import NoScriptError
from ruddle._methods import Methods
from ruddle._native import encode
from ruddle._pipeline import BasePipeline
from ruddle._types import Key, Runner, Value
from ruddle._words import Words, counted, many


class BaseScript:
    def __init__(self, database: Runner[Any], script: Key) -> None:
        self._database = database
        self._source = encode("EVAL", script)[1]
        self.sha = hashlib.sha1(self._source, usedforsecurity=False).hexdigest()

    @staticmethod
    def _words(keys: Iterable[Key] | None, args: Iterable[Value] | None) -> Words:
        return *counted(many(keys or ()), 1), *many(args or ())


class Script(BaseScript):
    """A Lua script as a function: `script(keys=[...], args=[...])`."""

    def __call__(
        self,
        keys: Iterable[Key] | None = None,
        args: Iterable[Value] | None = None,
        client: Methods[Any] | BasePipeline | None = None,
    ) -> Any:
        """Runs it on its own database, or on `client`, which may be a pipeline."""
        runner, words = self._database if client is None else client, self._words(keys, args)
        # A pipeline would learn too late that the script is not cached.
        if not isinstance(runner, BasePipeline):
            try:
                return runner._run(None, "EVALSHA", self.sha, *words)
            except NoScriptError:
                pass
        return runner._run(None, "EVAL", self._source, *words)
