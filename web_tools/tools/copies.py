"""The pages that a model is reading, kept so that its offsets stay true."""

from collections.abc import Hashable
from dataclasses import dataclass

from cachetools import LRUCache

from web_tools.client import WebClient
from web_tools.models.links import Link
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor
from web_tools.routing.cache import Cache, Kept, TenantCache, page_size
from web_tools.routing.keys import recording_keys
from web_tools.tools.dropped import Dropped

_SECONDS = 300
_CAPACITY_CHARS = 40_000_000
_FINGERPRINTS = 16_384


@dataclass
class Copy:
    """One download: its main content, and what has been made of it so far."""

    page: Page
    full: Page | None = None
    dropped: Dropped | None = None
    links: tuple[Link, ...] | None = None


class Copies:
    """Used only on the loop thread. A pickle or a deep copy of it starts empty.

    A copy is given only to a client with the keys, cookies and domain lists that fetched it.
    """

    def __init__(self) -> None:
        # Doubled, for the views that may be added.
        self._copies: Cache[Kept[Copy]] = Cache(
            _CAPACITY_CHARS, _SECONDS, getsizeof=lambda kept: 2 * page_size(kept.answer.page)
        )
        # These outlive the pages, to tell whether one has changed since it was shown.
        self._fingerprints: LRUCache[Hashable, int] = LRUCache(_FINGERPRINTS)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Copies, ()

    async def get(self, client: WebClient, url: str) -> Copy | None:
        return await self._of(client).get(without_anchor(url))

    async def download(self, client: WebClient, url: str, *, fresh: bool) -> Copy:
        """A new copy, kept under `url` and its final URL."""
        with recording_keys() as keys:
            page = await client.afetch(without_anchor(url), fresh=fresh, html=True)
        copy, cache = Copy(page), self._of(client)
        for key in {without_anchor(url), without_anchor(page.url)}:
            cache.put(key, copy if page.ok else None, keys)  # an error may be gone in a moment
        return copy

    def show(
        self, url: str, page: Page, view: Hashable, conversation: Hashable, *, at_offset: bool
    ) -> bool:
        """Note that a conversation is shown `page`. True if it was last shown another text.

        Another conversation may have downloaded the page again since. An offset from one that is
        new here was for the text that anyone was shown last.
        """
        if not page.ok:
            return False
        address, now, seen = without_anchor(url), hash(page.markdown), self._fingerprints
        anyones = seen.get((None, address, view), now) if at_offset else now
        last = seen.get((conversation, address, view), anyones)
        for reader in (None, conversation):
            for each in (address, without_anchor(page.url)):
                seen[reader, each, view] = now
        return last != now

    def _of(self, client: WebClient) -> TenantCache[Copy]:
        return TenantCache(self._copies, client.settings.cache_scope, client.settings.fetchers)
