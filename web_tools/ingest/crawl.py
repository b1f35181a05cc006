"""A site, breadth first.

Pages are fetched at once but taken in the order in which they were found. So the same site gives
the same pages under a limit, and the same one of two duplicates, whichever answers first.
"""

import asyncio
import re
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from web_tools.errors import (
    RedirectError,
    RefusedError,
    RobotsRefusedError,
    UnreadableError,
    WebError,
)
from web_tools.ingest.batch import cancel_all
from web_tools.ingest.frontier import CLOSED, Frontier, parse_link
from web_tools.ingest.notices import notice_at
from web_tools.ingest.options import Crawl
from web_tools.ingest.pages import Candidate, Pages, without_tokens
from web_tools.ingest.robots import OVERRIDE, ROBOT_NAME, Robots, product_token
from web_tools.ingest.scope import Scope, names_no_text
from web_tools.ingest.sitemaps import Listing, Sitemaps
from web_tools.models.outcome import Outcome, failure
from web_tools.models.page import Page, Redirect
from web_tools.models.request import HTML_FIRST
from web_tools.net.urls import URL, as_url, page_key, site_of, url_key

_MAY_BE_SITEMAP = re.compile(r"sitemap[^/]*\Z|\.xml(\.gz)?\Z", re.IGNORECASE)
_PAGES_AHEAD = 128
# Enough to keep the extractors busy, without holding a whole window of bodies in memory.
_BODIES_WAITING = 16
# Duplicates do not count as pages, but a trap can make them without end.
_SPARE_FETCHES = 100


class _Skipped(RefusedError):
    """A URL, or the redirect from it, is no part of the crawl. The message is the reason."""


class Crawler:
    """One crawl. What it skips or doubts goes into the summary of `pages`."""

    def __init__(self, pages: Pages, start: URL, settings: Crawl, user_agent: str) -> None:
        self._pages = pages
        self._summary = pages.summary
        self._start = start
        self._settings = settings
        token = product_token(user_agent)
        headers = {}
        if settings.robots and not token:  # a site must be able to see whose rules we obey
            headers["user-agent"] = f"{user_agent} {ROBOT_NAME}".strip()
        files = replace(pages.context, headers=headers)
        self._robots = Robots(pages.pipeline, files, token or ROBOT_NAME)
        self._sitemaps = Sitemaps(pages, files)
        pages.admit_probe = self._admit_probe
        # A site's own Markdown has no menus, and a crawl needs their links.
        pages.context = replace(files, headers={**headers, "accept": HTML_FIRST}, admit=self._admit)
        self._frontier = Frontier(
            Scope.around(start, settings.include, settings.exclude),
            self._summary,
            max_depth=settings.max_depth,
            fetches=2 * settings.max_pages + _SPARE_FETCHES,
            is_closed=self._is_closed,
        )
        self._pages_left = settings.max_pages
        self._slots = asyncio.Semaphore(
            min(settings.concurrency, settings.per_host + _BODIES_WAITING)
        )
        self._under_way: deque[tuple[asyncio.Task[Candidate | WebError], URL, int]] = deque()
        self._has_added_stored = False
        self._read: set[str] = set()
        self._texts: set[int] = set()

    async def outcomes(self) -> AsyncGenerator[Outcome]:
        """One outcome for each distinct page."""
        try:
            async for outcome in self._begin():
                yield outcome
            while self._launch() or await self._add_stored():
                task, url, depth = self._under_way[0]
                found = await task
                outcome = await self._pages.outcome(str(url), found)
                self._under_way.popleft()
                # A placeholder's links are the site's own menu, unless copies of it make a trap.
                if isinstance(found, Candidate) and (outcome.page or not found.sighting.is_copy):
                    await self._follow_links(found.entry.page, depth)
                if self._is_reported(outcome):
                    yield outcome
            if self._frontier:
                self._summary.limit = "max_pages"
            elif self._frontier.is_too_deep and self._settings.max_depth is not None:
                self._summary.limit = self._summary.limit or "max_depth"
        finally:
            await cancel_all(*(task for task, _, _ in self._under_way))

    async def _begin(self) -> AsyncGenerator[Outcome]:
        """Fill the frontier: from a sitemap, or from the start page and the site's sitemaps."""
        start, frontier = self._start, self._frontier
        try:
            listing = _MAY_BE_SITEMAP.search(start.path) and await self._sitemaps.starting_at(start)
        except WebError as error:
            yield failure(str(start), error)
            return
        if not listing:
            async for outcome in self._begin_at_page():
                yield outcome
            return
        frontier.scope = replace(frontier.scope, folder="/")
        frontier.max_depth = frontier.max_depth or 0
        failures = await self._add_listed(listing)
        if not (failures or frontier):
            empty = UnreadableError("The sitemap lists no page that is within the crawl.")
            failures = [failure(str(start), empty)]
        for outcome in failures:
            yield outcome

    async def _begin_at_page(self) -> AsyncGenerator[Outcome]:
        start, frontier, settings = str(self._start), self._frontier, self._settings
        frontier.mark_found(self._start)
        self._pages.expect(self._start)
        self._pages_left -= 1
        context = replace(self._pages.context, admit=partial(self._admit, is_start=True))
        found = await self._pages.fetch(start, self._start, context)
        if isinstance(found, WebError):
            yield await self._pages.outcome(start, found)
            return
        if not ((notice := found.sighting.notice) and notice.is_certain):
            await self._follow_links(found.entry.page, 0, is_start=True)
        # The home page of a catch-all site is a page only if the site has others.
        is_undecided = await self._pages.placeholders.is_catch_all(found.sighting)
        if not is_undecided:
            outcome = await self._pages.outcome(start, found, is_start=True)
            if self._is_reported(outcome):
                yield outcome
        failures = []
        # A sitemap does not say how many links away its pages are.
        if settings.sitemaps and settings.max_depth is None:
            landed = as_url(found.entry.page.url)
            listing = await self._sitemaps.discover(landed, frontier.scope.folder, self._robots)
            failures = await self._add_listed(listing)
        if not frontier and settings.max_depth != 0:
            self._summary.doubts.setdefault(start, "It leads to no other page within the crawl.")
        if is_undecided:
            self._launch()
            await asyncio.gather(*(task for task, _, _ in self._under_way))
            if self._is_reported(outcome := await self._pages.outcome(start, found, is_start=True)):
                yield outcome
        for outcome in failures:
            yield outcome

    async def _add_stored(self) -> bool:
        """Add the stored pages that nothing led to: only its own answer shows that one is gone."""
        store, frontier = self._pages.store, self._frontier
        if not store or frontier.max_depth is not None or self._has_added_stored:
            return False
        self._has_added_stored = True
        stored = map(parse_link, await store.urls_of(frontier.scope.site))
        await frontier.add(
            (str(url) for url in stored if url and not frontier.scope.objection(url)), 0
        )
        return self._launch()

    async def _add_listed(self, listing: Listing) -> list[Outcome]:
        """Add the pages of some sitemaps. Returns the sitemaps that failed."""
        failures = []
        async with aclosing(listing):
            async for listed in listing:
                if isinstance(listed, Outcome):
                    failures.append(listed)
                else:
                    await self._frontier.add(filter(self._frontier.scope.may_hold, listed), 0)
                if self._frontier.is_full:
                    break
        return failures

    def _launch(self) -> bool:
        """Start as many fetches as the limits allow. False once none is under way."""
        while self._pages_left and len(self._under_way) < _PAGES_AHEAD:
            if not (waiting := self._frontier.pop()):
                break
            url, depth = waiting
            self._pages_left -= 1
            self._pages.expect(url)
            self._under_way.append((asyncio.create_task(self._fetch(url)), url, depth))
        return bool(self._under_way)

    async def _fetch(self, url: URL) -> Candidate | WebError:
        async with self._slots:
            return await self._pages.fetch(str(url), url)

    async def _admit(self, url: URL, via: Redirect | None, *, is_start: bool = False) -> None:
        """Raise for a URL that the crawl may not fetch. Only a lasting reason is no failure."""
        scope, settings = self._frontier.scope, self._settings
        may_pass = via == "temporary" or bool(via and notice_at(url))
        objection = None if is_start and (not via or scope.contains(url)) else scope.objection(url)
        if objection and is_start and not may_pass:
            self._frontier.scope = Scope.around(url, settings.include, settings.exclude)
            objection = None
        if not objection and settings.robots and not await self._robots.allows(url):
            if is_start:
                raise RobotsRefusedError(f"robots.txt closes this page to crawlers. {OVERRIDE}")
            objection = CLOSED
        if objection and (may_pass or via == "refresh") and not names_no_text(url):
            raise RedirectError(
                f"The page redirects to {without_tokens(url)}, which the crawl skips "
                f"({objection}). If that is a sign-in, renew your session. Else start from there."
            )
        if objection:
            raise _Skipped(objection)

    async def _admit_probe(self, url: URL, _via: Redirect | None) -> None:
        if site_of(url) != self._frontier.scope.site or await self._is_closed(url):
            raise _Skipped("no part of the crawl")

    async def _is_closed(self, url: URL) -> bool:
        try:
            return self._settings.robots and not await self._robots.allows(url)
        except WebError:
            return False  # its fetch will report why robots.txt could not be read

    async def _follow_links(self, page: Page, depth: int, *, is_start: bool = False) -> None:
        url = as_url(page.url)
        self._frontier.mark_found(url)
        if is_start or not self._frontier.scope.objection(url):
            await self._frontier.add(page.outlinks, depth + 1)

    def _is_reported(self, outcome: Outcome) -> bool:
        """Whether `outcome` is one to give. If not, it is counted as skipped."""
        reason = str(outcome.error) if isinstance(outcome.error, _Skipped) else None
        if page := outcome.page:
            url = as_url(page.url)
            reason = self._frontier.scope.objection(url)
            reason = reason or ("duplicates" if self._is_duplicate(page, url) else None)
        if reason:
            self._summary.skipped[reason] += 1
            self._pages_left += 1
            self._pages.pending -= 1
        return not reason

    def _is_duplicate(self, page: Page, url: URL) -> bool:
        # A canonical link alone is not enough: many sites point every page at the home page.
        names = filter(None, [url, parse_link(page.canonical_url or "")])
        texts = {hash((page_key(name).lower(), page.markdown)) for name in names}
        repeated = url_key(url) in self._read or not self._texts.isdisjoint(texts)
        self._read.add(url_key(url))
        self._texts |= texts
        return repeated
