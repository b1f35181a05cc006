"""What differs in a host that uses gevent, whose patches may come at any time.

A patched thread is a greenlet, and an asyncio loop on it would seem to run in all the host's code.
So our threads are the system's, and they share no patched lock with the host.
"""

import _thread
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def original(module: str, name: str) -> Any:
    """`module.name` as it was before any patch."""
    get_original = getattr(sys.modules.get("gevent.monkey"), "get_original", None)
    return get_original(module, name) if get_original else getattr(import_module(module), name)


new_lock: Callable[[], Any] = original("_thread", "allocate_lock")
thread_id: Callable[[], int] = original("_thread", "get_ident")


def are_threads_patched() -> bool:
    return _thread.get_ident is not thread_id


def existing_hub() -> Any:
    """gevent's scheduler for this thread, or None if no greenlet of gevent's can be running."""
    # The public `get_hub` would make one, and a hub that is not destroyed leaks descriptors.
    find = getattr(sys.modules.get("gevent._hub_local"), "get_hub_if_exists", None)
    return find() if find else None


def current_hub() -> Any:
    """`existing_hub`, but a patched program always has one."""
    if "gevent" in sys.modules and are_threads_patched():
        return sys.modules["gevent"].get_hub()
    return existing_hub()


def spawn(hub: Any, work: Callable[[], object]) -> None:
    """From any thread, start `work` in a greenlet of `hub`."""
    hub.loop.run_callback_threadsafe(sys.modules["gevent"].spawn, work)


class Event:
    """Set once, from any thread. The thread that made it waits, and its other greenlets run on."""

    def __init__(self) -> None:
        self._hub = current_hub()
        if self._hub is not None and self._hub is not sys.modules["gevent"].getcurrent():
            self._event = import_module("gevent.event").Event()
        else:
            self._hub, self._lock = None, new_lock()
            self._lock.acquire()

    def set(self) -> None:
        if self._hub is None:
            self._lock.release()
        elif self._hub.loop is not None:  # else it has been destroyed
            self._hub.loop.run_callback_threadsafe(self._event.set)

    def wait(self) -> None:
        if self._hub is None:
            self._lock.acquire()
            return
        # With nothing to watch, the hub would take this wait for a deadlock.
        with self._hub.loop.async_() as watcher:
            watcher.start(lambda: None)
            try:
                self._event.wait()
            finally:
                watcher.stop()
