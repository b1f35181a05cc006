"""One event loop on one daemon thread runs every call; these are the doors to it.

Sync callers need no loop of their own (so notebooks work), and async callers may come from any
number of short-lived loops without stranding a kept-alive connection.
"""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from web_tools._runtime import threads
from web_tools._runtime.forks import around_forks
from web_tools.errors import InvalidRequestError

T = TypeVar("T")

_THREAD_NAME = "web-tools-loop"
_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None
# A child shares its parent's sockets and selector, so it must never close or collect that loop.
_inherited: list[object] = []
# Else the collector would close a dropped run's nested generators all at once, in any order.
_open_streams: set[object] = set()
# More busy threads would finish no sooner, and the loop would queue behind each for the GIL.
_COMPUTING_THREADS = 3
_computing = asyncio.Semaphore(_COMPUTING_THREADS)
_workers = threads.Workers()
_LONGEST_WAIT_TO_FORK = 3


def current() -> asyncio.AbstractEventLoop:
    """This process's loop, started on first use."""
    global _loop
    with _lock:
        if _loop is None:
            loop = asyncio.SelectorEventLoop()
            threading.Thread(target=_spin, args=(loop,), name=_THREAD_NAME, daemon=True).start()
            _loop = loop
        return _loop


def _spin(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # asyncio stops when a task raises these, as a user's function may. Its caller gets them.
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()


def on_loop_thread() -> bool:
    return threading.current_thread().name == _THREAD_NAME


def run(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work` from sync code. Ctrl-C cancels it."""
    if on_loop_thread():
        work.close()
        raise InvalidRequestError(
            "A blocking call from inside a provider would hang. Await its async twin instead."
        )
    future = asyncio.run_coroutine_threadsafe(work, current())
    try:
        return future.result()
    finally:
        future.cancel()


async def arun(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work` from any event loop. Cancelling the caller cancels it."""
    if on_loop_thread():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, current()))


def start_soon(
    home: asyncio.AbstractEventLoop, work: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    """Start clean-up `work` without waiting: the collector may ask from any thread, or at exit."""
    if home is _loop:  # not a parent process's
        home.call_soon_threadsafe(lambda: home.create_task(work()))


def iterate(stream: AsyncGenerator[T]) -> Generator[T]:
    """Step through `stream` from sync code. Leaving early closes it."""
    stepper = _Stepper(stream)
    try:
        while step := run(stepper.step()):
            yield step[0]
    finally:
        stepper.close_soon()


async def aiterate(stream: AsyncGenerator[T]) -> AsyncGenerator[T]:
    """Step through `stream` from any event loop. Leaving early closes it."""
    stepper = _Stepper(stream)
    try:
        while step := await arun(stepper.step()):
            yield step[0]
    finally:
        stepper.close_soon()


class _Stepper(Generic[T]):
    def __init__(self, stream: AsyncGenerator[T]) -> None:
        self._stream = stream
        self._home = current()
        self._idle = asyncio.Lock()
        _open_streams.add(self)

    async def step(self) -> tuple[T] | None:
        if self._home is not _loop:
            raise InvalidRequestError("This run began before a fork. Start one in this process.")
        async with self._idle:
            async for item in self._stream:
                return (item,)
            return None

    def close_soon(self) -> None:
        start_soon(self._home, self._close)

    async def _close(self) -> None:
        async with self._idle:  # a cancelled step may still be unwinding
            try:
                await self._stream.aclose()
            finally:
                _open_streams.discard(self)


async def compute(work: Callable[[], T]) -> T:
    """Run CPU-heavy `work` off the loop."""
    return await in_thread(work, _computing)


async def in_thread(work: Callable[[], T], limit: asyncio.Semaphore | None = None) -> T:
    """Run blocking `work` off the loop, holding a place in `limit` until it really ends."""
    future: Future[T] = Future()
    if limit:
        await limit.acquire()
        loop = asyncio.get_running_loop()
        future.add_done_callback(lambda _: loop.call_soon_threadsafe(limit.release))
    try:
        _workers.start(work, future)
    except RuntimeError as error:  # no more threads can be started
        future.set_exception(error)
    return await asyncio.wrap_future(future)


@contextmanager
def _at_rest() -> Iterator[None]:
    """Hold the loop still and let the workers finish: either may be inside an import's lock."""
    if _loop is None or threading.current_thread().name in (_THREAD_NAME, threads.THREAD_NAME):
        yield
        return
    # Bare locks, since the child must be able to release one whatever the loop was doing.
    moving, held = threading.Lock(), threading.Lock()

    def hold_still() -> None:
        moving.release()
        held.acquire()

    with held:
        moving.acquire()
        _loop.call_soon_threadsafe(hold_still)
        moving.acquire(timeout=_LONGEST_WAIT_TO_FORK)
        _workers.wait(_LONGEST_WAIT_TO_FORK)
        yield


def _reset_after_fork() -> None:
    global _lock, _loop, _computing, _workers
    _inherited.append(_loop)
    _lock, _loop, _workers = threading.Lock(), None, threads.Workers()
    _computing = asyncio.Semaphore(_COMPUTING_THREADS)


around_forks(_at_rest)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_after_fork)
