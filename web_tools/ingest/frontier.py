"""The URLs that a crawl has found and not yet fetched, in the order in which it found them."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable

from web_tools.errors import InvalidURLError
from web_tools.ingest.admission import Admission
from web_tools.ingest.sitemap_file import is_llms_txt
from web_tools.models.outcome import Summary
from web_tools.net.urls import URL, parse_url, route_of, url_key

_LINKS_REMEMBERED = 20_000
_LINKS_BETWEEN_PAUSES = 100

Waiting = tuple[URL, int]
"""A URL and its depth."""


class Frontier:
    """Takes each URL within the scope once, and counts in `summary` those that it passes over.

    Args:
        fetches: The most URLs that it will ever hand out.
        objection: Why a URL within the scope is not to be fetched, if it is not.

    Attributes:
        is_too_deep: Whether a URL was left out only for its depth.
        maps: Each `llms.txt` that was found. It lists pages, and is not one.
    """

    def __init__(
        self,
        admission: Admission,
        summary: Summary,
        *,
        max_depth: int | None,
        fetches: int,
        objection: Callable[[URL], Awaitable[str | None]],
    ) -> None:
        self.max_depth = max_depth
        self.is_too_deep = False
        self.maps: deque[Waiting] = deque()
        self._admission = admission
        self._summary = summary
        self._fetches_left = fetches
        self._objection = objection
        self._next: deque[Waiting] = deque()
        self._listed: AsyncGenerator[Waiting] | None = None
        self._deeper: deque[Waiting] = deque()
        self._takes_deeper = False
        # These hold hashes, which take half the room of URLs.
        self._found: set[int] = set()
        self._passed_over: set[int] = set()
        # Menus repeat on every page, and parsing a URL is slow.
        self._links_met: set[int] = set()

    def __len__(self) -> int:
        return len(self._next) + len(self._deeper)

    async def has_next(self) -> bool:
        """Whether a URL's turn has come."""
        if self._listed and not self._next:
            if listed := await anext(self._listed, None):
                self._next.append(listed)
            else:
                self._listed = None
        return bool(self._next or (self._takes_deeper and self._deeper))

    def pop(self) -> Waiting | None:
        """After `has_next`: that URL, unless no more may be fetched."""
        if not self._fetches_left:
            return None
        self._fetches_left -= 1
        return (self._next or self._deeper).popleft()

    def go_deeper(self) -> None:
        """Until now, only the start's links and listed pages had their turn."""
        self._takes_deeper = True

    def mark_found(self, url: URL) -> None:
        self._found.add(hash(url_key(url)))

    async def add_links(self, links: Iterable[str], depth: int, *, of_start: bool = False) -> None:
        async for waiting in self._new(links, depth):
            if len(self) > self._fetches_left and not of_start:
                return  # more are waiting than can ever be fetched
            (self._next if of_start else self._deeper).append(waiting)

    def add_listed(self, links: Iterable[str], depth: int) -> None:
        """Each is parsed only when its turn comes, so that a long list holds nothing up."""
        self._listed = self._new(filter(self._admission.scope.may_hold, links), depth)

    def add_unreached(self, url: URL, *, always: bool) -> None:
        """Add a page of an earlier run, wherever it lies: `always`, or if it has not been found."""
        if always or hash(url_key(url)) not in self._found:
            self.mark_found(url)
            self._next.append((url, self.max_depth or 0))

    async def _new(self, links: Iterable[str], depth: int) -> AsyncGenerator[Waiting]:
        scope, skipped = self._admission.scope, self._summary.skipped
        is_too_deep = self.max_depth is not None and depth > self.max_depth
        new = (link for link in links if hash(link) not in self._links_met)
        for count, link in enumerate(new, 1):
            if count % _LINKS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
            if len(self._links_met) == _LINKS_REMEMBERED:
                self._links_met.clear()
            self._links_met.add(hash(link))
            if objection := scope.plain_objection(link):
                skipped[objection] += 1
                continue
            if (is_too_deep and self.is_too_deep) or not (url := parse_link(link)):
                continue
            if (key := hash(url_key(url))) in self._found or key in self._passed_over:
                continue
            if objection := scope.objection(url):
                skipped[objection] += 1
            elif objection := await self._objection(url):
                self._passed_over.add(key)
                self._summary.skip(str(url), objection)
            elif is_too_deep:
                self.is_too_deep = True
            else:
                self._found.add(key)
                if is_llms_txt(url):
                    self.maps.append((url, depth))
                else:
                    yield url, depth


def parse_link(link: str) -> URL | None:
    try:
        return parse_url(link.partition("#")[0] + route_of(link))
    except InvalidURLError:
        return None
