"""Every usual compression is read whole, under the byte limit, and never in part."""

import asyncio
import gzip
import random
import sys
import tracemalloc
import zlib

import brotli
import httpx
import pytest

from tests.rig.server import Response
from tests.rig.site import LOOPBACK
from web_tools import (
    NetworkError,
    TooLargeError,
    UnreadableError,
    UnsupportedTypeError,
    WebClient,
)
from web_tools.net.body import Inflater, read_capped
from web_tools.providers import Local

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def quick_brotli(data):
    return brotli.compress(data, quality=2)


def in_two(compress):
    return lambda data: compress(data[:7]) + compress(data[7:])


CODINGS = {
    "gzip": ("gzip", gzip.compress),
    "gzip members": ("X-Gzip", in_two(gzip.compress)),
    "zlib": ("deflate", zlib.compress),
    "raw deflate": ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    "gzip called deflate": ("deflate", gzip.compress),
    "br": ("br", quick_brotli),
    "zstd": ("zstd", zstd.compress),
    "zstd frames": ("zstd", in_two(zstd.compress)),
    "stacked": ("gzip, br, zstd", lambda data: zstd.compress(quick_brotli(gzip.compress(data)))),
}
each_coding = pytest.mark.parametrize(("coding", "compress"), CODINGS.values(), ids=CODINGS)
TEXT = b"Tides rise and fall twice a day."


def client(**local):
    return WebClient(fetch=Local(**local), allow_networks=LOOPBACK)


def encoded(body, coding, status=200):
    return Response(body, status, {"content-type": "text/plain", "content-encoding": coding})


def in_chunks(body, coding, size):
    pieces = (body[at : at + size] for at in range(0, len(body), size))
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
    head = f"HTTP/1.1 200 OK\r\ncontent-encoding: {coding}\r\ntransfer-encoding: chunked\r\n"
    whole = head.encode() + b"connection: close\r\n\r\n" + chunks + b"0\r\n\r\n"
    return lambda request: request.connection.sendall(whole)


@each_coding
def test_it_is_read_however_it_is_split(server, web, coding, compress):
    for size in (1, 2, 5, 1000):
        server.default = in_chunks(compress(TEXT), coding, size)
        assert web.fetch(server.url).markdown == TEXT.decode()


@each_coding
def test_a_large_body_is_whole_and_the_limit_is_exact(server, coding, compress):
    text = random.Random(0).randbytes(40_000).hex() + "x" * 2_200_000
    server.default = encoded(compress(text.encode()), coding)
    assert client(max_bytes=len(text)).fetch(server.url).markdown == text
    with pytest.raises(TooLargeError):
        client(max_bytes=len(text) - 1).fetch(server.url)


@each_coding
def test_a_cut_is_never_a_page(server, web, coding, compress):
    body = compress(TEXT)
    for end in (0, 1, len(body) - 5, len(body) - 1):
        server.default = in_chunks(body[:end], coding, 1000)
        with pytest.raises(NetworkError, match="cut short"):
            web.fetch(server.url)


@pytest.mark.parametrize("name", ["gzip", "raw deflate", "br", "zstd"])
def test_a_bomb_is_stopped_before_it_fills_memory(server, name):
    coding, compress = CODINGS[name]
    web, server.default = client(max_bytes=100_000), encoded(compress(TEXT), coding)
    web.fetch(server.url)  # what is imported on first use does not count
    server.default = encoded(compress(bytes(24_000_000)), coding)
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError):
            web.fetch(server.url)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_the_limit_binds_a_stage_between_two_compressions(server):
    server.default = encoded(gzip.compress(gzip.compress(TEXT) + bytes(200_000)), "gzip, gzip")
    with pytest.raises(TooLargeError):
        client(max_bytes=100_000).fetch(server.url)


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd"])
def test_a_damaged_body_is_called_so(server, web, coding):
    with pytest.raises(UnreadableError, match="damaged"):
        web.fetch(server.add("/", encoded(b"\xff" * 50, coding)))


@pytest.mark.parametrize("coding", ["compress", "gzip, gzip, gzip, gzip"])
def test_what_cannot_be_decoded_is_named(server, web, coding):
    with pytest.raises(UnsupportedTypeError, match=coding.replace(",", " and")):
        web.fetch(server.add("/", encoded(TEXT, coding)))


def test_padding_and_words_that_name_no_compression_are_passed_over(server, web):
    for server.default in (encoded(TEXT, "UTF-8"), encoded(gzip.compress(TEXT) + bytes(3), "gzip")):
        assert web.fetch(server.url).markdown == TEXT.decode()


def test_raw_deflate_that_starts_as_zlib_does_is_read(server, web):
    stored = b"\x08\x06\x00\xf9\xffHello." + b"\x01\x00\x00\xff\xff"
    assert web.fetch(server.add("/", encoded(stored, "deflate"))).markdown == "Hello."


def test_a_reply_with_no_body_is_not_cut(server, web):
    head = b"HTTP/1.1 404 Not Found\r\ncontent-encoding: gzip\r\n\r\n"
    assert web.fetch(server.add("/", lambda r: r.connection.sendall(head))).status == 404
    assert server.requests[0].headers["accept-encoding"] == "gzip"


def test_a_pdf_has_its_own_limit_though_its_first_bytes_come_alone(server):
    body = b"%PDF-1.4\n" + b"x" * 9000
    server.default = in_chunks(body, "identity", 3)
    with pytest.raises(UnreadableError):  # it got as far as the PDF reader
        client(max_bytes=5000).fetch(server.url)


@pytest.mark.parametrize(
    "body",
    [gzip.compress(b"x") * 2000, gzip.compress(bytes(4_000_000))],
    ids=["many small pieces", "a few large ones"],
)
async def test_decoding_lets_other_work_run(body):
    response = httpx.Response(
        200, headers={"content-encoding": "gzip"}, stream=httpx.ByteStream(body)
    )
    reading, turns = asyncio.create_task(read_capped(response, lambda _head: 10**7)), 0
    while not reading.done():
        turns += 1
        await asyncio.sleep(0)
    assert reading.result() == gzip.decompress(body)
    assert 3 < turns < 100


def test_output_that_is_still_due_when_the_input_ends_is_not_lost():
    for size in range(2**20, 2**20 + 16):  # just past one piece
        inflater, data = Inflater(-15), zlib.compress(bytes(size), wbits=-15)
        assert sum(map(len, inflater.feed(data))) == size
        assert inflater.finished
