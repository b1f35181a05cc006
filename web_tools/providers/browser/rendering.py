"""One page, from its downloaded HTML to the HTML that its reader would see."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from web_tools.errors import (
    DeadlineError,
    ProviderError,
    TooLargeError,
    UnreadableError,
    WebError,
)
from web_tools.models.request import RenderRequest
from web_tools.net.connections import Connections
from web_tools.net.download import Download
from web_tools.net.links import WEB_SCHEMES
from web_tools.net.listener import Allowance, listen
from web_tools.net.urls import as_url, parse_url, url_key
from web_tools.providers.browser.activity import Activity
from web_tools.providers.browser.interception import Interception
from web_tools.providers.browser.pool import Pool
from web_tools.providers.browser.relay import Relay
from web_tools.providers.browser.tab import Event, Snapshot, Tab
from web_tools.providers.browser.waiting import Waiter
from web_tools.providers.local import Local

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

_LONGEST_WAIT = 20
_SHARE_FOR_WAITING = 0.7  # of the time left. The last snapshot and extraction need the rest
_SECONDS_TO_STOP_SCRIPTS = 0.1
_BODIES_IN_A_PAGE = 5
_VALIDATORS = ("etag", "last-modified")
_SCREEN = {"width": 1280, "height": 1024}


async def render(
    pool: Pool, fetcher: Local, request: RenderRequest, connections: Connections
) -> Download:
    """The rendered page; or a redirect to what the page leads to, if that is no page."""
    rendering = _Rendering(fetcher, request, connections)
    try:
        async with rendering.network as network:
            proxy = await network.enter_async_context(
                listen(connections.guard, fetcher.route(), rendering.allowance, rendering.report)
            )
            async with pool.context(
                rendering.browser_died,
                proxy={"server": proxy, "bypass": "<-loopback>"},
                user_agent=request.headers.get("user-agent", fetcher.user_agent),
                viewport=_SCREEN,
                accept_downloads=False,
                service_workers="block",
            ) as context:
                return await rendering.run(context)
    except Exception as error:
        # Once its driver is gone, Playwright raises a bare `Exception`.
        if type(error) in (Exception, TimeoutError) or "playwright" in type(error).__module__:
            raise _stopped() from error
        raise


def _stopped() -> ProviderError:
    error = ProviderError("The browser stopped while it read the page. Try again.")
    error.transient = True
    return error


class _Rendering:
    def __init__(self, fetcher: Local, request: RenderRequest, connections: Connections) -> None:
        self._fetcher, self._request, self._connections = fetcher, request, connections
        self._deadline = time.monotonic() + request.seconds
        self._stop_at = time.monotonic() + min(_SHARE_FOR_WAITING * request.seconds, _LONGEST_WAIT)
        self._failure: asyncio.Future[WebError] = asyncio.get_running_loop().create_future()
        self.allowance = Allowance(_BODIES_IN_A_PAGE * fetcher.max_bytes, self.report)
        self.network = AsyncExitStack()  # closing it ends the page's connections
        self._refusal: WebError | None = None
        self._unreachable: str | None = None
        self._replies: dict[float, Download] = {}  # by document

    def report(self, error: WebError) -> None:
        if isinstance(error, TooLargeError):
            self._fail(error)
        self._refusal = self._refusal or error

    def browser_died(self) -> None:
        self._fail(_stopped())

    async def run(self, context: "BrowserContext") -> Download:
        context.on("close", lambda _: self.browser_died())
        work = asyncio.create_task(self._read(context))
        try:
            ends: list[asyncio.Future[Any]] = [work, self._failure]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            if self._failure.done():
                raise self._failure.result()
            return work.result()
        finally:
            work.cancel()
            work.add_done_callback(lambda _: work.cancelled() or work.exception())

    def _fail(self, error: WebError) -> None:
        if not self._failure.done():
            self._failure.set_result(error)

    async def _read(self, context: "BrowserContext") -> Download:
        limit = self._fetcher.max_bytes
        too_large = TooLargeError(
            f"A part of the page is larger than the limit of {limit:,} bytes."
        )
        crashed = UnreadableError(
            "The page crashed, or needed too much memory. Use another source."
        )
        page = await context.new_page()
        page.on("crash", lambda _: self._fail(crashed))
        tab = Tab(await context.new_cdp_session(page))
        tab.on("Page.frameNavigated", self._navigated)
        relay = Relay(self._fetcher, self._connections, self.allowance)
        guard = self._connections.guard
        rules = Interception(tab, self._fetcher, self._request, guard, relay, self.report)
        activity = Activity(tab, limit, partial(self._fail, too_large))
        await asyncio.gather(
            tab.prepare(),
            rules.start(),
            tab.watch_workers(activity.received),
            tab.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0),
            tab.send("Network.setBypassServiceWorker", bypass=True),
        )

        async def snapshot() -> Snapshot | None:
            reply = rules.reply
            if found := await tab.snapshot(limit, self._admits):
                self._replies.setdefault(found.document, reply)
            return found

        def departure() -> WebError | str | None:
            return rules.departure or self._unreachable

        waiter = Waiter(tab, activity, snapshot)
        try:
            unfinished = await self._load(tab, waiter, departure)
        finally:
            rules.stop()
        return await self._result(waiter, departure(), unfinished)

    async def _load(self, tab: Tab, waiter: Waiter, departure: Callable[[], object]) -> str | None:
        """Returns what the page was still doing at the end, if anything."""

        async def load() -> str | None:
            if "errorText" in await tab.send("Page.navigate", url=self._request.replies[0].url):
                self._unreachable = self._request.replies[-1].url
                return None
            return await waiter.until_done(departure)

        loading, stuck = asyncio.create_task(load()), asyncio.create_task(tab.until_stuck())
        try:
            await asyncio.wait(
                [loading, stuck],
                timeout=self._stop_at - time.monotonic(),
                return_when=asyncio.FIRST_COMPLETED,
            )
            if loading.done():
                return loading.result()
            unfinished = "running a script" if stuck.done() else "loading"
        finally:
            loading.cancel()
            stuck.cancel()
        with suppress(TimeoutError):  # an earlier snapshot must then do
            async with asyncio.timeout((self._deadline - time.monotonic()) * _SHARE_FOR_WAITING):
                # Hang up as well: a script that waits inside a request hears nothing else.
                await asyncio.gather(tab.stop_scripts(), self._hang_up())
                if not await waiter.look():  # that may be the script that was stopped
                    await waiter.look()
        return unfinished

    async def _hang_up(self) -> None:
        await asyncio.sleep(_SECONDS_TO_STOP_SCRIPTS)  # first, or they would show the failure
        await self.network.aclose()

    def _navigated(self, event: Event) -> None:
        if "parentId" not in event["frame"]:
            self._unreachable = event["frame"].get("unreachableUrl")

    def _admits(self, url: str) -> bool:
        """Whether a frame shows a document that may be read, and not the browser's error page."""
        if not url.startswith(WEB_SCHEMES):
            return url.startswith(("about:", "blob:", "data:"))
        with suppress(WebError):
            return bool(self._connections.guard.check(url))
        return False

    async def _result(
        self, waiter: Waiter, departure: WebError | str | None, unfinished: str | None
    ) -> Download:
        downloaded = self._request.replies[-1]
        page, notes = waiter.taken_away or waiter.latest, {}
        if waiter.taken_away:
            notes["replaced"] = "The page later took this text away. This is what it showed before."
        if page and not page.url.startswith(WEB_SCHEMES):  # such as the browser's error page
            page = None
        if departure and (not page or page.is_stub):
            if isinstance(departure, WebError):
                raise departure
            if url_key(parse_url(departure)) == url_key(as_url(downloaded.url)):
                return downloaded
            # The plain way reads files, and names the cause of a failure.
            return replace(downloaded, location=departure)
        if not page:
            if unfinished == "loading":
                raise DeadlineError("The page did not load in time. Try again, or allow more time.")
            raise UnreadableError("The page's scripts left it for no web page. Use another source.")
        if unfinished:
            notes["unfinished"] = f"The page was still {unfinished} when it was read."
        if refusal := departure if isinstance(departure, WebError) else self._refusal:
            notes["refused"] = f"The page asked for something that was not loaded. {refusal}"
        reply = self._replies[page.document]
        url = parse_url(page.url)
        if url.path != as_url(reply.url).path:  # a script has changed the address
            await self._request.follow(page.url, "refresh")
        # The reply's validators vouch for the shell, not for what scripts put in it.
        headers = {name: value for name, value in reply.headers.items() if name not in _VALIDATORS}
        return Download(
            reply.status,
            headers | {"content-type": "text/html; charset=utf-8"},
            page.html.encode(errors="replace"),
            downloaded.url if url_key(url) == url_key(as_url(downloaded.url)) else str(url),
            refresh=reply.refresh,
            notes=notes,
        )
