"""A web made of given pages and results, for testing an agent with no network.

fake = FakeWeb(pages={"https://example.org/tides": "<h1>Tides</h1><p>High water is at six."})
tools = WebToolkit(client=fake.client()).get_tools()
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from web_tools._common.checks import UNCHECKED
from web_tools._common.text import one_line
from web_tools.client import WebClient
from web_tools.errors import ConfigError, InvalidURLError, WebError
from web_tools.extraction import extract
from web_tools.models.results import SearchResult, SearchResults
from web_tools.net.connections import Route
from web_tools.net.memory import MemoryStream
from web_tools.net.network import Network
from web_tools.net.urls import host_of, origin_of, parse_url
from web_tools.providers import Http, Local, Query, SearchProvider

__all__ = ["FakePage", "FakeWeb"]

Found = Sequence[str | SearchResult] | WebError
Results = Found | Mapping[str, Found] | Callable[[str], Found]

# The guard needs an address that it takes for a public one. Nothing ever connects to it.
_PUBLIC_ADDRESS = "93.184.215.14"


@dataclass(frozen=True)
class FakePage:
    """A reply with a status or headers, such as `FakePage(status=301, headers={"location": url})`.

    Attributes:
        body: HTML, Markdown or other text, or the bytes of a file.
    """

    body: str | bytes = ""
    _: KW_ONLY
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


class FakeWeb:
    """Gives clients that see only these pages and results, with no socket and no DNS.

    A page takes the real way: the guard, redirects, limits and extraction. Another path on a known
    host is a 404, and another host is not found.

    Args:
        pages: For each URL its HTML, Markdown or bytes, a `FakePage`, or a `WebError` to raise.
        results: URLs or `SearchResult`s, or a `WebError`: for every query, in a dict by query, or
            from a function of the query. By default, every page that has text.

    Attributes:
        queries: What was searched for, in order. Each has its `text` and its filters.
        requests: The URLs that were asked for, in order.
    """

    def __init__(
        self,
        pages: Mapping[str, str | bytes | FakePage | WebError] | None = None,
        results: Results | None = None,
    ) -> None:
        self.queries: list[Query] = []
        self.requests: list[str] = []
        self._pages: dict[str, FakePage | WebError] = {}
        for url, page in (pages or {}).items():
            if not isinstance(page, str | bytes | FakePage | WebError):
                raise ConfigError(
                    f"pages: {url} must be text, bytes, a FakePage or a WebError, "
                    f"not {type(page).__name__}."
                )
            self._pages[_as_requested(url)] = (
                FakePage(page) if isinstance(page, str | bytes) else page
            )
        if isinstance(results, str):
            raise ConfigError("results must be a list of URLs, not one string.")
        self._results = results

    def client(self, **settings: Any) -> WebClient:
        """A `WebClient` on this web. Its search provider is named `fake`, and takes any key."""
        own: dict[str, Any] = {
            "search": _Search(web=self),
            "fetch": _Fetcher(),
            "network": _Network(self),
            "allow_networks": [],
            "cache_seconds": 0,
        }
        return WebClient(**own | settings)

    def _search(self, query: Query) -> list[SearchResult]:
        self.queries.append(query)
        found = self._results
        if found is None:
            return [row for row in map(self._result_for, self._pages) if row.title or row.snippet]
        if isinstance(found, Mapping):
            by_words = {one_line(text.casefold()): each for text, each in found.items()}
            found = by_words.get(query.text.casefold(), [])
        elif callable(found):
            found = found(query.text)
        if isinstance(found, WebError):
            raise copy.copy(found)  # its message is added to on the way out
        return [self._result_for(row) if isinstance(row, str) else row for row in found]

    def _result_for(self, url: str) -> SearchResult:
        """With the title and the first words of its page, as a search engine would give."""
        given = self._pages.get(_as_requested(url))
        if not isinstance(given, FakePage) or given.status != 200:
            return SearchResult(url)
        headers, body = _as_sent(given)
        try:
            page = extract(body, url=url, content_type=headers.get("content-type"), links=False)
        except WebError:
            return SearchResult(url)
        lines = (line for line in page.markdown.splitlines() if not line.startswith("#"))
        return SearchResult(url, title=page.title, snippet=page.description or " ".join(lines))

    def _reply(self, url: str) -> tuple[int, dict[str, str], bytes]:
        self.requests.append(url)
        page = self._pages.get(url, FakePage("Not found.", status=404))
        if isinstance(page, WebError):
            raise copy.copy(page)
        return page.status, *_as_sent(page)


def _as_sent(page: FakePage) -> tuple[dict[str, str], bytes]:
    headers = {name.lower(): value for name, value in page.headers.items()}
    if isinstance(page.body, bytes):
        return headers, page.body
    kind = "html" if page.body.lstrip().startswith("<") else "markdown"
    return {"content-type": f"text/{kind}; charset=utf-8"} | headers, page.body.encode()


def _as_requested(url: str) -> str:
    try:
        parsed = parse_url(url)
    except InvalidURLError as error:
        raise ConfigError(f"{url!r} cannot be a page's URL. {error}") from None
    return origin_of(parsed) + parsed.raw_path.decode()


class _Network(Network):
    def __init__(self, web: FakeWeb) -> None:
        self._web = web
        self._hosts = {host_of(parse_url(url)) for url in web._pages}

    async def resolve(self, host: str) -> Sequence[str]:
        return [_PUBLIC_ADDRESS] if host in self._hosts else []

    async def dial(self, address: str, port: int) -> MemoryStream:
        return MemoryStream(self._web._reply)


class _Fetcher(Local):
    def route(self) -> Route:
        return replace(super().route(), trust_env=False)  # a test must pass behind a proxy too


@dataclass(frozen=True, kw_only=True)
class _Search(SearchProvider):
    name = "fake"
    filters = frozenset({"time_range", "language", "region", "safesearch", "news"})

    web: FakeWeb = field(repr=False, metadata=UNCHECKED)

    async def search(self, query: Query, http: Http) -> SearchResults:
        return SearchResults(self.web._search(query))
