"""The pages that a model is reading, kept so that its offsets stay true."""

from cachetools import LRUCache

from web_tools.models.page import Page
from web_tools.net.urls import without_anchor
from web_tools.routing.cache import Cache, page_size

_SECONDS = 300
_CAPACITY_CHARS = 20_000_000
_FINGERPRINTS = 4096


class Copies:
    """Used only on the loop thread. A pickle or a deep copy of it starts empty."""

    def __init__(self) -> None:
        self._pages: Cache[Page] = Cache(_CAPACITY_CHARS, _SECONDS, getsizeof=page_size)
        # These outlive the pages, to tell whether one has changed when it is fetched again.
        self._fingerprints: LRUCache[str, int] = LRUCache(_FINGERPRINTS)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Copies, ()

    def get(self, url: str) -> Page | None:
        return self._pages.get(without_anchor(url))

    def keep(self, url: str, page: Page) -> bool:
        """Keep `page` under `url` and its final URL. Returns whether it differs from the last."""
        fingerprint = hash(page.markdown)
        changed = self._fingerprints.get(without_anchor(url), fingerprint) != fingerprint
        for key in {without_anchor(url), without_anchor(page.url)}:
            self._pages.put(key, page if page.ok else None)  # an error may be gone in a moment
            if page.ok:
                self._fingerprints[key] = fingerprint
        return changed and page.ok
