"""Parallel: its hosted MCP server with no key, its REST API with one."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from web_tools.errors import ServerError, WebError
from web_tools.models.request import Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http, present
from web_tools.net.reply import Reply
from web_tools.providers.base import SearchProvider
from web_tools.providers.mcp import allowance_spent, call_tool, tool_result
from web_tools.providers.wire import joined, objects, read_rows, reply_error

_MCP_URL = "https://search.parallel.ai"
_KEYWORD_CHARS = 200
_MOST_RESULTS = 20
_MOST_DOMAINS = 200


@dataclass(frozen=True, kw_only=True)
class Parallel(SearchProvider):
    """Parallel search, whose results come with excerpts. With no key it applies no filter.

    Attributes:
        mode: With a key, trades quality against time and price. `advanced` is its default.
    """

    name = "parallel"
    default_url = "https://api.parallel.ai"
    key_env = ("PARALLEL_API_KEY",)
    known_rate = (10, 1.0)
    filters = frozenset({"time_range", "region"})
    sends_excerpts = True

    mode: Literal["turbo", "fast", "basic", "advanced"] | None = None

    @property
    def hedge_after(self) -> float:
        return 4.0

    async def search(self, query: Query, http: Http) -> SearchResults:
        # The objective carries the whole question, so a long one can be cut as keywords.
        text = query.text if http.key else query.with_site_operators(_KEYWORD_CHARS)
        fields = {"objective": query.text, "search_queries": [text[:_KEYWORD_CHARS]]}
        ignored = () if http.key else tuple(name for name in query.filters if name in self.filters)
        if http.key:
            reply = await http.post(
                self.url("/v1/search"),
                headers={"x-api-key": http.key},
                json={**fields, "mode": self.mode, "advanced_settings": _settings(query)},
            )
            body = reply.json()
        else:
            url = f"{self.base_url or _MCP_URL}/mcp"
            body = _search_reply(await call_tool(http, url, "web_search", fields))
        rows = [row | {"snippet": joined(row.get("excerpts"))} for row in objects(body["results"])]
        return SearchResults(read_rows(rows, date="publish_date"), ignored_filters=ignored)

    def diagnose(self, reply: Reply) -> WebError | None:
        if not reply.ok and "free-tier" in reply.text:
            return allowance_spent(reply)
        return super().diagnose(reply)


def _settings(query: Query) -> dict[str, Any]:
    included = query.include_domains
    # It ignores exclusions beside inclusions, and a part of these would hide the other domains.
    name, domains = "exclude_domains", query.exclude_domains[:_MOST_DOMAINS]
    if 0 < len(included) <= _MOST_DOMAINS:
        name, domains = "include_domains", included
    sources = {
        name: [domain if "." in domain else f".{domain}" for domain in domains] or None,
        "after_date": query.since,
    }
    return present(
        {
            "max_results": min(query.max_results, _MOST_RESULTS),
            "location": query.region and query.region.lower(),
            "excerpt_settings": {"max_chars_per_result": query.max_snippet_chars},
            "source_policy": present(sources) or None,
        }
    )


def _search_reply(reply: Reply) -> Any:
    result = tool_result(reply)
    if not result.get("isError"):
        return result.get("structuredContent") or json.loads(result["content"][0]["text"])
    said = result["content"][0]["text"]
    raise (
        allowance_spent(reply)
        if "rate limit" in said
        else reply_error(reply, ServerError, said=said)
    )
