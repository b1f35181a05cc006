"""A connection that opens no socket: a function answers each request."""

from collections.abc import Callable
from typing import Any, Self

import httpcore

Answer = Callable[[str], tuple[int, dict[str, str], bytes]]
"""From a URL to a status, headers and a body."""


class MemoryStream(httpcore.AsyncNetworkStream):
    """Speaks HTTP/1.1 for requests with no body. TLS only changes the scheme of their URLs."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._scheme = "http"
        self._request = b""
        self._reply = memoryview(b"")

    async def start_tls(self, *_: Any, **__: Any) -> Self:
        self._scheme = "https"
        return self

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._request += buffer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self._request:
            self._reply, self._request = memoryview(self._reply_to(self._request.decode())), b""
        piece, self._reply = self._reply[:max_bytes], self._reply[max_bytes:]
        return bytes(piece)

    async def aclose(self) -> None:
        pass

    def _reply_to(self, request: str) -> bytes:
        target = request.split(" ", 2)[1]
        host = request.lower().partition("\r\nhost: ")[2].partition("\r\n")[0]
        status, headers, body = self._answer(f"{self._scheme}://{host}{target}")
        fields = headers | {"content-length": str(len(body)), "connection": "close"}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        return f"HTTP/1.1 {status} -\r\n{lines}\r\n".encode() + body
