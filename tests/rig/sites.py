"""Small sites for the tests, and a way to run a script against them."""

import subprocess
import sys
import threading
import time
from pathlib import Path

from tests.rig.server import Response

ROOT = Path(__file__).parents[2]


def html(title, *links, head="", body=""):
    """A page whose links are all in its menu."""
    menu = "".join(f'<a href="{link}">more</a> ' for link in links)
    text = f"This page is about {title}, and says so at some length, as any article would. " * 3
    return (
        f"<html lang=en><head><title>{title}</title>{head}</head><body><nav>{menu}</nav>"
        f"<article><h1>{title}</h1><p>{text}</p>{body}</article></body></html>"
    )


def any_page(request):
    return html(f"page {request.path[1:]}")


def tagged(request, page=None):
    """A page with an ETag, which answers 304 to it."""
    page = page or any_page(request)
    etag = f'"{hash(page)}"'
    if request.headers.get("if-none-match") == etag:
        return Response(status=304)
    return Response(page, headers={"etag": etag})


class Gauge:
    """Answers after a delay, and notes the most requests that it held at once."""

    def __init__(self, seconds=0.03):
        self.seconds = seconds
        self.now = self.most = 0
        self.lock = threading.Lock()

    def __call__(self, request):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(self.seconds)
        with self.lock:
            self.now -= 1
        return any_page(request)


def numbered(server, count):
    return [f"{server.url}/{number}" for number in range(count)]


def paths(server):
    """What was asked for, apart from the made-up URLs with which a run probes a site."""
    return [request.path for request in server.requests if "no-such-page" not in request.path]


def soon(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def start_script(folder, server, code):
    """Run `code` as a file, under the tripwire, with `web` and the server's `URL` at hand."""
    script = folder / f"script{time.monotonic_ns()}.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
        f"from tests.rig import tripwire; tripwire.open_ports.add({server.port})\n"
        "tripwire.install()\n"
        "from web_tools import *\n"
        f"web, URL = WebClient(allow_networks=['127.0.0.0/8']), {server.url!r}\n{code}"
    )
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, script], cwd=folder, stdout=pipe, stderr=pipe, text=True
    )


def output_of(process):
    out, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (0, ""), errors
    return out.strip()
