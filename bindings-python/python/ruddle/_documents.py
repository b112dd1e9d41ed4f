"""What `json()` returns: the JSON commands, and the one method that is many of them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from json import JSONDecodeError
from typing import TYPE_CHECKING

from ruddle._commands import JsonCommands
from ruddle._json import File, Path
from ruddle._types import S

if TYPE_CHECKING:
    from ruddle._awaited_commands import JsonCommands as AwaitedCommands
else:
    AwaitedCommands = JsonCommands

_NOT_JSON = JSONDecodeError, UnicodeDecodeError


class Documents(JsonCommands[S]):
    def set_path(
        self,
        json_path: Path,
        root_folder: File,
        nx: bool | None = False,
        xx: bool | None = False,
        decode_keys: bool | None = False,
        fpha: Enum | str | None = None,
    ) -> dict[str, bool]:
        """Calls `set_file` for each file under a folder. Its key is its path, less the extension.

        Args:
            json_path: Where in each document to store it.
            root_folder: The folder.
            nx: Store it only if the path finds nothing.
            xx: Store it only if the path finds something.
            decode_keys: Has no effect.
            fpha: "FP16", "BF16", "FP32" or "FP64", to round each array of numbers to.

        Returns:
            For each file, whether it held JSON.
        """
        is_json = {}
        for key, file in _files_under(root_folder):
            is_json[file] = False
            with suppress(*_NOT_JSON):
                self.set_file(key, json_path, file, nx, xx, decode_keys, fpha)
                is_json[file] = True
        return is_json


class AwaitedDocuments(AwaitedCommands[S]):
    async def set_path(
        self,
        json_path: Path,
        root_folder: File,
        nx: bool | None = False,
        xx: bool | None = False,
        decode_keys: bool | None = False,
        fpha: Enum | str | None = None,
    ) -> dict[str, bool]:
        """As the plain `set_path`. Other tasks wait while a file is read."""
        is_json = {}
        for key, file in _files_under(root_folder):
            is_json[file] = False
            with suppress(*_NOT_JSON):
                await self.set_file(key, json_path, file, nx, xx, decode_keys, fpha)
                is_json[file] = True
        return is_json


def _files_under(folder: File) -> Iterator[tuple[str, str]]:
    def fail(error: OSError) -> None:
        raise error

    for parent, _, names in os.walk(folder, onerror=fail):
        for file in (os.path.join(parent, name) for name in names):
            yield os.path.splitext(file)[0], file
