"""Under gevent, what our threads log is written by the host's main thread.

A handler's lock is then gevent's, which can leave its waiters asleep for ever if another thread
takes it too.
"""

import logging
from functools import partial
from typing import Any

from web_tools._runtime import greenlets, threads

# Ours, and those of the libraries that run on our threads.
_NAMES = ("web_tools", "asyncio", "protego._protego", "protego._ruleset", "readability.readability")

_loggers: dict[str, logging.Logger] = {}  # `getLogger` takes such a lock
_main_hub: Any = None


def relay_to(hub: Any) -> None:
    """From now on use `hub`, if it is the main thread's and threads have been patched."""
    global _main_hub
    if hub not in (None, _main_hub) and hub.main_hub and greenlets.are_threads_patched():
        _main_hub = hub
        for name in _NAMES:
            _loggers.setdefault(name, logging.getLogger(name)).addFilter(_write_here)


def _write_here(record: logging.LogRecord) -> bool:
    if not threads.is_ours() or _main_hub.loop is None:
        return True
    greenlets.spawn(_main_hub, partial(_loggers[record.name].handle, record))
    return False
