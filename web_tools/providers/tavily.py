"""Tavily."""

from dataclasses import dataclass
from typing import Any

from web_tools.errors import QuotaError, RateLimitError, UnreadableError, WebError
from web_tools.models.page import Page
from web_tools.models.request import PageRequest, Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import FetchProvider, SearchProvider
from web_tools.providers.wire import bearer, objects, read_rows, reply_error

_PLAN_LIMIT_STATUSES = (432, 433)


@dataclass(frozen=True, kw_only=True)
class Tavily(SearchProvider, FetchProvider):
    """Tavily search and fetch, with a capped allowance where there is no key.

    Attributes:
        include_answer: Whether to ask for Tavily's own answer line, which takes longer.
    """

    name = "tavily"
    default_url = "https://api.tavily.com"
    key_env = ("TAVILY_API_KEY",)
    filters = frozenset({"time_range", "news"})

    include_answer: bool = False

    async def search(self, query: Query, http: Http) -> SearchResults:
        fields = {
            "query": query.text,
            "max_results": min(query.max_results, 20),
            "topic": "news" if query.news else None,
            "time_range": query.time_range,
            "include_domains": query.include_domains[:300] or None,
            "exclude_domains": query.exclude_domains[:150] or None,
            "include_answer": self.include_answer or None,
        }
        reply = await self._post("/search", fields, http)
        rows = read_rows(reply.json()["results"], snippet="content", date="published_date")
        return SearchResults(rows, answer=reply.find("answer"))

    async def fetch(self, request: PageRequest, http: Http) -> Page:
        reply = await self._post("/extract", {"urls": [request.url], "format": "markdown"}, http)
        for row in objects(reply.json()["results"]):
            url = row.get("url") or request.url
            return Page(url=url, markdown=row.get("raw_content") or "", title=row.get("title"))
        reasons = [str(row.get("error")) for row in objects(reply.find("failed_results") or [])]
        raise reply_error(reply, UnreadableError, said=", ".join(reasons))

    async def _post(self, path: str, fields: dict[str, Any], http: Http) -> Reply:
        headers = bearer(http.key) if http.key else {"x-tavily-access-mode": "keyless"}
        return await http.post(self.url(path), json=fields, headers=headers)

    def diagnose(self, reply: Reply) -> WebError | None:
        if code := reply.find("error", "code"):  # the keyless limit, whose status is not known
            wait = reply.find("error", "retry_after_seconds")
            return reply_error(reply, RateLimitError, said="", code=code, wait=wait)
        if reply.status in _PLAN_LIMIT_STATUSES:
            return reply_error(reply, QuotaError)
        return super().diagnose(reply)
