"""Lets one coroutine serve sync and async callers, on the caller's own thread or loop.

A user's stores may belong to either, so a sync does not run on the library's loop.
"""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Caller:
    """Calls a method, or for an async caller its twin."""

    def __init__(self, *, is_async: bool) -> None:
        self.is_async = is_async

    async def __call__(
        self,
        method: Callable[P, T],
        twin: Callable[..., Awaitable[Any]],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        result: T = await twin(*args, **kwargs) if self.is_async else method(*args, **kwargs)
        return result


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine whose `Caller` is not async. It never waits, so needs no loop."""
    try:
        work.send(None)
    except StopIteration as ended:
        result: T = ended.value
        return result
    raise RuntimeError("A blocking sync awaited something.")
