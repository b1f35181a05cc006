"""Tells a page from what a site serves in its place with a 200, which must not be indexed.

The signs are a notice's words, many URLs with one text, and a made-up URL that gets that text too.
"""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from posixpath import commonpath

from cachetools import LRUCache

from web_tools.errors import PlaceholderError
from web_tools.ingest.notices import SHORT_CHARS, notice_in
from web_tools.models.page import Page
from web_tools.net.urls import URL, page_key, site_of

_MANY_URLS = 3
# With this many URLs of a site to fetch, one more request is a small price.
_WORTH_A_PROBE = 10
_SITES_REMEMBERED = 5000
_TEXTS_REMEMBERED = 20_000
# Relative links resolve differently at each address of one text.
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")


@dataclass
class _Site:
    """What a run has seen of one site.

    Attributes:
        folder: The deepest one that holds all its URLs in this run.
        made_up: The fingerprints of its answers to a made-up page, and to a made-up folder.
    """

    folder: str
    urls: int = 0
    first_text: int | None = None
    has_other_texts: bool = False
    made_up: dict[bool, int | None] = field(default_factory=dict)
    probing: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class _Text:
    """Where one text was found.

    Attributes:
        original: The path that was confirmed first.
        names: The last segments of its paths, by the links that went with it. Versions of a manual
            repeat a text under one name or with other links, and a notice does neither.
    """

    original: str | None = None
    names: dict[int, set[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Sighting:
    """A page whose words have passed, and that is yet to be compared with the site's others."""

    page: Page
    url: URL
    path: str
    site: _Site
    fingerprint: int
    text: _Text
    names: set[str]
    is_suspect: bool


class Placeholders:
    """One run's evidence.

    Args:
        probe: Gets the page at a made-up URL, or None.
        always_probe: Whether a site is probed even if none of its pages is suspect.
    """

    def __init__(self, probe: Callable[[URL], Awaitable[Page | None]], always_probe: bool) -> None:
        self._probe = probe
        self._always_probe = always_probe
        self._sites: LRUCache[str, _Site] = LRUCache(_SITES_REMEMBERED)
        self._texts: LRUCache[int, _Text] = LRUCache(_TEXTS_REMEMBERED)

    def expect(self, url: URL) -> None:
        """Count a URL that the run will fetch."""
        site = self._site(url)
        site.urls += 1
        site.folder = commonpath([site.folder, _path(url)])

    def observe(self, asked: URL, page: Page) -> Sighting:
        """Take note of a page as soon as it comes. Raises if its own words give it away."""
        words = _words(page)
        if notice := notice_in(page, words, asked):
            raise _placeholder(page, f"A {notice} page came in place of this one.")
        url = asked if moved_temporarily(asked, page) else URL(page.url)
        site, fingerprint, path = self._site(url), _fingerprint(url, page, words), _path(url)
        site.first_text = site.first_text or fingerprint
        site.has_other_texts |= fingerprint != site.first_text
        text = self._texts.setdefault(fingerprint, _Text())
        is_suspect = len(words) <= SHORT_CHARS or url is asked
        names: set[str] = set()
        if is_suspect:
            links = hash(tuple(link.partition("?")[0] for link in page.outlinks))
            names = text.names.setdefault(links, names)
            if len(names) < _MANY_URLS:
                names.add(path.rpartition("/")[2])
        return Sighting(page, url, path, site, fingerprint, text, names, is_suspect)

    async def confirm(self, seen: Sighting, *, is_start: bool = False) -> None:
        """Raise unless the page is the site's own answer for its URL."""
        site, page = seen.site, seen.page
        original = seen.text.original = seen.text.original or seen.path
        is_copy = original != seen.path
        # Many sites answer any unknown URL with their home page, which is still a page.
        is_home = is_start or seen.path == site.folder
        if is_home and (site.has_other_texts or not (seen.is_suspect or is_copy)):
            return
        is_worth_a_probe = site.urls >= (2 if seen.is_suspect else _WORTH_A_PROBE)
        if (is_copy or is_worth_a_probe or self._always_probe) and (
            await self._made_up(seen, as_folder=False) == seen.fingerprint
        ):
            raise _placeholder(page, "The site answers a made-up URL with this same text.")
        if len(seen.names) >= _MANY_URLS:
            raise _placeholder(page, "The site answers many URLs with this same text.")
        # Relative links on a site that ignores folders, or a loop of them, lead ever deeper.
        if seen.path.count("/") > original.count("/") and (
            _repeats(seen.path) > _repeats(original)
            or await self._made_up(seen, as_folder=True) in self._texts
        ):
            raise _placeholder(page, "The site repeats another page at this made-up depth.")

    def _site(self, url: URL) -> _Site:
        name = site_of(url)
        return self._sites.get(name) or self._sites.setdefault(name, _Site(_path(url)))

    async def _made_up(self, seen: Sighting, *, as_folder: bool) -> int | None:
        """What the site answers beside this page, or for its name in another folder. Asked once."""
        site, url = seen.site, seen.url
        async with site.probing:
            if as_folder not in site.made_up:
                segments = url.raw_path.decode().partition("?")[0].split("/")
                if as_folder:
                    segments.insert(max(len(segments) - 1 - (not segments[-1]), 1), made_up_name())
                else:
                    segments[-1] = made_up_name()
                page = await self._probe(url.copy_with(raw_path="/".join(segments).encode()))
                site.made_up[as_folder] = _fingerprint(url, page, _words(page)) if page else None
        return site.made_up[as_folder]


def moved_temporarily(asked: URL, page: Page) -> bool:
    """Whether `page` is another page than `asked`, which may well come back."""
    return page.redirected == "temporary" and page_key(URL(page.url)) != page_key(asked)


def made_up_name() -> str:
    return f"no-such-page-{secrets.token_hex(6)}"


def _words(page: Page) -> str:
    return _LINK_TARGET.sub("]", page.markdown)


def _fingerprint(url: URL, page: Page, words: str) -> int:
    return hash((site_of(url), page.title, words))


def _path(url: URL) -> str:
    """The host and path, in the form that the usual spellings of one page share."""
    return page_key(url).partition("?")[0]


def _repeats(path: str) -> int:
    segments = path.split("/")
    return len(segments) - len(set(segments))


def _placeholder(page: Page, reason: str) -> PlaceholderError:
    error = PlaceholderError(
        f"{reason} Check the URL and any sign-in, or try again later.", status=page.status
    )
    error.page = page
    return error
