"""Firecrawl, API version 2."""

import re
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
    InvalidRequestError,
    InvalidURLError,
    RateLimitError,
    ServerError,
    UnreadableError,
    WebError,
)
from web_tools.models.page import Page
from web_tools.models.request import PageRequest, Query
from web_tools.models.results import SearchResults
from web_tools.net.domains import DomainPolicy, parse_domains
from web_tools.net.http import Http, present
from web_tools.net.links import MAX_URL_LENGTH
from web_tools.net.reply import Reply
from web_tools.providers.base import FetchProvider, SearchProvider
from web_tools.providers.wire import bearer, objects, read_rows, reply_error, within_limit

_Duration = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
_SCRAPED_SNIPPET_CHARS = 2000
_SERVICE_TIMEOUT_RANGE = (1, 300)
_LONGEST_WAIT = 60
_MAX_QUERY_CHARS = 500
_HOST_NAME = re.compile(r"([a-z0-9-]+\.)+[a-z][a-z0-9-]+")
_REFUSAL_CODES = re.compile(
    r"UNSUPPORTED_SITE|unsafe_domain_blocked|SAFE_MODE_BLOCKED|CRAWL_DENIAL|THIRD_PARTY_DATA_\w+"
    r"|SCRAPE_\w+_(ANTIBOT_ERROR|ACCESS_DENIED)"
)
_ACCOUNT_IS_BUSY = "CONCURRENCY_QUEUE_TIMEOUT"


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
    filters = frozenset({"time_range", "language", "region", "safesearch", "news"})
    sends_excerpts = True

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
        if self.wait > min(self.timeout / 2, _LONGEST_WAIT):
            raise ConfigError(f"wait must be at most half of timeout, and {_LONGEST_WAIT} s.")
        for name in ("include_domains", "exclude_domains"):
            self._set(name, parse_domains(name, getattr(self, name), ConfigError))
        if self.scrape_results and not self.max_snippet_chars:
            self._set("max_snippet_chars", _SCRAPED_SNIPPET_CHARS)

    async def search(self, query: Query, http: Http) -> SearchResults:
        sources = self._sources(query)
        fields = {
            **_text_and_domains(query),
            "limit": self.limit or query.max_results,
            "sources": [{"type": source} for source in sources],
            "tbs": f"qdr:{query.time_range[0]}" if query.time_range else self.tbs,
            "lang": query.language and query.language.lower(),
            "country": query.region or self.country,
            "location": self.location,
            "safe": query.safesearch and query.safesearch != "off",
            "scrapeOptions": self._scrape_options() if self.scrape_results else None,
        }
        reply = await self._post("/v2/search", fields, http)
        if _fault_of_the_target(reply):
            raise reply_error(reply, InvalidRequestError, code=reply.find("code"))
        data = reply.json()["data"]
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
        reply = await self._post("/v2/scrape", fields, http)
        if kind := _fault_of_the_target(reply):
            raise reply_error(reply, kind, code=reply.find("code"))
        data = reply.json()["data"]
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

    async def _post(self, path: str, fields: dict[str, Any], http: Http) -> Reply:
        shortest, longest = _SERVICE_TIMEOUT_RANGE
        timeout = _milliseconds(min(max(self.timeout, shortest), longest))
        return await http.post(
            self.url(path), json={**fields, "timeout": timeout}, headers=bearer(http.key)
        )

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
        if not _has_failed(reply) or _fault_of_the_target(reply):  # search and fetch raise those
            return None
        code = reply.find("code")
        kind = RateLimitError if code == _ACCOUNT_IS_BUSY else ServerError if reply.ok else None
        return reply_error(reply, kind, code=code)

    def seconds_allowed(self, default: float, *, last: bool) -> float:
        return self.timeout * 1.05  # room for Firecrawl to report its own timeout

    @property
    def hedge_after(self) -> float | None:
        return None if self.scrape_results else super().hedge_after


def _text_and_domains(query: Query) -> dict[str, Any]:
    """It takes one list of domains, and only of host names. `edu` goes as an operator."""
    domains = query.include_domains or query.exclude_domains
    if not all(map(_HOST_NAME.fullmatch, domains)):
        return {"query": within_limit(query.with_site_operators(), _MAX_QUERY_CHARS)}
    field = "includeDomains" if query.include_domains else "excludeDomains"
    return {"query": within_limit(query.text, _MAX_QUERY_CHARS), field: domains or None}


def _has_failed(reply: Reply) -> bool:
    return not reply.ok or reply.find("success") is False


def _fault_of_the_target(reply: Reply) -> type[WebError] | None:
    """The kind of a failure that is about one page or query. Those come under any status."""
    if not _has_failed(reply):
        return None
    code = str(reply.find("code"))
    about_a_site = reply.status == 403 and "site" in str(reply.find("error"))
    if about_a_site or _REFUSAL_CODES.fullmatch(code):
        return BlockedError
    timed_out = reply.status == 408 and code != _ACCOUNT_IS_BUSY
    return UnreadableError if timed_out or code.startswith("SCRAPE_") else None


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)
