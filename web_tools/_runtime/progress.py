"""Tells a caller, while a call is slow, what it is waiting for."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from web_tools._runtime.loop import call_user

_SECONDS_BETWEEN_REPORTS = 1.0

_steps: ContextVar[list[str] | None] = ContextVar("web_tools_steps", default=None)


@contextmanager
def step(description: str) -> Iterator[None]:
    """Something that the call waits for, such as `Asking exa`."""
    steps = _steps.get()
    if steps is None:
        steps = []
    steps.append(description)
    try:
        yield
    finally:
        steps.remove(description)


@contextmanager
def reporting(report: Callable[[str, float], object]) -> Iterator[None]:
    """Calls `report` each second, off the loop, with the steps under way and the seconds so far."""
    steps: list[str] = []
    started = time.monotonic()

    async def keep_reporting() -> None:
        while True:
            message = "; ".join(dict.fromkeys(steps)) or "Working"
            try:
                await call_user(partial(report, message, time.monotonic() - started))
            except Exception:
                logging.getLogger("web_tools").exception("Progress could not be reported")
                return
            await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)

    # Most calls end sooner, and a timer costs them less than a task.
    pending: list[asyncio.Task[None] | asyncio.TimerHandle] = [
        asyncio.get_running_loop().call_later(
            _SECONDS_BETWEEN_REPORTS, lambda: pending.append(asyncio.create_task(keep_reporting()))
        )
    ]
    token = _steps.set(steps)
    try:
        yield
    finally:
        _steps.reset(token)
        for each in pending:
            each.cancel()
