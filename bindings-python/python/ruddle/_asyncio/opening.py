"""Opening a database without stalling the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, Generic, Literal, overload

from ruddle._asyncio.database import AsyncDatabase
from ruddle._database import Database, Path, Setting, open
from ruddle._types import S


class Opening(Generic[S]):
    """Await it, or enter it with `async with`, which closes the database at its end."""

    def __init__(self, open: Callable[[], Database[S]], may_wait: bool) -> None:
        self._open: Callable[[], Database[S]] = open
        self._may_wait = may_wait

    def __await__(self) -> Generator[Any, None, AsyncDatabase[S]]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> AsyncDatabase[S]:
        database = await asyncio.to_thread(self._open) if self._may_wait else self._open()
        self._opened: AsyncDatabase[S] = AsyncDatabase(database)
        return self._opened

    async def __aexit__(self, *_exception: object) -> None:
        await self._opened.close()


@overload
def open_async(
    path: Path | None = None, *, decode_responses: Literal[False] = False, **options: Setting | None
) -> Opening[bytes]: ...
@overload
def open_async(
    path: Path | None = None, *, decode_responses: Literal[True], **options: Setting | None
) -> Opening[str]: ...
@overload
def open_async(
    path: Path | None = None, *, decode_responses: bool, **options: Setting | None
) -> Opening[Any]: ...
def open_async(path: Path | None = None, **options: Any) -> Opening[Any]:
    """Opens a database for asyncio. It takes the arguments of `ruddle.open`.

    Returns:
        What gives an `AsyncDatabase` when it is awaited, or entered with `async with`.
    """
    return Opening(partial(open, path, **options), may_wait=path is not None or "dir" in options)
