"""Sends one request over kept-alive connections, and translates what goes wrong on the wire.

It uses transports and not an httpx client, which would keep cookies between calls and log each
URL with its secrets.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from web_tools.errors import NetworkError, TLSError
from web_tools.net.guard import Guard, look_up
from web_tools.net.urls import URL, origin_of

# httpcore's pool does work for every connection and waiter on every request. A small pool for
# each origin, with the queue kept outside it, keeps the cost of a call flat.
_REQUESTS_PER_ORIGIN = 32
_IDLE_ORIGINS = 32


@dataclass(frozen=True, kw_only=True)
class Route:
    """How a request travels.

    Attributes:
        guarded: Whether the address guard applies: to pages, not to a developer's own endpoint.
        trust_env: Whether proxy variables count, where no `proxy` is given.
    """

    guarded: bool
    trust_env: bool = True
    proxy: str | None = field(default=None, repr=False)
    ca_bundle: str | Path | None = None

    def proxy_for(self, url: URL) -> str | None:
        if self.proxy or not self.trust_env:
            return self.proxy
        proxies = getproxies_environment()
        if not proxies or proxy_bypass_environment(url.netloc.decode(), proxies):
            return None
        return proxies.get(url.scheme) or proxies.get("all")


@dataclass
class _Pool:
    transport: httpx.AsyncBaseTransport
    places: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(_REQUESTS_PER_ORIGIN)
    )
    users: int = 0


class Connections:
    """One client's open connections."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._busy: dict[object, _Pool] = {}
        self._idle: dict[object, _Pool] = {}  # least recently used first

    @asynccontextmanager
    async def send(self, request: httpx.Request, route: Route) -> AsyncIterator[httpx.Response]:
        """The reply to `request`, with its body unread. No redirect is followed."""
        proxy = route.proxy_for(request.url)
        if proxy and route.guarded:
            await self.guard.check_from_afar(request.url)
        while len(self._idle) > _IDLE_ORIGINS:
            await self._close_oldest()
        key = (origin_of(request.url), route, proxy)
        pool = self._busy.get(key) or self._idle.pop(key, None)
        pool = self._busy[key] = pool or self._open(request.url, route, proxy)
        pool.users += 1
        try:
            async with pool.places:
                response = await pool.transport.handle_async_request(request)
                response.request = request
                async with aclosing(response):
                    yield response
        except (httpx.TransportError, ssl.SSLError, ConnectionError) as error:
            raise _translate(error, request.url, via_proxy=bool(proxy)) from None
        finally:
            pool.users -= 1
            if not pool.users:
                self._idle[key] = self._busy.pop(key)

    async def aclose(self) -> None:
        """Close the connections that no call is using."""
        while self._idle:
            await self._close_oldest()

    async def _close_oldest(self) -> None:
        await asyncio.shield(self._idle.pop(next(iter(self._idle))).transport.aclose())

    def _open(self, url: URL, route: Route, proxy: str | None) -> _Pool:
        from web_tools.net.transport import PinnedTransport, tls_context  # httpcore is heavy

        network = self.guard.network
        # With a proxy, the only host dialled is the proxy, which may well be private.
        pinned = route.guarded and not proxy
        resolve = self.guard.addresses if pinned else partial(look_up, network)
        tls = tls_context(route.ca_bundle) if url.scheme == "https" else None
        return _Pool(PinnedTransport(network, resolve, tls, proxy))


def _translate(error: Exception, url: URL, *, via_proxy: bool) -> NetworkError:
    peer = url.netloc.decode() + (" (through the proxy)" if via_proxy else "")
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return TLSError(
                f"The certificate of {peer} is not trusted: {cause.verify_message}. "
                "For a private CA, the developer can set ca_bundle."
            )
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        reason = str(error) or "the connection was dropped"
        return NetworkError(f"Could not connect to {peer}: {reason}. Check that it is up.")
    # The lower error is left out: it can quote the bytes that were sent or received.
    return NetworkError(f"The connection to {peer} broke before a whole reply came. Try again.")
