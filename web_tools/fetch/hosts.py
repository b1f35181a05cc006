"""Politeness: how many requests a host gets at once, and how long it is left alone."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from cachetools import LRUCache

from web_tools.net.urls import URL, site_of
from web_tools.routing.retry import LONGEST_WAIT, TRIES_WHILE_BUSY, SiteBusyError

BUSY_STATUSES = (429, 503)
_HOSTS_REMEMBERED = 5000
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_PAUSES_BEFORE_GIVING_UP = 8


class Host:
    """One host's pace. As in TCP, a refusal halves it and each answer adds a little back.

    Attributes:
        delay: The least time between two requests, from robots.txt.
        rendering: Held by each of its pages that a browser has open.
    """

    def __init__(self, most_at_once: int) -> None:
        self.delay = 0.0
        self.rendering = asyncio.Semaphore(most_at_once)
        self._most = most_at_once
        self._allowed = float(most_at_once)
        self._active = self._retries = 0
        self._queue = asyncio.Lock()
        self._retry_queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._last_start = self._paused_until = self._closed_until = 0.0
        self._pauses = 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Wait, first come first served, until one more request may start."""
        async with self._queue:
            await self._take_slot(lambda: not self._retries and self._active < int(self._allowed))
        try:
            yield
        finally:
            self._active -= 1
            self._changed.set()

    @asynccontextmanager
    async def retry_slot(self) -> AsyncIterator[None]:
        """For a refused request. These go first and singly, so that bad luck does not repeat."""
        self._retries += 1
        try:
            async with self._retry_queue:
                await self._take_slot(lambda: self._active < self._most)
                try:
                    yield
                finally:
                    self._active -= 1
        finally:
            self._retries -= 1
            self._changed.set()

    async def _take_slot(self, has_room: Callable[[], bool]) -> None:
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

    def require_open(self) -> None:
        if self.closed:
            raise SiteBusyError(
                "The site is turning requests away, so this one was not sent. Try again later.",
                retry_after=self._closed_until - time.monotonic(),
            )

    def answered(self) -> None:
        self._pauses = 0
        self._allowed = min(self._most, self._allowed + 1 / self._allowed)

    def refused(self, retry_after: float | None, tries: int) -> float:
        """Slow down after a URL's 429 or 503 number `tries`. Returns the seconds to wait."""
        now = time.monotonic()
        # Requests in flight together count once, and one broken URL says little about its host.
        if tries == 1 and now >= self._paused_until:
            self._pauses += 1
            self._allowed = max(1, self._allowed / 2)
        asked = retry_after or 0
        if asked > LONGEST_WAIT or self._pauses > _PAUSES_BEFORE_GIVING_UP:
            self._closed_until = now + max(asked, LONGEST_WAIT)
            self._pauses = min(self._pauses, _PAUSES_BEFORE_GIVING_UP)
            return math.inf
        if tries == 1:
            doublings = max(self._pauses - 1, 0)
        else:
            doublings = tries - 1 if tries < TRIES_WHILE_BUSY else 0
        pause = min(_FIRST_PAUSE * 2.0**doublings, _LONGEST_PAUSE)
        self._paused_until = max(self._paused_until, now + max(pause, asked))
        return self._paused_until - now


class Hosts:
    """The hosts of one call or run."""

    def __init__(self, per_host: int) -> None:
        self._per_host = per_host
        self._hosts: LRUCache[str, Host] = LRUCache(_HOSTS_REMEMBERED)

    def get(self, url: URL) -> Host:
        site = site_of(url)
        return self._hosts.get(site) or self._hosts.setdefault(site, Host(self._per_host))
