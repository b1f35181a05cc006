"""Sends one request over kept-alive connections, and translates what goes wrong on the wire.

It uses transports and not an httpx client, which would keep cookies between calls and log each
URL with its secrets.
"""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]
from weakref import WeakValueDictionary

import httpx

from web_tools._runtime.loop import start_soon
from web_tools.errors import NetworkError, TLSError
from web_tools.net.guard import Guard, look_up
from web_tools.net.secrets import passwords_in
from web_tools.net.urls import URL, origin_of

if TYPE_CHECKING:
    from web_tools.net.transport import PinnedTransport

_REQUESTS_PER_ORIGIN = 32
_IDLE_SECONDS = 30
_MOST_IDLE = 128  # some systems allow a process only 256 open files
_PROXY_WANTS_PASSWORD = 407
_PROXY_VARIABLES = (
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
)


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
        proxies = _proxies_in_force()
        if not proxies or proxy_bypass_environment(url.netloc.decode(), proxies):
            return None
        return proxies.get(url.scheme) or proxies.get("all")

    def secrets(self) -> Iterator[str]:
        """The passwords of the proxies that it may take."""
        for proxy in [self.proxy] if self.proxy else _proxies_in_force().values():
            with suppress(httpx.InvalidURL, ValueError):
                yield from passwords_in(URL(proxy if "://" in proxy else f"http://{proxy}"))


def _proxies_in_force() -> dict[str, str]:
    # urllib decodes the whole environment to find them, which is slow on every request.
    return getproxies_environment() if any(map(os.getenv, _PROXY_VARIABLES)) else {}


def build_request(
    method: str, url: URL, headers: Mapping[str, str], **options: Any
) -> httpx.Request:
    """A request to any valid host: left to write `Host` itself, httpx refuses some."""
    sent = httpx.Headers({"host": url.netloc.decode()})
    sent.update(headers)
    return httpx.Request(method, url, headers=sent, **options)


class _Origin:
    """The connections that go to one origin by one route."""

    def __init__(self) -> None:
        self.places = asyncio.Semaphore(_REQUESTS_PER_ORIGIN)
        self.idle: list[PinnedTransport] = []


class Connections:
    """One client's open connections.

    They are pooled here. httpcore's pool does work for every connection on every request, and
    keeps for ever one whose request was cancelled at the wrong moment.
    """

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._origins: WeakValueDictionary[object, _Origin] = WeakValueDictionary()
        self._idle: dict[PinnedTransport, tuple[_Origin, asyncio.TimerHandle]] = {}  # oldest first

    @asynccontextmanager
    async def send(self, request: httpx.Request, route: Route) -> AsyncIterator[httpx.Response]:
        """The reply to `request`, with its body unread. No redirect is followed."""
        url = request.url
        proxy = route.proxy_for(url)
        if proxy and route.guarded:
            await self.guard.check_from_afar(url)
        key = (origin_of(url), route, proxy)
        origin = self._origins.get(key) or self._origins.setdefault(key, _Origin())
        async with origin.places:
            line = self._take(origin.idle[-1]) if origin.idle else self._open(url, route, proxy)
            reusable = False
            try:
                async with aclosing(await line.handle_async_request(request)) as response:
                    response.request = request
                    if proxy and response.status_code == _PROXY_WANTS_PASSWORD:
                        raise httpx.ProxyError(str(_PROXY_WANTS_PASSWORD))
                    yield response
                reusable = line.is_reusable
            except (httpx.TransportError, ssl.SSLError, ConnectionError) as error:
                raise _translate(error, url, via_proxy=bool(proxy)) from None
            finally:
                if reusable:
                    self._keep(line, origin)
                else:
                    await line.aclose()

    async def aclose(self) -> None:
        """Close the connections that no call is using."""
        while self._idle:
            await self._take(next(iter(self._idle))).aclose()

    def _keep(self, line: "PinnedTransport", origin: _Origin) -> None:
        expiry = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._retire, line)
        origin.idle.append(line)
        self._idle[line] = origin, expiry
        if len(self._idle) > _MOST_IDLE:
            self._retire(next(iter(self._idle)))

    def _take(self, line: "PinnedTransport") -> "PinnedTransport":
        origin, expiry = self._idle.pop(line)
        origin.idle.remove(line)
        expiry.cancel()
        return line

    def _retire(self, line: "PinnedTransport") -> None:
        start_soon(asyncio.get_running_loop(), self._take(line).aclose)

    def _open(self, url: URL, route: Route, proxy: str | None) -> "PinnedTransport":
        from web_tools.net.transport import PinnedTransport, tls_context  # httpcore is heavy

        network = self.guard.network
        # With a proxy, the only host dialled is the proxy, which may well be private.
        pinned = route.guarded and not proxy
        resolve = self.guard.addresses if pinned else partial(look_up, network)
        secure = url.scheme == "https" or (proxy or "").lower().startswith("https:")
        tls = tls_context(route.ca_bundle) if secure else None
        return PinnedTransport(network, resolve, tls, proxy)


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
    if isinstance(error, httpx.ProxyError):  # its own words may quote the password
        status = f" with HTTP {code}" if (code := str(error)[:3]).isdecimal() else ""
        return NetworkError(f"Could not connect to {peer}: it refused{status}. Check the proxy.")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        reason = str(error) or "the connection was dropped"
        return NetworkError(f"Could not connect to {peer}: {reason}. Check that it is up.")
    # The lower error is left out: it can quote the bytes that were sent or received.
    return NetworkError(f"The connection to {peer} broke before a whole reply came. Try again.")
