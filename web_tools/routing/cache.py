"""Makes identical calls once: while they are in flight, and for a short time after."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

from web_tools.models.page import Page
from web_tools.providers import Provider
from web_tools.routing.keys import Keys, caller_has, recording_keys

T = TypeVar("T")

_PAGE_OVERHEAD_CHARS = 10_000


class Cache(TTLCache[Hashable, T]):
    """Bounded in time and in size."""

    def put(self, key: Hashable, value: T | None) -> None:
        """Replace what is under `key`. None, or a value too large to keep, only removes it."""
        self.pop(key, None)
        if value is not None and self.getsizeof(value) <= self.maxsize:
            self[key] = value


def page_size(page: Page) -> int:
    """A page's share of a cache that is bounded in characters."""
    parts = (page.markdown, page.html or "", page.packed_links or b"")
    return _PAGE_OVERHEAD_CHARS + sum(map(len, parts))


@dataclass(frozen=True)
class Kept(Generic[T]):
    """An answer, with the keys that key functions gave for it."""

    answer: T
    keys: Keys


@dataclass(frozen=True)
class TenantCache(Generic[T]):
    """The part of a shared cache that one client may read.

    Attributes:
        scope: The same for clients with the same providers, keys, cookies and domain lists.
        providers: Where these have key functions, an answer is for callers with the same keys.
    """

    shared: Cache[Kept[T]]
    scope: Hashable
    providers: Sequence[Provider]

    async def get(self, key: Hashable) -> T | None:
        kept = self.shared.get((self.scope, key))
        return kept.answer if kept and await caller_has(kept.keys, self.providers) else None

    def put(self, key: Hashable, answer: T | None, keys: Keys) -> None:
        self.shared.put((self.scope, key), None if answer is None else Kept(answer, keys))


@dataclass
class _Flight(Generic[T]):
    task: asyncio.Task[T]
    waiters: int = 0


@dataclass(frozen=True)
class SingleFlight(Generic[T]):
    """One call for each key, over a cache.

    Attributes:
        worth_keeping: Whether an answer goes into the cache.
        as_reused: Marks an answer as another call's, and says how it came.
    """

    cache: TenantCache[T]
    worth_keeping: Callable[[T], bool]
    as_reused: Callable[[T, str], T]
    _flights: dict[Hashable, _Flight[T]] = field(default_factory=dict)

    async def get(
        self,
        key: Hashable,
        call: Callable[[], Coroutine[Any, Any, T]],
        *,
        fresh: bool,
        group: Hashable = None,
    ) -> T:
        """The answer for `key`. Only calls of one `group` wait for each other."""
        if fresh:
            return await self._make(key, call)
        if (kept := await self.cache.get(key)) is not None:
            return self.as_reused(kept, "from the client's cache")
        if any(provider.has_key_function for provider in self.cache.providers):
            return await self._make(key, call)  # a call in flight may have another caller's key
        name = key, group
        joined = name in self._flights
        if not joined:
            self._flights[name] = _Flight(asyncio.create_task(self._make(key, call)))
        flight = self._flights[name]
        flight.waiters += 1
        try:
            answer = await asyncio.shield(flight.task)
        finally:
            flight.waiters -= 1
            if (flight.task.done() or not flight.waiters) and self._flights.get(name) is flight:
                del self._flights[name]
                flight.task.cancel()  # the last to leave ends the call
        if joined:
            return self.as_reused(answer, "shared with an identical call in flight")
        return answer

    async def _make(self, key: Hashable, call: Callable[[], Coroutine[Any, Any, T]]) -> T:
        with recording_keys() as keys:
            answer = await call()
        self.cache.put(key, answer if self.worth_keeping(answer) else None, keys)
        return answer
