"""The mode in which a model may fetch only URLs that it was given, and cannot compose its own."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

from cachetools import LRUCache

from web_tools._runtime.loop import compute
from web_tools._runtime.memo import Memo, key_for
from web_tools.errors import ConfigError, InvalidURLError, RefusedError
from web_tools.net.urls import host_of, page_key, parse_url, without_anchor
from web_tools.reading import link_targets
from web_tools.routing.report import log_refusal
from web_tools.tools.result import ToolResult, field_of, tool_results

KNOWN_URLS = "known_urls"
SOLE_CONVERSATION = ""
"""The name of the conversation of calls that belong to no other."""

_URLS_KEPT = 50_000
_CONVERSATIONS_KEPT = 4096


class KnownURLs:
    """The developer's URLs, and those of one conversation.

    Each result's data lists the URLs that it supplied, so a saved conversation brings them back.
    """

    def __init__(self, supplied: Iterable[str]) -> None:
        self._common: dict[str, str] = {}  # kept apart, so that no page can crowd these out
        self._supplied = self._common
        self._seen: LRUCache[str, str] = LRUCache(_URLS_KEPT)
        self._conversations: Memo[LRUCache[str, str]] = Memo(_CONVERSATIONS_KEPT)
        self._history: Sequence[object] = ()
        self.supply(supplied)

    def of(self, conversation: object, history: Iterable[object]) -> Self:
        """For another conversation; a new one, where `conversation` is None."""
        known = copy.copy(self)
        known._supplied, known._history = {}, list(history)
        if conversation != SOLE_CONVERSATION:
            new = known._seen = LRUCache(_URLS_KEPT)
            if conversation is not None:
                known._seen = self._conversations.get_or_make(key_for(conversation), lambda: new)
        return known

    def supply(self, urls: Iterable[str]) -> None:
        self._supplied |= checked_urls(urls)

    async def remember(self, result: ToolResult) -> None:
        """Add the URLs that `result` shows, here and to its data."""
        found = await compute(lambda: by_key(_urls_shown(result.data)))
        self._seen.update(found)
        result.data[KNOWN_URLS] = list(found.values())

    async def resolve(self, url: str) -> str:
        """The known URL that `url` stands for.

        That one is fetched, not the model's spelling of it, which could carry data in a fragment
        or a tracking parameter.
        """
        parsed = parse_url(url)
        key = page_key(parsed)
        known = self._supplied.get(key) or self._common.get(key) or self._seen.get(key)
        if not known and self._history:
            site = host_of(parsed).removeprefix("www.")
            known = await compute(lambda: by_key(self._earlier_urls(site)).get(key))
        if not known:
            error = RefusedError(
                "Only URLs from a search result, a fetched page or the developer can be fetched, "
                "exactly as they were given. Search for the page first."
            )
            log_refusal(parsed, error)
            raise error
        return known

    def _earlier_urls(self, site: str) -> Iterator[str]:
        records: list[object] = [result.data for result in tool_results(self._history)]
        records += self._history  # an artifact by itself
        # A program may put the URLs that its user typed on that user's LangChain message.
        messages = (each for each in self._history if field_of(each, "type") == "human")
        records += [field_of(message, "additional_kwargs") for message in messages]
        for record in records:
            for url in field_of(record, KNOWN_URLS) or ():
                if site in url.lower() or not url.isascii():  # parsing them all would be slow
                    yield url


def _urls_shown(data: dict[str, Any]) -> Iterator[str]:
    """From the data, not the text: a provider's answer line may repeat the model's own URL."""
    yield from (row["url"] for row in data.get("results", ()))
    yield from filter(None, (data.get("url"), data.get("next_url")))
    texts = [*(passage["text"] for passage in data["passages"]), *data.get("notes", {}).values()]
    for url in link_targets("\n\n".join(texts)):
        yield without_anchor(url) if "#" in url else url


def checked_urls(urls: Iterable[str]) -> dict[str, str]:
    """`by_key`, for a developer's URLs: one that is not valid is an error."""
    try:
        return {page_key(parse_url(url)): url for url in urls}
    except InvalidURLError as error:
        raise ConfigError(f"known_urls: {error}") from None


def by_key(urls: Iterable[str]) -> dict[str, str]:
    found = {}
    for url in urls:
        with suppress(InvalidURLError):
            found[page_key(parse_url(url))] = url
    return found
