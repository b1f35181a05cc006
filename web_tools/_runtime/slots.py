"""A limit on the jobs under way that slow jobs cannot use up."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import cache

_SLOW_SECONDS = 0.5


class Slots:
    """A semaphore whose holders stop counting once they have proved slow."""

    def __init__(self, count: int) -> None:
        self._free = asyncio.Semaphore(count)

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[Callable[[], None]]:
        """Yields a function to call once the job has begun. Its time counts from the first call."""

        @cache
        def has_begun() -> None:
            slot.callback(asyncio.get_running_loop().call_later(_SLOW_SECONDS, slot.close).cancel)

        await self._free.acquire()
        with ExitStack() as slot:
            slot.callback(self._free.release)
            yield has_begun
