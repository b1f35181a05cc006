"""A server in a process of its own, so that its work is not counted as the client's."""

import multiprocessing
from contextlib import contextmanager

from tests.rig.server import Server

LOOPBACK = ["127.0.0.0/8"]


def _serve(routes, pipe):
    server = Server()
    server.routes = routes
    server.requests = _Forgetful()
    pipe.send(server.url)
    pipe.recv()


class _Forgetful(list):
    def append(self, _request):
        pass


@contextmanager
def serving(routes):
    """The base URL of a server that answers each path in `routes` with its `Response`."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(routes, theirs), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


def search_reply(count):
    """A SearXNG reply with `count` results of the usual length."""
    return {
        "results": [
            {
                "url": f"https://site{number}.example/articles/{number}/tide-tables",
                "title": f"Tide tables and how to read them, part {number}",
                "content": "High water comes about fifty minutes later each day. " * 5,
                "publishedDate": "2026-05-04T10:00:00",
            }
            for number in range(count)
        ]
    }
