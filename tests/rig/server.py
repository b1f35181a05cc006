"""A real HTTP/1.1 server on loopback, with keep-alive, whose answers a test scripts."""

import contextlib
import json
import socket
import struct
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl

from tests.rig import tripwire


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    connection: socket.socket
    client_port: int

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def fields(self):
        """The query string, with the form or JSON body."""
        fields = dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))
        if "json" in self.headers.get("content-type", ""):
            return fields | json.loads(self.body)
        return fields | dict(parse_qsl(self.body.decode(), keep_blank_values=True))


@dataclass
class Response:
    """A str is sent as HTML, a dict or list as JSON, and bytes as they are."""

    body: str | bytes | dict | list = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def encode(self):
        body, headers = self.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body).encode(), {"content-type": "application/json"}
        elif isinstance(body, str):
            body, headers = body.encode(), {"content-type": "text/html; charset=utf-8"}
        headers["content-length"] = len(body)
        headers |= {name.lower(): value for name, value in self.headers.items()}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"HTTP/1.1 {self.status} -\r\n{lines}\r\n".encode() + body


def redirect(location, status=302, **headers):
    return Response(status=status, headers={"location": location, **headers})


def hang(request):
    """Say nothing until the client leaves."""
    request.connection.recv(1)


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.connection.close()


def in_turn(*answers):
    """Give each answer once, then the last for ever."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


class Server(ThreadingTCPServer):
    """Answers from `routes[path]`, else from `default`, and keeps every request.

    An answer is a `Response`, a body for one, or a function from the `Request` to an answer. A
    function may instead use `request.connection` itself and return None, which closes it.
    """

    daemon_threads = True
    block_on_close = False
    request_queue_size = 1024

    def __init__(self, default=None, *, host="127.0.0.1", tls=None):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, 0), _Handler)
        self.routes = {}
        self.default = Response("<h1>Not found</h1>", 404) if default is None else default
        self.requests = []
        self.connections = set()
        self.tls = tls
        self.port = self.server_address[1]
        netloc = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if tls else 'http'}://{netloc}:{self.port}"
        tripwire.open_ports.add(self.port)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, path, answer):
        """Serve `answer` at `path`, and return its URL."""
        self.routes[path] = answer
        return self.url + path

    def close(self):
        """Stop listening and drop every connection; the port then refuses."""
        for connection in (self.socket, *list(self.connections)):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)  # also wakes serve_forever at once
        self.shutdown()
        self.server_close()

    def finish_request(self, connection, client):
        with contextlib.suppress(OSError):  # clients leave early on purpose
            if self.tls:
                connection = self.tls.wrap_socket(connection, server_side=True)
            self.connections.add(connection)
            try:
                super().finish_request(connection, client)
            finally:
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_WR)  # first, for tests that wait on the set
                self.connections.discard(connection)
                connection.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(
            self.command, self.path, self.headers, body, self.connection, self.client_address[1]
        )
        self.server.requests.append(request)
        answer = self.server.routes.get(request.path, self.server.default)
        while callable(answer):
            answer = answer(request)
        if answer is None:
            self.close_connection = True
        else:
            self.wfile.write(
                (answer if isinstance(answer, Response) else Response(answer)).encode()
            )

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
