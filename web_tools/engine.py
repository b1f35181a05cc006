"""A client's live parts: connections, chains and caches. It is used only on the loop thread."""

from collections import defaultdict
from functools import partial

from web_tools.errors import ConfigError
from web_tools.fetch.escalation import FetchChain
from web_tools.models.page import Page
from web_tools.models.results import SearchResults
from web_tools.net.connections import Connections
from web_tools.providers import Local, PageRequest, Query
from web_tools.routing.health import Health
from web_tools.routing.sharing import Shared
from web_tools.routing.turn import Member
from web_tools.search.chain import SearchChain
from web_tools.settings.client import ClientSettings

_CACHED_SEARCHES = 256
_CACHED_PAGE_CHARS = 10_000_000
_PAGE_OVERHEAD_CHARS = 10_000


class Engine:
    def __init__(self, settings: ClientSettings) -> None:
        self.settings = settings
        self.connections = Connections(settings.guard)
        health: dict[int, Health] = defaultdict(Health)
        searchers = [
            Member(provider, place, seconds, health[id(provider)])
            for place, (provider, seconds) in enumerate(
                zip(settings.searchers, settings.search_timeouts, strict=True), 1
            )
        ]
        fetchers = [
            Member(
                provider,
                place,
                provider.seconds_allowed(settings.fetch_timeout, last=False),
                health[id(provider)],
            )
            for place, provider in enumerate(settings.fetchers, 1)
        ]
        self.search_chain = SearchChain(
            searchers, self.connections, settings.budget, settings.hedge
        )
        self.fetch_chain = FetchChain(fetchers, self.connections, settings.local)
        self._searches: Shared[SearchResults] = Shared(
            "search",
            seconds=settings.cache_seconds,
            capacity=_CACHED_SEARCHES,
            size_of=lambda _results: 1,
            worth_keeping=bool,
        )
        # Only a service's pages are kept: they cost quota, and a local fetch should be current.
        self._pages: Shared[Page] = Shared(
            "fetch",
            seconds=settings.cache_seconds,
            capacity=_CACHED_PAGE_CHARS,
            size_of=page_size,
            worth_keeping=lambda page: page.ok and page.provider != Local.name,
        )

    async def search(
        self, query: Query, *, fuse: bool = False, fresh: bool = False
    ) -> SearchResults:
        if not self.settings.searchers:
            raise ConfigError(f"Searching is turned off by {self.settings.search_reason}.")
        call = partial(self.search_chain.search, query, fused=fuse)
        return await self._searches.get((query, fuse), call, fresh=fresh)

    async def fetch(self, request: PageRequest) -> Page:
        self.settings.require_fetching()
        call = partial(self.fetch_chain.fetch, request)
        key = (str(request.url), request.options)
        return await self._pages.get(key, call, fresh=request.fresh)


def page_size(page: Page) -> int:
    """A page's share of a cache that is bounded in characters."""
    return _PAGE_OVERHEAD_CHARS + len(page.markdown) + len(page.html or "")
