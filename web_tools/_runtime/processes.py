"""A pool of worker processes, for jobs that may crash, hang or eat memory.

They are plain subprocesses: each can be killed alone, none imports `__main__`, and a daemonic
process may start them. They read hostile input, so what they send back is never unpickled.
"""

import asyncio
import atexit
import os
import signal
import sys
from _queue import Empty, SimpleQueue  # gevent patches those in `queue`
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any

from web_tools._runtime import greenlets, loop, threads
from web_tools._runtime.slots import Slots
from web_tools._runtime.system import start_python, usable_cores
from web_tools._runtime.worker import MAX_MEMORY, Job, Order, receive_reply, send_order
from web_tools.errors import ConfigError, DeadlineError, TooLargeError, UnreadableError

_IDLE_SECONDS = 10
# An agent thinks for longer than that between two files, so the last worker waits for more.
_LAST_IDLE_SECONDS = 120
_LONGEST_START = 60
_SECONDS_BETWEEN_CHECKS = 0.05
# A process seldom gives memory back, so one that has grown past this is not used again.
_MOST_MEMORY_KEPT = 300_000_000
_FEWEST_SLOTS = 4
_MOST_SLOW_JOBS = 16


async def run(job: Job, seconds: float) -> bytes:
    """What `job` returns in a worker, which is killed if this is cancelled. On our loop only.

    Raises:
        DeadlineError: It ran for `seconds`, not counting its wait for a worker.
        TooLargeError: It went past the memory limit.
        UnreadableError: It crashed the worker.
        ConfigError: No process can be started here.
    """
    home = asyncio.get_running_loop()
    ended = home.create_future()
    async with _pool.slots.hold() as has_begun, _pool.room, deadline(seconds):
        with _pool.lend() as worker:
            worker.start(job, seconds, partial(home.call_soon_threadsafe, ended.set_result, None))
            while not (await asyncio.wait([ended], timeout=_SECONDS_BETWEEN_CHECKS))[0]:
                if worker.has_begun:  # else slow starts on a busy machine would bring more starts
                    worker.check_memory()
                    has_begun()
            return worker.result()


def prepare(module: str) -> None:
    """Start a worker that imports `module`, unless there is one. A job for it may come soon."""
    if not (_pool.idle or _pool.processes):
        with _pool.lend() as worker:
            worker.start(Job(bytes, module), _LONGEST_START, lambda: None)


def run_blocking(job: Job, seconds: float) -> bytes:
    """`run`, from sync code."""
    if not loop.on_loop_thread():
        return loop.run(run(job, seconds))
    with _pool.lend() as worker:  # inside a provider, where only the worker's own limits hold
        ended = greenlets.Event()
        worker.start(job, seconds, ended.set)
        ended.wait()
        return worker.result()


@asynccontextmanager
async def deadline(seconds: float) -> AsyncIterator[None]:
    """The time limit on reading a page."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise DeadlineError(
            "The page took too long to read. Raise fetch_timeout, or the timeout of extract."
        ) from None


class _Pool:
    def __init__(self) -> None:
        cores = usable_cores()
        self.slots = Slots(max(cores, _FEWEST_SLOTS))
        self.room = asyncio.Semaphore(cores + _MOST_SLOW_JOBS)
        self.idle: list[_Worker] = []
        self.processes: set[Any] = set()

    @contextmanager
    def lend(self) -> Iterator["_Worker"]:
        """The worker used last, so that those not needed stay idle and stop."""
        try:
            worker = self.idle.pop()
        except IndexError:
            worker = _Worker()
        try:
            yield worker
        except BaseException:
            worker.kill()
            raise
        if worker.memory > _MOST_MEMORY_KEPT:
            worker.stop()
        else:
            self.idle.append(worker)


class _Worker:
    """A process, and the one thread that starts it, uses its pipes and waits for its end.

    A thread, since pipes on Windows can only block.
    """

    def __init__(self) -> None:
        self.memory = 0
        self.has_begun = False
        self.running = greenlets.new_lock()
        self._inbox: SimpleQueue[tuple[Order, Callable[[], object]] | None] = SimpleQueue()
        self._outcome: bytes | Exception = b""
        self._process: Any = None
        self._is_killed = False
        self._idle_seconds = 0.0
        self.running.acquire()
        threads.start(self._serve)

    def start(self, job: Job, seconds: float, on_end: Callable[[], object]) -> None:
        self.has_begun = False
        self._inbox.put(((job, seconds), on_end))

    def result(self) -> bytes:
        outcome, self._outcome = self._outcome, b""
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def check_memory(self) -> None:
        import psutil

        if process := self._process:
            with suppress(psutil.Error):
                self.memory = psutil.Process(process.pid).memory_info().rss
        if self.memory > MAX_MEMORY:
            raise TooLargeError(
                f"The page needs over {MAX_MEMORY / 1e9} GB of memory to read. Use another source."
            )

    def stop(self) -> None:
        self._inbox.put(None)

    def kill(self) -> None:
        self._is_killed = True
        if process := self._process:
            _kill(process)
        self.stop()

    def _serve(self) -> None:
        try:
            while self._serve_one():
                pass
        finally:
            self._end_process()
            self.running.release()

    def _serve_one(self) -> bool:
        try:
            if not (message := self._inbox.get(timeout=_IDLE_SECONDS)):
                return False
        except Empty:
            self._idle_seconds += _IDLE_SECONDS
            if _pool.idle[-1:] == [self] and self._idle_seconds < _LAST_IDLE_SECONDS:
                return True
            with suppress(ValueError):  # it has just been lent
                _pool.idle.remove(self)
                return False
            return True
        order, on_end = message
        self._idle_seconds = 0.0
        try:
            self._outcome = self._exchange(order)
        except Exception as error:
            self._outcome = error
        on_end()
        return True

    def _exchange(self, order: Order) -> bytes:
        if not self._is_accepted(order):  # there is no process yet, or it was killed while idle
            self._end_process()
            self._start_process()
            if not self._is_accepted(order):
                raise _no_process("it ended at once")
        self.has_begun = True
        try:
            return receive_reply(self._process.stdout)
        except (EOFError, OSError):
            raise UnreadableError(
                "The page crashed the process that read it: it is damaged, or needs too much "
                "memory. Use another source."
            ) from None

    def _is_accepted(self, order: Order) -> bool:
        if self._process:
            with suppress(EOFError, OSError):
                send_order(self._process.stdin, order)
                return receive_reply(self._process.stdout) == b""
        return False

    def _start_process(self) -> None:
        try:
            with threads.fork_lock:  # a forked child must find every pipe, to close it
                self._process = start_python("web_tools._runtime.worker")
                _pool.processes.add(self._process)
        except OSError as error:
            raise _no_process(str(error)) from None
        if self._is_killed:
            _kill(self._process)

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with threads.fork_lock:
                _pool.processes.discard(process)
                _close_pipes(process)
            process.wait()


def _no_process(cause: str) -> ConfigError:
    return ConfigError(
        f"This file is read in a worker process, and none could be started: {cause}. "
        "Allow subprocesses, or use a remote fetcher."
    )


def _kill(process: Any) -> None:
    with suppress(OSError):  # not `process.kill()`, which takes a lock that gevent may have made
        if sys.platform == "win32":
            os.kill(process.pid, signal.SIGTERM)
        else:  # its group holds any program that it has started
            os.killpg(process.pid, signal.SIGKILL)


def _close_pipes(process: Any) -> None:
    """A worker exits, with status 0, when its last pipe from the parent is closed."""
    process.stdin.close()
    process.stdout.close()


_pool = _Pool()


@atexit.register
def _stop_idle_workers() -> None:
    """Busy ones end by themselves, with this process."""
    workers, _pool.idle = _pool.idle, []
    for worker in workers:
        worker.stop()
    for worker in workers:
        worker.running.acquire(timeout=0.1)


def _reset_in_child() -> None:
    global _pool
    for process in _pool.processes:
        _close_pipes(process)
        process.returncode = 0  # it is not the child's to wait for, or to warn of
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_in_child)
