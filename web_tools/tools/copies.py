"""The pages that a model is reading, kept so that its offsets stay true."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from cachetools import LRUCache

from web_tools.client import WebClient
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor
from web_tools.routing.cache import Cache, Kept, TenantCache, page_size
from web_tools.routing.keys import recording_keys

_SECONDS = 300
_CAPACITY_CHARS = 40_000_000
_FINGERPRINTS = 4096


@dataclass
class Copy:
    """One download: its main content, and the other `views` that have been made of it."""

    page: Page
    views: dict[str, Page] = field(default_factory=dict)


class Copies:
    """Used only on the loop thread. A pickle or a deep copy of it starts empty.

    A copy is given only to a client with the keys, cookies and domain lists that fetched it.
    """

    def __init__(self) -> None:
        # Doubled, for the views that may be added.
        self._copies: Cache[Kept[Copy]] = Cache(
            _CAPACITY_CHARS, _SECONDS, getsizeof=lambda kept: 2 * page_size(kept.answer.page)
        )
        # These outlive the pages, to tell whether one has changed when it is fetched again.
        self._fingerprints: LRUCache[Hashable, int] = LRUCache(_FINGERPRINTS)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Copies, ()

    async def get(self, client: WebClient, url: str) -> Copy | None:
        return await self._of(client).get(without_anchor(url))

    async def download(self, client: WebClient, url: str, *, fresh: bool) -> tuple[Copy, bool]:
        """A new copy, kept under `url` and its final URL; and whether it differs from the last."""
        with recording_keys() as keys:
            page = await client.afetch(url, fresh=fresh, html=True)
        copy, cache, fingerprint = Copy(page), self._of(client), hash(page.markdown)
        last = self._fingerprints.get((cache.scope, without_anchor(url)), fingerprint)
        for key in {without_anchor(url), without_anchor(page.url)}:
            cache.put(key, copy if page.ok else None, keys)  # an error may be gone in a moment
            if page.ok:
                self._fingerprints[cache.scope, key] = fingerprint
        return copy, page.ok and last != fingerprint

    def _of(self, client: WebClient) -> TenantCache[Copy]:
        return TenantCache(self._copies, client.settings.cache_scope, client.settings.fetchers)
