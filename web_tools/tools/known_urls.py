"""The mode in which a model may fetch only URLs that it was given, and cannot compose its own."""

from collections.abc import Iterable
from contextlib import suppress

from cachetools import LRUCache

from web_tools.errors import ConfigError, InvalidURLError, RefusedError
from web_tools.net.urls import page_key, parse_url

_REMEMBERED = 50_000


class KnownURLs:
    def __init__(self, supplied: Iterable[str]) -> None:
        self._supplied: dict[str, str] = {}  # kept apart, so that no page can crowd these out
        self._seen: LRUCache[str, str] = LRUCache(_REMEMBERED)
        self.supply(supplied)

    def supply(self, urls: Iterable[str]) -> None:
        try:
            self._supplied |= {page_key(parse_url(url)): url for url in urls}
        except InvalidURLError as error:
            raise ConfigError(f"known_urls: {error}") from None

    def remember(self, found: dict[str, str]) -> None:
        """Add what `by_key` made."""
        self._seen.update(found)

    def resolve(self, url: str) -> str:
        """The known URL that `url` stands for.

        That one is fetched, not the model's spelling of it, which could carry data in a fragment
        or a tracking parameter.
        """
        key = page_key(parse_url(url))
        if known := self._supplied.get(key) or self._seen.get(key):
            return known
        raise RefusedError(
            "Only URLs from a search result, a fetched page or the developer can be fetched, "
            "exactly as they were given. Search for the page first."
        )


def by_key(urls: Iterable[str]) -> dict[str, str]:
    found = {}
    for url in urls:
        with suppress(InvalidURLError):
            found[page_key(parse_url(url))] = url
        if len(found) == _REMEMBERED:
            break
    return found
