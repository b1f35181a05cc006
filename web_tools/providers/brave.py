"""Brave Search."""

import html
from dataclasses import dataclass
from typing import Any

from web_tools.errors import AuthError, QuotaError, WebError
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import SearchProvider
from web_tools.providers.requests import Query
from web_tools.providers.wire import objects, read_rows, reply_error
from web_tools.results import SearchResults

_OWN_LANGUAGE_CODES = {
    **dict.fromkeys(("zh", "zh-CN", "zh-Hans"), "zh-hans"),
    **dict.fromkeys(("zh-TW", "zh-HK", "zh-Hant"), "zh-hant"),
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

    async def search(self, query: Query, http: Http) -> SearchResults:
        reply = await http.get(
            self.url(f"/res/v1/{'news' if query.news else 'web'}/search"),
            headers={"x-subscription-token": http.key},
            params={
                "q": query.with_site_operators(),
                "count": min(query.max_results, 50 if query.news else 20),
                "freshness": query.time_range and f"p{query.time_range[0]}",
                "country": query.region,
                "search_lang": query.language and _language_code(query.language),
                "safesearch": query.safesearch,
                "text_decorations": None if query.news else False,
            },
        )
        body = reply.json()
        rows = body["results"] if query.news else body.get("web", {}).get("results", [])
        rows = [_plain(row) for row in objects(rows)]
        return SearchResults(read_rows(rows, snippet="description", date="page_age"))

    def diagnose(self, reply: Reply) -> WebError | None:
        code = reply.find("error", "code")
        if reply.ok and not code:
            return None
        return reply_error(reply, _BY_CODE.get(str(code)), code=code)


def _language_code(tag: str) -> str:
    language = tag.partition("-")[0]
    return _OWN_LANGUAGE_CODES.get(tag) or _OWN_LANGUAGE_CODES.get(language, language)


def _plain(row: dict[str, Any]) -> dict[str, Any]:
    return row | {
        key: html.unescape(text.replace("<strong>", "").replace("</strong>", ""))
        for key in ("title", "description")
        if isinstance(text := row.get(key), str)
    }
