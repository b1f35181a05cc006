"""One trip to a page: every hop checked and counted, with cookies that last only for the trip."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

import httpx

from web_tools.errors import InvalidURLError, TooManyRedirectsError
from web_tools.net.body import Limit, read_capped
from web_tools.net.connections import Connections, Route, build_request
from web_tools.net.cookies import keep_cookies
from web_tools.net.reply import Reply
from web_tools.net.urls import URL

BROWSER_AGENT = (
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
)


@dataclass(kw_only=True, repr=False)
class Visit:
    """Follows redirects itself: httpx would read their bodies and forward secret headers.

    Attributes:
        url: Where the visit stands now.
        headers_for: The headers for one hop. Asked anew each time, so none crosses origins.
        before_hop: Awaited with each URL after the first; it may raise to refuse the hop.
    """

    url: URL
    connections: Connections
    route: Route
    headers_for: Callable[[URL], Mapping[str, str]]
    limit_for: Limit
    max_hops: int
    before_hop: Callable[[URL], Awaitable[None]]
    _hops: int = 0
    _cookies: httpx.Cookies = field(default_factory=httpx.Cookies)

    async def get(self) -> Reply:
        """The reply at the end of the redirects from `url`."""
        while True:
            async with self.connections.send(self._request(), self.route) as response:
                if "set-cookie" in response.headers:
                    keep_cookies(response, self._cookies)
                if not response.has_redirect_location:
                    body = await read_capped(response, self.limit_for)
                    return Reply(response.status_code, response.headers, body)
            await self.hop(response.headers["location"])

    async def hop(self, location: str) -> None:
        """Move to where a redirect or a meta refresh points."""
        self._hops += 1
        if self._hops > self.max_hops:
            raise TooManyRedirectsError(
                f"The page redirected more than {self.max_hops} times. Use another source."
            )
        try:
            self.url = self.connections.guard.check(location, base=self.url)
        except InvalidURLError as error:
            raise InvalidURLError(f"The page redirects to a URL that is refused. {error}") from None
        await self.before_hop(self.url)

    def _request(self) -> httpx.Request:
        request = build_request("GET", self.url, headers=self.headers_for(self.url))
        if self._cookies:
            request.headers.encoding = "utf-8"  # sites do set cookies that are not ASCII
            given = request.headers.pop("cookie", None)
            self._cookies.set_cookie_header(request)
            if both := "; ".join(filter(None, [given, request.headers.get("cookie")])):
                request.headers["cookie"] = both
        return request
