"""Sends a page's request with our own client: it has the user's credentials, proxy and CAs."""

import asyncio
from base64 import b64decode

from web_tools.net.body import ACCEPT_ENCODING
from web_tools.net.connections import Connections
from web_tools.net.cookies import CookieJar, merge_cookies
from web_tools.net.download import Download, download
from web_tools.net.listener import Allowance
from web_tools.net.urls import URL
from web_tools.providers.browser.tab import Event
from web_tools.providers.local import Local

_MOST_AT_ONCE = 16  # each is held in memory whole


class Relay:
    """The requests of one page. The browser follows their redirects, so each is checked anew."""

    def __init__(self, fetcher: Local, connections: Connections, allowance: Allowance) -> None:
        self._fetcher, self._connections, self._allowance = fetcher, connections, allowance
        self._route = fetcher.route()
        self._slots = asyncio.Semaphore(_MOST_AT_ONCE)

    @property
    def may_be_needed(self) -> bool:
        is_bound = bool(self._fetcher.headers or self._fetcher.cookies)
        return is_bound or self._route.may_use_proxy or self._route.has_own_roots

    def is_needed_for(self, url: URL) -> bool:
        """Whether the browser could not reach `url` as the user has set it up."""
        route = self._route
        return bool(route.proxy_for(url)) or (url.scheme == "https" and route.has_own_roots)

    async def send(self, url: URL, request: Event, own: dict[str, str]) -> Download:
        """The reply to the browser's `request`, sent with the user's `own` headers."""
        asked = {name.lower(): value for name, value in request["headers"].items()}
        headers = asked | own | {"accept-encoding": ACCEPT_ENCODING}
        if "cookie" in own:
            headers["cookie"] = merge_cookies(own["cookie"], asked.get("cookie", ""))
        parts = request.get("postDataEntries", ())
        async with self._slots:
            reply = await download(
                url,
                self._connections,
                self._route,
                headers=headers,
                cookies=CookieJar(),
                limit_for=lambda _head: self._fetcher.max_bytes,
                method=request["method"],
                content=self._allowance.spend(
                    b"".join(b64decode(p.get("bytes", "")) for p in parts)
                ),
            )
        self._allowance.spend(reply.body)
        return reply
