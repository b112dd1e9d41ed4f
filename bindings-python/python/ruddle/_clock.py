"""The time of day that a test has set. Timeouts never use it: they read `_native.monotonic`."""

import sys
import time
from datetime import timezone
from types import BuiltinFunctionType
from typing import Any

# The start of the year 10000, which `datetime` cannot reach.
_LATEST_SECONDS = 253_402_300_800


def false_microseconds() -> int | None:
    """Returns the Unix time that freezegun, time-machine or a patch of `time.time` gives."""
    clock: Any = time.time
    if isinstance(clock, BuiltinFunctionType):
        # The module lacks this name while it is being imported.
        hatch = getattr(sys.modules.get("time_machine"), "escape_hatch", None)
        if hatch is None or not hatch.is_travelling():
            return None
        seconds = clock()
    elif getattr(clock, "__module__", None) == "freezegun.api":
        # Not its time(), which tells the real time to callers near the start of a thread.
        freezegun = sys.modules["freezegun.api"]
        if not freezegun.freeze_factories:
            return None
        frozen = freezegun.get_current_time()
        seconds = freezegun.real_datetime.timestamp(frozen.replace(tzinfo=timezone.utc))
    else:
        seconds = clock()
    # A mock that was given no time to return is not meant for the database.
    if not isinstance(seconds, int | float):
        return None
    return round(max(0, min(seconds, _LATEST_SECONDS)) * 1e6)
