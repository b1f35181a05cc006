"""Repairs the head of a reply as browsers do. h11 refuses a whole reply for one odd header."""

import asyncio
import re
import ssl
from typing import Any, Self

import httpcore

from web_tools.net.failures import ONLY_HTTP2, MalformedReplyError

_MAX_HEAD_BYTES = 300_000
_MOST_HEADERS = 2000
_REQUEST_LINE = re.compile(rb"[A-Z]+ \S+ HTTP/1\.1\r\n")
_STATUS_LINE = re.compile(rb"HTTP/(\d(?:\.\d)?)[ \t]+([1-9]\d\d)(?!\d)", re.IGNORECASE)
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_CONTROLS_TO_SPACES = bytes.maketrans(b"\0\r\v\f", b"    ")
_LENGTH = re.compile(rb"\+?\d{1,18}(?!\d)")
_HTTP2_SETTINGS = re.compile(rb"\0..\x04\0{5}", re.DOTALL)
_SHOWS_THE_PROTOCOL = 9  # bytes
# All that asyncio reads at once. httpcore asks for less, but takes any amount.
_BODY_PIECE = 1 << 18


class RepairedStream(httpcore.AsyncNetworkStream):
    """Passes a connection's bytes on, with the head that answers each request made regular."""

    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream
        self._unread = bytearray()
        self._head_is_next = False

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if _REQUEST_LINE.match(buffer):  # and not a SOCKS greeting
            self._head_is_next = True
        await self._stream.write(buffer, timeout)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if not self._head_is_next:
            return await self._stream.read(_BODY_PIECE, timeout)
        searched = 0
        while not (end := self._end_of_head(searched)):
            searched = max(len(self._unread) - 2, 0)
            if not (data := await self._stream.read(max_bytes, timeout)):
                return b""
            self._unread += data
        head = repair(bytes(self._unread[:end]))
        del self._unread[:end]
        if head.startswith(b"1", len(b"HTTP/1.1 ")):  # only interim: the real one follows
            await asyncio.sleep(0)  # a flood of them must not keep the loop to itself
            return head
        rest, self._unread, self._head_is_next = self._unread, bytearray(), False
        return head + rest

    def _end_of_head(self, searched: int) -> int | None:
        if self._unread[:1].isspace():  # left over from the reply before
            self._unread = self._unread.lstrip()
        start = bytes(self._unread[:_SHOWS_THE_PROTOCOL])
        if _HTTP2_SETTINGS.match(start):
            raise MalformedReplyError(ONLY_HTTP2)
        if len(start) == _SHOWS_THE_PROTOCOL and not start.upper().startswith(b"HTTP/"):
            raise MalformedReplyError("it is not HTTP. Check the scheme and the port")
        if end := _END_OF_HEAD.search(self._unread, searched, _MAX_HEAD_BYTES):
            return end.end()
        if len(self._unread) >= _MAX_HEAD_BYTES:
            raise MalformedReplyError(
                f"its headers are over the limit of {_MAX_HEAD_BYTES:,} bytes. Use another source"
            )
        return None

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> Self:
        self._stream = await self._stream.start_tls(ssl_context, server_hostname, timeout)
        return self

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


def repair(head: bytes) -> bytes:
    """`head` with a regular status line, no line that is no header, and one way to end its body."""
    first, *lines = _FOLD.sub(b" ", head).split(b"\n")
    if not (status := _STATUS_LINE.match(first)):
        raise MalformedReplyError("it has no valid status line. Use another source")
    if len(lines) > _MOST_HEADERS:
        raise MalformedReplyError(f"it has over {_MOST_HEADERS:,} headers. Use another source")
    headers, lengths, codings = [], [], []
    for line in lines:
        name, colon, value = line.translate(_CONTROLS_TO_SPACES).partition(b":")
        name, value = name.strip().lower(), value.strip()
        if name == b"content-length":
            lengths += [int(number[0]) for number in map(_LENGTH.match, _items(value)) if number]
        elif name == b"transfer-encoding":
            codings += _items(value.lower())
        elif colon and _NAME.fullmatch(name):
            headers.append(name + b": " + value)
    if compressions := [coding for coding in codings if coding != b"chunked"]:
        headers.append(b"content-encoding: " + b",".join(compressions))
    if b"chunked" in codings:
        headers.append(b"transfer-encoding: chunked")
    elif len(set(lengths)) > 1:
        raise MalformedReplyError("it states two different lengths. Use another source")
    else:
        headers += [b"content-length: %d" % length for length in lengths[:1]]
    version = b"1.1" if status[1] == b"1.1" else b"1.0"
    return b"\r\n".join([b"HTTP/%b %b" % (version, status[2]), *headers, b"", b""])


def _items(value: bytes) -> list[bytes]:
    return [item.strip() for item in value.split(b",")]
