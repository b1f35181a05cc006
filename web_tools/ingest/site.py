"""What a site tells crawlers: its robots.txt and its sitemaps."""

import asyncio
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from html import unescape

from protego import Protego

from web_tools._runtime.loop import compute
from web_tools.errors import (
    DeadlineError,
    NetworkError,
    RobotsRefusedError,
    TooLargeError,
    TooManyRedirectsError,
    WebError,
)
from web_tools.fetch.hosts import BUSY_STATUSES, LONGEST_WAIT, TRIES_WHILE_BUSY, Host
from web_tools.models.page import Page
from web_tools.models.request import Errand
from web_tools.net.body import Inflater
from web_tools.net.connections import Connections
from web_tools.net.reply import Reply
from web_tools.net.urls import URL, origin_of, site_of
from web_tools.net.visit import BROWSER_AGENT
from web_tools.providers import Local

ROBOT_NAME = "agent-web-tools"
_ROBOTS_BYTES = 512_000  # what RFC 9309 asks a crawler to read
_SITEMAP_BYTES = 52_428_800  # the protocol's own limit

# A sitemap is one flat list, often malformed. Scanning it builds no tree and expands no entity.
_ROOT = re.compile(r"<(\w{1,20}:)?(urlset|sitemapindex)[\s>/]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LOCATION = r"<{prefix}loc\s*+>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*+))"
_ROOT_WITHIN = 4096


@dataclass(frozen=True)
class Sitemap:
    """The addresses of pages; or, in an index, of further sitemaps."""

    locations: list[str]
    is_index: bool


class Site:
    """A crawl's dealings with hosts, apart from their pages."""

    def __init__(
        self, local: Local, connections: Connections, *, per_host: int, timeout: float
    ) -> None:
        self._local = local
        self._connections = connections
        self._timeout = timeout
        self._agent = ROBOT_NAME if local.user_agent == BROWSER_AGENT else local.user_agent
        self._hosts: dict[str, Host] = defaultdict(partial(Host, per_host))
        self._robots: dict[str, Protego | WebError] = {}
        self._reading_robots = asyncio.Lock()

    def host(self, url: URL) -> Host:
        return self._hosts[site_of(url)]

    async def allows(self, url: URL) -> bool:
        """Whether robots.txt allows `url`; its crawl-delay holds from now on. Raises if unknown."""
        rules = await self._rules(url)
        if isinstance(rules, WebError):
            raise rules.with_traceback(None)
        delay = rules.crawl_delay(self._agent) or 0
        if delay > LONGEST_WAIT:
            raise RobotsRefusedError(
                f"robots.txt asks for {delay:g} s between requests, which is too long to wait. "
                "With the owner's leave, set robots=False."
            )
        self.host(url).delay = delay
        await asyncio.sleep(0)  # long rules take milliseconds for each of a page's many links
        return rules.can_fetch(str(url), self._agent)

    async def declared_sitemaps(self, url: URL) -> list[str]:
        """The sitemaps that robots.txt names for the site of `url`."""
        rules = await self._rules(url)
        return [] if isinstance(rules, WebError) else list(rules.sitemaps)

    async def sitemap(self, url: URL) -> Sitemap | None:
        """The sitemap at `url`; None if something else is there."""
        reply = await self._download(url, self.host(url))
        if not reply.ok:
            Page(url=str(url), markdown="", status=reply.status).require_content()
        return await compute(partial(read_sitemap, reply.body))

    async def _rules(self, url: URL) -> Protego | WebError:
        origin = origin_of(url)
        async with self._reading_robots:
            if origin not in self._robots:
                try:
                    self._robots[origin] = await self._read_robots(URL(f"{origin}/robots.txt"))
                except WebError as error:
                    self._robots[origin] = error
        return self._robots[origin]

    async def _read_robots(self, url: URL) -> Protego:
        try:
            # A pace of its own: a redirect may need these rules while it holds the host's place.
            reply = await self._download(url, Host(1))
        except TooManyRedirectsError:
            return Protego.parse("")
        if reply.status >= 500 or reply.status == 429:
            error = RobotsRefusedError(
                f"robots.txt answered HTTP {reply.status}, which closes the site to crawlers "
                "for now. Try again later.",
                status=reply.status,
            )
            error.transient = True
            raise error
        return await compute(partial(Protego.parse, reply.text[:_ROBOTS_BYTES] if reply.ok else ""))

    async def _download(self, url: URL, host: Host) -> Reply:
        for tries in range(1, TRIES_WHILE_BUSY + 1):
            async with host.place():
                host.require_open()
                try:
                    reply = await self._get(url)
                except NetworkError:  # servers close kept-alive connections without notice
                    reply = await self._get(url)
            if reply.status not in BUSY_STATUSES:
                break
            host.refused(reply.retry_after, tries)
        return reply

    async def _get(self, url: URL) -> Reply:
        visit = self._local.visit(str(url), self._connections, Errand())
        visit.limit_for = lambda _head: _SITEMAP_BYTES
        try:
            async with asyncio.timeout(self._timeout):
                return await visit.get()
        except TimeoutError:
            raise DeadlineError(
                f"{url.path} did not come within {self._timeout:g} s. Try again."
            ) from None


def read_sitemap(body: bytes) -> Sitemap | None:
    """A sitemap in XML or as a list of URLs, gzipped or not; None for anything else."""
    if body.startswith(b"\x1f\x8b"):
        body = _inflate(body)
    text = _COMMENT.sub("", body.decode("utf-8-sig", errors="replace"))
    if root := _ROOT.search(text, 0, _ROOT_WITHIN):
        # Only with the root's own prefix: an image:loc is not a page.
        found = re.findall(_LOCATION.format(prefix=root[1] or ""), text)
        locations = [(raw or _unescape(escaped)).strip() for raw, escaped in found]
        return Sitemap(locations, is_index=root[2] == "sitemapindex")
    if text.lstrip().startswith(("http://", "https://")):
        return Sitemap(list(filter(None, map(str.strip, text.splitlines()))), is_index=False)
    return None


def _unescape(text: str) -> str:
    # Whole references only: HTML's rules would read the bare "&copy=1" of a query as "©=1".
    return re.sub(r"&#?\w{1,8};", lambda match: unescape(match[0]), text)


def _inflate(body: bytes) -> bytes:
    inflater, inflated = Inflater(), bytearray()
    for piece in inflater.feed(body):
        inflated += piece
        if len(inflated) > _SITEMAP_BYTES:
            raise TooLargeError(f"The sitemap is over the limit of {_SITEMAP_BYTES:,} bytes.")
    if not inflater.finished:
        raise NetworkError("The compressed sitemap was cut short. Try again.")
    return bytes(inflated)
