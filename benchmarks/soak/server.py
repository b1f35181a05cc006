"""The soak's far side: servers that misbehave on request, in a process of their own."""

import gzip
import json
import multiprocessing
import random
import socket
import ssl
import time
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import trustme

from tests.rig import tripwire
from tests.rig.server import Response, Server, redirect, reset

DOMAIN = "soak.test"
WHOLE = ("html", "text", "gzip", "chunked", "closing", "redirect", "late")
CUT = ("cut-length", "cut-chunked", "cut-gzip", "cut-reset", "partial")
BROKEN = ("reset", "garbage", *CUT)
SILENT = ("hang", "stall", "trickle")
_SENTENCE = "The tide turns twice a day, and the boats in the harbour wait for it. "
_OK = b"HTTP/1.1 200 OK\r\n"
_STORM_SECONDS, _STORM_EVERY = 2, 20


def last_words(number):
    """How the page with this number ends. Only a whole page, and the right one, has them."""
    return f"Here ends page {number}."


@dataclass(frozen=True)
class Ports:
    plain: int
    tls: int
    untrusted: int  # has a certificate from an unknown authority
    mute: int  # accepts and never speaks, so a handshake hangs
    full: int  # its backlog is full, so a connect hangs
    closed: int


class _Misbehaving(Server):
    def __init__(self, tls=None, tunnel_tls=None, folder=None):
        super().__init__(self._answer, tls=tls)
        self.folder = folder
        self.requests = deque(maxlen=0)
        self.tunnel_tls = tunnel_tls
        self.served = set()  # the connections whose last request got a whole, reusable answer

    def unattended(self):
        """How many connections the client holds, although it could never use them again."""
        return len(self.connections - self.served)

    def _answer(self, request):
        self.served &= self.connections
        self.served.discard(request.connection)
        if request.method == "CONNECT":
            return self._tunnel(request)
        if request.path.endswith("/search"):
            answer = self._search(request)
        elif request.path.startswith("/file/"):
            answer = Response((self.folder / request.path.rpartition("/")[2]).read_bytes())
        else:
            *_, kind, number = urlsplit(request.target).path.split("/")
            answer = _deliver(request, kind, number, *_page(kind, number))
        if answer:
            self.served.add(request.connection)
        return answer

    def _search(self, request):
        number = request.fields["q"].split()[-1]
        kinds = ("text", "gzip", "chunked", "late") * 12 + BROKEN + SILENT + ("429", "500")
        kind = random.choice(kinds) if time.time() % _STORM_EVERY > _STORM_SECONDS else "429"
        url = f"http://{request.headers['host']}/text/{number}"
        rows = [{"url": f"{url}?{n}", "title": last_words(number)} for n in range(5)]
        body = json.dumps({"results": rows, "type": "search", "web": {"results": rows}})
        return _deliver(request, kind, number, body.encode(), "application/json")

    def _tunnel(self, request):
        """As a proxy that forwards nothing: it plays the far end itself."""
        request.connection.sendall(_OK + b"\r\n")
        if random.random() < 0.2:
            return _wait_for_close(request.connection)
        with self.tunnel_tls.wrap_socket(request.connection, server_side=True) as inner:
            if line := inner.recv(65536).split():
                body, media_type = _page("text", line[1].decode().rpartition("/")[2])
                headers = {"content-type": media_type, "connection": "close"}
                inner.sendall(Response(body, headers=headers).encode())
        return None


def _page(kind, number):
    text = _SENTENCE * random.choice((3, 30, 1500)) + last_words(number)
    if kind == "html":
        return f"<title>Tides</title><article><p>{text}</p></article>".encode(), "text/html"
    return text.encode(), "text/plain"


def _deliver(request, kind, number, body, media_type):
    """A `Response` that keeps the connection alive; or None, once raw bytes have been sent."""
    connection, headers = request.connection, {"content-type": media_type}
    head = _OK + f"content-type: {media_type}\r\n".encode()
    part = body[: random.randrange(len(body))]
    chunked = head + b"connection: close\r\ntransfer-encoding: chunked\r\n\r\n"
    match kind:
        case "html" | "text" | "late":
            time.sleep(random.uniform(0, 0.05) if kind == "late" else 0)
            return Response(body, headers=headers)
        case "gzip":
            return Response(gzip.compress(body), headers=headers | {"content-encoding": "gzip"})
        case "redirect":
            return redirect(f"/text/{number}", **{"set-cookie": "seen=1"})
        case "429" | "500":
            return Response(b"No.", int(kind), headers | {"retry-after": random.choice((0, 1))})
        case "partial":
            extent = f"bytes 0-{len(part)}/{len(body) + 1}"
            return Response(b" " + part, 206, headers | {"content-range": extent})
        case "chunked":
            connection.sendall(chunked + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))
        case "closing":
            connection.sendall(head + b"\r\n" + body)
        case "cut-length" | "stall":
            connection.sendall(head + b"content-length: %d\r\n\r\n%s" % (len(body), part))
        case "cut-chunked":
            connection.sendall(chunked + b"%x\r\n %s\r\n" % (len(part) + 1, part))
        case "cut-gzip":
            packed = gzip.compress(body)
            cut = packed[: random.randrange(len(packed))]
            connection.sendall(head + b"content-encoding: gzip\r\n\r\n" + cut)
        case "cut-reset":
            connection.sendall(head + b"\r\n" + part)
        case "garbage":
            connection.sendall(random.randbytes(200) + b"\r\n\r\n")
        case "trickle":
            connection.sendall(head + b"\r\n")
            for _ in range(2000):
                connection.sendall(b" ")
                time.sleep(0.05)
    if kind in ("reset", "cut-reset"):
        reset(request)
    if kind in ("hang", "stall"):
        _wait_for_close(connection)
    return None


def _wait_for_close(connection):
    while connection.recv(4096):
        pass


class _Mute(Server):
    def finish_request(self, connection, client):
        self.connections.add(connection)
        with suppress(OSError):
            _wait_for_close(connection)
        self.connections.discard(connection)


def _tls(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(f"*.{DOMAIN}").configure_cert(context)
    return context


def _serve(pipe, ca_file):
    tripwire.install()
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file)
    plain = _Misbehaving(tunnel_tls=_tls(authority), folder=ca_file.parent)
    tls = _Misbehaving(_tls(authority))
    untrusted, mute = _Misbehaving(_tls(trustme.CA())), _Mute()
    full, closed = socket.create_server(("127.0.0.1", 0), backlog=0), socket.socket()
    closed.bind(("127.0.0.1", 0))
    ports = [server.port for server in (plain, tls, untrusted, mute)]
    pipe.send(Ports(*ports, full.getsockname()[1], closed.getsockname()[1]))
    with suppress(EOFError):
        while pipe.recv():
            pipe.send(plain.unattended() + tls.unattended() + len(mute.connections))


@contextmanager
def misbehaving(ca_file):
    """The servers' ports, and a function that counts the connections left unattended."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, ca_file), daemon=True)
    process.start()

    def unattended():
        ours.send("count")
        return ours.recv()

    try:
        ports = ours.recv()
        tripwire.open_ports.update(vars(ports).values())
        yield ports, unattended
    finally:
        process.kill()
