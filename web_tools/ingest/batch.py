"""Many URLs at once. Hosts share the slots evenly, so a slow one holds up only itself."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Coroutine
from contextlib import aclosing, suppress
from typing import Any

from web_tools.errors import WebError
from web_tools.ingest.options import Batch
from web_tools.ingest.pages import Pages
from web_tools.models.outcome import Outcome, failure
from web_tools.net.urls import URL, site_of

# How far to read past URLs whose hosts are busy. A list's URLs are in memory already.
_LOOK_AHEAD = 500
_LOOK_AHEAD_IN_LIST = 100_000
_SECONDS_OF_A_STALL = 1
# While more URLs may come, this share of the slots is kept for hosts that have none.
_RESERVED_SHARE = 1 / 8


async def fetch_many(
    pages: Pages, urls: AsyncGenerator[Any], settings: Batch, total: int | None
) -> AsyncGenerator[Outcome]:
    """One outcome for each of `urls`, as they finish. `total` is their number, if known."""
    batch = _Scheduler(pages, settings, _LOOK_AHEAD if total is None else _LOOK_AHEAD_IN_LIST)
    batch.start(batch.read(urls))
    try:
        while outcome := await batch.take():
            yield outcome
    finally:
        await cancel_all(*batch.tasks)


async def cancel_all(*tasks: asyncio.Future[Any]) -> None:
    """Cancel `tasks`, and wait until they have let go of what they hold."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class _Scheduler:
    """A URL keeps its slot until its outcome is taken, which is the back-pressure."""

    def __init__(self, pages: Pages, settings: Batch, look_ahead: int) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        self._pages = pages
        self._settings = settings
        self._look_ahead = look_ahead
        self._room_to_wait = asyncio.Semaphore(look_ahead)
        self._done: asyncio.Queue[tuple[str, Outcome | Exception] | None] = asyncio.Queue()
        self._waiting: dict[str, deque[tuple[str, URL]]] = defaultdict(deque)
        self._slots: dict[str, int] = {}
        # The hosts that have URLs waiting, by how many slots they hold; each in order of arrival.
        self._by_slots: dict[int, dict[str, None]] = defaultdict(dict)
        self._slots_in_use = self._untaken = 0
        self._reading = True
        self._read_error: Exception | None = None

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def read(self, urls: AsyncGenerator[Any]) -> None:
        try:
            async with aclosing(urls):
                async for url in urls:
                    await self._wait_for_room()
                    self._add(url)
                    await asyncio.sleep(0)
        except Exception as error:
            self._read_error = error
        self._reading = False
        self._fill_slots()
        self._done.put_nowait(None)  # wakes `take`

    async def take(self) -> Outcome | None:
        """The next outcome, or None at the end. An error of the iterable comes after them all."""
        while self._reading or self._untaken:
            if not (done := await self._done.get()):
                continue
            site, outcome = done
            if isinstance(outcome, Exception):
                raise outcome
            self._untaken -= 1
            if site:
                self._count_slots(site, -1)
                self._fill_slots()
            else:
                self._room_to_wait.release()
            return outcome
        if self._read_error:
            raise self._read_error
        return None

    async def _wait_for_room(self) -> None:
        """If the URLs that wait are all for hosts that hang, read further, to find others."""
        while self._room_to_wait.locked() and self._look_ahead < _LOOK_AHEAD_IN_LIST:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_OF_A_STALL):
                    await self._room_to_wait.acquire()
                    return
            if self._done.empty():  # else it is the caller who is slow
                for _ in range(3 * self._look_ahead):
                    self._room_to_wait.release()
                self._look_ahead *= 4
        await self._room_to_wait.acquire()

    def _add(self, given: Any) -> None:
        self._untaken += 1
        try:
            url = self._pages.pipeline.guard.check(given)
        except WebError as error:
            self._done.put_nowait(("", failure(given, error)))
            return
        self._pages.expect(url)
        site = site_of(url)
        self._waiting[site].append((given, url))
        self._by_slots[self._slots.get(site, 0)].setdefault(site)
        self._fill_slots()

    def _fill_slots(self) -> None:
        """Each free slot goes to the waiting host that holds the fewest."""
        most = self._settings.concurrency
        unreserved = most - int(most * _RESERVED_SHARE) * self._reading
        while self._waiting and self._slots_in_use < most:
            held = min(count for count, sites in self._by_slots.items() if sites)
            if held >= self._settings.per_host or (held and self._slots_in_use >= unreserved):
                return
            site = next(iter(self._by_slots[held]))
            self.start(self._fetch(site, *self._waiting[site].popleft()))
            if not self._waiting[site]:
                del self._waiting[site]
            self._room_to_wait.release()
            self._count_slots(site, +1)

    def _count_slots(self, site: str, change: int) -> None:
        held = self._slots.pop(site, 0)
        self._by_slots[held].pop(site, None)
        self._slots_in_use += change
        if held + change:
            self._slots[site] = held + change
        if site in self._waiting:
            self._by_slots[held + change][site] = None

    async def _fetch(self, site: str, given: str, url: URL) -> None:
        try:
            outcome = await self._pages.outcome(given, await self._pages.fetch(given, url))
        except Exception as error:
            self._done.put_nowait((site, error))
        else:
            self._done.put_nowait((site, outcome))
