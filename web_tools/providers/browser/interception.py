"""The rules that need a whole URL. The listener guards addresses, and sees only hosts."""

import asyncio
import re
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from web_tools.errors import RefusedError, RobotsRefusedError, TooLargeError, WebError
from web_tools.extraction.sniff import split_content_type
from web_tools.models.page import redirect_kind
from web_tools.models.request import RenderRequest
from web_tools.net.download import Download
from web_tools.net.guard import Guard
from web_tools.net.links import WEB_SCHEMES
from web_tools.net.urls import URL, as_url, host_of, origin_of, parse_url
from web_tools.providers.browser.relay import Relay
from web_tools.providers.browser.tab import Event, Tab
from web_tools.providers.local import Local

_HAVE_NO_TEXT = ("Image", "Media", "Font", "Ping")
_MAY_ASK_FOR_PASSWORD = ("Document", "XHR", "Fetch")
_PIXEL = Download(
    200,
    {"content-type": "image/gif", "access-control-allow-origin": "*"},
    b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"),
    url="",
)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_REDIRECTS = (301, 302, 303, 307, 308)
_FORBIDDEN = 403
_OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding")
_CLOSED_ROOT = re.compile(rb"""(<template\s[^<>]{0,500}?shadowrootmode=["']?)closed""", re.I)
_SECONDS_TO_BE_SHOWN = 1


class Interception:
    """Decides on each request of a tab.

    Args:
        report: Is told of each part of the page that is refused or too large.

    Attributes:
        reply: The status, headers and URL of the top document that is on show.
        departure: Why the page's last move was stopped: an error, or the URL of a file.
    """

    def __init__(
        self,
        tab: Tab,
        fetcher: Local,
        request: RenderRequest,
        guard: Guard,
        relay: Relay,
        report: Callable[[WebError], None],
    ) -> None:
        self._tab, self._fetcher, self._request = tab, fetcher, request
        self._guard, self._report = guard, report
        # A page can call its move off after the reply has come, and stay.
        self.reply = self._arrived = request.replies[-1]
        self._shown_url = self.reply.url
        self._is_shown = asyncio.Event()
        self.departure: WebError | str | None = None
        # The browser gets what has been downloaded, redirects too, for their cookies.
        self._downloaded = deque(reply.unmasked or reply for reply in request.replies)
        self._last_status = 0
        self._is_stopped = False
        self._strangers: set[str] = set()  # frames from origins that the user has not listed
        self._relay = relay
        self._deciding: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        self._tab.on("Fetch.requestPaused", self._paused)
        self._tab.on("Fetch.authRequired", self._give_no_password)
        self._tab.on("Page.frameNavigated", self._navigated)
        # Each pause costs time, and for most pages the listener has all the rules there are.
        if self._relay.may_be_needed or self._request.is_closed:
            patterns = [{"urlPattern": "*"}]
        else:
            patterns = [{"resourceType": kind} for kind in (*_MAY_ASK_FOR_PASSWORD, *_HAVE_NO_TEXT)]
        patterns.append({"resourceType": "Document", "requestStage": "Response"})
        await self._tab.send("Fetch.enable", patterns=patterns, handleAuthRequests=True)

    def stop(self) -> None:
        for task in self._deciding:
            task.cancel()
        self._is_stopped = True

    def _navigated(self, event: Event) -> None:
        if "parentId" not in event["frame"]:
            self.reply, self._shown_url = self._arrived, event["frame"]["url"]
            self._is_shown.set()

    async def _give_no_password(self, event: Event) -> None:
        """Else the request would wait for someone to type one."""
        await self._tab.try_send(
            "Fetch.continueWithAuth",
            requestId=event["requestId"],
            authChallengeResponse={"response": "CancelAuth"},
        )

    def _paused(self, event: Event) -> None:
        if not self._is_stopped:
            self._deciding.add(task := asyncio.create_task(self._decide(event)))
            task.add_done_callback(self._deciding.discard)

    async def _decide(self, event: Event) -> None:
        is_document = event["resourceType"] == "Document"
        is_top = is_document and event["frameId"] == self._tab.main_frame
        try:
            if "responseStatusCode" in event or "responseErrorReason" in event:
                await self._replied(event, is_top)
            elif event["resourceType"] == "Image":  # some scripts wait for one
                await self._fulfil(event, _PIXEL)
            elif event["resourceType"] in _HAVE_NO_TEXT:
                await self._abort(event)
            elif is_top:
                await self._navigate(event)
            else:
                url = await self._admit(event["request"]["url"], is_document)
                if is_document and not self._fetcher.signs_in_to(url):
                    self._strangers.add(event["frameId"])
                await self._send(event, url)
        except WebError as error:
            if is_top:
                self.departure = error
            elif isinstance(error, RefusedError | TooLargeError):
                self._report(error)
            await self._abort(event)

    async def _admit(self, text: str, is_frame: bool) -> URL:
        guard, is_closed = self._guard, self._request.is_closed
        # A page needs scripts and data from other domains, but shows no document of theirs.
        url = guard.check(text) if is_frame else parse_url(text)
        guard.domains.check_not_blocked(host_of(url))
        is_own = origin_of(url) in {origin_of(as_url(r.url)) for r in (self.reply, self._arrived)}
        if is_closed and (is_frame or is_own) and await is_closed(url):
            raise RobotsRefusedError(f"The robots.txt of {host_of(url)} closes it to crawlers.")
        return url

    async def _navigate(self, event: Event) -> None:
        request = event["request"]
        if not self._downloaded:
            is_redirect = "redirectedRequestId" in event
            kind = redirect_kind(self._last_status) if is_redirect else "refresh"
            await self._request.follow(request["url"] + request.get("urlFragment", ""), kind)
        # A site may turn a plain client away, and not a browser.
        elif (reply := self._downloaded.popleft()).status != _FORBIDDEN:
            self._arrive(reply)
            await self._fulfil(event, reply, as_page=reply.location is None)
            return
        await self._send(event, parse_url(request["url"]), is_top=True)

    async def _send(self, event: Event, url: URL, *, is_top: bool = False) -> None:
        """The browser sends it, unless it needs what only our own client has."""
        own = self._fetcher.bound_headers(url)
        if own and not await self._acts_for_user(event, is_top):
            own = {}
        if not (own or self._relay.is_needed_for(url)):
            await self._tab.try_send("Fetch.continueRequest", requestId=event["requestId"])
            return
        reply = await self._relay.send(url, event["request"], own)
        if is_top and not self._arrive(reply):
            await self._abort(event)
        else:
            await self._fulfil(event, reply)

    async def _acts_for_user(self, event: Event, is_top: bool) -> bool:
        """A stranger's page or frame may lead to the user's site, but may not act there."""
        request, signs_in_to = event["request"], self._fetcher.signs_in_to
        if is_top and request["method"] == "GET":
            return True
        # A page's first requests can overtake the news that it is on show.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_shown.wait(), _SECONDS_TO_BE_SHOWN)
        # A page that is being left can still send requests.
        pages = (self._shown_url, self._arrived.url)
        senders = (*pages, request["headers"].get("Origin", self._shown_url))
        return self._strangers.isdisjoint(self._tab.ancestry(event["frameId"])) and all(
            url.startswith(WEB_SCHEMES) and signs_in_to(parse_url(url)) for url in senders
        )

    async def _replied(self, event: Event, is_top: bool) -> None:
        if is_top and "responseStatusCode" in event:
            headers = {each["name"].lower(): each["value"] for each in event["responseHeaders"]}
            status = event["responseStatusCode"]
            location = headers.get("location") if status in _REDIRECTS else None
            if not self._arrive(Download(status, headers, b"", event["request"]["url"], location)):
                await self._abort(event)
                return
        await self._tab.try_send("Fetch.continueRequest", requestId=event["requestId"])

    def _arrive(self, reply: Download) -> bool:
        """Whether the tab may show this reply to its own request. Files go the plain way."""
        self._last_status = reply.status
        if reply.location is None:
            media_type, _ = split_content_type(reply.headers.get("content-type"))
            is_saved = reply.headers.get("content-disposition", "").lower().startswith("attachment")
            is_reload = not media_type and reply.url == self.reply.url
            if is_saved or not (media_type in _HTML_TYPES or is_reload):
                self.departure = reply.url
                return False
            self._expect(reply)
        return True

    def _expect(self, reply: Download) -> None:
        self._arrived, self.departure = reply, None
        self._is_shown.clear()

    async def _fulfil(self, event: Event, reply: Download, *, as_page: bool = False) -> None:
        lines = [line for line in reply.header_lines() if line[0] not in _OF_THE_WIRE]
        body = reply.body
        if as_page:  # it is known to be HTML, whatever it is sent as
            self._expect(reply)
            lines = [
                line for line in lines if line[0] not in ("content-type", "content-disposition")
            ]
            lines.append(("content-type", _page_type(reply)))
            body = _CLOSED_ROOT.sub(rb"\1open", body)
        await self._tab.try_send(
            "Fetch.fulfillRequest",
            requestId=event["requestId"],
            responseCode=reply.status,
            responsePhrase="-",
            responseHeaders=[{"name": name, "value": value} for name, value in lines],
            body=b64encode(body).decode(),
        )

    async def _abort(self, event: Event) -> None:
        # For this reason alone, the browser keeps its page and shows no error page.
        await self._tab.try_send(
            "Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted"
        )


def _page_type(reply: Download) -> str:
    media_type, charset = split_content_type(reply.headers.get("content-type"))
    # A browser never guesses UTF-8, as the plain way does.
    if not (charset or reply.body.isascii() or "\ufffd" in reply.text):
        charset = "utf-8"
    media_type = media_type if media_type in _HTML_TYPES else _HTML_TYPES[0]
    return f"{media_type}; charset={charset}" if charset else media_type
