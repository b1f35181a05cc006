"""Reads a body under a byte limit that holds after decompression.

httpx decompresses each chunk whole, so a small body could fill memory before any check.
"""

import asyncio
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing
from io import BytesIO
from typing import Protocol

import httpx

from web_tools.errors import NetworkError, TooLargeError, UnreadableError, UnsupportedTypeError

ACCEPT_ENCODING = "gzip"
# The limit may depend on the kind of body, which this many first bytes show.
Limit = Callable[[bytes], int]
_HEAD = 1024
# Is shown the body of a 200 each time that it has grown.
Watch = Callable[[BytesIO], None]

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_PIECE = 1 << 20
# Decoders copy what they have not used, so they are given little at a time.
_BITE = 1 << 14
# A sender of tiny chunks fills one read with thousands, and must not keep the loop to itself.
_PIECES_PER_TURN = 256
_PARTIAL_CONTENT = 206
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")
_MOST_CODINGS = 3
_DAMAGED = "The compressed body is damaged. Use another source."


class _Decoder(Protocol):
    """Decompresses in pieces of about a megabyte at most, so that its caller can stop."""

    @property
    def finished(self) -> bool: ...

    def feed(self, data: bytes) -> Iterator[bytes]: ...


class Inflater:
    """Inflates gzip or zlib data in small pieces."""

    def __init__(self, wbits: int = _GZIP_OR_ZLIB) -> None:
        self._zlib = zlib.decompressobj(wbits)
        self._after_end = b""

    @property
    def finished(self) -> bool:
        return self._zlib.eof and self._after_end != _GZIP_MAGIC[:1]

    def feed(self, data: bytes) -> Iterator[bytes]:
        for bite in _bites(data):
            yield from self._inflate(bite)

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
                raise UnreadableError(_DAMAGED) from None
            yield piece
            data = self._zlib.unused_data if self._zlib.eof else self._zlib.unconsumed_tail
            if not data and len(piece) < _PIECE:
                return


class _Deflate:
    """`deflate` should have a zlib header, but some servers send it raw."""

    def __init__(self) -> None:
        self._start = b""
        self._inflater: Inflater | None = None

    @property
    def finished(self) -> bool:
        return self._inflater is not None and self._inflater.finished

    def feed(self, data: bytes) -> Iterator[bytes]:
        if self._inflater is None:
            data = self._start = self._start + data
            if len(data) < len(_GZIP_MAGIC):
                return
            is_zlib = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
            has_header = is_zlib or data.startswith(_GZIP_MAGIC)
            self._inflater = Inflater() if has_header else Inflater(-zlib.MAX_WBITS)
        yield from self._inflater.feed(data)


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self._brotli, self._error = brotli.Decompressor(), brotli.error

    @property
    def finished(self) -> bool:
        return bool(self._brotli.is_finished())

    def feed(self, data: bytes) -> Iterator[bytes]:
        try:
            while piece := self._brotli.process(data, output_buffer_limit=_PIECE):
                yield piece
                data = b""
        except self._error:
            raise UnreadableError(_DAMAGED) from None


class _Zstd:
    def __init__(self) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        self._zstd = zstd
        self._frame = zstd.ZstdDecompressor()

    @property
    def finished(self) -> bool:
        return self._frame.eof

    def feed(self, data: bytes) -> Iterator[bytes]:
        for rest in _bites(data):
            while rest or not (self._frame.eof or self._frame.needs_input):
                if self._frame.eof:
                    self._frame = self._zstd.ZstdDecompressor()
                try:
                    yield self._frame.decompress(rest, _PIECE)
                except self._zstd.ZstdError:
                    raise UnreadableError(_DAMAGED) from None
                rest = self._frame.unused_data


_DECODERS: dict[str, Callable[[], _Decoder]] = {
    "gzip": Inflater,
    "x-gzip": Inflater,
    "deflate": _Deflate,
    "br": _Brotli,
    "zstd": _Zstd,
}
_UNREAD_CODINGS = {"compress", "x-compress", "dcb", "dcz"}


async def read_capped(
    response: httpx.Response, limit_for: Limit, watch: Watch | None = None
) -> bytes:
    """The whole decoded body, or an error: never a part of it."""
    if response.status_code == _PARTIAL_CONTENT and not _spans_the_whole(response):
        raise NetworkError("The server sent only a part of the body (HTTP 206). Try again.")
    decoders = _decoders_for(response)
    length = response.headers.get("content-length", "")
    declared = int(length) if length.isdecimal() else 0
    body = BytesIO()  # unlike a bytearray, it hands its bytes over with no copy
    sizes = [0] * (len(decoders) + 1)  # on the wire, and after each decoder
    pieces = 0
    limit = None  # until enough has come to tell
    async with aclosing(aiter(response.stream)) as chunks:  # type: ignore[arg-type,type-var]
        async for chunk in chunks:
            for stage, piece in _decode(chunk, decoders):
                sizes[stage] += len(piece)
                if stage == len(decoders):
                    body.write(piece)
                if limit is None and sizes[-1] >= _HEAD:
                    limit = limit_for(body.getvalue()[:_HEAD])
                if limit is None:
                    _check_size(max(sizes), limit_for(body.getvalue()))
                else:
                    _check_size(max(*sizes, declared), limit)
                pieces += 1
                if pieces % _PIECES_PER_TURN == 0 or len(piece) >= _PIECE:
                    await asyncio.sleep(0)
            if watch and response.status_code == 200:
                watch(body)
    # Nothing at all is a cut too, unless the reply says that it has no body.
    promised = sizes[0] or (response.status_code == 200 and not length)
    if promised and not all(decoder.finished for decoder in decoders):
        raise NetworkError("The compressed body was cut short. Try again.")
    return body.getvalue()


def _decode(data: bytes, decoders: list[_Decoder], stage: int = 0) -> Iterator[tuple[int, bytes]]:
    """What `data` is at each stage, since any of them may grow without end."""
    if stage < len(decoders):
        for piece in decoders[stage].feed(data):
            yield from _decode(piece, decoders, stage + 1)
    yield stage, data


def _bites(data: bytes) -> Iterable[bytes]:
    return (data[start : start + _BITE] for start in range(0, len(data), _BITE))


def _spans_the_whole(response: httpx.Response) -> bool:
    span = _RANGE_FROM_START.fullmatch(response.headers.get("content-range", ""))
    return bool(span and int(span[1]) + 1 == int(span[2]))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"The body is larger than the limit of {limit:,} bytes.")


def _decoders_for(response: httpx.Response) -> list[_Decoder]:
    # Like a browser, pass over words that name no compression, such as "utf-8".
    named = map(str.lower, response.headers.get_list("content-encoding", split_commas=True))
    codings = [coding for coding in named if coding in _DECODERS or coding in _UNREAD_CODINGS]
    if len(codings) > _MOST_CODINGS or _UNREAD_CODINGS.intersection(codings):
        raise UnsupportedTypeError(
            f"The body is compressed with {' and '.join(codings[: _MOST_CODINGS + 1])}, "
            "which was not offered. Use another source."
        )
    return [_DECODERS[coding]() for coding in reversed(codings)]
