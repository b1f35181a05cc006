"""Many URLs at once. Each host has a queue of its own, so a slow one holds up only itself."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from web_tools.engine import Engine
from web_tools.errors import WebError
from web_tools.fetch.hosts import Host
from web_tools.ingest.fetcher import Fetcher, open_fetcher
from web_tools.ingest.options import Batch
from web_tools.models.outcome import Outcome, failure
from web_tools.net.urls import site_of

# How far to read past URLs whose hosts are busy. A list's URLs are in memory already.
_LOOK_AHEAD = 500
_LOOK_AHEAD_IN_LIST = 100_000


async def fetch_many(
    engine: Engine, urls: AsyncGenerator[Any], settings: Batch, total: int | None
) -> AsyncGenerator[Outcome]:
    """One outcome for each of `urls`, as they finish. `total` is their number, if known."""
    async with open_fetcher(engine, settings, total or 0) as fetcher:
        batch = _Batch(fetcher, settings, _LOOK_AHEAD if total is None else _LOOK_AHEAD_IN_LIST)
        batch.start(batch.deal(urls))
        try:
            while isinstance(result := await batch.results.get(), Outcome):
                yield result
            if result:
                raise result
        finally:
            await cancel_all(*batch.tasks)


async def cancel_all(*tasks: asyncio.Task[Any]) -> None:
    """Cancel `tasks`, and wait until they have let go of what they hold."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@dataclass
class _Lane:
    host: Host
    waiting: deque[str] = field(default_factory=deque)
    workers: int = 0


class _Batch:
    """A worker keeps its place until its outcome is taken, which is the back-pressure."""

    def __init__(self, fetcher: Fetcher, settings: Batch, look_ahead: int) -> None:
        self.results: asyncio.Queue[Outcome | Exception | None] = asyncio.Queue(1)
        self.tasks: set[asyncio.Task[None]] = set()
        self._fetcher = fetcher
        self._settings = settings
        self._lanes: dict[str, _Lane] = {}
        self._free_workers = asyncio.Semaphore(settings.concurrency)
        self._room_to_wait = asyncio.Semaphore(look_ahead)

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def deal(self, urls: AsyncGenerator[Any]) -> None:
        """Hand each URL to its host's lane. An error of the iterable comes after their outcomes."""
        ending = None
        try:
            async with aclosing(urls):
                async for url in urls:
                    await self._enqueue(url)
                    await asyncio.sleep(0)
        except Exception as error:
            ending = error
        for _ in range(self._settings.concurrency):
            await self._free_workers.acquire()
        await self.results.put(ending)

    async def _enqueue(self, url: Any) -> None:
        try:
            site = site_of(self._fetcher.engine.connections.guard.check(url))
        except WebError as error:
            await self.results.put(failure(url, error))
            return
        await self._room_to_wait.acquire()
        if site not in self._lanes:
            self._lanes[site] = _Lane(Host(self._settings.per_host))
        lane = self._lanes[site]
        lane.waiting.append(url)
        if lane.workers < self._settings.per_host:
            lane.workers += 1
            await self._free_workers.acquire()
            self.start(self._work(site, lane))

    async def _work(self, site: str, lane: _Lane) -> None:
        try:
            while lane.waiting:
                self._room_to_wait.release()
                await self.results.put(await self._fetcher.fetch(lane.waiting.popleft(), lane.host))
        except Exception as error:
            await self.results.put(error)
        lane.workers -= 1
        if not lane.workers and lane.host.at_ease:
            del self._lanes[site]
        self._free_workers.release()
