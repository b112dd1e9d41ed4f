"""Fixtures, which pytest finds wherever the package is installed."""

from collections.abc import Iterator

import pytest

import ruddle


@pytest.fixture
def ruddle_db() -> Iterator[ruddle.Database]:
    """An empty database in memory, for this test alone. Its `redis()` is a redis-py client."""
    with ruddle.open() as database:
        yield database
