"""The URLs that a crawl has found and not yet fetched, in the order in which it found them."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from cachetools import LRUCache

from web_tools.errors import InvalidURLError
from web_tools.ingest.scope import ELSEWHERE, Scope
from web_tools.models.outcome import Summary
from web_tools.net.urls import URL, parse_url, url_key

CLOSED = "closed by robots.txt"
_LINKS_REMEMBERED = 20_000
_LINKS_BETWEEN_PAUSES = 100


class Frontier:
    """Takes each URL within `scope` once, and counts in `summary` those that it passes over.

    Args:
        fetches: The most URLs that it will ever hand out.
        is_closed: Whether robots.txt forbids a URL.

    Attributes:
        is_too_deep: Whether a URL was left out only for its depth.
    """

    def __init__(
        self,
        scope: Scope,
        summary: Summary,
        *,
        max_depth: int | None,
        fetches: int,
        is_closed: Callable[[URL], Awaitable[bool]],
    ) -> None:
        self.scope = scope
        self.max_depth = max_depth
        self.is_too_deep = False
        self._summary = summary
        self._fetches_left = fetches
        self._is_closed = is_closed
        self._queue: deque[tuple[URL, int]] = deque()
        self._found: set[str] = set()
        # Menus repeat on every page, and parsing a URL is slow.
        self._links_met: LRUCache[str, bool] = LRUCache(_LINKS_REMEMBERED)

    def __len__(self) -> int:
        return len(self._queue)

    @property
    def is_full(self) -> bool:
        """Whether more are waiting than can ever be fetched."""
        return len(self._queue) > self._fetches_left

    def pop(self) -> tuple[URL, int] | None:
        """The next URL and its depth, if one is waiting and may still be fetched."""
        if not (self._queue and self._fetches_left):
            return None
        self._fetches_left -= 1
        return self._queue.popleft()

    def mark_found(self, url: URL) -> None:
        self._found.add(url_key(url))

    async def add(self, links: Iterable[str], depth: int) -> None:
        new = (link for link in links if not self._links_met.get(link))
        for count, link in enumerate(new, 1):
            if self.is_full:
                return
            if count % _LINKS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
            self._links_met[link] = True
            if self.scope.is_plainly_elsewhere(link):
                self._summary.skipped[ELSEWHERE] += 1
                continue
            if not (url := parse_link(link)) or url_key(url) in self._found:
                continue
            if objection := self.scope.objection(url):
                self._summary.skipped[objection] += 1
                continue
            self.mark_found(url)
            if await self._is_closed(url):
                self._summary.skipped[CLOSED] += 1
            elif self.max_depth is None or depth <= self.max_depth:
                self._queue.append((url, depth))
            else:
                self.is_too_deep = True


def parse_link(link: str) -> URL | None:
    try:
        return parse_url(link.partition("#")[0])
    except InvalidURLError:
        return None
