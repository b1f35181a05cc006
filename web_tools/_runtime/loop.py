"""One event loop on one thread runs every call; these functions lead to it and off it.

Sync callers need no loop of their own (so notebooks work), and async callers may come from any
number of short-lived loops without stranding a kept-alive connection.
"""

import asyncio
import os
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, Generic, TypeVar

from web_tools._runtime import children, greenlets, logs, threads
from web_tools._runtime.slots import Slots
from web_tools.errors import InvalidRequestError

T = TypeVar("T")

# More busy threads would finish no sooner, and the loop would queue behind each for the GIL.
_COMPUTING_THREADS = 3
_LONGEST_WAIT_TO_FORK = 3

_callers_hub: ContextVar[Any] = ContextVar("web_tools_callers_hub", default=None)


class _State:
    """All that a forked child must make again."""

    def __init__(self) -> None:
        self.starting = greenlets.new_lock()
        self.loop: asyncio.AbstractEventLoop | None = None
        self.threads = threads.ThreadPool()
        self.working: set[int] = set()  # the threads that a fork waits for
        self.computing = Slots(_COMPUTING_THREADS)


_state = _State()
# A child shares its parent's sockets and selector, so it must never close or collect that loop.
_inherited: list[_State] = []
# Else the collector would close a dropped run's nested generators all at once, in any order.
_open_streams: set[object] = set()


def current() -> asyncio.AbstractEventLoop:
    """This process's loop, started on first use."""
    with _state.starting:
        if _state.loop is None:
            # Not gevent's selector, which belongs to the thread that makes it.
            loop = children.Loop(greenlets.original("selectors", "DefaultSelector")())
            threads.start(partial(_spin, loop))
            _state.loop = loop
        return _state.loop


def _spin(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # asyncio stops when a task raises these, as a user's function may. Its caller gets them.
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()


def on_loop_thread() -> bool:
    return _state.loop is not None and asyncio._get_running_loop() is _state.loop


class Call(Generic[T]):
    """A coroutine on another thread's loop. `hub` is gevent's, if the caller waits in it."""

    def __init__(
        self,
        home: asyncio.AbstractEventLoop,
        work: Coroutine[Any, Any, T],
        on_end: Callable[[], object] = lambda: None,
        hub: Any = None,
    ) -> None:
        self._home, self._on_end, self._has_ended = home, on_end, False
        logs.relay_to(greenlets.current_hub())
        context = copy_context()
        context.run(_callers_hub.set, hub)
        home.call_soon_threadsafe(self._start, work, context=context)

    def result(self) -> T:
        return self._task.result()

    def cancel(self) -> None:
        if not self._has_ended:
            _call_soon(self._home, lambda: self._task.cancel())

    def _start(self, work: Coroutine[Any, Any, T]) -> None:
        self._task = self._home.create_task(work)
        self._task.add_done_callback(self._end)

    def _end(self, task: asyncio.Task[T]) -> None:
        if not task.cancelled():
            task.exception()  # asyncio would log an error that its caller has left behind
        self._has_ended = True
        self._on_end()


def _call_soon(home: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    with suppress(RuntimeError):  # a caller's loop has closed, so nobody is waiting
        home.call_soon_threadsafe(callback)


def run(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work` from sync code. Ctrl-C cancels it, as do gevent's timeouts and kills."""
    if on_loop_thread():
        work.close()
        raise InvalidRequestError(
            "A blocking call from inside a provider would hang. Await its async twin instead."
        )
    ended = greenlets.Event()
    call = Call(current(), work, ended.set, greenlets.current_hub())
    try:
        ended.wait()
        return call.result()
    finally:
        call.cancel()


async def arun(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work` from any event loop. Cancelling the caller cancels it."""
    if on_loop_thread():
        return await work
    home = asyncio.get_running_loop()
    ended = home.create_future()
    wake = partial(_call_soon, home, lambda: None if ended.done() else ended.set_result(None))
    call = Call(current(), work, wake)
    try:
        await ended
        return call.result()
    finally:
        call.cancel()


def start_soon(
    home: asyncio.AbstractEventLoop, work: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    """Start clean-up `work` without waiting: the collector may ask from any thread, or at exit."""
    if home is _state.loop:  # not a parent process's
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
        if self._home is not _state.loop:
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


async def compute(work: Callable[[], T], *, calls_user: bool = False) -> T:
    """Run CPU-heavy `work` off the loop. Slow work holds up no other."""
    async with _state.computing.hold() as has_begun:
        has_begun()
        return await (call_user(work) if calls_user else in_thread(work))


async def in_thread(
    work: Callable[[], T], limit: asyncio.Semaphore | None = None, longest_wait: float | None = None
) -> T:
    """Run blocking `work` off the loop, holding a slot of `limit` until it really ends.

    Raises `TimeoutError` if no slot is free within `longest_wait`.
    """

    def counted() -> T:
        _state.working.add(greenlets.thread_id())
        try:
            return work()
        finally:
            _state.working.discard(greenlets.thread_id())

    if limit:
        async with asyncio.timeout(longest_wait) if limit.locked() else nullcontext():
            await limit.acquire()
    return await _off_the_loop(_state.threads.start, counted, limit)


async def call_user(work: Callable[[], T]) -> T:
    """`in_thread`, for work that calls a function of the user's."""
    if _callers_hub.get() is None:
        return await in_thread(work)
    return await _off_the_loop(start_for_user, work)


def start_for_user(job: threads.Job) -> None:
    """Start a user's blocking code: under gevent in a greenlet, as its sockets keep to a thread."""
    if (hub := _callers_hub.get()) is None:
        threads.start(job)
    else:
        greenlets.spawn(hub, job)


async def _off_the_loop(
    start: Callable[[threads.Job], None],
    work: Callable[[], T],
    held: asyncio.Semaphore | None = None,
) -> T:
    home = asyncio.get_running_loop()
    future: asyncio.Future[T] = home.create_future()
    context = copy_context()  # a user's function may read the caller's variables

    def end(settle: Callable[[Any], None], outcome: object) -> None:
        if held:
            held.release()
        if not future.done():
            settle(outcome)

    def job() -> None:
        try:
            ending = partial(end, future.set_result, None if future.done() else context.run(work))
        except StopIteration:  # asyncio's futures cannot carry it, and the caller would hang
            ending = partial(end, future.set_exception, RuntimeError("StopIteration was raised."))
        except BaseException as error:
            ending = partial(end, future.set_exception, error)
        _call_soon(home, ending)

    try:
        start(job)
    except RuntimeError as error:  # no more threads can be started
        end(future.set_exception, error)
    return await future


_paused: dict[int, Any] = {}  # a lock for each thread that is forking


def _pause_for_fork() -> None:
    """Stop the loop and let the threads finish: a lock that one holds stays held in the child."""
    if _state.loop is None or on_loop_thread() or greenlets.thread_id() in _state.working:
        return
    running, paused = (
        greenlets.new_lock(),
        _paused.setdefault(greenlets.thread_id(), greenlets.new_lock()),
    )
    running.acquire()
    paused.acquire()
    _state.loop.call_soon_threadsafe(lambda: (running.release(), paused.acquire()))
    running.acquire(timeout=_LONGEST_WAIT_TO_FORK)
    deadline = time.monotonic() + _LONGEST_WAIT_TO_FORK
    while _state.working and time.monotonic() < deadline:
        greenlets.original("time", "sleep")(0.001)


def _resume_in_parent() -> None:
    if paused := _paused.pop(greenlets.thread_id(), None):
        paused.release()


def _reset_in_child() -> None:
    global _state
    _inherited.append(_state)
    _state = _State()
    _paused.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pause_for_fork, after_in_parent=_resume_in_parent, after_in_child=_reset_in_child
    )
