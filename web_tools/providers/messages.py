"""MiniMax, DeepSeek and Anthropic: one wire format, a Messages turn with the web_search tool."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from web_tools._common.checks import Count, Seconds
from web_tools.errors import (
    AuthError,
    BadReplyError,
    InvalidRequestError,
    QuotaError,
    RateLimitError,
    ServerError,
    WebError,
)
from web_tools.models.request import Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http, present
from web_tools.net.reply import Reply
from web_tools.providers.base import SearchProvider
from web_tools.providers.wire import objects, read_rows, reply_error

_TOOL_ERRORS: dict[str, type[WebError]] = {
    "too_many_requests": RateLimitError,
    "unavailable": ServerError,
}
_ANTHROPIC_QUOTA = re.compile(r"credit balance|reached your .*usage limits", re.IGNORECASE)
_MINIMAX_CHINA_URL = "https://api.minimaxi.com/anthropic/v1"
_MINIMAX_CODES: dict[int, type[WebError]] = {
    **dict.fromkeys((1004, 2049), AuthError),
    **dict.fromkeys((1008, 2056), QuotaError),
    **dict.fromkeys((1002, 1039, 1041, 2045), RateLimitError),
    **dict.fromkeys((1026, 1027, 2013), InvalidRequestError),
    **dict.fromkeys((1000, 1001, 1013, 1024, 1033), ServerError),
}


@dataclass(frozen=True, kw_only=True)
class MessagesSearch(SearchProvider):
    """Each search is a paid model turn. Results come from its result blocks, never from prose.

    Attributes:
        max_uses: The most searches that the model may run in the turn.
        thinking: Sent as it is, such as `{"type": "adaptive"}`; left out where None.
    """

    needs_key = True

    model: str
    api_version: str = "2023-06-01"
    max_tokens: Count = 4096
    max_uses: Count = 5
    thinking: Mapping[str, Any] | None = None
    timeout: Seconds = 45

    @property
    def hedge_after(self) -> None:
        return None

    async def search(self, query: Query, http: Http) -> SearchResults:
        tool = {"type": "web_search_20250305", "name": "web_search", "max_uses": self.max_uses}
        prompt = f"Search the web for this query, then answer in two sentences: {self._ask(query)}"
        reply = await http.post(
            self.url("/messages"),
            headers={"x-api-key": http.key, "anthropic-version": self.api_version},
            json={
                "model": self.model,
                "max_tokens": self.max_tokens,
                "messages": [{"role": "user", "content": prompt}],
                "tools": [tool | self._tool_filters(query)],
                "thinking": self.thinking,
            },
        )
        # A paused turn is not resumed: that would send every result back as paid input.
        return _read_turn(reply)

    def retry_wait(self, error: WebError, tries: int, *, is_last: bool) -> float | None:
        # A turn that ended in a tool error was billed, and the next would be too.
        return None if error.status == 200 else super().retry_wait(error, tries, is_last=is_last)

    def _ask(self, query: Query) -> str:
        return query.with_site_operators()

    def _tool_filters(self, query: Query) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, kw_only=True)
class MiniMax(MessagesSearch):
    """Search by a MiniMax model. A key from a variable with `_CN` in its name picks China's URL."""

    name = "minimax"
    default_url = "https://api.minimax.io/anthropic/v1"
    key_env = ("MINIMAX_API_KEY", "MINIMAX_CN_API_KEY")

    model: str = "MiniMax-M3"

    def url(self, path: str) -> str:
        # A key works only in its own region.
        in_china = "CN" in re.split("[$_]", self.key_source or "")
        return _MINIMAX_CHINA_URL + path if in_china and not self.base_url else super().url(path)

    def diagnose(self, reply: Reply) -> WebError | None:
        # The code is surer than the status: an empty balance has come as 500, and as 402.
        bracketed = re.search(r"\((\d{4})\)\s*$", str(reply.find("error", "message")))
        code = reply.find("base_resp", "status_code") or (bracketed and int(bracketed[1]))
        if not code:
            return super().diagnose(reply)
        said = reply.find("base_resp", "status_msg") or None
        if code == 2049:
            said = "the key is wrong, or belongs to the other region's base URL"
        return reply_error(reply, _MINIMAX_CODES.get(code), said=said, code=code)


@dataclass(frozen=True, kw_only=True)
class DeepSeek(MessagesSearch):
    """Search by a DeepSeek model."""

    name = "deepseek"
    default_url = "https://api.deepseek.com/anthropic/v1"
    key_env = ("DEEPSEEK_API_KEY",)

    model: str = "deepseek-flash"


@dataclass(frozen=True, kw_only=True)
class Anthropic(MessagesSearch):
    """Search by a Claude model. Only the results that it cites have a snippet."""

    name = "anthropic"
    default_url = "https://api.anthropic.com/v1"
    key_env = ("ANTHROPIC_API_KEY",)
    filters = frozenset({"region"})

    model: str = "claude-sonnet-5-6"

    def diagnose(self, reply: Reply) -> WebError | None:
        if _ANTHROPIC_QUOTA.search(str(reply.find("error", "message"))):  # comes as a 400
            return reply_error(reply, QuotaError)
        return super().diagnose(reply)

    def _ask(self, query: Query) -> str:
        return query.text

    def _tool_filters(self, query: Query) -> dict[str, Any]:
        filters = {
            "allowed_domains": query.include_domains or None,
            "blocked_domains": None if query.include_domains else query.exclude_domains or None,
            "user_location": query.region and {"type": "approximate", "country": query.region},
        }
        return present(filters)


def _read_turn(reply: Reply) -> SearchResults:
    entries: list[dict[str, Any]] = []
    cited: dict[str, Any] = {}
    answer: list[str] | None = None
    for block in objects(reply.json()["content"]):
        if block.get("type") == "web_search_tool_result":
            entries += _one_or_many(block.get("content"))
            answer = []  # text before the last results is narration
        elif block.get("type") == "text" and answer is not None:
            answer.append(str(block.get("text") or ""))
            for citation in _one_or_many(block.get("citations")):
                cited.setdefault(str(citation.get("url")), citation.get("cited_text"))
    if answer is None:
        raise BadReplyError("The model answered without searching. Try again, or another model.")
    rows = [
        entry | {"snippet": entry.get("content") or cited.get(str(entry["url"]))}
        for entry in entries
        if "url" in entry
    ]
    codes = [str(entry["error_code"]) for entry in entries if "error_code" in entry]
    if codes and not rows:
        raise reply_error(reply, _TOOL_ERRORS.get(codes[0], InvalidRequestError), code=codes[0])
    # In a turn that paused or ran out of tokens, the last text is narration or half a sentence.
    finished = reply.find("stop_reason") not in ("pause_turn", "max_tokens")
    text = "".join(answer) if finished and rows else None
    return SearchResults(read_rows(rows, date="page_age"), answer=text)


def _one_or_many(value: Any) -> list[dict[str, Any]]:
    return objects(value if isinstance(value, list) else [value])
