"""What a provider is asked."""

import io
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from web_tools._common.checks import Count, Settings, Whole
from web_tools._common.dates import DAYS_IN
from web_tools._common.text import one_line
from web_tools.errors import InvalidRequestError
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Redirect
from web_tools.net.cookies import CookieJar
from web_tools.net.domains import parse_domains
from web_tools.net.urls import URL

if TYPE_CHECKING:
    from web_tools.net.download import Download

TimeRange = Literal["day", "week", "month", "year"]
SafeSearch = Literal["off", "moderate", "strict"]

MAX_QUERY_CHARS = 2000
MAX_RESULTS = 100
SNIPPET_CHARS = 300
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{2}|hans|hant))?", re.IGNORECASE | re.ASCII)
_COUNTRY_OF_SCRIPT = {"HANS": "CN", "HANT": "TW"}
_REGION = re.compile(r"[A-Za-z]{2}")

HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.8"
"""The Accept header of a request that needs a page's HTML, and not its Markdown."""


@dataclass(frozen=True, kw_only=True)
class Query(Settings):
    """A search, checked and in normal form.

    Attributes:
        language: Such as `de` or `pt-BR`. Chinese scripts are given as `zh-CN` and `zh-TW`.
        region: A two-letter country code in upper case.
        max_snippet_chars: Where snippets will be cut; no provider need ask for more.
        excerpt_chars: The room for excerpts of each page, where the caller wants to read them.
        page: Which page of results, from 1. Only a provider with a `page_size` is asked for more.
    """

    _error = InvalidRequestError

    text: str
    max_results: Annotated[int, msgspec.Meta(ge=1, le=MAX_RESULTS)] = 8
    time_range: TimeRange | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    language: str | None = None
    region: str | None = None
    safesearch: SafeSearch | None = None
    news: bool = False
    max_snippet_chars: Count = SNIPPET_CHARS
    excerpt_chars: Whole = 0
    page: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.text) > MAX_QUERY_CHARS:
            raise InvalidRequestError(f"The query is over {MAX_QUERY_CHARS:,} characters long.")
        self._set("text", one_line(self.text))
        if not self.text:
            raise InvalidRequestError("The query is empty. Give some words to search for.")
        for name in ("include_domains", "exclude_domains"):
            self._set(name, parse_domains(name, getattr(self, name), InvalidRequestError))
        if self.language is not None:
            self._set("language", normal_language(self.language))
        if self.region is not None:
            if not _REGION.fullmatch(self.region):
                raise InvalidRequestError("region must be a two-letter country code, such as DE.")
            self._set("region", self.region.upper().replace("UK", "GB"))

    @property
    def filters(self) -> list[str]:
        """The names of the filters in use that only a provider can apply."""
        names = ("time_range", "language", "region", "safesearch", "news")
        return [name for name in names if getattr(self, name)]

    @property
    def since(self) -> str | None:
        """The first day of `time_range`, as YYYY-MM-DD."""
        if not self.time_range:
            return None
        return (datetime.now(UTC) - timedelta(days=DAYS_IN[self.time_range])).date().isoformat()

    def with_site_operators(self, max_chars: int = 400, max_words: int = 50) -> str:
        """The text with as many `site:` operators as fit. Results are filtered here as well."""
        sites = " OR ".join(f"site:{domain}" for domain in self.include_domains)
        operators = [f"({sites})" if " " in sites else sites] if sites else []
        text = self.text
        for operator in [*operators, *(f"-site:{domain}" for domain in self.exclude_domains)]:
            longer = f"{text} {operator}"
            if len(longer) <= max_chars and len(longer.split()) <= max_words:
                text = longer
        return text


def normal_language(tag: str) -> str:
    if not (match := _LANGUAGE.fullmatch(tag)):
        raise InvalidRequestError("language must be a language code, such as de or pt-BR.")
    language, variant = match[1].lower(), (match[2] or "").upper()
    return f"{language}-{_COUNTRY_OF_SCRIPT.get(variant, variant)}" if variant else language


def quote_commands(text: str, marks: str) -> str:
    """Quote the words that start with one of `marks`, which a service would obey, not search."""
    return " ".join(f'"{word}"' if word[0] in marks else word for word in text.split())


@dataclass(frozen=True)
class PageRequest:
    """A page to fetch.

    Attributes:
        url: An http(s) URL that has passed the guard.
        fresh: Whether to go past the service's own cache.
        headers: With `cookies`, `max_bytes` and `watch`, for a fetcher that `downloads`.
        watch: May be shown the body as it arrives.
    """

    url: str
    options: ExtractOptions = field(default_factory=ExtractOptions)
    fresh: bool = False
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: CookieJar = field(default_factory=CookieJar, repr=False)
    max_bytes: int | None = None
    watch: Callable[[io.BytesIO], None] | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class RenderRequest:
    """A downloaded page whose scripts are to be run.

    Attributes:
        replies: Each redirect on the way to the page, and then the page.
        headers: What the page was asked for with.
        seconds: The time that is left.
        follow: Counts a move to another page as a redirect, and raises if that is refused.
        is_closed: In a crawl, whether robots.txt forbids a URL.
    """

    replies: Sequence["Download"]
    headers: Mapping[str, str] = field(repr=False)
    seconds: float
    follow: Callable[[str, Redirect], Awaitable[None]]
    is_closed: Callable[[URL], Awaitable[bool]] | None = None
