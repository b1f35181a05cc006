"""The rules that need a whole URL. The listener guards addresses, and sees only hosts."""

from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable

from web_tools.errors import RefusedError, RobotsRefusedError, TooLargeError, WebError
from web_tools.extraction.sniff import split_content_type
from web_tools.models.page import redirect_kind
from web_tools.models.request import RenderRequest
from web_tools.net.body import ACCEPT_ENCODING
from web_tools.net.connections import Connections
from web_tools.net.cookies import CookieJar, merge_cookies
from web_tools.net.download import Download, download
from web_tools.net.urls import URL, as_url, host_of, origin_of, parse_url
from web_tools.providers.browser.tab import Event, Tab
from web_tools.providers.local import Local

_HAVE_NO_TEXT = ("Image", "Media", "Font", "Ping")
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


class Interception:
    """Decides on each request of a tab.

    Args:
        report: Is told of each part of the page that is refused or too large.

    Attributes:
        reply: The status, headers and URL of the top document.
        departure: Why the page's last move was stopped: an error, or the URL of a file.
    """

    def __init__(
        self,
        tab: Tab,
        fetcher: Local,
        request: RenderRequest,
        connections: Connections,
        report: Callable[[WebError], None],
    ) -> None:
        self._tab, self._fetcher, self._request = tab, fetcher, request
        self._connections, self._report = connections, report
        self.reply = request.replies[-1]
        self.departure: WebError | str | None = None
        # The browser gets what has been downloaded, redirects too, for their cookies.
        self._downloaded = deque(reply.unmasked or reply for reply in request.replies)
        self._last_status = 0
        self._bytes_relayed = 0

    async def start(self) -> None:
        self._tab.on("Fetch.requestPaused", self._paused)
        route = self._fetcher.route()
        is_bound = self._fetcher.headers or self._fetcher.cookies
        # Each pause costs time, and for most pages the listener has all the rules there are.
        if is_bound or route.may_use_proxy or route.has_own_roots or self._request.is_closed:
            patterns = [{"urlPattern": "*"}]
        else:
            patterns = [{"resourceType": kind} for kind in ("Document", *_HAVE_NO_TEXT)]
        patterns.append({"resourceType": "Document", "requestStage": "Response"})
        await self._tab.send("Fetch.enable", patterns=patterns)

    async def _paused(self, event: Event) -> None:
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
                await self._send(event, await self._admit(event["request"]["url"], is_document))
        except WebError as error:
            if is_top:
                self.departure = error
            elif isinstance(error, RefusedError | TooLargeError):
                self._report(error)
            await self._abort(event)

    async def _admit(self, text: str, is_frame: bool) -> URL:
        guard, is_closed = self._connections.guard, self._request.is_closed
        # A page needs scripts and data from other domains, but shows no document of theirs.
        url = guard.check(text) if is_frame else parse_url(text)
        guard.domains.check_not_blocked(host_of(url))
        is_own = origin_of(url) == origin_of(as_url(self.reply.url))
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
        fetcher, route, request = self._fetcher, self._fetcher.route(), event["request"]
        # A stranger's page must not act as the user.
        is_users = fetcher.signs_in_to(as_url(self.reply.url)) or (
            is_top and request["method"] == "GET"
        )
        own = fetcher.bound_headers(url) if is_users else {}
        if not (own or route.proxy_for(url) or (url.scheme == "https" and route.has_own_roots)):
            await self._tab.try_send("Fetch.continueRequest", requestId=event["requestId"])
            return
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if "cookie" in own:
            own["cookie"] = merge_cookies(own["cookie"], headers.get("cookie", ""))
        reply = await download(
            url,
            self._connections,
            route,
            headers=headers | own | {"accept-encoding": ACCEPT_ENCODING},
            cookies=CookieJar(),
            method=request["method"],
            content=b"".join(
                b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ())
            ),
            limit_for=lambda _head: fetcher.max_bytes,
        )
        self._bytes_relayed += len(reply.body)
        if self._bytes_relayed > (most := fetcher.max_bytes * 5):
            raise TooLargeError(
                f"The page and its parts are larger than the limit of {most:,} bytes."
            )
        if is_top and not self._arrive(reply):
            await self._abort(event)
        else:
            await self._fulfil(event, reply)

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
            if media_type not in _HTML_TYPES or is_saved:
                self.departure = reply.url
                return False
            self.reply, self.departure = reply, None
        return True

    async def _fulfil(self, event: Event, reply: Download, *, as_page: bool = False) -> None:
        lines = [line for line in reply.header_lines() if line[0] not in _OF_THE_WIRE]
        body = reply.body
        if as_page:  # it is known to be HTML, whatever it is sent as
            self.reply, self.departure = reply, None
            lines = [
                line for line in lines if line[0] not in ("content-type", "content-disposition")
            ]
            lines.append(("content-type", _page_type(reply)))
            body = body.replace(b'shadowrootmode="closed"', b'shadowrootmode="open"')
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
