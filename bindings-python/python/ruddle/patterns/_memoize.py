"""Functions whose results a cache keeps."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, overload

from ruddle.patterns._runtime import TASKS, finish
from ruddle.patterns._values import key_text

if TYPE_CHECKING:
    from ruddle.patterns._cache import BaseCache

P = ParamSpec("P")
T_co = TypeVar("T_co", covariant=True)
Forgotten_co = TypeVar("Forgotten_co", covariant=True)


class Memoized(Protocol[P, T_co, Forgotten_co]):
    """A function that `memoize` has wrapped."""

    __name__: str

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T_co: ...

    def forget(self, *args: P.args, **kwargs: P.kwargs) -> Forgotten_co:
        """Deletes the result for these arguments. It is awaited if the function is."""

    @overload
    def __get__(self, instance: None, owner: type, /) -> Memoized[P, T_co, Forgotten_co]: ...
    @overload
    def __get__(self, instance: object, owner: type, /) -> Memoized[..., T_co, Forgotten_co]: ...


def memoize(
    cache: BaseCache[Any],
    function: Callable[..., Any],
    ttl_ms: int,
    key: Callable[..., object] | None,
) -> Any:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{function!r} is a generator, whose items cannot be kept")
    name, signature = _name(function), inspect.signature(function)

    def keys_of(args: tuple[object, ...], kwargs: dict[str, object]) -> tuple[str, str]:
        # Bound, so that f(1), f(x=1) and a default of 1 share their result.
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        subject = key(*args, **kwargs) if key else list(bound.arguments.values())
        try:
            return cache._keys_of_text(f"{name}{key_text(subject)}", "call")
        except TypeError as error:
            hint = "give memoize a key= function that returns what identifies the call"
            raise TypeError(f"the arguments of {name} make no key, as {error}: {hint}") from None

    def fetch(args: tuple[object, ...], kwargs: dict[str, object]) -> Coroutine[Any, Any, Any]:
        load = functools.partial(function, *args, **kwargs)
        return cache._fetch(keys_of(args, kwargs), name, load, (ttl_ms, ttl_ms), None)

    def call(*args: object, **kwargs: object) -> Any:
        return finish(fetch(args, kwargs))

    def forget(*args: object, **kwargs: object) -> None:
        finish(cache._forget(keys_of(args, kwargs)))

    async def call_later(*args: object, **kwargs: object) -> Any:
        return await fetch(args, kwargs)

    async def forget_later(*args: object, **kwargs: object) -> None:
        await cache._forget(keys_of(args, kwargs))

    is_awaited = cache._runtime is TASKS
    wrapper: Any = functools.wraps(function)(call_later if is_awaited else call)
    wrapper.forget = forget_later if is_awaited else forget
    return wrapper


def _name(function: Callable[..., Any]) -> str:
    """It must be the same in every process, and differ for every function."""
    name = getattr(function, "__qualname__", None)
    if name is None or name.endswith("<lambda>") or inspect.ismethod(function):
        raise TypeError(f"{function!r} has no name of its own to keep results under: use def")
    # multiprocessing's workers load the main module under another name.
    return f"{function.__module__.replace('__mp_main__', '__main__')}.{name}"
