"""redis-py's clients, on connections that call the engine with no socket."""

try:
    import redis as redis
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("this needs redis-py: pip install redis", name="redis") from error
