"""The system's own threads, for blocking work. None delays exit.

Not an executor: those delay exit until their work is done, and refuse work from threads that
outlive the main one. Not `threading.Thread`: one that runs while gevent patches ends in an error.
"""

import os
import sys
import threading
from _queue import Empty, SimpleQueue  # gevent patches those in `queue`
from collections.abc import Callable

from web_tools._runtime.greenlets import existing_hub, new_lock, original, thread_id

Job = Callable[[], object]

_IDLE_SECONDS = 1

_ours: set[int] = set()
# No fork happens while this is held. It is registered before the loop's pause, so taken after it.
fork_lock = new_lock()
if hasattr(os, "register_at_fork"):
    _release = fork_lock.release
    os.register_at_fork(before=fork_lock.acquire, after_in_parent=_release, after_in_child=_release)
    os.register_at_fork(after_in_child=_ours.clear)


def is_ours() -> bool:
    """Whether `start` made the current thread."""
    return thread_id() in _ours


def start(job: Job) -> None:
    """Run `job` on a new thread. Raises `RuntimeError` if the system has none to give."""

    def run() -> None:
        sys.settrace(threading.gettrace())  # for debuggers, coverage and profilers
        sys.setprofile(threading.getprofile())
        _ours.add(thread_id())
        try:
            job()
        finally:
            _ours.discard(thread_id())
            if (hub := existing_hub()) is not None:  # made by a patched call
                hub.destroy(destroy_loop=True)

    original("_thread", "start_new_thread")(run, ())


class ThreadPool:
    """As many threads as there are jobs, so that no job waits for another."""

    def __init__(self) -> None:
        self._idle: list[SimpleQueue[Job]] = []

    def start(self, job: Job) -> None:
        """Run `job`, which must not raise."""
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = SimpleQueue()
            start(lambda: self._serve(inbox))
        inbox.put(job)

    def _serve(self, inbox: SimpleQueue[Job]) -> None:
        while True:
            try:
                inbox.get(timeout=_IDLE_SECONDS)()
                self._idle.append(inbox)
            except Empty:
                try:
                    return self._idle.remove(inbox)
                except ValueError:  # a job is on its way
                    continue
