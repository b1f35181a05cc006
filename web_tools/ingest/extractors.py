"""Where a run's pages are extracted: on a thread at first, then on every core."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from web_tools.net.loop import compute

T = TypeVar("T")


class Extractors:
    def __init__(self, processes: int | None) -> None:
        self._seats = asyncio.Semaphore(2)

    async def run(self, work: Callable[[], T]) -> T:
        async with self._seats:
            return await compute(work)

    async def aclose(self) -> None:
        pass
