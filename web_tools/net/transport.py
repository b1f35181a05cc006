"""One connection as an httpx transport, made only to the addresses that it was given."""

import asyncio
import logging
import os
import ssl
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import httpcore
import httpx

from web_tools._runtime.loop import on_loop_thread
from web_tools.errors import ConfigError
from web_tools.net.addresses import Address
from web_tools.net.dialing import dial_first
from web_tools.net.head import RepairedStream
from web_tools.net.network import Network
from web_tools.net.stream import connect_error

Resolve = Callable[[str], Awaitable[Sequence[Address]]]

# Python's own list, then the older ones that browsers and curl still take.
_CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:RSA+AESGCM:RSA+AES"
    ":!aNULL:!aDSS:!PSK:!AESCCM"
)

# At debug level httpcore prints reply headers, which can hold cookies and echo a secret path.
for _part in ("connection", "http11", "proxy", "socks"):
    logging.getLogger(f"httpcore.{_part}").addFilter(lambda _record: not on_loop_thread())


class PinnedTransport(httpx.AsyncHTTPTransport):
    """Pins below HTTP, so that Host, the TLS name and pooling all stay tied to the name.

    httpx has no argument for a network backend, so this builds the pool itself. It inherits the
    request method, which is what vcrpy records. It takes one request at a time.
    """

    def __init__(
        self, network: Network, resolve: Resolve, tls: ssl.SSLContext | None, proxy: str | None
    ) -> None:
        self._backend = _Backend(network, resolve)
        self._pool: _PoolOfOne = _PoolOfOne(tls, proxy, self._backend)

    @property
    def is_reusable(self) -> bool:
        connection = self._pool.connection
        return bool(connection and connection.is_available() and not _has_surplus(connection))

    async def aclose(self) -> None:
        """Close the socket, whatever state a cancellation has left httpcore in."""
        if self._backend.stream:
            await self._backend.stream.aclose()


class _PoolOfOne(httpcore.AsyncConnectionPool):
    """Has no queue. httpcore's makes three tries to import sniffio for each request."""

    def __init__(self, tls: ssl.SSLContext | None, proxy: str | None, backend: "_Backend") -> None:
        parsed = _parse_proxy(proxy, tls) if proxy else None
        super().__init__(ssl_context=tls, proxy=parsed, network_backend=backend)
        self._has_http_proxy = bool(parsed and parsed.url.scheme.startswith(b"http"))
        self.connection: httpcore.AsyncConnectionInterface | None = None

    async def handle_async_request(self, request: httpcore.Request) -> httpcore.Response:
        # httpcore leaves the brackets out, and the proxy would read the port into the address.
        if self._has_http_proxy and b":" in request.url.host:
            request.url.host = b"[%b]" % request.url.host
        if self.connection and self.connection.has_expired():
            await self.connection.aclose()
            self.connection = None
        self.connection = self.connection or self.create_connection(request.url.origin)
        return await self.connection.handle_async_request(request)


def _has_surplus(connection: Any) -> bool:
    """Whether more came than the reply declared, which would pass for the next reply."""
    while hasattr(connection, "_connection"):  # httpcore wraps it once or twice, by the proxy
        connection = connection._connection
    return bool(connection._h11_state.trailing_data[0])


def tls_context(ca_bundle: str | Path | None) -> ssl.SSLContext:
    """The usual trusted roots, and `ca_bundle`. Shared, because loading them is slow."""
    # httpx reads these variables. Once gevent has replaced the class, asyncio refuses the old one.
    variables = os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")
    return _load_roots(ca_bundle, ssl.SSLContext, *variables)


@cache
def _load_roots(ca_bundle: str | Path | None, *_cache_key: object) -> ssl.SSLContext:
    try:
        context = httpx.create_ssl_context()
        if ca_bundle:
            context.load_verify_locations(ca_bundle)
    except OSError as error:
        source = ca_bundle or "SSL_CERT_FILE"
        raise ConfigError(f"No PEM certificates could be read from {source}: {error}") from None
    context.set_ciphers(_CIPHERS)
    return context


def _parse_proxy(text: str, tls: ssl.SSLContext | None) -> httpcore.Proxy:
    try:
        proxy = httpx.Proxy(text if "://" in text else f"http://{text}")
    except (httpx.InvalidURL, ValueError):
        raise ConfigError("The proxy must be an http, https or socks5 URL.") from None
    if proxy.url.scheme.startswith("socks") and not find_spec("socksio"):
        raise ConfigError("A SOCKS proxy needs one more package: pip install socksio.")
    own_tls = tls if proxy.url.scheme == "https" else None
    return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth, ssl_context=own_tls)


class _Backend(httpcore.AsyncNetworkBackend):
    def __init__(self, network: Network, resolve: Resolve) -> None:
        self._network = network
        self._resolve = resolve
        self.stream: httpcore.AsyncNetworkStream | None = None

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore.AsyncNetworkStream:
        try:
            async with asyncio.timeout(timeout):
                addresses = await self._resolve(host)
                self.stream = RepairedStream(await dial_first(self._network, addresses, port))
        except TimeoutError:
            raise httpcore.ConnectTimeout("the connection timed out") from None
        except OSError as error:
            raise connect_error(error) from None
        return self.stream
