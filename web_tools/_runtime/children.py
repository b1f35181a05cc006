"""Lets a library start its helper process on our loop, on the same terms as our workers.

asyncio's own way fails under gevent and on Windows' selector loop, lets Ctrl-C reach the helper,
and leaves its pipes open in a forked child, where they would keep it alive.
"""

import asyncio
import os
from _queue import SimpleQueue  # gevent patches the one in `queue`
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from web_tools._runtime import threads
from web_tools._runtime.system import start_piped
from web_tools._runtime.worker import write_all

_is_helper = ContextVar("web_tools_is_helper", default=False)
_running: set[Any] = set()


@contextmanager
def as_helpers() -> Iterator[None]:
    """Each process that asyncio is asked for in here gets piped input and output, and no more."""
    token = _is_helper.set(True)
    try:
        yield
    finally:
        _is_helper.reset(token)


class Loop(asyncio.SelectorEventLoop):
    async def subprocess_exec(
        self, protocol_factory: Callable[[], Any], *command: Any, **options: Any
    ) -> Any:
        if not _is_helper.get():
            return await super().subprocess_exec(protocol_factory, *command, **options)
        started: asyncio.Future[Any] = self.create_future()

        def start() -> None:
            try:
                with threads.fork_lock:  # a forked child must find every pipe, to close it
                    _running.add(process := start_piped(list(command), options.get("env")))
                self.call_soon_threadsafe(started.set_result, process)
            except OSError as error:
                self.call_soon_threadsafe(started.set_exception, error)

        threads.start(start)  # on this thread, gevent would put off closing a pipe for ever
        protocol = protocol_factory()
        return _Helper(self, protocol, await started), protocol


class _Helper(asyncio.SubprocessTransport, asyncio.Transport):
    """The process, and both of its pipes. A thread serves each pipe."""

    def __init__(self, loop: Loop, protocol: Any, process: Any) -> None:
        super().__init__()
        self._loop, self._protocol, self._process = loop, protocol, process
        self._unsent = SimpleQueue[bytes | None]()
        self._ended: asyncio.Future[int] = loop.create_future()
        protocol.connection_made(self)
        threads.start(self._send)
        threads.start(self._receive)

    def get_pid(self) -> int:
        return int(self._process.pid)

    def get_returncode(self) -> int | None:
        return self._ended.result() if self._ended.done() else None

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport | None:
        return self if fd < 2 else None

    def write(self, data: bytes | bytearray | memoryview) -> None:
        self._unsent.put(bytes(data))

    def is_closing(self) -> bool:
        return self._ended.done()

    def close(self) -> None:
        self._unsent.put(None)

    async def _wait(self) -> int:  # asyncio's `Process` calls this
        return await asyncio.shield(self._ended)

    def _send(self) -> None:
        with suppress(OSError), self._process.stdin as pipe:
            while (data := self._unsent.get()) is not None:
                write_all(pipe, data)

    def _receive(self) -> None:
        with suppress(OSError), self._process.stdout as pipe:
            while data := pipe.read(1 << 16):
                self._loop.call_soon_threadsafe(self._protocol.pipe_data_received, 1, data)
        self._loop.call_soon_threadsafe(self._end, self._process.wait())

    def _end(self, status: int) -> None:
        _running.discard(self._process)
        self._ended.set_result(status)
        for pipe in (0, 1):
            self._protocol.pipe_connection_lost(pipe, None)
        self._protocol.process_exited()


def _reset_in_child() -> None:
    while _running:
        process = _running.pop()
        process.stdin.close()
        process.stdout.close()
        process.returncode = 0  # it is not the child's to wait for, or to warn of


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_in_child)
