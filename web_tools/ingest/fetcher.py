"""One URL to one outcome: the client's own fetch, with a run's pace, store and extractors."""

import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version

from web_tools.errors import WebError
from web_tools.extraction import ExtractOptions, Refresh
from web_tools.ingest.extractors import Extractors
from web_tools.ingest.hosts import BUSY_STATUSES, TRIES_WHILE_BUSY, Host
from web_tools.ingest.options import Batch, Crawl
from web_tools.ingest.outcome import Outcome, failure
from web_tools.ingest.store import Entry, Store
from web_tools.net.reply import Reply
from web_tools.net.urls import URL
from web_tools.page import Page
from web_tools.providers import Local, PageRequest
from web_tools.providers.requests import Errand
from web_tools.routing.engine import Engine

HopCheck = Callable[[URL], Awaitable[None]]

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
        url = URL(given.strip()).copy_with(fragment=None) if "#" in given else given.strip()
        known, resumable = await self.store.get(str(url)) if self.store else (None, False)
        if self.store and known and resumable and not self.is_private(known.page):
            await self.store.adopt(str(url))
            return self._good(given, known.page, unchanged=True)
        errand = _RunErrand(self, host, known, check_hop)
        try:
            page = await self._ask(PageRequest(given, self.options, errand=errand), errand)
            page.require_content()
        except WebError as error:
            return failure(given, error)
        if self.store:
            await self.store.put(str(url), errand.entry_for(page))
        return self._good(given, page, unchanged=errand.unchanged)

    async def _ask(self, request: PageRequest, errand: "_RunErrand") -> Page:
        while True:
            async with errand.host.place():
                errand.comes_back = False
                page = await self.engine.fetch_chain.fetch(request)
            if not errand.comes_back:
                return page

    def _good(self, given: str, page: Page, *, unchanged: bool) -> Outcome:
        return Outcome(given, page.cut(self.engine.plan.max_chars), unchanged=unchanged)

    def is_private(self, page: Page) -> bool:
        """Whether the page depends on who asked, so that the site must be asked again."""
        local = self.engine.fetch_chain.local
        return bool(local and local.signs_in_to(URL(page.url)))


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
        self._signs: tuple[str | None, ...] = ()

    def headers_for(self, url: URL) -> dict[str, str]:
        self.host.require_open()
        headers = {"accept": _HTML_FIRST if self._fetcher.options.outlinks else None}
        if known := self._known_at(url):
            headers["if-none-match"] = known.etag
            if not self._fetcher.is_private(known.page):  # a date is the same for every user
                headers["if-modified-since"] = known.last_modified
        return {name: value for name, value in headers.items() if value and value.isascii()}

    async def before_hop(self, url: URL) -> None:
        if self._check_hop:
            await self._check_hop(url)

    async def read(
        self, reply: Reply, url: URL, extract: Callable[[], Page | Refresh]
    ) -> Page | Refresh:
        if reply.status in BUSY_STATUSES:
            self.host.refused(reply.retry_after)
            self._refusals += 1
            self.comes_back = self._refusals < TRIES_WHILE_BUSY and not self.host.closed
        else:
            self.host.answered()
        if self.comes_back:
            return Page(url=str(url), markdown="", status=reply.status)
        if self._fetcher.store and (stored := self._stored_if_unchanged(reply, url)):
            self.unchanged = True
            return stored
        return await self._fetcher.extractors.run(extract)

    def entry_for(self, page: Page) -> Entry:
        signs = self._signs if page.provider == Local.name else ()
        return Entry(replace(page, attempts=()), *signs)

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
async def open_fetcher(engine: Engine, settings: Batch) -> AsyncIterator[Fetcher]:
    """A run's fetcher. Unless the block ends normally, the next run resumes this one."""
    plan = engine.plan
    links = plan.links if settings.links is None else settings.links
    options = replace(plan.extraction, links=links, outlinks=isinstance(settings, Crawl))
    async with AsyncExitStack() as stack:
        extractors = Extractors(settings.processes)
        stack.push_async_callback(extractors.aclose)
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
