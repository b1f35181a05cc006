"""Politeness: how many requests a host gets at once, and how long it is left alone."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from web_tools.errors import RateLimitError

BUSY_STATUSES = (429, 503)
TRIES_WHILE_BUSY = 4
LONGEST_WAIT = 120
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_PAUSES_BEFORE_GIVING_UP = 8


class Host:
    """One host's pace. As in TCP, a refusal halves it and each answer adds a little back.

    Attributes:
        delay: The least time between two requests, from robots.txt.
    """

    def __init__(self, most_at_once: int) -> None:
        self.delay = 0.0
        self._most = most_at_once
        self._allowed = float(most_at_once)
        self._active = self._retries = 0
        self._queue = asyncio.Lock()
        self._retry_queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._last_start = self._paused_until = self._closed_until = 0.0
        self._pauses = 0

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Wait, first come first served, until one more request may start."""
        async with self._queue:
            await self._take_place(lambda: not self._retries and self._active < int(self._allowed))
        try:
            yield
        finally:
            self._active -= 1
            self._changed.set()

    @asynccontextmanager
    async def place_again(self) -> AsyncIterator[None]:
        """For a refused request. These go first and singly, so that bad luck does not repeat."""
        self._retries += 1
        try:
            async with self._retry_queue:
                await self._take_place(lambda: self._active < self._most)
                try:
                    yield
                finally:
                    self._active -= 1
        finally:
            self._retries -= 1
            self._changed.set()

    async def _take_place(self, has_room: Callable[[], bool]) -> None:
        while (seconds := self._seconds_to_wait) or not has_room():
            if seconds:
                await asyncio.sleep(seconds)
            else:
                self._changed.clear()
                await self._changed.wait()
        self._active += 1
        self._last_start = time.monotonic()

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

    def redirected(self) -> None:
        """A redirect is followed at once, and its delay is made up before the next page."""
        self._last_start += self.delay

    def answered(self) -> None:
        self._pauses = 0
        self._allowed = min(self._most, self._allowed + 1 / self._allowed)

    def refused(self, retry_after: float | None, tries: int) -> None:
        """Slow down after a 429 or a 503 for a URL that has now had so many `tries`."""
        now = time.monotonic()
        # Requests in flight together count once, and one broken URL says little about its host.
        if tries == 1 and now >= self._paused_until:
            self._pauses += 1
            self._allowed = max(1, self._allowed / 2)
        asked = retry_after or 0
        if asked > LONGEST_WAIT or self._pauses > _PAUSES_BEFORE_GIVING_UP:
            self._closed_until = now + max(asked, LONGEST_WAIT)
            self._pauses = min(self._pauses, _PAUSES_BEFORE_GIVING_UP)
            return
        if tries == 1:
            doublings = max(self._pauses - 1, 0)
        else:
            doublings = tries - 1 if tries < TRIES_WHILE_BUSY else 0
        pause = min(_FIRST_PAUSE * 2.0**doublings, _LONGEST_PAUSE)
        self._paused_until = max(self._paused_until, now + max(pause, asked))
