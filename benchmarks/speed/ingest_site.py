"""Real pages on 20 loopback addresses, each answer 50 ms late, from a process of its own."""

import asyncio
import multiprocessing
import random
from contextlib import contextmanager

from benchmarks.datasets import load

HOSTS = 20
DELAY = 0.05
# What each kind of bad URL must end in.
FAULTS = {
    "missing": "http_status",
    "hang": "timeout",
    "reset": "network",
    "binary": "unsupported_type",
    "loop": "too_many_redirects",
}


def _response(status, body=b"", header="content-type: text/html; charset=utf-8"):
    return f"HTTP/1.1 {status} -\r\n{header}\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body


class _Answering(asyncio.Protocol):
    def __init__(self, pages):
        self.pages = pages

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, request):
        kind, _, number = request.split(b" ", 2)[1].decode().lstrip("/").partition("/")
        if not number.isdecimal():  # the made-up URL with which a batch probes a site
            kind, number = "missing", 0
        asyncio.get_running_loop().call_later(DELAY, self.answer, kind, int(number))

    def answer(self, kind, number):
        match kind:
            case "page":
                self.transport.write(self.pages[number % len(self.pages)])
            case "missing":
                self.transport.write(_response(404, b"<h1>Not found</h1>"))
            case "binary":
                picture = b"\x89PNG\r\n\x1a\n" + bytes(50_000)
                self.transport.write(_response(200, picture, "content-type: image/png"))
            case "loop":
                self.transport.write(_response(302, header=f"location: /loop/{number}"))
            case "reset":
                self.transport.abort()


async def _listen(data, pipe):
    bodies = [page["html"].encode() for page in load(data, "wcxb") if "<script" in page["html"]]
    random.Random(0).shuffle(bodies)
    pages = [_response(200, body) for body in bodies]
    origins = []
    for number in range(1, HOSTS + 1):
        server = await asyncio.get_running_loop().create_server(
            lambda: _Answering(pages), f"127.0.0.{number}", 0, backlog=1024
        )
        origins.append("http://{}:{}".format(*server.sockets[0].getsockname()))
    pipe.send((origins, len(pages), sum(map(len, bodies)) // len(bodies)))
    await asyncio.Event().wait()


def _serve(data, pipe):
    asyncio.run(_listen(data, pipe))


@contextmanager
def serving(data):
    """The origins, the number of distinct pages, and their mean size in bytes."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(data, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        process.kill()


def urls(origins, count, *, some_bad=False):
    """`count` distinct URLs, spread evenly over the hosts; with `some_bad`, a tenth are bad."""
    kinds = ["page"] * count
    if some_bad:
        kinds[: count // 10] = (list(FAULTS)[n % len(FAULTS)] for n in range(count // 10))
        random.Random(0).shuffle(kinds)
    return [f"{origins[n % len(origins)]}/{kind}/{n}" for n, kind in enumerate(kinds)]
