"""An httpx transport that connects only to the addresses that it was given."""

import asyncio
import logging
import os
import ssl
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import httpcore
import httpx

from web_tools.errors import ConfigError
from web_tools.net.addresses import Address
from web_tools.net.loop import on_loop_thread
from web_tools.net.network import Network

Resolve = Callable[[str], Awaitable[Sequence[Address]]]

_SECONDS_BEFORE_NEXT_ADDRESS = 3
_KEEPALIVE_SECONDS = 30

# At debug level httpcore prints reply headers, which can hold cookies and echo a secret path.
for _part in ("connection", "http11", "proxy", "socks"):
    logging.getLogger(f"httpcore.{_part}").addFilter(lambda _record: not on_loop_thread())


class PinnedTransport(httpx.AsyncHTTPTransport):
    """Pins below HTTP, so that Host, the TLS name and pooling all stay tied to the name.

    httpx has no argument for a network backend, so this builds the pool itself. It inherits the
    request method, which is what vcrpy records.
    """

    def __init__(
        self, network: Network, resolve: Resolve, tls: ssl.SSLContext | None, proxy: str | None
    ) -> None:
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=tls,
            proxy=_parse_proxy(proxy) if proxy else None,
            max_connections=None,
            keepalive_expiry=_KEEPALIVE_SECONDS,
            network_backend=_Backend(network, resolve),
        )


def tls_context(ca_bundle: str | Path | None) -> ssl.SSLContext:
    """The usual trusted roots, and `ca_bundle`. Shared, because loading them is slow."""
    return _load_roots(ca_bundle, os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"))


@cache
def _load_roots(
    ca_bundle: str | Path | None, *_variables_that_httpx_reads: str | None
) -> ssl.SSLContext:
    try:
        context = httpx.create_ssl_context()
        if ca_bundle:
            context.load_verify_locations(ca_bundle)
    except OSError as error:
        source = ca_bundle or "SSL_CERT_FILE"
        raise ConfigError(f"No PEM certificates could be read from {source}: {error}") from None
    return context


def _parse_proxy(text: str) -> httpcore.Proxy:
    try:
        proxy = httpx.Proxy(text if "://" in text else f"http://{text}")
    except (httpx.InvalidURL, ValueError):
        raise ConfigError("The proxy must be an http, https or socks5 URL.") from None
    return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth)


class _Backend(httpcore.AsyncNetworkBackend):
    def __init__(self, network: Network, resolve: Resolve) -> None:
        self._network = network
        self._resolve = resolve

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore.AsyncNetworkStream:
        try:
            async with asyncio.timeout(timeout):
                return _ClosingStream(await self._dial_any(await self._resolve(host), port))
        except TimeoutError:
            raise httpcore.ConnectTimeout("the connection timed out") from None

    async def _dial_any(
        self, addresses: Sequence[Address], port: int
    ) -> httpcore.AsyncNetworkStream:
        # IPv4 first: broken IPv6 tends to hang, where missing IPv4 fails at once.
        *others, last = sorted(addresses, key=lambda address: address.version)
        for address in others:
            try:
                async with asyncio.timeout(_SECONDS_BEFORE_NEXT_ADDRESS):
                    return await self._network.dial(str(address), port)
            except (httpcore.ConnectError, OSError):
                continue
        return await self._network.dial(str(last), port)


class _ClosingStream(httpcore.AsyncNetworkStream):
    """httpcore leaves the socket open when a TLS handshake is cancelled; this closes it."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream

    async def start_tls(self, *args: Any, **kwargs: Any) -> httpcore.AsyncNetworkStream:
        try:
            return await self._stream.start_tls(*args, **kwargs)
        except asyncio.CancelledError:
            await self._stream.aclose()
            raise

    def read(self, max_bytes: int, timeout: float | None = None) -> Any:
        return self._stream.read(max_bytes, timeout)

    def write(self, buffer: bytes, timeout: float | None = None) -> Any:
        return self._stream.write(buffer, timeout)

    def aclose(self) -> Any:
        return self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
