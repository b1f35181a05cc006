"""A site, breadth first.

Pages are fetched at once but taken in the order in which they were found. So the same site gives
the same pages under a limit, and the same one of two duplicates, whichever answers first.
"""

import asyncio
import re
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import replace

from cachetools import LRUCache

from web_tools.engine import Engine
from web_tools.errors import (
    InvalidURLError,
    RefusedError,
    RobotsRefusedError,
    UnreadableError,
    WebError,
)
from web_tools.ingest.batch import cancel_all
from web_tools.ingest.fetcher import Fetcher, open_fetcher
from web_tools.ingest.options import Crawl
from web_tools.ingest.scope import Scope, loose_key, url_key
from web_tools.ingest.site import Site, Sitemap
from web_tools.models.outcome import Outcome, Summary, failure
from web_tools.models.page import Page
from web_tools.net.urls import URL, origin_of, parse_url
from web_tools.providers import Local

_MAY_BE_SITEMAP = re.compile(r"sitemap[^/]*\Z|\.xml(\.gz)?\Z", re.IGNORECASE)
_PAGES_AHEAD = 128
_LINKS_REMEMBERED = 20_000
_LINKS_BETWEEN_PAUSES = 100
# A large site has thousands of sitemaps, mostly about other parts of it.
_SITEMAPS_FOUND = 50
_SITEMAPS_GIVEN = 5000
# Duplicates do not count as pages, but a trap can make them without end.
_SPARE_FETCHES = 100
_CLOSED = "closed by robots.txt"


async def crawl(
    engine: Engine, local: Local, start: URL, settings: Crawl, summary: Summary
) -> AsyncGenerator[Outcome]:
    """One outcome for each distinct page. What is skipped is counted in `summary`."""
    timeout = local.seconds_allowed(engine.settings.fetch_timeout, last=False)
    site = Site(local, engine.connections, per_host=settings.per_host, timeout=timeout)
    async with open_fetcher(engine, settings) as fetcher:
        crawler = _Crawler(fetcher, site, start, settings, summary)
        async with aclosing(crawler.outcomes()) as outcomes:
            async for outcome in outcomes:
                yield outcome


class _Skipped(RefusedError):
    """A URL, or the redirect from it, is no part of the crawl. The message is the reason."""


class _Crawler:
    def __init__(
        self, fetcher: Fetcher, site: Site, start: URL, settings: Crawl, summary: Summary
    ) -> None:
        self._fetcher = fetcher
        self._site = site
        self._start = start
        self._settings = settings
        self._summary = summary
        self._scope = Scope.around(start, settings.include, settings.exclude)
        self._max_depth = settings.max_depth
        self._pages_left = settings.max_pages
        self._fetches_left = 2 * settings.max_pages + _SPARE_FETCHES
        self._frontier: deque[tuple[URL, int]] = deque()
        self._under_way: deque[tuple[asyncio.Task[Outcome], int]] = deque()
        # Menus repeat on every page, and parsing a URL is slow.
        self._links_met: LRUCache[str, bool] = LRUCache(_LINKS_REMEMBERED)
        self._found: set[str] = set()
        self._read: set[str] = set()
        self._texts: set[int] = set()

    async def outcomes(self) -> AsyncGenerator[Outcome]:
        try:
            async for outcome in self._begin():
                yield outcome
            while self._launch():
                task, depth = self._under_way[0]
                outcome = await task
                self._under_way.popleft()
                if await self._take(outcome, depth):
                    yield outcome
                else:
                    self._pages_left += 1
            if self._frontier:
                self._summary.limit = "max_pages"
        finally:
            await cancel_all(*(task for task, _ in self._under_way))

    async def _begin(self) -> AsyncGenerator[Outcome]:
        """Fill the frontier: from a sitemap, or from the start page and the site's sitemaps."""
        start = self._start
        try:
            sitemap = _MAY_BE_SITEMAP.search(start.path) and await self._site.sitemap(start)
        except WebError as error:
            yield failure(str(start), error)
            return
        if sitemap:
            self._scope = replace(self._scope, folder="/")
            self._max_depth = self._max_depth or 0
            failures = await self._follow(sitemap, _SITEMAPS_GIVEN)
            if not failures and not self._frontier:
                empty = UnreadableError("The sitemap lists no page that is within the crawl.")
                failures = [failure(str(start), empty)]
        else:
            self._found.add(url_key(start))
            outcome = await self._visit(start, is_start=True)
            landed = URL(outcome.page.url) if outcome.page else start
            if replace(self._scope, include=(), exclude=()).objection(landed):
                self._scope = Scope.around(landed, self._settings.include, self._settings.exclude)
            if await self._take(outcome, 0, is_start=True):
                self._pages_left -= 1
                yield outcome
            failures = await self._add_own_sitemaps(landed) if outcome.page else []
        for outcome in failures:
            yield outcome

    async def _add_own_sitemaps(self, page: URL) -> list[Outcome]:
        # A sitemap does not say how many links away its pages are.
        if not self._settings.sitemaps or self._max_depth is not None:
            return []
        listed = await self._site.declared_sitemaps(page) or [f"{origin_of(page)}/sitemap.xml"]
        failures = await self._follow(Sitemap(listed, is_index=True), _SITEMAPS_FOUND)
        # Nobody asked for these, so one matters only if it hides pages that another run will see.
        return [failed for failed in failures if failed.error and failed.error.transient]

    async def _follow(self, sitemap: Sitemap, most_files: int) -> list[Outcome]:
        """Add the pages of `sitemap` and of those under it. Returns the ones that failed."""
        if not sitemap.is_index:
            await self._discover(filter(self._scope.may_hold, sitemap.locations), 0)
            return []
        waiting, failures = deque(sitemap.locations), []
        read = {str(self._start)}
        while waiting and len(self._frontier) <= self._fetches_left:
            if (location := waiting.popleft()) in read:
                continue
            if len(read) > most_files:
                self._summary.limit = "sitemaps"
                break
            read.add(location)
            try:
                if not (found := await self._site.sitemap(parse_url(location))):
                    raise UnreadableError("The file is not a sitemap.")
            except WebError as error:
                failures.append(failure(location, error))
                continue
            if found.is_index:
                waiting += found.locations[:most_files]
            else:
                await self._discover(filter(self._scope.may_hold, found.locations), 0)
        return failures

    def _launch(self) -> bool:
        """Start as many fetches as the limits allow. False once none is under way."""
        while self._frontier and len(self._under_way) < _PAGES_AHEAD:
            if not (self._pages_left and self._fetches_left):
                break
            url, depth = self._frontier.popleft()
            self._pages_left -= 1
            self._fetches_left -= 1
            self._under_way.append((asyncio.create_task(self._visit(url)), depth))
        return bool(self._under_way)

    async def _visit(self, url: URL, *, is_start: bool = False) -> Outcome:
        async def check(hop: URL) -> None:
            if not is_start and (objection := self._scope.objection(hop)):
                raise _Skipped(objection)
            if self._settings.robots and not await self._site.allows(hop):
                raise (
                    _Skipped(_CLOSED)
                    if not is_start
                    else RobotsRefusedError(
                        "robots.txt closes this page to crawlers. "
                        "With the owner's leave, set robots=False."
                    )
                )

        try:
            await check(url)
        except WebError as error:
            return failure(str(url), error)
        return await self._fetcher.fetch(str(url), self._site.host(url), check)

    async def _take(self, outcome: Outcome, depth: int, *, is_start: bool = False) -> bool:
        """Follow a page's links, and say whether the outcome is one to report."""
        if not (page := outcome.page):
            reason = str(outcome.error) if isinstance(outcome.error, _Skipped) else None
        else:
            url = URL(page.url)
            self._found.add(url_key(url))
            reason = self._scope.objection(url)
            if is_start or not reason:
                await self._discover(page.outlinks, depth + 1)
            reason = reason or ("duplicates" if self._is_duplicate(page, url) else None)
        if reason:
            self._summary.skipped[reason] += 1
        return not reason

    def _is_duplicate(self, page: Page, url: URL) -> bool:
        # A canonical link alone is not enough: many sites point every page at the home page.
        names = filter(None, [url, _parsed(page.canonical_url or "")])
        texts = {hash((loose_key(name), page.markdown)) for name in names}
        repeated = url_key(url) in self._read or not self._texts.isdisjoint(texts)
        self._read.add(url_key(url))
        self._texts |= texts
        return repeated

    async def _discover(self, links: Iterable[str], depth: int) -> None:
        new = (link for link in links if not self._links_met.get(link))
        for count, link in enumerate(new, 1):
            if len(self._frontier) > self._fetches_left:
                return  # more are waiting than can ever be fetched
            if count % _LINKS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
            self._links_met[link] = True
            if not (url := _parsed(link)) or (key := url_key(url)) in self._found:
                continue
            if objection := self._scope.objection(url):
                self._summary.skipped[objection] += 1
                continue
            self._found.add(key)
            if self._settings.robots and await self._is_closed(url):
                self._summary.skipped[_CLOSED] += 1
            elif self._max_depth is None or depth <= self._max_depth:
                self._frontier.append((url, depth))
            elif self._settings.max_depth is not None:
                self._summary.limit = self._summary.limit or "max_depth"

    async def _is_closed(self, url: URL) -> bool:
        try:
            return not await self._site.allows(url)
        except WebError:
            return False  # its visit will report why robots.txt could not be read


def _parsed(link: str) -> URL | None:
    try:
        return parse_url(link.partition("#")[0])
    except InvalidURLError:
        return None
