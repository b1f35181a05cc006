"""What curl or a browser reads, we read, or the error names the cause."""

import gzip
import socket
import ssl
import time
from datetime import datetime

import pytest
import trustme

from tests.rig.network import ScriptedNetwork
from tests.rig.server import in_turn
from tests.rig.site import LOOPBACK, markdown
from web_tools import NetworkError, ProtocolError, TLSError, WebClient
from web_tools.providers import Jina, Local

OK = b"HTTP/1.1 200 OK\r\n"
SIZED = b"Content-Length: 6\r\n\r\nHello."
CHUNKED = b"Transfer-Encoding: chunked\r\n"
HTTP2_SETTINGS = b"\0\0\x06\x04\0\0\0\0\0\0\x03\0\0\0\x80"


def chunks(body=b"Hello."):
    return b"\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)


def raw(*parts, close=True):
    def answer(request):
        for part in parts:
            request.connection.sendall(part)
            time.sleep(0.001)  # so that each is read by itself
        if not close:
            request.connection.recv(1, socket.MSG_PEEK)

    return answer


READABLE = {
    "a space in a name": OK + b"X Powered By: tides\r\n" + SIZED,
    "a space before the colon": OK + b"Content-Length : 6\r\n\r\nHello.",
    "no colon": OK + b"warning\r\n" + SIZED,
    "control characters": OK + b"X-Id: a\0b\rc\r\n" + SIZED,
    "a folded line": OK + b"Content-Length:\r\n 6\r\n\r\nHello.",
    "bare newlines": b"HTTP/1.1 200 OK\nContent-Length: 6\n\nHello.",
    "an odd status line": b"\r\nhttp/2  200\r\n" + SIZED,
    "early hints": b"HTTP/1.1 103 Early Hints\r\nX Y: z\r\n\r\n" + OK + b"X Y: z\r\n" + SIZED,
    "chunked twice": OK + CHUNKED * 2 + chunks(),
    "chunked with a length": OK + CHUNKED + b"Content-Length: 99999999999\r\n" + chunks(),
    "identity": OK + b"Transfer-Encoding: identity\r\n" + SIZED,
    "gzip in transfer": OK
    + b"Transfer-Encoding: gzip, Chunked\r\n"
    + chunks(gzip.compress(b"Hello.")),
    "the length twice": OK + b"Content-Length: +6;\r\n" + SIZED,
    "a long head": OK + b"X-Policy: " + b"x" * 250_000 + b"\r\n" + SIZED,
}


@pytest.mark.parametrize("reply", READABLE.values(), ids=READABLE)
def test_an_odd_head_is_read(server, web, reply):
    assert web.fetch(server.add("/", raw(reply, close=False))).markdown == "Hello."


def test_a_head_is_read_wherever_it_is_split(server, web):
    reply = OK + b"X Y: z\r\n" + SIZED
    for at in range(1, len(reply)):
        assert web.fetch(server.add("/", raw(reply[:at], reply[at:]))).markdown == "Hello."


def test_a_body_is_not_taken_for_a_head(server, web):
    body = b"HTTP/1.1 200 OK\nX Y: z\n\nHello."
    answer = raw(OK + b"Content-Type: text/plain\r\n\r\n", body)
    assert web.fetch(server.add("/", answer)).markdown == body.decode()


UNREADABLE = {
    "only HTTP/2": HTTP2_SETTINGS,
    "not HTTP": b"SSH-2.0-OpenSSH_9.2\r\n",
    "status line": b"HTTP/1.1 OK\r\n\r\n",
    "two different lengths": OK + b"Content-Length: 3\r\n" + SIZED,
    "300,000 bytes": OK + b"X-Policy: " + b"x" * 300_000 + b"\r\n" + SIZED,
    "2,000 headers": OK + b"a: b\r\n" * 2001 + SIZED,
    "chunks": OK + CHUNKED + b"\r\nHello.\r\n",
}


@pytest.mark.parametrize(("cause", "reply"), UNREADABLE.items(), ids=UNREADABLE)
def test_an_unreadable_reply_is_named_and_not_asked_for_again(server, web, cause, reply):
    with pytest.raises(ProtocolError, match=cause):
        web.fetch(server.add("/", raw(reply, close=False)))
    assert len(server.requests) == 1


def test_a_remote_fetcher_may_read_what_only_speaks_http2(serve):
    site, service = serve(raw(HTTP2_SETTINGS)), serve({"data": {"content": "From afar."}})
    web = WebClient(fetch=["local", Jina(base_url=service.url)], network=ScriptedNetwork(site))
    assert web.fetch("http://a.test/").markdown == "From afar."


def test_a_head_cut_short_may_be_tried_again(server, web):
    with pytest.raises(NetworkError, match="broke") as caught:
        web.fetch(server.add("/", raw(OK + b"Content-Le")))
    assert caught.value.transient


def test_bytes_past_the_end_of_a_reply_are_not_the_next_page(server, web):
    def two_replies(request):
        request.connection.sendall(OK + SIZED + markdown("Stray.").encode())
        request.connection.recv(1)

    server.default = in_turn(two_replies, markdown("Next."))
    assert [web.fetch(f"{server.url}/{n}").markdown for n in (1, 2)] == ["Hello.", "Next."]


class TestTLS:
    @pytest.fixture(scope="class")
    @staticmethod
    def authority():
        authority = trustme.CA()
        return authority, authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)

    @pytest.fixture
    def context(self, authority):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority[1].configure_cert(context)
        return context

    @pytest.fixture
    def fetch(self, authority, context, serve):
        with authority[0].cert_pem.tempfile() as bundle:
            web = WebClient(fetch=Local(ca_bundle=bundle), allow_networks=LOOPBACK)
            yield lambda: web.fetch(serve(markdown("Hello."), tls=context).url)

    @pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA", "AES256-SHA"])
    def test_an_old_cipher_that_browsers_take_is_taken(self, context, fetch, cipher):
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(cipher)
        assert fetch().markdown == "Hello."

    @pytest.mark.parametrize("cipher", ["NULL-SHA256", "AECDH-AES128-SHA"])
    def test_a_cipher_that_protects_nothing_is_not(self, context, fetch, cipher):
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(f"{cipher}:@SECLEVEL=0")
        with pytest.raises(ProtocolError, match="cipher"):
            fetch()

    @pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
    def test_an_old_version_is_named(self, context, fetch):
        context.set_ciphers("ALL:@SECLEVEL=0")
        context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1
        with pytest.raises(ProtocolError, match="TLS versions"):
            fetch()

    def test_an_expired_certificate_is_not_blamed_on_its_issuer(self, authority, context, fetch):
        old = authority[0].issue_cert(
            "127.0.0.1", not_after=datetime(2020, 1, 1), key_type=trustme.KeyType.RSA
        )
        old.configure_cert(context)
        with pytest.raises(TLSError, match=r"expired.*clock"):
            fetch()
