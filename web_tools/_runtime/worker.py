"""A worker process's own side: it runs one job at a time, and ends when its parent does."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace
from typing import IO, NamedTuple

MAX_MEMORY = 1_500_000_000

_LENGTH_BYTES = 4
_PIPE_BYTES = 1 << 19  # most pages fit
# A page makes many short-lived objects and few cycles.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_GRACE_SECONDS = 2


class Job(NamedTuple):
    """`run` must pickle. `module` is imported first, so that the job is not taken for slow."""

    run: Callable[[], bytes]
    module: str


Order = tuple[Job, float]
"""A job and its seconds."""


def write_all(pipe: IO[bytes], data: bytes) -> None:
    """An unbuffered pipe may take only a part at a time."""
    left = memoryview(data)
    while left:
        left = left[pipe.write(left) :]


def send_order(pipe: IO[bytes], order: Order) -> None:
    """Pickled straight into the pipe, a body is never copied."""
    pickle.dump(order, SimpleNamespace(write=partial(write_all, pipe)))


def _send_reply(pipe: IO[bytes], reply: bytes) -> None:
    write_all(pipe, len(reply).to_bytes(_LENGTH_BYTES) + reply)


def receive_reply(pipe: IO[bytes]) -> bytes:
    """Raises `EOFError` if the worker has gone."""
    return _read(pipe, int.from_bytes(_read(pipe, _LENGTH_BYTES)))


def _read(pipe: IO[bytes], count: int) -> bytes:
    pieces = []
    while count:
        if not (piece := pipe.read(min(count, 1 << 16))):
            raise EOFError
        pieces.append(piece)
        count -= len(piece)
    return b"".join(pieces)


def main() -> None:
    """Answer each pickled job with the bytes that it returns."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 0)
    for stream in (0, 1):  # what a library prints must not reach the pipe
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    _limit_resources()
    _widen(requests)
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR1, lambda *_: None)  # it is for the rest of our group
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    orders: SimpleQueue[Order] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, orders), daemon=True).start()
    while True:
        job, seconds = orders.get()
        import_module(job.module)
        _send_reply(replies, b"")  # from here on, a crash is the fault of this job
        # Should the parent be stalled or gone. This timer fires even while C code holds the GIL.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
        _send_reply(replies, job.run())
        faulthandler.cancel_dump_traceback_later()
        del job


def _listen(requests: IO[bytes], orders: SimpleQueue[Order]) -> None:
    """The pipe ends with the parent, however that dies, and even in the middle of a job."""
    try:
        while True:
            orders.put(pickle.load(requests))
    finally:
        if sys.platform != "win32":  # programs that it has started, such as Tesseract, end with it
            with suppress(OSError):
                os.killpg(os.getpid(), signal.SIGUSR1)
        os._exit(0)


def _widen(pipe: IO[bytes]) -> None:
    """Each time that a pipe is full, both processes are put to sleep and woken."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _limit_resources() -> None:
    """The parent measures our memory. These stop what grows between two of its checks."""
    if sys.platform == "win32":
        return
    import resource

    for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, 2 * MAX_MEMORY)):
        soft, hard = resource.getrlimit(kind)
        if soft == resource.RLIM_INFINITY or soft > most:
            with suppress(OSError, ValueError):  # macOS refuses some
                resource.setrlimit(kind, (most, hard))
    with suppress(OSError):  # a Linux machine that is out of memory kills us, not the host
        Path("/proc/self/oom_score_adj").write_text("1000")
