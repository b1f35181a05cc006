"""Where a run's pages are extracted: on threads, and on every core once that proves too slow.

loky's workers do not import `__main__`, so notebooks and unguarded scripts need no care.
"""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import BrokenExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

from web_tools._runtime.loop import compute, in_thread
from web_tools.errors import DeadlineError, UnreadableError
from web_tools.extraction.body import extract, read_body
from web_tools.models.options import ExtractOptions, Refresh
from web_tools.models.page import Page

T = TypeVar("T")

log = logging.getLogger("web_tools")

_THREADS = 2
# Processes are worth starting once pages are queueing and there are many, or slow ones.
_PAGES_BEFORE_PROCESSES = 50
_SECONDS_BEFORE_PROCESSES = 2
# One loop cannot feed more.
_MOST_PROCESSES = 16
_SEATS_PER_PROCESS = 3
# A page makes many short-lived objects and few cycles.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_ONE_THREAD_EACH = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Extractors:
    """Runs extraction for those who hold a `seat`. Threads carry on while the processes start."""

    def __init__(self, processes: int | None, pages_expected: int = 0) -> None:
        self._pages_expected = pages_expected
        self._processes = processes
        self._seats = asyncio.Semaphore(_THREADS)
        self._pages = 0
        self._seconds = 0.0
        self._starting: asyncio.Task[None] | None = None
        self._pool: _Pool | None = None
        self._on_pool = False
        self._alone = asyncio.Lock()

    async def read(
        self,
        content: bytes,
        *,
        url: str,
        content_type: str | None,
        options: ExtractOptions,
        seconds: float,
    ) -> Page | Refresh:
        """`read_body`, off the loop. Its `seconds` do not run while it waits for a worker."""
        work = partial(read_body, content, url=url, content_type=content_type, options=options)
        try:
            async with self.seat(), asyncio.timeout(seconds):
                return await self.run(work)
        except TimeoutError:
            raise DeadlineError("The page took too long to read. Allow more time.") from None

    @property
    def busy(self) -> bool:
        """Whether a page would have to queue."""
        return self._seats.locked()

    @asynccontextmanager
    async def seat(self) -> AsyncIterator[None]:
        """Wait for a turn to `run`."""
        self._pages += 1
        are_many = max(self._pages, self._pages_expected) > _PAGES_BEFORE_PROCESSES
        are_slow = self._seconds > _SECONDS_BEFORE_PROCESSES
        if (are_many or are_slow) and self.busy and not self._starting:
            self._starting = asyncio.create_task(self._start_pool())
        async with self._seats:
            yield

    async def run(self, work: Callable[[], T]) -> T:
        """The result of `work`, which must be picklable."""
        if self._on_pool and (pool := self._pool):
            try:
                return await pool.run(work)
            except BrokenExecutor:
                if self._pool is pool:
                    pool.close()
                    self._pool = _Pool(pool.size)
                return await self._run_alone(work)
            except RuntimeError:  # the main thread has ended, and pools take no more work
                self._on_pool = False
        started = time.monotonic()
        try:
            return await compute(work)
        finally:
            self._seconds += time.monotonic() - started

    def close(self) -> None:
        if self._starting:
            self._starting.cancel()
        if self._pool:
            self._pool.close()

    async def _start_pool(self) -> None:
        from multiprocessing import current_process

        # A daemonic process may have no children, and a frozen program has no Python to start.
        if self._processes == 0 or current_process().daemon or getattr(sys, "frozen", False):
            return
        try:
            if not (size := self._processes or await in_thread(_useful_processes)):
                return
            self._pool = _Pool(size)
            await self._pool.run(os.getpid)
        except Exception as error:  # some sandboxes have no semaphores, or forbid processes
            log.info("Extraction stays on threads, since no process could be started: %r", error)
            return
        self._on_pool = True
        for _ in range(size * _SEATS_PER_PROCESS - _THREADS):
            self._seats.release()

    async def _run_alone(self, work: Callable[[], T]) -> T:
        """A crash fails all the work in a pool. Only the culprit crashes again."""
        async with self._alone:
            pool = _Pool(1)
            try:
                return await pool.run(work)
            except BrokenExecutor:
                raise UnreadableError(
                    "The page crashed the process that read it. Use another source."
                ) from None
            finally:
                pool.close()


class _Pool:
    """Worker processes, started and stopped off the loop."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._executor: Any = None
        self._lock = threading.Lock()
        self._closed = False

    async def run(self, work: Callable[[], T]) -> T:
        if not self._executor:
            await in_thread(self._start)
        return await asyncio.wrap_future(self._executor.submit(work))  # type: ignore[no-any-return]

    def close(self) -> None:
        self._closed = True
        # Not a daemon: cut off at exit, it would leave loky warning of leaked semaphores.
        threading.Thread(target=self._stop, name="web-tools-pool-stop", daemon=False).start()

    def _start(self) -> None:
        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        with self._lock:
            if self._closed:
                raise BrokenExecutor
            if not self._executor:
                executor = ProcessPoolExecutor(
                    self.size,
                    context=get_context("loky"),
                    initializer=_prepare_worker,
                    initargs=(os.getpid(),),
                    env=_ONE_THREAD_EACH,
                )
                executor.submit(os.getpid)  # the first job starts the workers
                self._executor = executor

    def _stop(self) -> None:
        with self._lock:
            if self._executor:
                self._executor.shutdown()  # killing the workers would strand its feeder thread


def _useful_processes() -> int:
    from loky import cpu_count

    cores: int = cpu_count()
    return min(cores, _MOST_PROCESSES) if cores > 1 else 0


def _prepare_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    extract("<html><p>Loads the extractor.</p></html>")
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _exit_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
