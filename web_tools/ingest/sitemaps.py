"""Finds a site's sitemaps and follows them. One that cannot be read whole may hide pages."""

import asyncio
import io
import re
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable
from contextlib import AsyncExitStack, aclosing, suppress
from functools import partial
from typing import Any

from web_tools._runtime.loop import compute
from web_tools.errors import UnreadableError, WebError
from web_tools.fetch.context import FetchContext
from web_tools.ingest.batch import cancel_all
from web_tools.ingest.pages import Pages
from web_tools.ingest.robots import Robots
from web_tools.ingest.sitemap_file import (
    MAX_BYTES,
    Sitemap,
    is_llms_txt,
    pages_in_part,
    read_llms_txt,
    read_sitemap,
)
from web_tools.models.outcome import Outcome, failure
from web_tools.models.page import GONE_STATUSES, Page
from web_tools.net.download import Download
from web_tools.net.links import LinkResolver
from web_tools.net.urls import URL, origin_of, parse_url

# A large site has thousands of sitemaps, mostly about other parts of it.
_MOST_DISCOVERED = 50
_MOST_GIVEN = 5000
_MAY_BE_SITEMAP = re.compile(r"sitemap[^/]*\Z|\.xml(\.gz)?\Z", re.IGNORECASE)
_SURELY_A_SITEMAP = re.compile(r"sitemap[^/]*\.(xml|gz|txt)\Z", re.IGNORECASE)
_NOT_A_SITEMAP = "Something else came in place of the sitemap. Try again."
# A long file gives its pages in parts. Their sizes are fixed, so that the crawl's order is too.
_PART_BYTES = (1 << 14, 1 << 17, 1 << 19, 1 << 21, 1 << 23)

Listed = list[str] | Outcome
"""Pages of one sitemap, or the failure of one that is not whole."""


class _File:
    """A sitemap on its way."""

    def __init__(self, download: Callable[..., Coroutine[Any, Any, Download]]) -> None:
        self._body = io.BytesIO()
        self._has_news = asyncio.Event()
        self.reply = asyncio.create_task(download(watch=self._watch))
        self.reply.add_done_callback(lambda _: self._has_news.set())

    def _watch(self, body: io.BytesIO) -> None:
        self._body = body
        self._has_news.set()

    async def pages_within(self, size: int) -> list[str]:
        """Those in its first `size` bytes, once they have come. Empty if that is all of it."""
        while self._body.tell() <= size:
            if self.reply.done():
                return []
            self._has_news.clear()
            await self._has_news.wait()
        return await compute(partial(pages_in_part, self._body.getvalue()[:size]))


class Listing:
    """Some sitemaps in turn. The next is read while the crawl works through the one before."""

    def __init__(self, sitemaps: AsyncGenerator[Listed]) -> None:
        self._sitemaps = sitemaps
        self._next = asyncio.ensure_future(anext(sitemaps, None))

    async def peek(self) -> list[str]:
        """The pages that `take` will give."""
        return listed if isinstance(listed := await self._next, list) else []

    async def take(self) -> Listed | None:
        """None at the end."""
        if (listed := await self._next) is not None:
            self._next = asyncio.ensure_future(anext(self._sitemaps, None))
        return listed

    async def aclose(self) -> None:
        await cancel_all(self._next)
        await self._sitemaps.aclose()


class Sitemaps:
    """The sitemaps of one crawl, each read once. An `llms.txt` is one too.

    Attributes:
        has_start: Whether the crawl starts from one.
    """

    def __init__(self, pages: Pages, context: FetchContext, robots: Robots) -> None:
        self.has_start = False
        self._download = partial(pages.pipeline.download, context=context, max_bytes=MAX_BYTES)
        self._pages = pages
        self._summary = pages.summary
        self._robots = robots
        self._waiting: deque[tuple[str, URL]] = deque()
        self._files: dict[URL, _File] = {}
        self._guesses: set[str] = set()
        self._seen: set[str] = set()
        self._listings = AsyncExitStack()

    async def starting_at(self, url: URL) -> Listing | None:
        """What the sitemap at `url` lists; None if something else is there."""
        if not (_MAY_BE_SITEMAP.search(url.path) or is_llms_txt(url)):
            return None
        file = self._file_at(url)
        if is_llms_txt(url) or not await file.pages_within(_PART_BYTES[0]):
            sitemap = await self._read(url, await file.reply)
            if not sitemap and (_SURELY_A_SITEMAP.search(url.path) or is_llms_txt(url)):
                raise UnreadableError(_NOT_A_SITEMAP)
            # A feed has text of its own, and is a page unless it is named as a sitemap.
            if not sitemap or (sitemap.kind == "feed" and "sitemap" not in url.path.lower()):
                return None
        self._enqueue([str(url)], url)
        self.has_start = True
        return self._begin(self._list(_MOST_GIVEN))

    def discover(self, page: URL, folders: set[str], *, in_parts: bool) -> Listing:
        """What is listed by those that robots.txt names, or by those in the usual places."""
        return self._begin(self._discover(URL(origin_of(page)), folders, in_parts))

    def linked(self, url: URL) -> Listing:
        """What is listed by one that a page links to. The link may be dead."""
        self._guesses.add(str(url))
        self._enqueue([str(url)], url)
        return self._begin(self._list(1))

    async def aclose(self) -> None:
        await self._listings.aclose()
        await cancel_all(*(file.reply for file in self._files.values()))

    def _file_at(self, url: URL) -> _File:
        if url not in self._files:
            self._files[url] = _File(partial(self._download, url))
        return self._files[url]

    def _begin(self, sitemaps: AsyncGenerator[Listed]) -> Listing:
        self._listings.push_async_callback((listing := Listing(sitemaps)).aclose)
        return listing

    async def _discover(
        self, origin: URL, folders: set[str], in_parts: bool
    ) -> AsyncGenerator[Listed]:
        declared = await self._declared(origin)
        folders = folders - {"/"} if declared else folders | {"/"}
        guesses = [str(origin.copy_with(path=f"{each}sitemap.xml")) for each in sorted(folders)]
        self._guesses = set(guesses).difference(declared)
        self._enqueue([*guesses, *declared], origin)
        async with aclosing(self._list(_MOST_DISCOVERED, in_parts)) as sitemaps:
            async for listed in sitemaps:
                yield listed

    async def _declared(self, origin: URL) -> list[str]:
        address, rules, reply = origin.join("/robots.txt"), None, None
        with suppress(WebError):
            rules, reply = await self._robots.read(origin)
        is_text = reply and reply.ok and not reply.body.lstrip().startswith(b"<")
        if not (is_text or (reply and await self._is_absent(address, reply))):
            self._summary.doubts[str(address)] = (
                "It could not be read, and may name sitemaps. To do without, set sitemaps=False."
            )
        return list(rules.sitemaps) if rules else []

    def _enqueue(self, locations: Iterable[str], base: URL) -> None:
        for location in locations:
            if location not in self._seen and len(self._seen) <= _MOST_GIVEN:
                self._seen.add(location)
                self._waiting.append((location, base))

    async def _list(self, most: int, in_parts: bool = True) -> AsyncGenerator[Listed]:
        for _ in range(most):
            if not self._waiting:
                return
            location, base = self._waiting.popleft()
            try:
                url = parse_url(location, base=base)
                file, given = self._file_at(url), list[str]()
                for size in _PART_BYTES if in_parts and not is_llms_txt(url) else ():
                    if not (pages := await file.pages_within(size)):
                        break
                    yield _absolute(_after(given, pages), url)
                    given = pages
                reply = await self._files.pop(url).reply
                sitemap = await self._require(url, reply, location in self._guesses and not given)
                if sitemap and sitemap.kind == "index":
                    self._enqueue(sitemap.locations, url)
                elif sitemap:
                    yield _absolute(_after(given, sitemap.locations), url)
                if sitemap and not (sitemap.locations and sitemap.is_whole):
                    fault = "is cut short" if sitemap.locations else "lists nothing"
                    raise UnreadableError(f"The sitemap {fault}, so pages may be missing.")
            except WebError as error:
                failed = failure(location, error)
                self._summary.doubts[failed.url] = str(error)  # even a 404 proves no page gone
                yield failed
        if self._waiting:
            self._summary.limit = "sitemaps"
            self._waiting.clear()

    async def _require(self, url: URL, reply: Download, is_guess: bool) -> Sitemap | None:
        """The sitemap at `url`. Only where its address was a guess may there be none."""
        sitemap = await self._read(url, reply) if reply.ok or not is_guess else None
        if sitemap or (is_guess and await self._is_absent(url, reply)):
            return sitemap
        _require_ok(reply)
        raise UnreadableError(f"{_NOT_A_SITEMAP} To do without, set sitemaps=False.")

    async def _read(self, url: URL, reply: Download) -> Sitemap | None:
        _require_ok(reply)
        if is_llms_txt(url):
            return await compute(partial(read_llms_txt, reply.text, reply.url))
        return await compute(partial(read_sitemap, reply.body))

    async def _is_absent(self, url: URL, reply: Download) -> bool:
        """Whether `reply` is how this site says "no such file"."""
        if reply.ok:
            return bool(reply.body) and await self._pages.is_missing(url, reply)
        # A storage bucket that may not be listed says 403 for what it does not have.
        from_bucket = reply.status == 403 and b"<Code>AccessDenied</Code>" in reply.body
        return from_bucket or reply.status in GONE_STATUSES


def _absolute(locations: list[str], sitemap: URL) -> list[str]:
    resolve = LinkResolver(str(sitemap)).resolve
    return [resolve(each) or each if each[:1] == "/" else each for each in locations]


def _after(given: list[str], locations: list[str]) -> list[str]:
    """A second try at a download may bring another file."""
    return locations[len(given) :] if locations[: len(given)] == given else locations


def _require_ok(reply: Download) -> None:
    if not reply.ok:
        Page(url=reply.url, markdown="", status=reply.status).require_content()
