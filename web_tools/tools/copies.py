"""The pages that a model is reading, kept so that its offsets stay true."""

from cachetools import LRUCache, TTLCache

from web_tools.engine import page_size
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor

_SECONDS = 300
_CAPACITY_CHARS = 20_000_000
_FINGERPRINTS = 4096


class Copies:
    """Used only on the loop thread. A pickle or a deep copy of it starts empty."""

    def __init__(self) -> None:
        self._pages: TTLCache[str, Page] = TTLCache(_CAPACITY_CHARS, _SECONDS, getsizeof=page_size)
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
            self._pages.pop(key, None)
            if page.ok:  # an error page may be gone in a moment
                self._fingerprints[key] = fingerprint
                if page_size(page) <= _CAPACITY_CHARS:
                    self._pages[key] = page
        return changed and page.ok
