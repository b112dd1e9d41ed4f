"""How payloads and cached values are stored."""

import json
from typing import Any, Protocol


class Codec(Protocol):
    """Turns values into strings and back. The modules `json` and `pickle` are codecs."""

    def dumps(self, value: Any, /) -> str | bytes: ...
    def loads(self, stored: Any, /) -> Any: ...


class _StrictJson:
    """Refuses NaN, which JavaScript could not read."""

    def dumps(self, value: Any, /) -> str:
        return json.dumps(value, allow_nan=False, separators=(",", ":"))

    def loads(self, stored: Any, /) -> Any:
        return json.loads(stored)


JSON: Codec = _StrictJson()
