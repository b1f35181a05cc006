"""Makes identical calls once: while they are in flight, and for a short time after."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

from web_tools.models.page import Page
from web_tools.models.results import SearchResults
from web_tools.routing.report import finish_trail

T = TypeVar("T", SearchResults, Page)


@dataclass
class _Flight(Generic[T]):
    task: asyncio.Task[T]
    waiters: int = 0


class Shared(Generic[T]):
    """Single flight over a bounded cache.

    Args:
        job: The name of the call in the log.
        seconds: How long an answer is kept.
        worth_keeping: Whether an answer goes into the cache.
        size_of: An answer's share of `capacity`.
    """

    def __init__(
        self,
        job: str,
        *,
        seconds: float,
        capacity: int,
        size_of: Callable[[T], int],
        worth_keeping: Callable[[T], bool],
    ) -> None:
        self._job = job
        self._cache: TTLCache[Hashable, T] = TTLCache(capacity, seconds, getsizeof=size_of)
        self._worth_keeping: Callable[[T], bool] = worth_keeping
        self._flights: dict[Hashable, _Flight[T]] = {}

    async def get(
        self, key: Hashable, call: Callable[[], Coroutine[Any, Any, T]], *, fresh: bool
    ) -> T:
        if fresh:
            return await self._make(key, call)
        if (kept := self._cache.get(key)) is not None:
            return self._reused(kept, "from the client's cache")
        joined = key in self._flights
        if not joined:
            self._flights[key] = _Flight(asyncio.create_task(self._make(key, call)))
        flight = self._flights[key]
        flight.waiters += 1
        try:
            answer = await asyncio.shield(flight.task)
        finally:
            flight.waiters -= 1
            if (flight.task.done() or not flight.waiters) and self._flights.get(key) is flight:
                del self._flights[key]
                flight.task.cancel()  # the last to leave ends the call
        return self._reused(answer, "shared with an identical call in flight") if joined else answer

    async def _make(self, key: Hashable, call: Callable[[], Coroutine[Any, Any, T]]) -> T:
        answer = await call()
        self._cache.pop(key, None)
        if self._worth_keeping(answer) and self._cache.getsizeof(answer) <= self._cache.maxsize:
            self._cache[key] = answer
        return answer

    def _reused(self, answer: T, how: str) -> T:
        """`answer`, with a trail of those who gave it and none of the first call's failures."""
        sources = [attempt for attempt in answer.attempts if attempt.outcome == "ok"] or [
            attempt for attempt in answer.attempts if attempt.provider == answer.provider
        ]
        attempts = (
            replace(attempt, outcome="cached", detail=how, started=0.0, seconds=0.0, tries=0)
            for attempt in sources
        )
        return replace(answer, attempts=finish_trail(self._job, attempts))
