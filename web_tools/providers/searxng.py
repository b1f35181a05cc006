"""SearXNG, a self-hosted metasearch server."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from web_tools._common.checks import Seconds
from web_tools.errors import ConfigError, NetworkError, WebError
from web_tools.models.request import Query, SafeSearch, TimeRange, quote_commands
from web_tools.models.results import SearchResults
from web_tools.net.http import Http, check_headers
from web_tools.net.reply import Reply
from web_tools.net.secrets import basic_auth_header
from web_tools.net.urls import URL
from web_tools.providers.base import SearchProvider, normal_base_url, url_secrets
from web_tools.providers.searxng_server import EngineChoice, Server
from web_tools.providers.wire import bearer, kind_for_status, no_engine_answered, read_rows

URL_VARIABLES = ("SEARXNG_URL", "SEARXNG_BASE_URL", "SEARX_HOST")
_SAFESEARCH = {"off": 0, "moderate": 1, "strict": 2}
_COMMAND_MARKS = "!:<?"
_INSTANCE_LANGUAGES = ("all", "auto")
_MOST_ENTRIES = 1000
_CURES = {
    401: "The server wants credentials (HTTP 401). Check basic_auth or headers.",
    403: "The server refused JSON output (HTTP 403), which is off on a new install. Add json to "
    "search.formats in its settings.yml. If a proxy guards it, check headers and basic_auth.",
    429: "The server's limiter refused the request (HTTP 429). Turn it off, or add this address "
    "to its pass list.",
}


@dataclass(frozen=True, kw_only=True)
class SearXNG(SearchProvider):
    """Your own SearXNG, reached directly whatever proxy variables say, unless `proxy` is set.

    Attributes:
        base_url: Else `SEARXNG_URL`, `SEARXNG_BASE_URL`, `SEARX_HOST` or http://127.0.0.1:8080.
        base_urls: Several servers; wins over `base_url`. A call starts at the last one that
            worked, moves on only when the wire fails, and tries each once.
        headers: Sent with each request, for a gate in front of the server.
        basic_auth: A user name and a password.
        language: With `safesearch`, `time_range`, `categories` and `engines`: the default for
            searches that do not set it.
        timeout: Seconds for each server.
    """

    name = "searxng"
    default_url = "http://127.0.0.1:8080"
    self_hosted = True
    filters = frozenset({"time_range", "language", "region", "safesearch", "news"})
    page_size = 10

    base_urls: Sequence[str] = field(default=(), repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    basic_auth: tuple[str, str] | None = field(default=None, repr=False)
    language: str | None = None
    safesearch: SafeSearch | None = None
    time_range: TimeRange | None = None
    categories: Sequence[str] = ()
    engines: Sequence[str] = ()
    timeout: Seconds = 15
    connect_timeout: Seconds = 3

    _servers: ClassVar[list[Server]]
    _first: ClassVar[int] = 0  # the server to start at

    def __post_init__(self) -> None:
        super().__post_init__()
        variable = next(filter(os.getenv, URL_VARIABLES), None)
        if self.base_urls:
            urls = [normal_base_url("base_urls", url) for url in self.base_urls]
        elif variable and not self.base_url:
            urls = [normal_base_url(variable, os.environ[variable])]
        else:
            urls = [self.url("")]
        self._set("base_urls", tuple(urls))
        self._set("base_url", urls[0])
        self._set("_servers", list(map(Server, urls)))
        check_headers("headers", self.headers)
        authorizations = (
            self.basic_auth,
            "authorization" in map(str.lower, self.headers),
            any(URL(url).userinfo for url in urls),
            self.api_key or self.api_key_env,
        )
        if sum(map(bool, authorizations)) > 1:
            raise ConfigError(
                "Give only one of basic_auth, an Authorization header, api_key and a password in "
                "the URL: each sets the same header."
            )
        try:
            self.with_defaults(Query(text="check the defaults"))
        except WebError as error:
            raise ConfigError(str(error)) from None

    async def search(self, query: Query, http: Http) -> SearchResults:
        usual = EngineChoice(tuple(self.engines), tuple(self.categories), query.time_range)
        # Engines are added to categories, so they would dilute a news search.
        selection = EngineChoice((), ("news",), query.time_range) if query.news else usual
        server, results = await self._ask(query, selection, http)
        wants_safety = query.safesearch not in (None, "off")
        is_filtered = wants_safety or selection != EngineChoice((), (), None)
        in_doubt = is_filtered or (results.failed_engines and not results)
        installed = await server.engines(http, **self._options(http)) if in_doubt else None
        if installed is None:
            asked = () if selection.categories else selection.engines
            return _unless_all_failed(results, asked) if asked else results

        # As with any provider, a filter that it lacks is left out and reported.
        usable, ignored = selection, []
        if query.news and not any(e.enabled and "news" in e.categories for e in installed):
            usable, ignored = usual, ["news"]
        if not results and query.time_range and not usable.asked(installed):
            usable, ignored = replace(usable, time_range=None), [*ignored, "time_range"]
        if not results and ignored:
            _, results = await self._ask(query, usable, http)
        engines = usable.asked(installed)
        if wants_safety and not any(engine.safesearch for engine in engines):
            ignored.append("safesearch")
        results = replace(results, ignored_filters=(*ignored, *usable.unknown(installed)))
        return _unless_all_failed(results, [engine.name for engine in engines])

    async def _ask(
        self, query: Query, selection: EngineChoice, http: Http
    ) -> tuple[Server, SearchResults]:
        """The first server that answers, and its results."""
        fields = {
            "q": quote_commands(query.with_site_operators(), _COMMAND_MARKS),
            "pageno": query.page if query.page > 1 else None,
            "language": _locale(query) or self.language,
            "safesearch": _SAFESEARCH.get(query.safesearch or ""),
            "time_range": selection.time_range,
            "categories": ",".join(selection.categories) or None,
            "engines": ",".join(selection.engines) or None,
        }
        servers = list(enumerate(self._servers))
        failures = []
        for place, server in servers[self._first :] + servers[: self._first]:
            try:
                async with asyncio.timeout(self.timeout):
                    reply = await server.search(fields, http, **self._options(http))
            except NetworkError as error:
                failures.append(str(error))
            except TimeoutError:
                failures.append(f"{http.endpoint} gave no answer within {self.timeout:g} s.")
            else:
                self._set("_first", place)
                return server, _read(reply.json())
            # Moved on now: the next server may answer with an error, and this one is still down.
            if self._first == place:
                self._set("_first", (place + 1) % len(servers))
        raise NetworkError(" ".join(["No SearXNG server answered.", *failures]))

    def _options(self, http: Http) -> dict[str, Any]:
        headers = {**bearer(http.key), **self._gate_headers()}
        return {"headers": headers, "connect_timeout": self.connect_timeout}

    def _gate_headers(self) -> dict[str, str]:
        if self.basic_auth:
            return {**self.headers, "authorization": basic_auth_header(*self.basic_auth)}
        return dict(self.headers)

    def with_defaults(self, query: Query) -> Query:
        language = None if self.language in _INSTANCE_LANGUAGES else self.language
        return replace(
            query,
            language=query.language or language,
            safesearch=query.safesearch or self.safesearch,
            time_range=query.time_range or self.time_range,
        )

    def ignored_filters(self, query: Query) -> list[str]:
        return ["region"] if query.region and not query.language else []

    def diagnose(self, reply: Reply) -> WebError | None:
        if cure := _CURES.get(reply.status):
            kind = kind_for_status(reply.status)
            return kind(cure, status=reply.status, retry_after=reply.retry_after)
        return super().diagnose(reply)

    async def credential(self) -> tuple[str | None, str | None]:
        key, source = await super().credential()
        gate = "basic_auth" if self.basic_auth else "headers" if self.headers else None
        if not gate and any("@" in url for url in self.base_urls):
            gate = "base_url"
        return key, source or (gate and f"the {gate} setting")

    def secrets(self) -> Iterator[str]:
        for url in self.base_urls:
            yield from url_secrets(url)
        for value in self._gate_headers().values():
            yield from (value, value.rpartition(" ")[2])
        yield from (self.basic_auth or ())[1:]

    @property
    def hedge_after(self) -> float | None:
        # A hedge would end the pass before a hung server was left behind.
        return super().hedge_after if len(self.base_urls) == 1 else None

    def seconds_allowed(self, default: float, *, last: bool) -> float:
        # The margin lets the last server's own timeout fire first, and name every server.
        return self.timeout * len(self.base_urls) + 0.5

    def retry_wait(self, error: WebError, tries: int, *, is_last: bool) -> None:
        """Never: failed engines stay suspended, and each server has had its one try."""


def _locale(query: Query) -> str | None:
    if not query.language:
        return None
    language, _, variant = query.language.partition("-")
    country = query.region or variant
    return f"{language}-{country}" if country else language


def _read(body: dict[str, Any]) -> SearchResults:
    return SearchResults(
        read_rows(body["results"], snippet="content", date="publishedDate"),
        answer=_answer(body),
        suggestions=(*_entries(body, "corrections"), *_entries(body, "suggestions")),
        failed_engines=tuple(
            ": ".join(map(str, entry[:2]))
            for entry in _entries(body, "unresponsive_engines")
            if isinstance(entry, list)
        ),
    )


def _unless_all_failed(results: SearchResults, asked: Sequence[str]) -> SearchResults:
    """A few failed engines are a server's normal state, so only all of them are an outage."""
    failed = {entry.partition(": ")[0] for entry in results.failed_engines}
    if not results and not results.answer and failed.issuperset(asked):
        raise no_engine_answered(results.failed_engines)
    return results


def _answer(body: dict[str, Any]) -> str | None:
    # Answers were bare strings until 2025, and some kinds have no text.
    candidates = [
        entry.get(key) if isinstance(entry, dict) else entry
        for section, key in (("answers", "answer"), ("infoboxes", "content"))
        for entry in _entries(body, section)
    ]
    return next((text for text in candidates if text and isinstance(text, str)), None)


def _entries(body: dict[str, Any], section: str) -> list[Any]:
    entries = body.get(section)
    return entries[:_MOST_ENTRIES] if isinstance(entries, list) else []
