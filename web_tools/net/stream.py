"""A socket for httpcore, on asyncio alone.

httpcore's own is built on anyio, whose shields do not hold against asyncio's cancellation. This
one closes without awaiting anything, so no cancellation can leave it half closed.
"""

import asyncio
import os
import ssl
from collections import deque
from typing import Any, Self

import httpcore

_PIECES_BEFORE_PAUSE = 4


class SocketStream(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """One TCP connection, with or without TLS. Deadlines are its caller's."""

    def __init__(self) -> None:
        self._layers: list[Any] = []  # the socket's transport, then each TLS over it
        self._pieces: deque[bytes] = deque()
        self._news = asyncio.Event()
        self._ended = False
        self._fault: Exception | None = None

    @classmethod
    async def connect(cls, address: str, port: int) -> Self:
        transport, stream = await asyncio.get_running_loop().create_connection(cls, address, port)
        stream._layers.append(transport)
        return stream

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> Self:
        if self._ended or self._pieces:
            raise httpcore.ConnectError("the server does not speak TLS there")
        # Certificates have no final dot, and no brackets around an address.
        name = server_hostname and server_hostname.strip("[].")
        try:
            layer = await asyncio.get_running_loop().start_tls(
                self._layers[-1], self, ssl_context, server_hostname=name
            )
        except OSError as error:
            raise connect_error(error) from error
        if layer is None:
            raise httpcore.ConnectError
        self._layers.append(layer)
        return self

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while not self._pieces:
            if self._fault:
                raise self._fault if isinstance(self._fault, ssl.SSLError) else httpcore.ReadError
            if self._ended:
                return b""
            self._news.clear()
            self._layers[-1].resume_reading()
            await self._news.wait()
        piece = self._pieces.popleft()
        if len(piece) > max_bytes:
            self._pieces.appendleft(piece[max_bytes:])
        return piece[:max_bytes]

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer and not self._layers[0].is_closing():  # else the next read says what happened
            self._layers[-1].write(buffer)

    async def aclose(self) -> None:
        self._layers[0].abort()

    def get_extra_info(self, info: str) -> Any:
        # httpcore asks this of an idle connection, which is of no more use if anything has come.
        return self._ended or bool(self._pieces) if info == "is_readable" else None

    def data_received(self, data: bytes) -> None:
        self._pieces.append(data)
        self._news.set()
        if len(self._pieces) >= _PIECES_BEFORE_PAUSE:
            self._layers[-1].pause_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended, self._fault = True, exc
        self._news.set()


def connect_error(error: OSError) -> httpcore.ConnectError:
    """`error` in plain words."""
    return httpcore.ConnectError(os.strerror(error.errno).lower() if error.errno else "")
