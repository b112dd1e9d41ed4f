"""Refuses the arguments that make no sense, and names them."""

import math
from datetime import timedelta
from typing import TypeAlias

Seconds: TypeAlias = float | timedelta
Item: TypeAlias = str | int

# The scripts count microseconds in doubles, which these keep exact.
MAX_SECONDS = 100 * 365 * 86_400
MAX_COUNT = 10**12


def wrong_type(what: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{what} must be {expected}, not {type(value).__name__}")


def number(what: str, value: object, least: float, most: float, unit: str = "") -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise wrong_type(what, "a number", value)
    if not least <= value <= most:
        raise ValueError(f"{what} must be from {least} to {most}{unit}, not {value}")
    return value


def count(what: str, value: object, least: int = 1, most: int = MAX_COUNT) -> int:
    if not isinstance(value, int):
        raise wrong_type(what, "int", value)
    return int(number(what, value, least, most))


def milliseconds(what: str, value: object, least: float = 0.001) -> int:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    return round(number(what, seconds, least, MAX_SECONDS, " seconds") * 1000)


def patience(timeout: object) -> float:
    """In seconds. None is for ever."""
    if timeout is None or timeout == math.inf:
        return math.inf
    return milliseconds("timeout", timeout, 0) / 1000


def item(what: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise wrong_type(what, "str or int", value)
    # Not str(), which gives the name of an enum's member.
    return "".join(value) if isinstance(value, str) else f"{value:d}"


def name(value: object, what: str = "name") -> str:
    if not (text := item(what, value)):
        raise ValueError(f"{what} must not be empty")
    return text


def function(what: str, value: object) -> None:
    if not callable(value):
        raise wrong_type(what, "callable", value)


def codec(value: object) -> None:
    if not all(callable(getattr(value, method, None)) for method in ("dumps", "loads")):
        raise wrong_type("codec", "an object with dumps and loads", value)
