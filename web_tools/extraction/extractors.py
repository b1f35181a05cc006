"""Where fetched pages are read: small ones on threads, and all others in worker processes.

A thread starts at once, but cannot be stopped and shares the GIL. A worker can be killed.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from functools import cache, partial

from web_tools._runtime.loop import compute, in_thread
from web_tools._runtime.processes import deadline, prepare
from web_tools._runtime.system import usable_cores
from web_tools.errors import ConfigError
from web_tools.extraction.body import read_body
from web_tools.extraction.formats import is_document
from web_tools.extraction.sniff import by_suffix
from web_tools.extraction.workers import Read, in_workers
from web_tools.models.options import ExtractOptions, Refresh
from web_tools.models.page import Page

Runner = Callable[[Read, float], Awaitable[Page | Refresh]]

log = logging.getLogger("web_tools")

# More would finish no sooner, and the loop would queue behind each for the GIL.
_THREADS = 2
_LONGEST_WAIT_FOR_A_THREAD = 1
# Past any of these, a page may take seconds or hundreds of megabytes to read.
_LARGE_BYTES = 4_000_000
_LARGE_OUTSIDE_SCRIPTS = 1_000_000
_MANY_TAGS = 20_000
_MANY_LINES = 50_000
# For a run's small pages, workers pay once pages are queueing and there are many, or slow ones.
_PAGES_BEFORE_WORKERS = 50
_SECONDS_BEFORE_WORKERS = 2
_PAGES_FOR_WORKERS_ALONE = 200
# One loop cannot feed more.
_MOST_WORKERS = 16
_WARM_UP_SECONDS = 60


class Extractors:
    """Reads the pages of one run, or a client's single fetches. All share threads and workers.

    Args:
        processes: The most workers that a run uses at once; one more than the cores where
            None. At 0, small pages stay on threads.
        pages_expected: How many a run has, or 0 if that is not known. None for single fetches.
    """

    def __init__(self, processes: int | None, pages_expected: int | None = None) -> None:
        cores = min(usable_cores(), _MOST_WORKERS)
        self._pages_expected = pages_expected
        # One to spare, so that no core is idle while a page is on its way to a worker.
        self._size = processes or cores + (cores > 1)
        self._workers_for_a_file = None if processes is None else 1
        self._wants_workers = cores > 1 if processes is None else processes > 0
        self._thread_slots = asyncio.Semaphore(_THREADS)
        self._worker_slots = asyncio.Semaphore(self._size)
        self._queue = asyncio.Lock()
        self._pages_found = 0
        self._seconds = 0.0
        self._warming: asyncio.Task[None] | None = None
        self._is_warm = False

    async def read(
        self,
        content: bytes,
        *,
        url: str,
        content_type: str | None,
        options: ExtractOptions,
        seconds: float,
        is_urgent: bool = False,
    ) -> Page | Refresh:
        """`read_body`, off the loop. In a run, `seconds` leave out its own pages' queue."""
        read = partial(read_body, content, url=url, content_type=content_type, options=options)
        if self._pages_expected is not None:
            return await self._read_in_run(read, seconds, is_urgent)
        async with deadline(seconds):
            return await _runner_for(content)(read, seconds)

    def expect_page(self) -> None:
        """Count a URL that the run has found."""
        self._pages_found += 1

    def start_early(self) -> asyncio.Task[None] | None:
        """Start a long batch's workers, so that this process need never load the parsers."""
        if self._wants_workers and (self._pages_expected or 0) > _PAGES_FOR_WORKERS_ALONE:
            self._warming = self._warming or asyncio.create_task(self._warm_up())
            return self._warming
        return None

    def close(self) -> None:
        """Workers are shared, and stop by themselves when idle."""
        if self._warming:
            self._warming.cancel()

    async def _read_in_run(self, read: Read, seconds: float, is_urgent: bool) -> Page | Refresh:
        content = read.args[0]
        if (starting := self.start_early()) and not starting.done():
            await asyncio.wait([starting])
        if not self._is_warm and _runner_for(content) is _on_thread:
            self._consider_workers()
            async with self._thread_slots:
                if not self._is_warm:  # it may be by now
                    started = time.monotonic()
                    try:
                        async with deadline(seconds):
                            return await _on_thread(read, seconds)
                    finally:
                        self._seconds += time.monotonic() - started
        async with nullcontext() if is_urgent else self._queue:
            await self._worker_slots.acquire()
        try:
            if is_document(content):
                return await in_workers(read, seconds, self._workers_for_a_file)
            return await _in_worker_if_possible(read, seconds)
        finally:
            self._worker_slots.release()

    def _consider_workers(self) -> None:
        """Threads carry on while the workers start."""
        are_many = max(self._pages_found, self._pages_expected or 0) > _PAGES_BEFORE_WORKERS
        would_pay = (are_many or self._seconds > _SECONDS_BEFORE_WORKERS) and self._wants_workers
        if would_pay and self._thread_slots.locked() and not self._warming:
            self._warming = asyncio.create_task(self._warm_up())

    async def _warm_up(self) -> None:
        html = "<html><p>This loads the extractor."
        read = partial(read_body, html, url="", content_type=None, options=ExtractOptions())
        jobs = (in_workers(read, _WARM_UP_SECONDS) for _ in range(self._size))
        ends = await asyncio.gather(*jobs, return_exceptions=True)
        self._is_warm = any(isinstance(end, Page) for end in ends)
        if not self._is_warm:
            log.info("Pages are read on threads, since no worker could be started: %r", ends[0])


def prepare_for(url: str) -> None:
    """If `url` names a file that needs a worker, start one while the file downloads."""
    if (named := by_suffix(url)) and named.signature:
        prepare(named.module)


def _runner_for(content: bytes) -> Runner:
    if is_document(content):
        return in_workers
    is_large = (
        len(content) > _LARGE_BYTES
        or (
            len(content) > _LARGE_OUTSIDE_SCRIPTS
            and _outside_scripts(content) > _LARGE_OUTSIDE_SCRIPTS
        )
        or content.count(b"<") > _MANY_TAGS
        or content.count(b"\n") > _MANY_LINES
    )
    return _in_worker_if_possible if is_large else _on_thread


def _outside_scripts(content: bytes) -> int:
    """Most of a large web page is scripts, which are quick to skip."""
    return sum(len(part.rpartition(b"</script")[2]) for part in content.split(b"<script", 1000))


async def _in_worker_if_possible(read: Read, seconds: float) -> Page | Refresh:
    with suppress(ConfigError):  # no process can be started here
        return await in_workers(read, seconds)
    async with deadline(seconds):
        return await compute(read)


async def _on_thread(read: Read, seconds: float) -> Page | Refresh:
    """A small page can be slow too. If such pages hold the threads, this one goes to a worker."""
    with suppress(TimeoutError):
        slots = _shared_thread_slots(asyncio.get_running_loop())
        return await in_thread(read, slots, min(_LONGEST_WAIT_FOR_A_THREAD, seconds / 4))
    return await _in_worker_if_possible(read, seconds)


@cache
def _shared_thread_slots(_loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    """By loop, so that a forked child has its own."""
    return asyncio.Semaphore(_THREADS)
