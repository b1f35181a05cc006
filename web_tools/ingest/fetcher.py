"""One URL to one outcome: the client's own fetch, with a run's pace, store and extractors."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import filterfalse

from web_tools.engine import Engine
from web_tools.errors import RateLimitError, WebError
from web_tools.extraction import ExtractOptions, Refresh
from web_tools.extraction.extractors import Extractors
from web_tools.fetch.hosts import BUSY_STATUSES, LONGEST_WAIT, TRIES_WHILE_BUSY, Host
from web_tools.fetch.store import Entry, Store
from web_tools.ingest.options import Batch, Crawl
from web_tools.models.outcome import Outcome, failure
from web_tools.models.page import Page
from web_tools.models.request import Errand
from web_tools.net.reply import Reply
from web_tools.net.urls import URL
from web_tools.providers import Local, PageRequest

HopCheck = Callable[[URL], Awaitable[None]]

_SERVICE_PAUSE = 10
_HAS_PASSWORD = re.compile(r"\w+://[^/?#]*@")
# A site's own Markdown has no menus, and a crawl needs their links.
_HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.8"


@dataclass(frozen=True)
class Fetcher:
    """What the URLs of one run share."""

    engine: Engine
    options: ExtractOptions
    extractors: Extractors
    store: Store | None

    async def fetch(self, given: str, host: Host, check_hop: HopCheck | None = None) -> Outcome:
        """The outcome of a valid URL. Only a fault of the store is raised."""
        known, resumable = await self.store.get(given) if self.store else (None, False)
        if self.store and known and resumable and not self.depends_on_user(known):
            await self.store.adopt(given)
            return self._good(given, known.page, unchanged=True)
        errand = _RunErrand(self, host, known, check_hop)
        try:
            page = await errand.run(PageRequest(given, self.options, errand=errand))
            page.require_content()
        except WebError as error:
            return failure(given, error)
        page = replace(page, outlinks=tuple(filterfalse(_HAS_PASSWORD.match, page.outlinks)))
        if self.store:
            await self.store.put(given, errand.entry_for(page))
        return self._good(given, page, unchanged=errand.unchanged and page.provider == Local.name)

    def _good(self, given: str, page: Page, *, unchanged: bool) -> Outcome:
        return Outcome(given, page.cut(self.engine.settings.max_chars), unchanged=unchanged)

    def signs_in_to(self, url: str) -> bool:
        local = self.engine.fetch_chain.local
        return bool(local and local.signs_in_to(URL(url)))

    def depends_on_user(self, entry: Entry) -> bool:
        """Whether `entry` may be another user's view, which only the site can tell."""
        return entry.private or self.signs_in_to(entry.page.url)


class _RunErrand(Errand):
    """Revalidates a stored page, heeds a busy host, and hands extraction to the run."""

    def __init__(
        self, fetcher: Fetcher, host: Host, known: Entry | None, check_hop: HopCheck | None
    ) -> None:
        self.host = host
        self.unchanged = False
        self._fetcher = fetcher
        self._known = known
        self._check_hop = check_hop
        self._refusals = 0
        self._books_seat = False
        self._signs: tuple[str | None, ...] = ()

    async def run(self, request: PageRequest) -> Page:
        """Ask the chain, and again for as long as the fault is not the page's."""
        while True:
            self.comes_back = False
            seat = self._fetcher.extractors.seat() if self._books_seat else nullcontext()
            async with self.host.place_again() if self._refusals else self.host.place(), seat:
                try:
                    answer: Page | WebError = await self._fetcher.engine.fetch_chain.fetch(request)
                except WebError as error:
                    answer = error
            if self.comes_back:
                continue
            if pause := self._pause_for_service(answer):
                await asyncio.sleep(pause)
            elif isinstance(answer, WebError):
                raise answer
            else:
                return answer

    def _pause_for_service(self, answer: Page | WebError) -> float | None:
        """A batch can outrun a service's rate limit. It then waits, where one call would fail."""
        limited = [
            attempt
            for attempt in answer.attempts
            if attempt.outcome == RateLimitError.code and attempt.provider != Local.name
        ]
        if not limited or (isinstance(answer, Page) and answer.ok and answer.markdown):
            return None
        # With no try, it was our own pacing: the queue moves, so every URL gets its turn.
        self._refusals += any(attempt.tries for attempt in limited)
        pause = getattr(answer, "retry_after", None) or _SERVICE_PAUSE
        return pause if self._refusals < TRIES_WHILE_BUSY and pause <= LONGEST_WAIT else None

    def headers_for(self, url: URL) -> dict[str, str]:
        self.host.require_open()
        headers = {"accept": _HTML_FIRST if self._fetcher.options.outlinks else None}
        if known := self._known_at(url):
            headers["if-none-match"] = known.etag
            if not self._fetcher.depends_on_user(known):  # a date is the same for every user
                headers["if-modified-since"] = known.last_modified
        return {name: value for name, value in headers.items() if value and value.isascii()}

    async def before_hop(self, url: URL) -> None:
        if self._check_hop:
            await self._check_hop(url)
        self.host.redirected()

    async def read(
        self, reply: Reply, url: URL, extract: Callable[[], Page | Refresh]
    ) -> Page | Refresh:
        if reply.status in BUSY_STATUSES:
            self._refusals += 1
            self.host.refused(reply.retry_after, self._refusals)
            self.comes_back = self._refusals < TRIES_WHILE_BUSY and not self.host.closed
        else:
            self.host.answered()
        if self.comes_back:
            return Page(url=str(url), markdown="", status=reply.status)
        if self._fetcher.store and (stored := self._stored_if_unchanged(reply, url)):
            self.unchanged = True
            return stored
        return await self._extract(extract)

    async def _extract(self, extract: Callable[[], Page | Refresh]) -> Page | Refresh:
        extractors = self._fetcher.extractors
        if self._books_seat:
            return await extractors.run(extract)
        must_queue = extractors.busy
        try:
            async with extractors.seat():
                return await extractors.run(extract)
        except asyncio.CancelledError:
            # Time that ran out behind other pages: fetch this one again, with a seat booked first.
            self.comes_back = self._books_seat = must_queue
            raise

    def entry_for(self, page: Page) -> Entry:
        signs = self._signs if page.provider == Local.name else ()
        return Entry(replace(page, attempts=()), self._fetcher.signs_in_to(page.url), *signs)

    def _stored_if_unchanged(self, reply: Reply, url: URL) -> Page | None:
        known = self._known_at(url)
        if known and reply.status == 304:
            self._signs = (known.etag, known.last_modified, known.digest)
            return known.page
        digest = _digest(reply.headers.get("content-type"), body=reply.body)
        self._signs = (reply.headers.get("etag"), reply.headers.get("last-modified"), digest)
        return known.page if known and reply.ok and digest == known.digest else None

    def _known_at(self, url: URL) -> Entry | None:
        """The stored entry, if `url` is where it was read: validators hold for one URL only."""
        known = self._known
        return known if known and known.digest and known.page.url == str(url) else None


@asynccontextmanager
async def open_fetcher(
    engine: Engine, settings: Batch, pages_expected: int = 0
) -> AsyncIterator[Fetcher]:
    """A run's fetcher. Unless the block ends normally, the next run resumes this one."""
    plan = engine.settings
    links = plan.links if settings.links is None else settings.links
    options = replace(plan.extraction, links=links, outlinks=isinstance(settings, Crawl))
    async with AsyncExitStack() as stack:
        extractors = Extractors(settings.processes, pages_expected)
        stack.callback(extractors.close)
        store = None
        if settings.store:
            store = Store(
                settings.store,
                settings=_digest(options, version("agent-web-tools")),
                rules=_digest(plan.guard.opened, plan.guard.domains, plan.fetchers),
            )
            stack.push_async_callback(store.aclose)
            await store.open()
        yield Fetcher(engine, options, extractors, store)
        if store:
            await store.finish()


def _digest(*facts: object, body: bytes = b"") -> str:
    digest = hashlib.sha256(repr(facts).encode())
    digest.update(body)
    return digest.hexdigest()[:32]
