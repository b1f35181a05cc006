"""A SOCKS5 listener on loopback, through which another program's connections meet the guard.

The program sends a name, not an address, so the address that is checked is the one dialled.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from ipaddress import ip_address

import httpcore

from web_tools.errors import RefusedError, TooLargeError, WebError
from web_tools.net.connections import Route
from web_tools.net.dialing import dial_first
from web_tools.net.guard import Guard
from web_tools.net.urls import URL, host_of, parse_url

_NO_PASSWORD = b"\5\0"
_CONNECT = b"\5\1\0"
_CONNECTED, _FAILED = b"\5\0\0\1" + bytes(6), b"\5\1\0\1" + bytes(6)
_ADDRESS_BYTES = {1: 4, 4: 16}  # by type; a name states its own length
_MOST_CONNECTIONS = 128
_PIECE = 1 << 16
_BROKEN = (OSError, EOFError, ValueError, httpcore.NetworkError, WebError)


class Allowance:
    """The bytes that one page may move, in both directions together."""

    def __init__(self, max_bytes: int, report: Callable[[WebError], None]) -> None:
        self._max_bytes = self._left = max_bytes
        self._report = report

    def spend(self, data: bytes) -> bytes:
        self._left -= len(data)
        if self._left < 0:
            error = TooLargeError(
                f"The page and its parts are larger than the limit of {self._max_bytes:,} bytes."
            )
            self._report(error)
            raise error
        return data


@asynccontextmanager
async def listen(
    guard: Guard, route: Route, allowance: Allowance, report: Callable[[WebError], None]
) -> AsyncIterator[str]:
    """Yields the proxy's URL, and reports each refusal. Every connection ends with the block."""
    tunnels = _Tunnels(guard, route, allowance, report)
    server = await asyncio.start_server(tunnels.accept, "127.0.0.1", 0, start_serving=False)
    try:
        await server.start_serving()
        yield f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        tunnels.close()


class _Tunnels:
    def __init__(
        self, guard: Guard, route: Route, allowance: Allowance, report: Callable[[WebError], None]
    ) -> None:
        self._guard, self._route, self._report = guard, route, report
        self._allowance = allowance
        self._open: set[asyncio.Task[None]] = set()
        self._is_closed = False

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._is_closed or len(self._open) >= _MOST_CONNECTIONS:
            writer.transport.abort()
            return
        task = asyncio.create_task(self._serve(reader, writer))
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        task.add_done_callback(lambda _: writer.transport.abort())

    def close(self) -> None:
        self._is_closed = True
        for task in self._open:
            task.cancel()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(*_BROKEN):
            try:
                site = await self._dial(await _destination(reader, writer))
            except _BROKEN as error:
                if isinstance(error, RefusedError):
                    self._report(error)
                writer.write(_FAILED)
                return
            async with aclosing(site):
                writer.write(_CONNECTED)
                # So that `drain` leaves nothing unsent when the site has finished.
                writer.transport.set_write_buffer_limits(0)
                sending = asyncio.create_task(self._send(reader, site))
                try:
                    while piece := await site.read(_PIECE):
                        writer.write(self._allowance.spend(piece))
                        await writer.drain()
                finally:
                    sending.cancel()

    async def _dial(self, url: URL) -> httpcore.AsyncNetworkStream:
        host = host_of(url)
        self._guard.domains.check_not_blocked(host)
        if self._route.proxy_for(url):
            raise RefusedError(f"A connection to {host} would have gone around the proxy.")
        port = url.port or (443 if url.scheme == "https" else 80)
        return await dial_first(self._guard.network, await self._guard.addresses(host), port)

    async def _send(self, reader: asyncio.StreamReader, site: httpcore.AsyncNetworkStream) -> None:
        with suppress(*_BROKEN):
            while piece := await reader.read(_PIECE):
                await site.write(self._allowance.spend(piece))
        await site.aclose()


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> URL:
    """Where the client wants to go (RFC 1928). The scheme is a guess, to choose a proxy by."""
    _version, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_PASSWORD)
    if await reader.readexactly(len(_CONNECT)) != _CONNECT:
        raise ValueError("only TCP connections are made")
    if length := _ADDRESS_BYTES.get(ord(await reader.readexactly(1))):
        host = str(ip_address(await reader.readexactly(length)))
    else:
        host = (await reader.readexactly(ord(await reader.readexactly(1)))).decode()
    port = int.from_bytes(await reader.readexactly(2))
    host = f"[{host.strip('[]')}]" if ":" in host else host
    return parse_url(f"{'https' if port == 443 else 'http'}://{host}:{port}")
