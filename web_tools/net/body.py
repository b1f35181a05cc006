"""Reads a body under a byte limit that holds after decompression.

httpx inflates each chunk whole, so a small gzip body could fill memory before any check.
"""

import asyncio
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import aclosing

import httpx

from web_tools.errors import NetworkError, TooLargeError, UnreadableError, UnsupportedTypeError

ACCEPT_ENCODING = "gzip"
# The limit may depend on the kind of body, which this many first bytes show.
Limit = Callable[[bytes], int]
_HEAD = 1024

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_PIECE = 1 << 20
# zlib copies what it has not used, so it is given little at a time.
_BITE = 1 << 14
# A sender of tiny chunks fills one read with thousands, and must not keep the loop to itself.
_PIECES_PER_TURN = 256
_PARTIAL_CONTENT = 206
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")
_BOUNDED = {"gzip", "x-gzip", "deflate"}
_UNBOUNDED = {"br", "zstd", "compress"}


class Inflater:
    """Inflates gzip or zlib data in small pieces."""

    def __init__(self) -> None:
        self._zlib = zlib.decompressobj(_GZIP_OR_ZLIB)
        self._after_end = b""

    @property
    def finished(self) -> bool:
        return self._zlib.eof and self._after_end != _GZIP_MAGIC[:1]

    def feed(self, data: bytes) -> Iterator[bytes]:
        for start in range(0, len(data), _BITE):
            yield from self._inflate(data[start : start + _BITE])

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._zlib.eof:  # another gzip member may follow; anything else is padding
                data = self._after_end + data
                if not data.startswith(_GZIP_MAGIC):
                    self._after_end = data[: len(_GZIP_MAGIC)]
                    return
                self._zlib, self._after_end = zlib.decompressobj(_GZIP_OR_ZLIB), b""
            try:
                piece = self._zlib.decompress(data, _PIECE)
            except zlib.error:
                raise UnreadableError("The compressed body is damaged.") from None
            yield piece
            data = self._zlib.unused_data if self._zlib.eof else self._zlib.unconsumed_tail
            if not data and len(piece) < _PIECE:
                return


async def read_capped(response: httpx.Response, limit_for: Limit) -> bytes:
    """The whole decoded body, or an error: never a part of it."""
    if response.status_code == _PARTIAL_CONTENT and not _spans_the_whole(response):
        raise NetworkError("The server sent only a part of the body (HTTP 206). Try again.")
    inflater = _inflater_for(response)
    length = response.headers.get("content-length", "")
    declared = int(length) if length.isdecimal() else 0
    body = bytearray()
    received = pieces = 0
    limit = None  # until enough has come to tell
    async with aclosing(aiter(response.stream)) as chunks:  # type: ignore[arg-type,type-var]
        async for chunk in chunks:
            received += len(chunk)
            for piece in inflater.feed(chunk) if inflater else (chunk,):
                body += piece
                if limit is None and len(body) >= _HEAD:
                    limit = limit_for(bytes(body[:_HEAD]))
                if limit is not None:
                    _check_size(max(len(body), declared), limit)
                pieces += 1
                if pieces % _PIECES_PER_TURN == 0 or len(piece) == _PIECE:
                    await asyncio.sleep(0)
            _check_size(max(received, len(body)), limit or limit_for(bytes(body)))
    # Nothing at all is a cut too, unless the reply says that it has no body.
    promised = received or (response.status_code == 200 and not length)
    if inflater and promised and not inflater.finished:
        raise NetworkError("The compressed body was cut short. Try again.")
    return bytes(body)


def _spans_the_whole(response: httpx.Response) -> bool:
    span = _RANGE_FROM_START.fullmatch(response.headers.get("content-range", ""))
    return bool(span and int(span[1]) + 1 == int(span[2]))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"The body is larger than the limit of {limit:,} bytes.")


def _inflater_for(response: httpx.Response) -> Inflater | None:
    # Like a browser, pass over words that name no compression, such as "utf-8".
    named = response.headers.get_list("content-encoding", split_commas=True)
    codings = [coding for coding in map(str.lower, named) if coding in _BOUNDED | _UNBOUNDED]
    if len(codings) > 1 or _UNBOUNDED.intersection(codings):
        raise UnsupportedTypeError(
            f"The body is compressed with {' and '.join(codings[:3])}, which was not offered."
        )
    return Inflater() if codings else None
