"""Daemon threads for blocking work.

Not an executor: those delay exit until their work is done, and refuse work from threads that
outlive the main one.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

THREAD_NAME = "web-tools-worker"
# Starting a thread blocks the loop until the system has run it, so one is kept for the next job.
_IDLE_SECONDS = 1


class Workers:
    """As many threads as there are jobs, so that no job waits for another."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._unfinished: set[Future[Any]] = set()

    def start(self, work: Callable[[], T], future: Future[T]) -> None:
        """Run `work` into `future`, unless that is cancelled first."""
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, name=THREAD_NAME, daemon=True).start()
        self._unfinished.add(future)
        self._jobs.put((work, future))

    def wait(self, seconds: float) -> None:
        """Wait for the jobs under way to end, but no longer than this."""
        wait(self._unfinished.copy(), seconds)

    def _serve(self) -> None:
        while True:
            try:
                self._run(*self._jobs.get(timeout=_IDLE_SECONDS))
            except Empty:
                if self._idle.acquire(blocking=False):  # else a job is on its way to us
                    return

    def _run(self, work: Callable[[], T], future: Future[T]) -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(work())
        except StopIteration:  # asyncio's futures cannot carry it, and the caller would hang
            future.set_exception(RuntimeError("The work raised StopIteration."))
        except BaseException as error:
            future.set_exception(error)
        self._unfinished.discard(future)
        self._idle.release()
