"""What a fork must wait for. A lock that another thread holds stays held in the child for ever."""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

_guards: list[Callable[[], AbstractContextManager[object]]] = []
_forking = threading.local()


def around_forks(guard: Callable[[], AbstractContextManager[object]]) -> None:
    """Enter `guard()` before each fork, and leave it on both sides.

    Guards are entered in the order given. `os.register_at_fork` goes the other way, and so would
    take PDFium's lock before waiting for the thread that needs it.
    """
    _guards.append(guard)


def _enter() -> None:
    _forking.stack = ExitStack()
    for guard in _guards:
        _forking.stack.enter_context(guard())


def _leave() -> None:
    _forking.stack.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_enter, after_in_parent=_leave, after_in_child=_leave)
