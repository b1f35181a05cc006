"""A client's live parts. They are used only on the loop thread, so they need no locks."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from web_tools.fetch.pipeline import Pipeline, page_cache
from web_tools.models.results import SearchResults
from web_tools.net.connections import Connections
from web_tools.providers import Provider
from web_tools.routing.cache import Cache, Kept, SingleFlight, TenantCache
from web_tools.routing.health import HealthRecords
from web_tools.routing.report import as_reused
from web_tools.routing.turn import Member
from web_tools.search.chain import SearchChain
from web_tools.search.paging import may_be_cached
from web_tools.settings.client import ClientSettings

P = TypeVar("P", bound=Provider)

_CACHED_SEARCHES = 256


class Shared:
    """What a client has in common with all that are derived from it."""

    def __init__(self, settings: ClientSettings) -> None:
        self.connections = Connections(settings.guard)
        self.health = HealthRecords()
        self.searches: Cache[Kept[SearchResults]] = Cache(_CACHED_SEARCHES, settings.cache_seconds)
        self.pages = page_cache(settings.cache_seconds)


class Engine:
    """One client's chains, over what it shares."""

    def __init__(self, settings: ClientSettings, shared: Shared) -> None:
        def members(providers: Sequence[P], timeouts: Sequence[float]) -> list[Member[P]]:
            chain = zip(providers, timeouts, shared.health.of_chain(providers), strict=True)
            return [
                Member(provider, position, seconds, health, settings.paid_limit)
                for position, (provider, seconds, health) in enumerate(chain, 1)
            ]

        self.shared = shared
        connections = shared.connections.with_guard(settings.guard)
        searchers = members(settings.searchers, settings.search_timeouts)
        self.search_chain = SearchChain(searchers, connections, settings.budget, settings.hedge)
        self.searches = SingleFlight(
            TenantCache(shared.searches, settings.cache_scope, settings.searchers),
            worth_keeping=may_be_cached,
            as_reused=partial(as_reused, "search"),
        )
        self.pipeline = Pipeline(
            members(settings.fetchers, settings.fetch_timeouts),
            connections,
            TenantCache(shared.pages, settings.cache_scope, settings.fetchers),
        )
