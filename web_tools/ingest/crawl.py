"""A site, breadth first.

Pages are fetched at once but taken in the order in which they were found. So the same site gives
the same pages under a limit, and the same one of two duplicates, whichever answers first.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from dataclasses import replace
from functools import partial

from web_tools.errors import UnreadableError, WebError
from web_tools.ingest.admission import CLOSED, Admission, Skipped
from web_tools.ingest.batch import cancel_all
from web_tools.ingest.copies import COPY, Copies, Verdict
from web_tools.ingest.frontier import Frontier, parse_link
from web_tools.ingest.options import Crawl
from web_tools.ingest.pages import Candidate, Pages, Resources
from web_tools.ingest.robots import ROBOT_NAME, Robots, product_token
from web_tools.ingest.scope import PATTERN
from web_tools.ingest.sitemaps import Listing, Sitemaps
from web_tools.models.outcome import Outcome, failure
from web_tools.models.page import Page
from web_tools.models.request import HTML_FIRST
from web_tools.net.urls import URL, as_url, without_anchor

MOVED = "moved out of the crawl"
_PAGES_AHEAD = 128
# Enough to keep the extractors busy, without holding a whole window of bodies in memory.
_BODIES_WAITING = 16
# Duplicates do not count as pages, but a trap can make them without end.
_SPARE_FETCHES = 100
_URLS_BETWEEN_PAUSES = 100

_Fetch = tuple[asyncio.Task[Candidate | WebError], URL, int]
"""With its URL and its depth."""


class Crawler:
    """One crawl. What it skips or doubts goes into the summary."""

    def __init__(self, run: Resources, start: URL, settings: Crawl, user_agent: str) -> None:
        self._summary = run.summary
        self._start = start
        self._settings = settings
        token = product_token(user_agent)
        # A site's own Markdown has no menus, and a crawl needs their links.
        headers = {"accept": HTML_FIRST}
        if settings.robots and not token:  # a site must be able to see whose rules we obey
            headers["user-agent"] = f"{user_agent} {ROBOT_NAME}".strip()
        files = replace(run.context, headers=headers)
        robots = Robots(run.pipeline, files, token or ROBOT_NAME)
        self._admission = admission = Admission(start, settings, robots)
        context = replace(files, admit=admission.admit, is_closed=admission.is_closed)
        self.pages = Pages(replace(run, context=context), admission.admit_probe)
        self._sitemaps = Sitemaps(self.pages, files, robots)
        self._copies = Copies(wanted=settings.copies)
        self._frontier = Frontier(
            admission,
            run.summary,
            max_depth=settings.max_depth,
            fetches=2 * settings.max_pages + _SPARE_FETCHES,
            objection=self._objection,
        )
        self._pages_left = settings.max_pages
        self._slots = asyncio.Semaphore(
            min(settings.concurrency, settings.per_host + _BODIES_WAITING)
        )
        self._under_way: deque[_Fetch] = deque()
        self._listing: Listing | None = None
        # Of a sync's own pages. Another spelling of a URL, though it fail, does not answer for it.
        self._unasked = set(settings.known.own)
        self._has_launched = self._has_failed_early = False
        # The home page of a catch-all site is a page only if the site has others.
        self._undecided: Candidate | None = None

    async def outcomes(self) -> AsyncGenerator[Outcome]:
        """One outcome for each distinct page."""
        stages = self._read_waiting, self._read_listed, self._read_deeper, self._read_unreached
        try:
            async for outcome in self._begin():
                yield outcome
            for stage in stages:
                async for outcome in stage():
                    yield outcome
                if await self._frontier.has_next():
                    self._summary.limit = "max_pages"
                    break
            if self._frontier.is_too_deep and self._settings.max_depth is not None:
                self._summary.limit = self._summary.limit or "max_depth"
            for outcome in [*await self._decide(), *self._given(self._copies.last_verdicts())]:
                yield outcome
        finally:
            await cancel_all(*(task for task, _, _ in self._under_way))
            await self._sitemaps.aclose()

    async def _begin(self) -> AsyncGenerator[Outcome]:
        """Read the start, which is a list of pages or a page."""
        start, admission, frontier = self._start, self._admission, self._frontier
        frontier.mark_found(start)
        try:
            self._listing = await self._sitemaps.starting_at(start)
        except WebError as error:
            frontier.max_depth, self._has_failed_early = 0, True
            yield failure(str(start), error)
            return
        if self._listing:
            admission.scope = replace(admission.scope, folder="/")
            frontier.max_depth = frontier.max_depth or 0
            return
        self._expect(start)
        self._pages_left -= 1
        context = replace(self.pages.context, admit=partial(admission.admit, is_start=True))
        found = await self.pages.fetch(str(start), start, context)
        if isinstance(found, WebError):
            self._has_failed_early = True
            yield await self.pages.outcome(str(start), found)
            return
        self._undecided = found
        if not await self.pages.placeholders.is_catch_all(found.sighting):
            for outcome in await self._decide():
                yield outcome
        await self._look_around(found)

    async def _look_around(self, start: Candidate) -> None:
        """Settle the scope, and find the sitemaps and the start's links."""
        settings, page, scope = self._settings, start.entry.page, self._admission.scope
        landed, notice = as_url(page.url), start.sighting.notice
        links = () if notice and notice.is_certain else page.outlinks
        # A leaf stands for the folder that it is in. Never in a sync that knows pages below it.
        is_alone = notice or settings.max_depth == 0
        wider = scope if is_alone else scope.widened(landed, _parsed(links))
        if wider != scope and self._has_pages_below(landed, settings.known.own):
            wider = scope
        # A sitemap does not say how many links away its pages are.
        if settings.sitemaps and settings.max_depth is None:
            # Only a whole sitemap can show that there is no page below the start.
            folders = {scope.folder, wider.folder}
            self._listing = self._sitemaps.discover(landed, folders, in_parts=wider == scope)
            if wider != scope and self._has_pages_below(landed, await self._listing.peek()):
                wider = scope
        self._admission.scope = wider
        may_be_hub = landed.path.endswith("/") or wider.folder == "/"
        if wider != scope and may_be_hub and start.sighting.is_suspect:
            self._summary.doubts.setdefault(
                str(self._start), f"It leads to no page below it, so {wider.folder} was crawled."
            )
        self._frontier.mark_found(landed)
        await self._frontier.add_links(links, 1, of_start=True)

    def _has_pages_below(self, start: URL, links: Iterable[str]) -> bool:
        scope = self._admission.scope
        return scope.holds_other(start, _parsed(filter(scope.may_hold, links)))

    async def _read_listed(self, depth: int = 0) -> AsyncGenerator[Outcome]:
        """Each sitemap's pages, while the next sitemap comes."""
        listing, self._listing = self._listing, None
        while listing and (listed := await listing.take()) is not None:
            if isinstance(listed, Outcome):
                self._has_failed_early = True
                yield listed
                continue
            self._frontier.add_listed(listed, depth)
            async for outcome in self._read_waiting():
                yield outcome
            if await self._frontier.has_next():
                return

    async def _read_deeper(self) -> AsyncGenerator[Outcome]:
        frontier, start = self._frontier, str(self._start)
        frontier.go_deeper()
        async for outcome in self._read_waiting():
            yield outcome
        while frontier.maps and not await frontier.has_next():
            url, depth = frontier.maps.popleft()
            self._listing = self._sitemaps.linked(url)
            async for outcome in self._read_listed(depth + 1):
                yield outcome
        if self._has_launched or self._has_failed_early or await frontier.has_next():
            return
        if self._sitemaps.has_start:
            empty = UnreadableError("The sitemap lists no page that is within the crawl.")
            yield failure(start, empty)
        elif frontier.max_depth != 0:
            self._summary.doubts.setdefault(start, "It leads to no other page within the crawl.")

    async def _read_unreached(self) -> AsyncGenerator[Outcome]:
        """Earlier runs' pages that nothing led to: only its own answer shows that one is gone."""
        scope, store, known = self._admission.scope, self.pages.store, self._settings.known
        others: list[str] = []
        if self._frontier.max_depth is None:
            others = [*known.unowned, *(await store.urls_of(scope.site) if store else ())]
        own = [link for link in known.own if link in self._unasked]
        for count, link in enumerate([*own, *others]):
            if count % _URLS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
            if not (url := parse_link(link)):
                continue
            objection, is_own = scope.objection(url), count < len(own)
            if is_own and objection == PATTERN:
                self._summary.skipped_pages[str(url)] = PATTERN
            elif is_own or not objection:
                if objection:
                    self._admission.exempt.add(url)
                self._frontier.add_unreached(url, always=is_own)
        async for outcome in self._read_waiting():
            yield outcome

    async def _read_waiting(self) -> AsyncGenerator[Outcome]:
        """Every URL whose turn has come, as far as the limits allow."""
        while await self._launch():
            for outcome in await self._decide():
                yield outcome
            task, url, depth = due = await self._due()
            found = await task
            outcome = await self.pages.outcome(str(url), found)
            self._under_way.remove(due)
            given = self._sifted(outcome)
            # A placeholder's links are the site's own menu, unless copies of it make a trap.
            if isinstance(found, Candidate) and (outcome.page or not found.sighting.is_copy):
                await self._follow_links(found.entry.page, depth)
            for outcome in given:
                yield outcome

    async def _due(self) -> _Fetch:
        """The first under way; or the original that it repeats, since the first of two is kept."""
        first = self._under_way[0]
        page = _page_in(await first[0])
        if page and page.canonical_url not in (None, page.url):
            for other in (each for each in self._under_way if str(each[1]) == page.canonical_url):
                if (original := _page_in(await other[0])) and original.markdown == page.markdown:
                    return other
        return first

    async def _decide(self) -> list[Outcome]:
        """The start's outcome, if it is still due, once the pages under way have come."""
        if not (found := self._undecided):
            return []
        self._undecided = None
        await asyncio.gather(*(task for task, _, _ in self._under_way))
        return self._sifted(await self.pages.outcome(str(self._start), found, is_start=True))

    async def _launch(self) -> bool:
        """Start as many fetches as the limits allow. False once none is under way."""
        while self._pages_left and len(self._under_way) < _PAGES_AHEAD:
            if not (waiting := await self._frontier.has_next() and self._frontier.pop()):
                break
            url, depth = waiting
            self._pages_left -= 1
            self._has_launched = True
            self._expect(url)
            self._under_way.append((asyncio.create_task(self._fetch(url)), url, depth))
        return bool(self._under_way)

    def _expect(self, url: URL) -> None:
        self.pages.expect(url)
        self._unasked.discard(without_anchor(str(url)))

    async def _fetch(self, url: URL) -> Candidate | WebError:
        async with self._slots:
            return await self.pages.fetch(str(url), url)

    async def _objection(self, url: URL) -> str | None:
        if self._copies.is_named_as_copy(url):
            return COPY
        return CLOSED if await self._admission.is_closed(url) else None

    async def _follow_links(self, page: Page, depth: int) -> None:
        url = as_url(page.url)
        self._frontier.mark_found(url)
        if not self._admission.scope.objection(url):
            await self._frontier.add_links(page.outlinks, depth + 1)

    def _sifted(self, outcome: Outcome) -> list[Outcome]:
        """The outcomes to give, now that this one has come."""
        if not (page := outcome.page):
            is_skipped = isinstance(outcome.error, Skipped)
            return self._given([(outcome, str(outcome.error) if is_skipped else None)])
        if objection := self._admission.scope.objection(as_url(page.url)):
            return self._given([(outcome, objection)])
        return self._given(self._copies.judge(outcome, page))

    def _given(self, verdicts: list[Verdict]) -> list[Outcome]:
        """The outcomes with no reason against them. The others are counted as skipped."""
        for outcome, reason in verdicts:
            if reason:
                has_moved = isinstance(outcome.error, Skipped) and outcome.error.has_moved
                self._summary.skip(outcome.url, MOVED if has_moved else reason)
                self._pages_left += 1
                self.pages.settle()
            elif outcome.page:
                self._unasked.discard(without_anchor(outcome.page.url))
        return [outcome for outcome, reason in verdicts if not reason]


def _page_in(found: Candidate | WebError) -> Page | None:
    return found.entry.page if isinstance(found, Candidate) else None


def _parsed(links: Iterable[str]) -> Iterator[URL]:
    return filter(None, map(parse_link, links))
