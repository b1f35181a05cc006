"""A small web on one loopback server: a SearXNG endpoint, and the pages that it finds."""

from tests.rig.server import Response
from web_tools import WebClient
from web_tools.providers import SearXNG

LOOPBACK = ["127.0.0.0/8"]
FACT = "The lighthouse keeper's boat is named Marigold."


def markdown(text, status=200):
    return Response(text.encode(), status, {"content-type": "text/markdown; charset=utf-8"})


def long_page(sections=60):
    """Numbered sections of filler, with `FACT` in the last but one."""
    parts = ["# Harbour handbook"]
    for number in range(sections):
        filler = f"Berth {number} takes vessels of any draught at high water. " * 8
        parts += [f"## Section {number}", filler.strip()]
        if number == sections - 2:
            parts.append(FACT)
    return "\n\n".join(parts) + "\n"


class Site:
    def __init__(self, server):
        self.server = server
        self.handbook = server.add("/handbook", markdown(long_page()))
        self.tides = server.add("/tides", markdown("# Tides\n\nThe keeper posts the tides daily."))
        self.missing = f"{server.url}/missing"
        self.finds(
            {"url": self.handbook, "title": "Harbour handbook", "content": "Berths and rules."},
            {"url": self.missing, "title": "Old notes", "content": "Notes on a keeper's boat."},
            {"url": self.tides, "title": "Tides", "publishedDate": "2026-05-04T00:00:00"},
        )

    def finds(self, *rows, **fields):
        self.server.add("/search", {"results": list(rows), **fields})

    def client(self, **settings):
        search = SearXNG(base_url=self.server.url)
        return WebClient(**{"search": search, "allow_networks": LOOPBACK} | settings)

    def requests_for(self, path):
        return [request for request in self.server.requests if request.path == path]
