"""Sends one request over kept-alive connections.

It uses transports and not an httpx client, which would keep cookies between calls and log each
URL with its secrets.
"""

import asyncio
import copy
import os
import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

import httpx
from cachetools import TTLCache

from web_tools._runtime.loop import start_soon
from web_tools.net.failures import MalformedReplyError, translate
from web_tools.net.guard import Guard, look_up
from web_tools.net.proxies import proxies_in_force, proxy_from_environment
from web_tools.net.secrets import passwords_in
from web_tools.net.urls import URL, host_of, origin_of

if TYPE_CHECKING:
    from web_tools.net.transport import PinnedTransport

_REQUESTS_PER_ORIGIN = 32
_IDLE_SECONDS = 30
_MOST_IDLE = 128  # some systems allow a process only 256 open files
_PROXY_WANTS_PASSWORD = 407
_WIRE_ERRORS = (httpx.TransportError, ssl.SSLError, ConnectionError, MalformedReplyError)
_SECONDS_A_NAME_STAYS_CHECKED = 60
_MOST_CHECKED_NAMES = 4096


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

    @property
    def has_own_roots(self) -> bool:
        """Whether it trusts certificates that other programs on this machine may not."""
        return bool(self.ca_bundle or os.getenv("SSL_CERT_FILE") or os.getenv("SSL_CERT_DIR"))

    @property
    def may_use_proxy(self) -> bool:
        return bool(self.proxy or (self.trust_env and proxies_in_force()))

    def proxy_for(self, url: URL) -> str | None:
        if self.proxy or not self.trust_env:
            return self.proxy
        return proxy_from_environment(url)

    def secrets(self) -> Iterator[str]:
        """The passwords of the proxies that it may take."""
        for proxy in [self.proxy] if self.proxy else proxies_in_force().values():
            with suppress(httpx.InvalidURL, ValueError):
                yield from passwords_in(URL(proxy if "://" in proxy else f"http://{proxy}"))


def build_request(
    method: str, url: URL, headers: Mapping[str, str], **options: Any
) -> httpx.Request:
    """A request to any valid host: left to write `Host` itself, httpx refuses some."""
    given = ("host", url.netloc.decode()), *headers.items()
    last_of_each = {name.lower(): (name, value) for name, value in given}
    return httpx.Request(method, url, headers=list(last_of_each.values()), **options)


class _Origin:
    """The connections that go to one origin by one route."""

    def __init__(self) -> None:
        self.slots = asyncio.Semaphore(_REQUESTS_PER_ORIGIN)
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
        self._checked = TTLCache[str, bool](_MOST_CHECKED_NAMES, _SECONDS_A_NAME_STAYS_CHECKED)

    def with_guard(self, guard: Guard) -> Self:
        """The same connections, for a client whose guard differs only in its domain lists."""
        view = copy.copy(self)
        view.guard = guard
        return view

    @asynccontextmanager
    async def send(self, request: httpx.Request, route: Route) -> AsyncIterator[httpx.Response]:
        """The reply to `request`, with its body unread. No redirect is followed."""
        url = request.url
        proxy = route.proxy_for(url)
        if proxy and route.guarded:
            await self._check_for_proxy(url)
        key = (origin_of(url), route, proxy)
        origin = self._origins.get(key) or self._origins.setdefault(key, _Origin())
        async with origin.slots:
            idle = origin.idle
            connection = self._take(idle[-1]) if idle else self._open(url, route, proxy)
            reusable = False
            try:
                async with aclosing(await connection.handle_async_request(request)) as response:
                    response.request = request
                    if proxy and response.status_code == _PROXY_WANTS_PASSWORD:
                        raise httpx.ProxyError(str(_PROXY_WANTS_PASSWORD))
                    yield response
                reusable = connection.is_reusable
            except _WIRE_ERRORS as error:
                peer = url.netloc.decode() + (" (through the proxy)" if proxy else "")
                raise translate(error, peer) from None
            finally:
                if reusable:
                    self._keep(connection, origin)
                else:
                    await connection.aclose()

    async def aclose(self) -> None:
        """Close the connections that no call is using."""
        while self._idle:
            await self._take(next(iter(self._idle))).aclose()

    async def _check_for_proxy(self, url: URL) -> None:
        # The proxy has its own lookup, so ours pins nothing and need not precede each request.
        if (host := host_of(url)) not in self._checked:
            self._checked[host] = await self.guard.check_unpinned(url)

    def _keep(self, connection: "PinnedTransport", origin: _Origin) -> None:
        expiry = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._retire, connection)
        origin.idle.append(connection)
        self._idle[connection] = origin, expiry
        if len(self._idle) > _MOST_IDLE:
            self._retire(next(iter(self._idle)))

    def _take(self, connection: "PinnedTransport") -> "PinnedTransport":
        origin, expiry = self._idle.pop(connection)
        origin.idle.remove(connection)
        expiry.cancel()
        return connection

    def _retire(self, connection: "PinnedTransport") -> None:
        start_soon(asyncio.get_running_loop(), self._take(connection).aclose)

    def _open(self, url: URL, route: Route, proxy: str | None) -> "PinnedTransport":
        from web_tools.net.transport import PinnedTransport, tls_context  # httpcore is heavy

        network = self.guard.network
        # With a proxy, the only host dialled is the proxy, which may well be private.
        pinned = route.guarded and not proxy
        resolve = self.guard.addresses if pinned else partial(look_up, network)
        secure = url.scheme == "https" or (proxy or "").lower().startswith("https:")
        tls = tls_context(route.ca_bundle) if secure else None
        return PinnedTransport(network, resolve, tls, proxy)
