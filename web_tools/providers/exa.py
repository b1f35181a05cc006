"""Exa: its hosted MCP server with no key, its REST API with one."""

import json
import re
from dataclasses import dataclass
from typing import Any

from web_tools._common.dates import parse_date
from web_tools.errors import (
    BadReplyError,
    BlockedError,
    InvalidRequestError,
    UnreadableError,
    WebError,
)
from web_tools.models.page import Page
from web_tools.models.request import PageRequest, Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http
from web_tools.net.reply import Reply, dig
from web_tools.providers.base import FetchProvider, Rate, SearchProvider
from web_tools.providers.mcp import allowance_spent, call_tool, tool_result
from web_tools.providers.wire import joined, kind_for_status, objects, read_rows, reply_error

_MCP_URL = "https://mcp.exa.ai"
_KEYLESS_RATE = (2, 1.0)
_WHOLE_PAGE_CHARS = 1_000_000  # the MCP tool cuts at 3,000 unless told otherwise
_UPSTREAM_STATUS = re.compile(r"\w+ error \((\d{3})\)")
# Failures that are about one query or page, with their kind for a page.
_TARGET_TAGS: dict[str, type[WebError]] = {
    "PROHIBITED_CONTENT": BlockedError,
    "CONTENT_FILTER_ERROR": BlockedError,
    "ROBOTS_FILTER_FAILED": BlockedError,
    "SOURCE_NOT_AVAILABLE": BlockedError,
    "NO_CONTENT_FOUND": UnreadableError,
    "FETCH_DOCUMENT_ERROR": UnreadableError,
    "UNABLE_TO_GENERATE_RESPONSE": UnreadableError,
}
# The MCP server passes on only the status. With no key of ours, a 403 cannot be about one.
_TARGET_STATUSES: dict[int, type[WebError]] = {
    403: BlockedError,
    422: UnreadableError,
    501: UnreadableError,
}
_FETCH_TOOL = "web_fetch_exa"
_FETCHED = re.compile(
    r"# (?P<title>(?s:.*?))\nURL: (?P<url>.+)(?:\nPublished: (?P<publishedDate>.*))?"
    r"(?:\nAuthor: (?P<author>.*(?:\n.+)*))?\n{0,2}(?P<text>(?s:.*))"
)
_LISTED = re.compile(
    r"Title: (?P<title>.*)\nURL: (?P<url>.+)\nPublished: (?P<publishedDate>.*)\nAuthor: .*"
    r"(?:\n(?:Highlights:\n|Text: )(?P<text>(?s:.*)))?"
)


@dataclass(frozen=True, kw_only=True)
class Exa(SearchProvider, FetchProvider):
    """Exa search and fetch. With no key it has a small daily allowance for each address."""

    name = "exa"
    default_url = "https://api.exa.ai"
    key_env = ("EXA_API_KEY",)
    filters = frozenset({"time_range", "region", "safesearch", "news"})
    sends_excerpts = True

    async def search(self, query: Query, http: Http) -> SearchResults:
        fields = {
            "query": query.text,
            "numResults": query.max_results,
            "category": "news" if query.news else None,
            "includeDomains": query.include_domains or None,
            "excludeDomains": query.exclude_domains or None,
            "startPublishedDate": query.since,
            "userLocation": query.region,
            "moderation": query.safesearch and query.safesearch != "off",
        }
        if http.key:
            fields["contents"] = {"highlights": True}
            rows = (await self._api("/search", fields, http))["results"]
        else:
            fields |= {
                "enableHighlights": True,
                "highlightsMaxCharacters": query.max_snippet_chars,
                "textMaxCharacters": query.max_snippet_chars,  # else whole pages come
            }
            rows = _rows(await self._mcp("web_search_advanced_exa", fields, http))
        rows = [
            row | {"snippet": joined(row.get("highlights")) or row.get("text")}
            for row in objects(rows)
        ]
        return SearchResults(read_rows(rows, date="publishedDate"))

    async def fetch(self, request: PageRequest, http: Http) -> Page:
        fields: dict[str, Any] = {"urls": [request.url]}
        if http.key:
            fields |= {"text": True, "maxAgeHours": 0 if request.fresh else None}
            body = await self._api("/contents", fields, http)
            if rows := objects(body["results"]):
                return _page(rows[0], request)
            failure = body["statuses"][0]["error"]
            return _failed_page(request, failure.get("tag"), failure.get("httpStatusCode"))
        text = await self._mcp(_FETCH_TOOL, fields | {"maxCharacters": _WHOLE_PAGE_CHARS}, http)
        if match := _FETCHED.match(text):
            return _page(match.groupdict(), request, cut=len(match["text"]) >= _WHOLE_PAGE_CHARS)
        if text.startswith("Error fetching"):
            return _failed_page(request, text.rpartition(": ")[2].strip())
        if text.startswith("No content found"):
            return _failed_page(request, None)
        raise BadReplyError("The page is not laid out as documented.")

    async def _api(self, path: str, fields: dict[str, Any], http: Http) -> Any:
        reply = await http.post(self.url(path), json=fields, headers={"x-api-key": http.key})
        _check_tag(reply, is_fetch=path == "/contents")
        return reply.json()

    async def _mcp(self, tool: str, arguments: dict[str, Any], http: Http) -> str:
        url = f"{self.base_url or _MCP_URL}/mcp"
        reply = await call_tool(http, url, tool, arguments, tools=tool)
        return _tool_text(reply, is_fetch=tool == _FETCH_TOOL)

    def diagnose(self, reply: Reply) -> WebError | None:
        tag = reply.find("tag")
        if reply.ok or str(tag) in _TARGET_TAGS:  # search and fetch raise those
            return None
        return reply_error(reply, code=tag)

    def pace(self, *, is_last: bool) -> Rate | None:
        if self.rate_limit == "known" and not self.key_source:
            return _KEYLESS_RATE
        return super().pace(is_last=is_last)


def _check_tag(reply: Reply, *, is_fetch: bool) -> None:
    if kind := _TARGET_TAGS.get(tag := str(reply.find("tag"))):
        raise reply_error(reply, kind if is_fetch else InvalidRequestError, code=tag)


def _tool_text(reply: Reply, *, is_fetch: bool) -> str:
    _check_tag(reply, is_fetch=is_fetch)
    result = tool_result(reply)
    text: str = result["content"][0]["text"]
    failed = result.get("isError")
    if dig(result, "_meta", "ai.exa/rateLimited") or (failed and "MCP rate limit" in text):
        raise allowance_spent(reply)
    if failed and not text.startswith("Error fetching"):
        status = int(match[1]) if (match := _UPSTREAM_STATUS.match(text)) else 500
        kind = kind_for_status(status)
        if status in _TARGET_STATUSES:
            kind = _TARGET_STATUSES[status] if is_fetch else InvalidRequestError
        raise reply_error(reply, kind, said=text)
    return text


def _rows(text: str) -> Any:
    if text.startswith("No search results found"):
        return []
    if not text.startswith("Title: "):
        return json.loads(text).get("results", [])
    # The plain tool's layout, from a server that does not honour ?tools=.
    blocks = map(_LISTED.match, re.split(r"\n\n---\n\n(?=Title: .*\nURL: )", text))
    return [{k: v for k, v in block.groupdict().items() if v != "N/A"} for block in blocks if block]


def _page(row: dict[str, Any], request: PageRequest, *, cut: bool = False) -> Page:
    return Page(
        url=row.get("url") or request.url,
        markdown=row.get("text") or "",
        title=None if row.get("title") == "(no title)" else row.get("title"),
        author=row.get("author"),
        published=parse_date(row.get("publishedDate")),
        truncated=cut,
    )


def _failed_page(request: PageRequest, tag: str | None, status: int | None = None) -> Page:
    if tag == "CRAWL_NOT_FOUND":
        return Page(url=request.url, markdown="", status=status or 404)
    raise UnreadableError(
        f"The service could not read the page ({tag or 'no content'}). Use another source.",
        status=status,
        provider_code=tag,
    )
