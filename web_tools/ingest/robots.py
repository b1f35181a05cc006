"""robots.txt, as RFC 9309 has it."""

import asyncio
import re
from functools import partial

from protego import Protego

from web_tools._runtime.loop import compute
from web_tools.errors import RobotsRefusedError, TooManyRedirectsError, WebError
from web_tools.fetch.context import FetchContext
from web_tools.fetch.pipeline import Pipeline
from web_tools.net.download import Download
from web_tools.net.urls import URL, origin_of
from web_tools.routing.retry import LONGEST_WAIT

ROBOT_NAME = "agent-web-tools"
OVERRIDE = "If the site's owner agrees, set robots=False."
_CHARS_READ = 512_000  # what the RFC asks for
_MAX_BYTES = 10_000_000

_COMPATIBLE = re.compile(r"compatible;\s*(?!MSIE)([a-z][\w-]*)", re.IGNORECASE)
_PRODUCT = re.compile(r"\([^()]*\)|([a-z][\w-]*)\S*", re.IGNORECASE)
_BROWSER_PART = re.compile(r"mozilla|applewebkit|gecko|chrome|safari|firefox|edg|version|mobile")
_GROUP_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*[: \t][ \t]*(\*|[\w-]*).*", re.I | re.M)


def product_token(user_agent: str) -> str | None:
    """The name that a User-Agent gives its crawler. None if it only looks like a browser's."""
    names = map(str.lower, _COMPATIBLE.findall(user_agent) + _PRODUCT.findall(user_agent))
    return next((name for name in names if name and not _BROWSER_PART.fullmatch(name)), None)


class Robots:
    """The rules of each origin that a crawl meets, read once, for the crawler called `token`."""

    def __init__(self, pipeline: Pipeline, context: FetchContext, token: str) -> None:
        self._pipeline = pipeline
        self._context = context
        self._token = token
        self._files: dict[str, tuple[Protego, Download | None] | WebError] = {}
        self._reading = asyncio.Lock()

    async def allows(self, url: URL) -> bool:
        """Whether `url` may be fetched; the crawl-delay holds from now on. Raises if unknown."""
        rules, _ = await self.read(url)
        delay = rules.crawl_delay("us") or 0
        if delay > LONGEST_WAIT:
            raise RobotsRefusedError(
                f"robots.txt asks for {delay:g} s between requests, which is too long to wait. "
                + OVERRIDE
            )
        self._context.hosts.get(url).delay = delay
        await asyncio.sleep(0)  # long rules take milliseconds for each of a page's many links
        return rules.can_fetch(str(url), "us")

    async def read(self, url: URL) -> tuple[Protego, Download | None]:
        """The rules for the origin of `url`, and the reply that they came in."""
        origin = origin_of(url)
        async with self._reading:
            if origin not in self._files:
                try:
                    self._files[origin] = await self._download(URL(f"{origin}/robots.txt"))
                except WebError as error:
                    self._files[origin] = error
        if isinstance(file := self._files[origin], WebError):
            raise file.with_traceback(None)
        return file

    async def _download(self, url: URL) -> tuple[Protego, Download | None]:
        try:
            reply = await self._pipeline.download(url, self._context, _MAX_BYTES)
        except TooManyRedirectsError:
            return Protego.parse(""), None
        if reply.status >= 500 or reply.status == 429:
            error = RobotsRefusedError(
                f"robots.txt answered HTTP {reply.status}, which closes the site to crawlers "
                "for now. Try again later.",
                status=reply.status,
            )
            error.transient = True
            raise error
        text = reply.text[:_CHARS_READ] if reply.ok else ""
        return await compute(partial(self._parse, text)), reply

    def _parse(self, text: str) -> Protego:
        # Protego matches any part of a name, where the RFC matches whole product tokens.
        names = {"*": "*", self._token: "us"}
        lines = "\n".join(text.splitlines())
        return Protego.parse(
            _GROUP_LINE.sub(lambda line: f"user-agent: {names.get(line[1].lower(), 'x')}", lines)
        )
