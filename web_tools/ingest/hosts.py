"""Politeness: how many requests a host gets at once, and how long it is left alone."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from web_tools.errors import RateLimitError
from web_tools.net.urls import URL, host_of

BUSY_STATUSES = (429, 503)
TRIES_WHILE_BUSY = 4
LONGEST_WAIT = 120
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_PAUSES_BEFORE_GIVING_UP = 8


def site_of(url: URL) -> str:
    """The name that one server goes by, whatever the scheme, with or without `www.`."""
    host = host_of(url).removeprefix("www.")
    return f"{host}:{url.port}" if url.port else host


class Host:
    """One host's pace. As in TCP, a refusal halves it and each answer adds a little back.

    Attributes:
        delay: The least time between two requests, from robots.txt.
    """

    def __init__(self, most_at_once: int) -> None:
        self.delay = 0.0
        self._most = most_at_once
        self._allowed = float(most_at_once)
        self._active = 0
        self._queue = asyncio.Lock()
        self._one_left = asyncio.Event()
        self._last_start = self._paused_until = self._closed_until = 0.0
        self._pauses = 0

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Wait, first come first served, until one more request may start."""
        async with self._queue:
            while self._active >= int(self._allowed) or self._seconds_to_wait:
                if self._seconds_to_wait:
                    await asyncio.sleep(self._seconds_to_wait)
                else:
                    self._one_left.clear()
                    await self._one_left.wait()
            self._active += 1
            self._last_start = time.monotonic()
        try:
            yield
        finally:
            self._active -= 1
            self._one_left.set()

    @property
    def _seconds_to_wait(self) -> float:
        if self.closed:
            return 0
        return max(0, max(self._last_start + self.delay, self._paused_until) - time.monotonic())

    @property
    def closed(self) -> bool:
        """Whether the host has turned us away for longer than a run should wait."""
        return time.monotonic() < self._closed_until

    @property
    def at_ease(self) -> bool:
        """Whether there is nothing to remember about it."""
        return not self._pauses and self._allowed == self._most

    def require_open(self) -> None:
        if self.closed:
            raise RateLimitError(
                "The site is turning requests away, so this one was not sent. Try again later.",
                retry_after=self._closed_until - time.monotonic(),
            )

    def answered(self) -> None:
        self._pauses = 0
        self._allowed = min(self._most, self._allowed + 1 / self._allowed)

    def refused(self, retry_after: float | None) -> None:
        """Slow down after a 429 or a 503."""
        now = time.monotonic()
        if now >= self._paused_until:  # requests that were in flight together count once
            self._paused_until = now + min(_FIRST_PAUSE * 2**self._pauses, _LONGEST_PAUSE)
            self._pauses += 1
            self._allowed = max(1, self._allowed / 2)
        asked = retry_after or 0
        if asked > LONGEST_WAIT or self._pauses > _PAUSES_BEFORE_GIVING_UP:
            self._closed_until = now + max(asked, LONGEST_WAIT)
            self._pauses = min(self._pauses, _PAUSES_BEFORE_GIVING_UP)
        else:
            self._paused_until = max(self._paused_until, now + asked)
