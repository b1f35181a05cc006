"""Firecrawl, API version 2."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Annotated, Any, Literal

import msgspec

from web_tools._common.checks import Count, Seconds
from web_tools._common.dates import parse_date
from web_tools.errors import (
    BlockedError,
    ConfigError,
    InvalidURLError,
    ServerError,
    UnreadableError,
    WebError,
)
from web_tools.models.page import Page
from web_tools.models.request import PageRequest, Query
from web_tools.models.results import SearchResults
from web_tools.net.domains import DomainPolicy, parse_domains
from web_tools.net.http import Http, present
from web_tools.net.reply import Reply
from web_tools.net.urls import MAX_URL_LENGTH
from web_tools.providers.base import FetchProvider, SearchProvider
from web_tools.providers.wire import bearer, objects, read_rows, reply_error

_Duration = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
_SCRAPED_SNIPPET_CHARS = 2000
_SERVICE_TIMEOUT_RANGE = (1, 300)


@dataclass(frozen=True, kw_only=True)
class Firecrawl(SearchProvider, FetchProvider):
    """Firecrawl search and fetch. It renders JavaScript, and has a daily cap with no key.

    Attributes:
        sources: Which indexes to search. `news=True` on a search picks news alone.
        limit: Results to ask of each source; by default the search's `max_results`.
        scrape_results: Whether to scrape each result as its snippet, at extra cost. Snippets are
            then cut at `max_snippet_chars`, or 2,000.
        tbs: Google's time filter, such as `qdr:h`, for searches with no `time_range`.
        format: `html` also puts the HTML on `page.html`.
        max_age: Seconds that Firecrawl's own copy may be old; its default is two days.
        wait: Seconds to wait for the page's scripts.
        proxy_mode: How Firecrawl reaches the page. `stealth` is the older name of `enhanced`.
        store_in_cache: Whether the page may enter Firecrawl's index.
        max_chars: Cuts the page and sets `truncated`.
    """

    name = "firecrawl"
    default_url = "https://api.firecrawl.dev"
    key_env = ("FIRECRAWL_API_KEY",)
    filters = frozenset({"time_range", "region", "safesearch", "news"})

    timeout: Seconds = 60

    sources: Annotated[Sequence[Literal["web", "news"]], msgspec.Meta(min_length=1)] = ("web",)
    limit: Annotated[int, msgspec.Meta(ge=1, le=100)] | None = None
    scrape_results: bool = False
    include_domains: Sequence[str] = ()
    exclude_domains: Sequence[str] = ()
    tbs: str | None = None
    country: str | None = None
    location: str | None = None

    format: Literal["markdown", "html"] = "markdown"
    only_main_content: bool = True
    max_age: _Duration | None = None
    wait: _Duration = 0
    mobile: bool = False
    block_ads: bool = True
    proxy_mode: Literal["auto", "basic", "enhanced", "stealth"] = "auto"
    verify_tls: bool = True
    store_in_cache: bool = False
    max_chars: Count | None = None
    max_url_length: Annotated[int, msgspec.Meta(ge=1, le=MAX_URL_LENGTH)] = 2048

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.include_domains and self.exclude_domains:
            raise ConfigError("Firecrawl takes include_domains or exclude_domains, not both.")
        if self.wait >= self.timeout:
            raise ConfigError("wait must be shorter than timeout.")
        for name in ("include_domains", "exclude_domains"):
            self._set(name, parse_domains(name, getattr(self, name), ConfigError))
        if self.scrape_results and not self.max_snippet_chars:
            self._set("max_snippet_chars", _SCRAPED_SNIPPET_CHARS)

    async def search(self, query: Query, http: Http) -> SearchResults:
        sources = self._sources(query)
        fields = {
            "query": query.text,
            "limit": self.limit or query.max_results,
            "sources": [{"type": source} for source in sources],
            "includeDomains": query.include_domains or None,
            "excludeDomains": None if query.include_domains else query.exclude_domains or None,
            "tbs": f"qdr:{query.time_range[0]}" if query.time_range else self.tbs,
            "country": query.region or self.country,
            "location": self.location,
            "safe": query.safesearch and query.safesearch != "off",
            "scrapeOptions": self._scrape_options() if self.scrape_results else None,
        }
        data = await self._post("/v2/search", fields, http)
        # Rank by rank, so that cutting to the count keeps every source.
        ranks = zip_longest(*(objects(data.get(source, [])) for source in sources))
        rows = [
            row | {"snippet": row.get("markdown") or row.get("description") or row.get("snippet")}
            for rank in ranks
            for row in filter(None, rank)
        ]
        return SearchResults(read_rows(rows))

    async def fetch(self, request: PageRequest, http: Http) -> Page:
        if len(request.url) > self.max_url_length:
            raise InvalidURLError(f"The URL is longer than {self.max_url_length:,} characters.")
        fields = {"url": request.url, **self._scrape_options()}
        if self.format == "html":
            fields["formats"] = ["markdown", "html"]
        if request.fresh:
            fields["maxAge"] = 0
        data = await self._post("/v2/scrape", fields, http)
        # A meta tag that the page repeats comes as a list.
        meta = {
            key: value[0] if isinstance(value, list) and value else value
            for key, value in (data.get("metadata") or {}).items()
        }
        html = (data.get("html") or "") if self.format == "html" else ""
        page = Page(
            url=meta.get("url") or request.url,
            markdown=data.get("markdown") or "",
            status=meta.get("statusCode"),
            title=meta.get("title"),
            author=meta.get("author"),
            description=meta.get("description"),
            language=meta.get("language"),
            published=parse_date(meta.get("publishedTime")),
            content_type=str(meta.get("contentType") or "").partition(";")[0] or None,
            html=html[: self.max_chars] or None,
            truncated=len(html) > (self.max_chars or len(html)),
        )
        return page.cut(self.max_chars)

    async def _post(self, path: str, fields: dict[str, Any], http: Http) -> Any:
        shortest, longest = _SERVICE_TIMEOUT_RANGE
        timeout = _milliseconds(min(max(self.timeout, shortest), longest))
        reply = await http.post(
            self.url(path), json={**fields, "timeout": timeout}, headers=bearer(http.key)
        )
        return reply.json()["data"]

    def _scrape_options(self) -> dict[str, Any]:
        options = {
            "formats": ["markdown"],
            "onlyMainContent": self.only_main_content,
            "maxAge": None if self.max_age is None else _milliseconds(self.max_age),
            "waitFor": _milliseconds(self.wait),
            "mobile": self.mobile,
            "blockAds": self.block_ads,
            "proxy": "enhanced" if self.proxy_mode == "stealth" else self.proxy_mode,
            "skipTlsVerification": not self.verify_tls,
            "storeInCache": self.store_in_cache,
        }
        return present(options)

    def _sources(self, query: Query) -> Sequence[str]:
        return ("news",) if query.news else self.sources

    def with_defaults(self, query: Query) -> Query:
        own = DomainPolicy(allow=tuple(self.include_domains) or None)
        return replace(
            query,
            include_domains=own.narrow(query.include_domains),
            exclude_domains=(*query.exclude_domains, *self.exclude_domains),
        )

    def ignored_filters(self, query: Query) -> list[str]:
        undated = ["time_range"] if query.time_range and "news" in self._sources(query) else []
        return super().ignored_filters(query) + undated

    def diagnose(self, reply: Reply) -> WebError | None:
        if reply.ok and reply.find("success") is not False:
            return None
        code = reply.find("code")
        kind: type[WebError] | None = None
        if reply.ok:
            kind = UnreadableError if str(code).startswith("SCRAPE_") else ServerError
        elif reply.status == 403:
            about_site = code == "UNSUPPORTED_SITE" or "site" in str(reply.find("error"))
            kind = BlockedError if about_site else None
        return reply_error(reply, kind, code=code)

    def seconds_allowed(self, default: float, *, last: bool) -> float:
        return self.timeout * 1.05  # room for Firecrawl to report its own timeout

    @property
    def hedge_after(self) -> float | None:
        return None if self.scrape_results else super().hedge_after


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)
