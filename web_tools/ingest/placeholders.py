"""Tells a page from what a site serves in its place with a 200, which must not be indexed.

The signs are a notice's words, many URLs with one text, and a made-up URL that gets that text too.
"""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from posixpath import commonpath

from cachetools import LRUCache

from web_tools.errors import NeedsJavaScriptError, PlaceholderError, WebError
from web_tools.ingest.notices import LONGEST_NOTICE, NOT_FOUND, SHORT_CHARS, Notice, notice_in
from web_tools.models.page import Page
from web_tools.net.urls import URL, as_url, page_key, site_of

_MANY_URLS = 3
# With this many URLs of a site to fetch, one more request is a small price.
_WORTH_A_PROBE = 5
_SECONDS_FOR_ANOTHER_PAGE = 2
_SITES_REMEMBERED = 5000
_TEXTS_REMEMBERED = 3000  # copies of a notice come close together
# Relative links resolve differently at each address of one text.
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
# What changes with each copy of a notice: a request's id, or the time.
_STAMP = re.compile(r"\b(?=[a-f-]{0,20}\d)[\da-f-]{8,}+(?:\.\d+)?|\d\d:\d\d:\d\d[\d.]*+", re.I)

Answer = Page | WebError


@dataclass
class _Site:
    """What a run has seen of one site.

    Attributes:
        folder: The deepest one that holds all its URLs in this run.
        made_up: Its answer to a made-up URL in that folder.
        ignores_folders: Whether it serves a page under any folder.
    """

    folder: str
    urls: int = 0
    latest_text: int | None = None
    has_other_texts: bool = False
    second_page: asyncio.Event = field(default_factory=asyncio.Event)
    made_up: tuple[URL, Answer] | None = None
    ignores_folders: bool | None = None
    probing: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(slots=True)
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
    """A page that has come, and is yet to be compared with the site's other answers.

    Attributes:
        url: The address that the page stands for: its own, unless a temporary redirect led to it.
        is_suspect: Whether it is short, reads like a notice, or came by such a redirect.
    """

    page: Page
    url: URL
    path: str
    notice: Notice | None
    is_suspect: bool
    fingerprint: int
    site: _Site
    text: _Text
    names: set[str]

    @property
    def is_copy(self) -> bool:
        """Whether another URL's page, confirmed earlier, has the same text."""
        return self.text.original not in (None, self.path)


class Placeholders:
    """One run's evidence.

    Args:
        probe: Gets the site's own answer to a URL.
        always_probe: Whether a site is probed even if none of its pages is suspect.
    """

    def __init__(self, probe: Callable[[URL], Awaitable[Answer]], always_probe: bool) -> None:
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
        """Take note of a page as soon as it comes."""
        moved = moved_temporarily(asked, page)
        url, words = asked if moved else as_url(page.url), words_of(page)
        notice = notice_in(page, words, asked)
        is_suspect = moved or bool(notice) or len(words) <= SHORT_CHARS
        site, fingerprint, path = self._site(url), fingerprint_of(url, page, words), _path(url)
        text = self._texts.setdefault(fingerprint, _Text())
        if site.latest_text is not None:
            site.second_page.set()
            site.has_other_texts |= fingerprint != site.latest_text
        # A long page may have aliases. Only an outage gives it for one URL after another.
        if not is_suspect and fingerprint != site.latest_text:
            text.names = {}
        site.latest_text = fingerprint
        links = hash(tuple(link.partition("?")[0] for link in page.outlinks))
        names = text.names.setdefault(links, set())
        if len(names) < _MANY_URLS:
            names.add(path.rpartition("/")[2])
        return Sighting(page, url, path, notice, is_suspect, fingerprint, site, text, names)

    async def confirm(self, seen: Sighting, *, is_start: bool = False) -> None:
        """Raise unless the page is the site's own answer for its URL."""
        seen.text.original = seen.text.original or seen.path
        if reason := await self._why_not_the_page(seen, is_start):
            error = PlaceholderError(
                f"{reason} Check the URL and any sign-in, or try again later.",
                status=seen.page.status,
            )
            error.page = seen.page
            raise error

    async def is_catch_all(self, seen: Sighting) -> bool:
        """Whether the site answers a made-up URL with the text of this page."""
        url, answer = await self._made_up(seen.site, seen.url)
        if isinstance(answer, WebError):
            return False
        # A site may send unknown URLs on to a real page.
        is_its_own = answer.url == seen.page.url and page_key(as_url(answer.url)) == page_key(
            seen.url
        )
        return not is_its_own and fingerprint_of(url, answer) == seen.fingerprint

    async def is_missing(self, url: URL, answer: Answer) -> bool:
        """Whether `answer`, to `url`, is the page that its site shows for any unknown URL."""
        other_url, other = await self._made_up(_Site(_path(url)), url)
        if isinstance(answer, WebError) or isinstance(other, WebError):
            return all(isinstance(each, NeedsJavaScriptError) for each in (answer, other))
        notice = notice_in(answer, words_of(answer), url)
        is_outage = notice is not None and notice.kind != NOT_FOUND
        return not is_outage and fingerprint_of(url, answer) == fingerprint_of(other_url, other)

    async def _why_not_the_page(self, seen: Sighting, is_start: bool) -> str | None:
        site, notice = seen.site, seen.notice
        if notice and (notice.is_certain or len(seen.names) > 1):
            return f"A {notice.kind} page came in place of this one."
        is_worth_a_probe = site.urls >= (2 if seen.is_suspect else _WORTH_A_PROBE)
        may_probe = self._always_probe or is_worth_a_probe or seen.is_copy
        is_catch_all = may_probe and await self.is_catch_all(seen)
        # Many sites answer any unknown URL with their home page, which is still a page.
        if (is_start or seen.path == site.folder) and not notice:
            if is_catch_all and site.urls > 1:
                with suppress(TimeoutError):
                    await asyncio.wait_for(site.second_page.wait(), _SECONDS_FOR_ANOTHER_PAGE)
            if site.has_other_texts or not (seen.is_suspect or site.second_page.is_set()):
                return None
        if is_catch_all:
            return "The site answers a made-up URL with this same text."
        if len(seen.names) >= _MANY_URLS:
            return "The site answers many URLs with this same text."
        # Relative links on a site that ignores folders, or loops them, lead ever deeper.
        original = seen.text.original or seen.path
        if seen.path.count("/") > original.count("/") and (
            _repeats(seen.path) > _repeats(original) or await self._ignores_folders(seen)
        ):
            return "The site repeats another page at this depth."
        return None

    def _site(self, url: URL) -> _Site:
        name = site_of(url)
        return self._sites.get(name) or self._sites.setdefault(name, _Site(_path(url)))

    async def _made_up(self, site: _Site, beside: URL) -> tuple[URL, Answer]:
        # In the common folder: deeper down, a site may ignore the name after an id.
        async with site.probing:
            if not site.made_up:
                folders = _segments(beside)[:-1][: site.folder.count("/") + 1]
                url = _with_segments(beside, [*folders, _made_up_name()])
                site.made_up = url, await self._probe(url)
        return site.made_up

    async def _ignores_folders(self, seen: Sighting) -> bool:
        async with seen.site.probing:
            if seen.site.ignores_folders is None:
                segments = _segments(seen.url)
                segments.insert(max(len(segments) - 1 - (not segments[-1]), 1), _made_up_name())
                answer = await self._probe(url := _with_segments(seen.url, segments))
                seen.site.ignores_folders = (
                    isinstance(answer, Page) and fingerprint_of(url, answer) == seen.fingerprint
                )
        return seen.site.ignores_folders


def moved_temporarily(asked: URL, page: Page) -> bool:
    """Whether `page` is another page than `asked`, which may well come back."""
    may_pass = page.redirected not in (None, "permanent")
    return may_pass and page_key(as_url(page.url)) != page_key(asked)


def leads_into_folder(asked: URL, page: Page) -> bool:
    """Whether a folder sent us to a full page of its own, as `/docs` does to `/docs/intro`."""
    return (
        _path(as_url(page.url)).startswith(f"{_path(asked)}/") and len(words_of(page)) > SHORT_CHARS
    )


def words_of(page: Page) -> str:
    """The Markdown without its link targets."""
    return _LINK_TARGET.sub("]", page.markdown)


def fingerprint_of(url: URL, page: Page, words: str | None = None) -> int:
    """The same for each copy of a text, though it quote the URL, the time or a request's id."""
    words = words_of(page) if words is None else words
    # Only in what could be a notice: a service that echoes its input gives a new answer each time.
    if len(words) <= LONGEST_NOTICE and page.content_type == "text/html" and page.title:
        if url.path in words:
            words = re.sub(rf"(?<![:/]){re.escape(url.path)}(?!\w)", "/", words)
        words = _STAMP.sub("", words)
    return hash((site_of(url), page.title, words))


def _path(url: URL) -> str:
    """The host and path, in the form that the usual spellings of one page share."""
    return page_key(url).partition("?")[0]


def _repeats(path: str) -> int:
    segments = path.split("/")
    return len(segments) - len(set(segments))


def _made_up_name() -> str:
    return f"no-such-page-{secrets.token_hex(6)}"


def _segments(url: URL) -> list[str]:
    return url.raw_path.decode().partition("?")[0].split("/")


def _with_segments(url: URL, segments: list[str]) -> URL:
    return url.copy_with(raw_path="/".join(segments).encode())
