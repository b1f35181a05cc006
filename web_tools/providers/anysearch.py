"""AnySearch."""

import re
from dataclasses import dataclass

from web_tools.errors import QuotaError, WebError
from web_tools.models.request import Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import SearchProvider
from web_tools.providers.wire import bearer, objects, read_rows, reply_error

_OUT_OF_QUOTA = re.compile(r"quota|password|api_key=|as_sk_|regist", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class AnySearch(SearchProvider):
    """AnySearch: a daily allowance for each address with no key. It reports no dates."""

    name = "anysearch"
    default_url = "https://api.anysearch.com"
    key_env = ("ANYSEARCH_API_KEY",)
    filters = frozenset({"language"})

    async def search(self, query: Query, http: Http) -> SearchResults:
        reply = await http.post(
            self.url("/v1/search"),
            headers=bearer(http.key),
            json={
                "query": query.with_site_operators(),
                "max_results": min(query.max_results, 10),
                "language": query.language,
                "zone": query.region and ("cn" if query.region == "CN" else "intl"),
            },
        )
        rows = objects(reply.json()["data"]["results"] or [])
        rows = [row | {"snippet": row.get("snippet") or row.get("content")} for row in rows]
        return SearchResults(read_rows(rows))

    def ignored_filters(self, query: Query) -> list[str]:
        ignored = super().ignored_filters(query)
        return [name for name in ignored if name != "region" or query.region != "CN"]

    def diagnose(self, reply: Reply) -> WebError | None:
        if reply.ok and not reply.find("code"):
            return None
        # `message` is never shown. When the allowance ends, the service opens an account unasked
        # and puts its password and key there, under any status.
        code = reply.find("error_code")
        spent = reply.status != 401 and _OUT_OF_QUOTA.search(f"{code} {reply.find('message')}")
        return reply_error(reply, QuotaError if spent else None, said="", code=code)
