"""Hosts that use gevent. Each runs in a process of its own, since patching cannot be undone."""

import json
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
import trustme

from tests.extraction.pdfs import pdf_of
from tests.rig import tripwire
from tests.rig.server import hang
from tests.rig.sites import ROOT, any_page, output_of, soon

PATCH = "from gevent import monkey; monkey.patch_all()\n"
APP = """
import sys, warnings
warnings.simplefilter("ignore")  # gevent warns of late patches, and Python of forks
sys.path.insert(0, {root!r})
import asyncio, json, os, time, psutil
from web_tools import WebClient, extract
from web_tools.providers import Local

URL, SECURE = {url!r}, {secure!r}
web = WebClient(fetch=Local(ca_bundle="ca.pem"), allow_networks=["127.0.0.0/8", "::1/128"])

def use():
    web.close()  # so that each use looks the name up, and shakes hands
    titles = [web.fetch(url).title for url in (URL + "/1", SECURE + "/2", URL + "/pdf")]
    assert titles == ["page 1", "page 2", "Pdf"], titles
    assert asyncio._get_running_loop() is None  # Django refuses to query beside a running loop
    return titles

def app(environ, start_response):
    start_response("200 OK", [])
    return [json.dumps(use()).encode()]
"""
CHECKS = """
import gevent, gevent.queue, logging

class Hubs(logging.Handler):  # gevent's locks, and so handlers, hang if threads share them
    seen = set()
    def emit(self, record):
        self.seen.add(gevent.get_hub())
logging.basicConfig(level="INFO", handlers=[Hubs()])

def ticks_during(call):
    ticks = []
    ticker = gevent.spawn(lambda: [ticks.append(gevent.sleep(0.01)) for _ in range(9999)])
    with gevent.Timeout(0.2, False):
        call()
        raise AssertionError("it ended by itself")
    ticker.kill()
    return len(ticks)

use()
assert asyncio.run(web.afetch(URL + "/1")).ok
assert ticks_during(lambda: web.fetch(URL + "/hang"))
assert ticks_during(lambda: list(web.fetch_many([URL + "/hang?2"])))
waiting = gevent.spawn(web.fetch, URL + "/hang?3")
many = [gevent.spawn(web.fetch, f"{URL}/{n}") for n in range(20)]
assert [each.get().title for each in many] == [f"page {n}" for n in range(20)]
waiting.kill()
assert web.fetch(URL + "/none-hang").markdown == "True"

def urls():  # it uses what belongs to the caller's thread, and the client itself
    yield from queue
    yield web.fetch(URL + "/last").url

queue, hub = gevent.queue.Channel(), gevent.get_hub()
gevent.spawn(lambda: [*(queue.put(f"{URL}/{n}") for n in range(99)), queue.put(StopIteration)])
run = web.fetch_many(urls(), store="store.db", processes=1)
assert sum(not outcome.error for outcome in run) == 100

from web_tools.tools import WebTools
hubs = []
def reranker(query, texts):
    hubs.append(gevent.get_hub())
    return [1.0] * len(texts)
assert not WebTools(web, reranker=reranker).fetch.call(URL + "/long", "tide").is_error
assert set(hubs) == Hubs.seen == {hub}

import subprocess
assert subprocess.check_output(["echo", "alive"]) == b"alive\\n"
if not (child := os.fork()):
    use()
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
use()
print("done")
"""


@pytest.fixture
def app(serve, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    plain, secure = serve(any_page), serve(any_page, tls=context)
    hanging = []

    def hang_and_count(request):
        hanging.append(request)
        hang(request)
        hanging.pop()

    plain.routes |= {
        "/pdf": pdf_of(["Text."], title="Pdf"),
        "/long": "".join(f"<p>The tide turns at {n} o'clock, as ever." for n in range(999)),
        "/hang": hang_and_count,
        "/none-hang": lambda request: str(soon(lambda: not hanging)).encode(),
    }
    return APP.format(root=str(ROOT), url=plain.url, secure=f"https://localhost:{secure.port}")


@pytest.mark.parametrize("patched", ["first", "after use"])
def test_a_patched_program(app, patched, tmp_path):
    code = PATCH + app if patched == "first" else f"{app}use()\n{PATCH}"
    (tmp_path / "host.py").write_text(code + CHECKS)
    pipe = subprocess.PIPE
    host = [sys.executable, "host.py"]
    process = subprocess.Popen(host, cwd=tmp_path, stdout=pipe, stderr=pipe, text=True)
    assert output_of(process) == "done"


@pytest.mark.parametrize("preloaded", ["imported", "used"])
def test_gunicorn_with_preload(app, preloaded, tmp_path):
    (tmp_path / "site_app.py").write_text(app + ("use()" if preloaded == "used" else ""))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        tripwire.open_ports.add(port := listener.getsockname()[1])
        options = ["-k", "gevent", "--preload", "--log-level", "error", "--no-control-socket"]
        gunicorn = subprocess.Popen(
            [
                sys.executable,
                "-m",
                "gunicorn",
                *options,
                f"-bfd://{listener.fileno()}",
                "site_app:app",
            ],
            cwd=tmp_path,
            pass_fds=[listener.fileno()],
            stderr=subprocess.PIPE,
        )

    def ask(_):
        with urlopen(f"http://127.0.0.1:{port}/", timeout=20) as reply:
            return json.load(reply)

    try:
        with ThreadPoolExecutor(2) as threads:
            assert list(threads.map(ask, range(4))) == [["page 1", "page 2", "Pdf"]] * 4
    finally:
        gunicorn.terminate()
        errors = gunicorn.communicate(timeout=40)[1]
    assert (errors, gunicorn.returncode) == (b"", 0)
