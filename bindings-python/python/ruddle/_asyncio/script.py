"""Lua scripts that are awaited."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ruddle._asyncio.pipeline import AsyncPipeline
from ruddle._errors import NoScriptError
from ruddle._methods import Awaited
from ruddle._script import BaseScript
from ruddle._types import Key, Later, Value


class AsyncScript(BaseScript):
    """A Lua script as a coroutine function: `await script(keys=[...], args=[...])`."""

    async def __call__(
        self,
        keys: Iterable[Key] | None = None,
        args: Iterable[Value] | None = None,
        client: Awaited[Any] | AsyncPipeline | None = None,
    ) -> Any:
        """Runs it on its own database, or on `client`, which may be a pipeline."""
        runner, words = self._database if client is None else client, self._words(keys, args)
        # A pipeline would learn too late that the script is not cached.
        if not isinstance(runner, AsyncPipeline):
            with suppress(NoScriptError):
                cached: Later[Any] = runner._run(None, "EVALSHA", self.sha, *words)
                return await cached
        result: Any = runner._run(None, "EVAL", self._source, *words)
        return result if result is runner else await result
