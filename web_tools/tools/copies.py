"""The pages that a model is reading, kept so that its offsets stay true."""

from dataclasses import dataclass, field

from cachetools import LRUCache

from web_tools.models.page import Page
from web_tools.net.urls import without_anchor
from web_tools.routing.cache import Cache, page_size

_SECONDS = 300
_CAPACITY_CHARS = 40_000_000
_FINGERPRINTS = 4096


@dataclass
class Copy:
    """One download: its main content, and the other `views` that have been made of it."""

    page: Page
    views: dict[str, Page] = field(default_factory=dict)


class Copies:
    """Used only on the loop thread. A pickle or a deep copy of it starts empty."""

    def __init__(self) -> None:
        # Doubled, for the views that may be added.
        self._copies: Cache[Copy] = Cache(
            _CAPACITY_CHARS, _SECONDS, getsizeof=lambda copy: 2 * page_size(copy.page)
        )
        # These outlive the pages, to tell whether one has changed when it is fetched again.
        self._fingerprints: LRUCache[str, int] = LRUCache(_FINGERPRINTS)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Copies, ()

    def get(self, url: str) -> Copy | None:
        return self._copies.get(without_anchor(url))

    def keep(self, url: str, copy: Copy) -> bool:
        """Keep `copy` under `url` and its final URL. Returns whether it differs from the last."""
        page = copy.page
        fingerprint = hash(page.markdown)
        changed = self._fingerprints.get(without_anchor(url), fingerprint) != fingerprint
        for key in {without_anchor(url), without_anchor(page.url)}:
            self._copies.put(key, copy if page.ok else None)  # an error may be gone in a moment
            if page.ok:
                self._fingerprints[key] = fingerprint
        return changed and page.ok
