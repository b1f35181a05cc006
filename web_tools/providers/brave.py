"""Brave Search."""

import html
from dataclasses import dataclass
from typing import Any

from web_tools.errors import AuthError, QuotaError, WebError
from web_tools.models.request import Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import SearchProvider
from web_tools.providers.wire import objects, read_rows, reply_error, within_limit

# A country or a language outside Brave's lists would fail the whole search.
_COUNTRIES = """
    AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE
    TR TW US ZA
""".split()  # noqa: SIM905
_LANGUAGES = """
    ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl
    ro ru sk sl sr sv ta te th tr uk vi
""".split()  # noqa: SIM905
_OWN_LANGUAGE_CODES = {
    "zh": "zh-hans",
    "zh-TW": "zh-hant",
    "zh-HK": "zh-hant",
    "pt": "pt-pt",
    "pt-BR": "pt-br",
    "en-GB": "en-gb",
    "ja": "jp",
    "no": "nb",
}
# A bad key is a 422, and a spent quota may be a 429.
_BY_CODE: dict[str, type[WebError]] = {
    "SUBSCRIPTION_TOKEN_INVALID": AuthError,
    "QUOTA_LIMITED": QuotaError,
}


@dataclass(frozen=True, kw_only=True)
class Brave(SearchProvider):
    """Brave Search. Needs a key."""

    name = "brave"
    default_url = "https://api.search.brave.com"
    key_env = ("BRAVE_API_KEY",)
    needs_key = True
    filters = frozenset({"time_range", "language", "region", "safesearch", "news"})
    page_size = 20

    async def search(self, query: Query, http: Http) -> SearchResults:
        reply = await http.get(
            self.url(f"/res/v1/{'news' if query.news else 'web'}/search"),
            headers={"x-subscription-token": http.key},
            params={
                "q": within_limit(query.with_site_operators(), max_chars=400, max_words=50),
                "count": min(query.max_results, self.page_size),
                "offset": query.page - 1 or None,
                "freshness": query.time_range and f"p{query.time_range[0]}",
                "country": query.region if query.region in _COUNTRIES else None,
                "search_lang": query.language and _language_code(query.language),
                "safesearch": query.safesearch,
                "text_decorations": None if query.news else False,
            },
        )
        body = reply.json()
        if body.get("type") == "search" and not body.get("web"):  # nothing was found
            return SearchResults(suggestions=(reply.find("query", "altered"),))
        rows = [_plain(row) for row in objects((body if query.news else body["web"])["results"])]
        return SearchResults(read_rows(rows, snippet="description", date="page_age"))

    def ignored_filters(self, query: Query) -> list[str]:
        unlisted = {
            "language": query.language and not _language_code(query.language),
            "region": query.region not in _COUNTRIES,
        }
        return [name for name in query.filters if unlisted.get(name)]

    def diagnose(self, reply: Reply) -> WebError | None:
        code = reply.find("error", "code")
        if reply.ok and not code:
            return None
        # One entry for each window, the shortest first.
        resets = reply.headers.get("x-ratelimit-reset", "").split(",")
        wait = resets[0] if code == "RATE_LIMITED" else None
        return reply_error(reply, _BY_CODE.get(str(code)), code=code, wait=wait)


def _language_code(tag: str) -> str | None:
    language = tag.partition("-")[0]
    own = _OWN_LANGUAGE_CODES.get(tag) or _OWN_LANGUAGE_CODES.get(language)
    return own or (language if language in _LANGUAGES else None)


def _plain(row: dict[str, Any]) -> dict[str, Any]:
    return row | {
        key: html.unescape(text.replace("<strong>", "").replace("</strong>", ""))
        for key in ("title", "description")
        if isinstance(text := row.get(key), str)
    }
