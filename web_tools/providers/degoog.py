"""degoog, a self-hosted metasearch server."""

import os
from dataclasses import dataclass, replace

from web_tools._common.checks import Seconds
from web_tools.errors import ConfigError
from web_tools.models.request import Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http
from web_tools.providers.base import SearchProvider
from web_tools.providers.wire import bearer, no_engine_answered, objects, read_rows


@dataclass(frozen=True, kw_only=True)
class Degoog(SearchProvider):
    """Your own degoog, at `base_url` or `DEGOOG_URL`. It reports no dates.

    Like SearXNG, it is reached directly unless `proxy` is set.
    """

    name = "degoog"
    key_env = ("DEGOOG_API_KEY",)
    self_hosted = True
    filters = frozenset({"time_range", "language", "news"})
    page_size = 10

    timeout: Seconds = 15

    def __post_init__(self) -> None:
        self._set("base_url", self.base_url or os.getenv("DEGOOG_URL"))
        if not self.base_url:
            raise ConfigError("degoog needs your server's URL: set base_url or DEGOOG_URL.")
        super().__post_init__()

    @property
    def hedge_after(self) -> float:
        return 6.0  # it waits for all its engines, about 4 s

    async def search(self, query: Query, http: Http) -> SearchResults:
        reply = await http.post(
            self.url("/api/search"),
            headers=bearer(http.key),
            json={
                "query": query.with_site_operators(),
                "type": "news" if query.news else "web",
                "page": query.page if query.page > 1 else None,
                "time": query.time_range,
                # It makes a malformed Accept-Language of a tag with a country.
                "lang": query.language and query.language.partition("-")[0],
            },
        )
        rows = read_rows(reply.json()["results"])
        related = reply.find("relatedSearches")
        results = SearchResults(
            rows, suggestions=tuple(related if isinstance(related, list) else ())
        )
        if not isinstance(timings := reply.find("engineTimings"), list):
            return results
        engines = objects(timings)
        if query.news and not rows and not engines:  # no news engine is installed
            results = await self.search(replace(query, news=False), http)
            return replace(results, ignored_filters=("news",))
        failed = [
            f"{e.get('name')}: {e['status']}" for e in engines if e.get("status", "ok") != "ok"
        ]
        if not rows and len(failed) == len(engines):
            raise no_engine_answered(failed)
        return replace(results, failed_engines=tuple(failed))
