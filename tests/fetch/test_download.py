"""What a fetch returns, and what it may cost."""

import gzip
import time

import pytest

from tests.rig.server import Response, hang, in_turn, redirect, reset
from tests.rig.site import LOOPBACK, markdown
from tests.rig.waiting import wait_until
from web_tools import (
    ConfigError,
    DeadlineError,
    NetworkError,
    TooLargeError,
    UnreadableError,
    WebClient,
)
from web_tools.providers import Local

TEXT = {"content-type": "text/plain"}


def client(**local):
    return WebClient(fetch=Local(**local), allow_networks=LOOPBACK)


def encoded(body, coding="gzip"):
    return Response(body, headers={**TEXT, "content-encoding": coding})


def endless(head, piece=b"x" * 4096, pause=0.0):
    def answer(request):
        request.connection.sendall(head)
        for _ in range(100_000):
            request.connection.sendall(piece)
            time.sleep(pause)

    return answer


async def test_a_page_comes_with_its_final_url_and_absolute_links(server):
    words = "Tides rise and fall twice a day along this coast, and boats must wait for them. " * 3
    final = server.add("/docs/new", f"<title>T</title><p>{words} See <a href='next'>more</a>.</p>")
    start = server.add("/old", redirect("/docs/new", 301))
    for page in (client().fetch(start), await client().afetch(start)):
        assert (page.url, page.status, page.title, page.provider) == (final, 200, "T", "local")
        assert f"[more]({server.url}/docs/next)" in page.markdown
    assert server.requests[0].headers["user-agent"].startswith("Mozilla/5.0")
    assert server.requests[0].headers["accept"].startswith("text/markdown")


@pytest.mark.parametrize("status", [404, 500])
@pytest.mark.parametrize("body", ["<h1>Sorry</h1>", b"", b"\x89PNG\r\n\x1a\n" + bytes(64)])
def test_an_error_status_is_a_page(server, status, body):
    page = client().fetch(server.add("/", Response(body, status)))
    assert (page.status, page.ok) == (status, False)


def test_max_chars_cuts_and_says_so(server):
    url = server.add("/", markdown("0123456789"))
    cut, exact = client().fetch(url, max_chars=4), client().fetch(url, max_chars=10)
    assert (cut.markdown, cut.truncated, exact.truncated) == ("0123", True, False)


def test_fetching_can_be_turned_off():
    with pytest.raises(ConfigError, match="turned off"):
        WebClient(fetch=[]).fetch("http://a.test/")


def test_a_cookie_lasts_for_one_fetch(server):
    def gate(request):
        if request.headers["cookie"] == "seen=1":
            return markdown("In.")
        return redirect("/", **{"set-cookie": "seen=1"})

    web, url = client(), server.add("/", gate)
    assert web.fetch(url).markdown == web.fetch(url).markdown == "In."
    assert [request.headers["cookie"] for request in server.requests] == [None, "seen=1"] * 2


@pytest.mark.parametrize("content", ["0;URL='/next'", "0; url=/next", "3;URL=/next"])
def test_a_meta_refresh_is_followed_from_an_empty_page(server, content):
    target = server.add("/next", markdown("Arrived."))
    url = server.add("/", f'<META HTTP-EQUIV=Refresh CONTENT="{content}"><p>Moved.</p>')
    assert client().fetch(url).url == target


def test_one_dropped_connection_is_retried(server):
    assert client().fetch(server.add("/", in_turn(reset, markdown("Ok.")))).markdown == "Ok."


class TestSize:
    @pytest.mark.parametrize(
        "send", [lambda b: Response(b, headers=TEXT), lambda b: encoded(gzip.compress(b))]
    )
    def test_the_limit_is_exact(self, server, send):
        web = client(max_bytes=5000)
        page = web.fetch(server.add("/fits", send(b"x" * 5000)))
        assert (len(page.markdown), page.truncated) == (5000, False)
        with pytest.raises(TooLargeError, match="5,000"):
            web.fetch(server.add("/over", send(b"x" * 5001)))

    def test_a_pdf_has_its_own_limit(self, server):
        url = server.add("/", Response(b"%PDF-1.4\n" + b"x" * 9000))
        with pytest.raises(UnreadableError):  # it got as far as the PDF reader
            client(max_bytes=5000).fetch(url)
        with pytest.raises(TooLargeError):
            client(max_pdf_bytes=5000).fetch(url)

    @pytest.mark.parametrize(
        "answer",
        [
            endless(b"HTTP/1.1 200 OK\r\n\r\n"),
            endless(b"HTTP/1.1 200 OK\r\ncontent-length: 999999999\r\n\r\n", pause=0.2),
            endless(b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n", gzip.compress(b"") * 200),
        ],
        ids=["endless", "declared", "empty members"],
    )
    def test_too_large_a_body_is_refused_and_its_connection_closed(self, server, answer):
        with pytest.raises(TooLargeError):
            client(max_bytes=100_000, timeout=3).fetch(server.add("/", answer))
        wait_until(lambda: not server.connections)

    def test_a_redirects_body_is_not_read(self, server):
        server.add("/next", markdown("Arrived."))
        url = server.add("/", endless(b"HTTP/1.1 302 Found\r\nlocation: /next\r\n\r\n", pause=0.01))
        assert client(timeout=3).fetch(url).markdown == "Arrived."


@pytest.mark.parametrize(
    "raw",
    [
        b"HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nThe start",
        b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n9\r\nThe start\r\n",
        b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n" + gzip.compress(b"The start")[:-6],
        b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n",
        b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n" + gzip.compress(b"One") + b"\x1f",
        b"HTTP/1.1 206 Partial\r\ncontent-range: bytes 0-8/100\r\n\r\nThe start",
        b"not HTTP at all\r\n\r\n",
    ],
    ids=["length", "chunked", "gzip", "no gzip", "second member", "range", "garbage"],
)
def test_a_body_cut_short_is_never_a_page(server, raw):
    with pytest.raises(NetworkError):
        client().fetch(server.add("/", lambda request: request.connection.sendall(raw)))


def test_a_range_that_spans_the_whole_body_is_a_page(server):
    answer = Response(b"Whole.", 206, {"content-range": "bytes 0-5/6"})
    assert client().fetch(server.add("/", answer)).markdown == "Whole."


@pytest.mark.parametrize(
    "answer",
    [
        hang,
        endless(b"HTTP/1.1 200 OK\r\nx-slow: ", b"x", pause=0.05),
        endless(b"HTTP/1.1 200 OK\r\n\r\n", b"x", pause=0.05),
        lambda request: time.sleep(0.1) or redirect("/"),
    ],
    ids=["silence", "headers", "body", "hops"],
)
def test_one_deadline_covers_the_whole_fetch(server, answer):
    web = WebClient(allow_networks=LOOPBACK, fetch_timeout=0.3)
    started = time.monotonic()
    with pytest.raises(DeadlineError, match=r"0\.3 s"):
        web.fetch(server.add("/", answer))
    assert time.monotonic() - started < 3
    wait_until(lambda: not server.connections)
