"""A Redis-compatible engine that runs inside your program.

>>> import ruddle
>>> with ruddle.open() as db:
...     db.call("INCRBY", "visits", 3)
3
"""

from ruddle._native import ClosedError, Database, Error, ResponseError, open

__all__ = ["ClosedError", "Database", "Error", "ResponseError", "open"]
