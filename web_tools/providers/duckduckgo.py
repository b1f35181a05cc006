"""DuckDuckGo's no-JavaScript results page. It is no API, and it blocks frequent searches."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from web_tools._common.dates import parse_date
from web_tools.errors import (
    BadReplyError,
    BlockedError,
    ConfigError,
    WebError,
)
from web_tools.models.request import Query, quote_commands
from web_tools.models.results import SearchResult, SearchResults
from web_tools.net.domains import is_under
from web_tools.net.download import BROWSER_AGENT
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import Rate, SearchProvider
from web_tools.providers.wire import within_limit

if TYPE_CHECKING:
    from turbohtml import Document, Element

_RESULT = "#links .result:not(.result--ad)"
_LINK = "a.result__a"
_SNIPPET = ".result__snippet"
_DATE = ".result__extras__url > span:not([class])"
_NO_RESULTS = ".result--no-result, .no-results"
_CHALLENGE = "form#challenge-form, [class*=anomaly-modal]"
# Only an abstract that cites a source: the others can show the caller's own IP address.
_ABSTRACT = "#zero_click_abstract:has(> a[href^=http] > q)"

# What a browser sends with the page's own form.
_FORM_HEADERS = {
    "user-agent": BROWSER_AGENT,
    "accept": "text/html",
    "referer": "https://html.duckduckgo.com/",
    "sec-fetch-dest": "document",
    "sec-fetch-mode": "navigate",
    "sec-fetch-site": "same-origin",
    "sec-fetch-user": "?1",
}
_MAX_QUERY_CHARS = 499
_NO_RESULTS_STATUS = 303
_BLOCK_STATUSES = (202, 403, 429)
_WAITS_AFTER_BLOCK = (1.5, 5.0)
_SECONDS_AS_LAST = 20
_SAFE_RATE = (1, 10.0)  # kept while a provider that costs nothing is ready
_FASTEST_RATE = (1, 2.0)
# Country first. Where a country has two, the first is its default.
_REGIONS = """
    ar-es at-de au-en be-nl be-fr bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es ct-ca cz-cs
    de-de dk-da ee-et es-es es-ca fi-fi fr-fr gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en is-is
    it-it jp-jp kr-kr lt-lt lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro
    ru-ru se-sv sg-en sk-sk sl-sl th-en tr-tr tw-tzh ua-uk uk-en us-en us-es vn-en xa-ar za-en wt-wt
""".split()  # noqa: SIM905
_OWN_COUNTRY_CODES = {"GB": "uk", "SI": "sl", "SA": "xa", "SL": "none"}


@dataclass(frozen=True, kw_only=True)
class DuckDuckGo(SearchProvider):
    """DuckDuckGo, with no key. It gets 20 s when it ends the chain.

    Attributes:
        region: The default region, as a country (`DE`) or DuckDuckGo's own code (`ch-fr`).
    """

    name = "duckduckgo"
    default_url = "https://html.duckduckgo.com/html"
    filters = frozenset({"time_range", "region"})

    region: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.region is not None and not _region_code(self.region):
            raise ConfigError(f"DuckDuckGo has no region {self.region!r}. Try DE or ch-fr.")

    async def search(self, query: Query, http: Http) -> SearchResults:
        text = quote_commands(query.with_site_operators(), "!\\")
        reply = await http.post(
            self.url("").removesuffix("/html") + "/html/",
            headers=_FORM_HEADERS | {"accept-language": query.language or "en-US,en;q=0.9"},
            form={
                "q": within_limit(text, _MAX_QUERY_CHARS),
                "b": "",
                "kl": _region_code(query.region or self.region, query.language),
                "df": query.time_range and query.time_range[0],
            },
        )
        if reply.status == _NO_RESULTS_STATUS:
            return SearchResults()
        from web_tools.extraction.markup import parse_markup

        return _read_page(parse_markup(reply.text))

    def ignored_filters(self, query: Query) -> list[str]:
        unknown_region = ["region"] if query.region and not _region_code(query.region) else []
        return super().ignored_filters(query) + unknown_region

    def diagnose(self, reply: Reply) -> WebError | None:
        if reply.status in _BLOCK_STATUSES:
            return _blocked(reply.status)
        return None if reply.status == _NO_RESULTS_STATUS else super().diagnose(reply)

    def seconds_allowed(self, default: float, *, last: bool) -> float:
        return self.timeout or (_SECONDS_AS_LAST if last else default)

    def pace(self, *, is_last: bool) -> Rate | None:
        if self.rate_limit != "known":
            return self.rate_limit
        return _FASTEST_RATE if is_last else _SAFE_RATE

    def retry_wait(self, error: WebError, tries: int, *, is_last: bool) -> float | None:
        if not isinstance(error, BlockedError):
            return super().retry_wait(error, tries, is_last=is_last)
        may_retry = is_last and tries <= len(_WAITS_AFTER_BLOCK)  # retries prolong a block
        return _WAITS_AFTER_BLOCK[tries - 1] if may_retry else None


def _region_code(region: str | None, language: str | None = None) -> str | None:
    if not region:
        return None
    wanted = _OWN_COUNTRY_CODES.get(region.upper(), region.lower())
    codes = [code for code in _REGIONS if wanted in (code, code[:2])]
    return min(codes, key=lambda code: code[3:] != (language or "")[:2], default=None)


def _blocked(status: int) -> BlockedError:
    return BlockedError(
        "A bot check refused the search. After many searches, it lasts 7 to 30 minutes. If even "
        "the first is refused, it objects to this client or network: use another provider.",
        status=status,
    )


def _read_page(page: Document) -> SearchResults:
    if page.select_one(_CHALLENGE):
        raise _blocked(200)
    results = [result for row in page.select(_RESULT) if (result := _read_row(row))]
    if not results and not page.select_one(_NO_RESULTS):
        raise BadReplyError("The page has neither results nor a notice that there are none.")
    abstract = _text(page, _ABSTRACT)
    return SearchResults(
        results, answer=(abstract and abstract.rpartition("More at")[0]) or abstract
    )


def _read_row(row: Element) -> SearchResult | None:
    link = row.select_one(_LINK)
    if link is None or not (url := _target(str(link.attrs.get("href", "")))):
        return None
    published = parse_date(_text(row, _DATE))
    return SearchResult(url, title=link.text, snippet=_text(row, _SNIPPET), published=published)


def _target(href: str) -> str | None:
    """The link out of its wrapper; None for an ad, which shows only once unwrapped."""
    try:
        parts = urlsplit(href)
    except ValueError:
        return None
    if is_under(parts.hostname or "duckduckgo.com", ["duckduckgo.com"]):
        if parts.path == "/y.js":
            return None
        if parts.path == "/l/" and (wrapped := parse_qs(parts.query).get("uddg")):
            return None if "duckduckgo.com/y.js" in wrapped[0] else wrapped[0]
    return href


def _text(parent: Document | Element, selector: str) -> str | None:
    element = parent.select_one(selector)
    return None if element is None else element.text.strip()
